"""A stretch of a file that can be parsed alone."""

from __future__ import annotations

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

    def position(self, start: int, end: int | None = None) -> Position:
        """The characters from `start` to `end`, as far as they are on one line."""
        text = self.text
        start = max(min(start, len(text.removesuffix("\n"))), 0)
        line_start = text.rfind("\n", 0, start) + 1
        line_end = text.find("\n", start)
        if line_end < 0:
            line_end = len(text)
        column = start - line_start + (1 if line_start else self.column)
        length = max(min(end or start, line_end) - start, 1)
        # A fragment that starts within a line does not have all of that line to show.
        line_text = text[line_start:line_end] if line_start or self.column == 1 else None
        return Position(self.file, self.line_at(start), column, length, line_text)

    def error(self, code: str, message: str, index: int, hint: str | None = None) -> InputError:
        return InputError(Diagnostic(code, message, self.position(index), hint))
