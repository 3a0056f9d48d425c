"""What the policies can ask about a request, for a caller that knows only part of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from vapc.admission.policies import Binding, Policy
from vapc.admission.resource_rules import MatchResources
from vapc.admission.targets import is_exempt
from vapc.kube.catalog import Resource
from vapc.kube.selectors import Selector

_NAME_LABEL = "kubernetes.io/metadata.name"
_INPUTS = re.compile(r"\b(?:object|oldObject|namespaceObject|authorizer)\b")
_OBJECTS = ("object", "oldObject")


class Interest(NamedTuple):
    """A policy, under one binding, that may match some request to a resource."""

    namespaces: Selector
    reads: frozenset[str]
    """Those of `object`, `oldObject`, `namespaceObject` and `authorizer` on which its answer can depend."""

    def may_cover(self, namespace: str, labels: Mapping[str, str] | None) -> bool:
        """`labels` is None if only the namespace's name is known."""
        if labels is not None:
            return self.namespaces.matches(labels)
        by_name = (each for each in self.namespaces.requirements if each.key == _NAME_LABEL)
        return all(each.matches({_NAME_LABEL: namespace}) for each in by_name)


def inputs_of(policy: Policy) -> set[str]:
    """Found in the text, so a mention in a string or a comment counts too."""
    return {name for each in policy.expressions() for name in _INPUTS.findall(each.rule.expression)}


def interests_in(
    versions: Sequence[Resource], subresource: str, operation: str, pairs: Iterable[tuple[Policy, Binding]]
) -> list[Interest]:
    """`versions` has the resource that is asked for, and then its equivalents. No policy that can match is left out."""
    resource, found = versions[0], []
    for policy, binding in () if is_exempt(resource) else pairs:
        matches = (policy.match, binding.match)
        if not all(_may_match(each, versions, subresource, operation) for each in matches):
            continue
        reads = inputs_of(policy)
        if any(each.object_selector.requirements for each in matches):
            reads.update(_OBJECTS)
        requirements = tuple(each for match in matches for each in match.namespace_selector.requirements)
        if any(each.key != _NAME_LABEL for each in requirements):
            reads.update(_OBJECTS if resource.kind == "Namespace" else ["namespaceObject"])
        found.append(Interest(Selector(requirements if resource.namespaced else ()), frozenset(reads)))
    return found


def _may_match(match: MatchResources, versions: Sequence[Resource], subresource: str, operation: str) -> bool:
    if any(not (rule.names or any(rule.misses(versions[0], subresource, operation))) for rule in match.exclusions):
        return False
    # A kind with no CRD at hand may have any other version.
    return not match.rules or any(
        all(field == "apiVersions" for field, _, _ in rule.misses(each, subresource, operation))
        for rule in match.rules
        for each in versions
    )
