"""A list that moves to a temporary file when it grows, so that long input needs no more memory than short."""

from __future__ import annotations

import os
from array import array
from collections.abc import Iterator
from typing import IO, Generic, Self, TypeVar

T = TypeVar("T")

_MEMORY_BYTES = 4 << 20


class Spool(Generic[T]):
    """Append everything, then read. Forked processes may read at the same time."""

    def __init__(self) -> None:
        # The last item is kept as it is, so that a spool of one costs nothing, not even the import of pickle.
        self._last: list[T] = []
        self._memory = bytearray()
        self._file: IO[bytes] | None = None
        self._offsets = array("Q", [0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def __len__(self) -> int:
        return len(self._offsets) - 1 + len(self._last)

    def append(self, item: T) -> None:
        if self._last:
            self._store(self._last.pop())
        self._last.append(item)

    def _store(self, item: T) -> None:
        import pickle

        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        self._offsets.append(self._offsets[-1] + len(data))
        self._memory += data
        if len(self._memory) > _MEMORY_BYTES:
            import tempfile

            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - closed on leaving the spool
            self._file.write(self._memory)
            self._file.flush()
            self._memory.clear()

    def __getitem__(self, index: int) -> T:
        return self._last[0] if index == len(self) - 1 else self._load(index)

    def _load(self, index: int) -> T:
        import pickle

        start, end = self._offsets[index], self._offsets[index + 1]
        in_file = self._offsets[-1] - len(self._memory)
        item: T
        if self._file and start < in_file:
            item = pickle.loads(_read(self._file, start, end - start))
        else:
            item = pickle.loads(self._memory[start - in_file : end - in_file])
        return item

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))


def _read(file: IO[bytes], start: int, size: int) -> bytes:
    # Forked processes share the file's offset. Where there is no pread, there is no fork either.
    if hasattr(os, "pread"):
        return os.pread(file.fileno(), size, start)
    file.seek(start)
    return file.read(size)
