"""Which files are suites."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

SUITE_SUFFIXES = (".test.yaml", ".test.yml")
_TOOL_FOLDERS = ("node_modules", "__snapshots__")


def files_under(folder: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    """In a fixed order, and not from hidden folders or virtual environments. Raises OSError for an unreadable one."""
    seen = set()
    for parent, folders, files in os.walk(folder, onerror=_reraise, followlinks=True):
        if (identity := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(identity)
        folders[:] = sorted(name for name in folders if not _is_skipped(os.path.join(parent, name)))
        for name in sorted(files):
            if name.endswith(suffixes) and not name.startswith("."):
                yield os.path.join(parent, name).removeprefix(os.curdir + os.sep)


def is_meant_as_suite(file: str) -> bool:
    """Other tools use the name `*.test.yaml` too. The text is not parsed, so that a broken suite still counts."""
    try:
        with open(file, "rb") as stream:
            text = stream.read().replace(b"\0", b"")  # Enough to read UTF-16 as ASCII.
    except OSError:
        return True
    has_our_version = re.search(rb"""apiVersion["']?\s*:\s*["']?vapc""", text)
    return bool(has_our_version) or all(re.search(rb"(?m)^%s\s*:" % key, text) for key in (b"policies", b"cases"))


def _is_skipped(folder: str) -> bool:
    name = os.path.basename(folder)
    is_environment = any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))
    return name.startswith(".") or name in _TOOL_FOLDERS or is_environment


def _reraise(error: OSError) -> None:
    raise error
