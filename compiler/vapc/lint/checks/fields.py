"""Fields that are not there: never, not in every kind, or not in every object."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.cel.syntax import Identifier, Index, Select, walk
from vapc.diagnostics import Diagnostic, Severity
from vapc.lint.analysis import Analysis, Trace
from vapc.presence.observations import Hazard, Lookup, Site
from vapc.presence.suggestions import lacks, listed
from vapc.source import FieldPath


def unknown_fields(analysis: Analysis) -> Iterator[Diagnostic]:
    """Inside `has()` or after `.?`, a misspelt field is absent for ever, and the rule never notices anything."""
    for field in analysis.unknown_fields:
        if written := analysis.as_written(field.site):
            yield analysis.finding("unknown-field", written, field.message, field.hint, "error")


def failing_reads(analysis: Analysis) -> Iterator[Diagnostic]:
    """A failed expression denies the request with an obscure message, or under failurePolicy: Ignore admits it."""
    everything = {trace.request.key for trace in analysis.traces}
    for (site, cause), cases in _hazards(analysis).items():
        doomed = {trace.request.key for hazard, trace in cases if hazard.is_certain}
        severity: Severity = "error" if doomed >= everything else "warning"
        match cause:
            case "no-such-field":
                yield _absent_field(analysis, site, cases, severity)
            case "null-object":
                yield _null_object(analysis, site.holder, [trace for _, trace in cases], severity)
            case "optional-field":
                message = f"{site.text} is optional, and the expression fails where it is absent"
                yield analysis.finding("unguarded-field", site, message, _guard(site))
            case "empty-optional":
                message = f"{site.text} is optional, and value() fails where it is absent"
                yield analysis.finding("unguarded-field", site, message, "test hasValue() first, or write orValue(...)")
            case "null-list":
                message = f"{site.text} arrives as null when it is empty, and the expression then fails"
                hint = "test it with != null first: has() and orValue() let null through"
                yield analysis.finding("null-list", site, message, hint)


def _hazards(analysis: Analysis) -> dict[tuple[Site, str], list[tuple[Hazard, Trace]]]:
    """By place and cause. An expression that repeats a read has it once, at the first place."""
    first: dict[tuple[FieldPath, str, str], Site] = {}
    found: dict[tuple[Site, str], list[tuple[Hazard, Trace]]] = {}
    for trace in analysis.traces:
        for each in trace.observations:
            if isinstance(each, Hazard) and (site := analysis.as_written(each.site)):
                read = site.holder if each.cause == "null-object" else site
                site = first.setdefault((site.expression.path, read.text, each.cause), site)
                found.setdefault((site, each.cause), []).append((each, trace))
    return found


def namespace_in_conditions(analysis: Analysis) -> Iterator[Diagnostic]:
    for _, condition in analysis.policy.conditions:
        if not analysis.spec and (expression := analysis.expressions.get(condition)):
            for node in walk(expression.root):
                if isinstance(node, Identifier) and node.name == "namespaceObject":
                    message = "namespaceObject is always null in a match condition"
                    hint = "use matchConstraints.namespaceSelector, or move the test into the validations"
                    yield analysis.finding("namespace-in-condition", Site(expression, node), message, hint, "error")


def _absent_field(
    analysis: Analysis, site: Site, cases: Sequence[tuple[Hazard, Trace]], severity: Severity
) -> Diagnostic:
    seen = ((hazard, each) for hazard, trace in cases for each in trace.observations)
    lookups = [each for hazard, each in seen if isinstance(each, Lookup) and each.site == hazard.site]
    targets = listed(str(trace.request) for _, trace in cases)
    if not lookups:
        message = f"{site.text} is absent for {targets}, so the expression fails"
        return analysis.finding("unguarded-field", site, message, _guard(site), severity)
    message = f"{lacks(lookups)}, so the expression fails for {targets}"
    hint = "branch on object.kind, or give each kind a policy of its own"
    return analysis.finding("unknown-field", site, message, hint, severity)


def _null_object(analysis: Analysis, holder: Site, traces: Sequence[Trace], severity: Severity) -> Diagnostic:
    targets = [trace.request for trace in traces]
    when, hint = f"on {listed(target.operation for target in targets)}", f"test {holder.text} != null first"
    if holder.text == "params":
        when, hint = "because no binding has a paramRef", "give the binding a paramRef"
    elif holder.text == "namespaceObject":
        when = f"for {listed(map(str, targets))}"
        hint = "a Namespace is itself the object" if targets[0].resource.kind == "Namespace" else hint
    elif holder.text == "object":
        hint += ", or read oldObject, which is what is being deleted"
    message = f"{holder.text} is null {when}, so the expression fails"
    return analysis.finding("null-object", holder, message, hint, severity)


def _guard(site: Site) -> str:
    holder = site.holder.text
    if isinstance(site.node, Index):
        key = site.at(site.node.key).text
        return f"test {key} in {holder} first, or write {holder}[?{key}].orValue(...)"
    assert isinstance(site.node, Select)
    return f"test has({site.text}) first, or write {holder}.?{site.node.field}.orValue(...)"
