"""Turns a request into an HTTP call, and into what must be in storage while it is sent."""

from __future__ import annotations

from typing import NamedTuple

from vapc.admission import Request
from vapc.admission.targets import body_of
from vapc.live.discovery import Endpoint
from vapc.live.errors import RefusalError
from vapc.live.objects import Objects, metadata_of, with_metadata
from vapc.live.scale import scaled_object
from vapc.live.server import Server
from vapc.live.storage import Entries
from vapc.source import Object

# Admission comes before these look for their target. Without one, the server connects to no node or pod,
# and no disruption budget or earlier binding has a say.
_SENT_WITHOUT_TARGET = {"v1/pods/eviction", "v1/pods/binding", "v1/bindings/"}


class Staged(NamedTuple):
    request: Request
    endpoint: Endpoint
    namespace: str
    name: str
    entries: Entries


def stage(server: Server, objects: Objects, request: Request) -> Staged:
    """Leaves behind only namespaces and service accounts.

    The request must name its resource, and no policy may be in force yet.
    """
    body = body_of(request).value
    metadata = metadata_of(body)
    old = request.old_object.value if request.old_object else None
    api_version, _, plural = request.resource.rpartition("/")
    endpoint = objects.discovery.require(api_version, plural)
    if request.subresource and request.subresource not in endpoint.subresources:
        raise RefusalError(f"{request.resource}/{request.subresource} is not served")
    namespace = metadata.get("namespace") or metadata_of(old or {}).get("namespace") or request.namespace
    name = metadata.get("name") or metadata_of(old or {}).get("name") or request.name
    path = endpoint.path(namespace, name)
    if endpoint.namespaced:
        for obj in filter(None, (body, old)):
            objects.make_room(obj, namespace)
    if request.subresource == "token":
        objects.add_service_account(namespace, name)
    if request.operation == "CREATE" and not is_sent_without_target(request):
        return Staged(request, endpoint, namespace, name, {})

    before = server.storage.snapshot()
    try:
        if is_sent_without_target(request):
            target = objects.discovery.require("v1", "pods") if endpoint.plural == "bindings" else endpoint
            objects.erase(target.path(namespace, name))
        elif old:
            old = with_metadata(old, name=name, namespace=namespace if endpoint.namespaced else None)
            objects.store(_scaled(server, endpoint, path, old) if old["kind"] == "Scale" != endpoint.kind else old)
    finally:
        entries = server.storage.roll_back(before)
    return Staged(request, endpoint, namespace, name, entries)


def is_sent_without_target(request: Request) -> bool:
    return request.operation == "CONNECT" or f"{request.resource}/{request.subresource}" in _SENT_WITHOUT_TARGET


def _scaled(server: Server, endpoint: Endpoint, path: str, scale: Object) -> Object:
    group = endpoint.api_version.rpartition("/")[0]
    crd_path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{endpoint.plural}.{group}"
    crd, existing = (reply.body if (reply := server.call("GET", each)).ok else None for each in (crd_path, path))
    return scaled_object(scale, endpoint, crd, existing)
