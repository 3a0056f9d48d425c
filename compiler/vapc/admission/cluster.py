"""The objects that exist before a request is made."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from vapc.admission.targets import kind_of, unserved
from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.catalog import Catalog, split_api_version
from vapc.kube.prepare import Preparer
from vapc.releases import Release
from vapc.source import Document, Object

if TYPE_CHECKING:
    from vapc.kube.rbac import Rbac


class Cluster:
    """Objects are put in their stored form when first needed. Of two with one name, the later wins."""

    def __init__(self, release: Release, documents: Iterable[Document] = ()) -> None:
        self.release = release
        self.documents = list(documents)
        self.catalog = Catalog(release, self.documents)
        self.preparer = Preparer(self.catalog, self.documents)
        self.diagnostics: list[Diagnostic] = []
        """A warning for each object that plays no part in decisions, though its author will think so."""
        self.watchers: list[Callable[[Object, bool], None]] = []
        """Each is told of every `update`."""
        self._assumed_namespaces: dict[str, Object] = {}
        self._by_kind: dict[tuple[str, str], list[Document]] = {}
        for document in self.documents:
            self._add(document)

    def _add(self, document: Document) -> None:
        api_version, kind = kind_of(document)
        if kind == "MutatingWebhookConfiguration":
            message = f"vapc does not apply a {kind}: policies see objects without its changes"
            hint = "write each object as it is after those changes"
            self.diagnostics.append(
                Diagnostic("ignored-object", message, document.position(("kind",)), hint, "warning")
            )
        elif problem := unserved(document, self.catalog):
            self.diagnostics.append(
                problem._replace(message=f"{problem.message}, so this is ignored", severity="warning")
            )
        else:
            self._by_kind.setdefault((split_api_version(api_version)[0], kind), []).append(document)

    def mistakes_in(self, documents: Iterable[Document]) -> tuple[list[Diagnostic], list[Diagnostic]]:
        """Errors, and the rest. A decision reads only the objects that it needs, and drops a misspelt field unsaid."""
        found: list[Diagnostic] = []
        for document in documents:
            try:
                found += self.preparer.prepare(None, document).diagnostics
            except InputError as error:
                found += error.diagnostics
        errors = [each for each in found if each.severity == "error"]
        return errors, [each for each in found if each.severity != "error"]

    def of_kind(self, group: str, kind: str) -> list[Document]:
        return self._by_kind.get((group, kind), [])

    def namespace(self, name: str) -> Object:
        """Every namespace exists. One that is not listed has only its name label."""
        found = self._namespaces.get(name) or self._assumed_namespaces.get(name)
        if found is None:
            bare = Document.of({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
            found = self._assumed_namespaces[name] = self.preparer.stored(bare)
        return found

    def has_namespace(self, name: str) -> bool:
        return name in self._namespaces

    def update(self, obj: Object, exists: bool = True) -> None:
        """Follow a change to a Namespace, a parameter or a role. `obj` is as the server holds it, or last held it."""
        if (obj["apiVersion"], obj["kind"]) == ("v1", "Namespace"):
            self._namespaces.pop(name := obj["metadata"].get("name"), None)
            if exists:
                self._namespaces[name] = obj
        elif obj["apiVersion"] == "rbac.authorization.k8s.io/v1":
            self.rbac.update(obj, exists)
        for watcher in self.watchers:
            watcher(obj, exists)

    @cached_property
    def _namespaces(self) -> dict[str, Object]:
        return {obj["metadata"].get("name"): obj for obj in map(self.preparer.stored, self.of_kind("", "Namespace"))}

    @cached_property
    def rbac(self) -> Rbac:
        from vapc.kube import rbac, rbac_stock

        own = [self.preparer.stored(document) for kind in rbac.KINDS for document in self.of_kind(rbac.GROUP, kind)]
        return rbac.Rbac([*rbac_stock.stock_objects(self.release), *own])
