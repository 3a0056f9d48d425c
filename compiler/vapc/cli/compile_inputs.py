"""Finds the specs among files that also hold suites, fixtures and plain policies, and compiles them."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.loading import is_spec, misread_in, read_all_in
from vapc.lowering import CompiledSpec, compile_each
from vapc.lowering.context import MANAGED_BY
from vapc.releases import Release
from vapc.source import Document, read_objects


def compile_paths(
    paths: Sequence[str], release: Release, cluster_paths: Sequence[str]
) -> tuple[list[CompiledSpec], list[Diagnostic]]:
    """The compiled specs, and warnings. A broken file does not hide the mistakes in the others."""
    documents, diagnostics = read_all_in(paths)
    try:
        cluster = read_objects(cluster_paths)
    except InputError as error:
        cluster = []
        diagnostics += error.diagnostics
    specs = [document for document in documents if is_spec(document)]
    diagnostics += misread_in(specs)
    diagnostics += (_left_out(document) for document in documents if _is_plain_policy(document))
    diagnostics += (warning for document in cluster for warning in document.warnings)
    compiled, errors = compile_each(specs, release, cluster)
    diagnostics += errors
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise InputError(*diagnostics)
    if not specs:
        hint = "a spec starts with apiVersion: vapc/v1; `vapc init` writes an example"
        raise InputError(*diagnostics, Diagnostic("no-spec", "found no spec", Position(", ".join(paths)), hint))
    diagnostics += _mistakes_in(cluster, release) if cluster else ()
    return compiled, diagnostics + [warning for spec in compiled for warning in spec.warnings]


def _mistakes_in(cluster: Sequence[Document], release: Release) -> list[Diagnostic]:
    """A misspelt field of a CRD or a Namespace changes what is compiled."""
    from vapc.admission import Cluster

    errors, others = Cluster(release, cluster).mistakes_in(cluster)
    return [*(each._replace(severity="warning") for each in errors), *others]


def _is_plain_policy(document: Document) -> bool:
    metadata = document.value.get("metadata")
    labels = metadata.get("labels") if isinstance(metadata, dict) else None
    is_generated = isinstance(labels, dict) and MANAGED_BY.items() <= labels.items()
    return document.value["kind"] == "ValidatingAdmissionPolicy" and not is_generated


def _left_out(document: Document) -> Diagnostic:
    message = "a plain ValidatingAdmissionPolicy is not copied to the output"
    return Diagnostic("not-a-spec", message, document.position(("kind",)), "apply its file as it is", "note")
