"""Whether a policy's matchConstraints, or a binding's matchResources, take in a request."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vapc.admission.attributes import Attributes
from vapc.admission.resource_rules import MatchResources, ResourceRule, bracketed
from vapc.admission.targets import RequestTarget
from vapc.kube.catalog import Resource
from vapc.kube.selectors import labels_of


class Miss(NamedTuple):
    """The test that a request failed."""

    test: str
    detail: str


class Matcher:
    """MatchResources for one target. What depends only on the target is worked out once."""

    __slots__ = ("_exclusions", "_match", "_miss", "_rules", "_target", "always", "is_possible")

    def __init__(self, match: MatchResources, target: RequestTarget) -> None:
        self._match, self._target = match, target
        self._miss: Miss | None = None
        self._rules = self._applicable(match.rules)
        self._exclusions = self._applicable(match.exclusions)
        self.is_possible = bool(self._rules or not match.rules) and all(rule.names for rule, _ in self._exclusions)
        is_certain = self.is_possible and not (
            self._exclusions
            or match.namespace_selector.requirements
            or match.object_selector.requirements
            or any(rule.names for rule, _ in self._rules)
        )
        self.always = (self._rules[0][1] if self._rules else target.resource) if is_certain else None
        """What `match` returns, if that is the same for every request."""

    def match(self, request: Attributes) -> Resource | None:
        """The version of the resource that the policy is to see, if the request is matched."""
        if _first(self._exclusions, request.name) or self._unselected(request):
            return None
        if not self._match.rules:
            return self._target.resource
        found = _first(self._rules, request.name)
        return found[1] if found else None

    def explain(self, request: Attributes) -> Miss:
        """Why a request is not matched."""
        if self._match.rules and not self._rules:
            self._miss = self._miss or Miss("resourceRules", self._nearest_rule())
            return self._miss
        if self._match.rules and not _first(self._rules, request.name):
            names = [name for rule, _ in self._rules for name in rule.names]
            return Miss("resourceRules", f'resourceNames is {bracketed(names)}, and the request has "{request.name}"')
        if exclusion := _first(self._exclusions, request.name):
            return Miss("excludeResourceRules", f"excludeResourceRules[{exclusion[0].path[-1]}] covers the request")
        if self._unselected(request) == "namespaceSelector":
            labels = _labels(request.namespace_labels() or {})
            detail = f'namespace "{request.namespace}" has {labels}, which {self._match.namespace_selector} leaves out'
            return Miss("namespaceSelector", detail)
        labels = _labels(labels_of(request.object or request.old_object or {}))
        return Miss("objectSelector", f"the object has {labels}, which {self._match.object_selector} leaves out")

    def _applicable(self, rules: Sequence[ResourceRule]) -> list[tuple[ResourceRule, Resource]]:
        """In the server's order: the version that was requested, under any rule, comes before the others."""
        target = self._target
        pairs = [(rule, target.resource) for rule in rules]
        if not self._match.is_exact:
            pairs += [(rule, resource) for rule in rules for resource in target.equivalents]
        return [
            (rule, resource)
            for rule, resource in pairs
            if next(rule.misses(resource, target.subresource, target.operation), None) is None
        ]

    def _unselected(self, request: Attributes) -> str:
        """The selector that leaves the request out, if one does."""
        namespaces, objects = self._match.namespace_selector, self._match.object_selector
        if namespaces.requirements:
            labels = request.namespace_labels()
            if labels is not None and not namespaces.matches(labels):
                return "namespaceSelector"
        if not objects.requirements:
            return ""
        # The options of a CONNECT have no metadata, so not even DoesNotExist selects them.
        labelled = (obj for obj in (request.object, request.old_object) if obj and "metadata" in obj)
        return "" if any(objects.matches(labels_of(obj)) for obj in labelled) else "objectSelector"

    def _nearest_rule(self) -> str:
        target = self._target
        misses = [
            list(rule.misses(target.resource, target.subresource, target.operation)) for rule in self._match.rules
        ]
        index = min(range(len(misses)), key=lambda index: (misses[index][0][0] == "resources", len(misses[index])))
        field, listed, value = misses[index][0]
        if field == "resources" and len(misses) > 1:
            named = list(dict.fromkeys(name for rule in self._match.rules for name in rule.resources))
            return f'the rules name {bracketed(named)}, and the request is for "{value}"'
        exact = " (matchPolicy is Exact)" if field == "apiVersions" and self._match.is_exact else ""
        return f'resourceRules[{index}].{field} is {listed}, and the request has "{value}"{exact}'


def _first(pairs: Sequence[tuple[ResourceRule, Resource]], name: str) -> tuple[ResourceRule, Resource] | None:
    for pair in pairs:
        if not pair[0].names or name in pair[0].names:
            return pair
    return None


def _labels(labels: Mapping[str, str]) -> str:
    return "the labels " + ", ".join(f"{key}={value}" for key, value in labels.items()) if labels else "no labels"
