"""Policies that stop the cluster's own controllers from finishing a deletion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis
from vapc.lint.observations import Comparison, Lookup, Observation
from vapc.lint.scenarios import Scenario

_HOLD_FINALIZERS = ((), ("metadata",), ("metadata", "finalizers"))


def blocked_deletions(analysis: Analysis) -> Iterator[Diagnostic]:
    if analysis.bindings and not any("Deny" in binding.actions for binding in analysis.bindings):
        return
    scenarios = [trace.scenario for trace in analysis.traces]
    if blocked := next((each.target for each in scenarios if _blocks_finalizers(analysis, each)), None):
        message = "an object that fails this policy cannot have a finalizer removed, so its deletion never ends"
        hint = "refuse only what differs from oldObject, or skip objects that have metadata.deletionTimestamp"
        yield analysis.finding("blocks-finalizers", (*blocked.rule.path, "operations"), message, hint)
    if blocked := next((each.target for each in scenarios if _blocks_namespace_deletion(analysis, each)), None):
        message = "the namespace controller can be refused a DELETE, so a namespace stays Terminating"
        hint = "let system:serviceaccount:kube-system:namespace-controller through with a match condition"
        yield analysis.finding("blocks-namespace-deletion", (*blocked.rule.path, "operations"), message, hint)


def _blocks_finalizers(analysis: Analysis, scenario: Scenario) -> bool:
    """Removing a finalizer is an UPDATE that changes nothing else, of an object that may be older than the policy."""
    target = scenario.target
    if target.operation != "UPDATE" or target.subresource not in ("", "finalize"):
        return False
    controller = "namespace-controller" if target.subresource else "generic-garbage-collector"
    being_deleted = [(name, "metadata", "deletionTimestamp") for name in ("object", "oldObject")]
    trace = analysis.trace(scenario.sent_by(controller).with_facts(*being_deleted))
    return any(
        value.constant is not True and not _needs_another_change([*trace.conditions, *observations])
        for value, observations in trace.validations
    )


def _needs_another_change(observations: Sequence[Observation]) -> bool:
    """A rule that looks at the old object is taken to pass what has not changed, unless it compares the finalizers."""
    if any(isinstance(each, Comparison) and each.path in _HOLD_FINALIZERS for each in observations):
        return False
    return any(isinstance(each, Lookup) and each.holder.path[:1] == ("oldObject",) for each in observations)


def _blocks_namespace_deletion(analysis: Analysis, scenario: Scenario) -> bool:
    # The controller deletes whole collections, which resourceNames does not match.
    target = scenario.target
    if target.operation != "DELETE" or not target.resource.namespaced or target.rule.names:
        return False
    terminating = scenario.with_constants({("namespaceObject", "status", "phase"): "Terminating"})
    terminating = terminating.with_facts(("namespaceObject", "metadata", "deletionTimestamp"))
    trace = analysis.trace(terminating.sent_by("namespace-controller"))
    return any(value.constant is not True for value, _ in trace.validations)
