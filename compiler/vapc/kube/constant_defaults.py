"""The defaults of built-in types that are plain values. The others are in computed_defaults.py."""

from __future__ import annotations

from typing import Any

_RBAC = "rbac.authorization.k8s.io"
_CONTAINER = {"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"}
_FILE_MODE = {"defaultMode": 0o644}
_TCP = {"protocol": "TCP"}
_HTTPS = {"port": 443}
_ISCSI = {"iscsiInterface": "default"}
_RBD = {"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"}
_SCALE_IO = {"storageMode": "ThinProvisioned", "fsType": "xfs"}
_MATCH_ALL = {"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}}
_WEBHOOK = {**_MATCH_ALL, "failurePolicy": "Fail", "timeoutSeconds": 10}

# By group and type, with the version if the versions differ. An empty struct here gets its own type's defaults.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "admissionregistration.MatchResources": _MATCH_ALL,
    "admissionregistration.MutatingAdmissionPolicySpec": {"failurePolicy": "Fail"},
    "admissionregistration.MutatingWebhook": {**_WEBHOOK, "reinvocationPolicy": "Never"},
    "admissionregistration.NamedRuleWithOperations": {"scope": "*"},
    "admissionregistration.RuleWithOperations": {"scope": "*"},
    "admissionregistration.ServiceReference": _HTTPS,
    "admissionregistration.ValidatingAdmissionPolicySpec": {"failurePolicy": "Fail"},
    "admissionregistration.ValidatingWebhook": _WEBHOOK,
    "admissionregistration.v1alpha1.ParamRef": {"parameterNotFoundAction": "Deny"},
    "apiextensions.CustomResourceDefinitionSpec": {"conversion": {"strategy": "None"}},
    "apiextensions.ServiceReference": _HTTPS,
    "apiregistration.ServiceReference": _HTTPS,
    "apps.DaemonSetSpec": {"revisionHistoryLimit": 10},
    "apps.DaemonSetUpdateStrategy": {"type": "RollingUpdate"},
    "apps.DeploymentSpec": {"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600},
    "apps.DeploymentStrategy": {"type": "RollingUpdate"},
    "apps.ReplicaSetSpec": {"replicas": 1},
    "apps.StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
    "apps.StatefulSetSpec": {
        "replicas": 1,
        "revisionHistoryLimit": 10,
        "podManagementPolicy": "OrderedReady",
        "persistentVolumeClaimRetentionPolicy": {},
    },
    "authentication.TokenRequestSpec": {"expirationSeconds": 3600},
    "autoscaling.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
    "batch.CronJobSpec": {
        "concurrencyPolicy": "Allow",
        "suspend": False,
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
    },
    "certificates.PodCertificateRequestSpec": {"maxExpirationSeconds": 86400},
    "core.AzureDiskVolumeSource": {"cachingMode": "ReadWrite", "fsType": "ext4", "readOnly": False, "kind": "Shared"},
    "core.ConfigMapVolumeSource": _FILE_MODE,
    "core.Container": _CONTAINER,
    "core.ContainerPort": _TCP,
    "core.DownwardAPIVolumeSource": _FILE_MODE,
    "core.EndpointPort": _TCP,
    "core.EphemeralContainer": _CONTAINER,
    "core.FileKeySelector": {"optional": False},
    "core.GRPCAction": {"service": ""},
    "core.HostPathVolumeSource": {"type": ""},
    "core.HTTPGetAction": {"path": "/", "scheme": "HTTP"},
    "core.ISCSIPersistentVolumeSource": _ISCSI,
    "core.ISCSIVolumeSource": _ISCSI,
    "core.NamespaceStatus": {"phase": "Active"},
    "core.ObjectFieldSelector": {"apiVersion": "v1"},
    "core.PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
    "core.PersistentVolumeClaimStatus": {"phase": "Pending"},
    "core.PersistentVolumeStatus": {"phase": "Pending"},
    "core.PodSpec": {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
    },
    "core.Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
    "core.ProjectedVolumeSource": _FILE_MODE,
    "core.RBDPersistentVolumeSource": _RBD,
    "core.RBDVolumeSource": _RBD,
    "core.ReplicationControllerSpec": {"replicas": 1},
    "core.ScaleIOPersistentVolumeSource": _SCALE_IO,
    "core.ScaleIOVolumeSource": _SCALE_IO,
    "core.Secret": {"type": "Opaque"},
    "core.SecretVolumeSource": _FILE_MODE,
    "core.ServiceAccountTokenProjection": {"expirationSeconds": 3600},
    "core.ServicePort": _TCP,
    "core.ServiceSpec": {"type": "ClusterIP", "sessionAffinity": "None"},
    "discovery.EndpointPort": {"name": "", **_TCP},
    "flowcontrol.ExemptPriorityLevelConfiguration": {"nominalConcurrencyShares": 0, "lendablePercent": 0},
    "flowcontrol.FlowSchemaSpec": {"matchingPrecedence": 1000},
    "flowcontrol.LimitedPriorityLevelConfiguration": {"nominalConcurrencyShares": 30, "lendablePercent": 0},
    "flowcontrol.QueuingConfiguration": {"queues": 64, "handSize": 8, "queueLengthLimit": 50},
    "networking.IngressClassParametersReference": {"scope": "Cluster"},
    "networking.NetworkPolicyPort": _TCP,
    "rbac.RoleRef": {"apiGroup": _RBAC},
    "resource.DeviceSubRequest": {"allocationMode": "ExactCount"},
    "resource.DeviceToleration": {"operator": "Equal"},
    "resource.ExactDeviceRequest": {"allocationMode": "ExactCount"},
    "resource.ResourcePoolStatusRequestSpec": {"limit": 100},
    "resource.v1alpha2.ResourceClaimSpec": {"allocationMode": "WaitForFirstConsumer"},
    "scheduling.PriorityClass": {"preemptionPolicy": "PreemptLowerPriority"},
    "storage.CSIDriverSpec": {
        "attachRequired": True,
        "podInfoOnMount": False,
        "storageCapacity": False,
        "fsGroupPolicy": "ReadWriteOnceWithFSType",
        "volumeLifecycleModes": ["Persistent"],
        "requiresRepublish": False,
        "seLinuxMount": False,
    },
    "storage.StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
}


def constant_defaults(type_name: str, unversioned_name: str) -> dict[str, Any]:
    return _DEFAULTS.get(type_name) or _DEFAULTS.get(unversioned_name, {})
