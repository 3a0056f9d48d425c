"""Compares a decision with what a case expects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from vapc.admission import Decision, Violation
from vapc.testing.admitted import differences
from vapc.testing.model import Expectation


def unmet_expectations(expected: Expectation, decision: Decision, spec_of: Mapping[str, str]) -> Iterator[str]:
    """One sentence for each way in which the decision is not the expected one. `spec_of` gives each policy's spec."""
    if expected.verdict not in (None, decision.verdict):
        yield f"expected {expected.verdict}, got {decision.verdict}"
    elif expected.verdict == "deny":
        yield from _unmet_by_denials(expected, decision)
    elif expected.object and (admitted := decision.object):
        yield from differences(expected.object, admitted)
    elif expected.object:
        yield "no object is admitted" + (": the request is denied" if decision.verdict == "deny" else "")
    if expected.rules is not None:
        yield from _unmet_rules(expected, decision)
    if expected.ran:
        evaluated = {name for policy in _evaluated(decision) for name in (policy, spec_of.get(policy))}
        yield from (f"{name} did not run" for name in expected.ran if name not in evaluated)
    if expected.warnings is not None:
        yield from _unmet_warnings(expected.warnings, decision.warnings)
    if expected.audit_annotations is not None:
        wanted, found = expected.audit_annotations, decision.audit_annotations
        for key in sorted({*wanted, *found}):
            if key not in found:
                yield f'the audit annotation "{key}" is missing'
            elif key not in wanted:
                yield f'the audit annotation "{key}" is not expected'
            elif wanted[key] != found[key]:
                yield f'the audit annotation "{key}" has another value'


def _unmet_rules(expected: Expectation, decision: Decision) -> Iterator[str]:
    wanted = dict.fromkeys(expected.rules or ())
    failed = dict.fromkeys(f"{each.rule.spec}/{each.rule.name}" for each in decision.violations)
    yield from (f"{name} did not fail" for name in wanted if name not in failed)
    yield from (f"{name} failed, which is not expected" for name in failed if name not in wanted)
    if expected.message is None:
        broken = dict.fromkeys(f"{each.rule.spec}/{each.rule.name}" for each in decision.violations if each.is_error)
        advice = "if that is meant, give part of it as expect.message"
        yield from (f"{name} fails with an evaluation error; {advice}" for name in broken if name in wanted)
    elif expected.verdict != "deny" and not any(expected.message in each.message for each in decision.violations):
        yield f'no failed rule\'s message contains "{expected.message}"'


def _evaluated(decision: Decision) -> set[str]:
    """A policy that met nothing but errors, as for a missing parameter, was matched and not evaluated."""
    assert decision.trace
    outcomes = decision.trace.outcomes
    broken = {each.rule.policy for each in decision.violations if each.is_error}
    broken |= {each.rule.policy for each in outcomes if each.result == "error"}
    return set(decision.matched) - (broken - {each.rule.policy for each in outcomes if each.result != "error"})


def _unmet_by_denials(expected: Expectation, decision: Decision) -> list[str]:
    """One denial must meet all that is expected: the policy of one and the message of another is not enough."""
    compared = [(each, list(_unmet_by_denial(expected, each, text))) for each, text in decision.reportable_denials]
    fitting = [denial for denial, unmet in compared if not unmet]
    if expected.message is None and any(denial.is_error for denial in fitting):
        return ["the denial comes from an evaluation error; if that is meant, give part of it as expect.message"]
    if fitting:
        return []
    unmet = min((unmet for _, unmet in compared), key=len)
    if expected.message and any(expected.message in violation.message for violation in decision.denials):
        unmet.append("a rule fails with that message, but the server reports only a policy's first failure")
    return unmet


def _unmet_by_denial(expected: Expectation, denial: Violation, text: str) -> Iterator[str]:
    rule, reason = denial.rule, denial.reason
    if expected.policy is not None and expected.policy not in (rule.spec, rule.policy):
        yield f"expected a denial by {expected.policy}, got one by {rule.spec}"
    if expected.reason is not None and expected.reason != reason:
        yield f"expected the reason {expected.reason}, got {reason}"
    if expected.message is not None and expected.message not in text:
        yield f'the message does not contain "{expected.message}"'


def _unmet_warnings(parts: Sequence[str], warnings: Sequence[str]) -> Iterator[str]:
    """Pairs each part with a warning of its own, moving an earlier part on where it took the only one for a later."""
    taken_by: dict[int, str] = {}

    def place(part: str, tried: set[int]) -> bool:
        for index, warning in enumerate(warnings):
            if index not in tried and part in warning:
                tried.add(index)
                if index not in taken_by or place(taken_by[index], tried):
                    taken_by[index] = part
                    return True
        return False

    for part in parts:
        if not place(part, set()):
            yield f'no {"other " if any(part in each for each in warnings) else ""}warning contains "{part}"'
    for index, warning in enumerate(warnings):
        if index not in taken_by:
            yield f"a warning is not expected: {warning}"
