"""An update as a client would send it, having first read the object."""

from __future__ import annotations

from typing import Any

from vapc.live.objects import metadata_of, with_metadata
from vapc.source import Object

# At creation these gain fields that can never change, such as a token volume, and that a fixture leaves out.
_COMPLETED_KINDS = {("v1", "Pod"), ("v1", "PersistentVolumeClaim"), ("batch/v1", "Job")}


def as_edit(new: Object, old: Object, stored: Object) -> Object:
    """`new` and `old` are as written; `stored` is what the server made of `old`."""
    if (new["apiVersion"], new["kind"]) in _COMPLETED_KINDS:
        new = new | {"spec": _with_additions(new.get("spec"), old.get("spec"), stored.get("spec"))}
    held = metadata_of(stored)
    uid = held.get("uid") if metadata_of(new).get("uid") else None
    return with_metadata(new, name=held.get("name"), resourceVersion=held.get("resourceVersion"), uid=uid)


def _with_additions(new: Any, old: Any, stored: Any) -> Any:
    if new == old:
        return stored
    if isinstance(new, dict) and isinstance(stored, dict):
        old = old or {}
        return new | {key: _with_additions(new.get(key), old.get(key), value) for key, value in stored.items()}
    if isinstance(new, list) and isinstance(stored, list):
        # The server keeps the order of what was written, and appends.
        old = old or []
        pairs = {_name(item): (item, held) for item, held in zip(old, stored, strict=False) if _name(item)}
        edited = [_with_additions(item, *pairs[_name(item)]) if _name(item) in pairs else item for item in new]
        return edited + [item for item in stored[len(old) :] if item not in edited]
    return new


def _name(item: Any) -> str | None:
    return item.get("name") if isinstance(item, dict) else None
