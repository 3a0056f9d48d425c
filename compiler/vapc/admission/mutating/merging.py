"""Merges an ApplyConfiguration into an object: maps by key, and lists by the keys that the schema gives them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from vapc.admission.mutating.errors import MutationError
from vapc.admission.mutating.values import as_go_source, go_type, shown
from vapc.cel.display import quote
from vapc.kube.scalars import zero_scalar
from vapc.kube.schema import Schema
from vapc.releases import Release
from vapc.source import Object

_SCALARS = (str, int, float, bool)


class _NoIdentityError(Exception):
    """An item cannot be told from the others of its list."""


def apply_configuration(obj: Object, patch: Object, schema: Schema) -> Object:
    """The merged object, which shares with `obj` all that is unchanged. Raises MutationError."""
    patch = patch | {"apiVersion": obj["apiVersion"], "kind": obj["kind"]}
    _require_fit(patch, schema, "patch", allow_duplicates=False)
    if atomics := list(_atomics(patch, schema, "")):
        reason = f"may not mutate atomic arrays, maps or structs: {', '.join(atomics)}"
        raise MutationError(f"error applying patch: invalid ApplyConfiguration: {reason}")
    allows_duplicates = schema.release.profile.merges_duplicate_keys
    if not (allows_duplicates and schema.type_name):  # Otherwise decoding has seen to it.
        _require_fit(obj, schema, "original", allow_duplicates=allows_duplicates)
    merged: Object = _merge(obj, _with_whole_numbers(patch), schema)
    return merged


def is_atomic(schema: Schema) -> bool:
    """Whether an ApplyConfiguration may not name a list, map or struct of this schema."""
    if schema.type == "array":
        return schema.list_type == "atomic"
    return schema.raw.get("x-kubernetes-map-type") == "atomic"


def _require_fit(value: Object, schema: Schema, name: str, allow_duplicates: bool) -> None:
    if misfits := list(_misfits(value, schema, "", allow_duplicates)):
        listed = misfits[0] if len(misfits) == 1 else "\n  ".join(["errors:", *misfits])
        raise MutationError(f"error applying patch: failed to convert {name} object to typed object: {listed}")


def _misfits(value: Any, schema: Schema, path: str, allow_duplicates: bool, is_open: bool = False) -> Iterator[str]:
    """`is_open` is true under x-kubernetes-preserve-unknown-fields, where any struct takes any field."""
    if value is None:
        return
    shape, is_open = _shape(value, schema), is_open or schema.keeps_unknown_fields
    if shape == "object" and type(value) is dict:
        for name, item in value.items():
            field = _field(schema, name, is_open)
            if field is None:
                yield f"{path}.{name}: field not declared in schema"
                return
            if not (type(item) is str and field.type == "string"):
                yield from _misfits(item, field, f"{path}.{name}", allow_duplicates, is_open and not field.type_name)
    elif shape == "array" and type(value) is list:
        seen = set()
        for index, item in enumerate(value):
            try:
                step = f"[{index}]" if schema.list_type == "atomic" else _identity(item, schema)
            except _NoIdentityError as error:
                yield f"{path}: element {index}: {error}"
                return
            if step in seen and not allow_duplicates:
                yield f"{path}: duplicate entries for key {step}"
            seen.add(step)
            yield from _misfits(item, schema.items or _untyped(schema.release), path + step, allow_duplicates, is_open)
    elif problem := _wrong_type(value, shape):
        yield f"{path}: {problem}"


def _shape(value: Any, schema: Schema) -> str:
    """The schema's type, "scalar" for one that takes any scalar, and for one that takes anything the value's own."""
    if schema.type == "string" and schema.format not in ("", "byte"):
        return "scalar"
    return schema.type or ("scalar" if type(value) in _SCALARS else "array" if type(value) is list else "object")


def _wrong_type(value: Any, shape: str) -> str:
    if shape == "string":
        return (
            ""
            if type(value) is str
            else f"expected string, got &value.valueUnstructured{{Value:{as_go_source(value)}}}"
        )
    if shape in ("integer", "number"):
        return "" if type(value) in (int, float) else f"expected numeric (int or float), got {go_type(value)}"
    if (shape == "boolean" and type(value) is bool) or (shape == "scalar" and type(value) in _SCALARS):
        return ""
    expected = {"object": "map", "array": "list", "scalar": "any scalar"}.get(shape, shape)
    return f"expected {expected}, got &{{{shown(value)}}}"


def _field(schema: Schema, name: str, is_open: bool = True) -> Schema | None:
    if name in schema.properties:
        return schema.properties[name]
    may_be_new = schema.type_name and not schema.release.is_known
    return schema.values or (_untyped(schema.release) if is_open or may_be_new or not schema.properties else None)


@cache
def _untyped(release: Release) -> Schema:
    return Schema({}, release, parent=Schema({}, release))


def _identity(item: Any, schema: Schema) -> str:
    """What tells an item of a set or of a list with keys from the others, as the server writes it in a path."""
    if not schema.list_keys or schema.items is None:
        if type(item) is list:
            raise _NoIdentityError("not supported: associative list with lists as elements")
        if item is None or type(item) is dict:
            found = "an explicit null" if item is None else "a map type"
            raise _NoIdentityError(f"associative list without keys has an element that's {found}")
        return f"[={_key_text(item)}]"
    if type(item) is not dict:
        found = "a null element" if item is None else "non-map elements"
        raise _NoIdentityError(f"associative list with keys may not have {found}")
    fields = schema.items.properties
    keys = {key: item[key] if key in item else _key_default(fields.get(key)) for key in sorted(schema.list_keys)}
    if named := [f"{key}={_key_text(value)}" for key, value in keys.items() if value is not None]:
        return f"[{','.join(named)}]"
    listed = " ".join(map(quote, schema.list_keys))
    raise _NoIdentityError(
        f"associative list with keys has an element that omits all key fields [{listed}]"
        " (and doesn't have default values for any key fields)"
    )


def _key_default(field: Schema | None) -> Any:
    if field is None or field.default is not None:
        return field and field.default
    # OpenAPI gives a plain Go field its zero value as its default, which the snapshots leave out.
    return (
        zero_scalar(field) if field.raw.get("empty") == "zero" or (field.field == "name" and field.drops_zero) else None
    )


def _key_text(value: Any) -> str:
    return quote(value) if type(value) is str else shown(value)


def _atomics(value: Any, schema: Schema, path: str) -> Iterator[str]:
    """The server looks at declared fields only, and not into the values of a map."""
    if type(value) is dict:
        if is_atomic(schema):
            yield path
        for name, item in value.items():
            if name in schema.properties:
                yield from _atomics(item, schema.properties[name], f"{path}.{name}")
    elif type(value) is list:
        if schema.list_type == "atomic":
            yield path
        for index, item in enumerate(value if schema.items else ()):
            yield from _atomics(item, schema.items or schema, f"{path}[{index}]")


def _with_whole_numbers(value: Any) -> Any:
    """JSON cannot tell 2.0 from 2."""
    if type(value) is dict:
        return {key: _with_whole_numbers(item) for key, item in value.items()}
    if type(value) is list:
        return [_with_whole_numbers(item) for item in value]
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 2**63 else value


def _merge(current: Any, patch: Any, schema: Schema) -> Any:
    if not current or type(current) not in (dict, list):
        return patch
    is_list = type(current) is list
    if (schema.list_type == "atomic" if is_list else is_atomic(schema)) or type(patch) not in (
        type(current),
        type(None),
    ):
        return patch
    if not patch:
        return current
    if is_list:
        return _merge_items(current, patch, schema)
    return current | {
        name: _merge(current.get(name), item, _field(schema, name) or schema) for name, item in patch.items()
    }


def _merge_items(current: Sequence[Any], patch: Sequence[Any], schema: Schema) -> list[Any]:
    """The patch's items keep their order, and so do those that it does not name.

    Before each of its items come the unnamed ones that stand ahead of the next item which the two lists share.
    """
    present = [_identity(item, schema) for item in current]
    named = {_identity(item, schema): item for item in patch}
    counts, places = Counter(present), {key: index for index, key in reversed(list(enumerate(present)))}
    shared = [key for key in reversed(named) if key in places]
    merged: list[Any] = []
    done = 0
    for key, item in named.items():
        until = places[shared[-1]] if shared and places[shared[-1]] >= done else len(current)
        merged += [current[index] for index in range(done, until) if present[index] not in named]
        done = until
        if key in places:
            shared.pop()
        # Several items with one key give way to the patch's.
        merged.append(_merge(current[places[key]], item, schema.items or schema) if counts[key] == 1 else item)
    return merged + [current[index] for index in range(done, len(current)) if present[index] not in named]
