"""What is settled about a request by its resource and operation alone, and by who is known to send it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from vapc.kube.catalog import Catalog, Resource, split_api_version
from vapc.kube.schema import Schema
from vapc.presence.knowledge import UNKNOWN, Facts, Identity, Known, Place, presence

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
    resource: Resource
    roots: Mapping[str, Known]
    constants: Mapping[Identity, Any]
    facts: Facts
    absent: frozenset[Identity]
    is_wary: bool = False
    """Whether to doubt what only seldom fails: untyped content, and what a CRD requires of an object stored before."""
    unsure: frozenset[Identity] = frozenset()
    """What the schema promises, but the server has yet to fill in."""

    def before_validation(self) -> Scenario:
        """As a mutating policy sees it: a new object may not have its name yet."""
        if self.constants.get(("request", "operation")) != "CREATE":
            return self
        unsure = frozenset(("object", "metadata", field) for field in ("name", "uid", "generation"))
        return self._replace(facts=self.facts - unsure, unsure=unsure)

    def with_root(self, name: str, *schemas: Schema, is_list: bool = False) -> Scenario:
        """One more variable, such as `pod`. It has one of the schemas, or with `is_list` each of its items has."""
        value = Known(places=tuple(Place(schema, (name,)) for schema in schemas), identity=(name,))
        if is_list:
            items = Known(places=tuple(Place(schema, (name, None)) for schema in schemas))
            a_list = Schema({"type": "array"}, self.resource.release, name)
            value = Known(places=(Place(a_list, (name,)),), items=items, identity=(name,))
        return self._replace(roots={**self.roots, name: value})

    def root_places(self, name: str) -> tuple[Place, ...]:
        """Where the paths that start with this variable lead from: itself, or its items if it is a list."""
        value = self.roots.get(name, UNKNOWN)
        return (value.items or value).places

    def with_constants(self, constants: Iterable[tuple[Identity, Any]]) -> Scenario:
        return self._replace(constants={**self.constants, **dict(constants)})

    def sent_by(self, controller: str) -> Scenario:
        groups = ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"]
        user = {"username": f"system:serviceaccount:kube-system:{controller}", "groups": groups}
        return self.with_constants((("request", "userInfo", field), value) for field, value in user.items())


def root(name: str, schema: Schema | None) -> Known:
    return Known(places=(Place(schema, (name,)),), identity=(name,))


def scenario_of(
    resource: Resource,
    operation: str,
    catalog: Catalog,
    *,
    subresource: str | None = None,
    params: Known = _NULL,
    is_known: bool = True,
    is_wary: bool = False,
) -> Scenario:
    """A `subresource` of None stands for the object itself and every subresource whose body it is.

    `is_known` is False for a stand-in for kinds whose group and version are not settled.
    """
    api_version, kind, schema = resource.api_version, resource.kind, resource.schema
    if (body := resource.subresources.get(subresource or "")) and body.kind != kind:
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
    if is_known:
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
    absent = subresource_fields if subresource == "" else []
    present: list[Identity] = [("namespaceObject", *NAME_LABEL), ("namespaceObject", "status", "phase")]
    present.append(("oldObject", "metadata", "resourceVersion"))
    for name in ("object", "oldObject"):
        present += [(name, "metadata", field) for field in ("uid", "creationTimestamp")]
        present += [(name, *path) for path in _ALWAYS_SET.get(kind, ()) if not resource.crd]
        present += [(name, *_GENERATION)] if resource.crd and kind == resource.kind else []
        (present if resource.namespaced else absent).append((name, "metadata", "namespace"))
    if not resource.namespaced and resource.kind != "Namespace":
        absent.append(("request", "namespace"))
    facts = frozenset().union(*map(presence, present))
    return Scenario(resource, roots, constants, facts, frozenset(absent), is_wary)
