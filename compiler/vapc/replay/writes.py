"""The objects of a logged write, as far as the log shows them, and what the write leaves behind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from vapc.admission import Cluster
from vapc.diagnostics import Diagnostic
from vapc.replay.events import Entry, Key, is_object, resource_version, text_of
from vapc.replay.history import History, bound, evicted, scaled
from vapc.replay.options import connect_options
from vapc.replay.targets import Target
from vapc.source import Object

_METADATA_ONLY = "PartialObjectMetadata"
_DELETION_MARKS = ("deletionTimestamp", "deletionGracePeriodSeconds")
# The server acts on these bodies as they come, and answers with a Status or a token.
_ACTED_ON = ("Binding", "Eviction", "TokenRequest")


class Write(NamedTuple):
    """What one request did to one object. None is an object that the log does not show, or that the operation lacks."""

    key: Key
    object: Object | None
    old_object: Object | None
    left: Object | None = None
    """The object that the response shows."""
    is_body: bool = False
    """`object` is as the client sent it, and not as the server stored it."""


class Writes:
    """Each method raises InputError for an object that does not fit its schema."""

    def __init__(self, cluster: Cluster, history: History) -> None:
        self._cluster, self._history = cluster, history
        self.warnings: list[Diagnostic] = []
        """Of objects that were read since this was last emptied, such as fields that the release lacks."""

    def of(self, entry: Entry, target: Target) -> list[Write]:
        """One, but for the deletion of a collection."""
        key, response = entry.key, entry.response
        if entry.operation == "CONNECT":
            schema = self._cluster.catalog.body_schema(*target.body)
            options = connect_options(entry, schema) if schema else {}
            return [Write(key, {"apiVersion": target.body[0], "kind": target.body[1], **options}, None)]
        if entry.event.verb == "deletecollection":
            items = _items(entry.event.response_object)
            if items is None:
                return [Write(key, None, None)]
            return [self._deletion(entry, key._replace(name=text_of(item, "name")), item) for item in items]
        if entry.operation == "DELETE":
            return [self._deletion(entry, key, response)]
        old = self._old(entry, key) if entry.operation == "UPDATE" else None
        if response and target.body[1] not in _ACTED_ON and (left := self._shown(entry, response, old)):
            # The version is given on storing, which is after admission.
            metadata = {name: value for name, value in left["metadata"].items() if name != "resourceVersion"}
            if entry.operation == "UPDATE" and (version := text_of(old or left, "resourceVersion")):
                metadata["resourceVersion"] = version
            return [Write(key, left | {"metadata": metadata}, old, left)]
        body = entry.event.request_object
        if entry.event.verb == "patch" or not is_object(body):
            return [Write(key, None, old)]
        return [Write(key, body, old, is_body=True)]

    def _deletion(self, entry: Entry, key: Key, response: Object | None) -> Write:
        old = self._old(entry, key)
        left = response and self._shown(entry, response, old)
        if old is None and left:
            old = left | {"metadata": {k: v for k, v in left["metadata"].items() if k not in _DELETION_MARKS}}
        return Write(key, None, old, left)

    def _old(self, entry: Entry, key: Key) -> Object | None:
        old = self._history.get(key)
        if old is None or (old["kind"] == "Scale" and entry.ref.subresource != "scale"):
            return None
        # A dump that was taken after the log would show each change as no change at all.
        return None if 0 < entry.version < resource_version(old) and entry.operation == "UPDATE" else old

    def _shown(self, entry: Entry, response: Object, old: Object | None) -> Object | None:
        """The garbage collector, for one, asks for only the metadata in its responses."""
        if response["kind"] == _METADATA_ONLY:
            if old is None or not (entry.operation == "DELETE" or _patches_only_metadata(entry)):
                return None
            response = old | {"metadata": response["metadata"]}
        return None if response["apiVersion"].startswith("meta.k8s.io/") else self.read(entry, response)

    def read(self, entry: Entry, obj: Object) -> Object:
        prepared = self._cluster.preparer.as_served(entry.document(obj), entry.key.namespace)
        self.warnings += prepared.diagnostics
        assert prepared.object is not None
        return prepared.object

    def remember(self, entry: Entry, target: Target, write: Write) -> None:
        """For a write that succeeded and was no dry run."""
        key, history, kind = write.key, self._history, target.body[1]
        if entry.operation == "CONNECT" or kind == "TokenRequest":
            return
        if entry.operation == "DELETE":
            if write.left and "deletionTimestamp" in write.left["metadata"]:
                history.put(key, write.left)
            else:
                history.forget(key) if key.name else history.forget_collection(key)
            return
        if kind in _ACTED_ON:
            key = key._replace(plural="pods")
            if (pod := history.get(key)) and kind == "Eviction":
                history.put(key, evicted(pod, (entry.event.stage_timestamp or "")[:19] + "Z"))
            elif pod and write.object:
                history.put(key, bound(pod, self.read(entry, write.object)))
            else:
                history.forget(key)
        elif (left := write.left or self._stored_form(entry, target, write)) is None:
            history.forget(key)
        elif left["kind"] == "Scale":
            history.put(key, scaled(write.old_object or left, left, target.resource))
        else:
            history.put(key, left)

    def _stored_form(self, entry: Entry, target: Target, write: Write) -> Object | None:
        """At the level Request, the log has only what was sent."""
        subresource, old = entry.ref.subresource, write.old_object
        if not (write.object and write.key.name) or (subresource and not old):
            return None
        return self._cluster.preparer.prepare(
            entry.document(write.object),
            entry.document(old) if old else None,
            resource=target.resource,
            subresource=subresource,
            namespace=write.key.namespace,
            user=entry.user,
        ).object

    def learn(self, entry: Entry) -> None:
        """From the response to a read."""
        items = _items(entry.event.response_object)
        for obj in (items or ()) if entry.event.verb == "list" else filter(None, [entry.response]):
            if not obj["apiVersion"].startswith("meta.k8s.io/"):
                key = entry.key._replace(namespace=text_of(obj, "namespace"), name=text_of(obj, "name"))
                self._history.put_if_newer(key, self.read(entry, obj))


def _items(response: Any) -> list[Object] | None:
    """The objects of a List, which may leave their kind to it."""
    if not (isinstance(response, dict) and str(response.get("kind")).endswith("List")):
        return None
    head = {"apiVersion": response.get("apiVersion"), "kind": response["kind"].removesuffix("List")}
    items = response.get("items") or []
    found: list[Any] = (
        [head | each if isinstance(each, dict) else each for each in items] if isinstance(items, list) else [None]
    )
    return found if all(map(is_object, found)) else None


def _patches_only_metadata(entry: Entry) -> bool:
    def fields(patch: Any) -> Iterator[str]:
        if isinstance(patch, list):
            yield from (f"{each.get('path')}/".split("/")[1] if isinstance(each, dict) else "" for each in patch)
        else:
            yield from patch if isinstance(patch, dict) else [""]

    return entry.event.verb == "patch" and set(fields(entry.event.request_object)) <= {"apiVersion", "kind", "metadata"}
