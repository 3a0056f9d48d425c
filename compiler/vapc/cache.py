"""Results that are kept between runs. A cache that is missing, damaged or unwritable only costs time."""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from typing import Generic, TypeVar

MOST_FILES = 100
_MOST_IN_MEMORY = 32
# The libraries that have a say in what the compiler accepts and writes.
_LIBRARIES = ("jinja2", "pydantic", "pydantic_core", "re2", "yaml")

Result = TypeVar("Result")


class Cache(Generic[Result]):
    """Results of one kind, which nobody changes."""

    def __init__(self, name: str, kind: type[Result]) -> None:
        self._name, self._kind = name, kind
        self._in_memory: dict[bytes, Result] = {}

    def get(self, inputs: object, compute: Callable[[], Result]) -> Result:
        """What `compute` gives. It must depend on nothing but `inputs` and vapc itself."""
        try:
            key = pickle.dumps(inputs)
        except RecursionError:
            return compute()
        if key not in self._in_memory:
            if len(self._in_memory) >= _MOST_IN_MEMORY:
                del self._in_memory[next(iter(self._in_memory))]
            self._in_memory[key] = self._from_disk(key, compute)
        return self._in_memory[key]

    def _from_disk(self, key: bytes, compute: Callable[[], Result]) -> Result:
        if not (folder := cache_folder()):
            return compute()
        # A file starts with its whole key, so two keys with one checksum only displace each other.
        key = _installation() + key
        path = os.path.join(folder, f"{self._name}-{zlib.crc32(key):08x}.vapc-cache")
        with contextlib.suppress(Exception):  # Unpickling can raise nearly anything.
            content = zlib.decompress(_read(path))  # Which verifies a checksum.
            stored = pickle.loads(content[len(key) :]) if content.startswith(key) else None
            if isinstance(stored, self._kind):
                with contextlib.suppress(OSError):
                    os.utime(path)
                return stored
        result = compute()
        with contextlib.suppress(OSError, RecursionError, pickle.PicklingError):
            _write(path, zlib.compress(key + pickle.dumps(result), level=1))
        return result


def cache_folder() -> str:
    """Empty if nothing is to be kept."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.environ.get("VAPC_CACHE_DIR", os.path.join(home, "vapc", "compiled") if os.path.isabs(home) else "")


def _read(path: str) -> bytes:
    """A file holds code, as those in __pycache__ do, so it counts only if nobody else can have written it."""
    with open(path, "rb") as file:
        state = os.fstat(file.fileno())
        return file.read() if state.st_uid == os.geteuid() and not state.st_mode & 0o022 else b""


def _write(path: str, content: bytes) -> None:
    """Another run sees the old file or the new one, whole. Then only the files used last are kept."""
    folder, partial = os.path.dirname(path), f"{path}.{os.getpid()}.vapc-cache"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
    os.replace(partial, path)
    ours = [entry for entry in os.scandir(folder) if entry.name.endswith(".vapc-cache")]
    for entry in sorted(ours, key=lambda entry: entry.stat().st_mtime_ns)[:-MOST_FILES]:
        os.remove(entry)


@cache
def _installation() -> bytes:
    """Changes with Python, with a library, and with any of vapc's code, templates and schemas."""
    libraries = [spec.origin for name in _LIBRARIES if (spec := PathFinder.find_spec(name)) and spec.origin]
    files = [*libraries, *sorted(_files_under(os.path.dirname(__file__)))]
    states = [(state.st_size, state.st_mtime_ns, state.st_ctime_ns) for state in map(os.stat, files)]
    return repr((sys.version, states)).encode()


def _files_under(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.is_file():
            yield entry.path
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _files_under(entry.path)
