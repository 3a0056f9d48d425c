"""What the policies want of each resource that the log names."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from vapc.admission import Admission
from vapc.admission.interests import Interest, interests_in
from vapc.admission.unknown_kinds import open_resource
from vapc.kube.catalog import Resource
from vapc.replay.events import Entry

_OF_CUSTOM_KINDS = ("scale", "status")


class Target(NamedTuple):
    """An operation on a resource or its subresource."""

    resource: Resource | None
    """None if the catalog lacks it."""
    body: tuple[str, str]
    """The apiVersion and kind of its objects. With no CRD at hand, the plural stands for the kind."""
    interests: list[Interest]


class Targets:
    def __init__(self, admission: Admission) -> None:
        self._catalog = admission.cluster.catalog
        self._pairs = [
            (policy, binding)
            for policy in admission.policies
            for binding in admission.bindings
            if binding.policy_name == policy.name and not (policy.is_mutating or binding.is_mutating)
        ]
        self._find = cache(self._find_anew)
        self.needs_old_objects = cache(self._needs_old_objects)

    def of(self, entry: Entry) -> Target:
        ref = entry.ref
        return self._find(entry.api_version, ref.resource, ref.subresource, entry.operation, bool(entry.key.namespace))

    def _find_anew(self, api_version: str, plural: str, subresource: str, operation: str, namespaced: bool) -> Target:
        group, _, version = api_version.rpartition("/")
        known = self._catalog.find_resource(group, version, plural)
        resource = known or open_resource(api_version, plural, plural, namespaced, self._catalog.release)
        body = resource.subresources.get(subresource) or resource
        versions = [resource, *self._catalog.equivalents(resource)]
        return Target(known, (body.api_version, body.kind), interests_in(versions, subresource, operation, self._pairs))

    def _needs_old_objects(self, group: str, plural: str) -> bool:
        versions = [each for each in self._catalog.resources() if (each.group, each.plural) == (group, plural)]
        subresources = {name for each in versions for name in each.subresources} if versions else _OF_CUSTOM_KINDS
        release = self._catalog.release
        versions = versions or [open_resource(f"{group}/v1", plural, plural, each, release) for each in (True, False)]
        return any(
            interests_in([resource], subresource, operation, self._pairs)
            for resource in versions
            for subresource, operation in (("", "DELETE"), *((name, "UPDATE") for name in ("", *subresources)))
        )
