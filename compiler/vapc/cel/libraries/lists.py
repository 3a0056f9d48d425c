"""Order, sums and positions in lists."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise

from vapc.cel.errors import EvalError, no_such_overload
from vapc.cel.libraries.go_strings import to_bytes
from vapc.cel.libraries.operators import add, compare
from vapc.cel.library import Library
from vapc.cel.types import BOOL, BYTES, DOUBLE, DURATION, INT, STRING, TIMESTAMP, UINT, ListOf, T
from vapc.cel.values import Duration, UInt, Value, equals, type_of

library = Library("lists")

_ORDERED = (INT, UINT, DOUBLE, BOOL, DURATION, TIMESTAMP, STRING, BYTES)
_ORDERED_NAMES = frozenset(each.name for each in _ORDERED)
_ZEROS = {INT: 0, UINT: UInt(0), DOUBLE: 0.0, DURATION: Duration(0)}


def walking_cost(value: Value, *_: Value) -> int:
    """The price of visiting all of a value: 1 for each full ten bytes of a string, and 1 for each other scalar."""
    return _walk(value, {})


def _walk(value: Value, known: dict[int, int]) -> int:
    if isinstance(value, str):
        return (len(value) if value.isascii() else len(to_bytes(value))) // 10
    if isinstance(value, bytes):
        return len(value) // 10
    if not isinstance(value, list | Mapping):
        return 1
    if id(value) not in known:  # A list that holds one list twice, many levels deep, is cheap to build.
        parts = value if isinstance(value, list) else [*value, *value.values()]
        known[id(value)] = sum([_walk(part, known) for part in parts])
    return known[id(value)]


def _order(left: Value, right: Value) -> int:
    """These functions pass over a pair that cannot be compared, though not an item of a type without an order."""
    if type_of(right).name not in _ORDERED_NAMES:
        raise no_such_overload()
    try:
        return compare(left, right)
    except EvalError:
        return 0


def is_sorted(items: list[Value]) -> bool:
    """Whether no item is greater than the next."""
    return all(_order(left, right) <= 0 for left, right in pairwise(items))


def least(items: list[Value]) -> Value:
    """The least item. An empty list is an error."""
    if not items:
        raise EvalError("min called on empty list")
    return reduce(lambda best, item: item if _order(best, item) > 0 else best, items)


def greatest(items: list[Value]) -> Value:
    """The greatest item. An empty list is an error."""
    if not items:
        raise EvalError("max called on empty list")
    return reduce(lambda best, item: item if _order(best, item) < 0 else best, items)


def _sum_from(zero: Value) -> Callable[[list[Value]], Value]:
    def total(items: list[Value]) -> Value:
        """The sum, which is zero for an empty list."""
        return reduce(add, items, zero)

    return total


for _item in _ORDERED:
    library.function("isSorted", [ListOf(_item)], BOOL, member=True, cost=walking_cost)(is_sorted)
    library.function("min", [ListOf(_item)], _item, member=True, cost=walking_cost)(least)
    library.function("max", [ListOf(_item)], _item, member=True, cost=walking_cost)(greatest)
for _item, _zero in _ZEROS.items():
    library.function("sum", [ListOf(_item)], _item, member=True, cost=walking_cost)(_sum_from(_zero))


@library.function("indexOf", [ListOf(T), T], INT, member=True, cost=walking_cost)
def index_of(items: list[Value], wanted: Value) -> int:
    """The first position of an item, or -1."""
    return next((index for index, item in enumerate(items) if equals(item, wanted)), -1)


@library.function("lastIndexOf", [ListOf(T), T], INT, member=True, cost=walking_cost)
def last_index_of(items: list[Value], wanted: Value) -> int:
    """The last position of an item, or -1."""
    return next((index for index in reversed(range(len(items))) if equals(items[index], wanted)), -1)
