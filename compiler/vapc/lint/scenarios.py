"""What is settled about a request by its resource and operation alone, and by who is known to send it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from vapc.kube.catalog import Catalog, split_api_version
from vapc.kube.schema import Schema
from vapc.lint.knowledge import Facts, Identity, Known, Place, presence
from vapc.lint.targets import Target

_NULL = Known(None)


class Scenario(NamedTuple):
    target: Target
    roots: Mapping[str, Known]
    constants: Mapping[Identity, Any]
    facts: Facts
    absent: frozenset[Identity]

    def with_facts(self, *present: Identity) -> Scenario:
        return self._replace(facts=self.facts.union(*map(presence, present)))

    def with_constants(self, constants: Mapping[Identity, Any]) -> Scenario:
        return self._replace(constants={**self.constants, **constants})

    def sent_by(self, controller: str) -> Scenario:
        groups = ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"]
        user = {"username": f"system:serviceaccount:kube-system:{controller}", "groups": groups}
        return self.with_constants({("request", "userInfo", field): value for field, value in user.items()})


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
            ("request", "resource", "group"): resource.group,
            ("request", "resource", "version"): resource.version,
            ("object", "apiVersion"): api_version,
            ("oldObject", "apiVersion"): api_version,
        }
    subresource_fields: list[Identity] = [("request", "subResource"), ("request", "requestSubResource")]
    constants |= dict.fromkeys(subresource_fields, subresource) if subresource else {}
    absent = [] if subresource else subresource_fields
    # The server labels each namespace with its name.
    present: list[Identity] = [("namespaceObject", "metadata", "labels", "kubernetes.io/metadata.name")]
    present.append(("namespaceObject", "status", "phase"))
    for name in ("object", "oldObject"):
        present += [(name, "metadata", field) for field in ("uid", "creationTimestamp")]
        present += [(name, "metadata", "labels", "kubernetes.io/metadata.name")] if kind == "Namespace" else []
        (present if resource.namespaced else absent).append((name, "metadata", "namespace"))
    if not resource.namespaced and resource.kind != "Namespace":
        absent.append(("request", "namespace"))
    return Scenario(target, roots, constants, frozenset(), frozenset(absent)).with_facts(*present)
