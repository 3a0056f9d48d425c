"""ClusterTemplate: a copy in each namespace, a policy that guards the copies, and one for the pods that use them."""

from __future__ import annotations

from vapc.kube.selectors import Selector
from vapc.lowering.builder import NAMESPACE_NAME_LABEL, PolicyBuilder, namespace_selector
from vapc.lowering.claim_template import convert_template
from vapc.lowering.context import Context
from vapc.lowering.controllers import controller_users
from vapc.lowering.devices import device_api, pod_spec_rules
from vapc.source import Object
from vapc.spec import Model, validate
from vapc.spec.cluster_template import ClusterTemplate
from vapc.spec.names import NamespaceName


class _NamespaceMetadata(Model, extra="ignore"):
    name: NamespaceName
    labels: dict[str, str] | None = None
    deletion_timestamp: str | None = None


class _Namespace(Model, extra="ignore"):
    metadata: _NamespaceMetadata


def lower(context: Context[ClusterTemplate]) -> list[Object]:
    api = device_api(context)
    if api is None:
        return []
    name = f"cluster-{context.name}"
    namespaces = _namespaces(context)
    template = convert_template(context, api)
    copies = [
        {
            "apiVersion": api.api_version,
            "kind": "ResourceClaimTemplate",
            "metadata": context.metadata(name, namespace=namespace),
            "spec": template,
        }
        for namespace in namespaces
    ]

    rule = api.rule(["resourceclaimtemplates"], ["CREATE", "UPDATE", "DELETE"])
    guard = PolicyBuilder(context, "copies", [rule], in_every_namespace=True)
    cleaners = controller_users("namespace-controller", "generic-garbage-collector")
    guard.render("cluster-template/copies.cel.j2", name=name, cleaners=cleaners)
    references = PolicyBuilder(context, "references", pod_spec_rules(), in_every_namespace=True)
    references.render("cluster-template/references.cel.j2", name=name, namespaces=namespaces)
    # The copies come first, so that a pod which the policy admits finds one.
    return [*copies, *guard.manifests(), *references.manifests()]


def _namespaces(context: Context[ClusterTemplate]) -> list[str]:
    """The namespaces that get a copy. One that is named, but not given with --cluster, has only its name label."""
    scope = context.model.spec.namespaces
    known = _known_namespaces(context)
    names = scope.names if scope and scope.names else None
    if not known and (names is None or (scope and scope.selector)):
        hint = "give only namespaces.names, or pass --cluster with the output of `kubectl get namespaces -o yaml`"
        message = "choosing the namespaces that get a copy needs the cluster's Namespaces"
        context.error("needs-cluster", message, ("spec", "namespaces"), hint, key=True)
        return []
    selector = Selector.parse(namespace_selector(scope))
    # The server refuses to create anything in a namespace that is being deleted.
    candidates = names or [name for name, metadata in known.items() if not metadata.deletion_timestamp]
    labels = {name: metadata.labels or {} for name, metadata in known.items()}
    chosen = {name for name in candidates if selector.matches(labels.get(name, {}) | {NAMESPACE_NAME_LABEL: name})}
    if not chosen:
        hint = "check the selector and `exclude` against the Namespaces given with --cluster"
        context.error("no-effect", "no namespace would get a copy", ("spec", "namespaces"), hint, key=True)
    return sorted(chosen)


def _known_namespaces(context: Context[ClusterTemplate]) -> dict[str, _NamespaceMetadata]:
    known = {}
    for document in context.cluster:
        if (document.value.get("apiVersion"), document.value.get("kind")) == ("v1", "Namespace"):
            metadata = validate(document, _Namespace).metadata
            known[metadata.name] = metadata
    return known
