"""What can become of a write, and the counts of a whole replay."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from vapc.admission import Request
from vapc.checking.results import Result, Summary
from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.source import Object


class Undecided(NamedTuple):
    """A write that the log does not show well enough."""

    reason: str
    level: str
    """The audit level that would show it. Empty if none would."""
    resource: str
    position: Position
    hint: str = ""

    @classmethod
    def because_of(cls, error: InputError, resource: str, position: Position) -> Undecided:
        first = error.diagnostics[0]
        return cls(first.message, "", resource, position, first.hint or "")


class Unreached(NamedTuple):
    """A write that the server answered without asking its policies, as for a conflict or a lack of rights."""

    position: Position


class Read(NamedTuple):
    """Some more events have been read."""

    events: int


class Question(NamedTuple):
    """A write that the policies can decide, as data that passes cheaply between processes."""

    request: Request
    """Without its objects."""
    object: Object | None
    old_object: Object | None
    is_body: bool
    """`object` is as the client sent it, and not as the server stored it."""
    kind: str
    resource: str
    position: Position
    details: dict[str, Any]


class Change(NamedTuple):
    """Of a Namespace, a parameter or a role, which the questions after it are to see."""

    object: Object
    exists: bool


class Warned(NamedTuple):
    """About an object. A log repeats itself, so each is said once."""

    warning: Diagnostic


Outcome = Result | Undecided | Unreached | Read | Diagnostic
Step = Outcome | Question | Change | Warned


class ReplaySummary(Summary):
    """`objects` counts the decided writes, and `skipped` those that reached no policy."""

    __slots__ = ("_counts", "_examples", "_flagged", "events", "has_policies")

    def __init__(self, has_policies: bool) -> None:
        super().__init__()
        self.has_policies = has_policies
        self._flagged: Counter[tuple[str, str]] = Counter()
        self.events = 0
        self._counts: Counter[tuple[str, str, str]] = Counter()
        self._examples: dict[tuple[str, str, str], Undecided] = {}

    def add(self, outcome: Outcome) -> None:
        if isinstance(outcome, Undecided):
            self._counts[outcome[:3]] += 1
            self._examples.setdefault(outcome[:3], outcome)
        elif isinstance(outcome, Read):
            self.events += outcome.events
        elif isinstance(outcome, Unreached):
            self.skipped += 1
        else:
            self.count(outcome)
            if isinstance(outcome, Result) and not self.has_policies:
                self._flagged.update((each["policy"], each["rule"]) for each in outcome.violations)

    def to_json(self) -> dict[str, Any]:
        own = {"events": self.events, "undecided": self.undecided, "undecidedReasons": self.reasons()}
        failures = [{"policy": policy, "rule": rule, "count": n} for (policy, rule), n in self._flagged.most_common()]
        return super().to_json() | own | ({} if self.has_policies else {"failures": failures})

    @property
    def undecided(self) -> int:
        return self._counts.total()

    def reasons(self) -> list[dict[str, Any]]:
        """For each reason and resource: how many writes, and where the first is. The commonest comes first."""
        examples = ((self._examples[cause], count) for cause, count in self._counts.most_common())
        return [
            {
                "reason": first.reason,
                "level": first.level or None,
                "hint": first.hint or None,
                "resource": first.resource,
                "count": count,
                "file": first.position.file,
                "line": first.position.line,
            }
            for first, count in examples
        ]
