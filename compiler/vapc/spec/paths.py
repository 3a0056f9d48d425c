"""The syntax of paths such as `spec.drivers[*].allocatable.count`, in specs and suites."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from vapc.spec.model import SpecError

_NAME = r"""[^.\[\]\s"'*]+"""
_SEGMENT = re.compile(
    rf"""(?:^|(?<=.)\.)(?P<name>{_NAME})|\[(?:\*|(?P<json>"(?:[^"\\]|\\.)*")|'(?P<quoted>[^']*)')\]"""
)
_MOST_SEGMENTS = 32


class Segment(NamedTuple):
    """A field name or map key, or None for `[*]`, and where it stands in the path."""

    name: str | None
    offset: int = 0
    length: int = 1


def spell(name: str | None) -> str:
    """One segment as it is written after another."""
    if name is None:
        return "[*]"
    return f".{name}" if re.fullmatch(r"[A-Za-z_][-\w]*", name) else f"[{json.dumps(name, ensure_ascii=False)}]"


def parse_path(text: str) -> list[Segment]:
    """Raises SpecError at the first character that makes no sense."""
    segments: list[Segment] = []
    position = 0
    while position < len(text):
        found = _SEGMENT.match(text, position)
        if not found:
            raise _syntax_error(text, position)
        start, end = found.span(found.lastgroup or 0)
        try:
            name = json.loads(found["json"]) if found["json"] else found["name"] or found["quoted"]
        except ValueError:
            raise _syntax_error(text, position) from None
        segments.append(Segment(name, start, end - start))
        position = found.end()
    if len(segments) > _MOST_SEGMENTS:
        raise SpecError(f"a path may have at most {_MOST_SEGMENTS} parts", code="invalid-path")
    return segments


def _syntax_error(text: str, position: int) -> SpecError:
    rest = text[position:]
    hint = 'write names with dots between them, [*] for every item, and ["..."] for a key with other characters'
    if re.match(r"\[-?[0-9]*\]|\.?\*", rest):
        hint = "write [*] for every item; to single one out, add a condition on it under `when`"
    elif position == 0 and rest.startswith("."):
        hint = f"write {rest.lstrip('.')}"
    elif unquoted := re.match(r"""\[([^\]"']+)\]""", rest):
        hint = f'write ["{unquoted[1]}"]'
    message = f"{json.dumps(text)} is not a valid path"
    return SpecError(message, hint=hint, code="invalid-path", offset=position, length=len(rest))
