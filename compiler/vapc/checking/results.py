"""What a check finds, as plain data that can pass between processes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from vapc.admission.decision import Decision, Violation
from vapc.diagnostics import Diagnostic
from vapc.source import Document
from vapc.source.objects import Skipped


class Result(NamedTuple):
    """The decision on one object. `decision` and `violations` have the form that the JSON report gives them."""

    file: str
    line: int
    api_version: str
    kind: str
    namespace: str
    name: str
    decision: dict[str, Any]
    violations: Sequence[dict[str, Any]]
    is_matched: bool
    manifest: str = ""
    """The admitted object as YAML, if that was asked for."""
    request: dict[str, Any] | None = None
    """In a replay: `auditID`, `user`, `operation` and `subresource`."""
    owner: tuple[str, str] | None = None
    """The kind and name of the controller of a Pod, ReplicaSet or Job."""
    waived: Sequence[str] = ()

    @classmethod
    def of(cls, document: Document, decision: Decision, with_object: bool = False) -> Result:
        return cls(
            document.file,
            document.line,
            document.value["apiVersion"],
            document.value["kind"],
            decision.namespace,
            decision.name,
            decision.to_json(with_object),
            list(map(_violation_json, decision.violations)),
            bool(decision.matched),
            waived=decision.waived,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "line": self.line,
            "apiVersion": self.api_version,
            "kind": self.kind,
            "namespace": self.namespace,
            "name": self.name,
            **(self.request or {}),
            "matched": self.is_matched,
            "decision": self.decision,
            "violations": self.violations,
        }

    @property
    def unaccepted(self) -> list[dict[str, Any]]:
        """The violations that no baseline accepts."""
        return [each for each in self.violations if "baseline" not in each]

    @property
    def is_denied(self) -> bool:
        """Not if a baseline accepts each denial."""
        return self.decision["verdict"] == "deny" and any("Deny" in each["actions"] for each in self.unaccepted)

    @property
    def title(self) -> str:
        """Such as `Deployment shop/web`, or in a replay `UPDATE Deployment/scale shop/web by alice`."""
        name = f"{self.namespace}{self.namespace and '/'}{self.name or '(no name)'}"
        if not (request := self.request):
            return f"{self.kind} {name}"
        target = f"{self.kind}/{request['subresource']}".rstrip("/")
        return f"{request['operation']} {target} {name} by {request['user']}"


def _violation_json(violation: Violation) -> dict[str, Any]:
    entry = violation.to_json()
    if description := violation.rule.description:
        entry["description"] = description
    return entry


def rule_id(violation: dict[str, Any]) -> str:
    return f"{violation['spec']}/{violation['rule']}"


Finding = Result | Diagnostic | Skipped


class Summary:
    """Counts of the findings so far."""

    __slots__ = ("accepted", "denied", "errors", "objects", "skipped", "stale", "unmatched", "warned")

    def __init__(self) -> None:
        self.objects = 0
        self.denied = 0
        self.warned = 0  # Allowed, though a rule under Warn or Audit failed.
        self.unmatched = 0
        self.skipped = 0
        self.errors = 0
        self.accepted = 0  # A baseline accepts every rule that failed.
        self.stale: int | None = None  # With a baseline: its entries that no longer occur.

    def to_json(self) -> dict[str, Any]:
        names = ["objects", "denied", "warned", "unmatched", "skipped", "errors"]
        return {name: getattr(self, name) for name in names + ["accepted", "stale"] * (self.stale is not None)}

    def count(self, finding: Finding) -> None:
        if isinstance(finding, Result):
            self.objects += 1
            if finding.is_denied:
                self.denied += 1
            elif finding.violations and not finding.unaccepted:
                self.accepted += 1
            elif finding.violations:
                self.warned += 1
            elif not finding.is_matched:
                self.unmatched += 1
        elif isinstance(finding, Skipped):
            self.skipped += 1
        elif finding.severity == "error":
            self.errors += 1
