"""The fields that the server lets no UPDATE change."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.kube.catalog import Resource
from vapc.kube.schema import Schema

Path = tuple[str | None, ...]

# By group and kind. After a `!` come the fields below those that may change all the same.
_IMMUTABLE = {
    "/PersistentVolume": """spec ! spec.accessModes spec.capacity spec.claimRef spec.mountOptions
        spec.persistentVolumeReclaimPolicy spec.storageClassName spec.volumeAttributesClassName""",
    "/PersistentVolumeClaim": "spec ! spec.resources.requests spec.volumeAttributesClassName",
    "/ResourceQuota": "spec.scopes",
    "/Secret": "type",
    "/Service": "spec.clusterIP spec.clusterIPs spec.ipFamilies spec.healthCheckNodePort spec.loadBalancerClass",
    "apps/ControllerRevision": "data",
    "apps/DaemonSet": "spec.selector",
    "apps/Deployment": "spec.selector",
    "apps/ReplicaSet": "spec.selector",
    "apps/StatefulSet": "spec.podManagementPolicy spec.selector spec.serviceName spec.volumeClaimTemplates",
    # The template's exceptions hold while the Job is suspended, and only then can a request change its template.
    "batch/Job": """spec.backoffLimitPerIndex spec.completionMode spec.completions spec.managedBy spec.podFailurePolicy
        spec.selector spec.successPolicy spec.template ! spec.template.metadata spec.template.spec.nodeSelector
        spec.template.spec.affinity.nodeAffinity spec.template.spec.schedulingGates spec.template.spec.tolerations""",
    "certificates.k8s.io/CertificateSigningRequest": "spec",
    "discovery.k8s.io/EndpointSlice": "addressType",
    "networking.k8s.io/IngressClass": "spec.controller",
    "node.k8s.io/RuntimeClass": "handler",
    "rbac.authorization.k8s.io/ClusterRoleBinding": "roleRef",
    "rbac.authorization.k8s.io/RoleBinding": "roleRef",
    "resource.k8s.io/ResourceClaim": "spec",
    "resource.k8s.io/ResourceClaimTemplate": "spec",
    "resource.k8s.io/ResourceSlice": "spec.driver spec.nodeName spec.pool.name",
    "scheduling.k8s.io/PriorityClass": "preemptionPolicy value",
    "storage.k8s.io/CSIDriver": "spec.attachRequired spec.volumeLifecycleModes",
    "storage.k8s.io/StorageClass": "parameters provisioner reclaimPolicy volumeBindingMode",
    "storage.k8s.io/VolumeAttachment": "spec",
    "storage.k8s.io/VolumeAttributesClass": "driverName parameters",
}
FROZEN_BY_FLAG = {("", "ConfigMap"): ("data", "binaryData", "immutable"), ("", "Secret"): ("data", "immutable")}
"""What `immutable: true` holds still."""


def is_immutable(resource: Resource, path: Path) -> bool:
    """Whether changing what is at `path` can get an UPDATE refused. None in it stands for each item."""
    if resource.crd:
        return _has_transition_rule(resource.schema, path)
    held, _, freed = _IMMUTABLE.get(f"{resource.group}/{resource.kind}", "").partition("!")
    fixed, free = ([tuple(each.split(".")) for each in part.split()] for part in (held, freed))
    overlaps = any(path[: len(each)] == each[: len(path)] for each in fixed)
    return overlaps and not any(path[: len(each)] == each for each in free)


def _has_transition_rule(schema: Schema | None, path: Sequence[str | None]) -> bool:
    """A CRD holds a value still with `self == oldSelf`, on the value or on what holds it."""
    if schema is None:
        return False
    rules = ("".join(str(each.get("rule")).split()) for each in schema.raw.get("x-kubernetes-validations", ()))
    if any(rule in ("self==oldSelf", "oldSelf==self") for rule in rules):
        return True
    below = path and (schema.properties.get(path[0] or "") or schema.items or schema.values)
    return bool(below) and _has_transition_rule(below or None, path[1:])
