"""Finds the specs among files that also hold suites, fixtures and plain policies, and compiles them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.loading import is_spec
from vapc.lowering import CompiledSpec, compile_each
from vapc.lowering.context import MANAGED_BY
from vapc.releases import Release
from vapc.source import Document
from vapc.source.objects import Piece, objects_in, read_pieces


def compile_paths(
    paths: Sequence[str], release: Release, cluster_paths: Sequence[str]
) -> tuple[list[CompiledSpec], list[Diagnostic]]:
    """The compiled specs, and warnings. A broken file does not hide the mistakes in the others."""
    diagnostics: list[Diagnostic] = []
    documents = list(_read(paths, diagnostics))
    cluster = list(_read(cluster_paths, diagnostics))
    specs = [document for document in documents if is_spec(document)]
    diagnostics += (_left_out(document) for document in documents if _is_plain_policy(document))
    diagnostics += (warning for document in cluster for warning in document.warnings)
    compiled, errors = compile_each(specs, release, cluster)
    diagnostics += errors
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise InputError(*diagnostics)
    if not specs:
        hint = "a spec starts with apiVersion: vapc/v1; `vapc init` writes an example"
        raise InputError(*diagnostics, Diagnostic("no-spec", "found no spec", Position(", ".join(paths)), hint))
    return compiled, diagnostics + [warning for spec in compiled for warning in spec.warnings]


def _read(paths: Iterable[str], diagnostics: list[Diagnostic]) -> Iterator[Document]:
    for piece in read_pieces(paths):
        for found in objects_in(piece) if isinstance(piece, Piece) else [piece]:
            if isinstance(found, Document):
                yield found
            elif isinstance(found, Diagnostic):
                diagnostics.append(found)


def _is_plain_policy(document: Document) -> bool:
    metadata = document.value.get("metadata")
    labels = metadata.get("labels") if isinstance(metadata, dict) else None
    is_generated = isinstance(labels, dict) and MANAGED_BY.items() <= labels.items()
    return document.value["kind"] == "ValidatingAdmissionPolicy" and not is_generated


def _left_out(document: Document) -> Diagnostic:
    message = "a plain ValidatingAdmissionPolicy is not copied to the output"
    return Diagnostic("not-a-spec", message, document.position(("kind",)), "apply its file as it is", "note")
