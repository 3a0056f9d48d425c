"""Turns what a client sends into what validating admission sees."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Catalog, Resource
from vapc.source import Document, Object


class Requester(Protocol):
    @property
    def username(self) -> str: ...
    @property
    def groups(self) -> Sequence[str]: ...
    @property
    def uid(self) -> str: ...
    @property
    def extra(self) -> Mapping[str, Sequence[str]] | None: ...


class Prepared(NamedTuple):
    """`object` and `oldObject`, with warnings such as unknown fields. Neither object may be changed."""

    object: Object | None
    old_object: Object | None
    diagnostics: Sequence[Diagnostic] = ()


class Preparer:
    """`cluster` holds what exists already. The admission plugins read LimitRanges, PriorityClasses and so on there."""

    def __init__(self, catalog: Catalog, cluster: Iterable[Document] = ()) -> None:
        self.catalog = catalog

    def prepare(
        self,
        document: Document | None,
        old: Document | None = None,
        *,
        resource: Resource | None = None,
        subresource: str = "",
        namespace: str = "default",
        user: Requester | None = None,
    ) -> Prepared:
        raise NotImplementedError

    def stored(self, document: Document, namespace: str = "default") -> Object:
        raise NotImplementedError
