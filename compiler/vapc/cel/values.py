"""The values of CEL: None, bool, int, float, str, bytes, list and dict, a `Type`, and the classes here.

Test a value with `type(value) is int`: to `isinstance`, a bool and a UInt are ints too. Nobody mutates a value.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, TypeAlias

from vapc.cel import time_text, types
from vapc.cel.errors import AbortError, EvalError, too_large
from vapc.cel.types import Type

Value: TypeAlias = Any

INT_MIN, INT_MAX, UINT_MAX = -(2**63), 2**63 - 1, 2**64 - 1
SECOND = time_text.SECOND
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799  # Of the years 1 and 9999, counted from 1970.
# Several times what a request of 3 MiB can hold.
MAX_ITEMS = 10_000_000
_MAX_DEPTH = 1_000


class UInt(int):
    __slots__ = ()


class Opaque:
    """The base of every value that Python has no type for, a library's own included."""

    __slots__ = ()
    cel_type: ClassVar[Type]
    go_type: ClassVar[str]  # Some of the server's errors name it, such as `cel.Quantity`.

    def equals(self, other: Value) -> bool:
        """`self == other`, for any other value. It may raise EvalError, as the server's types do."""
        raise NotImplementedError

    def size(self) -> int:
        """The size by which the server prices a call that takes this value."""
        return 1

    def held_values(self) -> Iterable[Value]:
        """The values that this one holds."""
        return ()

    def plain(self) -> Value:
        """What `vapc eval` and the explanation of a failure show: a value that JSON can hold."""
        return str(self)

    def unwrapped(self) -> Value:
        """What is left of this value after the server has made a Go value of it and converted that back.

        It does so to the content of an optional that is a loop variable or a branch of `?:`. May raise EvalError.
        """
        return self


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
        return time_text.format_duration(self.nanoseconds)


class Timestamp(Opaque):
    """Nanoseconds since 1970, and the offset from UTC in seconds that it was written with."""

    __slots__ = ("nanoseconds", "offset")
    cel_type = types.TIMESTAMP
    go_type = "types.Timestamp"

    def __init__(self, nanoseconds: int, offset: int = 0) -> None:
        self.nanoseconds = nanoseconds
        self.offset = offset

    @classmethod
    def checked(cls, nanoseconds: int, offset: int = 0) -> Timestamp:
        """Raises EvalError outside the years 1 to 9999."""
        if not FIRST_SECOND <= nanoseconds // SECOND <= LAST_SECOND:
            raise EvalError("timestamp overflow")
        return cls(nanoseconds, offset)

    def equals(self, other: Value) -> bool:
        return type(other) is Timestamp and other.nanoseconds == self.nanoseconds

    def __str__(self) -> str:
        """As CEL's `string()` writes it."""
        return time_text.format_timestamp(self.nanoseconds, self.offset)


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
        if type(other) is not Optional:
            return False
        if isinstance(self.value, EvalError):
            raise self.value
        return self.value.equals(other.value) if isinstance(self.value, Opaque) else equals(self.value, other.value)

    def size(self) -> int:
        return 1 if self is NONE else size_of(self.value)

    def plain(self) -> Value:
        return self.value

    def unwrapped(self) -> Value:
        return unwrapped(self.value)


NONE = Optional(None)


class KeyedMap(Mapping[Value, Value]):
    """A map with keys that are not strings. A dict would take true, 1 and 1.0 for one key, and refuse a list."""

    __slots__ = ("_entries",)

    def __init__(self, *entries: tuple[Value, Value]) -> None:
        self._entries = {_identity(key): (key, value) for key, value in entries}

    def __getitem__(self, key: Value) -> Value:
        entry = self._entries.get(_identity(key))
        if entry is None and type(key) in NUMBERS:
            entry = self._entries.get((int, key)) or self._entries.get((UInt, key))
        if entry is None:
            raise KeyError(key)
        return entry[1]

    def __setitem__(self, key: Value, value: Value) -> None:
        self._entries[_identity(key)] = (key, value)

    def discard(self, key: Value) -> None:
        self._entries.pop(_identity(key), None)

    def __iter__(self) -> Iterator[Value]:
        return (key for key, _ in self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)

    def simplest(self) -> Mapping[Value, Value]:
        """A dict, if all keys are strings."""
        return dict(self._entries.values()) if all(type(key) is str for key in self) else self


