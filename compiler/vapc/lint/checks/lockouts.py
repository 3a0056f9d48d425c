"""Policies that stop the cluster's own controllers from finishing a deletion."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import split_api_version
from vapc.lint.analysis import Analysis, Trace, innermost
from vapc.lint.requests import MatchedRequest, is_taken_by, known_requests, matched_requests, may_be_custom
from vapc.presence.observations import Comparison, Lookup, Observation
from vapc.presence.suggestions import listed
from vapc.presence.walker import Outcome

_NAMESPACE_CONTROLLER = "system:serviceaccount:kube-system:namespace-controller"
_SOME_TIME = "2025-01-01T00:00:00Z"
# Without leases nodes and controllers stop, and without CRDs the missing one cannot be put back.
_VITAL = ("leases", "nodes", "customresourcedefinitions")
_WITHOUT_PARAMETER = {
    "UPDATE": ("blocks-finalizers", "no finalizer can be removed there, whatever the match conditions say"),
    "DELETE": ("blocks-namespace-deletion", "the namespace controller is refused, so the namespace stays Terminating"),
}
_HOLD_FINALIZERS = ((), ("metadata",), ("metadata", "finalizers"))


explain(
    "blocks-finalizers",
    "An object can be refused the removal of a finalizer",
    reason="That is an UPDATE like any other, and the deletion waits for it for ever.",
    advice="Refuse only what has changed, or skip what is being deleted. Let a missing parameter pass.",
)
explain(
    "blocks-namespace-deletion",
    "The namespace controller can be refused a DELETE",
    reason="The namespace then stays Terminating.",
    advice="Exempt the service account `kube-system/namespace-controller`.",
)


def blocked_deletions(analysis: Analysis) -> Iterator[Diagnostic]:
    if not analysis.bindings or any("Deny" in binding.actions for binding in analysis.bindings):
        yield from _blocked_finalizers(analysis)
        yield from _blocked_namespace_deletion(analysis)


def vanishing_parameters(analysis: Analysis) -> Iterator[Diagnostic]:
    """A namespace's parameters are deleted with it. The server misses them before it looks at any match condition."""
    resource = analysis.param_resource
    if analysis.spec or not (resource and resource.namespaced and analysis.policy.fails_closed):
        return
    for binding in analysis.bindings:
        if not (binding.param_ref and binding.param_ref.is_required and not binding.param_ref.namespace):
            continue
        requests = matched_requests(analysis.policy, [binding], analysis.catalog, ())
        in_namespaces = (each for each in requests if each.resource.namespaced and not each.has_guessed_scope)
        operations = {each.operation for each in in_namespaces if not each.subresource}
        position = binding.document.position(("spec", "paramRef", "parameterNotFoundAction"))
        hint = "write parameterNotFoundAction: Allow, or keep the parameter elsewhere with paramRef.namespace"
        for operation in sorted(operations & _WITHOUT_PARAMETER.keys()):
            code, consequence = _WITHOUT_PARAMETER[operation]
            message = f"the {resource.kind} is deleted with its namespace, and then {consequence}"
            yield Diagnostic(code, message, position, hint, "warning")


explain(
    "wildcard-with-params",
    "A rule for every resource, in a policy whose parameters are a custom resource",
    reason="While the CRD is missing the server refuses all that the rule takes, before any binding or condition.",
    advice="Name the resources.",
)


def wildcard_with_custom_parameters(analysis: Analysis) -> Iterator[Diagnostic]:
    policy, resource, catalog = analysis.policy, analysis.param_resource, analysis.catalog
    group, _ = split_api_version((policy.param_kind or {}).get("apiVersion", ""))
    if not (policy.fails_closed and (resource.crd if resource else may_be_custom(group, catalog))):
        return
    for rule in policy.match.rules:
        wildcards = rule._replace(resources=[entry for entry in rule.resources if entry.startswith("*")])
        requests = (each for each in known_requests(wildcards, catalog) if each.resource.plural in _VITAL)
        taken = (each for each in requests if not is_taken_by(policy.match.exclusions, each))
        if vital := {each.resource.plural for each in taken if each.operation != "DELETE"}:
            names = listed(name for name in _VITAL if name in vital)
            message = f"whenever the CRD of paramKind is missing, this rule refuses all that it takes, such as {names}"
            hint = "name the resources: neither a binding nor a match condition is looked at first"
            yield analysis.finding("wildcard-with-params", (*rule.path, "resources", 0), message, hint)


