"""Reads the policies' decision out of a server's reply."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from vapc.admission.enforcement import FAILURE_ANNOTATION
from vapc.live.client import Reply
from vapc.live.server import Server
from vapc.source import Object

_DENIAL = re.compile(r"ValidatingAdmissionPolicy '[^']*'( with binding '[^']*')? denied request: ")
_DENIAL_BY_MUTATION = re.compile(r"""policy ('[^']*' with binding '[^']*'|"[^"]*") denied request: """)
_WARNING = "Validation failed for ValidatingAdmissionPolicy '"


class Answer(NamedTuple):
    """What a server made of a request. `invalid` is a refusal for a reason of its own, told in `message`."""

    verdict: Literal["allow", "deny", "invalid"]
    reason: str = ""
    message: str = ""
    warnings: Sequence[str] = ()
    audit_annotations: Mapping[str, str] = {}
    server_version: str = ""
    object: Object | None = None
    """The object as admitted, if the reply holds it."""

    def to_json(self, with_object: bool = False) -> dict[str, Any]:
        refusal = {"reason": self.reason, "message": self.message} if self.verdict != "allow" else {}
        return {
            "verdict": self.verdict,
            **refusal,
            "warnings": list(self.warnings),
            "auditAnnotations": dict(self.audit_annotations),
            **({"object": self.object} if with_object and self.object else {}),
            **({"version": self.server_version} if self.server_version else {}),
        }


def read_answer(server: Server, reply: Reply, policy_names: Collection[str], harmless: Collection[str]) -> Answer:
    """`harmless` are the endings of the refusals that can only come once admission has passed the request."""
    reason = reply.body.get("reason", "") if not reply.ok and isinstance(reply.body, dict) else ""
    is_denied = bool(_DENIAL.search(reply.message) or _DENIAL_BY_MUTATION.match(reply.message))
    if not (reply.ok or is_denied or reply.message.endswith(tuple(harmless))):
        return Answer("invalid", reason, reply.message)
    warnings = [warning for warning in reply.warnings if warning.startswith(_WARNING)]
    annotations = {
        key: value
        for key, value in server.audit_annotations(reply).items()
        if key == FAILURE_ANNOTATION or key.partition("/")[0] in policy_names
    }
    if is_denied:
        return Answer("deny", reason, reply.message, warnings, annotations)
    is_an_object = reply.ok and isinstance(reply.body, dict) and reply.body.get("kind") != "Status"
    return Answer("allow", "", "", warnings, annotations, object=reply.body if is_an_object else None)
