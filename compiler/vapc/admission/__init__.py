"""From a request to the API server's decision. Reads plain manifests, never specs."""

from vapc.admission.cluster import Cluster
from vapc.admission.decision import Decision, Mismatch, Outcome, Rule, Trace, Violation
from vapc.admission.dispatcher import Admission
from vapc.admission.request import OPERATIONS, Request, User

__all__ = [
    "OPERATIONS",
    "Admission",
    "Cluster",
    "Decision",
    "Mismatch",
    "Outcome",
    "Request",
    "Rule",
    "Trace",
    "User",
    "Violation",
]
