"""CRDs that make kube-controller-manager panic when it type-checks a policy that names them, bound or not.

They are kubernetes/kubernetes#135145 and #136472.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Resource
from vapc.lint.analysis import Analysis
from vapc.source import FieldPath

explain(
    "crashes-controller-manager",
    "A policy names a CRD whose schema crashes kube-controller-manager",
    reason="It type-checks every policy, and panics at a boolean `additionalProperties` or a root with no type.",
    advice="Change the schema, or check that your patch release has the fix.",
)


def type_checker_crashes(analysis: Analysis) -> Iterator[Diagnostic]:
    release = analysis.catalog.release
    for resource, path in _type_checked(analysis):
        schema = resource.schema.raw
        if not release.profile.type_checks_open_maps and (field := next(_open_maps(schema, resource.kind), None)):
            cause = f"{field} has a boolean for additionalProperties"
            hint = "in the CRD, write x-kubernetes-preserve-unknown-fields: true instead"
        elif not release.profile.type_checks_untyped_roots and "type" not in schema:
            cause = f"the schema of {resource.kind} has no type"
            hint = "in the CRD, give openAPIV3Schema type: object"
        else:
            continue
        message = f"{cause}, so this policy can crash kube-controller-manager {release}"
        where = analysis.spec.path_of(resource.kind, ("spec",)) if analysis.spec else path
        yield analysis.finding("crashes-controller-manager", where, message, hint)


def _type_checked(analysis: Analysis) -> Iterator[tuple[Resource, FieldPath]]:
    """The checker passes over wildcards and subresources."""
    custom = [resource for resource in analysis.catalog.resources() if resource.crd]
    for rule in analysis.policy.match.rules:
        for each in custom if "*" not in (*rule.groups, *rule.versions) else ():
            if each.group in rule.groups and each.version in rule.versions and each.plural in rule.resources:
                yield each, (*rule.path, "resources", rule.resources.index(each.plural))
    if analysis.param_resource in custom and analysis.param_resource:
        yield analysis.param_resource, ("spec", "paramKind")


def _open_maps(root: Mapping[str, Any], name: str) -> Iterator[str]:
    pending = [(root, name)]
    while pending:
        schema, name = pending.pop()
        values, items = schema.get("additionalProperties"), schema.get("items")
        if schema.get("type") == "array" and isinstance(items, dict):
            pending.append((items, f"{name}[*]"))
        elif schema.get("type") == "object" and isinstance(values, bool):
            yield name
        elif schema.get("type") == "object" and values is not None:
            pending.append((values, f"{name}[*]"))
        elif schema.get("type") == "object":
            pending += [(child, f"{name}.{field}") for field, child in reversed(schema.get("properties", {}).items())]
