"""The resources that one generated policy is about, and what a path means for them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from vapc.kube.catalog import Catalog, Resource
from vapc.kube.subresources import only_subresources_write, scale_path, writers
from vapc.kube.workloads import CONTAINER_LISTS, WORKLOADS
from vapc.lowering.fields.kinds import Versions
from vapc.lowering.fields.paths import Field, Key, Segment, Step, resolve
from vapc.lowering.fields.shapes import Shape
from vapc.spec import SpecError

_POD_PATHS = {(workload.group, workload.kind): workload.pod_path for workload in WORKLOADS}
# What a controller copies from a template's metadata to the pods that it makes.
_TEMPLATE_METADATA = ("labels", "annotations", "finalizers")
_PUBLIC_IN_A_SECRET = (("type",), ("immutable",), ("metadata", "name"), ("metadata", "labels"))


class NotInTemplateError(Exception):
    """The path names what a pod has but its template does not, such as its name."""


class Target:
    """One kind, or for AnyPod all the kinds that hold a pod template. `suffix` ends the policy's name."""

    def __init__(self, suffix: str, kinds: Sequence[Versions], catalog: Catalog) -> None:
        self.suffix = suffix
        self.kinds = kinds
        self.resources = [kind.resources[0] for kind in kinds]
        self.pod_paths = {each.kind: _POD_PATHS[each.group, each.kind] for each in self.resources if _has_pod(each)}
        self.is_pod = list(self.pod_paths) == ["Pod"]
        shape = kinds[0].shape if len(kinds) == 1 else Shape([resource.schema for resource in self.resources])
        self.object = Field("object", shape)
        self._pod_resource = catalog.versions("", "Pod")[0]

    @property
    def pod(self) -> Field:
        if self.is_pod:
            return Field("pod", self.object.shape)
        path = self.pod_paths[self.resources[0].kind]
        return Field("pod", resolve(Field("object", self.kinds[0].shape), [*map(Segment, path)]).shape)

    @property
    def kinds_by_pod_path(self) -> list[tuple[tuple[str, ...], list[str]]]:
        """The commonest path comes last."""
        paths = dict.fromkeys(self.pod_paths.values())
        kinds = {path: [kind for kind, its_path in self.pod_paths.items() if its_path == path] for path in paths}
        return sorted(kinds.items(), key=lambda entry: len(entry[1]))

    @property
    def container_lists(self) -> list[Field]:
        return [self.pod.child("spec").child(name) for name in CONTAINER_LISTS[: None if self.is_pod else -1]]

    @property
    def container(self) -> Field:
        lists = self.container_lists
        each = Shape([field.child(None).shape.schema for field in lists])
        return Field("containers", Shape([lists[0].shape.schema]), (Step(None, each),))

    def field(self, segments: Sequence[Segment]) -> Field:
        """What a path means here. Raises SpecError or NotInTemplateError."""
        head, *rest = segments
        if head.name is None or (head.name == "pod" and self.pod_paths and not rest):
            raise SpecError("this path names no field", hint="go on to a field, such as spec", code="invalid-path")
        if head.name in ("pod", "container") and self.pod_paths:
            return self._in_pod(rest) if head.name == "pod" else resolve(self.container, rest)
        if head.name in ("pod", "container") and head.name not in self.object.shape.field_names:
            message = f"{self.resources[0].kind} has no pod template, so a path cannot start with {head.name}"
            hint = "put this rule in a Policy for AnyPod"
            raise SpecError(message, hint=hint, code="unknown-field", offset=0, length=head.length)
        for kind in self.kinds:
            resolve(Field("object", kind.shape), segments)
        field = resolve(self.object, segments)
        if (self.resources[0].group, self.resources[0].kind) != ("", "Secret"):
            return field
        if head.name == "stringData":
            message = "the server moves stringData into data before any policy sees it"
            raise SpecError(message, hint="write data; its values are in base64", offset=0, length=head.length)
        return field._replace(secret=not any(field.names[: len(path)] == path for path in _PUBLIC_IN_A_SECRET))

    def _in_pod(self, segments: Sequence[Segment]) -> Field:
        names = resolve(Field("pod", Shape([self._pod_resource.schema])), segments).names
        if names == ("metadata", "namespace"):
            return resolve(self.object, segments)
        if not (self.is_pod or is_in_template(names)):
            raise NotInTemplateError
        return resolve(self.pod, segments)

    def spelt_out(self, field: Field) -> Iterator[Field]:
        """The field without `pod.` or `container.`, in a target of one kind."""
        for path in self._keys_in(self.resources[0], field):
            # Ephemeral containers have a field that the others lack.
            with contextlib.suppress(SpecError):
                yield resolve(self.object, [*map(Segment, path)])._replace(secret=field.secret)

    def _keys_in(self, resource: Resource, field: Field) -> list[Key]:
        """Where one of the resources keeps a field."""
        if field.root == "object":
            return [field.key[1:]]
        holders = [each.names for each in self.container_lists] if field.root == "containers" else [()]
        return [(*self.pod_paths[resource.kind], *holder, *field.key[1:]) for holder in holders]

    def _paths_in(self, resource: Resource, field: Field) -> list[tuple[str, ...]]:
        return [tuple(name for name in key if name is not None) for key in self._keys_in(resource, field)]

    def subresources_by_kind(self, fields: Sequence[Field]) -> dict[str, list[str]]:
        """Those that can write one of `fields` and whose body is the object itself."""
        found: dict[str, set[str]] = {resource.kind: set() for resource in self.resources}
        for resource in (resource for kind in self.kinds for resource in kind.resources):
            names = (
                name for field in fields for path in self._paths_in(resource, field) for name in writers(resource, path)
            )
            found[resource.kind] |= {name for name in names if resource.subresources[name].kind == resource.kind}
        return {kind: sorted(names) for kind, names in found.items()}

    def is_set_later(self, field: Field) -> bool:
        """Whether the server clears the field in a new object, as it does with most kinds' status."""
        first = self.resources[0]
        return all(only_subresources_write(first, path) for path in self._paths_in(first, field))

    def replica_fields(self, versions: Sequence[Resource]) -> Iterator[tuple[Field, list[Resource]]]:
        """Each field that /scale writes in some of these versions of a kind, with those versions."""
        paths = [scale_path(resource, "specReplicasPath") for resource in versions]
        for path in dict.fromkeys(paths):
            # No rule can be about a field that the schema lacks.
            with contextlib.suppress(SpecError):
                field = resolve(self.object, [*map(Segment, path)])
                yield field, [resource for resource, its_path in zip(versions, paths, strict=True) if its_path == path]


def is_in_template(path: Sequence[str | None]) -> bool:
    """Whether a controller takes this field of a pod from its template."""
    return not path or path[0] == "spec" or (path[0] == "metadata" and {*path[1:2]} <= {*_TEMPLATE_METADATA})


def _has_pod(resource: Resource) -> bool:
    return (resource.group, resource.kind) in _POD_PATHS


def resource_name(resource: Resource) -> str:
    """As kubectl spells it in full: `pods`, `deployments.apps`."""
    return f"{resource.plural}.{resource.group}".rstrip(".")
