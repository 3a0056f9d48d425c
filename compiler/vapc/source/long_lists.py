"""Holds the items of a long List until its kind, which kubectl prints after them, is known."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from vapc.source.fragment import Fragment, ListType
from vapc.source.limits import MIB
from vapc.source.parse import parse_fragment
from vapc.source.spool import Spool

# A shorter document is parsed whole.
LONG_DOCUMENT = MIB // 2

# An item's text, line and column.
Item = tuple[str, int, int]


class Items(Spool[list[Item]]):
    """Items are spooled in runs, which is several times faster than one by one."""

    def __init__(self) -> None:
        super().__init__()
        self._run: list[Item] = []
        self._run_size = 0

    def add(self, item: Item) -> None:
        self._run.append(item)
        self._run_size += len(item[0])
        if self._run_size > LONG_DOCUMENT // 4:
            self.append(self._run)
            self._run, self._run_size = [], 0

    def each(self) -> Iterator[Item]:
        return chain(chain.from_iterable(self), self._run)

    def fragments(self, envelope: Fragment) -> Iterator[Fragment]:
        """`envelope`, which is the List with its items taken out, and then the items if it is indeed a List."""
        yield envelope
        if not self._run and not len(self):
            return
        value = parse_fragment(envelope).value
        if isinstance(value, dict) and isinstance(kind := value.get("kind"), str) and kind:
            list_type = ListType(str(value.get("apiVersion") or ""), kind)
            for text, line, column in self.each():
                yield Fragment(envelope.file, text, line, column, envelope.is_json, list_type)
