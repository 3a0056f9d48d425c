"""The value of a JSON fragment, with numbers and strings as kubectl passes them on."""

from __future__ import annotations

import json
import re
from typing import Any

from vapc.diagnostics import Position
from vapc.source import limits
from vapc.source.fragment import Fragment
from vapc.source.scalars import Scalar, ScalarError, json_value

_LONGEST_INT64 = len("-9223372036854775808")


class _DuplicateKeyError(Exception):
    pass


def _integer(digits: str) -> Scalar:
    return json_value(int(digits) if len(digits) <= _LONGEST_INT64 else float(digits))


def _float(digits: str) -> Scalar:
    return json_value(float(digits))


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) != len(pairs):
        raise _DuplicateKeyError
    return mapping


_STRICT = json.JSONDecoder(parse_int=_integer, parse_float=_float, object_pairs_hook=_unique)
_LAST_KEY_WINS = json.JSONDecoder(parse_int=_integer, parse_float=_float)


def parse_json(fragment: Fragment) -> tuple[Any, bool]:
    """The value of a fragment that is known to be well-formed, and whether one key replaced another."""
    text = fragment.text
    if len(text) > limits.MAX_DOCUMENT_VALUES:
        limits.check_json_values(text, Position(fragment.file, fragment.line))
    if "\\ud" in text or "\\uD" in text:
        text = _replace_lone_surrogates(text)
    try:
        try:
            value, replaced_a_key = _STRICT.raw_decode(text)[0], False
        except _DuplicateKeyError:
            value, replaced_a_key = _LAST_KEY_WINS.raw_decode(text)[0], True
    except ScalarError:
        raise fragment.error("invalid-value", "a number in this document is too large for 64 bits", 0) from None
    except RecursionError:
        raise limits.too_deep(Position(fragment.file, fragment.line)) from None
    if text.count("{") + text.count("[") > limits.MAX_DEPTH:
        limits.check_shape(value, Position(fragment.file, fragment.line))
    return value, replaced_a_key


def _replace_lone_surrogates(text: str) -> str:
    escapes = r"\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)"
    return re.sub(escapes, lambda found: r"\ufffd" if found[1] else found[0], text)