def _identity(key: Value) -> Hashable:
    """What makes two keys one in a map of Go's."""
    kind: object = type(key)
    if kind is bytes:
        raise unhashable_bytes()
    if kind is Duration or kind is Timestamp:
        return kind, key.nanoseconds
    if isinstance(key, Type):
        return Type, key.name
    return (kind, key) if isinstance(key, str | int | float) else id(key)


def unhashable_bytes() -> AbortError:
    return AbortError("internal error: runtime error: hash of unhashable type types.Bytes")


class LazyMap(dict[str, Value]):
    """The base of a map that computes a value when it is first read, as `variables` does.

    A subclass defines `__missing__`, which may raise EvalError, and `__contains__`, `__iter__` and `__len__`.
    """

    __slots__ = ()

    def get(self, key: str, default: Value = None, /) -> Value:
        return self[key] if key in self else default  # noqa: SIM401 - that would be this method.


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


def unwrapped(value: Value) -> Value:
    """See `Opaque.unwrapped`."""
    if isinstance(value, Opaque):
        return value.unwrapped()
    if isinstance(value, EvalError):
        raise EvalError(f"unsupported conversion to ref.Val: (*errors.errorString){value}")
    return value.name if isinstance(value, Type) else value


def size_of(value: Value) -> int:
    """The size by which the server prices a call: a length, or 1 for what has none."""
    if type(value) in (str, list, dict, bytes):
        return len(value)
    if isinstance(value, Opaque):
        return value.size()
    return len(value) if isinstance(value, Mapping) else 1


def require_bounded(value: Value) -> None:
    """Raises EvalError for a value too large to write out: each `.map(x, [x, x])` doubles one at little cost."""
    level, count = [value], 0
    for _ in range(_MAX_DEPTH):
        level, parents = [], level
        for parent in parents:
            if isinstance(parent, list | Mapping) and not isinstance(parent, LazyMap):
                level += parent if isinstance(parent, list) else [*parent, *parent.values()]
            elif type(parent) is Optional:
                level.append(parent.value)
            elif isinstance(parent, Opaque):
                level += parent.held_values()
            if count + len(level) > MAX_ITEMS:
                raise too_large()
        if not level:
            return
        count += len(level)
    raise too_large()


def equals(left: Value, right: Value) -> bool:
    """Whether `left == right` is true in CEL. Unlike Python's `==`, it does not take true for 1."""
    try:
        return strictly_equals(left, right)
    except AbortError:
        raise
    except EvalError:
        return False


def strictly_equals(left: Value, right: Value) -> bool:
    """CEL's `==`, which fails where a library's value is compared with one of another type."""
    kind = type(left)
    if kind is str or kind is bool or kind is bytes:
        return kind is type(right) and bool(left == right)
    if kind in NUMBERS:
        return type(right) in NUMBERS and compare_numbers(left, right) == 0
    if left is None or right is None or isinstance(left, LazyMap):
        return left is right
    if isinstance(left, Opaque):
        return left.equals(right)
    if isinstance(left, Type):
        return isinstance(right, Type) and left.name == right.name
    return kind in (list, dict, KeyedMap) and _containers_equal(left, right)


def _containers_equal(left: Value, right: Value) -> bool:
    # No recursion: an object may nest 10,000 deep.
    pending, compared = [(left, right)], 0
    while pending:
        left, right = pending.pop()
        kind = type(left)
        if kind is list:
            if type(right) is not list or len(left) != len(right):
                return False
            pending += zip(left, right, strict=True)
        elif kind is dict or kind is KeyedMap:
            if type(right) not in (dict, KeyedMap) or len(left) != len(right):
                return False
            if not all(contains_key(right, key) for key in left):
                return False
            pending += [(value, right[key]) for key, value in left.items()]
        elif _items_differ(left, right):
            return False
        if (compared := compared + 1) > MAX_ITEMS:
            raise too_large()
    return True


def _items_differ(left: Value, right: Value) -> bool:
    try:
        return not strictly_equals(left, right)
    except AbortError:
        raise
    except EvalError:
        return False  # Inside a list or a map, the server takes only a plain false for a difference.


def contains_key(mapping: Mapping[Value, Value], key: Value) -> bool:
    return (type(key) is str or type(mapping) is KeyedMap) and key in mapping


def compare_numbers(left: float, right: float) -> int | None:
    """-1, 0 or 1, or None if either is NaN. An integer that meets a double is rounded to one first."""
    if type(left) is float or type(right) is float:
        left, right = float(left), float(right)
    return 0 if left == right else -1 if left < right else 1 if left > right else None
