"""The Jinja environment of templates/, and the one way that a value becomes CEL."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vapc.spec.common import listed

_LITERAL_WIDTH = 80
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def cel_literal(value: Any) -> str:
    """A JSON value as a CEL literal. Templates call it as the filter `cel`."""
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case float() if not math.isfinite(value):
            return f"double('{value}')"
        case int() | float():
            return repr(value)
        case str():
            return f"'{''.join(map(_escape, value))}'"
        case list() | tuple():
            return _list_literal(_of_one_type(value))
        case dict():
            entries = zip(map(cel_literal, value), _of_one_type(value.values()), strict=True)
            return "{" + ", ".join(f"{key}: {item}" for key, item in entries) + "}"
    raise TypeError(f"{value!r} has no CEL literal")


def _list_literal(items: list[str]) -> str:
    lines = _fill([f"{item}, " for item in items])
    text = "\n".join(line.rstrip() for line in lines).removesuffix(",")
    return f"[\n{text}\n]" if len(lines) > 1 else f"[{text}]"


def prose(text: str) -> str:
    """Text for a message expression, as a sum of literals that each fit a line. A sentence starts a new one."""
    sentences = re.split(r"(?<=\. )", one_line(text))
    lines = [line for sentence in sentences for line in _fill(re.findall("[^ ]* |[^ ]+", sentence))]
    return " +\n".join(map(cel_literal, lines))


def one_line(text: str) -> str:
    """The server refuses a line break in a message, and drops the result of a message expression that has one."""
    return " ".join(filter(None, (line.strip() for line in text.splitlines())))


def _fill(pieces: list[str]) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and len(lines[-1] + piece) > _LITERAL_WIDTH:
            lines.append("")
        lines[-1] += piece
    return lines


def _escape(character: str) -> str:
    if character.isprintable() or character in _ESCAPES:
        return _ESCAPES.get(character, character)
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _of_one_type(values: Iterable[Any]) -> list[str]:
    """The server refuses a literal whose items differ in type, unless each is made `dyn`."""
    values = list(values)
    types = {type(value) for value in values}
    may_differ = len(values) > 1 and (len(types) > 1 or bool(types & {list, tuple, dict}))
    return [f"dyn({cel_literal(value)})" if may_differ else cel_literal(value) for value in values]


def tidy(expression: str) -> str:
    """An expression without the indentation and blank lines of the template that it came from."""
    lines = [line.rstrip() for line in expression.split("\n") if line.strip()]
    return textwrap.dedent("\n".join(_with_lists_indented(lines)))


def _with_lists_indented(lines: list[str]) -> Iterator[str]:
    """A list literal of several lines cannot know how deep the line is that opens it."""
    margin = None
    for line in lines:
        text = line.lstrip()
        if margin is not None:
            line = margin + (text if text.startswith("]") else f"  {text}")
            margin = None if text.startswith("]") else margin
        if line.endswith("["):
            margin = line.removesuffix(text)
        yield line


TEMPLATES = Environment(
    loader=PackageLoader("vapc"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(cel=cel_literal, prose=prose, listed=listed)
