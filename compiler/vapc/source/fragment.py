"""A stretch of a file that can be parsed alone."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from vapc.diagnostics import Diagnostic, InputError, Position


class ListType(NamedTuple):
    """The apiVersion and kind of a List, from which items that have neither take theirs."""

    api_version: str
    kind: str


class Fragment(NamedTuple):
    """The text of one document, or of one item of a long List, and where in its file it starts."""

    file: str
    text: str
    line: int = 1
    column: int = 1
    is_json: bool = False
    item_of: ListType | None = None

    def line_at(self, index: int) -> int:
        return self.line + self.text.count("\n", 0, index)

    def line_text(self, line: int) -> str:
        """The text of a line of the file, or "" if it is not in this fragment."""
        lines = _lines(self.text)[0]
        return lines[line - self.line] if 0 <= line - self.line < len(lines) else ""

    def position(self, start: int, end: int | None = None) -> Position:
        """The characters from `start` to `end`, as far as they are on one line."""
        lines, starts = _lines(self.text)
        number = bisect_right(starts, start, hi=len(lines)) - 1
        line = lines[number]
        offset = min(start - starts[number], len(line))
        length = max(min((end or start) - start, len(line) - offset), 1)
        if number == 0 and self.column > 1:
            # A fragment that starts within a line does not have all of that line to show.
            return Position(self.file, self.line, self.column + offset, length)
        return Position(self.file, self.line + number, offset + 1, length, line)

    def error(self, code: str, message: str, index: int, hint: str | None = None) -> InputError:
        return InputError(Diagnostic(code, message, self.position(index), hint))


@lru_cache(maxsize=4)
def _lines(text: str) -> tuple[list[str], Sequence[int]]:
    """The lines of `text` and where each starts, kept because one document can have very many diagnostics."""
    lines = text.removesuffix("\n").split("\n")
    return lines, array("I", accumulate((len(line) + 1 for line in lines), initial=0))
