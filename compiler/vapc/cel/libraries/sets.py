"""Lists compared as sets: order and repeats do not count."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.cel.library import Library
from vapc.cel.types import BOOL, ListOf, T
from vapc.cel.values import Value, equals, size_of

library = Library("sets")

_TWO_LISTS = [ListOf(T), ListOf(T)]


def _every_pair(left: Value, right: Value) -> int:
    return 1 + size_of(left) * size_of(right)


@library.function("sets.contains", _TWO_LISTS, BOOL, cost=_every_pair)
def contains(items: list[Value], wanted: list[Value]) -> bool:
    """Whether the first list has every item of the second."""
    return all(_memberships(wanted, items))


@library.function("sets.equivalent", _TWO_LISTS, BOOL, cost=lambda left, right: 2 * _every_pair(left, right) - 1)
def equivalent(left: list[Value], right: list[Value]) -> bool:
    """Whether each list has every item of the other."""
    return contains(left, right) and contains(right, left)


@library.function("sets.intersects", _TWO_LISTS, BOOL, cost=_every_pair)
def intersects(left: list[Value], right: list[Value]) -> bool:
    """Whether the lists have an item in common."""
    return any(_memberships(left, right))


def _memberships(candidates: list[Value], items: list[Value]) -> Iterator[bool]:
    # Only strings can go by Python's `in`, which takes true for 1.
    strings = {item for item in items if type(item) is str} if candidates else set()
    for candidate in candidates:
        yield candidate in strings if type(candidate) is str else any(equals(candidate, item) for item in items)
