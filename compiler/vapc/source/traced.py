"""A value made from a document, whose parts can be traced back to where they were written."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from vapc.diagnostics import Position
from vapc.source.document import Document, FieldPath


class TracedDocument(Document):
    """`origins` leads from paths in `value` to paths in `source`. Any other part goes with its nearest ancestor."""

    __slots__ = ("_origins", "_source")

    def __init__(self, value: Any, source: Document, origins: Mapping[FieldPath, FieldPath]) -> None:
        super().__init__(value, source._fragment, path=source._path)
        self._source = source
        self._origins = origins

    def child(self, *path: str | int) -> Document:
        return TracedDocument(super().child(*path).value, self._source, {})

    def with_value(self, value: Any) -> Document:
        return TracedDocument(value, self._source, self._origins)

    def position(
        self, path: FieldPath = (), *, key: bool = False, offset: int | None = None, length: int | None = None
    ) -> Position:
        if path in self._origins:
            return self._source.position(self._origins[path], key=key, offset=offset, length=length)
        return self.position(path[:-1], key=True) if path else self._source.position()
