"""Bounds on input, so that no file can exhaust time, memory or the stack. docs/input.md lists them."""

from __future__ import annotations

import re
from typing import Any

from vapc.diagnostics import Diagnostic, InputError, Position

MIB = 1 << 20
# The API server's own limit on the body of a request.
MAX_OBJECT_BYTES = 3 * MIB
# These two count an alias as all that it stands for.
MAX_DOCUMENT_CHARACTERS = 16 * MIB
MAX_DOCUMENT_VALUES = 500_000
# Code that walks a value may spend three Python frames on each level.
MAX_DEPTH = 256

_JSON_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*"?'


def too_deep(position: Position) -> InputError:
    return InputError(Diagnostic("too-deep", f"values are nested more than {MAX_DEPTH} levels deep", position))


def too_long(position: Position, detail: str = "") -> InputError:
    message = f"the document is larger than the limit of {MAX_DOCUMENT_CHARACTERS // MIB} MiB{detail}"
    return InputError(Diagnostic("too-large", message, position))


def too_many_values(position: Position, detail: str = "") -> InputError:
    message = f"the document has more than the limit of {MAX_DOCUMENT_VALUES:,} values{detail}"
    return InputError(Diagnostic("too-large", message, position))


def check_json_values(text: str, position: Position) -> None:
    """Refuse JSON with too many values before the time and memory to parse it are spent."""
    if text.count(",") > MAX_DOCUMENT_VALUES and re.sub(_JSON_STRING, "", text).count(",") > MAX_DOCUMENT_VALUES:
        raise too_many_values(position)


def check_shape(value: Any, position: Position, detail: str = "") -> None:
    """Refuse a value that is too deep or too large once every alias in it is written out."""
    level, values, characters = [value], 1, 0
    for _ in range(MAX_DEPTH + 1):
        collections = [each for each in level if type(each) in (dict, list)]
        values += sum(map(len, collections))
        if values > MAX_DOCUMENT_VALUES:
            raise too_many_values(position, detail)
        characters += sum(len(each) for each in level if type(each) is str)
        characters += sum(len(key) for each in collections if type(each) is dict for key in each)
        if characters > MAX_DOCUMENT_CHARACTERS:
            raise too_long(position, detail)
        if not collections:
            return
        level = [child for each in collections for child in (each.values() if type(each) is dict else each)]
    raise too_deep(position)
