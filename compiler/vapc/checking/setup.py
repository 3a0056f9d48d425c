"""From a check's policies and cluster to the admission that decides its objects."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.admission import Admission, Cluster
from vapc.diagnostics import Diagnostic, InputError
from vapc.loading import load_manifests
from vapc.releases import Release
from vapc.source import Document, Object


def build_admission(
    policies: Sequence[Document],
    cluster: Sequence[Document],
    from_manifests: Sequence[Document],
    release: Release,
    engine_name: str,
) -> tuple[Admission, list[Diagnostic]]:
    """The admission, and what there is to say about its policies and cluster that does not stop the run.

    The Namespaces and CRDs `from_manifests` come last, since applying them would replace those of the same name.
    """
    diagnostics = [warning for document in cluster for warning in document.warnings]
    existing = [*cluster, *_usable(from_manifests, release, diagnostics)]
    manifests, compiler_warnings = load_manifests(policies, release, existing)
    admission = Admission(manifests, Cluster(release, existing), engine_name)
    if not admission.policy_names:
        hint = "-p takes specs, or ValidatingAdmissionPolicies with their bindings"
        raise InputError(Diagnostic("no-policy", "no policy was found", hint=hint))
    diagnostics += [warning for document in policies for warning in document.warnings]
    # Manifests get their warnings as they are decided. An error stops the run only if a decision needs that object.
    decided = set(from_manifests)
    _, of_cluster = admission.cluster.mistakes_in(each for each in admission.cluster.documents if each not in decided)
    return admission, list(dict.fromkeys([*diagnostics, *compiler_warnings, *admission.diagnostics, *of_cluster]))


def _usable(documents: Sequence[Document], release: Release, diagnostics: list[Diagnostic]) -> list[Document]:
    """Leave out those that no cluster could hold, so that one of them does not stop every other decision."""
    empty = Cluster(release)
    usable = []
    namespaces: dict[str, tuple[Document, Object | None]] = {}
    for document in documents:
        try:
            if document.value["kind"] == "Namespace":
                metadata = empty.preparer.stored(document)["metadata"]
                name, labels = metadata.get("name"), metadata.get("labels")
                if name in namespaces and namespaces[name][1] != labels:
                    diagnostics.append(_redefined(name, namespaces[name][0], document))
                namespaces[name] = document, labels
            else:
                Cluster(release, [document])
        except InputError as error:
            diagnostics += error.diagnostics
        else:
            usable.append(document)
    return usable


def _redefined(name: str, earlier: Document, later: Document) -> Diagnostic:
    message = f'namespace "{name}" has other labels at {earlier.file}:{earlier.line}; the later ones count everywhere'
    return Diagnostic("redefined-namespace", message, later.position(), "check each environment alone", "warning")
