"""What a change of policies does to an object."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from vapc.checking.checker import Judge
from vapc.checking.results import Finding, Result, rule_id
from vapc.diagnostics import Diagnostic
from vapc.source import Document
from vapc.source.objects import Skipped

Violations = list[dict[str, Any]]


class Comparison(NamedTuple):
    before: Result
    after: Result

    @property
    def added(self) -> Violations:
        return _not_in(self.after, self.before.violations)

    @property
    def removed(self) -> Violations:
        return _not_in(self.before, self.after.violations)

    @property
    def changed(self) -> Violations:
        """Rules that fail on both sides, and deny on only one. They are as they are after the change."""
        before, after = (_denying(each) for each in self)
        failed_before = set(map(rule_id, self.before.violations))
        return [each for each in self.after.violations if rule_id(each) in (before ^ after) & failed_before]

    @property
    def differs(self) -> bool:
        return self.before.is_denied != self.after.is_denied or bool(self.added or self.removed)

    @property
    def is_newly_denied(self) -> bool:
        return self.after.is_denied and not self.before.is_denied

    @property
    def is_newly_allowed(self) -> bool:
        return self.before.is_denied and not self.after.is_denied

    def to_json(self) -> dict[str, Any]:
        names = ("file", "line", "apiVersion", "kind", "namespace", "name")
        return {name: value for name, value in self.after.to_json().items() if name in names} | {
            "before": self.before.decision["verdict"],
            "after": self.after.decision["verdict"],
            "added": self.added,
            "removed": self.removed,
            "changed": self.changed,
        }


def _not_in(result: Result, others: Iterable[dict[str, Any]]) -> Violations:
    rules = set(map(rule_id, others))
    return [each for each in result.violations if rule_id(each) not in rules]


def _denying(result: Result) -> set[str]:
    return {rule_id(each) for each in result.violations if "Deny" in each["actions"]}


def compare(before: Judge, after: Judge, document: Document) -> list[Comparison | Diagnostic]:
    """The errors of both sides, but only the warnings of the later."""
    old, new = before.findings(document), after.findings(document)
    errors: list[Finding] = [each for each in old if isinstance(each, Diagnostic) and each.severity == "error"]
    said = [each for each in (*new, *errors) if isinstance(each, Diagnostic)]
    if isinstance(old[-1], Result) and isinstance(new[-1], Result):
        return [*said, Comparison(old[-1], new[-1])]
    return [*said]


class ChangeSummary:
    """Counts of the comparisons so far."""

    def __init__(self) -> None:
        self.objects = self.changed = self.newly_denied = self.newly_allowed = self.skipped = self.errors = 0

    def count(self, finding: Comparison | Diagnostic | Skipped) -> None:
        if isinstance(finding, Comparison):
            self.objects += 1
            self.changed += finding.differs
            self.newly_denied += finding.is_newly_denied
            self.newly_allowed += finding.is_newly_allowed
        elif isinstance(finding, Skipped):
            self.skipped += 1
        else:
            self.errors += finding.severity == "error"

    def to_json(self) -> dict[str, Any]:
        return {
            "objects": self.objects,
            "changed": self.changed,
            "newlyDenied": self.newly_denied,
            "newlyAllowed": self.newly_allowed,
            "skipped": self.skipped,
            "errors": self.errors,
        }
