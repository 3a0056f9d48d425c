"""A server has no Scale without the object that it scales, so one is made up to fit."""

from __future__ import annotations

import re

from vapc.live.discovery import Endpoint
from vapc.live.objects import metadata_of
from vapc.source import Object


def scaled_object(scale: Object, endpoint: Endpoint, crd: Object | None, existing: Object | None) -> Object:
    """The object that `scale` shows: the existing one with other replicas, or else the least that is valid."""
    replicas = (scale.get("spec") or {}).get("replicas", 0)
    status = scale.get("status") or {}
    head = {"apiVersion": endpoint.api_version, "kind": endpoint.kind, "metadata": metadata_of(scale)}
    if crd:
        version = next(entry for entry in crd["spec"]["versions"] if endpoint.api_version.endswith(f"/{entry['name']}"))
        paths = version["subresources"]["scale"]
        values = {"specReplicasPath": replicas, "statusReplicasPath": status.get("replicas")}
        obj = existing or head
        for name, value in (values | {"labelSelectorPath": status.get("selector")}).items():
            if value is not None and name in paths:
                obj = _with_field(obj, paths[name].split(".")[1:], value)
        return obj
    obj = _with_field(
        existing or head | {"spec": _workload_spec(endpoint.kind, status)}, ["spec", "replicas"], replicas
    )
    return _with_field(obj, ["status", "replicas"], status["replicas"]) if "replicas" in status else obj


def _workload_spec(kind: str, status: Object) -> Object:
    labels = dict(re.findall(r"([\w./-]+)=([\w.-]*)", status.get("selector") or "app=scaled"))
    return {
        "selector": labels if kind == "ReplicationController" else {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app"}]}},
    }


def _with_field(obj: Object, path: list[str], value: object) -> Object:
    first, *rest = path
    return obj | {first: _with_field(obj.get(first) or {}, rest, value) if rest else value}
