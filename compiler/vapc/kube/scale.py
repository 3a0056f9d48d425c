"""The Scale that stands for an object in a request to its /scale subresource."""

from __future__ import annotations

from typing import Any

from vapc.kube.catalog import Resource
from vapc.kube.subresources import scale_path
from vapc.source import Object

_SHOWN_METADATA = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")


def scale_of(obj: Object, resource: Resource) -> Object:
    """`obj` is a stored object of `resource`, or a stored Scale."""
    metadata = {name: obj["metadata"][name] for name in _SHOWN_METADATA if name in obj["metadata"]}
    if obj["kind"] == "Scale":
        return obj | {"metadata": metadata}
    if resource.crd:
        selector = _read(obj, scale_path(resource, "labelSelectorPath"))
    else:
        written = obj["spec"].get("selector") or {}
        selector = _selector_text({"matchLabels": written} if resource.kind == "ReplicationController" else written)
    replicas = _read(obj, scale_path(resource, "specReplicasPath"))
    status = {"replicas": _read(obj, scale_path(resource, "statusReplicasPath")) or 0}
    return {
        "apiVersion": "autoscaling/v1",
        "kind": "Scale",
        "metadata": metadata,
        "spec": {"replicas": replicas} if replicas else {},
        "status": status | {"selector": selector} if selector else status,
    }


def _read(value: Any, path: tuple[str, ...]) -> Any:
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value if path else None


def _selector_text(selector: Object) -> str:
    terms = [(key, f"{key}={value}") for key, value in selector.get("matchLabels", {}).items()]
    for expression in selector.get("matchExpressions", ()):
        key, operator = expression["key"], expression["operator"]
        listed = f"{key} {operator.lower()} ({','.join(sorted(expression.get('values', ())))})"
        terms.append((key, {"Exists": key, "DoesNotExist": f"!{key}"}.get(operator, listed)))
    return ",".join(text for _, text in sorted(terms, key=lambda term: term[0]))
