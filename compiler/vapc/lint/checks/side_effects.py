"""Mutations that are well formed, but go wrong with what the server or a controller does next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.cel.syntax import Call, ListLiteral, Macro, MapLiteral, Message, Node
from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis, Problem, Trace
from vapc.lint.patches import Patch, Pointer, spelt
from vapc.presence.knowledge import Steps
from vapc.presence.observations import Read, Site
from vapc.presence.suggestions import listed

_INSERTING = ("add", "copy", "move")
_GROWING = ("_+_", "_-_", "_*_", "format")
_TEMPLATE = ("object", "spec", "template")
_OWNERS = ("metadata", "ownerReferences")


def harmful_mutations(analysis: Analysis) -> Iterator[Diagnostic]:
    problems: dict[tuple[str, Site], Problem] = {}
    for trace in analysis.traces:
        patches = analysis.patches(trace)
        repeated = _repeated_changes(trace, patches) if analysis.policy.is_reinvoked else ()
        for problem in (*repeated, *_owned_templates(analysis, trace, patches), *_stale_priority(trace, patches)):
            problems.setdefault((problem.code, problem.site), problem)
    yield from analysis.findings(problems.values())


explain(
    "not-idempotent",
    "Under `IfNeeded`, a mutation changes the object again when it is repeated",
    reason="The server runs the policy a second time if anything changes the object after it.",
    advice="Skip the change where it has been made, or write `reinvocationPolicy: Never`.",
)


def _repeated_changes(trace: Trace, patches: Sequence[Patch]) -> Iterator[Problem]:
    """Any look at what the policy writes is taken to stop the second change."""
    pointers = [(each.op, each.path) for patch in patches for each in patch.operations if each.path]
    if any(op == "test" for op, _ in pointers):
        return
    writes = (write for patch in patches for write in patch.writes)
    leaves = [each for each in writes if not isinstance(each.site.node, Message | MapLiteral | ListLiteral | Macro)]
    reads = [each for each in trace.deciding if isinstance(each, Read) and each.variable == "object"]
    computed = [*(leaf.site for leaf in leaves), *(path.site for _, path in pointers)]
    tests = [each for each in reads if not any(_holds(site, each.site) for site in computed)]
    inserts = [path for op, path in pointers if op in _INSERTING and path.is_whole and _is_into_list(path)]
    lists = {path.places[-2].steps for path in inserts}
    changed = {leaf.place.steps for leaf in leaves}
    changed |= lists | {path.places[-1].steps for op, path in pointers if op == "remove"}
    if any(_can_tell(each, steps, is_list=steps in lists) for each in tests for steps in changed):
        return
    hint = "skip the change where it has been made, or write reinvocationPolicy: Never"
    # A list that is made without a look at the old one starts afresh each time.
    remade = {path.places[-1].steps for op, path in pointers if op in ("add", "replace") and path.is_whole}
    remade -= {("object", *each.path) for each in reads}
    for path in (each for each in inserts if each.places[-2].steps not in remade):
        message = f"under IfNeeded this can run twice, and add the item to {spelt(path.places[-2].steps)} again"
        yield Problem("not-idempotent", path.site, message, hint)
    for leaf in leaves:
        own = (each for each in reads if _holds(leaf.site, each.site) and each.use == "value")
        if _grows(leaf.site.node) and any(("object", *each.path) == leaf.place.steps for each in own):
            message = f"under IfNeeded this can run twice, and change {spelt(leaf.place.steps)} again"
            yield Problem("not-idempotent", leaf.site, message, hint)


def _is_into_list(path: Pointer) -> bool:
    holder = path.places[-2].schema if len(path.places) > 1 else None
    return holder.type == "array" if holder else path.text.endswith("/-")


def _can_tell(read: Read, changed: Steps, *, is_list: bool) -> bool:
    """That a list is there says nothing of what has been added to it."""
    steps = ("object", *read.path)
    if len(steps) >= len(changed):
        return steps[: len(changed)] == changed and not (is_list and steps == changed and read.use == "presence")
    sees_it = read.use == "value" or (read.use == "items" and len(steps) + 1 == len(changed))
    return sees_it and changed[: len(steps)] == steps


def _grows(node: Node) -> bool:
    """Whether it builds on its operands as they are. `'a/' + image.split('/')[1]` may well come to rest."""
    if isinstance(node, Call) and node.function in ("string", "int"):
        return any(map(_grows, node.arguments))
    return isinstance(node, Call) and node.function in _GROWING and not _may_settle(node)


def _may_settle(node: Node) -> bool:
    is_plain = not isinstance(node, Call) or node.function in (*_GROWING, "string", "int", "orValue")
    return isinstance(node, Macro) or not is_plain or any(map(_may_settle, node.children()))


def _holds(outer: Site, inner: Site) -> bool:
    start, end, _ = outer.node.span
    return outer.expression is inner.expression and start <= inner.node.span.start < end


explain(
    "owned-template",
    "A mutation changes the template of a ReplicaSet that a Deployment may own",
    reason="The Deployment knows its ReplicaSet by the template, and makes another whenever none has its own.",
    advice="Mutate the Deployment or its pods, or skip what has `ownerReferences`.",
)


def _owned_templates(analysis: Analysis, trace: Trace, patches: Sequence[Patch]) -> Iterator[Problem]:
    request = trace.request
    if (request.resource.group, request.resource.kind, request.subresource) != ("apps", "ReplicaSet", ""):
        return
    matches = (analysis.policy.match, *(binding.match for binding in analysis.bindings))
    labels = {each.key for match in matches for each in match.object_selector.requirements} | analysis.words
    reads_owners = any(isinstance(each, Read) and each.path[:2] == _OWNERS for each in trace.deciding)
    if "pod-template-hash" in labels or reads_owners:
        return
    if site := next((site for steps, site in _changes(patches).items() if steps[:3] == _TEMPLATE), None):
        message = "this changes the template of a Deployment's ReplicaSet, so the Deployment makes new ones for ever"
        hint = "match deployments instead, or add the match condition !has(object.metadata.ownerReferences)"
        yield Problem("owned-template", site, message, hint)


explain(
    "stale-priority",
    "A mutation sets a Pod's `priorityClassName` and leaves its `priority`",
    reason="The server has computed the priority before the mutation, and refuses the pod when the two disagree.",
    advice="Remove `/spec/priority` and `/spec/preemptionPolicy` too, or mutate the workload's template.",
)


def _stale_priority(trace: Trace, patches: Sequence[Patch]) -> Iterator[Problem]:
    changes = _changes(patches) if (str(trace.request), trace.request.operation) == ("pods", "CREATE") else {}
    if (site := changes.get(("object", "spec", "priorityClassName"))) and ("object", "spec", "priority") not in changes:
        message = "the pod keeps the priority of its old class, and the server refuses it if the new one has another"
        yield Problem(
            "stale-priority", site, message, "remove /spec/priority and /spec/preemptionPolicy in a JSONPatch"
        )


def _changes(patches: Sequence[Patch]) -> dict[Steps, Site]:
    changes = {write.place.steps: write.site for patch in patches for write in patch.writes if not write.operation}
    paths = (each.path for patch in patches for each in patch.operations if each.path and each.op != "test")
    return changes | {path.places[-1].steps: path.site for path in paths}


explain(
    "pinned-version",
    "A mutating policy names only some versions of a built-in kind",
    reason="The server cannot convert the patched object back, so a request in another version fails.",
    advice="Name every version, and branch on `object.apiVersion` where they differ.",
)


def pinned_versions(analysis: Analysis) -> Iterator[Diagnostic]:
    match = analysis.policy.match
    requests = (trace.request for trace in analysis.traces if trace.mutations and not match.is_exact)
    for request in (each for each in requests if each.is_known and not (each.resource.crd or each.has_another_body)):
        served = (
            each
            for each in analysis.catalog.versions(request.resource.group, request.resource.kind)
            if each.served_by_default
        )
        if others := [
            each.version for each in served if not any(rule.covers(each, request.subresource) for rule in match.rules)
        ]:
            message = f"the mutation fails for {request} that are sent as {' or '.join(others)}: unknown conversion"
            hint = f"add {listed(others)} to apiVersions"
            yield analysis.finding("pinned-version", (*request.rule.path, "apiVersions", 0), message, hint)
