"""The first pass over the input: it is put aside in batches, and its Namespaces, CRDs and parameters are picked out.

Those count wherever they come, so nothing can be decided before everything has been seen. Standard input can be read
only once, and a file may change, so the second pass reads the batches.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeGuard

from vapc.diagnostics import Diagnostic
from vapc.source import Document
from vapc.source.fragment import Fragment
from vapc.source.objects import Piece, objects_in, read_pieces
from vapc.source.spool import Spool

Batch = list[Piece | Diagnostic]

_CLUSTER_KINDS = {"Namespace": "v1", "CustomResourceDefinition": "apiextensions.k8s.io/v1"}
_BATCH_CHARACTERS = 1 << 17
_ESCAPED_LETTER_OR_BREAK = r"\\(?:(?:x|u00|U000000)[4-7]|[^ -~])"


class Intake(Spool[Batch]):
    def __init__(self) -> None:
        super().__init__()
        self.cluster_objects: list[Document] = []

    def read(self, paths: Iterable[str], excluded: Sequence[str], on_progress: Callable[[int], None]) -> None:
        """`on_progress` is told how many documents have been read."""
        batch: Batch = []
        size = 0
        for count, piece in enumerate(read_pieces(paths, excluded), 1):
            if isinstance(piece, Piece):
                size += len(piece.fragment.text)
                batch += self._look_into(piece) if _may_hold(piece.fragment, _CLUSTER_KINDS) else [piece]
            else:
                batch.append(piece)
            if size >= _BATCH_CHARACTERS:
                self.append(batch)
                batch, size = [], 0
                on_progress(count)
        if batch:
            self.append(batch)

    def objects_of(self, kinds: Collection[str]) -> Iterator[Document]:
        """Those of these kinds, in any group. It reads the input again, since the kinds may depend on its CRDs."""
        for batch in self if kinds else ():
            for piece in batch:
                if isinstance(piece, Piece) and _may_hold(piece.fragment, kinds):
                    yield from (each for each in objects_in(piece) if _is_of(each, kinds))

    def _look_into(self, piece: Piece) -> Batch:
        """Note the piece's Namespaces and CRDs. If it holds only problems, they stand for it from now on."""
        found = list(objects_in(piece))
        self.cluster_objects += filter(_is_cluster_object, found)
        problems: Batch = [each for each in found if isinstance(each, Diagnostic)]
        return problems if len(problems) == len(found) else [piece]


def _may_hold(fragment: Fragment, kinds: Collection[str]) -> bool:
    """False only if there is no way in which the text could spell one of the kinds."""
    text = fragment.text
    if fragment.item_of and fragment.item_of.kind.removesuffix("List") in kinds:
        return True
    if "\\" in text and re.search(_ESCAPED_LETTER_OR_BREAK, text):
        return True
    if "!" in text and ("!!" in text or "!<" in text or "%TAG" in text):
        return True
    return any(map(text.__contains__, kinds))


def _is_of(found: object, kinds: Collection[str]) -> TypeGuard[Document]:
    return isinstance(found, Document) and found.value["kind"] in kinds


def _is_cluster_object(found: object) -> TypeGuard[Document]:
    return isinstance(found, Document) and _CLUSTER_KINDS.get(found.value["kind"]) == found.value["apiVersion"]
