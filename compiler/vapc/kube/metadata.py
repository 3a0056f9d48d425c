"""The metadata that the server sets. What would be random or the time of day is the same on every run."""

from __future__ import annotations

from zlib import crc32

from vapc.source import Object

NOW = "2025-01-01T00:00:00Z"
GENERATED_SUFFIX = "x7k2p"

_LONGEST_PREFIX = 58
_UID_ENDING = "-0000-4000-8000-000000000000"
_SERVER_OWNED = ("uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "resourceVersion")
_WIPED = frozenset((*_SERVER_OWNED, "selfLink"))


def wipe(obj: Object) -> None:
    """Before any admission, a new object loses what only the server may write, and gains its field manager."""
    metadata = obj["metadata"]
    for name in _WIPED.intersection(metadata):
        if metadata[name] is not None:
            del metadata[name]
    if "managedFields" not in metadata:
        entry = {"manager": "vapc", "operation": "Update", "time": NOW, "fieldsType": "FieldsV1", "fieldsV1": {}}
        metadata["managedFields"] = [{"apiVersion": obj["apiVersion"], **entry}]


def stamp_new(obj: Object) -> None:
    metadata = obj["metadata"]
    if "name" not in metadata and "generateName" in metadata:
        metadata["name"] = metadata["generateName"][:_LONGEST_PREFIX] + GENERATED_SUFFIX
    identity = f"{obj['kind']}/{metadata.get('namespace')}/{metadata.get('name')}"
    metadata["uid"] = f"{crc32(identity.encode(errors='replace')):08x}{_UID_ENDING}"
    metadata["creationTimestamp"] = NOW


def without_stand_ins(obj: Object) -> Object:
    """For showing an object: without the uid, times and field manager that only a real server could give it."""
    if "metadata" not in obj:
        return obj
    metadata = obj["metadata"]
    is_made_up = {
        "uid": metadata.get("uid", "").endswith(_UID_ENDING),
        "creationTimestamp": metadata.get("creationTimestamp") in (NOW, None),
        "resourceVersion": metadata.get("resourceVersion") == "1",
        "managedFields": [entry.get("manager") for entry in metadata.get("managedFields", ())] == ["vapc"],
    }
    return obj | {"metadata": {name: value for name, value in metadata.items() if not is_made_up.get(name)}}


def written_history(metadata: Object) -> Object:
    """What the manifest of an existing object says of its past, which creating it anew would wipe."""
    return {name: metadata[name] for name in (*_SERVER_OWNED, "generation") if metadata.get(name) is not None}


def inherit(metadata: Object, old: Object) -> None:
    """An update cannot change what the server owns."""
    metadata.pop("selfLink", None)
    for name in (*_SERVER_OWNED, "generation"):
        if name in old:
            metadata[name] = old[name]
        else:
            metadata.pop(name, None)
    for name in old.keys() & {"name", "managedFields"}:
        metadata.setdefault(name, old[name])


def scratch_copy(metadata: Object) -> Object:
    """A copy that takes the annotations and finalizers that a step adds, where only its other changes are wanted."""
    return metadata | {"annotations": dict(metadata.get("annotations", {})), "finalizers": []}
