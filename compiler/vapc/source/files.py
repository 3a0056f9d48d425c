"""Which files a command's arguments stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vapc.diagnostics import Diagnostic
from vapc.source.reader import PathLike, unreadable

_SUFFIXES = (".yaml", ".yml", ".json")
_TOOL_FOLDERS = frozenset({".git", ".hg", ".svn", "node_modules"})


class InputFile(NamedTuple):
    path: str
    is_named: bool  # Given by name, not found in a folder.


def find_files(paths: Iterable[PathLike]) -> Iterator[InputFile | Diagnostic]:
    """Each named file and the YAML and JSON files under each folder, in order and once each, or why not."""
    paths = [os.fspath(path) for path in paths]
    named = {os.path.realpath(path) for path in paths}
    seen: set[str] = set()

    def visit(path: str) -> Iterator[InputFile | Diagnostic]:
        identity = os.path.realpath(path)
        if identity in seen:
            return
        seen.add(identity)
        if path == "-" or not os.path.isdir(path):
            yield InputFile(path, identity in named)
            return
        try:
            with os.scandir(path) as entries:
                names = sorted(entry.name for entry in entries if _is_input(entry))
        except OSError as error:
            yield unreadable(path, error)
            return
        for name in names:
            yield from visit(name if path == "." and name != "-" else os.path.join(path, name))

    for path in paths:
        yield from visit(path)


def _is_input(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir():
        is_virtual_environment = os.path.exists(os.path.join(entry.path, "pyvenv.cfg"))
        return entry.name not in _TOOL_FOLDERS and not is_virtual_environment
    # A broken link is kept so that it is reported. A pipe or a device could block for ever.
    return entry.name.lower().endswith(_SUFFIXES) and (entry.is_file() or not os.path.exists(entry.path))
