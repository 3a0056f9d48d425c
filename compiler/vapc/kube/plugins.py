"""The stock admission plugins that change an object before validating admission sees it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from vapc.kube.maps import fill
from vapc.kube.metadata import GENERATED_SUFFIX, scratch_copy
from vapc.kube.problems import Problem, trail_of
from vapc.releases import Release
from vapc.source import Object

_LOOKED_UP = {
    ("v1", "LimitRange"),
    ("v1", "ServiceAccount"),
    ("networking.k8s.io/v1", "IngressClass"),
    ("node.k8s.io/v1", "RuntimeClass"),
    ("scheduling.k8s.io/v1", "PriorityClass"),
    ("storage.k8s.io/v1", "StorageClass"),
}
_TOKEN_PREFIX = "kube-api-access-"
_TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
_NAMESPACE_FILE = {"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}
_TOKEN_SOURCE = {
    "defaultMode": 0o644,
    "sources": [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
        {"downwardAPI": {"items": [_NAMESPACE_FILE]}},
    ],
}
_NOT_READY, _UNREACHABLE = "node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"
_SYSTEM_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_PROTECTIONS = {
    "PersistentVolume": "kubernetes.io/pv-protection",
    "PersistentVolumeClaim": "kubernetes.io/pvc-protection",
    "PodGroup": "scheduling.k8s.io/podgroup-protection",
    "VolumeAttributesClass": "kubernetes.io/vac-protection",
}
_TOPOLOGY_LABELS = ("topology.kubernetes.io/zone", "topology.kubernetes.io/region")


class Surroundings(NamedTuple):
    """`existing(kind, namespace)` gives the stored objects by name; the namespace is "" for a cluster-scoped kind."""

    existing: Callable[[str, str], dict[str, Object]]
    problems: list[Problem]


def looked_up(release: Release) -> set[tuple[str, str]]:
    """The kinds of existing objects that the plugins read."""
    return _LOOKED_UP | {("v1", "Node")} if release.has("PodTopologyLabelsAdmission") else _LOOKED_UP


def mutate_new(obj: Object, surroundings: Surroundings) -> None:
    """Run the plugins on a built-in object that is being created, in the server's order."""
    for plugin in _ON_CREATE.get(obj["kind"], ()):
        plugin(obj, surroundings)


def mutate_updated(obj: Object, surroundings: Surroundings) -> None:
    """Give an updated object the immutable fields that the plugins added when it was created.

    A client that edits an object sends them back, and the server refuses an update without them.
    """
    if obj["kind"] in ("Pod", "PersistentVolumeClaim"):
        mutate_new(obj | {"metadata": scratch_copy(obj["metadata"])}, surroundings)


def mutate_binding(binding: Object, surroundings: Surroundings) -> None:
    """The body of a request to pods/binding. The plugin does not see the older resource `bindings`."""
    if binding["target"].get("kind") == "Node":
        _copy_topology_labels(binding, binding["target"].get("name"), surroundings)


def _pod_topology(pod: Object, surroundings: Surroundings) -> None:
    _copy_topology_labels(pod, pod["spec"].get("nodeName"), surroundings)


def _copy_topology_labels(obj: Object, node_name: str | None, surroundings: Surroundings) -> None:
    if node_name and (node := surroundings.existing("Node", "").get(node_name)):
        labels = node["metadata"].get("labels", {})
        if copied := {key: labels[key] for key in _TOPOLOGY_LABELS if key in labels}:
            obj["metadata"]["labels"] = obj["metadata"].get("labels", {}) | copied


def _limit_ranger(pod: Object, surroundings: Surroundings) -> None:
    spec = pod["spec"]
    for limit_range in surroundings.existing("LimitRange", pod["metadata"]["namespace"]).values():
        defaults: dict[str, Object] = {"request": {}, "limit": {}}
        for item in limit_range["spec"]["limits"] or ():
            if item["type"] == "Container":
                defaults["request"] |= item.get("defaultRequest", {})
                defaults["limit"] |= item.get("default", {})
        changes = [
            f"{', '.join(sorted(added))} {side} for {noun} {container['name']}"
            for field, noun in (("containers", "container"), ("initContainers", "init container"))
            for container in spec.get(field) or ()
            for side, amounts in defaults.items()
            if (added := fill(container["resources"], f"{side}s", amounts))
        ]
        if changes:
            summary = f"LimitRanger plugin set: {'; '.join(changes)}"
            pod["metadata"].setdefault("annotations", {})["kubernetes.io/limit-ranger"] = summary


def _service_account(pod: Object, surroundings: Surroundings) -> None:
    spec, metadata = pod["spec"], pod["metadata"]
    if "kubernetes.io/config.mirror" in metadata.get("annotations", ()):
        return
    name = spec["serviceAccount"] = spec.setdefault("serviceAccountName", "default")
    account = surroundings.existing("ServiceAccount", metadata["namespace"]).get(name, {})
    if spec.get("automountServiceAccountToken", account.get("automountServiceAccountToken", True)):
        _mount_token(spec)
    if "imagePullSecrets" in account:
        spec.setdefault("imagePullSecrets", account["imagePullSecrets"])


def _mount_token(spec: Object) -> None:
    own = next((volume["name"] for volume in spec.get("volumes", ()) if volume["name"].startswith(_TOKEN_PREFIX)), "")
    name = own or _TOKEN_PREFIX + GENERATED_SUFFIX
    is_needed = False
    for container in (*spec.get("initContainers", ()), *(spec["containers"] or ())):
        mounts = container.setdefault("volumeMounts", [])
        if not any(mount["mountPath"] == _TOKEN_PATH for mount in mounts):
            mounts.append({"name": name, "readOnly": True, "mountPath": _TOKEN_PATH})
            is_needed = True
    if is_needed and not own:
        spec.setdefault("volumes", []).append({"name": name, "projected": _TOKEN_SOURCE})


