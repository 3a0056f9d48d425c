"""Compares the admitted object with the part of it that a case expects."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from vapc.diagnostics import did_you_mean
from vapc.kube.problems import describe_path
from vapc.kube.schema import Schema
from vapc.source import FieldPath


def differences(expected: Any, found: Any, path: FieldPath = ()) -> Iterator[str]:
    """A map has at least the expected keys, null means absent, and a list has as many items, each matched in turn."""
    if type(expected) is dict and (type(found) is dict or (found is None and _is_absence(expected))):
        for key, value in expected.items():
            yield from differences(value, (found or {}).get(key), (*path, key))
    elif type(expected) is list and (type(found) is list or found is None):
        if len(found or ()) != len(expected):
            yield f"{describe_path(path)} has {_items(found or [])}, not {len(expected)}"
        else:
            for index, (value, item) in enumerate(zip(expected, found or (), strict=True)):
                yield from differences(value, item, (*path, index))
    elif expected != found or (type(expected) is bool) != (type(found) is bool):
        yield f"{describe_path(path)} is {_brief(found)}, not {_brief(expected)}"


def as_expected(expected: Any, found: Any) -> Any:
    """`found` cut down to what `expected` speaks of, so that a diff of the two shows only what differs."""
    if not any(differences(expected, found)):
        return expected
    if type(expected) is dict and type(found) is dict:
        shown = (key for key, value in expected.items() if key in found or _is_absence(value))
        return {key: as_expected(expected[key], found.get(key)) for key in shown}
    if type(expected) is list and type(found) is list:
        return [*map(as_expected, expected, found), *found[len(expected) :]]
    return found


def absent_by_mistake(expected: Any, schema: Schema | None, path: FieldPath = ()) -> Iterator[tuple[str, str | None]]:
    """A field that the kind lacks is absent from every object. Gives a message and a hint for each."""
    if schema is None or schema.keeps_unknown_fields:
        return
    for index, item in enumerate(expected if type(expected) is list else ()):
        yield from absent_by_mistake(item, schema.items, (*path, index))
    for key, value in expected.items() if type(expected) is dict else ():
        field = schema.properties.get(key, schema.values)
        if field is None and schema.properties and _is_absence(value):
            message = f'{schema.name} has no field "{key}", so {describe_path((*path, key))} is absent from any object'
            yield message, did_you_mean(key, schema.properties)
        yield from absent_by_mistake(value, field, (*path, key))


def _is_absence(expected: Any) -> bool:
    """The server drops a map that has lost its last key."""
    return expected is None or (type(expected) is dict and bool(expected) and all(map(_is_absence, expected.values())))


def _items(items: list[Any]) -> str:
    return f"{len(items)} item{'s' * (len(items) != 1)}"


def _brief(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else f"a list of {_items(value)}"
    return "absent" if value is None else json.dumps(value, ensure_ascii=False)
