"""From a check's policies and cluster to the admission that decides its objects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from vapc.admission import Admission, Cluster
from vapc.admission.faults import exception_names
from vapc.admission.never_applied import require_effect
from vapc.admission.stored_programs import recall_programs
from vapc.checking.intake import Intake
from vapc.checking.workers import in_own_process
from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.catalog import split_api_version
from vapc.loading import is_spec, load_manifests
from vapc.releases import Release
from vapc.settings import Settings
from vapc.source import Document, Object

_IN_THE_CLUSTER_ALREADY = (("", "Namespace"), ("apiextensions.k8s.io", "CustomResourceDefinition"))
_BATCHES_OF_A_SHORT_RUN = 4


def build_admission(
    policies: Sequence[Document],
    settings: Settings,
    intake: Intake | None,
    engine_name: str,
    namespace: str = "default",
) -> tuple[Admission, list[Diagnostic]]:
    """The admission, and what there is to say about its policies and cluster that does not stop the run.

    The Namespaces, CRDs and parameters of the `intake` come last, since applying them would replace those of the same
    name. `namespace` is that of a parameter that names none.
    """
    cluster, release = settings.cluster, settings.release
    from_manifests = list(intake.cluster_objects) if intake is not None else []
    diagnostics = [warning for document in cluster for warning in document.warnings]
    existing = [*cluster, *_usable(from_manifests, release, diagnostics)]
    load = partial(load_manifests, policies, release, existing, settings.project)
    is_long_run = intake is not None and len(intake) > _BATCHES_OF_A_SHORT_RUN
    manifests, compiler_warnings = in_own_process(load) if is_long_run else load()
    if engine_name == "native":
        recall_programs(manifests, release)
    admission = Admission(manifests, Cluster(release, existing), engine_name)
    if not admission.policy_names:
        hint = "-p takes specs, or plain admission policies with their bindings"
        raise InputError(Diagnostic("no-policy", "no policy was found", hint=hint))
    if parameters := list(_parameters(intake, admission, namespace) if intake is not None else ()):
        from_manifests += parameters
        admission = Admission(manifests, Cluster(release, [*existing, *parameters]), engine_name)
    diagnostics += require_effect(admission)
    diagnostics += [warning for document in policies for warning in document.warnings]
    # Manifests get their warnings as they are decided. An error stops the run only if a decision needs that object.
    decided = set(from_manifests)
    _, of_cluster = admission.cluster.mistakes_in(each for each in admission.cluster.documents if each not in decided)
    said_later = set(admission.cluster.mistakes_in(parameters)[1])
    of_admission = [each for each in admission.diagnostics if each not in said_later]
    return admission, list(dict.fromkeys([*diagnostics, *compiler_warnings, *of_admission, *of_cluster]))


def exceptions_among(policies: Sequence[Document], admission: Admission, settings: Settings) -> set[str]:
    """Their names. Compiled policies have no Exception beside them, and one that can cover nothing is in no policy."""
    written = (each for each in policies if is_spec(each) and each.value["kind"] == "Exception")
    names = {each.value["metadata"]["name"] for each in filter(settings.project.includes, written)}
    return names.union(*map(exception_names, admission.policies))


def _parameters(intake: Intake, admission: Admission, namespace: str) -> Iterator[Document]:
    """The manifests that some binding may select. A broken one is left out, and is reported when its turn comes."""
    names: dict[tuple[str, str], set[str]] = {}
    for policy in admission.policies:
        references = [each.param_ref for each in admission.bindings if each.policy_name == policy.name]
        if (kind := policy.param_kind) and (key := _group_and_kind(kind)) not in _IN_THE_CLUSTER_ALREADY:
            names.setdefault(key, set()).update(each.name for each in references if each)
    for document in intake.objects_of({kind for _, kind in names}):
        value, metadata = document.value, document.value.get("metadata")
        # A binding that names no parameter has a selector.
        if isinstance(metadata, dict) and names.get(_group_and_kind(value), set()) & {"", str(metadata.get("name"))}:
            resource = admission.cluster.catalog.find(value["apiVersion"], value["kind"])
            if resource and resource.namespaced and not metadata.get("namespace"):
                document = document.with_value(value | {"metadata": metadata | {"namespace": namespace}})
            if not admission.cluster.mistakes_in([document])[0]:
                yield document


def _group_and_kind(value: Object) -> tuple[str, str]:
    return split_api_version(value["apiVersion"])[0], value["kind"]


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
