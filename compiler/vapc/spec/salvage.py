"""The valid remainder of a spec with mistakes, in which lowering can find the others in the same run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from vapc.source import FieldPath
from vapc.spec.common import Spec
from vapc.spec.model import path_in


class Salvaged(NamedTuple):
    model: Spec
    dropped: list[FieldPath]
    """The fields and list items that were left out, in order."""


def salvage(value: Any, kind: type[Spec]) -> Salvaged | None:
    """The spec without its faulty fields and list items, if it is valid then."""
    dropped: list[FieldPath] = []
    for _ in range(2):
        try:
            return Salvaged(kind.model_validate(_without(value, dropped)), dropped)
        except ValidationError as failure:
            paths = {_outermost_item(path_in(value, error)) for error in failure.errors()}
            dropped = sorted(paths, key=lambda path: [(isinstance(step, int), step) for step in path])
    return None


def path_as_written(path: FieldPath, dropped: Sequence[FieldPath]) -> FieldPath:
    """Where a part of the remainder was, before the items ahead of it were dropped."""
    for *parent, item in filter(None, dropped):
        depth = len(parent)
        index = path[depth] if len(path) > depth and list(path[:depth]) == parent else None
        if isinstance(index, int) and isinstance(item, int) and index >= item:
            path = (*parent, index + 1, *path[depth + 1 :])
    return path


def _outermost_item(path: FieldPath) -> FieldPath:
    """An item makes little sense without one of its fields, so it goes as a whole."""
    return next((path[: depth + 1] for depth, step in enumerate(path) if isinstance(step, int)), path)


def _without(value: Any, dropped: list[FieldPath], path: FieldPath = ()) -> Any:
    if not any(each[: len(path)] == path for each in dropped) or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        return [item for index, item in enumerate(value) if (*path, index) not in dropped]
    return {key: _without(item, dropped, (*path, key)) for key, item in value.items() if (*path, key) not in dropped}
