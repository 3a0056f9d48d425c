"""A list that moves to a temporary file when it grows, so that long input needs no more memory than short."""

from __future__ import annotations

import io
import pickle
from collections.abc import Iterator
from typing import IO, Generic, Self, TypeVar

T = TypeVar("T")

_MEMORY_BYTES = 4 << 20


class Spool(Generic[T]):
    """Append everything, then read it back in order."""

    def __init__(self) -> None:
        self._file: IO[bytes] = io.BytesIO()
        self._count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._count

    def append(self, item: T) -> None:
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1
        if isinstance(memory := self._file, io.BytesIO) and memory.tell() > _MEMORY_BYTES:
            import tempfile

            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed on leaving the spool
            self._file.write(memory.getbuffer())

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)
