"""Kind names, and the versions of a kind that a policy reads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from vapc.diagnostics import nearest
from vapc.kube.catalog import Catalog, Resource
from vapc.kube.schema import Schema
from vapc.lowering.fields.paths import resolve, root_field
from vapc.lowering.fields.shapes import Shape, shape_of
from vapc.releases import SUPPORTED
from vapc.spec import SpecError
from vapc.spec.paths import Segment, parse_path

ANY_POD, ANY_CLAIM, EVERY_KIND = "AnyPod", "AnyClaim", "*"
CLAIM_SPECS = {
    ("resource.k8s.io", "ResourceClaim"): ("spec",),
    ("resource.k8s.io", "ResourceClaimTemplate"): ("spec", "spec"),
}
CONNECTIONS = {f"Pod/{name}": name for name in ("exec", "attach", "portforward")}

# The server never puts these to a ValidatingAdmissionPolicy, so that no policy can stand in the way of its own repair.
_UNGUARDED = {
    "admissionregistration.k8s.io": ("AdmissionPolicy", "AdmissionPolicyBinding"),
    "authentication.k8s.io": ("Review",),
    "authorization.k8s.io": ("Review",),
}


class Versions(NamedTuple):
    """The versions that a policy matches as they come, and their shape. The server converts the rest to the first."""

    resources: list[Resource]
    shape: Shape
    by_release: Sequence[Versions] = ()
    """What each release of an upgrade reads, if they do not all read one version."""

    def check(self, segments: Sequence[Segment]) -> None:
        """Raises SpecError unless the path is there, on each release."""
        field = resolve(root_field("object", self.shape), segments)
        for each in self.by_release:
            try:
                resolve(root_field("object", each.shape), segments)
            except SpecError:
                first = each.resources[0]
                message = f"Kubernetes {first.release} reads {first.kind} as {first.api_version}, which has no {field}"
                hint = "compile for one release at a time, or for a claim write the path from deviceRequest"
                raise SpecError(message, hint=hint, code="no-common-version") from None


def find_kind(name: str, catalog: Catalog) -> list[Resource]:
    """The versions that `Kind`, `group/Kind` or `group/version/Kind` can mean, the preferred one first."""
    found = _named(name, catalog)
    if not found:
        raise _unknown(name, catalog)
    groups = list(dict.fromkeys(resource.group for resource in found))
    if len(groups) > 1 and "" not in groups:
        hint = f"write {' or '.join(f'{group}/{name}' for group in groups)}"
        raise SpecError(f"more than one group has a kind {name}", hint=hint, code="ambiguous-kind")
    versions = catalog.versions("" if "" in groups else groups[0], found[0].kind)
    first = versions[0]
    if not first.operations or first.kind.endswith(_UNGUARDED.get(first.group, ())):
        raise SpecError(f"the API server does not run admission policies on {first.kind}", code="unguarded-kind")
    return sorted((each for each in versions if each in found), key=lambda each: not each.served_by_default)


def _named(name: str, catalog: Catalog) -> list[Resource]:
    prefix, _, kind = name.rpartition("/")
    prefix = "v1" if prefix == "core/v1" else prefix
    found = [
        resource
        for resource in catalog.resources()
        if resource.kind == kind and prefix in ("", resource.group or "core", resource.api_version)
    ]
    # A CRD given with --cluster must not change what a built-in kind's name means.
    return [resource for resource in found if resource.crd is None] or found


def _unknown(name: str, catalog: Catalog) -> SpecError:
    prefix, _, kind = name.rpartition("/")
    later = [release for release in SUPPORTED if release > catalog.release and _named(name, Catalog(release))]
    if later:
        message = f"{name} needs Kubernetes {later[0]} or later, and the target is {catalog.release}"
        return SpecError(message, hint=f"pass --kubernetes {later[0]} if the cluster runs it", code="release-too-old")
    hint = "for a custom resource, give its CustomResourceDefinition with --cluster"
    kinds = {spelling: each.kind for each in catalog.resources() for spelling in (each.kind, each.plural)}
    kinds |= {each: each for each in (ANY_POD, ANY_CLAIM, *CONNECTIONS)}
    if elsewhere := _named(kind, catalog):
        hint = f"did you mean {' or '.join(f'{resource.api_version}/{kind}' for resource in elsewhere)}?"
    elif (meant := nearest(name if prefix == "Pod" else kind, kinds)) and kinds[meant] != name:
        hint = f'did you mean "{kinds[meant]}"?' + (f" If not, {hint}" if "." in prefix or not prefix else "")
    return SpecError(f'Kubernetes {catalog.release} has no kind "{name}"', hint=hint, code="unknown-kind")


def every_kind(catalog: Catalog) -> Versions:
    """A stand-in with what all kinds have."""
    entry = {"apiVersion": "*/*", "kind": EVERY_KIND, "plural": "*", "namespaced": True, "schema": {"type": "object"}}
    resource = Resource(entry | {"operations": ["CREATE", "UPDATE", "DELETE"]}, catalog.release)
    return Versions([resource], Shape([Schema({"type": "object"}, catalog.release, "a rule for every kind")]))


def options_of(subresource: str, catalog: Catalog) -> Versions:
    """What a request to connect to a pod shows."""
    pod = catalog.versions("", "Pod")[0]
    schema = catalog.body_schema(*pod.subresources[subresource][:2])
    assert schema is not None
    return Versions([pod], shape_of(schema))


def choose_versions(name: str, catalogs: Sequence[Catalog], paths: Sequence[str] | None) -> Versions:
    """The versions in which to read `paths`, or with None CEL, which may read anything. Raises SpecError."""
    chosen = [_choose(find_kind(name, catalog), catalog, paths) for catalog in catalogs]
    if len(chosen) == 1 or chosen[0].shape.custom:
        return chosen[0]
    resources = [resource for each in chosen for resource in each.resources]
    are_alike = len({each.resources[0].version for each in chosen}) == 1
    return Versions(resources, Shape.union([each.shape for each in chosen]), () if are_alike else chosen)


def _choose(named: Sequence[Resource], catalog: Catalog, paths: Sequence[str] | None) -> Versions:
    first = named[0]
    every = catalog.versions(first.group, first.kind)
    if first.crd and (first.crd["spec"].get("conversion") or {}).get("strategy") != "Webhook":
        # Such a conversion changes only apiVersion, so the policy has to cope with the shape of each version.
        return _versions(named, [resource for resource in every if resource not in named])
    usable = [resource for resource in every if resource.served_by_default or not first.served_by_default]
    candidates = [resource for resource in named if resource in usable]
    if len(usable) == 1:
        return _versions(usable, [])
    pinned = max(candidates, key=lambda resource: sum(map(bool, _forms(resource, paths or ()))))
    forms = _forms(pinned, paths or ())
    if paths is None or not all(forms) or "whole" in forms:
        return _versions([pinned], [])
    alike = [resource for resource in usable if resource is not pinned and _forms(resource, paths) == forms]
    return _versions([pinned], alike)


def _versions(named: Sequence[Resource], others: Sequence[Resource]) -> Versions:
    schemas, other_schemas = (tuple(resource.schema for resource in group) for group in (named, others))
    return Versions([*named, *others], shape_of(*schemas, others=other_schemas, custom=named[0].crd is not None))


def _forms(resource: Resource, paths: Sequence[str]) -> list[str | None]:
    """What each path leads to in one version: a scalar's form, a `whole` that has parts of its own, or nothing."""
    forms: list[str | None] = []
    for path in paths:
        try:
            field = resolve(root_field("object", shape_of(resource.schema)), parse_path(path))
        except SpecError:
            forms.append(None)
        else:
            forms.append(field.shape.form if field.shape.is_scalar or field.key[1] == "metadata" else "whole")
    return forms
