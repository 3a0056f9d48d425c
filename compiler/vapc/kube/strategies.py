"""What the server does to each kind between mutating and validating admission: upstream calls it a strategy."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from vapc.kube.catalog import Resource
from vapc.kube.decoding import zero_struct
from vapc.kube.kind_strategies import STEPS, SUBRESOURCE_STEPS, Requester, Write
from vapc.kube.subresources import written_paths
from vapc.source import Object

# The kinds whose metadata.generation counts changes.
_ALWAYS_COUNTED = """
    CronJob CustomResourceDefinition DaemonSet Deployment DeviceClass DeviceTaintRule EndpointSlice FlowSchema Ingress
    IngressClass Job MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration NetworkPolicy
    PodDisruptionBudget PodTemplate PriorityClass PriorityLevelConfiguration ReplicaSet ReplicationController
    ResourceSlice StatefulSet ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
"""
_COUNTS_GENERATIONS = frozenset(_ALWAYS_COUNTED.split())
# A CSIDriver has a generation only once it has changed, and a PriorityClass stays at its first.
_COUNTS_UPDATES = {"CSIDriver": True, "PriorityClass": False}
# Metadata that counts as a change, though in general it does not.
_COUNTED_METADATA = {"Deployment": "annotations", "EndpointSlice": "labels"}


def prepare_for_create(obj: Object, resource: Resource | None, user: Requester | None) -> None:
    """`resource` is None for a custom resource whose definition is not at hand."""
    if _counts_generations(resource):
        obj["metadata"]["generation"] = 1
    if resource is None:
        return
    if "status" in resource.subresources:
        if resource.crd or resource.schema.properties["status"].raw["empty"] == "kept":
            obj.pop("status", None)
        elif resource.kind != "Node":  # A kubelet registers its node with the status filled in.
            obj["status"] = _empty_status(resource)
    if not resource.crd and (step := STEPS.get(resource.kind)):
        step(obj, Write(None, resource.release, user))


def prepare_for_update(obj: Object, old: Object, resource: Resource | None) -> None:
    if resource and "status" in resource.subresources:
        _copy_field(obj, old, "status")
    if resource and not resource.crd and (step := STEPS.get(resource.kind)):
        step(obj, Write(old, resource.release))
    _count_generation(obj, old, resource)


def through_subresource(obj: Object, old: Object, resource: Resource, subresource: str) -> Object:
    """The old object with those fields of the new one that the subresource writes."""
    result = old
    for path in written_paths(resource, subresource):
        result = _with_field(result, obj, path)
    result = result | {"metadata": dict(result["metadata"])}
    if not resource.crd and (step := SUBRESOURCE_STEPS.get((resource.kind, subresource))):
        step(result, Write(old, resource.release))
    if subresource != "status":
        _count_generation(result, old, resource)
    return result


def with_written_status(created: Object, status: Object, resource: Resource) -> Object:
    """An object just created, once its controllers have given it `status` through whichever subresources that takes."""
    old = created | {"status": created["status"] | status}
    return through_subresource(created | {"status": status}, old, resource, "status")


def _with_field(target: Any, source: Any, path: Sequence[str]) -> Any:
    if isinstance(target, list):
        by_name = {item["name"]: item for item in source or ()}
        return [_with_field(item, by_name.get(item["name"], item), path) for item in target]
    result = dict(target)
    if len(path) == 1:
        _copy_field(result, source, path[0])
    elif target.get(path[0]) is not None:
        result[path[0]] = _with_field(target[path[0]], source.get(path[0]), path[1:])
    return result


def _copy_field(target: Object, source: Object, name: str) -> None:
    if name in source:
        target[name] = source[name]
    else:
        target.pop(name, None)


@cache
def _empty_status(resource: Resource) -> Object:
    return zero_struct(resource.schema.properties["status"])


def _counts_generations(resource: Resource | None) -> bool:
    if resource is None or resource.crd:
        return True
    if resource.kind == "Pod":
        return resource.release.profile.counts_pod_generations
    if resource.kind == "HorizontalPodAutoscaler":
        return resource.release.has("HPAGeneration")
    return resource.kind in _COUNTS_GENERATIONS


def _count_generation(obj: Object, old: Object, resource: Resource | None) -> None:
    is_built_in = resource is not None and not resource.crd
    if is_built_in and not _COUNTS_UPDATES.get(obj["kind"], _counts_generations(resource)):
        return
    counted = _COUNTED_METADATA.get(obj["kind"]) if is_built_in else None
    ignored = {"metadata": None, "status": None} if is_built_in else {"metadata": None}
    if obj | ignored != old | ignored or obj["metadata"].get(counted) != old["metadata"].get(counted):
        obj["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1
