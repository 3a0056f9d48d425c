"""Stands in for a CustomResourceDefinition that is not at hand.

Policies match on the resource's name, which only the CRD states. A wrong guess would pass over a policy in silence,
so the names that the policies themselves use come first, and a doubt that remains is a warning.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.admission.request import Request
from vapc.admission.resource_rules import ResourceRule
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Catalog, Resource, split_api_version
from vapc.releases import Release
from vapc.source import Document

_IRREGULAR_ENDINGS = {
    "": ("s", "es"),
    "a": ("ae", "ata"),
    "child": ("children",),
    "ex": ("ices",),
    "f": ("ves",),
    "fe": ("ves",),
    "is": ("es",),
    "ix": ("ices",),
    "man": ("men",),
    "on": ("a",),
    "person": ("people",),
    "um": ("a",),
    "us": ("i",),
    "y": ("ies",),
    "z": ("zzes",),
}


def open_resource(api_version: str, kind: str, plural: str, namespaced: bool, release: Release) -> Resource:
    """A resource whose objects keep every field."""
    entry = {"apiVersion": api_version, "kind": kind, "plural": plural, "namespaced": namespaced}
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    return Resource(entry | {"operations": (), "schema": schema}, release)


def guess_resource(
    request: Request, body: Document, catalog: Catalog, rules: Sequence[ResourceRule]
) -> tuple[Resource, list[Resource], Diagnostic]:
    """The resource, the other versions of it that policies name, and a note that says what was assumed."""
    kind = body.value["kind"]
    api_version, _, plural = (
        request.resource.rpartition("/") if request.resource else (body.value["apiVersion"], "", "")
    )
    group, version = split_api_version(api_version)
    known = {each.plural for each in catalog.resources() if each.group == group}
    in_group = [rule for rule in rules if group in rule.groups]
    named = _resource_names(in_group) - known
    in_any_group = [rule for rule in rules if "*" in rule.groups]
    plural = plural or _plural(kind, named | _resource_names(in_any_group))

    naming = [rule for rule in (*in_group, *in_any_group) if plural in _resource_names([rule])]
    namespaced = bool(request.namespace) and _is_namespaced(body, naming)
    other_versions = dict.fromkeys(each for rule in naming for each in rule.versions if each not in ("*", version))
    resource, *equivalents = (
        open_resource(f"{group}/{each}", kind, plural, namespaced, catalog.release)
        for each in (version, *other_versions)
    )
    return resource, equivalents, _note(resource, named, in_group)


def _note(resource: Resource, named: set[str], in_group: Sequence[ResourceRule]) -> Diagnostic:
    scope = "namespaced" if resource.namespaced else "cluster-scoped"
    message = f"no CRD for {resource.api_version} {resource.kind}: it is taken as written"
    message += f', as the {scope} resource "{resource.plural}"'
    on_everything = (rule for rule in in_group if not _resource_names([rule]))
    versions = {version for rule in on_everything for version in rule.versions} - {"*", resource.version}
    doubt = ""
    if named and resource.plural not in named:
        doubt = f", so the policies on {', '.join(sorted(named))} do not apply"
    elif versions:
        doubt = f" with no other version, so a policy on all of {', '.join(sorted(versions))} may not apply"
    hint = "give its CustomResourceDefinition as part of the cluster"
    return Diagnostic("missing-crd", message + doubt, None, hint, "warning" if doubt else "note")


def _resource_names(rules: Sequence[ResourceRule]) -> set[str]:
    return {entry.partition("/")[0] for rule in rules for entry in rule.resources} - {"*"}


def _plural(kind: str, named: set[str]) -> str:
    singular = kind.lower()
    if singular.endswith("y") and singular[-2:-1] not in "aeiou":
        regular = f"{singular[:-1]}ies"
    else:
        regular = singular + ("es" if singular.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if regular in named:
        return regular
    return next((name for name in _irregular_plurals(singular) if name in named), regular)


def _irregular_plurals(singular: str) -> Iterator[str]:
    # "widget" for Widget is a policy's mistake, which the server would not match either; "redis" for Redis is not.
    if singular.endswith(("s", "a")):
        yield singular
    for ending, replacements in _IRREGULAR_ENDINGS.items():
        if singular.endswith(ending):
            yield from (singular.removesuffix(ending) + each for each in replacements)


def _is_namespaced(body: Document, naming: Sequence[ResourceRule]) -> bool:
    scopes = {rule.scope for rule in naming} - {"*"}
    if len(scopes) == 1:
        return scopes == {"Namespaced"}
    kind = body.value["kind"]
    return names_a_namespace(body) or not (kind.startswith("Cluster") and kind != "Cluster")


def names_a_namespace(document: Document) -> bool:
    metadata = document.value.get("metadata")
    return isinstance(metadata, dict) and bool(metadata.get("namespace"))
