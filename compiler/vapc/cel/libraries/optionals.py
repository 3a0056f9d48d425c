"""Values that may be absent."""

from __future__ import annotations

from vapc.cel.display import go_text
from vapc.cel.errors import EvalError
from vapc.cel.library import Library
from vapc.cel.types import BOOL, ListOf, OptionalOf, T
from vapc.cel.values import FIRST_SECOND, NONE, SECOND, Duration, Optional, Timestamp, Value
from vapc.releases.cel import Cel

library = Library("optionals")

# The engines evaluate these themselves, since the alternative is evaluated only if it is needed.
library.signature("or", [OptionalOf(T), OptionalOf(T)], OptionalOf(T), member=True)
library.signature("orValue", [OptionalOf(T), T], T, member=True)

library.function("optional.of", [T], OptionalOf(T))(Optional)
library.function("optional.none", [], OptionalOf(T))(lambda: NONE)


@library.function("optional.ofNonZeroValue", [T], OptionalOf(T))
def of_non_zero(value: Value) -> Optional:
    if type(value) in (Duration, Timestamp):
        is_zero = value.nanoseconds == (0 if type(value) is Duration else FIRST_SECOND * SECOND)
    else:
        is_zero = not value
    return NONE if is_zero else Optional(value)


@library.function("hasValue", [OptionalOf(T)], BOOL, member=True)
def has_value(optional: Optional) -> bool:
    return optional is not NONE


@library.function("value", [OptionalOf(T)], T, member=True)
def value_of(optional: Optional) -> Value:
    if optional is NONE:
        raise EvalError("optional.none() dereference")
    if isinstance(optional.value, EvalError):
        raise optional.value
    return optional.value


@library.function("first", [ListOf(T)], OptionalOf(T), member=True, since=Cel.OPTIONAL_ITEMS)
def first(items: list[Value]) -> Optional:
    return Optional(items[0]) if items else NONE


@library.function("last", [ListOf(T)], OptionalOf(T), member=True, since=Cel.OPTIONAL_ITEMS)
def last(items: list[Value]) -> Optional:
    return Optional(items[-1]) if items else NONE


@library.function("unwrapOpt", [ListOf(OptionalOf(T))], ListOf(T), member=True, since=Cel.OPTIONAL_ITEMS)
@library.function("optional.unwrap", [ListOf(OptionalOf(T))], ListOf(T), since=Cel.OPTIONAL_ITEMS)
def unwrap(items: list[Value]) -> list[Value]:
    for item in items:
        if type(item) is not Optional:
            raise EvalError(f"value {go_text(item)} is not optional")
    return [value_of(item) for item in items if item is not NONE]
