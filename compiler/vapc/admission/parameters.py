"""Finds the objects that a binding's paramRef names."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.admission.attributes import converted
from vapc.admission.cluster import Cluster
from vapc.admission.policies import ParamRef, Policy
from vapc.admission.unknown_kinds import names_a_namespace
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import split_api_version
from vapc.kube.selectors import labels_of
from vapc.source import Document, Object


class ConfigurationError(Exception):
    """A policy or a binding cannot be applied. `str()` is the server's text."""


class Parameters:
    """The objects of one policy's paramKind."""

    def __init__(self, policy: Policy, param_kind: Object, cluster: Cluster) -> None:
        self._cluster = cluster
        self._api_version, self._kind = api_version, kind = param_kind["apiVersion"], param_kind["kind"]
        group, version = split_api_version(api_version)
        documents = cluster.of_kind(group, kind)
        resource = cluster.catalog.find(api_version, kind)
        self.error = ""
        """Why the server could not configure the policy, if it could not."""
        self.diagnostics: list[Diagnostic] = []
        self._by_namespace: dict[str, dict[str, Object]] = {}
        self._is_namespaced = resource.namespaced if resource else any(map(names_a_namespace, documents))
        if resource is None and (not documents or cluster.catalog.versions(group, kind)):
            self.error = f"failed to find resource referenced by paramKind: '{group}/{version}, Kind={kind}'"
            return
        if resource is None:
            # Objects of the kind exist, so a CRD serves it.
            message = f"no CRD for {api_version} {kind}: the parameters are taken as written"
            position = policy.document.position(("spec", "paramKind"))
            self.diagnostics.append(Diagnostic("missing-crd", message, position, severity="note"))
        for document in documents:
            self._add(document)
        cluster.watchers.append(self._follow)

    def _add(self, document: Document) -> None:
        _, stored, warnings = self._cluster.preparer.prepare(None, document)
        assert stored is not None
        self.diagnostics += warnings
        self._put(stored, document)

    def _put(self, stored: Object, origin: Document) -> None:
        obj = converted(stored, self._api_version, self._cluster.catalog, origin, is_stored=True)
        self._neighbours(obj)[obj["metadata"].get("name")] = obj

    def _neighbours(self, obj: Object) -> dict[str, Object]:
        namespace = obj["metadata"].get("namespace", "default") if self._is_namespaced else ""
        return self._by_namespace.setdefault(namespace, {})

    def _follow(self, obj: Object, exists: bool) -> None:
        groups = {split_api_version(each)[0] for each in (obj["apiVersion"], self._api_version)}
        if obj["kind"] == self._kind and len(groups) == 1:
            if exists:
                self._put(obj, Document.of(obj))
            else:
                self._neighbours(obj).pop(obj["metadata"].get("name"), None)

    def select(self, reference: ParamRef, request_namespace: str) -> Sequence[Object]:
        namespace = reference.namespace or request_namespace if self._is_namespaced else ""
        if self._is_namespaced and not namespace:
            raise ConfigurationError(
                "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources"
            )
        if reference.namespace and not self._is_namespaced:
            raise ConfigurationError("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
        objects = self._by_namespace.get(namespace, {})
        if not reference.name:
            found = [obj for obj in objects.values() if reference.selector.matches(labels_of(obj))]
        elif (self._api_version, self._kind) == ("v1", "Namespace"):
            found = [self._cluster.namespace(reference.name)]
        else:
            found = [objects[reference.name]] if reference.name in objects else []
        if reference.is_required and not found:
            raise ConfigurationError("no params found for policy binding with `Deny` parameterNotFoundAction")
        return found
