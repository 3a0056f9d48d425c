"""Keeps the programs of a set of policies between runs. Checking and generating them is a third of a short run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from vapc.admission.reading import is_policy_or_binding, read_all
from vapc.cache import Cache, cache_folder
from vapc.cel.engine import load_engine
from vapc.cel.native.program import NativeProgram
from vapc.kube.catalog import Catalog
from vapc.releases import Release
from vapc.source import Document

_PROGRAMS = Cache[dict[Any, Any]]("programs", dict)


def recall_programs(manifests: Sequence[Document], release: Release) -> None:
    """Give the native engine the programs of these policies, ahead of an Admission that will ask for them."""
    documents = list(filter(is_policy_or_binding, manifests))

    def generate_all() -> dict[Any, Any]:
        policies = read_all(documents, Catalog(release)).policies
        return {
            (each.program.source, each.environment.name): each.program.for_later_runs()
            for policy in policies
            for each in policy.expressions()
            if not each.error and isinstance(each.program, NativeProgram)
        }

    if cache_folder():
        load_engine().stored |= _PROGRAMS.get(([each.value for each in documents], release), generate_all)
