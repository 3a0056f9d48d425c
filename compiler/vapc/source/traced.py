"""A value made from a document, whose parts can be traced back to where they were written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vapc.diagnostics import Position
from vapc.source.document import Document, FieldPath


class Copied(NamedTuple):
    """`size` characters from `start` of a text stand for `length` from `offset` of the text at `path` in the source."""

    start: int
    size: int
    path: FieldPath
    offset: int
    length: int


class TracedDocument(Document):
    """`origins` leads from paths in `value` to paths in `source`. Any other part goes with its nearest ancestor."""

    __slots__ = ("_copied", "_origins", "_source")

    def __init__(
        self,
        value: Any,
        source: Document,
        origins: Mapping[FieldPath, FieldPath],
        copied: Mapping[FieldPath, Sequence[Copied]] | None = None,
    ) -> None:
        super().__init__(value, source._fragment, path=source._path)
        self._source = source
        self._origins = origins
        self._copied = copied or {}

    def child(self, *path: str | int) -> Document:
        return TracedDocument(super().child(*path).value, self._source, {})

    def with_value(self, value: Any) -> Document:
        return TracedDocument(value, self._source, self._origins, self._copied)

    def written_at(self, path: FieldPath, offset: int, length: int = 1) -> tuple[FieldPath, int, int] | None:
        """The path, offset and length in the source of a part of the text at `path`, if it was copied from there."""
        first, last = (
            next((each for each in self._copied.get(path, ()) if each.start <= at < each.start + each.size), None)
            for at in (offset, offset + max(length, 1) - 1)
        )
        if first is None or last is None or first.path != last.path:
            return None
        start = first.offset + (offset - first.start if first.size == first.length else 0)
        end = last.offset + (offset + length - last.start if last.size == last.length else last.length)
        return first.path, start, end - start

    def position(
        self, path: FieldPath = (), *, key: bool = False, offset: int | None = None, length: int | None = None
    ) -> Position:
        if path in self._origins:
            return self._source.position(self._origins[path], key=key, offset=offset, length=length)
        return self.position(path[:-1], key=True) if path else self._source.position()
