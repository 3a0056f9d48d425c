"""Which fields of an object a request to each of its subresources can change.

A path here is a tuple of field names and map keys. It passes through lists: ("spec", "containers", "image").
"""

from __future__ import annotations

from collections.abc import Sequence

from vapc.kube.catalog import Resource

Path = tuple[str, ...]

_LABELS, _ANNOTATIONS = ("metadata", "labels"), ("metadata", "annotations")
_FINALIZERS, _OWNERS = ("metadata", "finalizers"), ("metadata", "ownerReferences")
_METADATA = (_LABELS, _ANNOTATIONS, _FINALIZERS, _OWNERS)

# What /status lets through besides the status. For a kind that is not listed, nothing.
_METADATA_THROUGH_STATUS: dict[str, tuple[Path, ...]] = {
    "CertificateSigningRequest": _METADATA,
    "CronJob": _METADATA,
    "CustomResourceDefinition": _METADATA,
    "DaemonSet": _METADATA,
    "Deployment": (_ANNOTATIONS, _FINALIZERS, _OWNERS),
    "HorizontalPodAutoscaler": _METADATA,
    "Ingress": _METADATA,
    "Job": _METADATA,
    "Namespace": _METADATA,
    "Node": _METADATA,
    "PersistentVolume": _METADATA,
    "PersistentVolumeClaim": _METADATA,
    "Pod": (_LABELS, _ANNOTATIONS, _FINALIZERS),
    "PodDisruptionBudget": _METADATA,
    "ReplicaSet": _METADATA,
    "ReplicationController": _METADATA,
    "ResourceQuota": _METADATA,
    "Service": _METADATA,
    "StatefulSet": _METADATA,
}
_RESIZED = tuple(
    ("spec", containers, field)
    for containers in ("containers", "initContainers")
    for field in ("resources", "resizePolicy")
)
_OTHERS: dict[tuple[str, str], tuple[Path, ...]] = {
    ("CertificateSigningRequest", "approval"): (("status", "conditions"), *_METADATA),
    ("Namespace", "finalize"): (("spec", "finalizers"), *_METADATA),
    ("Pod", "binding"): (("spec", "nodeName"), _ANNOTATIONS),
    ("Pod", "ephemeralcontainers"): (("spec", "ephemeralContainers"),),
    ("Pod", "resize"): _RESIZED,
}
_WRITTEN_WITH_GATE: dict[tuple[str, str], tuple[str, Path]] = {
    ("Pod", "binding"): ("PodTopologyLabelsAdmission", _LABELS),
    ("Pod", "resize"): ("InPlacePodLevelResourcesVerticalScaling", ("spec", "resources")),
}

# Nothing else can change the first of the paths that each of these writes.
_SOLE_WRITERS = ("status", "finalize", "ephemeralcontainers")


def written_paths(resource: Resource, subresource: str) -> tuple[Path, ...]:
    """The fields that a request to `subresource` can change, each with all that is under it.

    The bodies of `scale` and `binding` are not the object: see `Resource.subresources`.
    """
    if subresource not in resource.subresources:
        return ()
    if subresource == "scale":
        return (scale_path(resource, "specReplicasPath"),)
    if subresource == "status":
        return (("status",), *(() if resource.crd else _METADATA_THROUGH_STATUS.get(resource.kind, ())))
    paths = _OTHERS.get((resource.kind, subresource), ())
    gate, gated = _WRITTEN_WITH_GATE.get((resource.kind, subresource), ("", ()))
    return (*paths, gated) if gate and resource.release.has(gate) else paths


def writers(resource: Resource, path: Sequence[str]) -> list[str]:
    """The subresources that can change the field at `path` or something under it, in order of name."""
    return [
        name
        for name in sorted(resource.subresources)
        if any(all(a == b for a, b in zip(path, written, strict=False)) for written in written_paths(resource, name))
    ]


def only_subresources_write(resource: Resource, path: Sequence[str]) -> bool:
    """Whether an UPDATE of the resource itself cannot change the field at `path`, though a subresource can."""
    exclusive = (written_paths(resource, name)[0] for name in resource.subresources if name in _SOLE_WRITERS)
    return any(tuple(path[: len(prefix)]) == prefix for prefix in exclusive)


def scale_path(resource: Resource, name: str) -> Path:
    """Where a kind keeps what /scale shows, by the name that a CRD gives that path; () if it gives none."""
    if resource.crd is None:
        return {"specReplicasPath": ("spec", "replicas"), "statusReplicasPath": ("status", "replicas")}.get(name, ())
    return tuple(filter(None, str(resource.crd_version["subresources"]["scale"].get(name) or "").split(".")))
