"""Rules and match conditions that no matched request can turn the other way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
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
from vapc.source import Document, FieldPath

_NEVER_FAILS = "this holds for every request that is matched, so it refuses nothing"

explain(
    "never-fails",
    "A rule holds for every request that its policy matches",
    reason="It tests for a kind or operation that the policy is never given, or for an object that is always null.",
    advice="Match what the rule is about. On DELETE, read `oldObject`.",
)


def never_failing(analysis: Analysis) -> Iterator[Diagnostic]:
    """A binding may narrow a policy on purpose, so this asks about all that the policy itself matches."""
    if analysis.is_generated or not any(_idle_findings(analysis, analysis.traces)):
        return
    whole = Analysis(analysis.policy, (), analysis.catalog, None)
    yield from _idle_findings(whole, [_without_guesses(whole, trace) for trace in whole.traces])


def never_failing_in_specs(analyses: Sequence[Analysis], found: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """A `cel` rule counts if it is idle in each of its spec's policies, and nothing `found` in it says why."""
    is_idle: dict[tuple[Document, FieldPath], bool] = {}
    for analysis in analyses:
        if not (spec := analysis.spec) or len(spec.rules) != len(analysis.policy.validations):
            continue
        written = {path[:-1] for path, text in spec.texts("cel") if text.strip() != "true"}
        traces = [_without_guesses(analysis, trace) for trace in analysis.traces] if written else []
        for index, rule in enumerate(spec.rules):
            values = [trace.validations[index].value.constant for trace in traces if trace.validations]
            if rule in written and values:
                key = (spec.document, (*rule, "cel"))
                is_idle[key] = is_idle.get(key, True) and all(value is True for value in values)
    lines = {each.position[:2] for each in found if each.position}
    for document, path in (key for key, value in is_idle.items() if value):
        position, source = document.position(path), document.child(*path).value
        last = document.position(path, offset=len(source.rstrip()) - 1).line
        if lines.isdisjoint((position.file, line) for line in range(position.line, last + 1)):
            hint = "check its tests of the kind, the operation and null against the spec's match"
            yield Diagnostic("never-fails", _NEVER_FAILS, position, hint, "warning")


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
    if not matched:
        if not any(_is_literal(analysis, each) for _, each in analysis.policy.conditions):
            message = "the match conditions are false for every request that the policy matches"
            yield analysis.finding("never-matched", ("spec", "matchConditions", 0), message, hint)
        return
    if all(trace.request.operation == "DELETE" for trace in matched):
        hint += ". On DELETE object is null: read oldObject"
    for index, validation in enumerate(analysis.policy.validations):
        expression = analysis.expressions.get(validation.expression)
        is_idle = matched and all(trace.validations[index].value.constant is True for trace in matched)
        if expression and is_idle and not _is_literal(analysis, validation.expression):
            yield analysis.finding("never-fails", Site(expression, expression.root), _NEVER_FAILS, hint)


def _is_literal(analysis: Analysis, expression: PolicyExpression) -> bool:
    """A `true` or `false` that reads nothing is no accident."""
    parsed = analysis.expressions.get(expression)
    return parsed is None or not any(isinstance(node, Identifier) for node in walk(parsed.root))
