"""Fields that are not there: never, not in every kind, or not in every object."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from vapc.cel.syntax import Identifier, Index, Select, walk
from vapc.diagnostics import Diagnostic, Severity, did_you_mean
from vapc.kube.schema import Schema
from vapc.lint.analysis import Analysis, Trace
from vapc.lint.observations import Hazard, Lookup, Site

_SEARCH_DEPTH = 5


def unknown_fields(analysis: Analysis) -> Iterator[Diagnostic]:
    """Inside `has()` or after `.?`, a misspelt field is absent for ever, and the rule never notices anything."""
    for site, lookups in analysis.unknown_fields.items():
        field = lookups[0].field
        holders = [lookup.holder.schema for lookup in lookups if lookup.holder.schema]
        hint = did_you_mean(field, [name for holder in holders for name in holder.properties])
        hint = _found_deeper(holders[0], field) or hint or _what_it_has(holders[0])
        yield analysis.finding("unknown-field", site, _lacks(holders, field), hint, "error")


def failing_reads(analysis: Analysis) -> Iterator[Diagnostic]:
    """A failed expression denies the request with an obscure message, or under failurePolicy: Ignore admits it."""
    by_site: dict[tuple[Site, str], list[tuple[Hazard, Trace]]] = {}
    for trace in analysis.traces:
        for each in (*trace.deciding, *trace.rest):
            if isinstance(each, Hazard):
                by_site.setdefault((each.site, each.cause), []).append((each, trace))
    written = {(site.text, cause) for site, cause in by_site}
    for (site, cause), cases in by_site.items():
        if "oldObject" in site.text and (site.text.replace("oldObject", "object"), cause) in written:
            continue  # The same mistake twice, as in a spec's rule that is also tried on the old object.
        traces = [trace for _, trace in cases]
        doomed = {trace.scenario.target.key for hazard, trace in cases if hazard.is_certain}
        severity: Severity = "error" if doomed >= {each.scenario.target.key for each in analysis.traces} else "warning"
        match cause:
            case "no-such-field":
                yield _absent_field(analysis, site, traces, severity)
            case "null-object":
                yield _null_object(analysis, site, traces, severity)
            case "optional-field":
                message = f"{site.text} is optional, and the expression fails where it is absent"
                yield analysis.finding("unguarded-field", site, message, _guard(site))
            case "null-list":
                message = f"{site.text} arrives as null when it is empty, and the expression then fails"
                hint = "test it with != null first: has() and orValue() let null through"
                yield analysis.finding("null-list", site, message, hint)


def namespace_in_conditions(analysis: Analysis) -> Iterator[Diagnostic]:
    for _, condition in analysis.policy.conditions:
        if expression := analysis.expressions.get(condition):
            for node in walk(expression.root):
                if isinstance(node, Identifier) and node.name == "namespaceObject":
                    message = "namespaceObject is always null in a match condition"
                    hint = "use matchConstraints.namespaceSelector, or move the test into the validations"
                    yield analysis.finding("namespace-in-condition", Site(expression, node), message, hint, "error")


def _absent_field(analysis: Analysis, site: Site, traces: Sequence[Trace], severity: Severity) -> Diagnostic:
    seen = (each for trace in traces for each in (*trace.deciding, *trace.rest))
    lookups = [each for each in seen if isinstance(each, Lookup) and each.site == site]
    targets = _listed(str(trace.scenario.target) for trace in traces)
    if not lookups:
        message = f"{site.text} is absent for {targets}, so the expression fails"
        return analysis.finding("unguarded-field", site, message, _guard(site), severity)
    holders = [lookup.holder.schema for lookup in lookups if lookup.holder.schema]
    message = f"{_lacks(holders, lookups[0].field)}, so the expression fails for {targets}"
    hint = "branch on object.kind, or give each kind a policy of its own"
    return analysis.finding("unknown-field", site, message, hint, severity)


def _null_object(analysis: Analysis, site: Site, traces: Sequence[Trace], severity: Severity) -> Diagnostic:
    assert isinstance(site.node, Select | Index)
    holder = site._replace(node=site.node.operand)
    targets = [trace.scenario.target for trace in traces]
    when = {
        "namespaceObject": f"for {_listed(map(str, targets))}",
        "params": "because no binding has a paramRef",
    }.get(holder.text, f"on {_listed(target.operation for target in targets)}")
    message = f"{holder.text} is null {when}, so the expression fails"
    return analysis.finding("null-object", holder, message, f"test {holder.text} != null first", severity)


def _guard(site: Site) -> str:
    assert isinstance(site.node, Select | Index)
    holder = site._replace(node=site.node.operand).text
    if isinstance(site.node, Select):
        return f"test has({site.text}) first, or write {holder}.?{site.node.field}.orValue(...)"
    key = site._replace(node=site.node.key).text
    return f"test {key} in {holder} first, or write {holder}[?{key}].orValue(...)"


def _lacks(holders: Sequence[Schema], field: str) -> str:
    names = list(dict.fromkeys(_describe(holder) for holder in holders))
    return f'{_listed(names)} {"has" if len(names) == 1 else "have"} no field "{field}"'


def _describe(schema: Schema) -> str:
    what = {"object": "", "array": "the list ", "": ""}.get(schema.type, f"the {schema.type} ")
    return what + schema.name


def _found_deeper(holder: Schema, field: str) -> str | None:
    """A field of a pod is often looked for in the workload that holds the pod."""
    level = [("", holder)]
    for _ in range(_SEARCH_DEPTH):
        level = [
            (f"{path}{name}.", child)
            for path, schema in level
            for name, child in schema.properties.items()
            if child.properties and name != "status"
        ]
        for path, schema in level:
            if field in schema.properties:
                return f'did you mean "{path}{field}"?'
    return None


def _what_it_has(holder: Schema) -> str | None:
    if holder.items:
        return "look at its items with all() or exists()"
    return f"it has {_listed(holder.properties, limit=12)}" if holder.properties else None


def _listed(names: Iterable[str], limit: int = 4) -> str:
    *others, last = dict.fromkeys(names)
    if len(others) >= limit:
        return f"{', '.join(others[:limit])} and {len(others) + 1 - limit} more"
    return f"{', '.join(others)} and {last}" if others else last
