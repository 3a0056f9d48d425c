"""Policies that a server accepts and never applies. Every object passes those, which must not look like success."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from vapc.admission.dispatcher import Admission
from vapc.admission.resource_rules import ResourceRule
from vapc.diagnostics import Diagnostic, InputError, nearest
from vapc.kube.catalog import Catalog
from vapc.source import Document


def require_effect(admission: Admission) -> list[Diagnostic]:
    """Raises InputError if no policy is bound. Gives a warning for each resource that a rule names in vain."""
    unbound = [each for each in admission.diagnostics if each.code == "unbound-policy"]
    if unbound and len(unbound) == len(admission.policies):
        strays = [each for each in admission.diagnostics if each.code == "missing-policy"]
        raise InputError(*strays, *(each._replace(severity="error") for each in unbound))
    matches = [(each.document, each.match, each.metadata) for each in admission.policies]
    matches += [(each.document, each.match, each.metadata) for each in admission.bindings]
    return [
        warning
        for document, match, metadata in matches
        if "vapc/spec" not in (metadata.get("annotations") or {})  # The compiler has checked its own.
        for rule in match.rules
        for warning in _unserved(rule, document, admission.cluster.catalog)
    ]


def _unserved(rule: ResourceRule, document: Document, catalog: Catalog) -> Iterator[Diagnostic]:
    for index, entry in enumerate(rule.resources):
        plural, _, subresource = entry.partition("/")
        if plural == "*" or _is_served(rule, plural, subresource, catalog):
            continue
        resources = [each for each in catalog.resources() if {"*", each.group} & {*rule.groups}]
        names = [
            name for each in resources for name in (each.plural, *(f"{each.plural}/{x}" for x in each.subresources))
        ]
        by_kind = {each.kind.lower(): each.plural for each in resources}
        # A group that has no stock resource may have CRDs that are not at hand, so only a known kind is suspect there.
        stock = {each.group for each in catalog.resources() if not each.crd}
        is_open = any(group == "*" or ("." in group and group not in stock) for group in rule.groups)
        if is_open and plural.lower() not in {*by_kind, *by_kind.values()}:
            continue
        meant = by_kind.get(entry.lower()) or nearest(entry, names, cutoff=0.8)
        message = (
            f'Kubernetes {catalog.release} serves no "{entry}" in these groups and versions, so it matches nothing'
        )
        hint = f'did you mean "{meant}"?' if meant and meant != entry else "`vapc lint` says what to write"
        position = document.position((*rule.path, "resources", index))
        yield Diagnostic("unserved-resource", message, position, hint, "warning")


def _is_served(rule: ResourceRule, plural: str, subresource: str, catalog: Catalog) -> bool:
    if "*" in (*rule.groups, *rule.versions):
        found = [each for each in catalog.resources() if each.plural == plural and {"*", each.group} & {*rule.groups}]
    else:
        found = [each for pair in product(rule.groups, rule.versions) if (each := catalog.find_resource(*pair, plural))]
    return any(subresource in ("", "*", *each.subresources) for each in found)
