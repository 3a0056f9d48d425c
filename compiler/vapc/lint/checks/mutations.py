"""Mutations that fail when they run. The server has no schema to check them by."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.admission.mutating.merging import is_atomic
from vapc.cel.syntax import ListLiteral, Literal, Macro, MapLiteral, Message
from vapc.codes import explain
from vapc.diagnostics import Diagnostic, did_you_mean
from vapc.lint.analysis import Analysis, Problem, Trace
from vapc.lint.patches import Operation, Patch, Pointer, Write, spelt
from vapc.presence.knowledge import SOME_STEP, SOME_TEXT, Place, Steps
from vapc.presence.observations import Lookup, Site
from vapc.presence.suggestions import field_hint, lacks, listed

_OPS = ("add", "remove", "replace", "move", "copy", "test")
_NUMBERS = {"int", "uint", "double"}
_CEL_TYPES = {
    "string": {"string"},
    "integer": _NUMBERS,
    "number": _NUMBERS,
    "boolean": {"bool"},
    "array": {"list"},
    "object": {"map"},
}


def faulty_patches(analysis: Analysis) -> Iterator[Diagnostic]:
    problems: dict[tuple[str, Site], Problem] = {}
    lookups: dict[tuple[Site, str], list[tuple[Lookup, Trace]]] = {}
    for trace in analysis.traces:
        patches = analysis.patches(trace)
        for lookup in (each for patch in patches for each in patch.lookups):
            lookups.setdefault((lookup.site, lookup.field), []).append((lookup, trace))
        for problem in _problems(analysis, patches):
            problems.setdefault((problem.code, problem.site), problem)
    unknown = (problem for cases in lookups.values() for problem in _unknown_field(analysis, cases))
    yield from analysis.findings([*unknown, *problems.values()])


def _problems(analysis: Analysis, patches: Sequence[Patch]) -> Iterator[Problem]:
    converts_deeply = analysis.catalog.release.profile.converts_nested_patch_values
    for write in (each for patch in patches for each in patch.writes):
        yield from _misfits(write)
        yield from () if converts_deeply else _unconverted(write)
    for operation in (each for patch in patches for each in patch.operations):
        yield from _malformed(operation)
    yield from _missing_parents(patches)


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
    site, schema, name = write.site, write.place.schema, spelt(write.place.steps)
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
            message = f"{spelt(place.steps)} may be absent, and the patch then fails"
            yield Problem(
                "missing-parent", pointer.site, message, hint if is_parent and not needs_last else "test for it first"
            )
            return


def _is_index(step: str, holder: Place) -> bool:
    return step in (SOME_STEP, SOME_TEXT) and not (holder.schema and holder.schema.type != "array")


def _shown(outline: str) -> str:
    return outline.replace(SOME_STEP, "...").replace(SOME_TEXT, "...")
