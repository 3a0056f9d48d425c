"""Fields that are never absent or null in a valid object, though their Go types allow it.

The server defaults each of them, or refuses an object without it.
"""

from __future__ import annotations

_IN_EVERY_OBJECT = frozenset({"apiVersion", "kind", "metadata", "metadata.name"})

# By type, in any version. A dotted path holds only below that type; it passes through lists.
_GUARANTEED = {
    "Pod": "spec.containers.image spec.initContainers.image spec.ephemeralContainers.image",
    "PodSpec": "containers dnsPolicy restartPolicy schedulerName securityContext terminationGracePeriodSeconds",
    "Container": "imagePullPolicy terminationMessagePath terminationMessagePolicy",
    "EphemeralContainer": "imagePullPolicy terminationMessagePath terminationMessagePolicy",
    "ContainerPort": "protocol",
    "DeploymentSpec": "replicas selector strategy.type revisionHistoryLimit progressDeadlineSeconds",
}


def is_guaranteed(type_name: str, path: str, *, is_root: bool) -> bool:
    """Whether the field at `path` below a value of this type has a value whenever its parent has one."""
    if is_root and path in _IN_EVERY_OBJECT:
        return True
    return path in _GUARANTEED.get(type_name.rpartition(".")[2], "").split()
