"""The resources of one release, and those that CustomResourceDefinitions add."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from vapc.diagnostics import Diagnostic, InputError, did_you_mean
from vapc.kube.schema import Schema
from vapc.kube.snapshots import read_snapshot
from vapc.kube.workloads import POD_PATHS, WORKLOADS, PodTemplate, Workload
from vapc.releases import Release

if TYPE_CHECKING:
    from vapc.source import Document, Object


class Subresource(NamedTuple):
    """The body of a request to a subresource, and the operations that admission sees there."""

    api_version: str
    kind: str
    operations: tuple[str, ...]


class Resource:
    """One version of one kind."""

    __slots__ = (
        "_definition",
        "_schema",
        "api_version",
        "crd",
        "group",
        "kind",
        "namespaced",
        "operations",
        "plural",
        "release",
        "served_by_default",
        "subresources",
        "version",
    )

    def __init__(self, entry: Mapping[str, Any], release: Release, crd: Object | None = None) -> None:
        self.api_version: str = entry["apiVersion"]
        self.group, self.version = split_api_version(self.api_version)
        self.kind: str = entry["kind"]
        self.plural: str = entry["plural"]
        self.namespaced: bool = entry["namespaced"]
        self.operations: tuple[str, ...] = tuple(entry["operations"])
        """Those of CREATE, UPDATE and DELETE that the resource itself takes."""
        self.served_by_default: bool = entry.get("stock", True)
        """False if the server needs --runtime-config or a feature gate for it."""
        self.subresources = {
            name: Subresource(api_version, kind, tuple(operations))
            for name, (api_version, kind, *operations) in entry.get("subresources", {}).items()
        }
        self.release = release
        self.crd = crd
        """The CustomResourceDefinition, or None for a built-in kind."""
        self._definition = entry["schema"]
        self._schema: Schema | None = None

    def __repr__(self) -> str:
        return f"Resource({self.api_version}/{self.plural})"

    @property
    def crd_version(self) -> Object:
        """This version's entry in the CustomResourceDefinition. Empty for a built-in kind."""
        versions = self.crd["spec"]["versions"] if self.crd else ()
        return next((entry for entry in versions if entry["name"] == self.version), {})

    @property
    def schema(self) -> Schema:
        if self._schema is None:
            self._schema = Schema({**self._definition, "namespaced": self.namespaced}, self.release, self.kind)
        return self._schema


def split_api_version(api_version: str) -> tuple[str, str]:
    """The group and the version. The core group is ""."""
    group, _, version = api_version.rpartition("/")
    return group, version


@cache
def _built_in(release: Release) -> tuple[Resource, ...]:
    return tuple(Resource(entry, release) for entry in read_snapshot(release, "resources")["resources"])


