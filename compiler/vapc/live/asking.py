"""Asks a real server about requests: the live counterpart of `Admission.decide`."""

from __future__ import annotations

import time
from collections.abc import Callable, Container, Iterable, Sequence

from vapc.admission import Request
from vapc.admission.reading import is_mutating, is_policy_or_binding, with_mutating_policies_of, without_mutation
from vapc.admission.targets import find_target
from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.catalog import Catalog
from vapc.kube.prepare import Preparer
from vapc.kube.scale import scale_of
from vapc.live import markers
from vapc.live.answers import Answer
from vapc.live.errors import RefusalError, SetUpError
from vapc.live.objects import Objects, metadata_of
from vapc.live.roles import aggregate_roles
from vapc.live.sending import CACHE_LAG, Sender
from vapc.live.server import Server
from vapc.live.staging import Staged, stage
from vapc.releases import Release
from vapc.source import Document

# The kinds that the server reads from caches while it handles a request.
_CACHED_KINDS = {
    *("Namespace", "ServiceAccount", "PriorityClass", "RuntimeClass", "LimitRange", "StorageClass", "IngressClass"),
    *("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition", "ResourceQuota"),
    "Node",
}


def ask_server(
    server: Server,
    policies: Sequence[Document],
    cluster: Sequence[Document],
    requests: Sequence[Request],
    install: Callable[[], object] | None = None,
) -> list[Answer]:
    """The server's answer to each request, with these plain policies and bindings in force and `cluster` stored.

    Requests do not affect each other, and the server is left as it was. Raises SetUpError for an object of `policies`
    or `cluster` that the server refuses. `install`, if given, puts the policies on the server in its own way.
    """
    enforced = in_force(server.release, policies, cluster)
    existing = [document for document in (*cluster, *policies) if not is_policy_or_binding(document)]
    mutates = any(map(is_mutating, enforced))
    objects, before = Objects(server), server.storage.snapshot()

    def clean_up(marker: str) -> None:
        server.storage.roll_back(before)
        markers.await_dropping(server, marker)

    try:
        staged = _set_up(server, objects, existing, requests)
        if install:
            install()
        else:
            _store_all(objects, enforced)
    except SetUpError:
        clean_up(markers.await_loading(server, objects, (), mutates))
        raise
    marker = markers.await_loading(server, objects, parameter_kinds(enforced), mutates)
    sender = Sender(server, enforced, _CACHED_KINDS | {kind for _, kind in parameter_kinds(enforced)})
    answers = sender.ask_all(staged)
    clean_up(marker)
    return answers


def in_force(release: Release, policies: Sequence[Document], cluster: Sequence[Document]) -> list[Document]:
    """The policies and bindings that an offline decision applies."""
    documents = filter(is_policy_or_binding, with_mutating_policies_of(cluster, policies, release))
    return [each for each in documents if not (is_mutating(each) and without_mutation(release))]


def parameter_kinds(policies: Iterable[Document]) -> set[tuple[str, str]]:
    """The apiVersion and kind of each policy's parameters."""
    kinds = [(each.value.get("spec") or {}).get("paramKind") for each in policies if is_policy_or_binding(each)]
    return {(kind["apiVersion"], kind["kind"]) for kind in kinds if kind}


def _set_up(
    server: Server, objects: Objects, existing: Sequence[Document], requests: Sequence[Request]
) -> list[Staged | Answer]:
    catalog = Catalog(server.release, existing)

    def store(kinds: Container[str]) -> None:
        if chosen := [document for document in existing if document.value["kind"] in kinds]:
            _store_all(objects, chosen)
            time.sleep(CACHE_LAG)

    # First what others depend on. Namespaces come last: until then they are permissive.
    store({"CustomResourceDefinition"})
    store(_CACHED_KINDS - {"CustomResourceDefinition", "Namespace"})
    # An APIService would have the server call out.
    store({document.value["kind"] for document in existing} - _CACHED_KINDS - {"APIService"})
    aggregate_roles(server)
    staged: list[Staged | Answer] = []
    for request in requests:
        try:
            staged.append(stage(server, objects, _with_target(request, catalog)))
        except RefusalError as refusal:
            staged.append(Answer("invalid", message=str(refusal)))
    for name in objects.namespaces:
        objects.store({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    store({"Namespace"})
    return staged


def _with_target(request: Request, catalog: Catalog) -> Request:
    """The request with its resource, subresource and operation spelled out, where its body implies them.

    A workload that stands for its Scale becomes one.
    """
    try:
        target = find_target(request, catalog, ())
    except InputError as error:
        raise RefusalError(error.diagnostics[0].message) from None
    if target.subresource == "scale" and (body := request.object) and body.value["kind"] != "Scale":
        scale = scale_of(Preparer(catalog).stored(body), target.resource)
        named = {name: value for name, value in metadata_of(body.value).items() if name in ("name", "namespace")}
        request = request._replace(object=body.with_value(scale | {"metadata": named}))
    resource = f"{target.resource.api_version}/{target.resource.plural}"
    return request._replace(operation=target.operation, resource=resource, subresource=target.subresource)


def _store_all(objects: Objects, documents: Iterable[Document]) -> None:
    problems = []
    for document in documents:
        try:
            objects.store(document.value)
        except RefusalError as refusal:
            message = f"the server refuses this {document.value['kind']}: {refusal}"
            problems.append(Diagnostic("refused-by-server", message, document.position()))
    if problems:
        raise SetUpError(*problems)
