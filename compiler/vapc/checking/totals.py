"""Totals of results, by rule, namespace or exception."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from vapc.checking.results import Result, rule_id

_Name = tuple[str, str, str]
"""Namespace, kind and name."""


class _Unit(NamedTuple):
    """What is counted of an object, or of a workload with all that it owns."""

    namespace: str
    failed: frozenset[tuple[str, str]]
    """Each rule, with "denied", "warned" or "accepted" (by a baseline)."""
    waived: frozenset[str]

    def joined(self, other: _Unit) -> _Unit:
        return _Unit(self.namespace, self.failed | other.failed, self.waived | other.waived)


def total(findings: Iterable[object], by: str, exceptions: Iterable[str]) -> list[dict[str, Any]]:
    totals = _Totals(exceptions)
    for finding in findings:
        if isinstance(finding, Result):
            totals.add(finding)
    return totals.rows(by)


class _Totals:
    """An object with a controller among the results counts under that. Each write of a replay counts alone."""

    def __init__(self, exceptions: Iterable[str] = ()) -> None:
        self._exceptions = list(exceptions)
        self._alone: Counter[_Unit] = Counter()
        self._named: dict[_Name, _Unit] = {}
        self._owned: list[tuple[_Name, _Unit]] = []
        self._owners: dict[_Name, _Name] = {}
        self._shared: dict[_Unit, _Unit] = {}
        self._examples: dict[str, str] = {}

    def add(self, result: Result) -> None:
        failed = frozenset((rule_id(each), _state(each)) for each in result.violations)
        unit = _Unit(result.namespace, failed, frozenset(result.waived))
        unit = self._shared.setdefault(unit, unit)
        for violation in result.violations:
            self._examples.setdefault(rule_id(violation), violation["message"])
        name = (result.namespace, result.kind, result.name)
        if result.owner:
            self._owners[name] = (result.namespace, *result.owner)
            self._owned.append((name, unit))
        elif result.request or name in self._named:
            self._alone[unit] += 1
        else:
            self._named[name] = unit

    def rows(self, by: str) -> list[dict[str, Any]]:
        """The highest count first. Each row has its name under the key `by`."""
        rows = {"rule": self._by_rule, "namespace": self._by_namespace, "exception": self._by_exception}[by]
        return sorted(rows(self._units()), key=lambda row: (-row.get("failed", row["objects"]), row[by]))

    def _units(self) -> Counter[_Unit]:
        groups = dict(self._named)
        alone, roots = Counter(self._alone), set(self._named)
        for name, unit in self._owned:
            root = self._root(name)
            if root == name and name in roots:  # Another of the same name, as from one generateName.
                alone[unit] += 1
            else:
                groups[root] = groups[root].joined(unit) if root in groups else unit
                roots.update([name] if root == name else [])
        return alone + Counter(groups.values())

    def _root(self, name: _Name) -> _Name:
        for _ in range(8):  # Owners can form a circle.
            owner = self._owners.get(name)
            if owner is None or not (owner in self._named or owner in self._owners):
                break
            name = owner
        return name

    def _by_rule(self, units: Counter[_Unit]) -> Iterator[dict[str, Any]]:
        counts: dict[str, Counter[str]] = {}
        for unit, number in units.items():
            for rule in {rule for rule, _ in unit.failed}:
                states = (state for each, state in unit.failed if each == rule)
                counts.setdefault(rule, Counter())[_outcome(states)] += number
        for rule, count in counts.items():
            yield {"rule": rule, "objects": count.total(), **_columns(count), "example": self._examples[rule]}

    def _by_namespace(self, units: Counter[_Unit]) -> Iterator[dict[str, Any]]:
        counts: dict[str, Counter[str]] = {}
        for unit, number in units.items():
            counts.setdefault(unit.namespace, Counter())[_outcome(state for _, state in unit.failed)] += number
        for namespace, count in counts.items():
            failed = count.total() - count["passed"]
            yield {"namespace": namespace, "objects": count.total(), "failed": failed, **_columns(count)}

    def _by_exception(self, units: Counter[_Unit]) -> Iterator[dict[str, Any]]:
        for name in self._exceptions:
            count = sum(number for unit, number in units.items() if name in unit.waived)
            yield {"exception": name, "objects": count, "unused": not count}


def _state(violation: dict[str, Any]) -> str:
    return "accepted" if violation.get("baseline") else "denied" if "Deny" in violation["actions"] else "warned"


def _outcome(states: Iterable[str]) -> str:
    present = set(states)
    return next((each for each in ("denied", "warned", "accepted") if each in present), "passed")


def _columns(count: Counter[str]) -> dict[str, int]:
    return {name: count[name] for name in ("denied", "warned", "accepted")}
