"""Decoders for the values of built-in kinds that are not structs, lists or maps."""

from __future__ import annotations

import binascii
import re
from collections.abc import Callable
from typing import Any

from vapc.cel.quantities import canonical_quantity
from vapc.kube.problems import Decoder, Problem, Trail, wrong_type, wrong_value
from vapc.kube.schema import Schema

_ZEROS = {"string": "", "boolean": False, "integer": 0, "number": 0.0}
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d%s(Z|[+-]\d\d:\d\d)"
_ZERO_TIME = "0001-01-01T00:00:00"


def zero_scalar(schema: Schema) -> Any:
    if schema.is_int_or_string:
        return 0
    if schema.format == "quantity":
        return "0"
    return None if schema.format in ("byte", "date-time", "date-time-micro") else _ZEROS.get(schema.type)


def scalar_decoder(schema: Schema, *, in_resource_list: bool = False) -> Decoder:
    """The server rounds the quantities in a ResourceList, and no others, up to a thousandth."""
    read, expected = _reader(schema, in_resource_list)
    zero = zero_scalar(schema)

    def decode(value: Any, trail: Trail, problems: list[Problem]) -> Any:
        if value is None:
            return zero
        try:
            return read(value)
        except TypeError:
            problems.append(wrong_type(trail, value, schema))
        except (ValueError, OverflowError):
            problems.append(wrong_value(trail, value, expected))
        return zero

    return decode


def _reader(schema: Schema, in_resource_list: bool) -> tuple[Callable[[Any], Any], str]:
    """A function that raises TypeError or ValueError, and what a value must be to escape the second."""
    if schema.is_int_or_string:
        return lambda value: value if type(value) is str else _int32(value), "a string or a number that fits 32 bits"
    match schema.format or schema.type:
        case "quantity":
            return _resource_quantity if in_resource_list else _quantity, "a quantity such as 500m or 1Gi"
        case "int32":
            return _int32, "a whole number that fits 32 bits"
        case "int64":
            return _int64, "a whole number that fits 64 bits"
        case "double":
            return _double, "a number"
        case "byte":
            return _base64, "base64"
        case "date-time":
            return lambda value: _time(value, r"(?:[.,]\d+)?", "seconds"), "a time such as 2025-01-31T12:00:00Z"
        case "date-time-micro":
            return lambda value: _time(value, r"\.\d{6}", "microseconds"), "a time such as 2025-01-31T12:00:00.000000Z"
        case "string":
            return lambda value: _exactly(str, value), ""
        case "boolean":
            return lambda value: _exactly(bool, value), ""
    return lambda value: value, ""


def _exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


def _int32(value: Any) -> int:
    if type(value) is not int:
        raise TypeError
    if not -0x8000_0000 <= value <= 0x7FFF_FFFF:
        raise ValueError
    return value


def _int64(value: Any) -> int:
    if not -(2**63) <= _exactly(int, value) < 2**63:
        raise ValueError
    return int(value)


def _double(value: Any) -> float:
    return float(value if type(value) is int else _exactly(float, value))


def _quantity(value: Any) -> str:
    return canonical_quantity(_quantity_text(value))


def _resource_quantity(value: Any) -> str:
    return canonical_quantity(value.strip() if type(value) is str else _quantity_text(value), True)


def _quantity_text(value: Any) -> str:
    """A quantity's notation survives in its canonical form, so a number is written as Go writes it in JSON."""
    if type(value) is float and 1e-6 <= abs(value) < 1e21:
        from decimal import Decimal

        return f"{Decimal(repr(value)).normalize():f}"
    return repr(value) if type(value) in (int, float) else str(_exactly(str, value)).strip()


def _base64(value: Any) -> str:
    text = _exactly(str, value).replace("\n", "").replace("\r", "")
    if len(text) % 4:
        raise ValueError
    return encode_base64(binascii.a2b_base64(text, strict_mode=True))


def encode_base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def _time(value: Any, fraction: str, precision: str) -> str | None:
    from datetime import UTC, datetime

    if not re.fullmatch(_TIME % fraction, _exactly(str, value), re.ASCII):
        raise ValueError
    text = datetime.fromisoformat(value).astimezone(UTC).replace(tzinfo=None).isoformat(timespec=precision)
    return None if text.startswith(_ZERO_TIME) else f"{text}Z"
