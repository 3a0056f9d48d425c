"""Regular expressions as Go reads them, run by RE2.

The two agree on nearly everything. What they do not agree on is rewritten or refused before RE2 sees it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import re2

from vapc.cel.errors import EvalError
from vapc.cel.libraries.go_strings import as_runes

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.never_capture = True
_OPTIONS.max_mem = 128 << 20  # Go's own limit on the size of a program.

_ESCAPE = r"(?P<property>\\[pP](?:\{[^}]*\}?|.?))|\\."
_OUTSIDE_CLASS = (
    rf"\\Q.*?(?:\\E|\Z)|(?P<byte>\\C)|{_ESCAPE}|(?P<open>\[\^?\]?)|(?P<capture>\(\?P?<(?=.)[^>]*>?)"
    r"|\(\?[-imsU]*[\\{(]|(?P<count>\{(?:0|[1-9][0-9]*)(?:,(?:0|[1-9][0-9]*)?)?\})"
)
_INSIDE_CLASS = rf"\[:\^?[a-z]*:\]|{_ESCAPE}|(?P<close>\])"
_MAY_DIFFER = ("\\p", "\\P", "\\C", "<", "{")
_GO_WORDING = {
    "missing )": "missing closing )",
    "missing ]": "missing closing ]",
    "trailing \\": "trailing backslash at end of expression",
    "bad repetition operator": "invalid nested repetition operator",
    "invalid repetition size": "invalid repeat count",
    "no argument for repetition operator": "missing argument to repetition operator",
    "invalid perl operator": "invalid or unsupported Perl syntax",
    "invalid named capture group": "invalid named capture",
    "pattern too large - compile failed": "expression too large",
}


class PatternError(EvalError):
    def __init__(self, fault: str, excerpt: str) -> None:
        super().__init__(f"error parsing regexp: {fault}: `{excerpt}`")


class Pattern:
    """Raises PatternError for a text that Go refuses."""

    __slots__ = ("_search",)

    def __init__(self, text: str, loose_names: bool) -> None:
        self._search = _compile(text, loose_names).search

    def is_found_in(self, text: str) -> bool:
        return _remembered(self, text) if len(text) < 256 else _is_found(self, text)

    def find_all(self, text: str) -> Iterator[str]:
        """Matches from left to right. An empty one right after another match does not count."""
        data = as_runes(text).encode()
        position, previous_end = 0, -1
        while position <= len(data) and (found := self._search(data, position)):
            start, end = found.span()
            inside_character = start < len(data) and data[start] & 0xC0 == 0x80
            if end != previous_end and not inside_character:
                yield data[start:end].decode()
            position, previous_end = end + (start == end), end


def _is_found(pattern: Pattern, text: str) -> bool:
    if text.isascii():  # No match can then start inside a character.
        return pattern._search(text.encode()) is not None
    return next(pattern.find_all(text), None) is not None


# The same few images and names come up in object after object.
_remembered = lru_cache(maxsize=4096)(_is_found)


def _compile(text: str, loose_names: bool) -> Any:
    pieces: list[str] = []
    late_fault = None
    try:
        pieces.extend(_rewritten(text, loose_names) if any(mark in text for mark in _MAY_DIFFER) else [text])
    except PatternError as error:
        late_fault = error
    try:
        compiled = re2.compile(as_runes("".join(pieces)).encode(), _OPTIONS)
    except re2.error as error:
        fault, _, excerpt = error.args[0].decode(errors="replace").partition(": ")
        # RE2 has seen only what comes before our own finding, so its finding comes first, unless that is why it fails.
        if not (late_fault and fault.startswith("missing")):
            whole = fault.endswith((")", "failed"))
            raise PatternError(_GO_WORDING.get(fault, fault), text if whole else excerpt) from None
    if late_fault:
        raise late_fault
    return compiled


def _rewritten(text: str, loose_names: bool) -> Iterator[str]:
    """The pattern in RE2's dialect, up to the first fault that RE2 would miss or word differently."""
    position, class_start = 0, None
    while token := re.compile(_OUTSIDE_CLASS if class_start is None else _INSIDE_CLASS, re.DOTALL).search(
        text, position
    ):
        yield text[position : token.start()]
        written, position = token[0], token.end()
        match token.lastgroup:
            case "open":
                class_start = token.start()
            case "close":
                class_start = None
            case "property" if loose_names:
                written = _property(written, in_class=class_start is not None)
            case "byte":
                raise PatternError("invalid escape sequence", written)
            case "capture" if not re.fullmatch(r"\(\?P?<[A-Za-z0-9_]+>", written):
                raise PatternError("invalid named capture", written)
            case "count" if not _is_valid_count(written):
                raise PatternError("invalid repeat count", written)
        yield written
    yield text[position:]
    if class_start is not None:
        raise PatternError("missing closing ]", text[class_start:])


def _is_valid_count(written: str) -> bool:
    counts = [int(digits[:5]) for digits in re.findall("[0-9]+", written)]
    return counts[0] <= counts[-1] <= 1000


def _property(written: str, in_class: bool) -> str:
    from vapc.cel.libraries.unicode_classes import class_members

    name = written[3:-1] if written[2:3] == "{" and written[-1] == "}" else written[2:]
    members = class_members(name.removeprefix("^"), negated=(written[1] == "P") != name.startswith("^"))
    if members is None:
        raise PatternError("invalid character class range", written)
    return members if in_class else f"[{members}]"
