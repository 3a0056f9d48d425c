"""The functions that only a mutation may call."""

from __future__ import annotations

from vapc.cel.library import Library
from vapc.cel.types import STRING

library = Library("jsonpatch")


@library.function("jsonpatch.escapeKey", [STRING], STRING)
def escape_key(key: str) -> str:
    """A map's key as a step of a patch's path."""
    return key.replace("~", "~0").replace("/", "~1")
