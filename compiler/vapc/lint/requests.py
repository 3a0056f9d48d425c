"""The kinds of request that a policy can be given."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from vapc.admission.policies import Binding, Policy
from vapc.admission.resource_rules import ResourceRule
from vapc.admission.unknown_kinds import open_resource
from vapc.kube.catalog import Catalog, Resource
from vapc.source import FieldPath

_WRITES = ("CREATE", "UPDATE", "DELETE")


class MatchedRequest(NamedTuple):
    resource: Resource
    subresource: str
    operation: str
    rule: ResourceRule
    is_known: bool = True
    """False for a stand-in for the kinds whose schemas are not at hand."""

    @property
    def key(self) -> tuple[Resource, str, str]:
        return self.resource, self.subresource, self.operation

    @property
    def has_guessed_scope(self) -> bool:
        return not self.is_known and self.rule.scope == "*" and not is_for_everything(self.rule)

    @property
    def has_another_body(self) -> bool:
        """Whether what is sent is not the object, but such as a Scale or the options of an exec."""
        body = self.resource.subresources.get(self.subresource)
        return body is not None and body.kind != self.resource.kind

    def entry(self, field: str) -> FieldPath:
        """The item of the rule's `resources` or `operations` that names this, or else the first."""
        listed, name = (
            (self.rule.resources, str(self)) if field == "resources" else (self.rule.operations, self.operation)
        )
        return (*self.rule.path, field, listed.index(name) if name in listed else 0)

    def __str__(self) -> str:
        if self.resource.plural == "*":
            return f"{'namespaced' if self.resource.namespaced else 'cluster-scoped'} resources"
        return f"{self.resource.plural}/{self.subresource}".rstrip("/")


def matched_requests(
    policy: Policy, bindings: Sequence[Binding], catalog: Catalog, words: Collection[str]
) -> list[MatchedRequest]:
    """`words` are the strings in the policy's expressions: of a rule for everything, only the kinds they name count."""
    narrowed = [rule for each in bindings for rule in each.match.rules]
    naming = [rule for rule in narrowed if not is_for_everything(rule)]
    requests = []
    for rule in policy.match.rules:
        for request in known_requests(rule, catalog):
            is_named = (
                request.resource.kind in words or request.resource.plural in words or is_taken_by(naming, request)
            )
            if (is_named or not is_for_everything(rule)) and _is_in_force(request, policy, bindings):
                requests.append(request)
        requests += (each for each in _stand_ins(rule, catalog, words) if _may_be_bound(each, bindings, catalog))
    return requests


def known_requests(rule: ResourceRule, catalog: Catalog) -> Iterator[MatchedRequest]:
    for resource in resources_in_groups(rule, catalog):
        if "*" in rule.versions and needs_enabling(resource, catalog):
            continue
        operations = {"": resource.operations} | {name: each.operations for name, each in resource.subresources.items()}
        for subresource, possible in operations.items():
            requests = (MatchedRequest(resource, subresource, operation, rule) for operation in possible)
            yield from (request for request in requests if _takes(rule, request))


def connections(rule: ResourceRule, catalog: Catalog) -> list[str]:
    """The subresources of the rule's resources that take CONNECT, with pods/exec first."""
    below = [f"{entry}/*" for entry in rule.resources if "/" not in entry]
    requests = known_requests(rule._replace(resources=below, versions=["*"], operations=["CONNECT"]), catalog)
    return sorted({str(each) for each in requests}, key=lambda name: (name != "pods/exec", name[:4] != "pods", name))


def resources_in_groups(rule: ResourceRule, catalog: Catalog) -> list[Resource]:
    return [resource for resource in catalog.resources() if "*" in rule.groups or resource.group in rule.groups]


def needs_enabling(resource: Resource, catalog: Catalog) -> bool:
    """Whether a stock server serves this kind, but in other versions only."""
    return not resource.served_by_default and any(other.served_by_default for other in catalog.equivalents(resource))


def may_be_custom(group: str, catalog: Catalog) -> bool:
    """Whether a CRD that is not at hand could add resources to this group."""
    is_built_in = any(resource.group == group and not resource.crd for resource in catalog.resources())
    return group == "*" or ("." in group and not is_built_in)


def is_taken_by(rules: Sequence[ResourceRule], request: MatchedRequest) -> bool:
    """In any version, since the server converts."""
    return any(_takes(rule._replace(versions=["*"]), request) for rule in rules)


def _takes(rule: ResourceRule, request: MatchedRequest) -> bool:
    return next(rule.misses(request.resource, request.subresource, request.operation), None) is None


def is_for_everything(rule: ResourceRule) -> bool:
    return "*" in rule.groups and any(entry.startswith("*") for entry in rule.resources)


def _may_be_bound(stand_in: MatchedRequest, bindings: Sequence[Binding], catalog: Catalog) -> bool:
    if not bindings or not all(binding.match.rules for binding in bindings):
        return True
    bound = (each for binding in bindings for rule in binding.match.rules for each in _stand_ins(rule, catalog, ()))
    return any(
        each.operation == stand_in.operation and each.resource.namespaced == stand_in.resource.namespaced
        for each in bound
    )


def _is_in_force(request: MatchedRequest, policy: Policy, bindings: Sequence[Binding]) -> bool:
    if is_taken_by([rule for rule in policy.match.exclusions if not rule.names], request):
        return False
    return not bindings or any(not each.match.rules or is_taken_by(each.match.rules, request) for each in bindings)


def _stand_ins(rule: ResourceRule, catalog: Catalog, words: Collection[str]) -> Iterator[MatchedRequest]:
    known = {resource.plural for resource in resources_in_groups(rule, catalog)}
    unknown = [entry for entry in rule.resources if entry.partition("/")[0] not in known]
    group = next((group for group in rule.groups if may_be_custom(group, catalog)), None)
    if group is None:
        return
    custom_kinds = {word for word in words if re.fullmatch("[A-Z][A-Za-z0-9]*[a-z][A-Za-z0-9]*", word)}
    kinds = ["CustomResource", *sorted(custom_kinds - {resource.kind for resource in catalog.resources()})]
    for entry in unknown:
        plural, _, subresource = entry.partition("/")
        # A custom resource is most often namespaced, but "everything" is sure to include some that are not.
        scopes = (True, False) if rule.scope == "*" and is_for_everything(rule) else (rule.scope != "Cluster",)
        for kind, namespaced in product(kinds, scopes):
            api_version = f"{group}/{next(iter(rule.versions), 'v1')}"
            resource = open_resource(api_version, kind, plural, namespaced, catalog.release)
            for operation in _WRITES if "*" in rule.operations else rule.operations:
                yield MatchedRequest(resource, subresource.strip("*"), operation, rule, is_known=False)
