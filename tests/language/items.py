"""Which item is which in an UPDATE, and when two values are the same: docs/paths.md."""

from typing import NamedTuple

from tests.language.readings import UnspecifiedError
from tests.language.shapes import KEYS, Shape, amount


def is_identical(left, right):
    """Unlike Python, CEL does not take true for 1."""
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(is_identical, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(is_identical(left[key], right[key]) for key in left)
    return isinstance(left, bool) == isinstance(right, bool) and left == right


def is_equal(left, right, shape, reading):
    if shape.type == "quantity":
        return amount(left) == amount(right) and (left is None) == (right is None)
    if is_identical(left, right):
        return True
    return is_identical(_essence(left, shape), _essence(right, shape)) and not reading.says("spelling")


def _essence(value, shape):
    """Without nulls, empty lists, the order of keyed items, or the units of quantities."""
    if shape.type == "quantity":
        return amount(value)
    if isinstance(value, dict):
        inner = {key: _essence(each, shape.child(key)) for key, each in sorted(value.items())}
        return {key: each for key, each in inner.items() if each is not None}
    if isinstance(value, list):
        items = [_essence(each, shape.child("[*]")) for each in value]
        return (sorted(items, key=repr) if shape.keys or shape.is_set else items) or None
    return value


def has_copies(items):
    return any(is_identical(item, other) for index, item in enumerate(items) for other in items[:index])


class Node(NamedTuple):
    """A place in an object. An item has the same `place` in the new object as in the old."""

    value: object
    shape: Shape
    place: tuple = ()
    before: object = None
    """What the old object has at this place."""

    def field(self, name):
        value, before = (side.get(name) if isinstance(side, dict) else None for side in (self.value, self.before))
        return Node(value, self.shape.child(name), (*self.place, name), before)

    def items(self, segment):
        shape = self.shape.child(segment)
        if isinstance(self.value, dict):
            if segment == KEYS:
                return [Node(key, shape, (*self.place, key)) for key in self.value]
            return [self.field(key) for key in self.value if segment == "[*]" or key.startswith(segment[:-1])]
        if not isinstance(self.value, list):
            return []
        old = self.before if isinstance(self.before, list) else []
        named = [(item, *self._identify(index, item, old)) for index, item in enumerate(self.value)]
        return [Node(item, shape, (*self.place, name), before) for item, name, before in named]

    def _identify(self, index, item, old):
        """A name for the item, and its old self."""
        if keys := self.shape.keys:
            name = tuple(item[key] for key in keys)
            return name, next((each for each in old if tuple(each[key] for key in keys) == name), None)
        if not isinstance(item, dict | list):
            return ("value", isinstance(item, bool), item), item
        for at, each in enumerate(old):
            if is_identical(each, item):
                return at, each
        if old and (has_copies(old) or has_copies(self.value)):
            raise UnspecifiedError("equal items cannot be told apart")
        if index < len(old) and not any(is_identical(old[index], each) for each in self.value):
            return index, old[index]
        return ("new", index), None


def pairs(new, old, segment):
    """Each item of either side as (new, old), with None for the side that lacks it."""
    added, before = ({item.place: item for item in side.items(segment)} if side else {} for side in (new, old))
    return [(added.get(place), before.get(place)) for place in added | before]
