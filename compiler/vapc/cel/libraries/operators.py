"""CEL's operators. Each has one implementation for all its signatures, which looks at the values itself."""

from __future__ import annotations

import operator
from collections.abc import Callable
from math import ceil, copysign, inf, isnan, nan

from vapc.cel.errors import EvalError, no_such_overload, too_large
from vapc.cel.library import Function, Library
from vapc.cel.types import (
    BOOL,
    BYTES,
    DOUBLE,
    DURATION,
    INT,
    STRING,
    TIMESTAMP,
    UINT,
    ListOf,
    MapOf,
    OptionalOf,
    T,
    Type,
    TypeParameter,
)
from vapc.cel.values import (
    INT_MAX,
    INT_MIN,
    MAX_ITEMS,
    NUMBERS,
    UINT_MAX,
    Duration,
    KeyedMap,
    Opaque,
    Optional,
    Timestamp,
    UInt,
    Value,
    compare_numbers,
    contains_key,
    equals,
    size_of,
    strictly_equals,
)

library = Library("operators")

K = TypeParameter("K")
_NUMERIC = (DOUBLE, INT, UINT)
# In the server's order: the first overload that fits settles a type that is still unknown.
_NUMERIC_PAIRS = (
    *((INT, right) for right in (INT, DOUBLE, UINT)),
    *((UINT, right) for right in (UINT, DOUBLE, INT)),
    *((DOUBLE, right) for right in _NUMERIC),
)
_ORDERED = frozenset({*NUMBERS, bool, str, bytes, Timestamp, Duration})

# The engines evaluate these themselves, since not all operands are evaluated first.
library.signature("_?_:_", [BOOL, T, T], T)
for _index, _wrap in (("_[_]", lambda item: item), ("_[?_]", OptionalOf)):
    library.signature(_index, [ListOf(T), INT], _wrap(T))
    library.signature(_index, [MapOf(K, T), K], _wrap(T))
    library.signature(_index, [OptionalOf(ListOf(T)), INT], OptionalOf(T))
    library.signature(_index, [OptionalOf(MapOf(K, T)), K], OptionalOf(T))
library.signature("cel.@mapInsert", [MapOf(K, T), K, T], MapOf(K, T))
library.signature("cel.@mapInsert", [MapOf(K, T), MapOf(K, T)], MapOf(K, T))


def _closed(name: str, *kinds: Type) -> Callable[[Function], Function]:
    """Declare an operator that takes two values of one of these types, and gives a third."""

    def declare(function: Function) -> Function:
        for kind in kinds:
            library.function(name, [kind, kind], kind, guarded=False)(function)
        return function

    return declare


def unsupported(name: str, left: Value, *supported: type) -> EvalError:
    """The server names the operator only if the left operand has nothing like it, and no methods of its own."""
    return no_such_overload("" if type(left) in (*supported, str, Timestamp, Duration) else name)


def _shorter_cost(left: Value, right: Value) -> int:
    return ceil(min(size_of(left), size_of(right)) * 0.1)


def _equality_cost(left: Value, right: Value) -> int:
    return 1 if isinstance(left, Opaque) and type(left) is not Optional else _shorter_cost(left, right)


def _joining_cost(left: Value, right: Value) -> int:
    return ceil((size_of(left) + size_of(right)) * 0.1)


library.function("_==_", [T, T], BOOL, cost=_equality_cost, guarded=False)(strictly_equals)


@library.function("_!=_", [T, T], BOOL, cost=_shorter_cost, guarded=False)
def differs(left: Value, right: Value) -> bool:
    return not equals(left, right)


@library.function("!_", [BOOL], BOOL, guarded=False)
def logical_not(value: Value) -> bool:
    if type(value) is not bool:
        raise no_such_overload()
    return not value


@library.function("@in", [K, MapOf(K, T)], BOOL, guarded=False)
@library.function("@in", [T, ListOf(T)], BOOL, cost=lambda _, items: size_of(items), dispatched_cost=1, guarded=False)
def is_in(value: Value, container: Value) -> bool:
    if type(container) is list:
        if type(value) is str or (type(value) is int and 1 < abs(value) < 2**53):
            return value in container  # For these, Python's equality is CEL's.
        if _is_small_and_plain(value):
            return any(equals(value, item) for item in container if value == item)
        return any(equals(value, item) for item in container)
    if type(container) in (dict, KeyedMap):
        return contains_key(container, value)
    raise no_such_overload()


def _is_small_and_plain(value: Value) -> bool:
    """Whether all that equals it in CEL does so in Python too, which rules the rest out far sooner."""
    parts = [value]
    for part in parts:
        if type(part) in (dict, list) and len(parts) + len(part) < 200:
            parts += part.values() if type(part) is dict else part
        elif not (part is None or type(part) in (str, bool) or (type(part) is int and abs(part) < 2**53)):
            return False
    return True


