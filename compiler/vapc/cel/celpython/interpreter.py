"""cel-python's interpreter, corrected where it departs from the server.

It works on the plain values that the libraries take. An EvalError passes through it as an exception.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import lark
from celpy import celtypes
from celpy.evaluation import Activation, CELEvalError, Evaluator

from vapc.cel import lists_and_maps
from vapc.cel.celpython import macros
from vapc.cel.celpython.grammar import Tree, dotted_name
from vapc.cel.errors import UnsupportedError
from vapc.cel.values import NONE, Optional, UInt, Value

_PLAIN: dict[type, type] = {
    celtypes.BoolType: bool,
    celtypes.IntType: int,
    celtypes.UintType: UInt,
    celtypes.DoubleType: float,
    celtypes.StringType: str,
    celtypes.BytesType: bytes,
    celtypes.ListType: list,
}


class Scope(dict[str, Value]):
    """Names of its own, before those around it. An outer value is not read, and so not computed, until it is used."""

    def __init__(self, names: Mapping[str, Value], outer: Mapping[str, Value]) -> None:
        super().__init__(names)
        self._outer = outer

    def __missing__(self, name: str) -> Value:
        return self._outer[name]


class Interpreter(Evaluator):
    """`steps` runs out when the expression has taken too long."""

    def __init__(self, ast: Tree, activation: Activation, scope: Scope, steps: Iterator[int]) -> None:
        super().__init__(ast, activation)
        self.scope, self.steps = scope, steps

    def sub_evaluator(self, ast: Tree, variables: dict[str, Value] | None = None) -> Interpreter:
        return Interpreter(ast, self.activation, Scope(variables or {}, self.scope), self.steps)

    def ident_value(self, name: str, root_scope: bool = False) -> Value:
        return self.scope[name]

    def visit(self, tree: Tree) -> Value:
        if next(self.steps, None) is None:
            raise UnsupportedError("it takes too many steps")
        value = super().visit(tree)
        if isinstance(value, CELEvalError):  # Its own errors are not the server's.
            raise UnsupportedError("its interpreter fails on it")
        return _PLAIN[type(value)](value) if type(value) in _PLAIN else value

    def visit_children(self, tree: Tree) -> list[Value]:
        return [self.visit(child) if isinstance(child, lark.Tree) else child for child in tree.children]

    def conditionaland(self, tree: Tree) -> Value:
        return macros.decide((partial(self.visit, side) for side in tree.children), decisive=False)

    def conditionalor(self, tree: Tree) -> Value:
        return macros.decide((partial(self.visit, side) for side in tree.children), decisive=True)

    def member_dot(self, tree: Tree) -> Value:
        return _qualify(*self._qualified(tree))

    def member_dot_optional(self, tree: Tree) -> Value:
        return _qualify(*self._qualified(tree), optional=True)

    member_index, member_index_optional = member_dot, member_dot_optional

    def _qualified(self, tree: Tree) -> tuple[Value, Value]:
        operand, key = tree.children
        container = self.visit(operand)
        return container, None if container is NONE else str(key) if isinstance(key, lark.Token) else self.visit(key)

    def macro_has_eval(self, exprlist: Tree) -> Any:
        [selection] = exprlist.children
        return _qualify(*self._qualified(selection), optional=True) is not NONE

    def member_dot_arg(self, tree: Tree) -> Value:
        target, name, *listed = tree.children
        arguments = listed[0].children if listed else []
        if name in macros.MACROS:
            return macros.run(str(name), self.visit(target), arguments, self._visit_with)
        if name in ("or", "orValue"):
            first = self.visit(target)
            if first is NONE:
                return self.visit(arguments[0])
            return first.value if name == "orValue" and isinstance(first, Optional) else first
        return self.method_eval(self.visit(target), name, [self.visit(argument) for argument in arguments])

    def _visit_with(self, tree: Tree, variables: dict[str, Value]) -> Value:
        return self.sub_evaluator(tree, variables).evaluate()

    def list_items(self, tree: Tree) -> Value:
        items = [self.visit(item.children[0]) for item in tree.children]
        return lists_and_maps.build_list(items, [item.data == "optional" for item in tree.children])

    def map_entries(self, tree: Tree) -> Value:
        keys, values = tree.children[::2], tree.children[1::2]
        parts = [self.visit(part) for key, value in zip(keys, values, strict=True) for part in (key.children[0], value)]
        return lists_and_maps.build_map(parts, [key.data == "optional" for key in keys])

    def initializer(self, tree: Tree) -> Value:
        name, keys, values = dotted_name(tree.children[0]) or "", tree.children[1::2], tree.children[2::2]
        fields, optional = [str(key.children[0]) for key in keys], [key.data == "optional_field" for key in keys]
        return lists_and_maps.build_initializer(name, fields, [self.visit(value) for value in values], optional)


def _qualify(container: Value, key: Value, optional: bool = False) -> Value:
    """A field or an index. Once an operand is optional, so is all that is selected from it."""
    if container is NONE:
        return NONE
    if isinstance(container, Optional):
        container, optional = container.value, True
    value = lists_and_maps.look_up(container, key)
    if value is lists_and_maps.ABSENT:
        if optional:
            return NONE
        raise lists_and_maps.missing(container, key)
    return Optional(value) if optional else value
