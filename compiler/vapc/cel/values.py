"""The values of CEL: None, bool, int, float, str, bytes, list and dict, a `Type`, and the classes here.

Test a value with `type(value) is int`: to `isinstance`, a bool and a UInt are ints too. Nobody mutates a value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, TypeAlias

from vapc.cel import types
from vapc.cel.errors import CostLimitError, EvalError
from vapc.cel.types import Type

Value: TypeAlias = Any

INT_MIN, INT_MAX, UINT_MAX = -(2**63), 2**63 - 1, 2**64 - 1


class UInt(int):
    __slots__ = ()


class Opaque:
    """The base of every value that Python has no type for, a library's own included."""

    __slots__ = ()
    cel_type: ClassVar[Type]
    go_type: ClassVar[str]  # Some of the server's errors name it, such as `cel.Quantity`.

    def equals(self, other: Value) -> bool:
        """`self == other`, where `other` is any value but null. It may raise EvalError, as the server's types do."""
        raise NotImplementedError

    def size(self) -> int:
        """The size by which the server prices a call that takes this value."""
        return 1

    def plain(self) -> Value:
        """What `vapc eval` and the explanation of a failure show: a value that JSON can hold."""
        return str(self)


class Duration(Opaque):
    __slots__ = ("nanoseconds",)
    cel_type = types.DURATION
    go_type = "types.Duration"

    def __init__(self, nanoseconds: int) -> None:
        self.nanoseconds = nanoseconds

    def equals(self, other: Value) -> bool:
        return type(other) is Duration and other.nanoseconds == self.nanoseconds

    def __str__(self) -> str:
        """As CEL's `string()` writes it."""
        from vapc.cel.times import format_duration

        return format_duration(self)


class Timestamp(Opaque):
    """Nanoseconds since 1970, and the offset from UTC in seconds that it was written with."""

    __slots__ = ("nanoseconds", "offset")
    cel_type = types.TIMESTAMP
    go_type = "types.Timestamp"

    def __init__(self, nanoseconds: int, offset: int = 0) -> None:
        self.nanoseconds = nanoseconds
        self.offset = offset

    def equals(self, other: Value) -> bool:
        return type(other) is Timestamp and other.nanoseconds == self.nanoseconds

    def __str__(self) -> str:
        """As CEL's `string()` writes it."""
        from vapc.cel.times import format_timestamp

        return format_timestamp(self)


class Optional(Opaque):
    """`Optional(value)`, or the one `NONE`."""

    __slots__ = ("value",)
    cel_type = types.OptionalOf(types.DYN)
    go_type = "*types.Optional"

    def __init__(self, value: Value) -> None:
        self.value = value

    def equals(self, other: Value) -> bool:
        if self is NONE or other is NONE:
            return self is other
        return type(other) is Optional and strictly_equals(self.value, other.value)

    def size(self) -> int:
        return 1 if self is NONE else size_of(self.value)

    def plain(self) -> Value:
        return self.value


NONE = Optional(None)


class LazyMap(Mapping[str, Value]):
    """The value of `variables`. Each field is computed when first read, and its value or its EvalError is kept."""

    __slots__ = ("_compute", "_known")

    def __init__(self, compute: Mapping[str, Callable[[], Value]]) -> None:
        self._compute = compute
        self._known: dict[str, Value] = {}

    def __getitem__(self, name: str) -> Value:
        if name in self._known:
            value = self._known[name]
        else:
            try:
                value = self._compute[name]()
            except CostLimitError as error:
                value = EvalError(str(error))  # The limit that it passed is its own, not its reader's.
            except EvalError as error:
                value = error
            self._known[name] = value
        if isinstance(value, EvalError):
            raise value.with_traceback(None)
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._compute

    def __iter__(self) -> Iterator[str]:
        return iter(self._compute)

    def __len__(self) -> int:
        return len(self._compute)


_TYPES: dict[type, Type] = {
    type(None): types.NULL,
    bool: types.BOOL,
    int: types.INT,
    UInt: types.UINT,
    float: types.DOUBLE,
    str: types.STRING,
    bytes: types.BYTES,
    list: types.ListOf(types.DYN),
    dict: types.MapOf(types.DYN, types.DYN),
}
NUMBERS = frozenset({int, UInt, float})


def type_of(value: Value) -> Type:
    """The type at run time, which knows nothing of what a list or map holds."""
    if found := _TYPES.get(type(value)):
        return found
    if isinstance(value, Opaque):
        return value.cel_type
    return types.TypeOf() if isinstance(value, Type) else _TYPES[dict]


def size_of(value: Value) -> int:
    """The size by which the server prices a call: a length, or 1 for what has none."""
    if type(value) in (str, list, dict, bytes):
        return len(value)
    if isinstance(value, Opaque):
        return value.size()
    return len(value) if isinstance(value, Mapping) else 1


def equals(left: Value, right: Value) -> bool:
    """Whether `left == right` is true in CEL. Unlike Python's `==`, it does not take true for 1."""
    try:
        return strictly_equals(left, right)
    except EvalError:
        return False


def strictly_equals(left: Value, right: Value) -> bool:
    """CEL's `==`, which fails where a library's value is compared with one of another type."""
    kind = type(left)
    if kind in NUMBERS:
        return type(right) in NUMBERS and compare_numbers(left, right) == 0
    return bool(left == right)


def compare_numbers(left: float, right: float) -> int | None:
    """-1, 0 or 1, or None if either is NaN. An integer that meets a double is rounded to one first."""
    if type(left) is float or type(right) is float:
        left, right = float(left), float(right)
    return 0 if left == right else -1 if left < right else 1 if left > right else None
