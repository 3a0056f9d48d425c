"""Finds the specs among files that also hold suites, fixtures and plain policies, and compiles them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.loading import is_spec, misread_in, read_all_in
from vapc.lowering import CompiledSpec, compile_each
from vapc.lowering.context import MANAGED_BY
from vapc.releases import Release
from vapc.settings import Settings
from vapc.source import Document


def compile_paths(
    paths: Sequence[str], environments: Sequence[Settings]
) -> tuple[list[list[CompiledSpec]], list[Diagnostic]]:
    """The compiled specs of each environment, and warnings. A broken file does not hide the mistakes in the others."""
    documents, diagnostics = read_all_in(paths)
    specs = [document for document in documents if is_spec(document)]
    diagnostics += misread_in(specs)
    diagnostics += (_left_out(document) for document in documents if _is_plain_policy(document))
    results = {each.options.environment: _compile(specs, each) for each in environments}
    diagnostics += _once_each({name: found for name, (_, found) in results.items()})
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise InputError(*diagnostics)
    if not specs:
        hint = "a spec starts with apiVersion: vapc/v1; `vapc init` writes an example"
        raise InputError(*diagnostics, Diagnostic("no-spec", "found no spec", Position(", ".join(paths)), hint))
    return [compiled for compiled, _ in results.values()], diagnostics


def _compile(specs: Sequence[Document], settings: Settings) -> tuple[list[CompiledSpec], list[Diagnostic]]:
    try:
        cluster = settings.cluster
        diagnostics = [warning for document in cluster for warning in document.warnings]
    except InputError as error:
        cluster, diagnostics = [], list(error.diagnostics)
    compiled, errors = compile_each(specs, settings.release, cluster, settings.project)
    if errors:
        return [], diagnostics + errors
    diagnostics += _mistakes_in(cluster, settings.release) if cluster else ()
    return compiled, diagnostics + [warning for spec in compiled for warning in spec.warnings]


def _once_each(by_environment: Mapping[str | None, Sequence[Diagnostic]]) -> Iterator[Diagnostic]:
    """One that only some of the environments have names them."""
    environments: dict[Diagnostic, dict[str, None]] = {}
    for name, diagnostics in by_environment.items():
        for diagnostic in diagnostics:
            environments.setdefault(diagnostic, {})[str(name)] = None
    for diagnostic, names in environments.items():
        is_general = len(names) == len(by_environment)
        yield diagnostic if is_general else diagnostic._replace(message=f"in {', '.join(names)}: {diagnostic.message}")


def _mistakes_in(cluster: Sequence[Document], release: Release) -> list[Diagnostic]:
    """A misspelt field of a CRD or a Namespace changes what is compiled."""
    from vapc.admission import Cluster

    errors, others = Cluster(release, cluster).mistakes_in(cluster)
    return [*(each._replace(severity="warning") for each in errors), *others]


def _is_plain_policy(document: Document) -> bool:
    metadata = document.value.get("metadata")
    labels = metadata.get("labels") if isinstance(metadata, dict) else None
    is_generated = isinstance(labels, dict) and MANAGED_BY.items() <= labels.items()
    return document.value["kind"] in ("ValidatingAdmissionPolicy", "MutatingAdmissionPolicy") and not is_generated


def _left_out(document: Document) -> Diagnostic:
    message = f"a plain {document.value['kind']} is not copied to the output"
    return Diagnostic("not-a-spec", message, document.position(("kind",)), "apply its file as it is", "note")
