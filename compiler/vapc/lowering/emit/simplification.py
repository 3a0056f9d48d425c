"""Folds constants and moves negations inwards, which frees the builders to write every case the same way."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from vapc.cel import builders as cel
from vapc.cel.builders import AND, CHOICE, FALSE, NO_ITEMS, NO_TEXT, NOT, OR, PLUS, TRUE
from vapc.cel.syntax import Call, Index, ListLiteral, Literal, Macro, Node

_OPPOSITES = {"_==_": "_!=_", "_<_": "_>=_", "_>_": "_<=_"}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}
_OVER_NOTHING = {"all": TRUE, "exists": FALSE, "map": NO_ITEMS, "filter": NO_ITEMS}


@cache
def simplified(node: Node) -> Node:
    """Where the tree has a value, the result has the same."""
    if not node.children():
        return node
    node = cel.with_children(node, simplified)
    if isinstance(node, Index) and _has_only_empty_lists(node.operand):
        return NO_ITEMS
    return _call(node) if type(node) is Call else _macro(node) if type(node) is Macro else node


def _call(node: Call) -> Node:
    function, arguments = node.function, node.arguments
    if function in (AND, OR):
        return _logical(function, arguments)
    if function == NOT:
        return _negation(arguments[0])
    if function == PLUS:
        return _sum(arguments)
    if function == CHOICE:
        test, chosen, other = arguments
        return chosen if test is TRUE or chosen is other else other if test is FALSE else node
    if function in ("_==_", "_!=_"):
        left, right = arguments
        if left is right or (type(left) is Literal is type(right) and type(left.value) is type(right.value)):
            return cel.constant((left is right) == (function == "_==_"))
    if function == "min" and node.target is NO_ITEMS:
        return NO_TEXT
    if function == "size" and arguments and arguments[0] is NO_ITEMS:
        return cel.constant(0)
    if function == "@in" and type(arguments[1]) is ListLiteral and len(entries := arguments[1].entries) < 2:
        if not entries:
            return FALSE
        if type(entries[0].value) is Literal:
            return cel.relation(arguments[0], "==", entries[0].value)
    return node


def _logical(operator: str, operands: Sequence[Node]) -> Node:
    neutral, decisive = (TRUE, FALSE) if operator == AND else (FALSE, TRUE)
    kept = dict.fromkeys(each for operand in operands for each in cel.operands(operand, operator))
    kept.pop(neutral, None)
    return decisive if decisive in kept else cel.all_of(*kept) if operator == AND else cel.any_of(*kept)


def _negation(node: Node) -> Node:
    if node is TRUE or node is FALSE:
        return cel.constant(node is FALSE)
    if type(node) is Call:
        if node.function == NOT:
            return node.arguments[0]
        if node.function in _OPPOSITES:
            return cel.call(_OPPOSITES[node.function], *node.arguments)
        if node.function in (AND, OR) and _reads_better_negated(node.arguments):
            return _logical(OR if node.function == AND else AND, [*map(_negation, node.arguments)])
    return cel.negated(node)


def _reads_better_negated(operands: Sequence[Node]) -> bool:
    functions = [each.function if type(each) is Call else "" for each in operands]
    return functions[0] == NOT or (len(functions) == 2 and functions[1] in _OPPOSITES and functions[0] != "_!=_")


def _sum(operands: Sequence[Node]) -> Node:
    kept: list[Node] = []
    # Only the sum of doubles depends on its grouping.
    is_text = any(type(each) is Literal and type(each.value) is str for each in operands)
    for each in (part for operand in operands for part in (cel.operands(operand, PLUS) if is_text else [operand])):
        last = kept[-1] if kept else None
        if type(each) is Literal and type(last) is Literal and type(each.value) is str and type(last.value) is str:
            kept[-1] = cel.constant(last.value + each.value)
        elif each is not NO_ITEMS and each is not NO_TEXT:
            kept.append(each)
    return cel.call(PLUS, *kept) if len(kept) > 1 else kept[0] if kept else operands[0]


def _has_only_empty_lists(node: Node) -> bool:
    return isinstance(node, Macro) and node.name == "map" and node.body is NO_ITEMS


def _macro(node: Macro) -> Node:
    if node.name not in _OVER_NOTHING or len(node.variables) > 1:
        return node
    nothing = _OVER_NOTHING[node.name]
    test = node.condition if node.name == "map" else node.body
    if node.target is NO_ITEMS or test is (TRUE if node.name == "all" else FALSE):
        return nothing
    # Of lists that are all empty, none has an item. Nothing would be left to give those items a type.
    if (
        _has_only_empty_lists(node.target)
        and node.name != "all"
        and test is cel.quoted("size(each) > 0", each=node.variables[0])
    ):
        return nothing
    return cel.macro(node.target, "map", node.variables[0], node.body) if node.condition is TRUE else node
