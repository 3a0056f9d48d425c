"""What the server does to each kind between mutating and validating admission: upstream calls it a strategy."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from vapc.kube import pods, services
from vapc.kube.catalog import Resource
from vapc.kube.decoding import zero_struct
from vapc.kube.defaulting import label_namespace
from vapc.kube.metadata import NOW, scratch_copy
from vapc.kube.subresources import written_paths
from vapc.releases import Release
from vapc.source import Object

_TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"
# The kinds whose metadata.generation counts changes, with the first minor release in which it does.
_COUNTS_GENERATIONS = {"Pod": 33} | dict.fromkeys(
    """CronJob CustomResourceDefinition DaemonSet Deployment DeviceClass DeviceTaintRule EndpointSlice FlowSchema
    Ingress IngressClass Job MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration
    NetworkPolicy PodDisruptionBudget PodTemplate PriorityClass PriorityLevelConfiguration ReplicaSet ReplicationController
    ResourceSlice StatefulSet ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
    ValidatingWebhookConfiguration""".split(),  # noqa: SIM905
    0,
)
# Metadata that counts as a change, though in general it does not.
_COUNTED_METADATA = {"Deployment": "annotations", "EndpointSlice": "labels"}


class Requester(Protocol):
    @property
    def username(self) -> str: ...
    @property
    def groups(self) -> Sequence[str]: ...
    @property
    def uid(self) -> str: ...
    @property
    def extra(self) -> Mapping[str, Sequence[str]] | None: ...


class Write(NamedTuple):
    """`old` is None for a CREATE."""

    old: Object | None
    release: Release
    user: Requester | None = None


def prepare_for_create(obj: Object, resource: Resource | None, user: Requester | None) -> None:
    """`resource` is None for a custom resource whose definition is not at hand."""
    if _counts_generations(resource):
        obj["metadata"]["generation"] = 1
    if resource is None:
        return
    if "status" in resource.subresources:
        if resource.crd:
            obj.pop("status", None)
        elif resource.kind != "Node":  # A kubelet registers its node with the status filled in.
            obj["status"] = _empty_status(resource)
    if not resource.crd and (step := _STEPS.get(resource.kind)):
        step(obj, Write(None, resource.release, user))


def prepare_for_update(obj: Object, old: Object, resource: Resource | None) -> None:
    if resource and "status" in resource.subresources:
        _copy_field(obj, old, "status")
    if resource and not resource.crd and (step := _STEPS.get(resource.kind)):
        step(obj, Write(old, resource.release))
    _count_generation(obj, old, resource)


def through_subresource(obj: Object, old: Object, resource: Resource, subresource: str) -> Object:
    """The old object with those fields of the new one that the subresource writes."""
    result = old
    for path in written_paths(resource, subresource):
        result = _with_field(result, obj, path)
    result = result | {"metadata": dict(result["metadata"])}
    if not resource.crd and (step := _SUBRESOURCE_STEPS.get((resource.kind, subresource))):
        step(result, Write(old, resource.release))
    if subresource != "status":
        _count_generation(result, old, resource)
    return result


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
    return resource.kind in _COUNTS_GENERATIONS and resource.release.minor >= _COUNTS_GENERATIONS[resource.kind]


def _count_generation(obj: Object, old: Object, resource: Resource | None) -> None:
    if not _counts_generations(resource) or obj["kind"] == "PriorityClass":
        return
    is_built_in = resource is not None and not resource.crd
    counted = _COUNTED_METADATA.get(obj["kind"]) if is_built_in else None
    ignored = {"metadata": None, "status": None} if is_built_in else {"metadata": None}
    if obj | ignored != old | ignored or obj["metadata"].get(counted) != old["metadata"].get(counted):
        obj["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1


def _pod(pod: Object, write: Write) -> None:
    if write.old is None:
        pod["status"] = pods.initial_status(pod["spec"])
        pods.complete_pod(pod, write.release)
    else:
        # As with the plugins' additions, the server refuses an update that lacks these.
        pods.complete_pod(pod | {"metadata": scratch_copy(write.old["metadata"])}, write.release)
        _copy_field(pod["spec"], write.old["spec"], "ephemeralContainers")


def _pod_status(pod: Object, write: Write) -> None:
    if write.old and "qosClass" in write.old["status"]:
        pod["status"].setdefault("qosClass", write.old["status"]["qosClass"])


def _service(service: Object, write: Write) -> None:
    if write.old is None:
        services.allocate(service["spec"])
    else:
        services.reallocate(service, write.old)


def _namespace(namespace: Object, write: Write) -> None:
    if write.old is not None:
        namespace["spec"] = write.old["spec"]
        return
    namespace["status"] = {"phase": "Active"}
    finalizers = namespace["spec"].setdefault("finalizers", [])
    if "kubernetes" not in finalizers:
        finalizers.append("kubernetes")
    label_namespace(namespace, write.release)


def _job(job: Object, write: Write) -> None:
    spec, metadata = job["spec"], job["metadata"]
    if spec["manualSelector"]:
        return
    labels = spec["template"]["metadata"].setdefault("labels", {})
    for prefix in ("", "batch.kubernetes.io/"):
        labels.setdefault(f"{prefix}job-name", metadata.get("name", ""))
        # A manifest taken from a cluster has that cluster's uid in its labels and selector.
        labels.setdefault(f"{prefix}controller-uid", metadata["uid"])
    selected = spec.setdefault("selector", {}).setdefault("matchLabels", {})
    selected.setdefault("batch.kubernetes.io/controller-uid", metadata["uid"])
    if write.old is not None:
        metadata.setdefault("labels", labels)


def _daemon_set(daemon_set: Object, write: Write) -> None:
    written = (write.old or daemon_set)["metadata"].get("annotations", {}).get(_TEMPLATE_GENERATION, "")
    generation = max(int(written), 1) if written.isascii() and written.isdigit() and len(written) < 19 else 1
    if write.old is not None and daemon_set["spec"]["template"] != write.old["spec"]["template"]:
        generation += 1
    daemon_set["metadata"].setdefault("annotations", {})[_TEMPLATE_GENERATION] = str(generation)


def _volume(volume: Object, write: Write) -> None:
    if write.old is None:
        volume["status"] = {"phase": "Pending", "lastPhaseTransitionTime": NOW}


def _volume_status(volume: Object, write: Write) -> None:
    old = write.old["status"] if write.old else {}
    unchanged = old.get("lastPhaseTransitionTime") if old.get("phase") == volume["status"]["phase"] else None
    volume["status"].setdefault("lastPhaseTransitionTime", unchanged or NOW)


def _volume_claim(claim: Object, write: Write) -> None:
    """dataSource and dataSourceRef mirror each other, and the first takes only claims and snapshots."""
    spec = claim["spec"]
    if spec.get("dataSourceRef", {}).get("namespace"):  # The gate CrossNamespaceVolumeDataSource is off.
        del spec["dataSourceRef"]
    if "dataSourceRef" in spec:
        spec["dataSourceRef"].pop("namespace", None)
        spec.setdefault("dataSource", spec["dataSourceRef"])
    elif source := spec.pop("dataSource", None):
        known = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
        if (source["apiGroup"] or "", source["kind"]) in known:
            spec["dataSource"] = spec["dataSourceRef"] = source


def _service_account(account: Object, write: Write) -> None:
    if "secrets" in account:
        account["secrets"] = [{"name": secret["name"]} if "name" in secret else {} for secret in account["secrets"]]


def _node(node: Object, write: Write) -> None:
    node["spec"].pop("configSource", None)
    if write.old is None:
        node["status"].pop("config", None)


def _endpoint_slice(endpoint_slice: Object, write: Write) -> None:
    for endpoint in endpoint_slice["endpoints"] or ():
        endpoint.pop("deprecatedTopology", None)


def _signing_request(request: Object, write: Write) -> None:
    if write.old is not None:
        request["spec"] = write.old["spec"]
    elif user := write.user:
        extra = {key: list(values) for key, values in (user.extra or {}).items()}
        identity = {"username": user.username, "uid": user.uid, "groups": list(user.groups), "extra": extra}
        request["spec"] = {name: value for name, value in (request["spec"] | identity).items() if value}


def _definition(definition: Object, write: Write) -> None:
    stored = definition["status"]["storedVersions"] or []
    new = [each["name"] for each in definition["spec"]["versions"] or () if each["storage"]]
    definition["status"] = definition["status"] | {"storedVersions": list(dict.fromkeys(stored + new))}


def _api_service(api_service: Object, write: Write) -> None:
    if write.old is None and "service" not in api_service["spec"]:
        available = {"type": "Available", "status": "True", "reason": "Local", "lastTransitionTime": NOW}
        api_service["status"] = {"conditions": [available | {"message": "Local APIServices are always available"}]}


_Step = Callable[[Object, Write], None]
_STEPS: dict[str, _Step] = {
    "APIService": _api_service,
    "CertificateSigningRequest": _signing_request,
    "CustomResourceDefinition": _definition,
    "DaemonSet": _daemon_set,
    "EndpointSlice": _endpoint_slice,
    "Job": _job,
    "Namespace": _namespace,
    "Node": _node,
    "PersistentVolume": _volume,
    "PersistentVolumeClaim": _volume_claim,
    "Pod": _pod,
    "Service": _service,
    "ServiceAccount": _service_account,
}
_SUBRESOURCE_STEPS: dict[tuple[str, str], _Step] = {
    ("PersistentVolume", "status"): _volume_status,
    ("Pod", "status"): _pod_status,
}
