"""Asks a real server about requests: the live counterpart of `Admission.decide`."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Sequence
from urllib.parse import urlencode

from vapc.admission import Request
from vapc.diagnostics import Diagnostic
from vapc.live import markers
from vapc.live.answers import Answer, read_answer
from vapc.live.client import Reply
from vapc.live.errors import RefusalError, SetUpError, wait_for
from vapc.live.objects import Objects, metadata_of, with_metadata
from vapc.live.server import Server
from vapc.live.staging import Staged, is_sent_without_target, stage
from vapc.source import Document, Object

_METHODS = {"CREATE": "POST", "UPDATE": "PUT", "DELETE": "DELETE", "CONNECT": "POST"}
_POLICY, _BINDING = "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"
# Each of these would have the server call out, and no webhook takes part in an offline decision.
_LEFT_OUT = {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService"}
# Kinds that admission reads from caches, which follow storage by a few milliseconds.
_CACHED_KINDS = {
    *("Namespace", "ServiceAccount", "PriorityClass", "RuntimeClass", "LimitRange", "StorageClass", "IngressClass"),
    *("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition", "ResourceQuota"),
    *_LEFT_OUT,
}
_CACHE_LAG = 0.1


def replay(
    server: Server, policies: Sequence[Document], cluster: Sequence[Document], requests: Sequence[Request]
) -> list[Answer]:
    """The server's answer to each request, with these plain policies and bindings in force and `cluster` stored.

    Requests do not affect each other, and the server is left as it was. Raises SetUpError for an object of `policies`
    or `cluster` that the server refuses.
    """
    enforced = [document for document in policies if document.value["kind"] in (_POLICY, _BINDING)]
    existing = [document for document in (*cluster, *policies) if document.value["kind"] not in (_POLICY, _BINDING)]
    objects, before, marker = Objects(server), server.storage.snapshot(), None
    try:
        staged = _set_up(server, objects, existing, requests)
        _store_all(objects, enforced)
        marker = markers.await_loading(server, objects, parameter_kinds(enforced))
        sender = _Sender(server, enforced)
        return [each if isinstance(each, Answer) else sender.ask(each) for each in staged]
    except SetUpError:
        marker = markers.await_loading(server, objects, ())
        raise
    finally:
        if marker:
            server.storage.roll_back(before)
            markers.await_dropping(server, marker)


def parameter_kinds(policies: Iterable[Document]) -> set[tuple[str, str]]:
    """The apiVersion and kind of each policy's parameters."""
    kinds = [(each.value.get("spec") or {}).get("paramKind") for each in policies if each.value["kind"] == _POLICY]
    return {(kind["apiVersion"], kind["kind"]) for kind in kinds if kind}


def _set_up(
    server: Server, objects: Objects, existing: Sequence[Document], requests: Sequence[Request]
) -> list[Staged | Answer]:
    namespaces = [document for document in existing if document.value["kind"] == "Namespace"]
    others = [document for document in existing if document.value["kind"] not in {"Namespace", *_LEFT_OUT}]
    _store_all(objects, [document for document in others if document.value["kind"] == "CustomResourceDefinition"])
    for are_cached in (True, False):
        chosen = [document for document in others if (document.value["kind"] in _CACHED_KINDS) == are_cached]
        _store_all(objects, [document for document in chosen if document.value["kind"] != "CustomResourceDefinition"])
        time.sleep(_CACHE_LAG if chosen else 0)
    staged: list[Staged | Answer] = []
    for request in requests:
        try:
            staged.append(stage(server, objects, request))
        except RefusalError as refusal:
            staged.append(Answer("invalid", message=str(refusal)))
    for name in objects.namespaces:
        objects.store({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    _store_all(objects, namespaces)
    return staged


def _store_all(objects: Objects, documents: Iterable[Document]) -> None:
    problems = []
    for document in documents:
        try:
            objects.store(_without_webhook(document.value))
        except RefusalError as refusal:
            message = f"the server refuses this {document.value['kind']}: {refusal}"
            problems.append(Diagnostic("refused-by-server", message, document.position()))
    if problems:
        raise SetUpError(*problems)


def _without_webhook(obj: Object) -> Object:
    if obj["kind"] != "CustomResourceDefinition":
        return obj
    return obj | {"spec": (obj.get("spec") or {}) | {"conversion": {"strategy": "None"}}}


class _Sender:
    def __init__(self, server: Server, enforced: Sequence[Document]) -> None:
        self._server = server
        self._policy_names = {metadata_of(document.value).get("name", "") for document in enforced}
        self._cached_kinds = _CACHED_KINDS | {kind for _, kind in parameter_kinds(enforced)}
        specs = json.dumps([document.value.get("spec") for document in enforced])
        # A dry run leaves less to undo, so it stands in for a request wherever no policy can tell them apart.
        self._sees_dry_run = "dryRun" in specs or "options" in specs
        self._caches_lag = True

    def ask(self, staged: Staged) -> Answer:
        request, storage = staged.request, self._server.storage
        dry_run = request.dry_run or not self._sees_dry_run
        is_cached = staged.endpoint.kind in self._cached_kinds
        with storage.temporarily(staged.entries):
            if self._caches_lag or (is_cached and staged.entries):
                time.sleep(_CACHE_LAG)
            before = None if dry_run else storage.snapshot()
            reply = wait_for(lambda: self._send(staged, dry_run), "the server to load the parameters")
            if before is not None:
                storage.roll_back(before)
        self._caches_lag = is_cached and (bool(staged.entries) or not dry_run)
        ending = "not found" if is_sent_without_target(request) else "already exists"
        return read_answer(self._server, reply, self._policy_names, [f'"{staged.name}" {ending}'])

    def _send(self, staged: Staged, dry_run: bool) -> Reply | None:
        request = staged.request
        is_named = request.operation != "CREATE" or request.subresource
        path = staged.endpoint.path(staged.namespace, staged.name if is_named else "", request.subresource)
        body = request.object.value if request.object else None
        query = {"dryRun": "All"} if dry_run else {}
        if request.operation == "CONNECT":
            body, query = None, _as_query(body or {})
        elif body and request.operation == "UPDATE":
            stored = metadata_of(self._server.call("GET", staged.endpoint.path(staged.namespace, staged.name)).body)
            uid = metadata_of(body).get("uid") and stored.get("uid")
            body = with_metadata(body, name=staged.name, resourceVersion=stored.get("resourceVersion"), uid=uid)
        elif body:
            body = with_metadata(body, name=staged.name or None, resourceVersion=None)
        user = request.user._asdict() | {"groups": _groups(request)}
        reply = self._server.call(_METHODS[request.operation], f"{path}?{urlencode(query, doseq=True)}", body, user)
        return None if any("not yet synced" in text for text in (reply.message, *reply.warnings)) else reply


def _groups(request: Request) -> list[str]:
    groups = list(request.user.groups)
    match request.user.username.split(":"):
        case ["system", "serviceaccount", namespace, _]:
            groups += ["system:serviceaccounts", f"system:serviceaccounts:{namespace}"]
    return list(dict.fromkeys([*groups, "system:authenticated"]))


def _as_query(options: Object) -> Object:
    """The options of a connection, which travel in the URL."""
    fields = {name: value for name, value in options.items() if name not in ("apiVersion", "kind", "metadata")}
    return {name: json.dumps(value) if isinstance(value, bool) else value for name, value in fields.items()}