def compare(left: Value, right: Value, name: str = "") -> int:
    """-1, 0 or 1."""
    kind = type(left)
    if kind in NUMBERS and (type(right) in NUMBERS or isnan(left)):
        order = None if isnan(left) else compare_numbers(left, right)
        if order is None:
            raise EvalError("NaN values cannot be ordered")
        return order
    if kind is not type(right) or kind not in _ORDERED:
        raise unsupported(name, left, *_ORDERED)
    if isinstance(left, Opaque):
        return compare(left.nanoseconds, right.nanoseconds)  # type: ignore[attr-defined]
    return int(left > right) - int(left < right)


def _declare_ordering(name: str, holds: Callable[[int, int], bool]) -> None:
    def ordered(left: Value, right: Value) -> bool:
        return holds(compare(left, right, name), 0)

    for pair in ((BOOL, BOOL), *_NUMERIC_PAIRS, (TIMESTAMP, TIMESTAMP), (DURATION, DURATION)):
        library.function(name, pair, BOOL, guarded=False)(ordered)
    for kind in (STRING, BYTES):
        library.function(name, [kind, kind], BOOL, cost=_shorter_cost, dispatched_cost=1, guarded=False)(ordered)


_declare_ordering("_<_", operator.lt)
_declare_ordering("_<=_", operator.le)
_declare_ordering("_>_", operator.gt)
_declare_ordering("_>=_", operator.ge)


def in_range(kind: type, number: Value) -> Value:
    """The number as an int, uint or double. Raises EvalError if it does not fit."""
    if kind is int and not INT_MIN <= number <= INT_MAX:
        raise EvalError("integer overflow")
    if kind is UInt and not 0 <= number <= UINT_MAX:
        raise EvalError("unsigned integer overflow")
    return kind(number)


@library.function("_+_", [STRING, STRING], STRING, cost=_joining_cost, dispatched_cost=1, guarded=False)
@library.function("_+_", [TIMESTAMP, DURATION], TIMESTAMP, guarded=False)
@library.function("_+_", [DURATION, TIMESTAMP], TIMESTAMP, guarded=False)
@_closed("_+_", *_NUMERIC, DURATION, ListOf(T))
@library.function("_+_", [BYTES, BYTES], BYTES, cost=_joining_cost, dispatched_cost=1, guarded=False)
def add(left: Value, right: Value) -> Value:
    kind = type(left)
    if kind is type(right):
        if kind in NUMBERS:
            return in_range(kind, left + right)
        if kind in (str, list, bytes):
            if len(left) + len(right) > MAX_ITEMS:
                raise too_large()
            return left + right if right else left
        if kind is Duration:
            return Duration(in_range(int, left.nanoseconds + right.nanoseconds))
    elif {kind, type(right)} == {Timestamp, Duration}:
        return Timestamp.checked(left.nanoseconds + right.nanoseconds, (left if kind is Timestamp else right).offset)
    raise unsupported("_+_", left, *NUMBERS, list, bytes)


@library.function("_-_", [TIMESTAMP, TIMESTAMP], DURATION, guarded=False)
@library.function("_-_", [TIMESTAMP, DURATION], TIMESTAMP, guarded=False)
@_closed("_-_", *_NUMERIC, DURATION)
def subtract(left: Value, right: Value) -> Value:
    kind = type(left)
    if kind is type(right) and kind in NUMBERS:
        return in_range(kind, left - right)
    if kind is type(right) and kind in (Timestamp, Duration):
        return Duration(in_range(int, left.nanoseconds - right.nanoseconds))
    if kind is Timestamp and type(right) is Duration:
        return add(left, negate(right))
    raise unsupported("_-_", left, *NUMBERS)


@library.function("-_", [INT], INT, guarded=False)
@library.function("-_", [DOUBLE], DOUBLE, guarded=False)
def negate(value: Value) -> Value:
    if type(value) in (int, float):
        return in_range(type(value), -value)
    if type(value) is Duration:
        return Duration(in_range(int, -value.nanoseconds))
    raise unsupported("-_", value, bool)


@_closed("_*_", *_NUMERIC)
def multiply(left: Value, right: Value) -> Value:
    if type(left) is not type(right) or type(left) not in NUMBERS:
        raise unsupported("_*_", left, *NUMBERS)
    return in_range(type(left), left * right)


@_closed("_/_", *_NUMERIC)
def divide(left: Value, right: Value) -> Value:
    kind = type(left)
    if kind is not type(right) or kind not in NUMBERS:
        raise unsupported("_/_", left, *NUMBERS)
    if kind is float:
        if right:
            return left / right
        return nan if left == 0 or isnan(left) else copysign(inf, left) * copysign(1, right)
    if right == 0:
        raise EvalError("division by zero")
    quotient = abs(left) // abs(right)  # Towards zero, where Python rounds down.
    return in_range(kind, quotient if (left < 0) == (right < 0) else -quotient)


@_closed("_%_", INT, UINT)
def modulo(left: Value, right: Value) -> Value:
    kind = type(left)
    if kind is not type(right) or kind not in (int, UInt):
        raise unsupported("_%_", left, int, UInt)
    if right == 0:
        raise EvalError("modulus by zero")
    return kind(left - right * divide(left, right))