def _priority(pod: Object, surroundings: Surroundings) -> None:
    spec = pod["spec"]
    classes = surroundings.existing("PriorityClass", "")
    defaults = [each for each in classes.values() if "globalDefault" in each]
    if defaults:
        spec.setdefault("priorityClassName", min(defaults, key=lambda each: each["value"])["metadata"]["name"])
    name = spec.get("priorityClassName", "")
    if name and name not in classes and name not in _SYSTEM_PRIORITIES:
        surroundings.problems.append(_missing("PriorityClass", "priorityClassName", name))
    chosen = classes.get(name, {"value": _SYSTEM_PRIORITIES.get(name, 0), "preemptionPolicy": "PreemptLowerPriority"})
    spec.setdefault("priority", chosen["value"])
    spec.setdefault("preemptionPolicy", chosen["preemptionPolicy"])


def _default_tolerations(pod: Object, surroundings: Surroundings) -> None:
    tolerations = pod["spec"].setdefault("tolerations", [])
    tolerated = {each.get("key") for each in tolerations if each.get("effect", "NoExecute") == "NoExecute"}
    for key in (_NOT_READY, _UNREACHABLE):
        if key not in tolerated and None not in tolerated:
            tolerations.append({"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300})


def _runtime_class(pod: Object, surroundings: Surroundings) -> None:
    spec = pod["spec"]
    if not (name := spec.get("runtimeClassName")):
        return
    runtime = surroundings.existing("RuntimeClass", "").get(name)
    if runtime is None:
        surroundings.problems.append(_missing("RuntimeClass", "runtimeClassName", name))
        return
    if overhead := runtime.get("overhead", {}).get("podFixed"):
        spec["overhead"] = overhead
    if "scheduling" in runtime:
        fill(spec, "nodeSelector", runtime["scheduling"].get("nodeSelector", {}))
        spec["tolerations"] = _without_redundant([*spec["tolerations"], *runtime["scheduling"].get("tolerations", ())])


def _without_redundant(tolerations: Sequence[Object]) -> list[Object]:
    kept: list[Object] = []
    for index, toleration in enumerate(tolerations):
        later = (other for other in tolerations[index + 1 :] if other != toleration)
        if not any(_covers(other, toleration) for other in (*kept, *later)):
            kept.append(toleration)
    return kept


def _covers(wide: Object, narrow: Object) -> bool:
    if wide == narrow:
        return True
    exists = wide.get("operator") == "Exists"
    has_key = wide.get("key") == narrow.get("key") or (exists and "key" not in wide)
    has_effect = wide.get("effect") in (None, narrow.get("effect"))
    seconds = wide.get("tolerationSeconds") if wide.get("effect") == "NoExecute" else None
    lasts = seconds is None or narrow.get("tolerationSeconds", seconds + 1) <= seconds
    has_value = exists or (narrow.get("operator") == "Equal" and narrow.get("value") == wide.get("value"))
    return has_key and has_effect and lasts and has_value


def _missing(kind: str, field: str, name: str) -> Problem:
    message = (
        f'{{field}} names the {kind} "{name}", which is not among the cluster\'s objects and so has no effect here'
    )
    return Problem(trail_of("spec", field), "unknown-class", message, f"give the {kind} with --cluster", "note")


def _taint_not_ready(node: Object, surroundings: Surroundings) -> None:
    taints = node["spec"].setdefault("taints", [])
    if not any(taint["key"] == _NOT_READY and taint["effect"] == "NoSchedule" for taint in taints):
        taints.append({"key": _NOT_READY, "effect": "NoSchedule"})


def _default_storage_class(claim: Object, surroundings: Surroundings) -> None:
    if "volume.beta.kubernetes.io/storage-class" not in claim["metadata"].get("annotations", ()):
        marks = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")
        _choose_class(claim["spec"], "storageClassName", surroundings.existing("StorageClass", ""), marks)


def _default_ingress_class(ingress: Object, surroundings: Surroundings) -> None:
    if "kubernetes.io/ingress.class" not in ingress["metadata"].get("annotations", ()):
        marks = ("ingressclass.kubernetes.io/is-default-class",)
        _choose_class(ingress["spec"], "ingressClassName", surroundings.existing("IngressClass", ""), marks)


def _choose_class(spec: Object, field: str, classes: dict[str, Object], marks: Sequence[str]) -> None:
    """Of several defaults the newest wins, and then the first by name."""
    created = {
        name: each["metadata"]["creationTimestamp"]
        for name, each in sorted(classes.items())
        if any(each["metadata"].get("annotations", {}).get(mark) == "true" for mark in marks)
    }
    if created:
        spec.setdefault(field, max(created, key=created.__getitem__))


def _protect_from_deletion(obj: Object, surroundings: Surroundings) -> None:
    finalizer = _PROTECTIONS[obj["kind"]]
    finalizers = obj["metadata"].setdefault("finalizers", [])
    if finalizer not in finalizers:
        finalizers.append(finalizer)


_ON_CREATE: dict[str, tuple[Callable[[Object, Surroundings], None], ...]] = {
    "Ingress": (_default_ingress_class,),
    "Node": (_taint_not_ready,),
    "PersistentVolume": (_protect_from_deletion,),
    "PersistentVolumeClaim": (_default_storage_class, _protect_from_deletion),
    "Pod": (_limit_ranger, _service_account, _priority, _default_tolerations, _runtime_class, _pod_topology),
    "PodGroup": (_protect_from_deletion,),
    "VolumeAttributesClass": (_protect_from_deletion,),
}
