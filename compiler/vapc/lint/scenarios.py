"""What is settled about a request by its resource and operation alone, and by who is known to send it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from vapc.kube.catalog import Catalog, split_api_version
from vapc.kube.schema import Schema
from vapc.lint.knowledge import Facts, Identity, Known, Place, presence
from vapc.lint.targets import Target

NAME_LABEL = ("metadata", "labels", "kubernetes.io/metadata.name")
"""The server gives each namespace this label, and nobody can change it."""

_NULL = Known(None)
_GENERATION = ("metadata", "generation")
# What every object of a kind has, though its schema cannot say so.
_ALWAYS_SET: dict[str, list[tuple[str, ...]]] = {
    "Namespace": [NAME_LABEL],
    "PersistentVolumeClaim": [("spec", "resources", "requests", "storage")],
    **{kind: [_GENERATION] for kind in ("CronJob", "DaemonSet", "Deployment", "Job", "ReplicaSet", "StatefulSet")},
}


class Scenario(NamedTuple):
    target: Target
    roots: Mapping[str, Known]
    constants: Mapping[Identity, Any]
    facts: Facts
    absent: frozenset[Identity]

    def with_constants(self, constants: Iterable[tuple[Identity, Any]]) -> Scenario:
        return self._replace(constants={**self.constants, **dict(constants)})

    def sent_by(self, controller: str) -> Scenario:
        groups = ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"]
        user = {"username": f"system:serviceaccount:kube-system:{controller}", "groups": groups}
        return self.with_constants((("request", "userInfo", field), value) for field, value in user.items())


def root(name: str, schema: Schema | None) -> Known:
    return Known(places=(Place(schema, (name,)),), identity=(name,))


def scenario_of(target: Target, catalog: Catalog, params: Known) -> Scenario:
    resource, subresource, operation = target.resource, target.subresource, target.operation
    api_version, kind, schema = resource.api_version, resource.kind, resource.schema
    if (body := resource.subresources.get(subresource)) and body.kind != kind:
        api_version, kind = body.api_version, body.kind
        schema = catalog.body_schema(api_version, kind) or schema
    namespace = catalog.body_schema("v1", "Namespace")
    roots = {
        "object": _NULL if operation == "DELETE" else root("object", schema),
        "oldObject": root("oldObject", schema) if operation in ("UPDATE", "DELETE") else _NULL,
        "namespaceObject": root("namespaceObject", namespace) if resource.namespaced else _NULL,
        "request": root("request", None),
        "params": params,
    }
    constants: dict[Identity, Any] = {
        ("request", "operation"): operation,
        ("request", "kind", "kind"): kind,
        ("request", "requestKind", "kind"): kind,
        ("request", "resource", "resource"): resource.plural,
        ("request", "requestResource", "resource"): resource.plural,
        ("object", "kind"): kind,
        ("oldObject", "kind"): kind,
    }
    if target.is_known:
        group, version = split_api_version(api_version)
        constants |= {
            ("request", "kind", "group"): group,
            ("request", "kind", "version"): version,
            ("request", "requestKind", "group"): group,
            ("request", "resource", "group"): resource.group,
            ("request", "requestResource", "group"): resource.group,
            ("request", "resource", "version"): resource.version,
            ("object", "apiVersion"): api_version,
            ("oldObject", "apiVersion"): api_version,
        }
    subresource_fields: list[Identity] = [("request", "subResource"), ("request", "requestSubResource")]
    constants |= dict.fromkeys(subresource_fields, subresource) if subresource else {}
    absent = [] if subresource else subresource_fields
    present: list[Identity] = [("namespaceObject", *NAME_LABEL), ("namespaceObject", "status", "phase")]
    present.append(("oldObject", "metadata", "resourceVersion"))
    for name in ("object", "oldObject"):
        present += [(name, "metadata", field) for field in ("uid", "creationTimestamp")]
        present += [(name, *path) for path in _ALWAYS_SET.get(kind, ()) if not resource.crd]
        present += [(name, *_GENERATION)] if resource.crd and kind == resource.kind else []
        (present if resource.namespaced else absent).append((name, "metadata", "namespace"))
    if not resource.namespaced and resource.kind != "Namespace":
        absent.append(("request", "namespace"))
    return Scenario(target, roots, constants, frozenset().union(*map(presence, present)), frozenset(absent))
