"""Makes objects exist on a server that runs no controllers, as if they had been there for some time."""

from __future__ import annotations

import json

from vapc.live.client import Reply
from vapc.live.discovery import Discovery
from vapc.live.errors import RefusalError, wait_for
from vapc.live.server import Server
from vapc.source import Object

# No request can set these, so they are written straight to storage.
_SERVER_METADATA = ("uid", "creationTimestamp", "generation", "deletionTimestamp", "deletionGracePeriodSeconds")
# While objects are being stored, their namespaces allow what they may since have stopped allowing.
_PERMISSIVE_LABELS = {"resource.k8s.io/admin-access": "true", "resource.kubernetes.io/admin-access": "true"}
_LONG_AGO = "2000-01-01T00:00:00Z"


def metadata_of(obj: Object) -> Object:
    return obj.get("metadata") or {}


def with_metadata(obj: Object, **fields: object) -> Object:
    """A copy with these fields of `metadata` set, or removed where they are None."""
    merged = metadata_of(obj) | fields
    return obj | {"metadata": {name: value for name, value in merged.items() if value is not None}}


class Objects:
    def __init__(self, server: Server) -> None:
        self._server = server
        self.discovery = Discovery(server)
        self.namespaces: set[str] = set()
        """Those that `make_room` has made permissive, and that are still to be stored in their true form."""

    def make_room(self, obj: Object, namespace: str) -> None:
        """Create the namespace and the service account that the server insists on."""
        if namespace not in self.namespaces:
            metadata = {"name": namespace, "labels": _PERMISSIVE_LABELS}
            self.store({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
            self.namespaces.add(namespace)
        if (obj["apiVersion"], obj["kind"]) == ("v1", "Pod"):
            spec = obj.get("spec") or {}
            self.add_service_account(
                namespace, spec.get("serviceAccountName") or spec.get("serviceAccount") or "default"
            )

    def add_service_account(self, namespace: str, name: str) -> None:
        path = self.discovery.require("v1", "ServiceAccount").path(namespace)
        self._server.call("POST", path, {"metadata": {"name": name}})

    def store(self, obj: Object) -> None:
        """Create an object, with its status, in place of any of its name. Raises RefusalError."""
        endpoint, metadata = self.discovery.require(obj["apiVersion"], obj["kind"]), metadata_of(obj)
        namespace = metadata.get("namespace") or "default"
        if endpoint.namespaced:
            self.make_room(obj, namespace)
        if metadata.get("name"):
            self.erase(endpoint.path(namespace, metadata["name"]))
        if endpoint.kind == "CustomResourceDefinition":  # The server must never call out to a conversion webhook.
            obj = obj | {"spec": (obj.get("spec") or {}) | {"conversion": {"strategy": "None"}}}
        spec = dict(obj.get("spec") or {}) if endpoint.kind == "Pod" else {}
        ephemeral = spec.pop("ephemeralContainers", None)
        body = with_metadata(obj | {"spec": spec} if ephemeral else obj, resourceVersion=None)
        stored = _accepted(self._server.call("POST", endpoint.path(namespace), body))
        path = endpoint.path(namespace, stored["metadata"]["name"])
        if ephemeral:
            stored["spec"]["ephemeralContainers"] = ephemeral
            stored = _accepted(self._server.call("PUT", f"{path}/ephemeralcontainers", stored))
        if endpoint.kind == "CustomResourceDefinition":
            self._establish(path)
            return
        if obj.get("status") and "status" in endpoint.subresources and not _is_terminating_namespace(obj):
            stored = _accepted(self._server.call("PUT", f"{path}/status", stored | {"status": obj["status"]}))
        if written := {name: metadata[name] for name in _SERVER_METADATA if metadata.get(name) is not None}:
            self._overwrite(path, stored, written)
        elif _is_terminating_namespace(obj):
            self._overwrite(path, stored, {"deletionTimestamp": _LONG_AGO})

    def erase(self, path: str) -> None:
        if self._server.call("GET", path).ok:
            self._server.storage.write({self._key(path): None})

    def _overwrite(self, path: str, stored: Object, metadata: Object) -> None:
        value = with_metadata(stored, **metadata, resourceVersion=None)
        if _is_terminating_namespace(value):
            value["status"] = {"phase": "Terminating"}
        self._server.storage.write({self._key(path): json.dumps(value).encode()})

    def _key(self, path: str) -> bytes:
        """A controller inside the server may write the object between the two steps of a look."""

        def look() -> bytes | None:
            stored = _accepted(self._server.call("GET", path))
            return self._server.storage.key_of(stored["metadata"]["resourceVersion"])

        return wait_for(look, f"{path} to settle")

    def _establish(self, path: str) -> None:
        """Wait for a CRD, and backdate it: the server delays each write to a kind that is under five seconds old."""

        def backdated() -> Object | None:
            crd: Object = self._server.call("GET", path).body
            conditions = {condition["type"]: condition for condition in crd["status"].get("conditions") or ()}
            if conditions.get("NamesAccepted", {}).get("status") == "False":
                raise RefusalError(conditions["NamesAccepted"]["message"])
            if conditions.get("Established", {}).get("status") != "True":
                return None
            conditions["Established"]["lastTransitionTime"] = _LONG_AGO
            return crd if self._server.call("PUT", f"{path}/status", crd).ok else None

        spec = wait_for(backdated, "a CRD to be established")["spec"]
        served = [f"{spec['group']}/{version['name']}" for version in spec["versions"] if version["served"]]
        wait_for(lambda: all(self.discovery.find(name, spec["names"]["kind"]) for name in served), "a CRD to be served")


def _is_terminating_namespace(obj: Object) -> bool:
    is_marked = metadata_of(obj).get("deletionTimestamp") or (obj.get("status") or {}).get("phase") == "Terminating"
    return obj["kind"] == "Namespace" and bool(is_marked)


def _accepted(reply: Reply) -> Object:
    if not reply.ok:
        raise RefusalError(reply.message)
    stored: Object = reply.body
    return stored
