"""Fields that are never absent or null in a valid object, though their Go types allow it.

The server computes a default for each, or refuses an object without it. Plain defaults need no entry here.
"""

from __future__ import annotations

from vapc.kube.constant_defaults import constant_defaults

_IN_EVERY_OBJECT = ("apiVersion", "kind", "metadata", "metadata.name", "metadata.uid", "metadata.creationTimestamp")
_RULE = "apiGroups apiVersions operations resources"
_WEBHOOK = "admissionReviewVersions sideEffects"
_SURGE = "maxSurge maxUnavailable"

# By group and type, in any version. A dotted path holds only below that type; it passes through lists.
_GUARANTEED = {
    "admissionregistration.MutatingWebhook": _WEBHOOK,
    "admissionregistration.NamedRuleWithOperations": _RULE,
    "admissionregistration.RuleWithOperations": _RULE,
    "admissionregistration.ValidatingWebhook": _WEBHOOK,
    "apiextensions.CustomResourceDefinitionSpec": "versions versions.schema names.listKind names.singular",
    "apiextensions.CustomResourceValidation": "openAPIV3Schema",
    "apiregistration.APIServiceSpec": "version service.name service.namespace",
    "apps.ControllerRevision": "data",
    "apps.DaemonSetSpec": "selector",
    "apps.DeploymentSpec": "selector",
    "apps.ReplicaSetSpec": "selector",
    "apps.RollingUpdateDaemonSet": _SURGE,
    "apps.RollingUpdateDeployment": _SURGE,
    "apps.RollingUpdateStatefulSetStrategy": "partition",
    "apps.StatefulSetSpec": "selector updateStrategy.type",
    "autoscaling.HorizontalPodAutoscalerSpec": "metrics",
    "autoscaling.HPAScalingRules": "policies",
    "autoscaling.Scale": "apiVersion kind metadata.name",
    "batch.Job": """
        spec.backoffLimit spec.completionMode spec.manualSelector spec.parallelism spec.podReplacementPolicy
        spec.selector spec.suspend
    """,
    "batch.PodFailurePolicyOnExitCodesRequirement": "values",
    "certificates.CertificateSigningRequestSpec": "groups request usages username",
    "core.CephFSVolumeSource": "monitors",
    "core.ConfigMapEnvSource": "name",
    "core.ConfigMapKeySelector": "name",
    "core.ConfigMapProjection": "name",
    "core.ConfigMapVolumeSource": "name",
    "core.Container": "image imagePullPolicy",
    "core.EphemeralContainer": "image imagePullPolicy",
    "core.EphemeralVolumeSource": "volumeClaimTemplate",
    "core.ExecAction": "command",
    "core.Namespace": "metadata.labels",
    "core.NodeSelector": "nodeSelectorTerms",
    "core.PersistentVolume": "spec.accessModes spec.capacity spec.persistentVolumeReclaimPolicy spec.volumeMode",
    "core.PersistentVolumeClaimSpec": "accessModes resources.requests",
    "core.Pod": "spec.enableServiceLinks spec.preemptionPolicy spec.priority spec.tolerations",
    "core.PodSpec": "containers",
    "core.RBDVolumeSource": "monitors",
    "core.ReplicationControllerSpec": "selector template",
    "core.SecretEnvSource": "name",
    "core.SecretKeySelector": "name",
    "core.SecretProjection": "name",
    "core.SecretVolumeSource": "secretName",
    "core.TopologySelectorLabelRequirement": "values",
    "core.VolumeNodeAffinity": "required",
    "discovery.Endpoint": "addresses",
    "flowcontrol.NonResourcePolicyRule": "nonResourceURLs verbs",
    "flowcontrol.PolicyRulesWithSubjects": "subjects",
    "flowcontrol.ResourcePolicyRule": "apiGroups resources verbs",
    "networking.HTTPIngressPath": "pathType",
    "networking.HTTPIngressRuleValue": "paths",
    "networking.IngressClassSpec": "controller",
    "networking.IPAddressSpec": "parentRef parentRef.name parentRef.resource",
    "networking.NetworkPolicySpec": "policyTypes",
    "networking.ServiceCIDRSpec": "cidrs",
    "policy.Eviction": "apiVersion kind metadata.name metadata.namespace",
    "rbac.AggregationRule": "clusterRoleSelectors",
    "rbac.PolicyRule": "verbs",
    "resource.OpaqueDeviceConfiguration": "parameters",
    "storage.VolumeAttributesClass": "parameters",
}
# It has a default, but the server empties the status of a new claim afterwards.
_RESET = ("core.PersistentVolumeClaimStatus", "phase")


def is_in_every_object(path: str, namespaced: bool) -> bool:
    return path in _IN_EVERY_OBJECT or (namespaced and path == "metadata.namespace")


def is_guaranteed(type_name: str, unversioned_name: str, path: str) -> bool:
    """Whether the field at `path` below a built-in type has a value whenever its parent has one."""
    if path in constant_defaults(type_name, unversioned_name):
        return (unversioned_name, path) != _RESET
    return path in _GUARANTEED.get(unversioned_name, "").split()
