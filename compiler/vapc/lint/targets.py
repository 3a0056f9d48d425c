"""The kinds of request that a policy can be given."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from vapc.admission.matching import ResourceRule
from vapc.admission.policies import Binding, Policy
from vapc.admission.unknown_kinds import open_resource
from vapc.kube.catalog import Catalog, Resource

_WRITES = ("CREATE", "UPDATE", "DELETE")


class Target(NamedTuple):
    resource: Resource
    subresource: str
    operation: str
    rule: ResourceRule
    is_known: bool = True
    """False for a stand-in for the kinds whose schemas are not at hand."""

    @property
    def key(self) -> tuple[Resource, str, str]:
        return self.resource, self.subresource, self.operation

    def __str__(self) -> str:
        return f"{self.resource.plural}/{self.subresource}".rstrip("/")


def find_targets(policy: Policy, bindings: Sequence[Binding], catalog: Catalog, words: Collection[str]) -> list[Target]:
    """`words` are the strings in the policy's expressions: of a rule for everything, only the kinds they name count."""
    targets = []
    for rule in policy.match.rules:
        is_for_everything = "*" in rule.groups and any(entry.startswith("*") for entry in rule.resources)
        for target in known_targets(rule, catalog):
            is_named = not is_for_everything or target.resource.kind in words or target.resource.plural in words
            if is_named and _is_in_force(target, policy, bindings):
                targets.append(target)
        targets += _stand_ins(rule, catalog, words)
    return targets


def known_targets(rule: ResourceRule, catalog: Catalog) -> Iterator[Target]:
    for resource in resources_in_groups(rule, catalog):
        if "*" in rule.versions and needs_enabling(resource, catalog):
            continue
        operations = {"": resource.operations} | {name: each.operations for name, each in resource.subresources.items()}
        for subresource, possible in operations.items():
            targets = (Target(resource, subresource, operation, rule) for operation in possible)
            yield from (target for target in targets if _takes(rule, target))


def resources_in_groups(rule: ResourceRule, catalog: Catalog) -> list[Resource]:
    return [resource for resource in catalog.resources() if "*" in rule.groups or resource.group in rule.groups]


def needs_enabling(resource: Resource, catalog: Catalog) -> bool:
    """Whether a stock server serves this kind, but in other versions only."""
    return not resource.served_by_default and any(other.served_by_default for other in catalog.equivalents(resource))


def may_be_custom(group: str, catalog: Catalog) -> bool:
    """Whether a CRD that is not at hand could add resources to this group."""
    is_built_in = any(resource.group == group and not resource.crd for resource in catalog.resources())
    return group == "*" or ("." in group and not is_built_in)


def _takes(rule: ResourceRule, target: Target) -> bool:
    return next(rule.misses(target.resource, target.subresource, target.operation), None) is None


def _is_in_force(target: Target, policy: Policy, bindings: Sequence[Binding]) -> bool:
    def is_taken_by(rules: Sequence[ResourceRule]) -> bool:
        # Of another version too, since the server converts.
        return any(_takes(rule._replace(versions=["*"]), target) for rule in rules)

    if is_taken_by([rule for rule in policy.match.exclusions if not rule.names]):
        return False
    return not bindings or any(not each.match.rules or is_taken_by(each.match.rules) for each in bindings)


def _stand_ins(rule: ResourceRule, catalog: Catalog, words: Collection[str]) -> Iterator[Target]:
    known = {resource.plural for resource in resources_in_groups(rule, catalog)}
    unknown = [entry for entry in rule.resources if entry.partition("/")[0] not in known]
    group = next((group for group in rule.groups if may_be_custom(group, catalog)), None)
    if group is None:
        return
    custom_kinds = {word for word in words if re.fullmatch("[A-Z][A-Za-z0-9]*[a-z][A-Za-z0-9]*", word)}
    kinds = ["CustomResource", *sorted(custom_kinds - {resource.kind for resource in catalog.resources()})]
    for entry in unknown:
        plural, _, subresource = entry.partition("/")
        for kind in kinds:
            api_version = f"{group}/{next(iter(rule.versions), 'v1')}"
            resource = open_resource(api_version, kind, plural, rule.scope != "Cluster", catalog.release)
            for operation in _WRITES if "*" in rule.operations else rule.operations:
                yield Target(resource, subresource.strip("*"), operation, rule, is_known=False)
