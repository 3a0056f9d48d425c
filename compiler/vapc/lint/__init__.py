"""Finds mistakes in specs and policies without running them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import product

from vapc.admission.policies import Binding, Policy
from vapc.admission.reading import is_policy_or_binding, read_all
from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.kube.catalog import Catalog
from vapc.lint.analysis import Analysis, FieldsChecked
from vapc.lint.checks import findings_in, idle_rules, resources, reviews
from vapc.lint.silencing import silenced
from vapc.lint.specs import SpecSource
from vapc.loading import is_spec, misread_in
from vapc.project import NO_PROJECT, Project
from vapc.releases import Release
from vapc.source import Document
from vapc.source.traced import TracedDocument

__all__ = ["lint"]


def lint(
    documents: Sequence[Document], release: Release, cluster: Sequence[Document] = (), project: Project = NO_PROJECT
) -> list[Diagnostic]:
    """Every finding, in the order of the files. Raises InputError if there is nothing to look at."""
    specs = [document for document in documents if is_spec(document)]
    manifests = [document for document in documents if is_policy_or_binding(document)]
    if not specs and not manifests:
        hint = "name files or folders of specs, or of ValidatingAdmissionPolicies and their bindings"
        raise InputError(Diagnostic("no-policies", "there is no policy to lint", hint=hint))
    catalog = Catalog(release, [*cluster, *documents], project.pod_templates)
    spec_of, findings = _compile(specs, release, cluster, project)
    policies, bindings, refusals = read_all([*documents, *spec_of], catalog)
    # The server would drop an unknown or repeated field, but kubectl asks it to refuse the object instead.
    as_kubectl_would = [*refusals, *(warning for document in manifests for warning in document.warnings)]
    findings += [
        _as_error(each) if each.code in ("unknown-field", "duplicate-key") else each for each in as_kubectl_would
    ]
    findings += misread_in(documents)
    refused = {each for each in findings if each.severity == "error"}

    bindings_of: dict[tuple[bool, str], list[Binding]] = defaultdict(list)
    for binding in bindings:
        bindings_of[binding.is_mutating, binding.policy_name].append(binding)
    analyses = [
        Analysis(each, bindings_of[each.is_mutating, each.name], catalog, spec_of.get(each.document))
        for each in policies
    ]
    later = [Catalog(each, [*cluster, *documents], project.pod_templates) for each in release.in_turn[1:]]
    findings += _checks(analyses, bindings, catalog, later)
    findings += list(idle_rules.never_failing_in_specs(analyses, findings))
    accepted = set(silenced([each for each in findings if each not in refused], [*specs, *manifests]))
    return sorted((each for each in dict.fromkeys(findings) if each not in accepted), key=_place)


def _compile(
    specs: Sequence[Document], release: Release, cluster: Sequence[Document], project: Project
) -> tuple[dict[Document, SpecSource], list[Diagnostic]]:
    """Each generated manifest with its spec, and what the compiler has to say."""
    if not specs:
        return {}, []
    from vapc.lowering import compile_each  # Plain policies do not pay for pydantic and Jinja.

    compiled, errors = compile_each(specs, release, cluster, project)
    spec_of: dict[Document, SpecSource] = {}
    for spec in compiled:
        for manifest in spec.documents():
            assert isinstance(manifest, TracedDocument)
            rules = spec.rule_origins.get(manifest.value["metadata"]["name"], ())
            spec_of[manifest] = SpecSource(spec.document, manifest, rules)
    due = (each for spec in compiled for each in reviews.due_reviews(spec.document, date.today()))
    return spec_of, [*errors, *(warning for spec in compiled for warning in spec.warnings), *due]


def _checks(
    analyses: Sequence[Analysis], bindings: Sequence[Binding], catalog: Catalog, later: Sequence[Catalog]
) -> Iterator[Diagnostic]:
    """`later` are the other releases of an upgrade. A policy may name the resources and fields that they bring."""
    models: list[Policy | Binding] = [*(analysis.policy for analysis in analyses), *bindings]
    for model in models:
        places = [{found.position for found in resources.unserved_resources(model, each)} for each in later]
        for finding in resources.unserved_resources(model, catalog):
            if finding.code != "unserved-resource" or all(finding.position in each for each in places):
                yield finding
    for analysis, other in product(analyses, later):
        analysis.allow_for(other)
    reads = FieldsChecked(analyses)
    # A spec's rule can be in several policies, and several times in one.
    in_specs: dict[tuple[str, Position | None], Diagnostic] = {}
    for analysis in analyses:
        for finding in findings_in(analysis, reads):
            if not analysis.spec or in_specs.setdefault((finding.code, finding.position), finding) is finding:
                yield finding


def _as_error(finding: Diagnostic) -> Diagnostic:
    return finding._replace(severity="error")


def _place(finding: Diagnostic) -> tuple[str, int, int]:
    return finding.position[:3] if finding.position else ("", 0, 0)
