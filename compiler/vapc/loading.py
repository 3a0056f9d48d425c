"""What a POLICY argument stands for: plain manifests, with any specs compiled."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from vapc.cache import Cache
from vapc.diagnostics import Diagnostic, InputError
from vapc.project import NO_PROJECT, Project
from vapc.releases import Release
from vapc.source import Document
from vapc.source.lost_policies import lost_to_a_missing_separator, lost_to_its_header
from vapc.source.misreadings import CUT, misreadings
from vapc.source.objects import Piece, objects_in, read_pieces
from vapc.source.parse import is_vapc_document, parse_fragment

# Not taken from `vapc.spec`, so that plain policies do not pay for pydantic.
SPEC_KINDS = (
    "AdminAccess",
    "DeviceAccess",
    "DeviceSharing",
    "FieldMutability",
    "ClusterTemplate",
    "Policy",
    "PodSecurity",
    "Mutation",
    "Exception",
)
_NOT_FOR_A_CLUSTER = ("TestSuite", "Project")


class Loaded(NamedTuple):
    manifests: list[Document]
    warnings: list[Diagnostic]
    """The compiler's."""


_COMPILED = Cache("specs", Loaded)


def is_spec(document: Document) -> bool:
    """A spec with a mistake in its apiVersion counts, so that it is an error and not an object that nothing reads."""
    api_version, kind = str(document.value.get("apiVersion")), document.value.get("kind")
    # Other tools have a kind named Policy too, but the group of a custom resource has a dot.
    is_ours = api_version.lower().startswith("vapc") or (kind in SPEC_KINDS and "." not in api_version)
    return is_ours and kind not in _NOT_FOR_A_CLUSTER


def read_policy_files(paths: Iterable[str | os.PathLike[str]]) -> list[Document]:
    """The objects in files and folders of policies.

    A folder often holds test fixtures too, which must not pass for part of the cluster. So a file found there that
    has no policy, binding or spec gives only its CRDs and the objects of a kind that some policy takes as parameters.
    """
    paths = list(paths)
    documents, problems = read_all_in(paths)
    if problems:
        raise InputError(*problems)
    named = {os.path.realpath(path) for path in paths}
    whole_files = {each.file for each in documents if _is_policy(each) or os.path.realpath(each.file) in named}
    wanted_kinds = ["CustomResourceDefinition", *filter(None, map(_parameter_kind, documents))]
    return [each for each in documents if each.file in whole_files or each.value["kind"] in wanted_kinds]


def read_all_in(paths: Iterable[str | os.PathLike[str]]) -> tuple[list[Document], list[Diagnostic]]:
    """Every object where policies are expected, and errors, among them one for each policy that would be lost."""
    documents, errors = [], []
    for piece in read_pieces(paths):
        for found in objects_in(piece) if isinstance(piece, Piece) else [piece]:
            if isinstance(found, Diagnostic):
                errors += [found] * (found.severity == "error")
            elif isinstance(found, Document):
                documents.append(found)
                errors += _lost_in(found)
            elif isinstance(piece, Piece):
                errors += _lost_in(parse_fragment(piece.fragment))
    return documents, errors


def misread_in(documents: Iterable[Document]) -> list[Diagnostic]:
    """What YAML has changed in specs and policies."""
    return [each for document in documents if _is_policy(document) for each in misreadings(document)]


def load_manifests(
    documents: Iterable[Document], release: Release, cluster: Sequence[Document] = (), project: Project = NO_PROJECT
) -> Loaded:
    """What a cluster would hold once `documents` were compiled and applied. Suites are left out."""
    specs, manifests, found = _sorted_out(tuple(documents))
    compiled = _compile_or_recall(specs, release, cluster, project) if specs else Loaded([], [])
    return Loaded([*manifests, *compiled.manifests], [*found, *project.left_out(specs), *compiled.warnings])


@lru_cache(maxsize=16)  # The suites of a project share their policies.
def _sorted_out(documents: tuple[Document, ...]) -> tuple[Sequence[Document], Sequence[Document], Sequence[Diagnostic]]:
    """The specs, the plain manifests, and warnings about how they were read."""
    specs, manifests = [], []
    found: list[Diagnostic] = []
    for document in documents:
        found += _lost_in(document)  # A suite has policies inline too.
        if is_spec(document):
            specs.append(document)
        elif document.value.get("kind") != "TestSuite" and not is_vapc_document(document.value):
            manifests.append(document)
    _refuse_duplicate_keys(filter(_is_policy, manifests))
    found += misread_in(specs)
    # A cluster enforces a plain policy as kubectl reads it, so that is what is decided, unless it is no longer CEL.
    found += [each if each.code == CUT else each._replace(severity="warning") for each in misread_in(manifests)]
    if any(each.severity == "error" for each in found):
        raise InputError(*found)
    return specs, manifests, found


def _compile_or_recall(
    specs: Sequence[Document], release: Release, cluster: Sequence[Document], project: Project
) -> Loaded:
    """The compiler is shown only what the cache's key holds, so other objects can change without a new compile."""
    crds = [each for each in cluster if each.value["kind"] == "CustomResourceDefinition"]
    needs_namespaces = any(spec.value.get("kind") == "ClusterTemplate" for spec in specs)
    namespaces = [each for each in cluster if needs_namespaces and each.value["kind"] == "Namespace"]

    def compile_them() -> Loaded:
        from vapc.lowering import compile_specs  # Only now are pydantic and Jinja paid for.

        compiled = compile_specs(specs, release, [*crds, *namespaces], project)
        manifests = [manifest for spec in compiled for manifest in spec.documents()]
        return Loaded(manifests, [warning for spec in compiled for warning in spec.warnings])

    return _COMPILED.get((specs, release, project, crds, [each.value for each in namespaces]), compile_them)


def _lost_in(document: Document) -> list[Diagnostic]:
    if isinstance(document.value, dict) and is_spec(document):
        return []
    return lost_to_a_missing_separator(document) or lost_to_its_header(document, SPEC_KINDS)


def _is_policy(document: Document) -> bool:
    return is_spec(document) or str(document.value.get("apiVersion")).startswith("admissionregistration.")


def _parameter_kind(document: Document) -> Any:
    spec = document.value.get("spec")
    param_kind = spec.get("paramKind") if isinstance(spec, dict) else None
    return param_kind.get("kind") if isinstance(param_kind, dict) else None


def _refuse_duplicate_keys(policies: Iterable[Document]) -> None:
    """The earlier value is lost, and it may have been a whole list of validations."""
    duplicates = [warning._replace(severity="error") for policy in policies for warning in policy.warnings]
    if duplicates:
        raise InputError(*duplicates)
