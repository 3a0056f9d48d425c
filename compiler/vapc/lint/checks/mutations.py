"""Mutations that fail when they run, or that change more than was meant. The server has no schema to check them by."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.admission.mutating.merging import is_atomic
from vapc.cel.syntax import Call, ListLiteral, Literal, Macro, MapLiteral, Message, Node
from vapc.codes import explain
from vapc.diagnostics import Diagnostic, did_you_mean
from vapc.lint.analysis import Analysis, Problem, Trace
from vapc.lint.patches import Operation, Patch, Pointer, Write
from vapc.presence.knowledge import SOME_STEP, SOME_TEXT, Place, Steps
from vapc.presence.observations import Lookup, Read, Site
from vapc.presence.suggestions import field_hint, lacks, listed

_OPS = ("add", "remove", "replace", "move", "copy", "test")
_INSERTING = ("add", "copy", "move")
_GROWING = ("_+_", "_-_", "_*_", "format")
_NUMBERS = {"int", "uint", "double"}
_CEL_TYPES = {
    "string": {"string"},
    "integer": _NUMBERS,
    "number": _NUMBERS,
    "boolean": {"bool"},
    "array": {"list"},
    "object": {"map"},
}
_TEMPLATE = ("object", "spec", "template")
_OWNERS = ("metadata", "ownerReferences")


def faulty_patches(analysis: Analysis) -> Iterator[Diagnostic]:
    problems: dict[tuple[str, Site], Problem] = {}
    lookups: dict[tuple[Site, str], list[tuple[Lookup, Trace]]] = {}
    for trace in analysis.traces:
        patches = analysis.patches(trace)
        for lookup in (each for patch in patches for each in patch.lookups):
            lookups.setdefault((lookup.site, lookup.field), []).append((lookup, trace))
        for problem in _problems(analysis, trace, patches):
            problems.setdefault((problem.code, problem.site), problem)
    unknown = (problem for cases in lookups.values() for problem in _unknown_field(analysis, cases))
    yield from analysis.findings([*unknown, *problems.values()])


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


def _problems(analysis: Analysis, trace: Trace, patches: Sequence[Patch]) -> Iterator[Problem]:
    converts_deeply = analysis.catalog.release.profile.converts_nested_patch_values
    for write in (each for patch in patches for each in patch.writes):
        yield from _misfits(write)
        yield from () if converts_deeply else _unconverted(write)
    for operation in (each for patch in patches for each in patch.operations):
        yield from _malformed(operation)
    yield from _missing_parents(patches)
    yield from _repeated_changes(trace, patches) if analysis.policy.is_reinvoked else ()
    yield from _owned_templates(analysis, trace, patches)


def _unknown_field(analysis: Analysis, cases: Sequence[tuple[Lookup, Trace]]) -> Iterator[Problem]:
    if not (missed := [lookup for lookup, _ in cases if not lookup.found]):
        return
    site, holder = missed[0].site, missed[0].holder
    if len(missed) < len(cases):
        requests = listed(str(trace.request) for lookup, trace in cases if not lookup.found)
        hint = "branch on object.kind, or give each kind a policy of its own"
        yield Problem("unknown-field", site, f"{lacks(missed)}, so the mutation fails for {requests}", hint)
    elif holder.schema and holder.schema.type == "string" and holder.steps[-1] and not holder.schema.field:
        key = f"{holder.steps[-1]}/{missed[0].field}"
        hint = f"a / in a key is written ~1: end the path with + jsonpatch.escapeKey('{key}')"
        yield Problem("unknown-field", site, f'the path takes "{key}" for two steps', hint, "error")
    elif holder.schema and holder.schema.items:
        yield Problem("unknown-field", site, lacks(missed), "give an index in a path, or write a list", "error")
    else:
        hint = field_hint(missed, [trace.scenario for _, trace in cases], analysis.catalog)
        yield Problem("unknown-field", site, lacks(missed), hint, "error")


explain(
    "misnamed-initializer",
    "A nested initializer is not named for its place",
    reason="The server checks the name only when the mutation runs.",
    advice="Write the path from `Object`, as in `Object.spec.containers{...}`.",
)
explain(
    "atomic-field",
    "An ApplyConfiguration names an atomic list, map or struct",
    reason="The server refuses to merge one, such as `tolerations`, `args` or `nodeSelector`.",
    advice="Use a JSONPatch.",
)


def _misfits(write: Write) -> Iterator[Problem]:
    site, schema, name = write.site, write.place.schema, _spelt(write.place.steps)
    if isinstance(site.node, Message) and write.type_name not in ("", site.node.name.lstrip(".")):
        message = "an initializer must be named for its place, or the mutation fails"
        yield Problem("misnamed-initializer", site, message, f"write {write.type_name}{{...}}", "error")
    if schema is None:
        return
    given = _type_of(write)
    # A quantity or a time is written as a string, but read from any scalar.
    allowed = _CEL_TYPES.get(schema.type) if schema.format in ("", "int32", "int64") else None
    if allowed and given not in ("", "null_type", "optional_type", *allowed):
        hint = "write it in quotes, or with string()" if schema.type == "string" else None
        yield Problem("type-mismatch", site, f"{name} is of type {schema.type}, not {given}", hint, "error")
    elif not write.operation and is_atomic(schema) and given != "optional_type":
        what = "list" if schema.type == "array" else "map" if schema.values else "struct"
        message = f"{name} is an atomic {what}, and the server refuses an ApplyConfiguration that names one"
        yield Problem("atomic-field", site, message, "change it in a mutation with patchType: JSONPatch")


def _type_of(write: Write) -> str:
    match write.site.node:
        case Message() | MapLiteral() | Macro(name="transformMap"):
            return "map"
        case ListLiteral():
            return "list"
    return write.value.type_name


explain(
    "unconverted-value",
    "A mutation's value is nested in a way that servers before 1.37 cannot convert",
    reason="The mutation fails, or the server drops the connection.",
    advice="Write only maps inside a JSONPatch's list, and initializers inside an initializer's.",
)


def _unconverted(write: Write) -> Iterator[Problem]:
    node, until = write.site.node, "before Kubernetes 1.37 the server cannot convert"
    if isinstance(node, Message) and write.depth and not write.is_in_initializer:
        message = f"{until} an initializer inside a list or map in a JSONPatch's value"
        yield Problem("unconverted-value", write.site, message, "write a map, as in {'name': 'a'}", "error")
    elif isinstance(node, ListLiteral | MapLiteral) and write.depth == 1 and write.is_in_initializer:
        message = f"{until} a list or map directly inside another in an initializer"
        hint = f"write {write.type_name}{{...}} for a struct, or use a JSONPatch"
        yield Problem("unconverted-value", write.site, message, hint, "error")
    elif isinstance(node, Literal) and node.value is None and write.is_in_initializer:
        hint = "remove a field with a JSONPatch, or leave it out with ?field: optional.none()"
        yield Problem("unconverted-value", write.site, f"{until} a null in an initializer", hint, "error")


def _malformed(operation: Operation) -> Iterator[Problem]:
    if operation.op not in ("", *_OPS):
        hint = did_you_mean(operation.op, _OPS) or f"it is one of {listed(_OPS, limit=6)}"
        yield Problem("impossible-value", operation.site, f'"{operation.op}" is not a patch operation', hint, "error")
    for pointer in filter(None, (operation.path, operation.source)):
        if not pointer.text.startswith("/"):
            message = "a path starts with /, and has / between its steps"
            hint = f"write /{_shown(pointer.text.replace('.', '/') if '/' not in pointer.text else pointer.text)}"
            yield Problem("impossible-value", pointer.site, message, hint, "error")


explain(
    "missing-parent",
    "A JSON patch goes under, or removes, a field that may be absent",
    reason="A patch makes no parents, so the mutation fails for such an object.",
    advice="Test for the field, and add it first where it is absent.",
)


def _missing_parents(patches: Sequence[Patch]) -> Iterator[Problem]:
    """What any earlier operation makes is taken to be there, since its condition is most likely that it was not."""
    made: set[Steps] = set()
    for patch in patches:
        writes: dict[int, list[Write]] = {}
        for write in patch.writes:
            writes.setdefault(id(write.operation), []).append(write)
        for operation in patch.operations:
            for pointer, taking in ((operation.path, "remove"), (operation.source, "move")):
                if pointer:
                    yield from _missing_parent(pointer, operation.op == taking, made | operation.present)
            if operation.path and operation.op != "remove":
                made.update(place.steps for place in operation.path.places)
            made.update(write.place.steps for write in writes.get(id(operation), ()))
        made.update(write.place.steps for write in patch.writes)


def _missing_parent(pointer: Pointer, needs_last: bool, present: set[Steps]) -> Iterator[Problem]:
    needed = pointer.places if needs_last or not pointer.is_whole else pointer.places[:-1]
    # An index that is computed comes from the list, so the list is there.
    steps = zip(pointer.text.split("/")[1:], pointer.places, strict=False)
    start = max((index for index, (step, holder) in enumerate(steps) if _is_index(step, holder)), default=0)
    for holder, place in zip(needed[start:], needed[start + 1 :], strict=False):
        # A step into a string has a finding of its own.
        is_dead_end = not pointer.is_whole and place.schema and place.schema.type == "string"
        if (field := place.steps[-1]) is None or is_dead_end or not holder.may_lack(field):
            continue
        if not any(each[: len(place.steps)] == place.steps for each in present):
            is_parent = place is not pointer.places[-1] or not (pointer.is_whole and needs_last)
            hint = "where it is absent, add it first in an operation of its own"
            message = f"{_spelt(place.steps)} may be absent, and the patch then fails"
            yield Problem(
                "missing-parent", pointer.site, message, hint if is_parent and not needs_last else "test for it first"
            )
            return


def _is_index(step: str, holder: Place) -> bool:
    return step in (SOME_STEP, SOME_TEXT) and not (holder.schema and holder.schema.type != "array")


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
    tests = [each for each in reads if not any(_holds(leaf.site, each.site) for leaf in leaves)]
    inserts = [path for op, path in pointers if op in _INSERTING and path.is_whole and _is_into_list(path)]
    lists = {path.places[-2].steps for path in inserts}
    changed = {leaf.place.steps for leaf in leaves}
    changed |= lists | {path.places[-1].steps for op, path in pointers if op == "remove"}
    if any(_can_tell(each, steps, is_list=steps in lists) for each in tests for steps in changed):
        return
    hint = "skip the change where it has been made, or write reinvocationPolicy: Never"
    for path in inserts:
        message = f"under IfNeeded this can run twice, and add the item to {_spelt(path.places[-2].steps)} again"
        yield Problem("not-idempotent", path.site, message, hint)
    for leaf in leaves:
        own = (each for each in reads if _holds(leaf.site, each.site) and each.use == "value")
        if _grows(leaf.site.node) and any(("object", *each.path) == leaf.place.steps for each in own):
            message = f"under IfNeeded this can run twice, and change {_spelt(leaf.place.steps)} again"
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
    changes = [(write.site, write.place) for patch in patches for write in patch.writes if not write.operation]
    paths = (each.path for patch in patches for each in patch.operations if each.path and each.op != "test")
    changes += [(path.site, path.places[-1]) for path in paths]
    if site := next((site for site, place in changes if place.steps[:3] == _TEMPLATE), None):
        message = "this changes the template of a Deployment's ReplicaSet, so the Deployment makes new ones for ever"
        hint = "match deployments instead, or add the match condition !has(object.metadata.ownerReferences)"
        yield Problem("owned-template", site, message, hint)


def _spelt(steps: Steps) -> str:
    return "".join("[*]" if step is None else f".{step}" for step in steps[1:]).lstrip(".") or "the object"


def _shown(outline: str) -> str:
    return outline.replace(SOME_STEP, "...").replace(SOME_TEXT, "...")
