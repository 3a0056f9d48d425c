"""What a YAML scalar means to kubectl, which reads YAML 1.1 in its own way and then converts it to JSON."""

from __future__ import annotations

import math
import re

Scalar = None | bool | int | float | str

_WORDS: dict[str, Scalar] = {
    word: meaning
    for meaning, words in (
        (True, "y Y yes Yes YES on On ON true True TRUE"),
        (False, "n N no No NO off Off OFF false False FALSE"),
        (None, " ~ null Null NULL"),
        (math.inf, ".inf .Inf .INF +.inf +.Inf +.INF"),
        (-math.inf, "-.inf -.Inf -.INF"),
        (math.nan, ".nan .NaN .NAN"),
    )
    for word in words.split(" ")
}
_NUMBER_STARTS = frozenset("+-.0123456789")
_INTEGER = re.compile(r"([-+]?)(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|0[oO]?([0-7]+)|(0|[1-9][0-9]{0,19}))|0b([-+][01]+)")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_STRAY_UNDERSCORE = r"(?<![0-9])_|_(?![0-9])"
_TIMESTAMP = r"\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])([Tt ]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)?)?"
_TAG_PREFIX = "tag:yaml.org,2002:"
_TAG_TYPES = {"null": (type(None),), "bool": (bool,), "int": (int,), "float": (int, float)}
_INT64_END = 1 << 63


class ScalarError(Exception):
    """A scalar that kubectl refuses."""


def resolve_plain(text: str) -> Scalar:
    """The YAML value of a scalar that has no quotes and no tag."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in _NUMBER_STARTS:
        return text
    # After a leading point, and only there, an underscore has to stand between two digits.
    if text[0] == "." and re.search(_STRAY_UNDERSCORE, text):
        return text
    digits = text.replace("_", "")
    if (integer := _integer(digits)) is not None:
        return integer
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return number
    return text


def _integer(digits: str) -> int | None:
    found = _INTEGER.fullmatch(digits)
    if not found or not found.lastindex:
        return None
    sign = found[1] or ""
    number = int(sign + found[found.lastindex], (16, 2, 8, 10, 2)[found.lastindex - 2])
    # Only a number with no sign may use the 64th bit.
    end = _INT64_END if sign or found[6] else 2 * _INT64_END
    return number if -_INT64_END <= number < end else None


def resolve_tagged(text: str, tag: str) -> Scalar:
    """The YAML value of a scalar with a tag. Tags that kubectl does not know leave it a string."""
    name = tag.removeprefix(_TAG_PREFIX) if tag.startswith(_TAG_PREFIX) else ""
    if name == "binary":
        return _decode_binary(text)
    if name == "timestamp" and not re.fullmatch(_TIMESTAMP, text):
        raise ScalarError(f'"{text}" is not a !!timestamp')
    if name not in _TAG_TYPES:
        return text
    value = resolve_plain(text)
    if type(value) not in _TAG_TYPES[name]:
        raise ScalarError(f'"{text}" is not a !!{name}')
    return float(value) if name == "float" and isinstance(value, int) else value


def _decode_binary(text: str) -> str:
    import base64

    from vapc.source.decoding import REPLACE_EACH_BYTE

    try:
        return base64.b64decode(re.sub("[\r\n]", "", text), validate=True).decode(errors=REPLACE_EACH_BYTE)
    except ValueError:
        raise ScalarError("the !!binary value is not base64") from None


def json_value(value: Scalar) -> Scalar:
    """`value` after its trip through JSON, where a number is an integer exactly if it is whole and fits 64 bits."""
    if type(value) is int:
        return value if -_INT64_END <= value < _INT64_END else float(value)
    if type(value) is not float:
        return value
    if not math.isfinite(value):
        raise ScalarError("JSON has no infinity and no NaN, so this number cannot be sent to a cluster")
    if not value.is_integer() or abs(value) >= _INT64_END:
        return value
    # JSON carries the shortest digits that identify the float, and zeros after them.
    mantissa, _, exponent = repr(value).partition("e")
    whole, _, fraction = mantissa.partition(".")
    return int(whole + fraction.ljust(int(exponent), "0")) if exponent else int(value)


def json_key(value: object) -> str:
    """The string that a mapping key becomes in JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int) and value < _INT64_END:
        return str(value)
    if isinstance(value, float):
        return _float_key(value)
    if isinstance(value, dict | list):
        raise ScalarError("a key cannot be a mapping or a list")
    raise ScalarError(f"a key cannot be {'null' if value is None else value}")


def _float_key(value: float) -> str:
    """The fewest digits that identify `value` as a 32-bit float."""
    from ctypes import c_float

    single = c_float(value).value
    if not math.isfinite(single):
        return {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}[repr(single)]
    shortest = next(text for places in range(9) if c_float(float(text := f"{single:.{places}e}")).value == single)
    in_full = -4 <= int(shortest.partition("e")[2]) < 6
    return repr(float(shortest)).removesuffix(".0") if in_full else shortest
