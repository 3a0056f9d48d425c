"""What a check finds, as plain data that can pass between processes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from vapc.diagnostics import Diagnostic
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

    @property
    def is_denied(self) -> bool:
        return bool(self.decision["verdict"] == "deny")

    @property
    def title(self) -> str:
        """Such as `Deployment shop/web`."""
        return f"{self.kind} {self.namespace}{self.namespace and '/'}{self.name or '(no name)'}"


Finding = Result | Diagnostic | Skipped


class Summary:
    """Counts of the findings so far."""

    __slots__ = ("denied", "errors", "objects", "skipped", "unmatched", "warned")

    def __init__(self) -> None:
        self.objects = 0
        self.denied = 0
        self.warned = 0  # Allowed, though a rule under Warn or Audit failed.
        self.unmatched = 0
        self.skipped = 0
        self.errors = 0

    def count(self, finding: Finding) -> None:
        if isinstance(finding, Result):
            self.objects += 1
            if finding.is_denied:
                self.denied += 1
            elif finding.violations:
                self.warned += 1
            elif not finding.is_matched:
                self.unmatched += 1
        elif isinstance(finding, Skipped):
            self.skipped += 1
        elif finding.severity == "error":
            self.errors += 1
