"""The defaults that depend on other fields, and what the trip through the server's internal types changes.

A rule changes a struct that has just been decoded. The structs inside it have had their rules already.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from vapc.kube.maps import fill
from vapc.kube.metadata import NOW
from vapc.kube.pod_resources import default_pod_resources
from vapc.kube.scalars import encode_base64
from vapc.kube.workloads import CONTAINER_LISTS
from vapc.releases import Release
from vapc.source import Object

Rule = Callable[[Object, Release], None]
RULES: dict[str, Rule] = {}
"""By group and type, with the version if the versions differ."""

_MAX_INT32 = 2**31 - 1
_SOURCELESS_VOLUME = {"name"}


def _rule(*type_names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(type_names, rule))
        return rule

    return register


@lru_cache(maxsize=1024)
def _pull_policy(image: str) -> str:
    name, _, digest = image.partition("@")
    _, colon, tag = name.rpartition("/")[2].partition(":")
    if tag != "latest" and (colon or digest):
        return "IfNotPresent"
    from vapc.kube.images import is_image_reference

    return "Always" if is_image_reference(image) else "IfNotPresent"


@_rule("core.Container", "core.EphemeralContainer")
def _container(container: Object, release: Release) -> None:
    if "imagePullPolicy" not in container:
        container["imagePullPolicy"] = _pull_policy(container.get("image", ""))
    lifecycle = container.get("lifecycle")
    if lifecycle and "stopSignal" in lifecycle and release.has_off("ContainerStopSignals"):
        del lifecycle["stopSignal"]
        if not lifecycle:
            del container["lifecycle"]


@_rule("core.SecurityContext")
def _security_context(context: Object, release: Release) -> None:
    if "procMount" in context and release.has_off("ProcMountType"):  # This gate resets the field.
        context["procMount"] = "Default"


@_rule("core.Volume")
def _volume(volume: Object, release: Release) -> None:
    if volume.keys() == _SOURCELESS_VOLUME:
        volume["emptyDir"] = {}


@_rule("core.ImageVolumeSource")
def _image_volume(source: Object, release: Release) -> None:
    source.setdefault("pullPolicy", _pull_policy(source.get("reference", "")))


@_rule("core.PodSpec")
def _pod_spec(spec: Object, release: Release) -> None:
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account
    if "volumes" in spec and release.has_off("ImageVolume") and any("image" in volume for volume in spec["volumes"]):
        _drop_image_volumes(spec)
    if release.has_off("ContainerRestartRules"):  # Only a sidecar keeps a policy of its own.
        for container in spec["containers"] or ():
            container.pop("restartPolicy", None)
        for container in spec.get("initContainers", ()):
            if container.get("restartPolicy") != "Always":
                container.pop("restartPolicy", None)


def _drop_image_volumes(spec: Object) -> None:
    names = {volume["name"] for volume in spec["volumes"] if "image" in volume}
    holders = [(container, "volumeMounts") for field in CONTAINER_LISTS for container in spec.get(field) or ()]
    for holder, field in [(spec, "volumes"), *holders]:
        if kept := [item for item in holder.pop(field, ()) if item["name"] not in names]:
            holder[field] = kept


@_rule("core.Pod")
def _pod(pod: Object, release: Release) -> None:
    spec = pod["spec"]
    spec.setdefault("enableServiceLinks", True)
    if spec["terminationGracePeriodSeconds"] < 0:
        spec["terminationGracePeriodSeconds"] = 1
    for container in (*(spec["containers"] or ()), *spec.get("initContainers", ())):
        resources = container["resources"]
        if "limits" in resources:
            resources["requests"] = resources["limits"] | resources.get("requests", {})
        if "hostNetwork" in spec:
            for port in container.get("ports", ()):
                port.setdefault("hostPort", port["containerPort"])
    if "resources" in spec and not release.has("PodLevelResourcesFixDefaulting"):
        default_pod_resources(spec)


@_rule("core.PodStatus")
def _pod_status(status: Object, release: Release) -> None:
    addresses = [entry.get("ip", "") for entry in status.get("podIPs", ())]
    if addresses := _led_by(status.get("podIP"), addresses):
        status["podIP"], status["podIPs"] = addresses[0], [{"ip": address} for address in addresses]


@_rule("core.NodeSpec")
def _node_spec(spec: Object, release: Release) -> None:
    if ranges := _led_by(spec.get("podCIDR"), spec.get("podCIDRs", [])):
        spec["podCIDR"], spec["podCIDRs"] = ranges[0], ranges


def _led_by(single: str | None, several: list[str]) -> list[str]:
    """Where a field has gained a plural twin, the older field wins if the two disagree."""
    return [single] if single and several[:1] != [single] else several


@_rule("core.NodeStatus")
def _node_status(status: Object, release: Release) -> None:
    if "capacity" in status:
        status.setdefault("allocatable", status["capacity"])


@_rule("core.Namespace")
def label_namespace(namespace: Object, release: Release) -> None:
    metadata = namespace["metadata"]
    if "name" in metadata:
        metadata.setdefault("labels", {})["kubernetes.io/metadata.name"] = metadata["name"]


@_rule("core.Secret")
def _secret(secret: Object, release: Release) -> None:
    for key, text in secret.pop("stringData", {}).items():
        secret.setdefault("data", {})[key] = encode_base64(text.encode(errors="replace"))


@_rule("core.PersistentVolume")
def _persistent_volume(volume: Object, release: Release) -> None:
    volume["spec"].setdefault("persistentVolumeReclaimPolicy", "Retain")
    volume["spec"].setdefault("volumeMode", "Filesystem")


@_rule("core.LimitRangeItem")
def _limit_range_item(item: Object, release: Release) -> None:
    if item["type"] == "Container":
        fill(item, "default", item.get("max", {}))
        fill(item, "defaultRequest", item.get("min", {}) | item.get("default", {}))


@_rule("core.ServicePort")
def _service_port(port: Object, release: Release) -> None:
    port["targetPort"] = port["targetPort"] or port["port"]


@_rule("core.Service")
def _service(service: Object, release: Release) -> None:
    spec = service["spec"]
    kind = spec["type"]
    if spec["sessionAffinity"] == "None":
        spec.pop("sessionAffinityConfig", None)
    elif spec["sessionAffinity"] == "ClientIP":
        spec.setdefault("sessionAffinityConfig", {}).setdefault("clientIP", {}).setdefault("timeoutSeconds", 10800)
    if kind in ("NodePort", "LoadBalancer") or (kind == "ClusterIP" and "externalIPs" in spec):
        spec.setdefault("externalTrafficPolicy", "Cluster")
    if kind in ("ClusterIP", "NodePort", "LoadBalancer"):
        spec.setdefault("internalTrafficPolicy", "Cluster")
    if kind == "LoadBalancer":
        spec.setdefault("allocateLoadBalancerNodePorts", True)
        for ingress in service["status"]["loadBalancer"].get("ingress", ()):
            if "ip" in ingress:
                ingress.setdefault("ipMode", "VIP")


@_rule("core.ReplicationController")
def _replication_controller(controller: Object, release: Release) -> None:
    spec = controller["spec"]
    if "template" in spec and (labels := spec["template"]["metadata"].get("labels")):
        spec.setdefault("selector", labels)
        controller["metadata"].setdefault("labels", labels)


def _roll(strategy: Object, defaults: Object) -> None:
    if strategy["type"] == "RollingUpdate":
        strategy["rollingUpdate"] = defaults | strategy.get("rollingUpdate", {})


@_rule("apps.DeploymentStrategy")
def _deployment_strategy(strategy: Object, release: Release) -> None:
    _roll(strategy, {"maxUnavailable": "25%", "maxSurge": "25%"})


@_rule("apps.DaemonSetUpdateStrategy")
def _daemon_set_strategy(strategy: Object, release: Release) -> None:
    _roll(strategy, {"maxUnavailable": 1, "maxSurge": 0})
    if "rollingUpdate" in strategy:
        fill(strategy, "rollingUpdate", {"maxUnavailable": 0, "maxSurge": 0})


@_rule("apps.StatefulSetUpdateStrategy")
def _stateful_set_strategy(strategy: Object, release: Release) -> None:
    if "type" not in strategy or "rollingUpdate" in strategy:
        strategy.setdefault("type", "RollingUpdate")
        has_limit = release.has("MaxUnavailableStatefulSet")
        _roll(strategy, {"partition": 0, "maxUnavailable": 1} if has_limit else {"partition": 0})


@_rule("apps.StatefulSetSpec")
def _stateful_set_spec(spec: Object, release: Release) -> None:
    for claim in spec.get("volumeClaimTemplates", ()):
        claim.update(apiVersion="v1", kind="PersistentVolumeClaim")


@_rule("batch.PodFailurePolicyOnPodConditionsPattern")
def _pod_condition_pattern(pattern: Object, release: Release) -> None:
    pattern["status"] = pattern["status"] or "True"


@_rule("batch.Job")
def _job(job: Object, release: Release) -> None:
    """The template in a CronJob gets none of these."""
    spec = job["spec"]
    if "parallelism" not in spec:
        spec.setdefault("completions", 1)
    if release.has("JobPodReplacementPolicy"):
        spec.setdefault("podReplacementPolicy", "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")
    job["spec"] = {
        "parallelism": 1,
        "backoffLimit": _MAX_INT32 if "backoffLimitPerIndex" in spec else 6,
        "completionMode": "NonIndexed",
        "manualSelector": False,
        "suspend": False,
    } | spec
    if labels := spec["template"]["metadata"].get("labels"):
        # One map for both, as on the server, so that the labels generated for the template show on the Job too.
        job["metadata"].setdefault("labels", labels)


@_rule("autoscaling.v1.HorizontalPodAutoscaler", "autoscaling.v2.HorizontalPodAutoscaler")
def _autoscaler(autoscaler: Object, release: Release) -> None:
    from vapc.kube.autoscalers import default_autoscaler

    default_autoscaler(autoscaler, release)


@_rule("networking.NetworkPolicySpec")
def _network_policy_spec(spec: Object, release: Release) -> None:
    spec.setdefault("policyTypes", ["Ingress", "Egress"] if "egress" in spec else ["Ingress"])


@_rule("rbac.Subject")
def _subject(subject: Object, release: Release) -> None:
    if subject["kind"] in ("User", "Group"):
        subject.setdefault("apiGroup", "rbac.authorization.k8s.io")


@_rule("apiextensions.CustomResourceDefinitionSpec")
def _definition_spec(spec: Object, release: Release) -> None:
    names = spec["names"]
    if names["kind"]:
        names.setdefault("singular", names["kind"].lower())
        names.setdefault("listKind", f"{names['kind']}List")


@_rule("resource.ExactDeviceRequest", "resource.DeviceSubRequest")
def _device_count(request: Object, release: Release) -> None:
    if request["allocationMode"] == "ExactCount":
        request.setdefault("count", 1)


@_rule("resource.v1alpha3.DeviceRequest", "resource.v1beta1.DeviceRequest")
def _flat_device_request(request: Object, release: Release) -> None:
    if request["deviceClassName"] or not release.stock_gate("DRAPrioritizedList"):
        request.setdefault("allocationMode", "ExactCount")
        _device_count(request, release)


@_rule("resource.v1alpha3.Device", "resource.v1beta1.Device")
def _basic_device(device: Object, release: Release) -> None:
    if release.profile.fills_basic_devices:
        device.setdefault("basic", {})


@_rule("resource.DeviceTaint")
def _device_taint(taint: Object, release: Release) -> None:
    taint.setdefault("timeAdded", NOW)


@_rule("resource.NodeAllocatableResourceMapping")
def _resource_mapping(mapping: Object, release: Release) -> None:
    mapping.setdefault("allocationMultiplier", "1")


@_rule("storage.CSIDriverSpec")
def _driver_spec(spec: Object, release: Release) -> None:
    if release.has("VolumeLimitScaling"):
        spec.setdefault("preventPodSchedulingIfMissing", False)
