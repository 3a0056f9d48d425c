"""The last known state of the objects that decisions can need."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import cast

from vapc.admission import Admission
from vapc.admission.interests import inputs_of
from vapc.admission.targets import kind_of
from vapc.diagnostics import InputError
from vapc.kube import rbac
from vapc.kube.catalog import Resource, split_api_version
from vapc.kube.selectors import labels_of
from vapc.kube.subresources import scale_path
from vapc.replay.events import Entry, Key, is_object, resource_version, text_of
from vapc.replay.outcomes import Change
from vapc.source import Document, Object


class History:
    """Starts from the objects of the admission's cluster, which it does not change.

    `is_needed` says of a group and a plural whether a policy can ask for an old object of that resource.
    """

    def __init__(self, admission: Admission, is_needed: Callable[[str, str], bool]) -> None:
        self._cluster, self._is_needed = admission.cluster, is_needed
        self.changes: list[Change] = []
        """Those to the cluster's Namespaces, parameters and roles, since this was last emptied."""
        self.namespace_labels: dict[str, Mapping[str, str]] = {}
        for document in self._cluster.of_kind("", "Namespace"):
            with suppress(InputError):
                self._note_labels(self._cluster.preparer.stored(document), exists=True)
        self._followed = {("", "Namespace")}
        for policy in admission.policies:
            if policy.param_kind:
                self._followed.add((split_api_version(policy.param_kind["apiVersion"])[0], policy.param_kind["kind"]))
            if "authorizer" in inputs_of(policy):
                self._followed.update((rbac.GROUP, kind) for kind in rbac.KINDS)
        self._collections: dict[tuple[str, str, str], dict[str, bytes | Document]] = {}
        """Packed, an object takes a fifth of the memory. A document is the cluster's, and has not been needed yet."""
        self._without_crd: dict[tuple[str, str], list[Document]] = {}
        """By group and kind, until the log shows the plural."""
        self._kinds: dict[tuple[str, str], str] = {}
        for document in self._cluster.documents:
            api_version, kind = kind_of(document)
            if resource := self._cluster.catalog.find(api_version, kind):
                self._add(document, resource.group, resource.plural, "default" if resource.namespaced else "")
            else:
                self._without_crd.setdefault((split_api_version(api_version)[0], kind), []).append(document)

    def _add(self, document: Document, group: str, plural: str, default_namespace: str) -> None:
        if is_object(document.value):
            namespace = text_of(document.value, "namespace") or default_namespace
            self._collections.setdefault((group, plural, namespace), {})[text_of(document.value, "name")] = document

    def keeps(self, entry: Entry, resource: Resource | None) -> bool:
        """Whether objects of the entry's resource are worth remembering."""
        group, plural = name = entry.key[:2]
        if resource is None and name not in self._kinds and entry.kind != plural:
            self._kinds[name] = entry.kind.removesuffix("List")
            for document in self._without_crd.pop((group, self._kinds[name]), ()):
                self._add(document, group, plural, entry.key.namespace and "default")
        kind = resource.kind if resource else self._kinds.get(name)
        return (group, kind) in self._followed or self._is_needed(group, "pods" if plural == "bindings" else plural)

    def get(self, key: Key) -> Object | None:
        held = self._collections.get(key[:3], {}).get(key.name)
        if not isinstance(held, Document):
            return None if held is None else cast(Object, marshal.loads(held))
        try:
            is_from_server = text_of(held.value, "uid")
            return (
                self._cluster.preparer.as_served(held).object if is_from_server else self._cluster.preparer.stored(held)
            )
        except InputError:
            return None

    def put(self, key: Key, obj: Object) -> None:
        if is_gone(obj):
            self.forget(key)
            return
        self._collections.setdefault(key[:3], {})[key.name] = marshal.dumps(obj)
        if (key.group, obj["kind"]) in self._followed:
            self._follow(obj, exists=True)

    def put_if_newer(self, key: Key, obj: Object) -> None:
        """A read may be answered from a cache that is behind."""
        known = self.get(key)
        if known and obj["kind"] == "Scale" != known["kind"]:
            return
        if known is None or resource_version(known) <= resource_version(obj):
            self.put(key, obj)

    def forget(self, key: Key) -> None:
        """The object is gone, or has changed in a way that the log does not show."""
        if (obj := self.get(key)) and (key.group, obj["kind"]) in self._followed:
            self._follow(obj, exists=False)
        if collection := self._collections.get(key[:3]):
            collection.pop(key.name, None)
            if not collection:
                del self._collections[key[:3]]

    def _follow(self, obj: Object, exists: bool) -> None:
        self.changes.append(Change(obj, exists))
        if (obj["apiVersion"], obj["kind"]) == ("v1", "Namespace"):
            self._note_labels(obj, exists)

    def _note_labels(self, namespace: Object, exists: bool) -> None:
        self.namespace_labels.pop(name := text_of(namespace, "name"), None)
        if exists:
            self.namespace_labels[name] = labels_of(namespace)

    def forget_collection(self, key: Key) -> None:
        for name in list(self._collections.get(key[:3], ())):
            self.forget(key._replace(name=name))


def is_gone(obj: Object) -> bool:
    """Whether the write that left the object so was its last."""
    metadata = obj["metadata"]
    if "deletionTimestamp" not in metadata or metadata.get("deletionGracePeriodSeconds") or metadata.get("finalizers"):
        return False
    return not (obj["kind"] == "Namespace" and obj.get("spec", {}).get("finalizers"))


def scaled(obj: Object, scale: Object, resource: Resource | None) -> Object:
    """The object after a write to its /scale. Where only an earlier Scale is known of it, the new one."""
    path = scale_path(resource, "specReplicasPath") if resource and "scale" in resource.subresources else ()
    if obj["kind"] == "Scale" or not path:
        return scale
    version = {"resourceVersion": text_of(scale, "resourceVersion")}
    return _with_value(obj, path, scale["spec"].get("replicas", 0)) | {"metadata": obj["metadata"] | version}


def bound(pod: Object, binding: Object) -> Object:
    """The pod after the scheduler's write to its /binding."""
    pod = _with_value(pod, ("spec", "nodeName"), binding["target"].get("name", ""))
    for name, value in binding["metadata"].get("annotations", {}).items():
        pod = _with_value(pod, ("metadata", "annotations", name), value)
    return pod


def evicted(pod: Object, time: str) -> Object:
    """The pod after its eviction. One that is not running has no grace."""
    is_running = pod["spec"].get("nodeName") and pod["status"].get("phase") not in ("Succeeded", "Failed")
    grace = pod["spec"].get("terminationGracePeriodSeconds", 0) if is_running else 0
    return pod | {"metadata": {"deletionTimestamp": time, "deletionGracePeriodSeconds": grace} | pod["metadata"]}


def _with_value(obj: Object, path: tuple[str, ...], value: object) -> Object:
    first, *rest = path
    return obj | {first: _with_value(obj.get(first) or {}, tuple(rest), value) if rest else value}
