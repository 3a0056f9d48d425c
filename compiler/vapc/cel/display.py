"""Values as text: as the server's errors show them, and as CEL."""

from __future__ import annotations

from collections.abc import Mapping
from math import isfinite, isnan

from vapc.cel.time_text import go_duration, go_time
from vapc.cel.types import Type
from vapc.cel.values import NONE, Duration, KeyedMap, LazyMap, Opaque, Optional, Timestamp, UInt, Value, require_bounded

_GO_TYPES = {
    type(None): "types.Null",
    bool: "types.Bool",
    int: "types.Int",
    UInt: "types.Uint",
    float: "types.Double",
    str: "types.String",
    bytes: "types.Bytes",
    list: "*types.baseList",
}
ESCAPES = {character: "\\" + letter for character, letter in zip('\a\b\f\n\r\t\v\\"', 'abfnrtv\\"', strict=True)}


def format_double(number: float) -> str:
    """Go's `%g`: the fewest digits that read back as the number."""
    if not isfinite(number):
        return "NaN" if isnan(number) else "+Inf" if number > 0 else "-Inf"
    if number == 0 or 1e-4 <= abs(number) < 1e6:
        return repr(number).removesuffix(".0")
    mantissa, _, power = repr(abs(number)).partition("e")
    exponent = int(power) if power else mantissa.index(".") - 1
    digits = mantissa.replace(".", "").strip("0")
    return f"{'-' if number < 0 else ''}{digits[0]}{'.' if digits[1:] else ''}{digits[1:]}e{exponent:+03}"


def quote(text: str) -> str:
    """Go's `%q`, which is also a CEL literal."""
    return '"' + "".join(map(_quoted_character, text)) + '"'


def _quoted_character(character: str) -> str:
    if character in ESCAPES or character.isprintable():
        return ESCAPES.get(character, character)
    point = ord(character)
    if point < 0x80 or 0xDC80 <= point <= 0xDCFF:  # The second stands for a byte that is not UTF-8.
        return f"\\x{point & 0xFF:02x}"
    return f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"


def go_type(value: Value) -> str:
    """Go's `%T`."""
    if isinstance(value, Opaque):
        return value.go_type
    return "*types.Type" if isinstance(value, Type) else _GO_TYPES.get(type(value), "*types.baseMap")


def go_text(value: Value) -> str:
    """Go's `%v`."""
    if isinstance(value, list | dict | KeyedMap | Optional):
        require_bounded(value)
    return _go_text(value)


def _go_text(value: Value) -> str:
    match value:
        case None:
            return "0"
        case bool():
            return str(value).lower()
        case float():
            return format_double(value)
        case bytes():
            return f"[{' '.join(map(str, value))}]"
        case LazyMap():
            return "{...}"
        case list():
            return f"[{', '.join([_go_text(item) for item in value])}]"
        case Mapping():
            return "{" + ", ".join([f"{_go_text(key)}: {_go_text(item)}" for key, item in value.items()]) + "}"
        case Optional():
            return "optional.none()" if value is NONE else f"optional({_go_text(value.value)})"
        case Duration():
            return go_duration(value.nanoseconds)
        case Timestamp():
            return go_time(value.nanoseconds, value.offset)
    return str(value)


def abbreviated(value: Value, room: int = 120) -> str:
    """The value written as CEL, with `...` for what does not fit into about `room` characters."""
    match value:
        case None:
            return "null"
        case str():
            return quote(value[: max(room, 20)]) + ("..." if len(value) > max(room, 20) else "")
        case bytes():
            return "b" + abbreviated(value.decode("ascii", "surrogateescape"), room)
        case UInt():
            return f"{value}u"
        case float() if isfinite(value):
            return repr(value)
        case list() | Mapping() if not isinstance(value, LazyMap):
            return _abbreviated_container(value, room)
        case Optional():
            return "optional.none()" if value is NONE else f"optional.of({abbreviated(value.value, room - 13)})"
        case Opaque():
            return f"{value.cel_type}({abbreviated(value.plain(), room)})"
        case Type():
            return value.name
    return go_text(value)


def _abbreviated_container(value: Value, room: int) -> str:
    parts = []
    for item in value:
        if room <= 2:
            parts.append("...")
            break
        part = abbreviated(item, room - 2)
        parts.append(part if type(value) is list else f"{part}: {abbreviated(value[item], room - len(part) - 4)}")
        room -= len(parts[-1]) + 2
    return ("[{}]" if type(value) is list else "{{{}}}").format(", ".join(parts))
