"""The functions that are named for a type: `int("5")`, `string(1.5)`, `timestamp(...)`, `dyn(x)` and `type(x)`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from math import isinf

from vapc.cel.display import format_double, go_text
from vapc.cel.errors import EvalError, Problem
from vapc.cel.libraries.go_strings import to_bytes
from vapc.cel.libraries.operators import in_range
from vapc.cel.library import Library, dispatch, traversal_cost
from vapc.cel.syntax import Call, Literal, Node
from vapc.cel.types import BOOL, BYTES, DOUBLE, DURATION, DYN, INT, STRING, TIMESTAMP, UINT, T, Type, TypeOf
from vapc.cel.values import INT_MAX, INT_MIN, SECOND, UINT_MAX, Duration, Timestamp, UInt, Value, type_of
from vapc.releases.cel import Cel

library = Library("conversions")

_BOOLEANS = dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True)
_BOOLEANS |= dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), False)
_DECIMAL = r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?"
_HEXADECIMAL = r"[-+]?0x([\da-f]+(\.[\da-f]*)?|\.[\da-f]+)p[-+]?\d+"


def _cannot_convert(source: Type, target: Type) -> EvalError:
    return EvalError(f"type conversion error from '{source.name}' to '{target.name}'")


def _check_literal(call: Call, types: Mapping[Node, Type]) -> Iterator[Problem]:
    [argument] = call.arguments
    if type(argument) is Literal:
        overloads = [overload for overload in library.overloads if overload.name == call.function.lstrip(".")]
        try:
            dispatch(overloads, [argument.value]).implementation(argument.value)
        except EvalError:
            example = "1h30m" if overloads[0].result is DURATION else "2025-01-31T12:00:00Z"
            yield argument.problem(f"invalid {overloads[0].name} argument", f'write one such as "{example}"')


@library.function("dyn", [T], DYN)
def unchanged(value: Value) -> Value:
    return value


for _type in (BOOL, BYTES, DOUBLE, DURATION, INT, STRING, TIMESTAMP, UINT):
    library.function(str(_type), [_type], _type)(unchanged)

library.function("type", [T], TypeOf(T))(type_of)


@library.function("bool", [STRING], BOOL)
def string_to_bool(text: str) -> bool:
    if text not in _BOOLEANS:
        raise _cannot_convert(STRING, BOOL)
    return _BOOLEANS[text]


library.function("bytes", [STRING], BYTES, cost=traversal_cost, dispatched_cost=1)(to_bytes)
library.function("double", [INT], DOUBLE)(float)
library.function("double", [UINT], DOUBLE)(float)


@library.function("double", [STRING], DOUBLE)
def string_to_double(text: str) -> float:
    lowered = text.lower() if text.isascii() else ""
    if re.fullmatch("[-+]?inf(inity)?|nan", lowered):
        return float(lowered)
    digit = r"[\da-fx]" if "0x" in lowered else r"\d"
    bare = re.sub(f"(?<={digit})_(?={digit})", "", lowered)
    try:
        if re.fullmatch(_HEXADECIMAL, bare):
            return float.fromhex(bare)
        if re.fullmatch(_DECIMAL, bare) and not isinf(number := float(bare)):
            return number
    except OverflowError:
        pass
    raise _cannot_convert(STRING, DOUBLE)


@library.function("int", [UINT], INT)
@library.function("int", [DOUBLE], INT)
def number_to_int(number: float) -> Value:
    # The server also refuses the double that equals the least int.
    return in_range(int, number if number != INT_MIN else INT_MIN - 1)


@library.function("uint", [INT], UINT)
@library.function("uint", [DOUBLE], UINT)
def number_to_uint(number: float) -> Value:
    return in_range(UInt, number)


@library.function("int", [STRING], INT)
def string_to_int(text: str) -> int:
    found = re.fullmatch("([-+]?)0*([0-9]{1,19})", text)
    if not found or not INT_MIN <= (number := int(found[1] + found[2])) <= INT_MAX:
        raise _cannot_convert(STRING, INT)
    return number


@library.function("uint", [STRING], UINT)
def string_to_uint(text: str) -> UInt:
    found = re.fullmatch("0*([0-9]{1,20})", text)
    if not found or (number := UInt(found[1])) > UINT_MAX:
        raise _cannot_convert(STRING, UINT)
    return number


library.function("int", [DURATION], INT)(lambda duration: duration.nanoseconds)
library.function("int", [TIMESTAMP], INT)(lambda timestamp: timestamp.nanoseconds // SECOND)

library.function("string", [BOOL], STRING)(go_text)
library.function("string", [DOUBLE], STRING)(format_double)
for _type in (INT, UINT, DURATION, TIMESTAMP):
    library.function("string", [_type], STRING)(str)


@library.function("string", [BYTES], STRING, cost=traversal_cost, dispatched_cost=1)
def bytes_to_string(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise EvalError("invalid UTF-8 in bytes, cannot convert to string") from None


@library.function("duration", [INT], DURATION, until=Cel.NO_DURATION_OF_INT, validate=_check_literal)
def int_to_duration(_: int) -> Duration:
    # The server declares this conversion but does not have it.
    raise _cannot_convert(INT, DURATION)


@library.function("duration", [STRING], DURATION, validate=_check_literal)
def string_to_duration(text: str) -> Duration:
    from vapc.cel.times import parse_duration

    if duration := parse_duration(text):
        return duration
    raise _cannot_convert(STRING, DURATION)


@library.function("timestamp", [INT], TIMESTAMP, validate=_check_literal)
def int_to_timestamp(seconds: int) -> Timestamp:
    return Timestamp.checked(seconds * SECOND)


@library.function("timestamp", [STRING], TIMESTAMP, validate=_check_literal)
def string_to_timestamp(text: str) -> Timestamp:
    from vapc.cel.times import parse_timestamp

    if timestamp := parse_timestamp(text):
        return timestamp
    raise _cannot_convert(STRING, TIMESTAMP)
