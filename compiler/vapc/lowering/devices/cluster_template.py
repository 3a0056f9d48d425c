"""ClusterTemplate: a copy in each namespace, a policy that guards the copies, and one for the pods that use them."""

from __future__ import annotations

from vapc.diagnostics import did_you_mean
from vapc.kube.prepare import Preparer
from vapc.kube.selectors import Selector, labels_of
from vapc.lowering.context import Context
from vapc.lowering.devices.api import common_api, device_apis, pod_spec_rules
from vapc.lowering.devices.claim_template import convert_template
from vapc.lowering.devices.controllers import controller_users
from vapc.lowering.emit.builder import PolicyBuilder
from vapc.lowering.emit.selectors import NAMESPACE_NAME_LABEL, has_name, namespace_selector
from vapc.source import Object
from vapc.spec.cluster_template import ClusterTemplate
from vapc.spec.common import Namespaces

_NAMESPACES = ("spec", "namespaces")
# Lets kubectl apply and prune the policies apart from the copies, which it cannot update.
_COPY_LABEL = {"vapc/copy": "true"}
_ARGO_OPTIONS, _FLUX_FORCE = "argocd.argoproj.io/sync-options", "kustomize.toolkit.fluxcd.io/force"


def lower(context: Context[ClusterTemplate]) -> list[Object]:
    apis = device_apis(context)
    if apis is None:
        return []
    hint = "compile this spec for each release apart, and apply the later output as soon as the cluster is upgraded"
    api = common_api(context, apis, "the copies of a ClusterTemplate are written in", ("kind",), hint)
    name = f"cluster-{context.name}"
    namespaces = _namespaces(context)
    template = convert_template(context, api)
    copies = [
        {
            "apiVersion": api.api_version,
            "kind": "ResourceClaimTemplate",
            "metadata": _copy_metadata(context, name, namespace),
            "spec": template,
        }
        for namespace in namespaces
    ]

    rule = apis.rule(["resourceclaimtemplates"], ["CREATE", "UPDATE", "DELETE"])
    guard = PolicyBuilder(context, "copies", [rule], in_every_namespace=True)
    cleaners = controller_users("namespace-controller", "generic-garbage-collector")
    guard.render("cluster-template/copies.cel.j2", name=name, cleaners=cleaners)
    references = PolicyBuilder(context, "references", pod_spec_rules(), in_every_namespace=True)
    references.render("cluster-template/references.cel.j2", name=name, namespaces=namespaces)
    # The copies come first, so that a pod which the policy admits finds one.
    return [*copies, *guard.manifests(), *references.manifests()]


def _copy_metadata(context: Context[ClusterTemplate], name: str, namespace: str) -> Object:
    annotations = {}
    if context.model.spec.on_change == "replace":
        own = [each.strip() for each in context.model.metadata.annotations.get(_ARGO_OPTIONS, "").split(",")]
        options = [each for each in own if each and not each.startswith(("Force=", "Replace="))]
        annotations = {_ARGO_OPTIONS: ",".join([*options, "Force=true", "Replace=true"]), _FLUX_FORCE: "enabled"}
    metadata = context.metadata(name, annotations, namespace)
    return metadata | {"labels": metadata["labels"] | _COPY_LABEL}


def _namespaces(context: Context[ClusterTemplate]) -> list[str]:
    """The namespaces that get a copy. One that is named, but not given with --cluster, has only its name label."""
    scope = context.model.spec.namespaces or Namespaces()
    known = _known_namespaces(context)
    named = [name for name in scope.names or () if "*" not in name]
    if not known and (scope.selector or named != scope.names):
        hint = "give only exact namespaces.names, or pass --cluster with the output of `kubectl get namespaces -o yaml`"
        message = "choosing the namespaces that get a copy needs the cluster's Namespaces"
        context.error("needs-cluster", message, _NAMESPACES, hint, key=True)
        return []
    selector = Selector.parse(namespace_selector(scope))
    # The server refuses to create anything in a namespace that is being deleted.
    candidates = [*named, *(name for name, each in known.items() if "deletionTimestamp" not in each["metadata"])]
    labels = {name: labels_of(known[name]) if name in known else {NAMESPACE_NAME_LABEL: name} for name in candidates}
    chosen = {name for name in candidates if has_name(scope, name) and selector.matches(labels[name])}
    for index, name in enumerate(scope.names or ()):
        if name in named and name not in known and name not in chosen and has_name(scope, name):
            message = f"{name} gets no copy: it is not given with --cluster, so the selector sees no labels on it"
            context.warn("unknown-namespace", message, (*_NAMESPACES, "names", index), did_you_mean(name, known))
    if not chosen:
        hint = "check the selector and `exclude` against the Namespaces given with --cluster"
        context.error("no-effect", "no namespace would get a copy", _NAMESPACES, hint, key=True)
    return sorted(chosen)


def _known_namespaces(context: Context[ClusterTemplate]) -> dict[str, Object]:
    preparer = Preparer(context.catalog)
    documents = [
        each for each in context.cluster if (each.value["apiVersion"], each.value["kind"]) == ("v1", "Namespace")
    ]
    return {name: each for each in map(preparer.stored, documents) if (name := each["metadata"].get("name"))}
