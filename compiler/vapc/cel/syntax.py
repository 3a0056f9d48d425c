"""The syntax tree. Macros stay as they were written, so that tools can recognise them."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from vapc.cel.errors import Problem
from vapc.cel.values import Value


class Span(NamedTuple):
    """`source[start:end]` is a node's text; `anchor` is where the server reports it, such as its operator."""

    start: int
    end: int
    anchor: int


class Node:
    """Nodes compare and hash by identity."""

    __slots__ = ("span",)
    span: Span

    def children(self) -> Sequence[Node]:
        return ()

    def problem(self, message: str, hint: str | None = None) -> Problem:
        return Problem(message, self.span.anchor, max(self.span.end - self.span.anchor, 1), hint)


class Literal(Node):
    __slots__ = ("value",)

    def __init__(self, span: Span, value: Value) -> None:
        self.span, self.value = span, value


class Identifier(Node):
    __slots__ = ("name",)

    def __init__(self, span: Span, name: str) -> None:
        self.span, self.name = span, name


class Select(Node):
    """`operand.field` or `operand.?field`. The field's name ends where the span does."""

    __slots__ = ("field", "operand", "optional")

    def __init__(self, span: Span, operand: Node, field: str, optional: bool = False) -> None:
        self.span, self.operand, self.field, self.optional = span, operand, field, optional

    def children(self) -> Sequence[Node]:
        return (self.operand,)


class Has(Node):
    """`has(select)`."""

    __slots__ = ("select",)

    def __init__(self, span: Span, select: Select) -> None:
        self.span, self.select = span, select

    def children(self) -> Sequence[Node]:
        return (self.select,)


class Index(Node):
    """`operand[key]` or `operand[?key]`."""

    __slots__ = ("key", "operand", "optional")

    def __init__(self, span: Span, operand: Node, key: Node, optional: bool = False) -> None:
        self.span, self.operand, self.key, self.optional = span, operand, key, optional

    def children(self) -> Sequence[Node]:
        return (self.operand, self.key)


class Call(Node):
    """`function(arguments)`, `target.function(arguments)`, or an operator under the server's name for it.

    The operators are `_&&_` and `_||_` (of two arguments), `_?_:_`, `!_`, `-_`, `@in`, `_==_`, `_+_` and the like.
    In `sets.contains(a, b)` the parser takes `sets` for a target; the checker finds out that it is not.
    """

    __slots__ = ("arguments", "function", "target")

    def __init__(self, span: Span, function: str, arguments: Sequence[Node], target: Node | None = None) -> None:
        self.span, self.function, self.arguments, self.target = span, function, arguments, target

    def children(self) -> Sequence[Node]:
        return self.arguments if self.target is None else (self.target, *self.arguments)


class Entry(NamedTuple):
    """`key: value` in a map, or an item of a list, which has no key. A leading `?` makes it optional."""

    key: Node | None
    value: Node
    optional: bool = False


class ListLiteral(Node):
    __slots__ = ("entries",)

    def __init__(self, span: Span, entries: Sequence[Entry]) -> None:
        self.span, self.entries = span, entries

    def children(self) -> Sequence[Node]:
        return [entry.value for entry in self.entries]


class MapLiteral(Node):
    __slots__ = ("entries",)

    def __init__(self, span: Span, entries: Sequence[Entry]) -> None:
        self.span, self.entries = span, entries

    def children(self) -> Sequence[Node]:
        return [node for entry in self.entries for node in (entry.key, entry.value) if node]


class Message(Node):
    """`name{field: value}`. Each key is a Literal that holds a field's name."""

    __slots__ = ("entries", "name")

    def __init__(self, span: Span, name: str, entries: Sequence[Entry]) -> None:
        self.span, self.name, self.entries = span, name, entries

    @property
    def fields(self) -> list[str]:
        return [entry.key.value for entry in self.entries if type(entry.key) is Literal]

    def children(self) -> Sequence[Node]:
        return [entry.value for entry in self.entries]


class Macro(Node):
    """`target.name(variables..., body)`, or with a `condition` before the body, as in `map(x, condition, body)`.

    The names are all, exists, exists_one, existsOne, filter, map, transformList, transformMap, transformMapEntry,
    sortBy, optMap and optFlatMap. Of two variables, the first is the index or key and the second the value.
    """

    __slots__ = ("body", "condition", "name", "target", "variables")

    def __init__(
        self, span: Span, name: str, target: Node, variables: Sequence[Identifier], condition: Node | None, body: Node
    ) -> None:
        self.span, self.name, self.target, self.variables = span, name, target, variables
        self.condition, self.body = condition, body

    def children(self) -> Sequence[Node]:
        return (self.target, self.body) if self.condition is None else (self.target, self.condition, self.body)


def walk(root: Node) -> Iterator[Node]:
    """Every node in the order of the source, each before its children."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children()))


def qualified_name(node: Node) -> str | None:
    """`a.b.c`, if the node is nothing but such a name."""
    fields = []
    while type(node) is Select and not node.optional:
        fields.append(node.field)
        node = node.operand
    return ".".join([node.name, *reversed(fields)]) if type(node) is Identifier else None


def terms(node: Node, operator: str) -> list[Node]:
    """The operands of a run of `&&` or of `||`, however it is grouped."""
    found, pending = [], [node]
    while pending:
        node = pending.pop()
        if type(node) is Call and node.function == operator:
            pending += reversed(node.arguments)
        else:
            found.append(node)
    return found


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """The deepest tree that the server accepts needs more frames than Python allows by default."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 50_000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
