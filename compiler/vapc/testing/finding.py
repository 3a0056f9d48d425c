"""Which files are suites."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

SUITE_SUFFIXES = (".test.yaml", ".test.yml")
YAML_SUFFIXES = (".yaml", ".yml")
_OUR_VERSION = rb"""apiVersion["']?\s*:\s*["']?vapc"""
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
            path = os.path.join(parent, name)
            # A pipe or a device could block for ever. A broken link may have led to a folder, so it is reported.
            is_wanted = name.endswith(suffixes) and os.path.isfile(path)
            is_broken = (name.endswith(suffixes) or "." not in name) and not os.path.exists(path)
            if (is_wanted or is_broken) and not name.startswith("."):
                yield path.removeprefix(os.curdir + os.sep)


def is_meant_as_suite(file: str) -> bool:
    """Other tools use the name `*.test.yaml` too. The text is not parsed, so that a broken suite still counts."""
    if (text := _text_of(file)) is None:
        return True
    has_our_keys = all(re.search(rb"(?m)^%s\s*:" % key, text) for key in (b"policies", b"cases"))
    return has_our_keys or bool(re.search(_OUR_VERSION, text))


def is_misnamed_suite(file: str) -> bool:
    text = None if file.endswith(SUITE_SUFFIXES) else _text_of(file)
    return bool(text and re.search(rb"""(?m)^kind\s*:\s*["']?TestSuite""", text) and re.search(_OUR_VERSION, text))


def _text_of(file: str) -> bytes | None:
    try:
        with open(file, "rb") as stream:
            return stream.read().replace(b"\0", b"")  # Enough to read UTF-16 as ASCII.
    except OSError:
        return None


def _is_skipped(folder: str) -> bool:
    name = os.path.basename(folder)
    is_environment = any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))
    return name.startswith(".") or name in _TOOL_FOLDERS or is_environment


def _reraise(error: OSError) -> None:
    raise error
