"""Between CEL's values and those of plain Python and JSON."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from math import isfinite, isnan
from typing import Any

from vapc.cel.display import go_text
from vapc.cel.errors import EvalError, too_large
from vapc.cel.time_text import EPOCH
from vapc.cel.types import Type
from vapc.cel.values import (
    INT_MAX,
    INT_MIN,
    MAX_ITEMS,
    Duration,
    KeyedMap,
    Opaque,
    Timestamp,
    UInt,
    Value,
    require_bounded,
)

_SCALARS = frozenset({str, bool, float, type(None)})
_MICROSECOND = timedelta(microseconds=1)


def are_json_values(values: Iterable[Any]) -> bool:
    """Whether they are CEL's values as they stand. That is far quicker to see than to make copies."""
    pending = [*values]
    for value in pending:
        kind = type(value)
        if kind is str:
            continue
        if kind is dict:
            for key in value:
                if type(key) is not str:
                    return False
            pending += value.values()
        elif kind is list:
            pending += value
        elif kind in _SCALARS or (kind is int and INT_MIN <= value <= INT_MAX):
            continue
        else:
            return False
        if len(pending) > MAX_ITEMS:
            raise too_large()
    return True


def from_python(value: Any) -> Value:
    """Raises TypeError for what CEL has no type for."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if isinstance(value, int):
        # As the server reads JSON.
        return int(value) if INT_MIN <= value <= INT_MAX else float(min(max(value, -(10**308)), 10**308))
    if isinstance(value, Mapping):
        if all(type(key) is str for key in value):
            return {key: from_python(item) for key, item in value.items()}
        return KeyedMap(*[(from_python(key), from_python(item)) for key, item in value.items()]).simplest()
    if isinstance(value, list | tuple):
        return [from_python(item) for item in value]
    if isinstance(value, datetime):
        return Timestamp((value.replace(tzinfo=value.tzinfo or UTC) - EPOCH) // _MICROSECOND * 1000)
    if isinstance(value, timedelta):
        return Duration(value // _MICROSECOND * 1000)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float | bytes | bytearray):
        return float(value) if isinstance(value, float) else bytes(value)
    raise TypeError(f"CEL has no type for a value of type {kind.__name__}")


def to_python(value: Value) -> Any:
    """A copy, so that the caller cannot change a constant of the program."""
    require_bounded(value)
    return _to_python(value)


def _to_python(value: Value) -> Any:
    match value:
        case UInt():
            return int(value)
        case list():
            return [_to_python(item) for item in value]
        case Mapping():
            return {_to_key(key): _to_python(item) for key, item in value.items()}
        case Timestamp():
            return EPOCH + timedelta(microseconds=value.nanoseconds // 1000)
        case Duration():
            return timedelta(microseconds=value.nanoseconds // 1000)
        case Opaque():
            return _to_python(value.plain())
        case Type():
            return value.name
        case EvalError():
            raise value
    return value


def _to_key(key: Value) -> Any:
    plain = _to_python(key)
    return go_text(key) if isinstance(plain, list | dict) else plain


def to_json(value: Value) -> Any:
    """As in protobuf's JSON, bytes are base64, and NaN, the infinities and all keys are strings."""
    require_bounded(value)
    return _to_json(value)


def _to_json(value: Value) -> Any:
    match value:
        case float() if not isfinite(value):
            return "NaN" if isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case bytes():
            return b64encode(value).decode()
        case list():
            return [_to_json(item) for item in value]
        case Mapping():
            return {go_text(key): _to_json(item) for key, item in value.items()}
        case Opaque():
            return _to_json(value.plain())
    return _to_python(value)
