"""The objects that exist before a request is made."""

from __future__ import annotations

from collections.abc import Iterable

from vapc.releases import Release
from vapc.source import Document


class Cluster:
    def __init__(self, release: Release, documents: Iterable[Document] = ()) -> None:
        raise NotImplementedError
