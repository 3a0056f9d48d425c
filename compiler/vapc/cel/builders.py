"""Builds syntax trees. Equal trees made here are one object, so `is` compares them and work on them can be cached."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, cast

from vapc.cel.parser import parse
from vapc.cel.syntax import (
    Call,
    Entry,
    Has,
    Identifier,
    Index,
    ListLiteral,
    Literal,
    Macro,
    MapLiteral,
    Message,
    Node,
    Select,
    Span,
)
from vapc.releases import NEWEST

AND, OR, NOT, PLUS, CHOICE = "_&&_", "_||_", "!_", "_+_", "_?_:_"

_NOWHERE = Span(0, 0, 0)
_NODES: dict[tuple[Any, ...], Node] = {}


class Excerpt(NamedTuple):
    """Part of a user's CEL, and where in it that starts. A `node` stands in for the text."""

    text: str
    offset: int
    node: Node | None = None


class Verbatim(Node):
    """CEL that is printed as it was written, comments too. `origin` says where that was, for the caller."""

    __slots__ = ("excerpts", "operator", "origin")

    def __init__(self, span: Span, excerpts: Sequence[Excerpt], operator: str, origin: Any) -> None:
        """`operator` is the outermost one, or "" if it has none."""
        self.span, self.excerpts, self.operator, self.origin = span, excerpts, operator, origin

    def children(self) -> Sequence[Node]:
        return [excerpt.node for excerpt in self.excerpts if excerpt.node]


def _node(kind: Callable[..., Node], *parts: Any) -> Node:
    key = (kind, *parts)
    return _NODES.get(key) or _NODES.setdefault(key, kind(_NOWHERE, *parts))


def constant(value: Any) -> Node:
    """A JSON value, or bytes or an unsigned integer."""
    if type(value) is str:
        return _node(Literal, value)
    if isinstance(value, list | tuple):
        return list_of(_of_one_type(value))
    if isinstance(value, dict):
        return map_of(zip(map(constant, value), _of_one_type(list(value.values())), strict=True))
    if isinstance(value, float) and not math.isfinite(value):
        return call("double", constant(str(value)))
    key = (type(value), repr(value))  # Python takes 1, 1.0 and true for one key.
    return _NODES.get(key) or _NODES.setdefault(key, Literal(_NOWHERE, value))


def _of_one_type(values: Sequence[Any]) -> list[Node]:
    """The server refuses a literal whose items differ in type, unless each is made `dyn`."""
    alike = len({_type_of(value) for value in values}) <= 1
    return [constant(value) if alike else call("dyn", constant(value)) for value in values]


def _type_of(value: Any) -> object:
    is_texts = isinstance(value, list) and value and all(type(item) is str for item in value)
    return "texts" if is_texts else object() if isinstance(value, list | tuple | dict) else type(value)


def name(text: str) -> Node:
    return _node(Identifier, text)


def select(operand: Node, field: str, optional: bool = False) -> Select:
    return cast(Select, _node(Select, operand, field, optional))


def index(operand: Node, key: Node, optional: bool = False) -> Node:
    return _node(Index, operand, key, optional)


def has(field: Select) -> Node:
    return _node(Has, field)


def call(function: str, *arguments: Node, target: Node | None = None) -> Node:
    """A run of `&&`, of `||` or of `+` is one node, however many operands it has."""
    key = (function, arguments, target)
    if (found := _NODES.get(key)) is None:
        if function in (AND, OR):
            arguments = tuple(each for argument in arguments for each in operands(argument, function))
        elif function == PLUS:
            arguments = (*operands(arguments[0], PLUS), *arguments[1:])
        found = _NODES[key] = _node(Call, function, arguments, target)
    return found


def operands(node: Node, operator: str) -> Sequence[Node]:
    """Those of the operator, or else the node alone."""
    return node.arguments if type(node) is Call and node.function == operator else (node,)


def method(target: Node, function: str, *arguments: Node) -> Node:
    return call(function, *arguments, target=target)


def macro(target: Node, function: str, variable: Node, body: Node, condition: Node | None = None) -> Node:
    return _node(Macro, function, target, (variable,), condition, body)


def list_of(items: Iterable[Node]) -> Node:
    return _node(ListLiteral, tuple(Entry(None, item) for item in items))


def map_of(entries: Iterable[tuple[Node, Node]]) -> Node:
    return _node(MapLiteral, tuple(Entry(*entry) for entry in entries))


def message(type_name: str, fields: Mapping[str, Node]) -> Node:
    return _node(Message, type_name, tuple(Entry(constant(field), value) for field, value in fields.items()))


def verbatim(excerpts: Iterable[Excerpt], operator: str, origin: Any) -> Node:
    return _node(Verbatim, tuple(excerpts), operator, origin)


TRUE, FALSE, NULL, NO_TEXT, NO_ITEMS, NO_ENTRIES = map(constant, (True, False, None, "", [], {}))


def all_of(*tests: Node) -> Node:
    return call(AND, *tests) if len(tests) > 1 else tests[0] if tests else TRUE


def any_of(*tests: Node) -> Node:
    return call(OR, *tests) if len(tests) > 1 else tests[0] if tests else FALSE


def negated(test: Node) -> Node:
    return call(NOT, test)


def choice(test: Node, chosen: Node, other: Node) -> Node:
    return call(CHOICE, test, chosen, other)


def relation(left: Node, symbol: str, right: Node) -> Node:
    return call("@in" if symbol == "in" else f"_{symbol}_", left, right)


def joined(*parts: Node | str) -> Node:
    """Texts, or lists, one after another."""
    nodes = [each for part in parts for each in operands(constant(part) if isinstance(part, str) else part, PLUS)]
    return call(PLUS, *nodes) if len(nodes) > 1 else nodes[0]


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """The same node around changed children. A macro's variables count as children."""
    found: Node
    match node:
        case Call():
            target = node.target and change(node.target)
            found = call(node.function, *map(change, node.arguments), target=target)
        case Select():
            found = select(change(node.operand), node.field, node.optional)
        case Identifier():
            found = name(node.name)
        case Literal():
            found = constant(node.value)
        case Index():
            found = index(change(node.operand), change(node.key), node.optional)
        case Has():
            found = has(select(change(node.select.operand), node.select.field))
        case Macro():
            variables, condition = tuple(map(change, node.variables)), node.condition and change(node.condition)
            found = _node(Macro, node.name, change(node.target), variables, condition, change(node.body))
        case ListLiteral() | MapLiteral() | Message():
            entries = tuple(Entry(key and change(key), change(value), mark) for key, value, mark in node.entries)
            found = _node(Message, node.name, entries) if isinstance(node, Message) else _node(type(node), entries)
        case _:
            found = node
    return found


def rebuilt(node: Node) -> Node:
    """A parsed tree, as if it had been built here."""
    return with_children(node, rebuilt)


@cache
def tree_of(source: str) -> Node:
    """Raises CompileError."""
    return rebuilt(parse(source, NEWEST))


def substituted(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """The tree with other nodes in place of some. A user's own CEL stays as it is."""
    done = dict(replacements)

    def change(node: Node) -> Node:
        if node not in done:
            done[node] = with_children(node, change) if node.children() else node
        return done[node]

    return change(root)


def quoted(source: str, **arguments: Node) -> Node:
    """The tree of `source`, with a node in place of each name that is an argument."""
    return substituted(tree_of(source), {name(hole): node for hole, node in arguments.items()})
