"""A document in which some strings were replaced by other values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from vapc.diagnostics import Position
from vapc.source.document import Document, FieldPath


class Origin(NamedTuple):
    path: FieldPath
    is_replaced: bool
    """Otherwise the part only moved, behind a list that was spliced in."""


class SubstitutedDocument(Document):
    """All of a replaced part is where the string was that it replaces. A part with no origin has not moved."""

    __slots__ = ("_origins", "_prefix", "_source")

    def __init__(
        self, value: Any, source: Document, origins: Mapping[FieldPath, Origin], prefix: FieldPath = ()
    ) -> None:
        super().__init__(value, source._fragment, path=source._path)
        self._source, self._origins, self._prefix = source, origins, prefix

    def child(self, *path: str | int) -> Document:
        return SubstitutedDocument(super().child(*path).value, self._source, self._origins, self._prefix + path)

    def with_value(self, value: Any) -> Document:
        return SubstitutedDocument(value, self._source, self._origins, self._prefix)

    def position(
        self, path: FieldPath = (), *, key: bool = False, offset: int | None = None, length: int | None = None
    ) -> Position:
        path = self._prefix + path
        for end in range(len(path), 0, -1):
            if origin := self._origins.get(path[:end]):
                if origin.is_replaced:
                    return self._source.position(origin.path, key=key and end == len(path))
                path = origin.path + path[end:]
                break
        return self._source.position(path, key=key, offset=offset, length=length)
