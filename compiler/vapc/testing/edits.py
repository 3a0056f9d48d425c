"""A case's `set`: an object with some of its fields changed."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from vapc.diagnostics import Diagnostic, InputError, Position, did_you_mean
from vapc.kube.catalog import Catalog, split_api_version
from vapc.kube.schema import Schema
from vapc.kube.workloads import CONTAINER_LISTS, NOT_IN_EPHEMERAL, ONLY_IN_SIDECARS
from vapc.source import Document, FieldPath, Object
from vapc.spec import SpecError
from vapc.spec.paths import Segment, parse_path

_Origins = Sequence[tuple[FieldPath, str]]


class _Edited(Document):
    """A part that `set` wrote is found in the suite, and the rest in the object's own file."""

    __slots__ = ("_changes", "_origins")

    def __init__(self, value: Object, base: Document, changes: Document, origins: _Origins) -> None:
        super().__init__(value, base._fragment, path=base._path, line=base._line)
        self._changes, self._origins = changes, origins

    def with_value(self, value: Any) -> Document:
        return _Edited(value, self, self._changes, self._origins)

    def position(
        self, path: FieldPath = (), *, key: bool = False, offset: int | None = None, length: int | None = None
    ) -> Position:
        for changed, written in reversed(self._origins):
            if path[: len(changed)] == changed:
                return self._changes.position((written, *path[len(changed) :]), key=key)
        return super().position(path, key=key, offset=offset, length=length)


def edited(base: Document, changes: Document, catalog: Catalog) -> tuple[Document, list[Diagnostic]]:
    """`base` after each of `changes` in turn, and warnings. Raises InputError for every path that leads nowhere."""
    obj, origins, found = base.value, [], []
    for written, value in changes.value.items():
        try:
            places, is_checked = _places(obj, parse_path(written), catalog)
        except SpecError as error:
            hint = "set the whole list, or every item with [*]" if "`when`" in (error.hint or "") else error.hint
            found.append(Diagnostic(error.code, str(error), changes.position((written,), key=True), hint))
            continue
        if value is None:
            places = [place for place in places if _at(obj, place) is not None]
        if not places and (value is not None or not is_checked):
            message = f"this {base.value['kind']} has nothing at {written} to {'remove' if value is None else 'set'}"
            position = changes.position((written,), key=True)
            found.append(Diagnostic("nothing-to-set", message, position, None, "warning" if value is None else "error"))
        for place in reversed(places):  # Removing an item moves those after it.
            obj = _with(obj, place, value)
        origins += [(place, written) for place in places if value is not None]
    for field in ("apiVersion", "kind"):
        if not (obj.get(field) and isinstance(obj[field], str)):
            found.append(Diagnostic("not-an-object", f"an object needs its {field}", changes.position((field,))))
    if any(each.severity == "error" for each in found):
        raise InputError(*found)
    return _Edited(obj, base, changes, origins), found


def _places(obj: Object, segments: Sequence[Segment], catalog: Catalog) -> tuple[list[FieldPath], bool]:
    """Where the path leads in `obj`, and whether a schema vouches for the spelling of each of its names."""
    api_version, kind = str(obj.get("apiVersion")), str(obj.get("kind"))
    names = [segment.name for segment in segments]
    if not names or names == ["container"] or names == ["pod"]:
        raise SpecError("the path names no field", code="invalid-path")
    paths = [names]
    pod = catalog.pod_path(split_api_version(api_version)[0], kind)
    if pod is not None and names[0] == "pod":
        paths = [[*pod, *names[1:]]]
    elif pod is not None and names[0] == "container":
        paths = [[*pod, "spec", field, None, *names[1:]] for field in CONTAINER_LISTS]
    resource = catalog.find(api_version, kind)
    is_checked = _check(resource.schema if resource else catalog.body_schema(api_version, kind), paths[0])
    places = [place for path in paths for place in _expand(obj, path)]
    if len(paths) > 1 and pod is not None:
        places = [place for place in places if _container_may_have(obj, place[: len(pod) + 4])]
    return places, is_checked


def _container_may_have(obj: Object, place: FieldPath) -> bool:
    *_, containers, _, field = place
    if containers == "initContainers" and field in ONLY_IN_SIDECARS:
        return bool(_at(obj, (*place[:-1], "restartPolicy")) == "Always")
    return containers != "ephemeralContainers" or field not in NOT_IN_EPHEMERAL


def _check(schema: Schema | None, names: Sequence[str | None]) -> bool:
    """Raises SpecError at a name that the schema lacks. False if the path has a map's key, or leaves the schema."""
    is_checked = True
    for name in names:
        if schema is None or (not schema.type and not schema.is_int_or_string):
            return False
        if name in schema.properties:
            schema = schema.properties[str(name)]
        elif schema.values or (schema.items and name is None):
            is_checked &= name is None
            schema = schema.values or schema.items
        elif schema.keeps_unknown_fields or (schema.type == "object" and schema.type_name and not schema.properties):
            return False
        else:
            raise _no_such_field(schema, name)
    return is_checked


def _no_such_field(schema: Schema, name: str | None) -> SpecError:
    if name is None:
        return SpecError(f"{schema.name} has no items", hint="leave out [*]", code="unknown-field")
    hint = did_you_mean(name, schema.properties)
    if schema.items:
        hint = f"write {schema.field}[*].{name}"
    elif schema.type != "object":
        hint = 'a key with dots needs quotes, as in metadata.labels["example.com/team"]'
    elif name in ("pod", "container"):
        hint = "only a kind with a pod template has `pod.` and `container.`"
    return SpecError(f"{schema.name} has no field {json.dumps(name)}", hint=hint, code="unknown-field")


def _expand(value: Any, names: Sequence[str | None]) -> Iterator[FieldPath]:
    if not names:
        yield ()
    elif names[0] in ("labels", "annotations") and len(names) == 2 and "*" in (glob := names[1] or ""):
        entries = _expand(value, [names[0], None])
        yield from (place for place in entries if fnmatchcase(str(place[1]), glob))
    elif names[0] is None:
        steps = range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
        yield from ((step, *rest) for step in steps for rest in _expand(value[step], names[1:]))
    elif isinstance(value, dict | None):
        yield from ((names[0], *rest) for rest in _expand((value or {}).get(names[0]), names[1:]))


def _at(value: Any, place: FieldPath) -> Any:
    for step in place:
        value = value[step] if isinstance(step, int) else (value or {}).get(step)
    return value


def _with(holder: Any, place: FieldPath, value: Any) -> Any:
    """Only what is on the way is copied: cases share fixtures, and fixtures share parts through aliases."""
    step, copy = place[0], (holder or {}).copy()
    if len(place) > 1:
        copy[step] = _with(_at(holder, (step,)), place[1:], value)
    elif value is None:
        del copy[step]
    else:
        copy[step] = value
    return copy
