"""Takes a request through every policy and binding."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.admission.cluster import Cluster
from vapc.admission.decision import Decision, Rule
from vapc.admission.request import Request
from vapc.diagnostics import Diagnostic
from vapc.source import Document


class Admission:
    rules: list[Rule]
    """Every validation of every policy."""
    policy_names: list[str]
    diagnostics: list[Diagnostic]
    """Warnings about the policies, such as one that nothing binds."""

    def __init__(self, policies: Sequence[Document], cluster: Cluster, engine_name: str = "native") -> None:
        raise NotImplementedError

    def decide(self, request: Request, explain: bool = False) -> Decision:
        raise NotImplementedError
