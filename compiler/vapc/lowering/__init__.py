"""Specs to manifests. Each kind has a module here, and its CEL in templates/."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.catalog import Catalog
from vapc.lowering import admin_access, cluster_template, device_access, device_sharing, field_mutability, policy
from vapc.lowering.context import Context
from vapc.project import NO_PROJECT, Project
from vapc.releases import Release
from vapc.source import Document, FieldPath, Object
from vapc.source.traced import TracedDocument
from vapc.spec import kind_of, read_spec
from vapc.spec.model import place_of
from vapc.spec.names import MAX_NAME_LENGTH
from vapc.spec.salvage import salvage

__all__ = ["CompiledSpec", "compile_each", "compile_specs"]

_LOWERINGS: dict[str, Callable[[Context[Any]], list[Object]]] = {
    "AdminAccess": admin_access.lower,
    "DeviceAccess": device_access.lower,
    "DeviceSharing": device_sharing.lower,
    "FieldMutability": field_mutability.lower,
    "ClusterTemplate": cluster_template.lower,
    "Policy": policy.lower,
}
# Mistakes that leaving out another part of the spec can cause.
_CONSEQUENTIAL = ("no-effect", "needs-cluster")
_NAME = ("metadata", "name")


class CompiledSpec(NamedTuple):
    """A spec and what `kubectl apply` is to send for it, in order."""

    name: str
    document: Document
    manifests: list[Object]
    warnings: list[Diagnostic]
    rule_origins: Mapping[str, Sequence[FieldPath]]

    def documents(self) -> Iterator[Document]:
        """The manifests. The position of a validation is that of its rule in the spec, and any other the spec's own."""
        for manifest in self.manifests:
            rules = self.rule_origins.get(manifest["metadata"]["name"], ())
            origins: dict[FieldPath, FieldPath] = {("spec", "validations", n): path for n, path in enumerate(rules)}
            yield TracedDocument(manifest, self.document, origins)


def compile_specs(
    documents: Sequence[Document], release: Release, cluster: Sequence[Document] = (), project: Project = NO_PROJECT
) -> list[CompiledSpec]:
    """Compile each spec, in the order given. Raises InputError with the mistakes in all of them."""
    compiled, errors = compile_each(documents, release, cluster, project)
    if errors:
        raise InputError(*errors)
    return compiled


def compile_each(
    documents: Sequence[Document], release: Release, cluster: Sequence[Document] = (), project: Project = NO_PROJECT
) -> tuple[list[CompiledSpec], list[Diagnostic]]:
    """Of the specs that exist in the project's environment: those that compile, and the mistakes in the others."""
    try:
        catalog = Catalog(release, cluster, project.pod_templates)
    except InputError as error:
        return [], list(error.diagnostics)
    compiled: list[CompiledSpec] = []
    errors: list[Diagnostic] = []
    for document in filter(project.includes, documents):
        try:
            compiled.append(_compile_in(project, document, cluster, catalog))
        except InputError as error:
            errors += sorted(error.diagnostics, key=place_of)
    return compiled, list(dict.fromkeys([*errors, *_name_clashes(compiled)]))


def _compile_in(project: Project, written: Document, cluster: Sequence[Document], catalog: Catalog) -> CompiledSpec:
    resolved = project.resolve(written)
    try:
        spec = _compile(_context(resolved.document, cluster, catalog, project))
    except InputError as error:
        raise InputError(*resolved.explained(error.diagnostics)) from None
    return spec._replace(warnings=[*resolved.warnings, *resolved.explained(spec.warnings)])


def _context(document: Document, cluster: Sequence[Document], catalog: Catalog, project: Project) -> Context[Any]:
    try:
        return Context(read_spec(document), document, cluster, catalog, project)
    except InputError as error:
        raise InputError(*error.diagnostics, *_further_mistakes(document, cluster, catalog, project)) from None


def _further_mistakes(
    document: Document, cluster: Sequence[Document], catalog: Catalog, project: Project
) -> list[Diagnostic]:
    """What lowering finds in the valid part of an invalid spec."""
    kind = kind_of(document)
    if salvaged := salvage(document, kind) if kind else None:
        try:
            _compile(Context(*salvaged, cluster, catalog, project))
        except InputError as error:
            return [each for each in error.diagnostics if each.code not in _CONSEQUENTIAL]
    return []


def _compile(context: Context[Any]) -> CompiledSpec:
    try:
        manifests = _LOWERINGS[context.model.kind](context)
    except InputError as error:
        raise InputError(*context.errors, *error.diagnostics) from None
    excess = max((len(manifest["metadata"]["name"]) for manifest in manifests), default=0) - MAX_NAME_LENGTH
    if excess > 0:
        message = f"names generated from this one would be longer than {MAX_NAME_LENGTH} characters"
        context.error("name-too-long", message, _NAME, f"use at most {len(context.name) - excess} characters")
    if context.errors:
        raise InputError(*context.errors)
    _warn_of_replaced_metadata(context, manifests)
    warnings = list(dict.fromkeys(context.warnings))
    return CompiledSpec(context.name, context.document, manifests, warnings, context.rule_origins)


def _warn_of_replaced_metadata(context: Context[Any], manifests: Sequence[Object]) -> None:
    for field in ("labels", "annotations"):
        for key, value in getattr(context.model.metadata, field).items():
            if any(manifest["metadata"][field][key] != value for manifest in manifests):
                message = f"vapc sets {key} itself, so this value is not copied"
                context.warn("reserved-key", message, ("metadata", field, key), "remove it, or use another key")


def _name_clashes(compiled: Sequence[CompiledSpec]) -> Iterator[Diagnostic]:
    owners: dict[tuple[str, str], CompiledSpec] = {}
    for spec in compiled:
        names = [("spec", spec.name), *((item["kind"], item["metadata"]["name"]) for item in spec.manifests)]
        taken = [name for name in names if owners.setdefault(name, spec) is not spec]
        if taken:
            (what, name), other = taken[0], owners[taken[0]].document.position(_NAME)
            message = f'the {what} name "{name}" is already taken by the spec at {other}'
            yield Diagnostic("duplicate-name", message, spec.document.position(_NAME), "rename one of the two specs")
