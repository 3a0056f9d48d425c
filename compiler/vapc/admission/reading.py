"""Reads policies and bindings as the API server would accept them, and finds those that do not pair up."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from vapc.admission.policies import BINDING, GROUP, MUTATING_BINDING, MUTATING_POLICY, POLICY, Binding, Policy
from vapc.admission.refusals import binding_refusals, policy_refusals
from vapc.admission.targets import kind_of
from vapc.cel.engine import load_engine
from vapc.diagnostics import Diagnostic, InputError, did_you_mean
from vapc.kube.catalog import Catalog
from vapc.kube.prepare import Preparer
from vapc.releases import Release
from vapc.source import Document

_MUTATING_KINDS = (MUTATING_POLICY, MUTATING_BINDING)
_KINDS = (POLICY, BINDING, *_MUTATING_KINDS)
_stock_catalog = cache(Catalog)


class Reading(NamedTuple):
    """A model is there even if the server would refuse it, unless the document has the wrong shape."""

    model: Policy | Binding | None
    diagnostics: list[Diagnostic]


def is_policy_or_binding(document: Document) -> bool:
    return isinstance(document.value, dict) and document.value.get("kind") in _KINDS and _in_group(document)


def is_mutating(document: Document) -> bool:
    """Whether it is a mutating policy, or the binding of one."""
    return is_policy_or_binding(document) and document.value["kind"] in _MUTATING_KINDS


def without_mutation(release: Release) -> str | None:
    """Why a cluster applies no mutating policy. One that is given such policies is taken to have their gate on."""
    if release.profile.mutating_policy_version in (None, "v1alpha1"):
        return "vapc applies them from Kubernetes 1.34 on"
    is_off = dict(release.feature_gates).get("MutatingAdmissionPolicy") is False
    return "its feature gate is off" if is_off else None


def with_mutating_policies_of(
    cluster: Sequence[Document], policies: Sequence[Document], release: Release
) -> list[Document]:
    """`policies`, and the mutating ones among the cluster's objects, since those change what the others see."""
    catalog, names = _stock_catalog(release), {_identity(each) for each in policies if is_mutating(each)}
    served = (each for each in cluster if is_mutating(each) and catalog.find(*kind_of(each)))
    return [*policies, *(each for each in served if _identity(each) not in names)]


def _identity(document: Document) -> tuple[str, str]:
    metadata = document.value.get("metadata")
    return document.value["kind"], str(metadata.get("name") if isinstance(metadata, dict) else None)


def _in_group(document: Document) -> bool:
    # Another project's kind of the same name has a group of its own; a misspelt apiVersion must not go unread.
    group = str(document.value.get("apiVersion")).partition("/")[0]
    return "." not in group or group.endswith(".k8s.io")


def read(document: Document, catalog: Catalog, engine_name: str = "native") -> Reading:
    """One policy or binding. Errors are what the server refuses; an unknown field, which it drops, is a warning."""
    return _read(document, catalog.release, engine_name)


@lru_cache(maxsize=16_384)  # The suites of a project share their policies.
def _read(document: Document, release: Release, engine_name: str) -> Reading:
    catalog = _stock_catalog(release)
    api_version, kind = str(document.value.get("apiVersion")), document.value["kind"]
    if kind in _MUTATING_KINDS and (reason := without_mutation(release)):
        message = f"this {kind} is ignored, so policies see objects without its changes: {reason}"
        warning = Diagnostic("ignored-object", message, document.position(("kind",)), severity="warning")
        return Reading(None, [warning] if kind == MUTATING_POLICY else [])
    resource = catalog.find(api_version, kind)
    if resource is None:
        message = f"Kubernetes {catalog.release} does not serve {kind} in {api_version}"
        position = document.position(("apiVersion",))
        version = release.profile.mutating_policy_version if kind in _MUTATING_KINDS else "v1"
        return Reading(None, [Diagnostic("unserved-version", message, position, f"write {GROUP}/{version}")])
    try:
        obj, _, warnings = Preparer(catalog).prepare(document, resource=resource)
    except InputError as error:
        return Reading(None, list(error.diagnostics))
    assert obj is not None
    if kind in (BINDING, MUTATING_BINDING):
        binding = Binding(document, obj)
        return Reading(binding, [*warnings, *binding_refusals(binding)])
    policy = Policy(document, obj, catalog.release, load_engine(engine_name))
    return Reading(policy, [*warnings, *policy_refusals(policy)])


