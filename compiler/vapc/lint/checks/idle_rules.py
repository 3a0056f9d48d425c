"""Rules and match conditions that no matched request can turn the other way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from vapc.admission.policies import PolicyExpression
from vapc.cel.syntax import Identifier, walk
from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis, Trace
from vapc.lint.requests import is_for_everything
from vapc.presence.knowledge import Identity
from vapc.presence.observations import Site
from vapc.presence.suggestions import listed

explain(
    "never-fails",
    "A rule holds for every request that its policy matches",
    reason="It tests for a kind or operation that the policy is never given, or for an object that is always null.",
    advice="Match what the rule is about. On DELETE, read `oldObject`.",
)


def never_failing(analysis: Analysis) -> Iterator[Diagnostic]:
    """A binding may narrow a policy on purpose, so this asks about all that the policy itself matches."""
    if not any(_idle_findings(analysis, analysis.traces)):
        return
    spec = analysis.spec.document if analysis.spec else None
    whole = Analysis(analysis.policy, (), analysis.catalog, spec)
    yield from _idle_findings(whole, [_without_guesses(whole, trace) for trace in whole.traces])


def _without_guesses(analysis: Analysis, trace: Trace) -> Trace:
    """A stand-in speaks for many kinds, of which only the operation is sure."""
    request, scenario = trace.request, trace.scenario
    if request.is_known:
        return trace
    constants: dict[Identity, Any] = {("request", "operation"): request.operation}
    if is_for_everything(request.rule) and "*" in request.rule.operations:
        # CONNECT has no stand-in.
        constants = {}
    return analysis.trace(request, scenario._replace(constants=constants, absent=frozenset()))


def _idle_findings(analysis: Analysis, traces: Sequence[Trace]) -> Iterator[Diagnostic]:
    if not traces or not (analysis.policy.validations or analysis.policy.mutations):
        return
    matched = [trace for trace in traces if trace.validations or trace.mutations]
    hint = f"it is given {listed(f'{each.request.operation} of {each.request}' for each in matched or traces)}"
    if not matched and not analysis.is_generated:
        if not any(_is_literal(analysis, each) for _, each in analysis.policy.conditions):
            message = "the match conditions are false for every request that the policy matches"
            yield analysis.finding("never-matched", ("spec", "matchConditions", 0), message, hint)
        return
    if all(trace.request.operation == "DELETE" for trace in matched) and not analysis.spec:
        hint += ". On DELETE object is null: read oldObject"
    for index, validation in enumerate(analysis.policy.validations):
        expression = analysis.expressions.get(validation.expression)
        is_idle = matched and all(trace.validations[index].value.constant is True for trace in matched)
        if expression and is_idle and not _is_literal(analysis, validation.expression) and not analysis.is_generated:
            message = "this holds for every request that the policy matches, so it refuses nothing"
            yield analysis.finding("never-fails", Site(expression, expression.root), message, hint)


def _is_literal(analysis: Analysis, expression: PolicyExpression) -> bool:
    """A `true` or `false` that reads nothing is no accident."""
    parsed = analysis.expressions.get(expression)
    return parsed is None or not any(isinstance(node, Identifier) for node in walk(parsed.root))
