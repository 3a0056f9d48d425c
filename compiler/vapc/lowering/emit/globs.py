"""Globs, in which `*` is any text, as CEL."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import re2

from vapc.cel import builders as cel
from vapc.cel.syntax import Node
from vapc.lowering.emit.templating import snippet

_MOST_TRIED_IN_TURN = 16
_SHORTEST_CLUE, _LONGEST_CLUE = 2, 4


def fits_any(text: Node, globs: Sequence[str]) -> Node:
    exact = [glob for glob in dict.fromkeys(globs) if "*" not in glob]
    patterns = [glob for glob in dict.fromkeys(globs) if "*" in glob]
    indexed = [glob for glob in patterns if _longest_part(glob) >= _SHORTEST_CLUE]
    if len(indexed) <= _MOST_TRIED_IN_TURN:
        indexed = []
    tests = [_fits(text, glob) for glob in patterns if not indexed or _longest_part(glob) < _SHORTEST_CLUE]
    tests += [_looked_up(text, indexed)] if indexed else []
    return cel.any_of(cel.relation(text, "in", cel.constant(exact)), *tests)


def _fits(text: Node, glob: str) -> Node:
    match glob.split("*"):
        case parts if not any(parts):
            return cel.TRUE
        case [start, *rest] if not any(rest):
            return cel.method(text, "startsWith", cel.constant(start))
        case [*rest, end] if not any(rest):
            return cel.method(text, "endsWith", cel.constant(end))
        case ["", middle, ""]:
            return cel.method(text, "contains", cel.constant(middle))
    return cel.method(text, "matches", cel.constant(_pattern(glob)))


def _looked_up(text: Node, globs: Sequence[str]) -> Node:
    """Each glob is filed under its rarest few characters, so that the cost does not grow with their number."""
    size = min(_LONGEST_CLUE, *map(_longest_part, globs))
    clues = {
        glob: [part[start : start + size] for part in glob.split("*") for start in range(len(part) - size + 1)]
        for glob in globs
    }
    uses = Counter(clue for its_clues in clues.values() for clue in set(its_clues))
    table: dict[str, list[str]] = {}
    for glob in globs:
        table.setdefault(min(clues[glob], key=uses.__getitem__), []).append(_pattern(glob))
    values = {"starts": list(range(size)), "chunk": f"(?s).{{{size}}}", "table": table}
    return snippet(
        "operators.cel.j2", "fits_one_of_many", text=text, **{key: cel.constant(value) for key, value in values.items()}
    )


def _longest_part(glob: str) -> int:
    return max(map(len, glob.split("*")))


def _pattern(glob: str) -> str:
    return "(?s)^" + ".*".join(re2.escape(part) for part in glob.split("*")) + "$"
