"""Which rules the cases saw hold and saw fail, and which policies they never reached."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

from vapc.admission import Admission, Decision, Rule
from vapc.admission.policies import MUTATING_POLICY, POLICY
from vapc.diagnostics import InputError, Position
from vapc.loading import is_spec
from vapc.source import Document, read_objects
from vapc.testing.finding import SUITE_SUFFIXES, YAML_SUFFIXES, files_under


class RuleCoverage(NamedTuple):
    spec: str
    rule: str
    position: Position
    held: bool
    failed: bool
    changed: bool | None = None
    """For a mutation, whether it was seen to change an object. That is all that it needs, and counts as failing."""

    @property
    def marks(self) -> dict[str, bool]:
        """What some case must see the rule do, and whether one did."""
        return {"hold": self.held, "fail": self.failed} if self.changed is None else {"change an object": self.changed}


class _Key(NamedTuple):
    spec: str
    name: str
    expression: str
    is_mutation: bool


def _key_of(rule: Rule) -> _Key:
    """A plain rule has only its place for a name, and two suites may each have a policy of one name."""
    return _Key(rule.spec, rule.name, rule.expression if "[" in rule.name else "", rule.is_mutating)


class Coverage:
    """A rule is known by its spec and name: it is one rule in all suites, and in all the policies of its spec."""

    def __init__(self) -> None:
        self._positions: dict[_Key, Position] = {}
        self._seen: set[tuple[_Key, str]] = set()
        self._policies: dict[str, None] = {}
        self._policies_with_rules: set[str] = set()
        self._reached: set[str] = set()

    def add_policies(self, admission: Admission) -> None:
        self._policies |= dict.fromkeys(admission.policy_names)
        for rule in admission.rules:
            self._positions.setdefault(_key_of(rule), rule.position())
            self._policies_with_rules.add(rule.policy)

    def add_decision(self, decision: Decision) -> None:
        assert decision.trace
        self._reached.update(decision.matched)
        self._seen.update((_key_of(each.rule), each.result) for each in decision.trace.outcomes)

    def add_untested(self, folders: Iterable[str], tested: Iterable[Document]) -> None:
        """Count the specs and policies in these folders that no suite loads. A forgotten suite is not 100%."""
        known = {_identity(document) for document in tested}
        for folder in folders:
            for file in files_under(folder, (*YAML_SUFFIXES, ".json")):
                for name in map(_identity, _policies_in(file)):
                    if name and name not in known:
                        self._policies[name] = None

    @property
    def rules(self) -> list[RuleCoverage]:
        rules = []
        for key, position in self._positions.items():
            results = ("unchanged", "changed") if key.is_mutation else ("held", "failed")
            held, failed = ((key, result) in self._seen for result in results)
            rules.append(RuleCoverage(key.spec, key.name, position, held, failed, failed if key.is_mutation else None))
        return rules

    @property
    def unreached_policies(self) -> list[str]:
        return [name for name in self._policies if name not in self._reached]

    @property
    def percent(self) -> float:
        """A validation counts twice, a mutation once, and a policy with no known rule once, reached. Rounded down."""
        marks = [mark for rule in self.rules for mark in rule.marks.values()]
        marks += [name in self._reached for name in self._policies if name not in self._policies_with_rules]
        return 1000 * sum(marks) // len(marks) / 10 if marks else 0.0


def _policies_in(file: str) -> list[Document]:
    # What cannot be read here is not this run's input: it may be a Helm template or another tool's file.
    with contextlib.suppress(InputError, OSError):
        with open(file, "rb") as stream:
            text = stream.read()
        if not file.endswith(SUITE_SUFFIXES) and (b"vapc/" in text or b"AdmissionPolicy" in text):
            return read_objects([file])
    return []


def _identity(document: Document) -> str | None:
    """The name of a spec or of a plain policy; for a generated policy, that of its spec."""
    value, metadata = document.value, document.value.get("metadata")
    if not isinstance(metadata, dict) or not (is_spec(document) or value["kind"] in (POLICY, MUTATING_POLICY)):
        return None
    annotations = metadata.get("annotations")
    name = (annotations.get("vapc/spec") if isinstance(annotations, dict) else None) or metadata.get("name")
    return name if isinstance(name, str) else None
