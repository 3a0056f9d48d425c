"""Slicing, flattening and sorting lists. `list.sortBy(x, key)` is a macro: it sorts by a key, and costs as `sort`."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from vapc.cel.display import go_type
from vapc.cel.errors import AbortError, EvalError, no_such_overload, too_large
from vapc.cel.libraries.operators import unsupported
from vapc.cel.library import Library
from vapc.cel.macros import SORT_BY_KEYS
from vapc.cel.types import BOOL, BYTES, DOUBLE, DURATION, DYN, INT, STRING, TIMESTAMP, UINT, ListOf, T
from vapc.cel.values import MAX_ITEMS, NUMBERS, Duration, Timestamp, Value, equals, size_of, type_of
from vapc.releases.cel import Cel

library = Library("list_extension", since=Cel.LIST_EXTENSION)

_SORTABLE = (INT, UINT, DOUBLE, BOOL, DURATION, TIMESTAMP, STRING, BYTES)
_PANIC = "internal error: interface conversion: "
_NEW_LIST = 11  # The call, and building its result.


def _result_cost(result: Value) -> int:
    return size_of(result) + _NEW_LIST


def _range_cost(count: Value) -> int:
    return (max(count, 0) if type(count) is int else 1) + _NEW_LIST


# The server works out these two prices without a look at the arguments' types, and so fails as a whole.
def _flattening_cost(items: Value, depth: Value = 1) -> int:
    if type(depth) is not int:
        raise AbortError(f"{_PANIC}ref.Val is {_go_type(depth)}, not types.Int")
    return (size_of(items) * depth + _NEW_LIST) % 2**64


def _pairwise_cost(*lists: Value) -> int:
    items = lists[-1]
    if type(items) is not list:
        missing = "Contains" if type(items) in (*NUMBERS, str, bytes, Duration, Timestamp) else "Add"
        raise AbortError(f"{_PANIC}{_go_type(items)} is not traits.Lister: missing method {missing}")
    return int(len(items) ** 2 * (2.1 if items and type(items[0]) in (str, bytes) else 2.0)) + _NEW_LIST


def _go_type(value: Value) -> str:
    return "*types.Err" if isinstance(value, EvalError) else go_type(value)


@library.function("slice", [ListOf(T), INT, INT], ListOf(T), member=True, result_cost=_result_cost)
def slice_of(items: list[Value], start: int, end: int) -> list[Value]:
    """The items from one position up to another. A position outside the list is an error."""
    if start < 0 or end < 0:
        raise EvalError(f"cannot slice({start}, {end}), negative indexes not supported")
    if start > end:
        raise EvalError(f"cannot slice({start}, {end}), start index must be less than or equal to end index")
    if end > len(items):
        raise EvalError(f"cannot slice({start}, {end}), list is length {len(items)}")
    return items[start:end]


@library.function("flatten", [ListOf(DYN), INT], ListOf(DYN), member=True, cost=_flattening_cost, guarded=False)
@library.function("flatten", [ListOf(ListOf(T))], ListOf(T), member=True, cost=_flattening_cost, guarded=False)
def flatten(items: Value, *depth: int) -> list[Value]:
    """With each inner list replaced by its items, to a depth of 1 or the one given."""
    if type(items) is not list:
        raise no_such_overload(f"{type_of(items)}.flatten({'int' * len(depth)})")
    if depth and depth[0] < 0:
        raise EvalError("level must be non-negative")
    for _ in range(depth[0] if depth else 1):
        if not any(type(item) is list for item in items):
            break
        if sum(len(item) if type(item) is list else 1 for item in items) > MAX_ITEMS:
            raise too_large()
        items = [part for item in items for part in (item if type(item) is list else [item])]
    return list(items)


@library.function("distinct", [ListOf(T)], ListOf(T), member=True, cost=_pairwise_cost)
def distinct(items: list[Value]) -> list[Value]:
    """Without each item that equals an earlier one."""
    kept: list[Value] = []
    alike: dict[Hashable, list[Value]] = {}
    for item in items:
        earlier = alike.setdefault(float(item) if type(item) in NUMBERS else item if type(item) is str else None, [])
        if not any(equals(item, other) for other in earlier):
            earlier.append(item)
            kept.append(item)
    return kept


@library.function("reverse", [ListOf(T)], ListOf(T), member=True, result_cost=_result_cost)
def reverse(items: list[Value]) -> list[Value]:
    """From last to first."""
    return items[::-1]


@library.function("lists.range", [INT], ListOf(INT), cost=_range_cost)
def numbers_below(count: int) -> list[int]:
    """The numbers from 0 up to the one given, which is left out."""
    return list(range(count))


def sort(items: Value) -> list[Value]:
    """In rising order. The items must all have one type."""
    if type(items) is not list:
        raise unsupported("sort", items)
    return sort_by(items, items)


def sort_by(items: Value, keys: Sequence[Value]) -> list[Value]:
    if type(items) is not list:
        raise no_such_overload(SORT_BY_KEYS)
    if keys and type_of(keys[0]) not in _SORTABLE:
        raise EvalError("list elements must be comparable")
    if len(set(map(type, keys))) > 1:
        raise EvalError("list elements must have the same type")
    order = [key.nanoseconds for key in keys] if keys and type(keys[0]) in (Duration, Timestamp) else keys
    return [items[index] for index in sorted(range(len(items)), key=order.__getitem__)]


for _key in _SORTABLE:
    for _name, _parameters, _function in (
        ("sort", [ListOf(_key)], sort),
        (SORT_BY_KEYS, [ListOf(T), ListOf(_key)], sort_by),
    ):
        library.function(
            _name, _parameters, _parameters[0], member=True, cost=_pairwise_cost, dispatched_cost=1, guarded=False
        )(_function)
