"""The steps that only one built-in kind's strategy has. Each changes the object, and never the old one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from vapc.kube import pods, services
from vapc.kube.computed_defaults import label_namespace
from vapc.kube.metadata import NOW, scratch_copy
from vapc.kube.pod_resources import default_pod_resources
from vapc.releases import Release
from vapc.source import Object

_TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"
_VERDICTS = ("Approved", "Denied")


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


def _pod(pod: Object, write: Write) -> None:
    if write.release.has("PodLevelResourcesFixDefaulting"):
        if write.old and "resources" in write.old["spec"]:
            pod["spec"].setdefault("resources", write.old["spec"]["resources"])
        if "resources" in pod["spec"]:
            pod["spec"]["resources"] = dict(pod["spec"]["resources"])
            default_pod_resources(pod["spec"])
    if write.old is None:
        pod["status"] = pods.initial_status(pod["spec"], write.release)
        pods.complete_pod(pod, write.release)
    else:
        # As with the plugins' additions, the server refuses an update that lacks these.
        pods.complete_pod(pod | {"metadata": scratch_copy(write.old["metadata"])}, write.release)


def _pod_status(pod: Object, write: Write) -> None:
    if write.old and write.release.profile.keeps_qos_class and "qosClass" in write.old["status"]:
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


def complete_job(job: Object, write: Write) -> None:
    spec, metadata = job["spec"], job["metadata"]
    if write.old and "completions" in write.old["spec"]:  # Immutable, and a default only without parallelism.
        spec.setdefault("completions", write.old["spec"]["completions"])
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
    metadata = daemon_set["metadata"]
    metadata["annotations"] = metadata.get("annotations", {}) | {_TEMPLATE_GENERATION: str(generation)}


def _autoscaler(autoscaler: Object, write: Write) -> None:
    from vapc.kube.autoscalers import restore_annotations

    restore_annotations(autoscaler, write.old, "status")


def _autoscaler_status(autoscaler: Object, write: Write) -> None:
    from vapc.kube.autoscalers import restore_annotations

    restore_annotations(autoscaler, write.old, "spec")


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
    if spec.get("dataSourceRef", {}).get("namespace"):
        if write.release.has("CrossNamespaceVolumeDataSource"):
            return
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
    node["status"] = {name: value for name, value in node["status"].items() if name != "config"}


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


def _signing_request_status(request: Object, write: Write) -> None:
    """Only /approval can change a verdict."""
    own = [each for each in request["status"].get("conditions", ()) if each["type"] not in _VERDICTS]
    old = write.old["status"].get("conditions", []) if write.old else []
    verdicts = [each for each in old if each["type"] in _VERDICTS]
    if verdicts != [each for each in request["status"].get("conditions", ()) if each not in own]:
        request["status"]["conditions"] = own + verdicts
    _date_conditions(request, write)


def _date_conditions(request: Object, write: Write) -> None:
    status = request["status"] = dict(request["status"])
    if conditions := status.pop("conditions", None):
        times = ("lastUpdateTime", "lastTransitionTime")
        status["conditions"] = [each | {name: each[name] or NOW for name in times} for each in conditions]


def _definition(definition: Object, write: Write) -> None:
    stored = definition["status"]["storedVersions"] or []
    new = [each["name"] for each in definition["spec"]["versions"] or () if each["storage"]]
    definition["status"] = definition["status"] | {"storedVersions": list(dict.fromkeys(stored + new))}


def _definition_status(definition: Object, write: Write) -> None:
    if not definition["status"]["storedVersions"]:
        _definition(definition, write)


def give_initial_status(obj: Object) -> None:
    """Give an existing object whose manifest has no status the one that the server itself would have written."""
    if obj["kind"] == "CustomResourceDefinition":
        obj["status"] = _established(obj)
    elif obj["kind"] == "Namespace" and "deletionTimestamp" in obj["metadata"]:
        obj["status"] = {"phase": "Terminating"}


def _established(definition: Object) -> Object:
    conditions = [
        _holds("NamesAccepted", "NoConflicts", "no conflicts found"),
        _holds("Established", "InitialNamesAccepted", "the initial names have been accepted"),
    ]
    return dict(definition["status"], acceptedNames=definition["spec"]["names"], conditions=conditions)


def _holds(condition: str, reason: str, message: str) -> Object:
    return {"type": condition, "status": "True", "reason": reason, "message": message, "lastTransitionTime": NOW}


def _api_service(api_service: Object, write: Write) -> None:
    if write.old is None and "service" not in api_service["spec"]:
        api_service["status"] = {"conditions": [_holds("Available", "Local", "Local APIServices are always available")]}


_Step = Callable[[Object, Write], None]
STEPS: dict[str, _Step] = {
    "APIService": _api_service,
    "CertificateSigningRequest": _signing_request,
    "CustomResourceDefinition": _definition,
    "DaemonSet": _daemon_set,
    "EndpointSlice": _endpoint_slice,
    "HorizontalPodAutoscaler": _autoscaler,
    "Job": complete_job,
    "Namespace": _namespace,
    "Node": _node,
    "PersistentVolume": _volume,
    "PersistentVolumeClaim": _volume_claim,
    "Pod": _pod,
    "Service": _service,
    "ServiceAccount": _service_account,
}
SUBRESOURCE_STEPS: dict[tuple[str, str], _Step] = {
    ("CertificateSigningRequest", "approval"): _date_conditions,
    ("CertificateSigningRequest", "status"): _signing_request_status,
    ("CustomResourceDefinition", "status"): _definition_status,
    ("DaemonSet", "status"): _daemon_set,
    ("HorizontalPodAutoscaler", "status"): _autoscaler_status,
    ("Job", "status"): complete_job,
    ("Node", "status"): _node,
    ("PersistentVolume", "status"): _volume_status,
    ("Pod", "status"): _pod_status,
}