class PolicySet(NamedTuple):
    policies: list[Policy]
    bindings: list[Binding]
    diagnostics: list[Diagnostic]


def read_all(documents: Iterable[Document], catalog: Catalog, engine_name: str = "native") -> PolicySet:
    """The policies and bindings among `documents`, with all that is wrong in each and between them."""
    policies, bindings, diagnostics = _read_all(tuple(documents), catalog.release, engine_name)
    return PolicySet([*policies], [*bindings], [*diagnostics])


@lru_cache(maxsize=16)
def _read_all(documents: tuple[Document, ...], release: Release, engine_name: str) -> PolicySet:
    catalog = _stock_catalog(release)
    models: dict[tuple[str, str], Policy | Binding] = {}
    diagnostics: list[Diagnostic] = []
    is_complete = True
    for document in documents:
        if not is_policy_or_binding(document):
            diagnostics += _misspelt_kind(document, catalog)
            continue
        model, found = read(document, catalog, engine_name)
        diagnostics += found
        if model is None:
            is_complete = is_complete and all(each.severity != "error" for each in found)
        elif (first := models.setdefault((document.value["kind"], model.name), model)).spec != model.spec:
            message = f'{document.value["kind"]} "{model.name}" is also at {first.document.position()}, and differs'
            hint = "a cluster would keep only the one applied last; rename one"
            diagnostics.append(Diagnostic("duplicate-name", message, document.position(("metadata", "name")), hint))
    policies = [model for model in models.values() if isinstance(model, Policy)]
    bindings = [model for model in models.values() if isinstance(model, Binding)]
    for mutates in (True, False) if is_complete else ():
        own_policies = [each for each in policies if each.is_mutating == mutates]
        diagnostics += _unpaired(own_policies, [each for each in bindings if each.is_mutating == mutates])
    return PolicySet(policies, bindings, diagnostics)


def _misspelt_kind(document: Document, catalog: Catalog) -> list[Diagnostic]:
    """Taken for some other object, a policy would be lost."""
    value = document.value if isinstance(document.value, dict) else {}
    api_version, kind = str(value.get("apiVersion")), str(value.get("kind"))
    if not api_version.startswith(f"{GROUP}/") or catalog.versions(GROUP, kind):
        return []
    hint = did_you_mean(kind, _KINDS) or f"write {POLICY} or {BINDING}"
    return [Diagnostic("unserved-kind", f"{GROUP} has no kind {kind}", document.position(("kind",)), hint)]


def _unpaired(policies: Sequence[Policy], bindings: Sequence[Binding]) -> list[Diagnostic]:
    defined, bound = {policy.name for policy in policies}, {binding.policy_name for binding in bindings}
    found = []
    for binding in bindings:
        if binding.policy_name and binding.policy_name not in defined:
            message = f'binding "{binding.name}" does nothing: there is no policy "{binding.policy_name}"'
            position, hint = (
                binding.document.position(("spec", "policyName")),
                did_you_mean(binding.policy_name, defined) or "add the policy, or remove the binding",
            )
            found.append(Diagnostic("missing-policy", message, position, hint, "warning"))
    for policy in policies:
        if policy.name not in bound:
            message = f'policy "{policy.name}" does nothing: it has no binding'
            position = policy.document.position(("metadata", "name"))
            hint = f"add a {MUTATING_BINDING if policy.is_mutating else BINDING} that names it"
            found.append(Diagnostic("unbound-policy", message, position, hint, "warning"))
    return found
