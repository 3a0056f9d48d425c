"""Cuts a stream of JSON documents into fragments, without ever holding all of a long List."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Generator, Iterator
from itertools import chain
from typing import NamedTuple

from vapc.diagnostics import InputError, Position
from vapc.source import limits
from vapc.source.fragment import Fragment
from vapc.source.long_lists import LONG_DOCUMENT, Item, Items

_SPACE = re.compile(r"[ \t\r\n]+")
# No token but a string is longer, so an error this far from the end of the text is not for want of more.
_LONGEST_TOKEN = 16
# Taking a long object apart is slow for each member, and a real one has a handful.
_MAX_MEMBERS = 10_000


class Rest(NamedTuple):
    """What is left of a stream that turned out to be YAML."""

    blocks: Iterator[str]
    line: int


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


# Only the extent of each value is wanted, so the cheapest functions that take anything stand in for the real ones.
_SKIMMER = json.JSONDecoder(object_hook=len, parse_int=len, parse_constant=_refuse_constant)


def split_json(blocks: Iterator[str], file: str, split_lists: bool) -> Generator[Fragment, None, Rest | None]:
    """Like kubectl, take the stream for YAML after all if its first or second document is not JSON."""
    cursor = _Cursor(blocks, file)
    count = 0
    while True:
        start = cursor.mark()
        if not cursor.peek():
            return None
        try:
            whole = cursor.value(LONG_DOCUMENT if split_lists else limits.MAX_DOCUMENT_CHARACTERS)
            if whole is None and not split_lists:
                raise limits.too_long(Position(file, cursor.line))
            yield from [Fragment(file, *whole, is_json=True)] if whole else _split_long(cursor)
        except InputError as error:
            rest = cursor.rest_from(start) if count < 2 and error.diagnostics[0].code == "syntax" else None
            if rest is None:
                raise
            return rest
        count += 1


def _split_long(cursor: _Cursor) -> Iterator[Fragment]:
    """A long object, as its items and the object with those taken out."""
    start = Fragment(cursor.file, "", cursor.line, cursor.column, is_json=True)
    kept = cursor.tape = io.StringIO()
    with Items() as items:
        for number, _ in enumerate(cursor.elements("{", "}")):
            if cursor.peek() != '"':
                raise cursor.error("expecting a key in double quotes")
            key = json.loads(cursor.bounded_value()[0])
            cursor.expect(":")
            if cursor.peek() == "[" and key == "items":
                cursor.tape = None
                for _ in cursor.elements("[", "]"):
                    items.add(cursor.bounded_value())
                cursor.tape = kept
                kept.write("[]")
            else:
                cursor.bounded_value()
            if kept.tell() > limits.MAX_DOCUMENT_CHARACTERS:
                raise limits.too_long(Position(start.file, start.line))
            if number > _MAX_MEMBERS:
                raise start.error("too-large", f"the object has more than {_MAX_MEMBERS:,} fields at its top level", 0)
        cursor.tape = None
        yield from items.fragments(start._replace(text=kept.getvalue()))


class _Cursor:
    """A place in text that is read as it is needed and forgotten once it is far behind."""

    def __init__(self, blocks: Iterator[str], file: str) -> None:
        self._blocks = blocks
        self._text = ""
        self._index = 0
        self._forgotten = 0
        self.file = file
        self.line = 1
        self.column = 1
        self.tape: io.StringIO | None = None  # Gets a copy of the text that is passed.

    def mark(self) -> tuple[int, int]:
        return self._forgotten + self._index, self.line

    def rest_from(self, mark: tuple[int, int]) -> Rest | None:
        index = mark[0] - self._forgotten
        return Rest(chain([self._text[index:]], self._blocks), mark[1]) if index >= 0 else None

    def peek(self) -> str:
        """Move past white space, and give the next character or "" at the end."""
        # The empty string, which stands for the end of what has been read, is in every string.
        while (found := self._text[self._index : self._index + 1]) in " \t\r\n":
            if space := _SPACE.match(self._text, self._index):
                self._move_to(space.end())
            elif not self._read(1):
                break
        return found

    def expect(self, choices: str) -> str:
        found = self.peek()
        if not found or found not in choices:
            raise self.error("expecting " + " or ".join(map(repr, choices)))
        self._move_to(self._index + 1)
        return found

    def elements(self, opener: str, closer: str) -> Iterator[None]:
        """Stop at each element of an array or object, for the caller to take."""
        self.expect(opener)
        if self.peek() == closer:
            self.expect(closer)
            return
        yield
        while self.expect("," + closer) == ",":
            yield

    def bounded_value(self) -> Item:
        item = self.value(limits.MAX_DOCUMENT_CHARACTERS)
        if item is None:
            raise limits.too_long(Position(self.file, self.line))
        return item

    def value(self, limit: int) -> Item | None:
        """Take the next value, unless it is longer than `limit`."""
        self.peek()
        while (end := self._end_of_value(limit)) is None:
            pass
        if end - self._index > limit:
            return None
        item = self._text[self._index : end], self.line, self.column
        self._move_to(end)
        return item

    def _end_of_value(self, limit: int) -> int | None:
        """Where the value ends, a place past the limit, or None if more was read and it is worth trying again."""
        failure = None
        try:
            end = _SKIMMER.raw_decode(self._text, self._index)[1]
        except json.JSONDecodeError as error:
            # The error itself would tie the whole text into a reference cycle.
            failure = error.msg.lower().removesuffix(" at").removesuffix(" starting"), error.pos - self._index
            end = len(self._text) if error.msg.startswith("Unterminated") else error.pos
        except ValueError as error:
            raise self.error(str(error)) from None
        except RecursionError:
            raise limits.too_deep(Position(self.file, self.line)) from None
        may_go_on = end > len(self._text) - _LONGEST_TOKEN
        if may_go_on and end - self._index > limit:
            return end
        if may_go_on and end - self._index > limits.MAX_DOCUMENT_VALUES:
            limits.check_json_values(self._text[self._index :], Position(self.file, self.line))
        if may_go_on and self._read(len(self._text) - self._index):
            return None
        if failure:
            raise self.error(*failure)
        return end

    def _read(self, at_least: int) -> bool:
        parts, size = [], 0
        while size < max(at_least, 1) and (block := next(self._blocks, None)) is not None:
            parts.append(block)
            size += len(block)
        if size:
            forget = max(self._index - LONG_DOCUMENT, 0)
            self._text = "".join([self._text[forget:], *parts])
            self._index -= forget
            self._forgotten += forget
        return size > 0

    def _move_to(self, end: int) -> None:
        if self.tape:
            self.tape.write(self._text[self._index : end])
        last_break = self._text.rfind("\n", self._index, end)
        if last_break < 0:
            self.column += end - self._index
        else:
            self.line += self._text.count("\n", self._index, end)
            self.column = end - last_break
        self._index = end

    def error(self, message: str, offset: int = 0) -> InputError:
        rest = Fragment(self.file, self._text[self._index :], self.line, self.column)
        return rest.error("syntax", f"invalid JSON: {message}", offset)
