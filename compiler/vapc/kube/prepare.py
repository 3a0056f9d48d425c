"""Turns what a client sends into what validating admission sees, in the server's steps:

decode and default (decoding.py, custom_resources.py), the mutating plugins (plugins.py), and the server's own metadata
(metadata.py) with the kind's strategy (strategies.py). Each step can be called alone. None changes a document's value.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vapc.diagnostics import Diagnostic, InputError
from vapc.kube import metadata, plugins
from vapc.kube.catalog import Catalog, Resource
from vapc.kube.custom_resources import decode_custom, decode_schemaless, through_storage
from vapc.kube.decoding import built_in_decoder
from vapc.kube.kind_strategies import Requester, Write, complete_job, give_initial_status
from vapc.kube.problems import Problem, diagnose
from vapc.kube.strategies import prepare_for_create, prepare_for_update, through_subresource, with_written_status
from vapc.source import Document, Object

# The server acts on these bodies as they come, with no uid or time of creation.
_NEVER_STAMPED = (("v1", "Binding"), ("policy/v1", "Eviction"))
# The commonest large objects, which are not worth decoding again.
_READ_BACK_AS_THEY_ARE = ("CronJob", "DaemonSet", "Deployment", "Pod", "ReplicaSet")


class Prepared(NamedTuple):
    """`object` and `oldObject`, with warnings such as unknown fields. Neither object may be changed."""

    object: Object | None
    old_object: Object | None
    diagnostics: Sequence[Diagnostic] = ()


class Draft:
    """A request's objects on their way through the steps. Each step may change `object` in place, or replace it."""

    __slots__ = ("_document", "object", "old_diagnostics", "old_object", "problems", "resource", "subresource")

    def __init__(self, document: Document | None, subresource: str) -> None:
        self._document, self.subresource = document, subresource
        self.old_diagnostics: list[Diagnostic] = []
        self.object: Object | None = None
        self.old_object: Object | None = None
        self.resource: Resource | None = None
        """That of the object's own kind, if the catalog has it."""
        self.problems: list[Problem] = []

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Warnings so far, such as unknown fields."""
        if not (self.problems and self._document):
            return self.old_diagnostics
        return self.old_diagnostics + diagnose(list(dict.fromkeys(self.problems)), self._document)

    def to_be_stored(self) -> Object | None:
        """The object, unless it is a body that the server acts on as it comes."""
        obj = self.object
        if obj is None or "metadata" not in obj or self.subresource == "scale":
            return None
        return None if (obj["apiVersion"], obj["kind"]) in _NEVER_STAMPED else obj


class Preparer:
    """`cluster` holds what exists already. The admission plugins read LimitRanges, PriorityClasses and so on there."""

    def __init__(self, catalog: Catalog, cluster: Iterable[Document] = ()) -> None:
        self.catalog = catalog
        self._existing: dict[tuple[str, str], dict[str, Object]] = {}
        looked_up = plugins.looked_up(catalog.release)
        for document in cluster:
            if _type_of(document) in looked_up:
                obj = self.stored(document)
                if name := obj["metadata"].get("name"):
                    self._existing.setdefault((obj["kind"], obj["metadata"].get("namespace", "")), {})[name] = obj

    def prepare(
        self,
        document: Document | None,
        old: Document | None = None,
        *,
        resource: Resource | None = None,
        subresource: str = "",
        namespace: str = "default",
        user: Requester | None = None,
    ) -> Prepared:
        """All the steps, for a cluster with no mutating policy."""
        draft = self.decode(document, old, resource=resource, subresource=subresource, namespace=namespace)
        self.run_plugins(draft)
        self.apply_strategy(draft, user)
        return Prepared(draft.object, draft.old_object, draft.diagnostics)

    def decode(
        self,
        document: Document | None,
        old: Document | None = None,
        *,
        resource: Resource | None = None,
        subresource: str = "",
        namespace: str = "default",
        is_prepared: bool = False,
    ) -> Draft:
        """The objects of a request: a CREATE or CONNECT has only `document`, a DELETE only `old`, an UPDATE both.

        `resource` is the request's target, by default the documents' own kind. `namespace` is for an object that names
        none: "" leaves a kind that has no CRD without one. For /scale, each document may be a Scale or the object
        that is scaled. With `is_prepared` both have been through `as_served`, and are taken as they are.
        Raises InputError for a value of the wrong type.
        """
        draft = Draft(document, subresource)
        if old is not None:
            draft.old_object = old.value if is_prepared else self._stored(old, namespace, draft.old_diagnostics)
            namespace = draft.old_object.get("metadata", {}).get("namespace", namespace)
        if document is None:
            return draft
        draft.resource = self.catalog.find(*_type_of(document))
        obj = document.value if is_prepared else self._decode(document, draft.resource, namespace, draft.problems)
        draft.object = obj
        if subresource == "scale" and (scaled := resource or draft.resource):
            draft.object, draft.old_object = self._scaled(obj, draft.old_object, scaled)
        elif draft.old_object is not None:
            draft.old_object = self._in_version_of(obj, draft.old_object, document)
        if not is_prepared and draft.to_be_stored():
            if draft.old_object is None:
                metadata.wipe(obj)
            else:
                metadata.inherit(obj["metadata"], draft.old_object["metadata"])
        return draft

    def run_plugins(self, draft: Draft) -> None:
        """The stock mutating plugins. As on the server, running them again changes only what is new to them."""
        if draft.subresource == "binding" and draft.object and draft.object["kind"] == "Binding":
            plugins.mutate_binding(draft.object, plugins.Surroundings(self._existing_objects, draft.problems))
        elif draft.resource and not draft.resource.crd and (obj := draft.to_be_stored()):
            if draft.old_object is None:
                plugins.mutate_new(obj, plugins.Surroundings(self._existing_objects, draft.problems))
            else:
                plugins.mutate_updated(obj, plugins.Surroundings(self._existing_objects, []))
                if obj["kind"] == "Job":  # A client sends back what was generated, so a mutation sees no change there.
                    complete_job(obj, Write(draft.old_object, self.catalog.release))

    def apply_strategy(self, draft: Draft, user: Requester | None = None) -> None:
        """What the server does between mutating and validating admission."""
        obj, old, resource = draft.to_be_stored(), draft.old_object, draft.resource
        if obj is None:
            return
        if old is None:
            self._create(obj, resource, user)
        elif not draft.subresource:
            prepare_for_update(obj, old, resource)
        elif resource:
            draft.object = through_subresource(obj, old, resource, draft.subresource)

    def read_back(self, obj: Object) -> Object:
        """A prepared object as the server gives it back: pruned, and with defaults for what the strategy changed."""
        resource = self.catalog.find(obj["apiVersion"], obj["kind"])
        if resource is None or (resource.kind in _READ_BACK_AS_THEY_ARE and not resource.crd):
            return obj
        if resource.crd:
            return through_storage(obj, resource, self.catalog)
        return dict(built_in_decoder(resource.schema, from_storage=True)(obj, (), []))

    def stored(self, document: Document, namespace: str = "default") -> Object:
        """An existing object as the server holds it: created, and then given the status that the document has."""
        return self._stored(document, namespace, [])

    def as_served(self, document: Document, namespace: str = "") -> Prepared:
        """An object that a server has written out, as in a log or a dump. It keeps all that the server put in it."""
        problems: list[Problem] = []
        obj = self._decode(document, self.catalog.find(*_type_of(document)), namespace, problems)
        return Prepared(obj, None, diagnose(problems, document) if problems else ())

    def _stored(self, document: Document, namespace: str, diagnostics: list[Diagnostic]) -> Object:
        problems: list[Problem] = []
        resource = self.catalog.find(*_type_of(document))
        obj = self._decode(document, resource, namespace, problems)
        diagnostics += diagnose(problems, document)
        if "metadata" not in obj:
            return obj
        history = metadata.written_history(obj["metadata"])
        written = dict(obj)
        metadata.wipe(obj)
        if resource and not resource.crd:
            plugins.mutate_new(obj, plugins.Surroundings(self._existing_objects, []))
        self._create(obj, resource, None, history)
        obj["metadata"] |= {"resourceVersion": "1"} | history
        if resource is None:
            return obj
        has_status = bool(document.value.get("status")) and "status" in written and "status" in resource.subresources
        if resource.crd:
            return through_storage(obj | {"status": written["status"]} if has_status else obj, resource, self.catalog)
        if has_status:
            obj = with_written_status(obj, written["status"], resource)
        else:
            give_initial_status(obj)
        # Reading from storage applies the defaults again, now to what the strategy has added or reset.
        return dict(built_in_decoder(resource.schema, from_storage=True)(obj, (), []))

    def _decode(self, document: Document, resource: Resource | None, namespace: str, problems: list[Problem]) -> Object:
        """Raises InputError at once, so that no later step meets a stand-in for a wrong value."""
        schema = resource.schema if resource else self.catalog.body_schema(*_type_of(document))
        if schema is None:
            obj = decode_schemaless(document.value, self.catalog.release, problems)
        elif schema.type_name:
            obj = built_in_decoder(schema)(document.value, (), problems)
        else:
            obj = decode_custom(document.value, schema, problems)
        if problems and (errors := [problem for problem in problems if problem.severity == "error"]):
            diagnose(errors, document)
        if resource and not resource.namespaced:
            obj["metadata"].pop("namespace", None)
        elif "metadata" in obj and namespace:
            obj["metadata"].setdefault("namespace", namespace)
        return obj

    def _create(
        self, obj: Object, resource: Resource | None, user: Requester | None, history: Object | None = None
    ) -> None:
        metadata.stamp_new(obj)
        if history:
            obj["metadata"] |= history
        if resource or not self.catalog.body_schema(obj["apiVersion"], obj["kind"]):
            prepare_for_create(obj, resource, user)

    def _scaled(self, obj: Object, old: Object | None, resource: Resource) -> tuple[Object, Object | None]:
        from vapc.kube.scale import scale_of

        if old is None:
            return scale_of(obj, resource), None
        old_scale = scale_of(old, resource)
        return old_scale | {"spec": scale_of(obj, resource)["spec"]}, old_scale

    def _in_version_of(self, obj: Object, old: Object, document: Document) -> Object:
        if (old["apiVersion"], old["kind"]) == (obj["apiVersion"], obj["kind"]):
            return old
        from vapc.kube.conversion import UnknownConversionError, convert

        try:
            if old["kind"] != obj["kind"]:
                raise UnknownConversionError(f"the object is a {obj['kind']}, but the old object is a {old['kind']}")
            return convert(old, obj["apiVersion"], self.catalog, is_stored=True)
        except UnknownConversionError as error:
            hint = "give both objects the same apiVersion and kind"
            raise InputError(Diagnostic("mismatched-objects", str(error), document.position(), hint)) from error

    def _existing_objects(self, kind: str, namespace: str) -> dict[str, Object]:
        return self._existing.get((kind, namespace), {})


def _type_of(document: Document) -> tuple[str, str]:
    value = document.value
    if type(value) is dict:
        api_version, kind = value.get("apiVersion"), value.get("kind")
        if type(api_version) is str and type(kind) is str and api_version and kind:
            return api_version, kind
    raise InputError(Diagnostic("not-an-object", "an object needs an apiVersion and a kind", document.position()))
