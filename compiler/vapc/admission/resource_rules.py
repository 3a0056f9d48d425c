"""A policy's matchConstraints, or a binding's matchResources, as data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vapc.kube.catalog import Resource
from vapc.kube.selectors import Selector
from vapc.source import FieldPath, Object


class ResourceRule(NamedTuple):
    """An item of resourceRules or excludeResourceRules, at `path` in its document."""

    groups: Sequence[str]
    versions: Sequence[str]
    resources: Sequence[str]
    operations: Sequence[str]
    names: Sequence[str]
    scope: str
    path: FieldPath

    @classmethod
    def parse(cls, rule: Object, path: FieldPath) -> ResourceRule:
        groups, versions, resources, operations, names = (
            rule.get(field) or () for field in ("apiGroups", "apiVersions", "resources", "operations", "resourceNames")
        )
        return cls(groups, versions, resources, operations, names, rule.get("scope", "*"), path)

    def covers(self, resource: Resource, subresource: str = "") -> bool:
        """Whether it names this version of the resource, for some operation."""
        return next(self.misses(resource, subresource), None) is None

    def misses(self, resource: Resource, subresource: str, operation: str = "") -> Iterator[tuple[str, str, str]]:
        """Each field that leaves the request out, with what the field lists and what the request has."""
        parts = (entry.partition("/") for entry in self.resources)
        if not any(name in ("*", resource.plural) and sub in ("*", subresource) for name, _, sub in parts):
            yield "resources", bracketed(self.resources), f"{resource.plural}/{subresource}".rstrip("/")
        for field, listed, value in (
            ("apiGroups", self.groups, resource.group),
            ("apiVersions", self.versions, resource.version),
            ("operations", self.operations if operation else "*", operation),
        ):
            if "*" not in listed and value not in listed:
                yield field, bracketed(listed), value
        if self.scope not in ("*", scope := "Namespaced" if resource.namespaced else "Cluster"):
            yield "scope", self.scope, scope


class MatchResources(NamedTuple):
    rules: Sequence[ResourceRule]
    exclusions: Sequence[ResourceRule]
    namespace_selector: Selector
    object_selector: Selector
    is_exact: bool

    @classmethod
    def parse(cls, match: Object, path: FieldPath) -> MatchResources:
        rules, exclusions = (
            [ResourceRule.parse(rule, (*path, field, index)) for index, rule in enumerate(match.get(field) or ())]
            for field in ("resourceRules", "excludeResourceRules")
        )
        namespaces, objects = (Selector.parse(match.get(field)) for field in ("namespaceSelector", "objectSelector"))
        return cls(rules, exclusions, namespaces, objects, match.get("matchPolicy") == "Exact")


def bracketed(values: Sequence[str]) -> str:
    return "[" + ", ".join(value or '""' for value in values) + "]"
