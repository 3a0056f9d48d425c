"""A request as admission sees it, at any stage."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from vapc.admission.cluster import Cluster
from vapc.admission.request import Request
from vapc.admission.targets import RequestTarget, body_of
from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.kube.catalog import Catalog, Resource
from vapc.kube.selectors import labels_of
from vapc.source import Document, Object


class Attributes:
    """A request, decoded. `run_plugins` and `apply_strategy` take it on towards validating admission.

    With `is_prepared`, a server has taken the objects that far already.
    """

    __slots__ = ("cluster", "draft", "name", "namespace", "object", "old_object", "request", "target", "user")

    def __init__(self, request: Request, target: RequestTarget, cluster: Cluster, is_prepared: bool = False) -> None:
        self.request, self.target, self.cluster = request, target, cluster
        self.user = request.user.authenticated()
        self.draft = cluster.preparer.decode(
            _options(request.object) if request.object and target.operation == "CONNECT" else request.object,
            request.old_object,
            resource=None if target.guess else target.resource,
            subresource=target.subresource,
            namespace=request.namespace,
            is_prepared=is_prepared,
        )
        self.object: Object | None
        self.name = ""
        self._read_draft()

    def run_plugins(self) -> None:
        self.cluster.preparer.run_plugins(self.draft)

    def replace_object(self, obj: Object) -> None:
        """`obj` is the mutated object, in any version of its kind."""
        api_version, _ = self.target.body_kind(self.target.resource)
        if obj["apiVersion"] in (each.api_version for each in self.target.equivalents):
            obj = converted(obj, api_version, self.cluster.catalog, body_of(self.request))
        self.object = self.draft.object = obj

    def apply_strategy(self) -> None:
        self.cluster.preparer.apply_strategy(self.draft, self.user)
        self._read_draft()

    def _read_draft(self) -> None:
        request, target = self.request, self.target
        self.object, self.old_object = self.draft.object, self.draft.old_object
        metadata = (self.object or self.old_object or {}).get("metadata") or _written_metadata(body_of(request))
        self.name = "" if request.is_in_collection else self.name or metadata.get("name") or request.name
        self.namespace: str = ""
        if target.resource.namespaced:
            self.namespace = metadata.get("namespace") or request.namespace
        elif target.is_namespace:
            self.namespace = _written_metadata(body_of(request)).get("name") or ""
        elif target.guess:
            self.object, self.old_object = (
                each and _without_namespace(each) for each in (self.object, self.old_object)
            )

    @property
    def diagnostics(self) -> Sequence[Diagnostic]:
        """Notes and warnings about the request's objects."""
        found = self.draft.diagnostics
        if self.request.object and self.old_object:
            found = [*found, *_renamings(self.request.object, self.old_object)]
        if self.target.guess:
            body = body_of(self.request)
            found = [self.target.guess._replace(position=Position(body.file, body.line)), *found]
        return found

    def namespace_labels(self) -> Mapping[str, str] | None:
        """What a namespaceSelector tests, or None where it does not apply."""
        if self.target.is_namespace:
            is_written = self.object and not self.target.subresource
            return labels_of((self.object if is_written else self.old_object) or {})
        return labels_of(self.cluster.namespace(self.namespace)) if self.namespace else None

    def objects_as(self, resource: Resource) -> tuple[Object | None, Object | None]:
        """`object` and `oldObject` for a policy that matched the request as `resource`."""
        if resource is self.target.resource:
            return self.object, self.old_object
        api_version, _ = self.target.body_kind(resource)
        obj, old = (
            each and converted(each, api_version, self.cluster.catalog, body_of(self.request))
            for each in (self.object, self.old_object)
        )
        return obj, old


def converted(obj: Object, api_version: str, catalog: Catalog, origin: Document, is_stored: bool = False) -> Object:
    """Raises InputError where the conversion is not known: a policy must never see the wrong shape."""
    if obj["apiVersion"] == api_version:
        return obj
    from vapc.kube.conversion import UnknownConversionError, convert

    try:
        return convert(obj, api_version, catalog, is_stored)
    except UnknownConversionError as error:
        message = f"a policy needs this {obj['kind']} as {api_version}: {error}"
        is_known = catalog.find(api_version, obj["kind"])
        hint = f"write the object in {api_version}" if is_known else "give its CRD as part of the cluster"
        raise InputError(Diagnostic("unknown-conversion", message, origin.position(("apiVersion",)), hint)) from None


def _options(document: Document) -> Document:
    """The options of a CONNECT have no metadata, but a test may write some to name the target."""
    return document.with_value({key: value for key, value in document.value.items() if key != "metadata"})


def _renamings(document: Document, old: Object) -> Iterator[Diagnostic]:
    for field in ("name", "namespace"):
        new, was = _written_metadata(document).get(field), old["metadata"].get(field)
        if new and was and new != was:
            message = f'oldObject has the {field} "{was}", and no UPDATE can change it'
            position = document.position(("metadata", field))
            yield Diagnostic("renamed-object", message, position, f"give both objects one {field}", "warning")


def _without_namespace(obj: Object) -> Object:
    return obj | {"metadata": {key: value for key, value in obj["metadata"].items() if key != "namespace"}}


def _written_metadata(document: Document) -> Object:
    metadata = document.value.get("metadata")
    return metadata if isinstance(metadata, dict) else {}
