"""The resources that one generated policy is about, and what a path means for them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from vapc.kube.catalog import Catalog, Resource
from vapc.kube.custom_resources import decode_custom
from vapc.kube.decoding import built_in_decoder
from vapc.kube.schema import Schema
from vapc.kube.subresources import only_subresources_write, scale_path, writers
from vapc.kube.workloads import CONTAINER_LISTS
from vapc.lowering.fields.paths import Field, Step, follow, resolve, root_field
from vapc.lowering.fields.shapes import Shape, shape_of
from vapc.lowering.resolve.kinds import CLAIM_SPECS, EVERY_KIND, Versions
from vapc.lowering.rules import Check
from vapc.spec import SpecError
from vapc.spec.common import LabelSelector, Subjects
from vapc.spec.paths import Segment

Path = tuple[str | None, ...]

# What a controller copies from a template's metadata to the pods that it makes.
_TEMPLATE_METADATA = ("labels", "annotations", "finalizers")
_PUBLIC_IN_A_SECRET = (("type",), ("immutable",), ("metadata", "name"), ("metadata", "labels"))
_SHOWN_OF_A_NAMESPACE = [("metadata", name) for name in ("name", *_TEMPLATE_METADATA)] + [("status", "phase")]
_ROOTS = {"pod": "AnyPod", "container": "AnyPod", "deviceRequest": "AnyClaim"}
_writers = cache(writers)


class NotInTemplateError(Exception):
    """The path names what a pod has but its template does not, such as its name."""


class Target:
    """One kind, or for AnyPod all the built-in kinds that hold a pod template. `suffix` ends the policy's name."""

    def __init__(self, suffix: str, kinds: Sequence[Versions], catalogs: Sequence[Catalog], connect: str = "") -> None:
        """`connect` is a subresource such as `exec`, whose options are then the object."""
        self.suffix, self.kinds, self.catalogs, self.connect = suffix, kinds, catalogs, connect
        self.resources = [kind.resources[0] for kind in kinds]
        first = self.resources[0]
        paths = {each.kind: catalogs[0].pod_path(each.group, each.kind) for each in self.resources if not connect}
        self.pod_paths = {kind: path for kind, path in paths.items() if path is not None}
        self.is_pod = (first.group, first.kind) == ("", "Pod") and not connect
        self.is_every_kind = first.kind == EVERY_KIND
        schemas = (resource.schema for kind in kinds for resource in kind.resources)
        self.object = root_field("object", kinds[0].shape if len(kinds) == 1 else shape_of(*schemas))
        self.claim_path = CLAIM_SPECS.get((first.group, first.kind))

    def _built_in(self, kind: str) -> Shape:
        return shape_of(*(catalog.versions("", kind)[0].schema for catalog in self.catalogs))

    @cached_property
    def pod_holder(self) -> Field:
        """Where the first kind keeps its pod."""
        return follow(root_field("object", self.kinds[0].shape), *self.pod_paths[self.resources[0].kind])

    @cached_property
    def pod(self) -> Field:
        shape = self.pod_holder.shape
        if shape.custom:
            shape = follow(root_field("object", self._built_in("PodTemplate")), "template").shape.also_as(shape)
        return root_field("pod", shape)

    @cached_property
    def container_lists(self) -> list[Field]:
        return [follow(self.pod, "spec", name) for name in CONTAINER_LISTS[: None if self.is_pod else -1]]

    @cached_property
    def container(self) -> Field:
        lists = self.container_lists
        each = Shape.union([field.child(None).shape for field in lists])
        return Field("container", shape_of(lists[0].shape.schema), (Step(None, each),))

    @cached_property
    def device_requests(self) -> Field:
        return follow(self.object, *(self.claim_path or ()), "devices", "requests")

    @cached_property
    def device_request(self) -> Field:
        """Its first `[*]` is each request, and its second each way in which that one can be met."""
        request = self.device_requests.child(None)
        names = request.shape.field_names
        ways = [request.child("exactly") if "exactly" in names else request]
        ways += [follow(request, "firstAvailable", None)] if "firstAvailable" in names else []
        ways += [request] if "exactly" in names and "deviceClassName" in names else []
        each = Shape.union([way.shape for way in ways])
        return Field("deviceRequest", self.device_requests.shape, (request.steps[-1], Step(None, each)))

    @cached_property
    def namespace(self) -> Field:
        return root_field("namespaceObject", self._built_in("Namespace"))

    @cached_property
    def request(self) -> Field:
        """The names that a request shows even if its object does not."""
        is_namespaced = self.resources[0].namespaced and not self.is_every_kind
        properties = {name: {"type": "string"} for name in ("name", "namespace")}
        raw = {"type": "object", "properties": properties, "required": ["namespace"] * is_namespaced}
        return Field("request", Shape([Schema(raw, self.catalogs[0].release, "request")]))

    def field(self, segments: Sequence[Segment]) -> Field:
        """What a path means here. Raises SpecError or NotInTemplateError."""
        head, *rest = segments
        has_root = bool(self.claim_path if head.name == "deviceRequest" else self.pod_paths) and head.name in _ROOTS
        if head.name is None or (head.name == "pod" and has_root and not rest):
            raise SpecError("this path names no field", hint="go on to a field, such as spec", code="invalid-path")
        if has_root:
            return self._under(head.name, rest)
        if head.name not in self.object.shape.field_names:
            if head.name == "namespaceObject":
                return self._in_namespace(rest)
            if head.name in _ROOTS:
                lacks = "device requests" if head.name == "deviceRequest" else "pod template"
                message = f"{self.object.shape.schema.name} has no {lacks}, so a path cannot start with {head.name}"
                hint = f"put this rule in a Policy for {_ROOTS[head.name]}"
                raise SpecError(message, hint=hint, code="unknown-field", offset=0, length=head.length)
        for kind in self.kinds:
            kind.check(segments)
        return self._hiding_secrets(resolve(self.object, segments), head)

    def _under(self, root: str, segments: Sequence[Segment]) -> Field:
        if root == "container":
            return resolve(self.container, segments)
        if root == "deviceRequest":
            is_name = [each.name for each in segments] == ["name"]
            return resolve(self.device_request.parent if is_name else self.device_request, segments)
        names = resolve(root_field("pod", self._built_in("Pod")), segments).names
        if names == ("metadata", "namespace"):
            return resolve(self.object, segments)
        if not (self.is_pod or is_in_template(names)):
            raise NotInTemplateError
        return resolve(self.pod, segments)

    def _in_namespace(self, segments: Sequence[Segment]) -> Field:
        field = resolve(self.namespace, segments)
        if field.names[:2] not in _SHOWN_OF_A_NAMESPACE:
            shown = ", ".join(".".join(path) for path in _SHOWN_OF_A_NAMESPACE)
            raise SpecError(f"a rule cannot read {field}", hint=f"it can read {shown}", code="unknown-field")
        return field

    def _hiding_secrets(self, field: Field, head: Segment) -> Field:
        if (self.resources[0].group, self.resources[0].kind) != ("", "Secret"):
            return field
        if head.name == "stringData":
            message = "the server moves stringData into data before any policy sees it"
            raise SpecError(message, hint="write data; its values are in base64", offset=0, length=head.length)
        return replace(field, secret=not any(field.names[: len(path)] == path for path in _PUBLIC_IN_A_SECRET))

    def spelt_out(self, field: Field) -> Iterator[Field]:
        """The field as paths from the object, in a target of one kind."""
        for path in self.paths_in(self.resources[0], field):
            # Ephemeral containers have a field that the others lack.
            with contextlib.suppress(SpecError):
                yield replace(follow(self.object, *path), secret=field.secret)

    def paths_in(self, resource: Resource, field: Field) -> list[Path]:
        """Where one of the resources keeps a field."""
        starts: list[Path] = [()] if field.root == "object" else []
        if field.root in ("pod", "container"):
            holders = [(*each.names, None) for each in self.container_lists] if field.root == "container" else [()]
            starts = [(*self.pod_paths[resource.kind], *holder) for holder in holders]
        elif field.root == "deviceRequest":
            ways: list[Path] = [("exactly",), ("firstAvailable", None), ()]
            starts = [(*self.device_requests.names, None, *way) for way in ways]
        return [(*start, *(step.glob or step.name for step in field.own_steps)) for start in starts]

    def stored(self, field: Field, value: Any) -> Any:
        """An object, list or map as the server would hold it in this field: with defaults, and without zeros."""
        resource = self.resources[0]
        for place in self.spelt_out(field) if isinstance(value, dict | list) and not self.connect else ():
            route = [
                step.name or (0 if each.parent.shape.form == "list" else "key")
                for each in place.prefixes
                for step in each.steps[-1:]
            ]
            whole: Any = value
            for step in reversed(route):
                whole = [whole] if step == 0 else {step: whole}
            is_custom = resource.crd or self.is_every_kind
            whole = (
                decode_custom(whole, resource.schema, [])
                if is_custom
                else built_in_decoder(resource.schema)(whole, (), [])
            )
            with contextlib.suppress(LookupError, TypeError):
                for step in route:
                    whole = whole[step]
                return whole
        return value

    def writers_of(self, fields: Sequence[Field]) -> dict[str, dict[str, bool]]:
        """By kind, the subresources that can write one of `fields`, and whether the body of each is the object."""
        found: dict[str, dict[str, bool]] = {resource.kind: {} for resource in self.resources}
        for kind in () if self.connect else self.kinds:
            # No kind lets more of its metadata through, or has more subresources for it.
            like = self.catalogs[0].versions("certificates.k8s.io", "CertificateSigningRequest")
            for resource in like if self.is_every_kind else kind.resources:
                paths = {_names(path) for field in fields for path in self.paths_in(resource, field)}
                names = sorted({name for path in paths for name in _writers(resource, path)})
                found[kind.resources[0].kind] |= {
                    name: resource.subresources[name].kind == resource.kind for name in names
                }
        return found

    def is_set_later(self, field: Field) -> bool:
        """Whether the server clears the field in a new object, as it does with most kinds' status."""
        first = self.resources[0]
        paths = [] if self.connect else self.paths_in(first, field)
        return bool(paths) and all(only_subresources_write(first, _names(path)) for path in paths)

    def replica_fields(self, versions: Sequence[Resource]) -> Iterator[tuple[Field, list[Resource]]]:
        """Each field that /scale writes in some of these versions of a kind, with those versions."""
        paths = [scale_path(resource, "specReplicasPath") for resource in versions]
        for path in dict.fromkeys(paths):
            # No rule can be about a field that the schema lacks.
            with contextlib.suppress(SpecError):
                field = follow(self.object, *path)
                yield field, [resource for resource, its_path in zip(versions, paths, strict=True) if its_path == path]


class RuleSet(NamedTuple):
    """All that a spec asks of each of its targets. The last four fields are as in a Policy's `match`."""

    checks: Mapping[Target, Sequence[Check]]
    operations: Sequence[str]
    selector: LabelSelector | None = None
    blind_scale: str | None = None
    callers: Subjects | None = None


def _names(path: Path) -> tuple[str, ...]:
    return tuple(name for name in path if name is not None)


def is_in_template(path: Sequence[str | None]) -> bool:
    """Whether a controller takes this field of a pod from its template."""
    return not path or path[0] == "spec" or (path[0] == "metadata" and {*path[1:2]} <= {*_TEMPLATE_METADATA})


def resource_name(resource: Resource) -> str:
    """As kubectl writes it in full: `pods`, `deployments.apps`."""
    return f"{resource.plural}.{resource.group}".rstrip(".")
