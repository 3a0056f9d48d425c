"""Holds the items of a long List until its kind, which kubectl prints after them, is known."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.source.fragment import Fragment, ListType
from vapc.source.limits import MIB
from vapc.source.parse import parse_fragment
from vapc.source.spool import Spool

# A shorter document is parsed whole.
LONG_DOCUMENT = MIB // 2


class Items(Spool[Fragment]):
    def fragments(self, envelope: Fragment) -> Iterator[Fragment]:
        """`envelope`, which is the List with its items taken out, and then the items if it is indeed a List."""
        yield envelope
        if not len(self):
            return
        value = parse_fragment(envelope).value
        if isinstance(value, dict) and isinstance(kind := value.get("kind"), str) and kind:
            list_type = ListType(str(value.get("apiVersion") or ""), kind)
            for item in self:
                yield Fragment(item.file, item.text, item.line, item.column, item.is_json, list_type)
