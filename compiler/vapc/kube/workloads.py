"""The kinds that are a pod or hold a pod template."""

from __future__ import annotations

from typing import NamedTuple

from vapc.source import Document


class Workload(NamedTuple):
    """`pod_path` leads to what has the pod's `metadata` and `spec`. A built-in kind has one version, v1."""

    group: str
    kind: str
    plural: str
    pod_path: tuple[str, ...]
    version: str = "v1"

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version


class PodTemplate(NamedTuple):
    """Where a project says that a custom kind keeps its pod."""

    group: str
    kind: str
    pod_path: tuple[str, ...]
    written: Document


_TEMPLATE = ("spec", "template")

WORKLOADS = (
    Workload("", "Pod", "pods", ()),
    Workload("", "PodTemplate", "podtemplates", ("template",)),
    Workload("", "ReplicationController", "replicationcontrollers", _TEMPLATE),
    Workload("apps", "DaemonSet", "daemonsets", _TEMPLATE),
    Workload("apps", "Deployment", "deployments", _TEMPLATE),
    Workload("apps", "ReplicaSet", "replicasets", _TEMPLATE),
    Workload("apps", "StatefulSet", "statefulsets", _TEMPLATE),
    Workload("batch", "CronJob", "cronjobs", ("spec", "jobTemplate", *_TEMPLATE)),
    Workload("batch", "Job", "jobs", _TEMPLATE),
)

CONTAINER_LISTS = ("containers", "initContainers", "ephemeralContainers")
"""The fields of a pod's spec that hold containers. Only a Pod can have the last, and only through its subresource."""

ONLY_IN_SIDECARS = frozenset({"lifecycle", "livenessProbe", "readinessProbe", "startupProbe"})
"""The fields that the server refuses in an init container, unless it is a sidecar."""

NOT_IN_EPHEMERAL = ONLY_IN_SIDECARS | {"ports", "resizePolicy", "resources", "restartPolicy", "restartPolicyRules"}
"""The fields that the server refuses in an ephemeral container."""

POD_PATHS = {(workload.group, workload.kind): workload.pod_path for workload in WORKLOADS}