def _blocked_finalizers(analysis: Analysis) -> Iterator[Diagnostic]:
    message = "an object that fails this policy cannot have a finalizer removed, so its deletion never ends"
    hint = "refuse only what differs from oldObject, or skip objects that have metadata.deletionTimestamp"
    if not analysis.spec:
        if blocked := _first(analysis, lambda analysis, trace: bool(_refusing_finalizers(analysis, trace))):
            yield analysis.finding("blocks-finalizers", blocked.entry("operations"), message, hint)
    # The compiler lets an unchanged object pass, except in a `cel` rule that reads the old object itself.
    elif comparing := {path for path, text in analysis.spec.texts("cel") if "oldObject" in text}:
        outcomes = (each for trace in analysis.traces for each in _refusing_finalizers(analysis, trace))
        sites = (analysis.as_written(each.site) for outcome in outcomes for each in outcome.observations)
        for path in sorted(comparing & {site.expression.path for site in sites if site}):
            yield analysis.finding("blocks-finalizers", path, message, hint)


def _blocked_namespace_deletion(analysis: Analysis) -> Iterator[Diagnostic]:
    if not (blocked := _first(analysis, _blocks_namespace_deletion)):
        return
    if blocked.has_guessed_scope:
        message = f"whether refusing this DELETE holds up the namespace controller depends on the scope of {blocked}"
        ask = "give its CRD with --cluster" + ("" if analysis.spec else ", or give the rule a scope")
        path = analysis.spec.path_of("DELETE", ("spec",)) if analysis.spec else blocked.entry("resources")
        yield analysis.finding("missing-crd", path, message, ask)
        return
    message = "the namespace controller can be refused a DELETE, so a namespace stays Terminating"
    where = blocked.entry("operations")
    hint = f"add the match condition request.userInfo.username != '{_NAMESPACE_CONTROLLER}'"
    if analysis.spec:
        where, hint = (
            analysis.spec.path_of("DELETE", ("spec",)),
            "add exempt: {serviceAccounts: [kube-system/namespace-controller]}",
        )
    yield analysis.finding("blocks-namespace-deletion", where, message, hint)


def _first(analysis: Analysis, is_blocked: Callable[[Analysis, Trace], bool]) -> MatchedRequest | None:
    traces = sorted(analysis.traces, key=lambda trace: trace.request.has_guessed_scope)
    return next((trace.request for trace in traces if is_blocked(analysis, trace)), None)


def _refusing_finalizers(analysis: Analysis, matched: Trace) -> list[Outcome]:
    """Removing a finalizer is an UPDATE that changes nothing else, of an object that may be older than the policy."""
    request, scenario = matched.request, matched.scenario
    if request.operation != "UPDATE" or request.subresource not in ("", "finalize"):
        return []
    controller = "namespace-controller" if request.subresource else "generic-garbage-collector"
    being_deleted = {(name, "metadata", "deletionTimestamp"): _SOME_TIME for name in ("object", "oldObject")}
    trace = analysis.trace(request, scenario.sent_by(controller).with_constants(being_deleted.items()))
    undecided = (each for each in trace.validations if each.value.constant is not True)
    return [each for each in undecided if not _needs_another_change([*trace.conditions, *each.observations])]


def _needs_another_change(observations: Sequence[Observation]) -> bool:
    """A rule that reads a field of both objects is taken to pass what has not changed, unless that holds finalizers."""
    if compared := [each.path for each in observations if isinstance(each, Comparison)]:
        return not any(path in _HOLD_FINALIZERS for path in compared)
    paths = {(*each.holder.path, each.field) for each in observations if isinstance(each, Lookup)}
    new, old = ({path[1:] for path in paths if path[0] == name} for name in ("object", "oldObject"))
    return bool(innermost(new) & old or innermost(old) & new)


def _blocks_namespace_deletion(analysis: Analysis, matched: Trace) -> bool:
    # The controller deletes whole collections, which resourceNames does not match.
    request, scenario = matched.request, matched.scenario
    if request.operation != "DELETE" or not request.resource.namespaced or request.rule.names:
        return False
    terminating = {
        ("namespaceObject", "status", "phase"): "Terminating",
        ("namespaceObject", "metadata", "deletionTimestamp"): _SOME_TIME,
    }
    trace = analysis.trace(request, scenario.with_constants(terminating.items()).sent_by("namespace-controller"))
    return any(value.constant is not True for value, _ in trace.validations)
