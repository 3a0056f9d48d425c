"""Bindings that the server accepts, but that do not suit their policy."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.codes import explain
from vapc.diagnostics import Diagnostic, Severity
from vapc.lint.analysis import Analysis
from vapc.lint.requests import is_taken_by, matched_requests
from vapc.presence.suggestions import listed


def unmatched_bindings(analysis: Analysis) -> Iterator[Diagnostic]:
    """A binding can only narrow what its policy matches."""
    narrowing = [binding for binding in analysis.bindings if binding.match.rules]
    requests = matched_requests(analysis.policy, (), analysis.catalog, ()) if narrowing else []
    if not requests or not all(request.is_known for request in requests):
        return
    for binding in narrowing:
        if not any(is_taken_by(binding.match.rules, request) for request in requests):
            message = f'binding "{binding.name}" matches none of the requests that its policy matches'
            hint = f"the policy matches {listed(f'{each.operation} of {each}' for each in requests)}"
            position = binding.document.position(("spec", "matchResources", "resourceRules"), key=True)
            yield Diagnostic("never-matched", message, position, hint)


explain(
    "lost-warning",
    "Under Warn, a rule of several lines with no message, whose warning the server drops",
    reason="The default message quotes the expression, and a warning cannot hold a line break.",
    advice="Give the validation a message.",
)


def lost_warnings(analysis: Analysis) -> Iterator[Diagnostic]:
    if not any("Warn" in binding.actions for binding in analysis.bindings):
        return
    for expression, message, message_expression, _ in analysis.policy.validations:
        if not (message or message_expression) and "\n" in expression.rule.expression.strip():
            text = "under Warn nothing is shown for this rule: its default message has a line break"
            yield analysis.finding("lost-warning", expression.rule.path, text, "give the validation a message")


explain(
    "unusable-params",
    "A paramRef that does not suit the policy's paramKind",
    reason="The server cannot look the parameter up, and the binding fails.",
    advice="Give a namespace just when the parameter kind has one and the requests may not.",
)


def unusable_params(analysis: Analysis) -> Iterator[Diagnostic]:
    resource = analysis.param_resource
    if not resource:
        return
    for binding in analysis.bindings:
        if (reference := binding.param_ref) is None:
            continue
        requests = [
            each for each in matched_requests(analysis.policy, [binding], analysis.catalog, ()) if each.is_known
        ]
        # A request about a Namespace has that namespace as its own.
        outside = [each for each in requests if not each.resource.namespaced and each.resource.kind != "Namespace"]
        severity: Severity = "error"
        if reference.namespace and not resource.namespaced:
            message = f"{resource.kind} is cluster-scoped, so with a namespace here the binding fails for every request"
            hint = "remove namespace"
        elif resource.namespaced and not reference.namespace and outside:
            message = f"the binding fails for {listed(map(str, outside))}: there is no namespace to find parameters in"
            hint, severity = "give the paramRef a namespace", "error" if outside == requests else "warning"
        else:
            continue
        position = binding.document.position(("spec", "paramRef"), key=True)
        yield Diagnostic("unusable-params", message, position, hint, severity)
