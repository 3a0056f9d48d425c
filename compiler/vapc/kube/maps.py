"""The one way in which defaults and plugins add to a map."""

from __future__ import annotations

from vapc.source import Object


def fill(target: Object, name: str, entries: Object) -> list[str]:
    """Add to the map `target[name]` the entries whose keys it lacks, and give those keys."""
    present = target.get(name, {})
    added = [key for key in entries if key not in present]
    if added:
        target[name] = entries | present
    return added
