"""What an UPDATE changes: "What counts as a change" in docs/field-mutability.md."""

from typing import NamedTuple

from tests.language.items import Node, has_copies, is_identical, pairs
from tests.language.readings import UnspecifiedError
from tests.language.shapes import ALL, amount


class Change(NamedTuple):
    path: tuple
    """With a map's key, and [*] for a list's item."""
    item: Node | None = None
    """The item that is added to or removed from the list or map at `path`."""


def covers(pattern, path):
    return len(pattern) <= len(path) and all(mine in (ALL, theirs) for mine, theirs in zip(pattern, path, strict=False))


def changes(new, old, path, named, reading, lists=()):
    """`named` are the paths that a spec names, and `lists` those of them under `items`."""
    shape = new.shape
    deeper = [each[len(path) :] for each in named if len(each) > len(path) and covers(each[: len(path)], path)]
    is_listed = any(len(each) == len(path) and covers(each, path) for each in lists)
    if is_identical(new.value, old.value):
        return
    if shape.type == "quantity":
        is_respelt = shape.is_built_in and not any(len(each) == len(path) and covers(each, path) for each in named)
        if amount(new.value) != amount(old.value) or (is_respelt and reading.says("spelling")):
            yield Change(path)
    elif shape.is_scalar or shape.type == "any":
        yield Change(path)
    elif not new.value and not old.value:
        is_null_list = shape.type == "list" and shape.nullable
        if (is_null_list or deeper or is_listed or shape.type != "struct") and not reading.says("empty"):
            return
        yield Change(path)
    elif shape.type == "list" and not (shape.keys or shape.is_set or deeper or is_listed):
        yield Change(path)
    elif shape.type == "list":
        if has_copies(new.value or []) or has_copies(old.value or []):
            raise UnspecifiedError("equal items cannot be told apart")
        for now, before in pairs(new, old, ALL):
            is_edited = now and before and not shape.keys and not is_identical(now.value, before.value)
            if is_edited and not deeper and reading.says("replaced"):
                yield Change(path, now)
            elif now and before:
                yield from changes(now, before, (*path, ALL), named, reading, lists)
            else:
                yield Change(path, now or before)
    else:
        if None in (new.value, old.value) and not deeper and not is_listed:
            yield Change(path)
        for name in (new.value or {}) | (old.value or {}):
            if name not in shape.fields and shape.type == "struct":
                continue
            now, before = new.field(name), old.field(name)
            is_item = shape.type == "map" and None in (now.value, before.value)
            if is_item and not any(rest[0] == name for rest in deeper):
                yield Change(path, before if now.value is None else now)
            elif is_item and not shape.item.is_scalar and (is_listed or any(rest[0] == ALL for rest in deeper)):
                raise UnspecifiedError("an entry that is both an item and a field")
            else:
                yield from changes(now, before, (*path, name), named, reading, lists)
