"""Which files a command's arguments stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from vapc.diagnostics import Diagnostic
from vapc.source.reader import PathLike, unreadable

_SUFFIXES = (".yaml", ".yml", ".json")
_SURELY_OTHER_FILES = (".md", ".txt", ".sh", ".py", ".png", ".svg", ".toml", ".lock")
_TOOL_FOLDERS = frozenset({".git", ".hg", ".svn", "node_modules"})


class InputFile(NamedTuple):
    path: str
    is_named: bool  # Given by name, not found in a folder.


def find_files(paths: Iterable[PathLike], excluded: Sequence[str] = ()) -> Iterator[InputFile | Diagnostic]:
    """Each named file and the YAML and JSON files under each folder, in order and once each, or why not.

    What is found in a folder is left out if its name or its path fits one of the `excluded` shell patterns.
    """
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
            child = name if path == "." and name != "-" else os.path.join(path, name)
            if not any(_fits(child, pattern) for pattern in excluded):
                yield from visit(child)

    for path in paths:
        yield from visit(path)


def _fits(path: str, pattern: str) -> bool:
    from fnmatch import fnmatch

    pattern = os.path.normpath(pattern)
    return fnmatch(os.path.basename(path), pattern) or fnmatch(os.path.normpath(path), pattern)


def _is_input(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir():
        is_virtual_environment = os.path.exists(os.path.join(entry.path, "pyvenv.cfg"))
        return entry.name not in _TOOL_FOLDERS and not is_virtual_environment
    name = entry.name.lower()
    if entry.is_symlink() and not os.path.exists(entry.path):
        # It may have led to a folder. Unless it is reported, all that was there seems to have been removed.
        return name.endswith(_SUFFIXES) or not (name.startswith(".") or name.endswith(_SURELY_OTHER_FILES))
    return name.endswith(_SUFFIXES) and entry.is_file()  # A pipe or a device could block for ever.
