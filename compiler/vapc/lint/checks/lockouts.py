"""Policies that stop the cluster's own controllers from finishing a deletion."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis, Trace, innermost
from vapc.lint.targets import MatchedRequest
from vapc.presence.observations import Comparison, Lookup, Observation

_NAMESPACE_CONTROLLER = "system:serviceaccount:kube-system:namespace-controller"
_SOME_TIME = "2025-01-01T00:00:00Z"
_HOLD_FINALIZERS = ((), ("metadata",), ("metadata", "finalizers"))


def blocked_deletions(analysis: Analysis) -> Iterator[Diagnostic]:
    if not analysis.bindings or any("Deny" in binding.actions for binding in analysis.bindings):
        yield from _blocked_finalizers(analysis)
        yield from _blocked_namespace_deletion(analysis)


def _blocked_finalizers(analysis: Analysis) -> Iterator[Diagnostic]:
    spec = analysis.spec
    # The compiler lets an unchanged object pass, except in a `cel` rule that reads the old object itself.
    if (spec and not spec.path_of("oldObject")) or not (blocked := _first(analysis, _blocks_finalizers)):
        return
    message = "an object that fails this policy cannot have a finalizer removed, so its deletion never ends"
    hint = "refuse only what differs from oldObject, or skip objects that have metadata.deletionTimestamp"
    yield analysis.finding(
        "blocks-finalizers", spec.path_of("oldObject") if spec else blocked.entry("operations"), message, hint
    )


def _blocked_namespace_deletion(analysis: Analysis) -> Iterator[Diagnostic]:
    if not (blocked := _first(analysis, _blocks_namespace_deletion)):
        return
    message = "the namespace controller can be refused a DELETE, so a namespace stays Terminating"
    where = blocked.entry("operations")
    hint = f"add the match condition request.userInfo.username != '{_NAMESPACE_CONTROLLER}'"
    if analysis.spec:
        where, hint = (
            analysis.spec.path_of("DELETE"),
            "add exempt: {serviceAccounts: [kube-system/namespace-controller]}",
        )
    yield analysis.finding("blocks-namespace-deletion", where, message, hint)


def _first(analysis: Analysis, is_blocked: Callable[[Analysis, Trace], bool]) -> MatchedRequest | None:
    return next((trace.request for trace in analysis.traces if is_blocked(analysis, trace)), None)


def _blocks_finalizers(analysis: Analysis, matched: Trace) -> bool:
    """Removing a finalizer is an UPDATE that changes nothing else, of an object that may be older than the policy."""
    target, scenario = matched.request, matched.scenario
    if target.operation != "UPDATE" or target.subresource not in ("", "finalize"):
        return False
    controller = "namespace-controller" if target.subresource else "generic-garbage-collector"
    being_deleted = {(name, "metadata", "deletionTimestamp"): _SOME_TIME for name in ("object", "oldObject")}
    trace = analysis.trace(target, scenario.sent_by(controller).with_constants(being_deleted.items()))
    return any(
        value.constant is not True and not _needs_another_change([*trace.conditions, *observations])
        for value, observations in trace.validations
    )


def _needs_another_change(observations: Sequence[Observation]) -> bool:
    """A rule that reads a field of both objects is taken to pass what has not changed, unless that holds finalizers."""
    if compared := [each.path for each in observations if isinstance(each, Comparison)]:
        return not any(path in _HOLD_FINALIZERS for path in compared)
    paths = {(*each.holder.path, each.field) for each in observations if isinstance(each, Lookup)}
    new, old = ({path[1:] for path in paths if path[0] == name} for name in ("object", "oldObject"))
    return bool(innermost(new) & old or innermost(old) & new)


def _blocks_namespace_deletion(analysis: Analysis, matched: Trace) -> bool:
    # The controller deletes whole collections, which resourceNames does not match.
    target, scenario = matched.request, matched.scenario
    if target.operation != "DELETE" or not target.resource.namespaced or target.rule.names:
        return False
    terminating = {
        ("namespaceObject", "status", "phase"): "Terminating",
        ("namespaceObject", "metadata", "deletionTimestamp"): _SOME_TIME,
    }
    trace = analysis.trace(target, scenario.with_constants(terminating.items()).sent_by("namespace-controller"))
    return any(value.constant is not True for value, _ in trace.validations)
