"""Fields that are not there: never, not in every kind, or not in every object."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from vapc.cel.lexer import RESERVED_WORDS
from vapc.cel.syntax import Identifier, Index, Select, walk
from vapc.codes import explain
from vapc.diagnostics import Diagnostic, Severity
from vapc.lint.analysis import Analysis, Trace
from vapc.lint.requests import MatchedRequest
from vapc.presence.observations import Hazard, Lookup, Site
from vapc.presence.suggestions import lacks, listed
from vapc.source import FieldPath

_ESCAPES = {"__dot__": ".", "__slash__": "/", "__dash__": "-", "__underscores__": "__"}
_ESCAPE = re.compile("|".join(_ESCAPES))


def unknown_fields(analysis: Analysis) -> Iterator[Diagnostic]:
    """Inside `has()` or after `.?`, a misspelt field is absent for ever, and the rule never notices anything."""
    for field in analysis.unknown_fields:
        if written := analysis.as_written(field.site):
            yield analysis.finding("unknown-field", written, field.message, field.hint, "error")


explain(
    "escaped-key",
    "A key written with `__dot__` or the like, which a policy does not unescape",
    reason="A CRD's own rules escape names so. A policy gets plain maps, and looks for a key that is never there.",
    advice="Write `'key' in map`, or `map['key']`.",
)


def escaped_keys(analysis: Analysis) -> Iterator[Diagnostic]:
    for lookup in dict.fromkeys(analysis.seen(Lookup)):
        key = _ESCAPE.sub(lambda found: _ESCAPES[found[0]], lookup.field)
        key = key[2:-2] if key == f"__{key[2:-2]}__" and key[2:-2] in RESERVED_WORDS else key
        if lookup.found and key != lookup.field and (site := analysis.as_written(lookup.site)):
            holder = site.holder.text if site.holder.node is not site.node else ".".join(lookup.holder.path)
            message = f'a policy does not unescape names, so this looks for the key "{lookup.field}", not "{key}"'
            yield analysis.finding("escaped-key", site, message, f"write '{key}' in {holder}, or {holder}['{key}']")


explain(
    "unguarded-field",
    "A field that can be absent is read with no guard",
    reason="A failed expression denies the request with an obscure message, or under failurePolicy: Ignore admits it.",
    advice="Test it with `has()`, or read it with `.?` and `orValue()`.",
)
explain(
    "null-object",
    "`object`, `oldObject`, `namespaceObject` or `params` is read where it is null",
    reason="A DELETE has no object, a CREATE no old one, and a cluster-scoped kind no namespace.",
    advice="Read the one that the request has, or branch on `request.operation`.",
)
explain(
    "null-list",
    "A list that arrives as null when empty is used with no guard",
    reason="`has()` is true of it and `orValue()` hands the null on, so the expression fails.",
    advice="Test it with `!= null`.",
)


def failing_reads(analysis: Analysis) -> Iterator[Diagnostic]:
    everything = {trace.request.key for trace in analysis.traces}
    for (site, cause), cases in _hazards(analysis).items():
        doomed = {trace.request.key for hazard, trace in cases if hazard.is_certain}
        severity: Severity = "error" if doomed >= everything else "warning"
        match cause:
            case "no-such-field":
                yield _absent_field(analysis, site, cases, severity)
            case "null-object":
                requests = [trace.request for _, trace in cases]
                is_always = {each.operation for each in requests} == {operation for _, _, operation in everything}
                yield _null_object(analysis, site.holder, requests, severity, is_always=is_always)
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


explain(
    "namespace-in-condition",
    "`namespaceObject` in a match condition, where it is always null",
    reason="The server looks the namespace up only after the match conditions.",
    advice="Use `namespaceSelector`, or move the test into the validations.",
)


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
    requests = listed(str(trace.request) for _, trace in cases)
    if not lookups:
        message = f"{site.text} is absent for {requests}, so the expression fails"
        return analysis.finding("unguarded-field", site, message, _guard(site), severity)
    message = f"{lacks(lookups)}, so the expression fails for {requests}"
    hint = "branch on object.kind, or give each kind a policy of its own"
    return analysis.finding("unknown-field", site, message, hint, severity)


def _null_object(
    analysis: Analysis, holder: Site, requests: Sequence[MatchedRequest], severity: Severity, *, is_always: bool
) -> Diagnostic:
    when, hint = f"on {listed(request.operation for request in requests)}", f"test {holder.text} != null first"
    if holder.text == "params":
        when, hint = "because no binding has a paramRef", "give the binding a paramRef"
    elif holder.text == "namespaceObject":
        when = f"for {listed(map(str, requests))}"
        if requests[0].resource.kind == "Namespace":
            hint = "a Namespace is itself the object"
        elif severity == "error":
            hint = "a cluster-scoped object is in no namespace: read the object itself"
    elif holder.text == "object":
        # A test for null would pass every DELETE.
        hint = "read oldObject on DELETE: it is what is being deleted"
        hint += "" if is_always else ". For all operations, write (object != null ? object : oldObject)"
    elif is_always:
        hint = "read object, or match UPDATE: only UPDATE and DELETE have an oldObject"
    message = f"{holder.text} is null {when}, so the expression fails"
    return analysis.finding("null-object", holder, message, hint, severity)


def _guard(site: Site) -> str:
    holder = site.holder.text
    if isinstance(site.node, Index):
        key = site.at(site.node.key).text
        return f"test {key} in {holder} first, or write {holder}[?{key}].orValue(...)"
    assert isinstance(site.node, Select)
    return f"test has({site.text}) first, or write {holder}.?{site.node.field}.orValue(...)"
