"""Specs to manifests, in stages.

resolve -> rules -> build -> emit   a Policy, PodSecurity or FieldMutability, by way of `fields` and `operators`
mutation -> emit                    a Mutation, with the conditions and scopes of `resolve` and `build`
devices -> emit                     the device kinds, by way of templates/
output                              the folder that the manifests go to
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from vapc.cel.errors import CompileError
from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.catalog import Catalog
from vapc.lowering.build.policies import manifests
from vapc.lowering.context import Context
from vapc.lowering.devices import admin_access, cluster_template, device_access, device_sharing
from vapc.lowering.mutation.policies import mutating_manifests
from vapc.lowering.mutation.resolve import resolve_mutation
from vapc.lowering.resolve import waivers
from vapc.lowering.resolve.field_mutability import resolve_field_mutability
from vapc.lowering.resolve.pod_security import resolve_pod_security
from vapc.lowering.resolve.policy import resolve_policy
from vapc.lowering.resolve.targets import RuleSet
from vapc.project import NO_PROJECT, Project, Resolved
from vapc.releases import Release
from vapc.source import Document, FieldPath, Object
from vapc.source.traced import Copied, TracedDocument
from vapc.spec import Header, kind_of, read_spec
from vapc.spec.exception import ExceptionSpec
from vapc.spec.model import place_of
from vapc.spec.names import MAX_NAME_LENGTH
from vapc.spec.salvage import salvage

__all__ = ["CompiledSpec", "compile_each", "compile_specs"]

_LOWERINGS: dict[str, Callable[[Context[Any]], list[Object]]] = {
    "AdminAccess": admin_access.lower,
    "DeviceAccess": device_access.lower,
    "DeviceSharing": device_sharing.lower,
    "ClusterTemplate": cluster_template.lower,
    "Exception": waivers.lower,
}
_RESOLVERS: dict[str, Callable[[Context[Any]], RuleSet]] = {
    "FieldMutability": resolve_field_mutability,
    "Mutation": resolve_mutation,
    "Policy": resolve_policy,
    "PodSecurity": resolve_pod_security,
}
# Mistakes that leaving out another part of the spec can cause.
_CONSEQUENTIAL = ("no-effect", "needs-cluster", "unknown-rule")
_NAME = ("metadata", "name")


class CompiledSpec(NamedTuple):
    """A spec and what `kubectl apply` is to send for it, in order."""

    name: str
    document: Document
    manifests: list[Object]
    warnings: list[Diagnostic]
    rule_origins: Mapping[str, Sequence[FieldPath]]
    copied: Mapping[str, Mapping[FieldPath, Sequence[Copied]]]
    model: Header
    rule_set: RuleSet | None
    """Its rules, if it is of a kind that is made of rules."""

    @property
    def has_file(self) -> bool:
        """An Exception is only folded into other specs."""
        return self.model.kind != "Exception"

    def documents(self) -> Iterator[Document]:
        """The manifests. A validation or a mutation has the position of its rule, and any other part the spec's."""
        for manifest in self.manifests:
            rules = self.rule_origins.get(manifest["metadata"]["name"], ())
            part = "mutations" if self.model.kind == "Mutation" else "validations"
            origins: dict[FieldPath, FieldPath] = {("spec", part, n): path for n, path in enumerate(rules)}
            yield TracedDocument(manifest, self.document, origins, self.copied.get(manifest["metadata"]["name"]))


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
    # A spec that exists only in other environments may be named too.
    kinds = [(_name_of(document), str(document.value.get("kind"))) for document in documents]
    spec_kinds = dict(sorted(kinds, key=lambda each: each[1] != "Exception"))
    contexts: dict[int, Context[Any]] = {}
    errors: dict[int, Sequence[Diagnostic]] = {}
    written: dict[int, Resolved] = {}
    for index, document in enumerate(filter(project.includes, documents)):
        try:
            written[index] = project.resolve(document)
            contexts[index] = _context(written[index].document, cluster, catalog, project)
        except InputError as error:
            errors[index] = error.diagnostics
    _introduce(list(contexts.values()), spec_kinds)
    compiled: dict[int, CompiledSpec] = {}
    # An Exception comes last, since the specs that it names are what find its mistakes.
    for index, context in sorted(contexts.items(), key=lambda each: each[1].model.kind == "Exception"):
        try:
            spec = _compile(context)
            compiled[index] = spec._replace(
                warnings=[*written[index].warnings, *written[index].explained(spec.warnings)]
            )
        except InputError as error:
            errors[index] = error.diagnostics
    specs = [compiled[index] for index in sorted(compiled)]
    errors |= {index: list(written[index].explained(found)) for index, found in errors.items() if index in written}
    mistakes = [each for index in sorted(errors) for each in sorted(errors[index], key=place_of)]
    return specs, list(dict.fromkeys([*mistakes, *_name_clashes(specs)]))


def _name_of(document: Document) -> str:
    metadata = document.value.get("metadata")
    return str(metadata.get("name")) if isinstance(metadata, dict) else ""


def _introduce(contexts: Sequence[Context[Any]], spec_kinds: Mapping[str, str]) -> None:
    """Tell each spec of the Exceptions that name it."""
    exceptions: dict[str, list[Context[Any]]] = {}
    for context in contexts:
        if isinstance(context.model, ExceptionSpec):
            for name in dict(context.model.spec.named_rules):
                exceptions.setdefault(name, []).append(context)
    for context in contexts:
        context.spec_kinds = spec_kinds
        context.exceptions = sorted(exceptions.get(context.name, ()), key=lambda each: each.name)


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
        kind = context.model.kind
        rule_set = _RESOLVERS[kind](context) if kind in _RESOLVERS else None
        build = mutating_manifests if kind == "Mutation" else manifests
        objects = build(context, rule_set) if rule_set else _LOWERINGS[kind](context)
    except InputError as error:
        raise InputError(*context.errors, *error.diagnostics) from None
    except CompileError as error:
        context.refused(error, ())
        objects = []
    excess = max((len(manifest["metadata"]["name"]) for manifest in objects), default=0) - MAX_NAME_LENGTH
    if excess > 0:
        message = f"names generated from this one would be longer than {MAX_NAME_LENGTH} characters"
        context.error("name-too-long", message, _NAME, f"use at most {len(context.name) - excess} characters")
    if context.errors:
        raise InputError(*context.errors)
    _warn_of_replaced_metadata(context, objects)
    warnings = list(dict.fromkeys(context.warnings))
    return CompiledSpec(
        context.name, context.document, objects, warnings, context.rule_origins, context.copied, context.model, rule_set
    )


def _warn_of_replaced_metadata(context: Context[Any], objects: Sequence[Object]) -> None:
    for field in ("labels", "annotations"):
        for key, value in getattr(context.model.metadata, field).items():
            if any(manifest["metadata"][field][key] != value for manifest in objects):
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
