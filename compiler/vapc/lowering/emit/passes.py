"""Improvements to the expressions of one policy. Each pass keeps every result; only cost and length change."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from vapc.cel import builders as cel
from vapc.cel.builders import Verbatim
from vapc.cel.lexer import RESERVED_WORDS
from vapc.cel.printer import length
from vapc.cel.syntax import Call, Literal, Macro, MapLiteral, Node, Select
from vapc.lowering.emit.simplification import simplified

_VARIABLES = cel.name("variables")
_LONGEST_COPIED, _LONGEST_INLINED = 60, 100
_FEWEST_GATHERED, _MOST_GATHERED, _LONGEST_GATHERED = 3, 12, 1500
_LONGEST_TEXT = 100


class Draft(NamedTuple):
    """`variables` are in the order of their use. `results` are all the other expressions."""

    variables: Mapping[str, Node]
    results: Sequence[Node]
    temporary: frozenset[str] = frozenset()
    """The variables that need not keep their names."""
    light: Mapping[str, Node] = {}
    """Lists of faults that cannot fail, and cost so little that several fit within one expression's limit.
    Each has a test which, if it holds, shows that the list is empty."""
    numbered: Mapping[str, str] = {}
    """For each name that needed a number to be unique, the name without it."""

    def mapped(self, change: Callable[[Node], Node]) -> Draft:
        variables = {name: change(value) for name, value in self.variables.items()}
        return self._replace(variables=variables, results=[*map(change, self.results)])


def variable(name: str) -> Node:
    return cel.select(_VARIABLES, name)


def simplify(draft: Draft) -> Draft:
    return draft.mapped(simplified)


def copy_short_variables(draft: Draft) -> Draft:
    """A constant or a short path is no better for having a name."""
    return _inlined(draft, lambda name, value: length(value) <= _LONGEST_COPIED and not _has_loop(value))


def drop_unused_variables(draft: Draft) -> Draft:
    used = {name for result in draft.results for name in uses(result)}
    for name in reversed(list(draft.variables)):
        used.update(uses(draft.variables[name]) if name in used else ())
    return draft._replace(variables={name: value for name, value in draft.variables.items() if name in used})


def inline_single_uses(draft: Draft) -> Draft:
    """The server runs each variable as a program of its own, which takes longer than a short one's own work."""
    counts: Counter[str] = Counter()
    for node in (*draft.variables.values(), *draft.results):
        counts.update(uses(node))
    return drop_unused_variables(
        _inlined(draft, lambda name, value: counts[name] == 1 and length(value) <= _LONGEST_INLINED)
    )


def gather_faults(draft: Draft) -> Draft:
    """For the same reason, small lists of faults become the entries of one variable. Most UPDATEs skip them all."""
    names = [
        name for name, value in draft.variables.items() if name in draft.light and length(value) <= _LONGEST_GATHERED
    ]
    groups = [names[start : start + _MOST_GATHERED] for start in range(0, len(names), _MOST_GATHERED)]
    variables = dict(draft.variables)
    moved: dict[str, Node] = {}
    for number, group in enumerate(each for each in groups if len(each) >= _FEWEST_GATHERED):
        gathered, keys = f"faults{number + 1 if number else ''}", [*map(_key_for, group)]
        table = cel.map_of(zip(map(cel.constant, keys), map(variables.pop, group), strict=True))
        shortcut = simplified(cel.all_of(*map(draft.light.__getitem__, group)))
        nothing = cel.map_of((cel.constant(key), cel.NO_ITEMS) for key in keys)
        is_usable = shortcut is not cel.FALSE and uses(shortcut).keys() <= variables.keys()
        variables[gathered] = cel.choice(shortcut, nothing, table) if is_usable else table
        moved |= {name: cel.select(variable(gathered), key) for name, key in zip(group, keys, strict=True)}
    return draft._replace(variables=variables, results=[_replaced(each, moved) for each in draft.results])


def is_table_of_nothing(node: Node) -> bool:
    return (
        isinstance(node, MapLiteral) and bool(node.entries) and all(each.value is cel.NO_ITEMS for each in node.entries)
    )


def drop_needless_numbers(draft: Draft) -> Draft:
    """`containers2` can be `containers` once the first of that name is gone."""
    names = {name: name for name in draft.variables}
    for name in draft.variables:
        if (base := draft.numbered.get(name)) and base not in names.values():
            names[name] = base
    renamed = {name: variable(new) for name, new in names.items() if new != name}
    draft = draft.mapped(lambda node: _replaced(node, renamed)) if renamed else draft
    return draft._replace(variables={names[name]: value for name, value in draft.variables.items()})


def wrap_texts(draft: Draft) -> Draft:
    """A long text in a message becomes several that each fit a line."""
    return draft._replace(results=[*map(_wrapped, draft.results)])


PASSES: Sequence[Callable[[Draft], Draft]] = (
    simplify,
    drop_unused_variables,
    copy_short_variables,
    drop_unused_variables,
    inline_single_uses,
    gather_faults,
    drop_needless_numbers,
    wrap_texts,
)


def improved(draft: Draft) -> Draft:
    for improve in PASSES:
        draft = improve(draft)
    return draft


def _inlined(draft: Draft, is_chosen: Callable[[str, Node], bool]) -> Draft:
    chosen: dict[str, Node] = {}

    def change(node: Node) -> Node:
        return node if chosen.keys().isdisjoint(uses(node)) else simplified(_replaced(node, chosen))

    variables = {}
    for name, written in draft.variables.items():
        variables[name] = value = change(written)
        if value is cel.NO_ITEMS or (name in draft.temporary and is_chosen(name, value)):
            chosen[name] = value
    return draft._replace(variables=variables, results=[*map(change, draft.results)])


def _replaced(root: Node, values: Mapping[str, Node]) -> Node:
    """With other nodes in place of the variables of these names. Only the parts that read one are visited."""
    done: dict[Node, Node] = {}

    def change(node: Node) -> Node:
        if values.keys().isdisjoint(uses(node)):
            return node
        if type(node) is Select and node.operand is _VARIABLES:
            return values[node.field]
        return done.get(node) or done.setdefault(node, cel.with_children(node, change))

    return change(root)


@cache
def uses(node: Node) -> Mapping[str, int]:
    """How often each variable is read. In a loop that counts twice, as it does in CEL that must stay as written."""
    if type(node) is Select and node.operand is _VARIABLES:
        return {node.field: 1}
    counts: dict[str, int] = {}
    for position, child in enumerate(node.children()):
        weight = 2 if type(node) is Verbatim or (type(node) is Macro and position) else 1
        for name, count in uses(child).items():
            counts[name] = min(counts.get(name, 0) + count * weight, 2)
    return counts


def _key_for(name: str) -> str:
    key = name.removesuffix("Faults")
    return name if key in RESERVED_WORDS else key


@cache
def _has_loop(node: Node) -> bool:
    return isinstance(node, Macro | Verbatim) or any(map(_has_loop, node.children()))


def _wrapped(node: Node) -> Node:
    if isinstance(node, Call) and node.function == cel.CHOICE:
        return cel.with_children(node, _wrapped)
    parts: list[Node | str] = []
    for part in cel.operands(node, cel.PLUS):
        text = part.value if isinstance(part, Literal) and isinstance(part.value, str) else ""
        pieces = re.findall(f"(?s).{{1,{_LONGEST_TEXT}}}$|.{{1,{_LONGEST_TEXT}}} |[^ ]+ ?", text)
        parts += pieces if len(pieces) > 1 and "".join(pieces) == text else [part]
    return cel.joined(*parts) if len(parts) > len(cel.operands(node, cel.PLUS)) else node