class Catalog:
    """Every resource that a release can serve, with or without extra flags: see `Resource.served_by_default`.

    Documents in `crds` that are not CustomResourceDefinitions are ignored; a malformed one raises InputError.
    """

    def __init__(
        self, release: Release, crds: Iterable[Document] = (), pod_templates: Sequence[PodTemplate] = ()
    ) -> None:
        self.release = release
        self._pod_templates = pod_templates
        self._by_kind: dict[tuple[str, str], Resource] = {}
        self._by_plural: dict[tuple[str, str, str], Resource] = {}
        self._versions: dict[tuple[str, str], list[Resource]] = {}
        self._add(_built_in(release))
        self._defined: dict[tuple[str, str], list[Resource]] = {}
        self._crds = list(filter(_is_crd, crds))
        # Of two definitions of one kind the later wins, as it would with kubectl apply.
        for document in reversed(self._crds):
            self._define(document)

    @cached_property
    def targets(self) -> tuple[Catalog, ...]:
        """The same cluster in each of `Release.targets`."""
        return tuple(
            self if each == self.release else Catalog(each, self._crds, self._pod_templates)
            for each in self.release.targets
        )

    @cached_property
    def workloads(self) -> tuple[Workload, ...]:
        """The built-in ones, then the project's own. Raises InputError if one of those does not fit its CRD."""
        return (*WORKLOADS, *map(self._custom_workload, self._pod_templates))

    def pod_path(self, group: str, kind: str) -> tuple[str, ...] | None:
        """What leads to the kind's pod, if it has one. Raises InputError as `workloads` does."""
        for template in self._pod_templates:
            if (template.group, template.kind) == (group, kind):
                return self._custom_workload(template).pod_path
        return POD_PATHS.get((group, kind))

    def _custom_workload(self, template: PodTemplate) -> Workload:
        """In the most preferred version that has the template."""
        group, kind, path, written = template
        if not (versions := self.versions(group, kind)):
            hint = did_you_mean(f"{group}/{kind}", map("/".join, self._defined)) or "list its file under `cluster`"
            message = f"no CustomResourceDefinition of {group}/{kind} was given, so its pods cannot be covered"
            raise InputError(Diagnostic("needs-cluster", message, written.position(key=True), hint))
        for resource in versions:
            if _may_have(resource.schema, (*path, "spec", "containers")):
                return Workload(group, kind, resource.plural, path, resource.version)
        message = f"{kind} has no {'.'.join(path)}.spec.containers"
        hint = "name the field that holds the pod's `metadata` and `spec`, such as spec.template"
        raise InputError(Diagnostic("unknown-field", message, written.position(), hint))

    def _define(self, crd: Document) -> None:
        from vapc.kube.crds import version_entries, version_priority

        versions = [Resource(entry, self.release, crd.value) for entry in version_entries(crd)]
        key = crd.value["spec"]["group"], crd.value["spec"]["names"]["kind"]
        if key not in self._versions and key not in self._defined:
            self._defined[key] = versions
            served = (each for each in versions if each.crd_version.get("served"))
            self._add(sorted(served, key=lambda each: version_priority(each.version)))

    def _add(self, resources: Iterable[Resource]) -> None:
        for resource in resources:
            self._by_kind[resource.api_version, resource.kind] = resource
            self._by_plural[resource.group, resource.version, resource.plural] = resource
            self._versions.setdefault((resource.group, resource.kind), []).append(resource)

    def find(self, api_version: str, kind: str) -> Resource | None:
        return self._by_kind.get((api_version, kind))

    def find_resource(self, group: str, version: str, plural: str) -> Resource | None:
        return self._by_plural.get((group, version, plural))

    def versions(self, group: str, kind: str) -> list[Resource]:
        """Each version of a kind, the preferred one first."""
        return list(self._versions.get((group, kind), ()))

    def equivalents(self, resource: Resource) -> list[Resource]:
        """The other resources that hold the same objects, which `matchPolicy: Equivalent` tries in this order.

        For a custom resource they include the versions that are not served.
        """
        if resource.crd:
            versions = self._defined.get((resource.group, resource.kind), [])
        else:
            groups = ("", "events.k8s.io") if resource.kind == "Event" else (resource.group,)
            versions = [other for group in groups for other in self.versions(group, resource.kind)]
        return [other for other in versions if other is not resource]

    def resources(self) -> list[Resource]:
        return list(self._by_kind.values())

    def body_schema(self, api_version: str, kind: str) -> Schema | None:
        """The schema of any kind, including those that are only a subresource's body: Scale, Eviction and so on."""
        if resource := self.find(api_version, kind):
            return resource.schema
        return _body_schema(self.release, f"{api_version}/{kind}")


@cache
def _body_schema(release: Release, name: str) -> Schema | None:
    type_name = read_snapshot(release, "resources")["bodies"].get(name)
    return Schema({"ref": type_name}, release) if type_name else None


def _may_have(schema: Schema, path: Sequence[str]) -> bool:
    if path and (inner := schema.properties.get(path[0]) or schema.values):
        return _may_have(inner, path[1:])
    return not path or schema.keeps_unknown_fields


def _is_crd(document: Document) -> bool:
    value = document.value
    return (
        isinstance(value, dict)
        and value.get("kind") == "CustomResourceDefinition"
        and value.get("apiVersion") == "apiextensions.k8s.io/v1"
    )
