"""One test case as text: what was expected, what happened, and which rule decided on what values."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterator, Mapping, Sequence

from vapc.admission import Decision, Rule, Violation
from vapc.live import Answer
from vapc.report.terminal import Painter, printable
from vapc.source import dump_yaml
from vapc.testing.admitted import as_expected
from vapc.testing.model import Expectation
from vapc.testing.running import CaseResult

_LABEL_WIDTH = 10
_MOST_ENTRIES = 12

# A label, and the lines that stand beside it.
_Entry = tuple[str, Sequence[str]]


def explain_failure(result: CaseResult, paint: Painter) -> str:
    entries: list[_Entry] = [("problem", [problem]) for problem in result.problems]
    if expected := result.case.expectation:
        entries.append(("expected", list(_expectation_lines(expected))))
    entries.append(("offline" if result.answer else "got", list(_decision_lines(result.decision))))
    if result.answer:
        entries.append(("server", list(_decision_lines(result.answer))))
    return _render([*entries, *_diff(result), *_mutations(result.decision), *_reasons(result)], paint)


def show_decision(result: CaseResult, paint: Painter) -> str:
    return _render(
        [("got", list(_decision_lines(result.decision))), *_mutations(result.decision, changed_only=True)], paint
    )


def _diff(result: CaseResult) -> Iterator[_Entry]:
    """From the expected part of the object to that part of the admitted one."""
    expected = result.case.expectation
    for decision in (result.decision, *result.decision.alternatives):
        if expected and expected.object and decision.object:
            sides = (expected.object, as_expected(expected.object, decision.object))
            wanted, found = (dump_yaml(side).splitlines() for side in sides)
            if lines := list(difflib.unified_diff(wanted, found, "expected", "admitted", n=8, lineterm="")):
                yield "object", [line for line in lines if not line.startswith("@@")]
                return


def _mutations(decision: Decision, changed_only: bool = False) -> Iterator[_Entry]:
    """A mutation that changed the object is named, and one that did not is shown."""
    outcomes = decision.trace.outcomes if decision.trace else ()
    changed = dict.fromkeys(each.rule for each in outcomes if each.result == "changed")
    yield from _at_most([("changed", _rule_lines(rule)[:1]) for rule in changed], "changed")
    if not changed_only:
        idle = [each.rule for each in outcomes if each.result == "unchanged" and each.rule not in changed]
        yield from _at_most([("no change", _rule_lines(rule)) for rule in dict.fromkeys(idle)], "no change")


def _render(entries: Sequence[_Entry], paint: Painter) -> str:
    return "\n".join(
        f"  {paint(('' if index else label).ljust(_LABEL_WIDTH), 'dim')}{printable(line)}".rstrip()
        for label, lines in entries
        for index, line in enumerate(lines)
    )


def _expectation_lines(expected: Expectation) -> Iterator[str]:
    yield from filter(None, [expected.verdict or (expected.object and "allow")])
    for name, value in expected.model_dump(by_alias=True, exclude_none=True, exclude={"verdict", "object"}).items():
        yield f"{name}: {json.dumps(value, ensure_ascii=False)}"


def _decision_lines(decision: Decision | Answer) -> Iterator[str]:
    verdict = "refused" if decision.verdict == "invalid" else decision.verdict
    yield f"{verdict} ({decision.reason})" if decision.reason else verdict
    yield from decision.message.splitlines()
    yield from (f"warning: {warning}" for warning in decision.warnings)
    yield from _annotation_lines(decision.audit_annotations)


def _annotation_lines(annotations: Mapping[str, str]) -> Iterator[str]:
    return (f"audit annotation {key}: {value}" for key, value in annotations.items())


def _reasons(result: CaseResult) -> Iterator[_Entry]:
    """The rules that failed; and where one may be missing, the rules that held and the policies that did not match."""
    decision, expected = result.decision, result.case.expectation
    assert decision.trace
    yield from _at_most([_violation(violation) for violation in decision.violations], "failed")
    in_error = {(each.rule.policy, each.rule.name) for each in decision.violations if each.is_error}
    for outcome in decision.trace.outcomes:
        if outcome.result == "error" and (outcome.rule.policy, outcome.rule.name) not in in_error:
            yield "ignored", [*_rule_lines(outcome.rule, "failurePolicy is Ignore"), outcome.error]
    wanted = expected.names if expected else set()
    is_missing_some = expected and (expected.rules or expected.ran or wanted - _names_of(decision.denials))
    if decision.verdict == "deny" and not is_missing_some:
        return
    held = {(each.rule.policy, each.rule.name): each.rule for each in decision.trace.outcomes if each.result == "held"}
    rules = [rule for rule in held.values() if not wanted or wanted & {rule.spec, rule.policy}]
    yield from _at_most([("held", _rule_lines(rule)) for rule in rules], "held")
    # A spec's policies start with its name.
    misses = sorted(result.near_misses, key=lambda each: not each.policy.startswith(tuple(wanted)))
    lines = [
        f"{each.policy}{f', binding {each.binding}' * bool(each.binding)}: {each.test}: {each.detail}"
        for each in misses
    ]
    if not lines and not decision.matched:
        lines = [f"no policy is about {decision.resource}"]
    yield from _at_most([("no match", [line]) for line in lines], "no match")


def _names_of(violations: Sequence[Violation]) -> set[str]:
    return {name for each in violations for name in (each.rule.spec, each.rule.policy)}


def _violation(violation: Violation) -> _Entry:
    lines = _rule_lines(violation.rule, ", ".join(violation.actions))
    if description := violation.rule.description:
        lines.insert(1, description)
    if violation.is_error:
        return "error", [*lines, violation.message]
    values = [f"{' '.join(expression.split())} = {value}" for expression, value in violation.values]
    return "failed", [*lines, *(f"{'      ' if index else 'where '}{value}" for index, value in enumerate(values))]


def _rule_lines(rule: Rule, remark: str = "") -> list[str]:
    position = rule.position()._replace(column=0)
    policy = "" if rule.policy == rule.spec else f" in {rule.policy}"
    head = f"{rule.spec}: {rule.name}{policy} ({position}){f' [{remark}]' if remark else ''}"
    return [head, *(f"  {line}" for line in rule.expression.strip().splitlines())]


def _at_most(entries: list[_Entry], label: str) -> list[_Entry]:
    if len(entries) <= _MOST_ENTRIES:
        return entries
    return [*entries[:_MOST_ENTRIES], (label, [f"and {len(entries) - _MOST_ENTRIES} more"])]
