"""cel-python's interpreter, with what it lacks of the server's CEL, and corrected where it departs from it.

Values pass between its methods in vapc's plain form, and a failure as a CELEvalError.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import lark
from celpy import celtypes
from celpy.evaluation import Activation, CELEvalError, Evaluator

from vapc.cel import lexer, lists_and_maps
from vapc.cel.celpython import macros
from vapc.cel.celpython.functions import as_value, from_cel_python, to_cel_python
from vapc.cel.celpython.grammar import Tree, dotted_name
from vapc.cel.errors import EvalError, UnsupportedError, no_such_overload
from vapc.cel.values import NONE, Optional, Value

# The macros that cel-python has, each with one variable and a body.
OWN_MACROS = ("all", "exists", "exists_one", "filter", "map")
# It keeps these escapes as they are written, and drops line breaks.
_MISREAD_IN_LITERALS = ("\\X", "\\?", "\\`", "\n", "\r")


class Names(dict[str, Value]):
    """Names of its own, before those around it. An outer value is not read, and so not computed, until it is used."""

    def __init__(self, names: Mapping[str, Value], outer: Mapping[str, Value]) -> None:
        super().__init__(names)
        self._outer = outer

    def __missing__(self, name: str) -> Value:
        return self._outer[name]


class Interpreter(Evaluator):
    """`steps` runs out when the expression has taken too long."""

    def __init__(self, ast: Tree, activation: Activation, names: Names, steps: Iterator[int]) -> None:
        super().__init__(ast, activation)
        self.names, self.steps = names, steps
        self._last_holder: Value = None

    def sub_evaluator(self, ast: Tree, variables: Mapping[str, Value] = {}) -> Interpreter:
        return Interpreter(ast, self.activation, Names(variables, self.names), self.steps)

    def set_activation(self, values: Mapping[str, Value]) -> Interpreter:
        self.names.update(values)
        return self

    def ident_value(self, name: str, root_scope: bool = False) -> Value:
        return self.names[name]

    def visit(self, tree: Tree) -> Value:
        if next(self.steps, None) is None:
            raise UnsupportedError("it takes too many steps")
        if tree.data == "evaluated":
            return tree.children[0]
        try:
            value = as_value(lambda: Evaluator.visit(self, tree))
        except CELEvalError as error:
            value = error
        # Without its tree, which cel-python cannot print if it has syntax of ours.
        return CELEvalError(*value.args[:1]) if isinstance(value, CELEvalError) else from_cel_python(value)

    def visit_children(self, tree: Tree) -> list[Value]:
        return [self.visit(child) if isinstance(child, lark.Tree) else child for child in tree.children]

    def value_of(self, tree: Tree) -> Value:
        """Raises a failure, which `visit` makes a value again."""
        if isinstance(value := self.visit(tree), CELEvalError):
            raise value
        return value

    def literal(self, tree: Tree) -> Value:
        [token] = tree.children
        is_misread = any(part in token for part in _MISREAD_IN_LITERALS) or (token[0] in "bB" and not token.isascii())
        return lexer.string_value(token) if is_misread else super().literal(tree)

    # It would evaluate the right side too, and with it variables that the server never computes or charges for.

    def conditionaland(self, tree: Tree) -> Value:
        return self._logical(tree, celtypes.logical_and, decisive=False)

    def conditionalor(self, tree: Tree) -> Value:
        return self._logical(tree, celtypes.logical_or, decisive=True)

    def _logical(self, tree: Tree, combine: Callable[[Any, Any], Any], decisive: bool) -> Value:
        left = _as_boolean(self.visit(tree.children[0]))
        if left is decisive:
            return decisive
        right = _as_boolean(self.visit(tree.children[1]))
        if isinstance(left, CELEvalError) and isinstance(right, CELEvalError):
            return left
        return combine(to_cel_python(left), to_cel_python(right))

    def relation(self, tree: Tree) -> Value:
        operator, right = tree.children
        if operator.data == "relation_in" and right.data == "list_items" and not right.children:
            return False  # The server does not evaluate the left side.
        return super().relation(tree)

    def member_dot(self, tree: Tree) -> Value:
        holder, field = self._holder_and_key(tree)
        if type(holder) is not dict:
            return _qualify(holder, field)
        fields = celtypes.MapType()
        fields.update(holder)
        return super().member_dot(_with_operand(tree, fields))

    def member_dot_optional(self, tree: Tree) -> Value:
        return _qualify(*self._holder_and_key(tree), optional=True)

    member_index_optional = member_dot_optional

    def member_index(self, tree: Tree) -> Value:
        return _qualify(*self._holder_and_key(tree))  # Its own counts from the end, and indexes a string.

    def _holder_and_key(self, tree: Tree) -> tuple[Value, Value]:
        operand, key = tree.children
        holder = self.value_of(operand)
        is_in_a_path = operand.data in ("member_dot", "member_index") and not isinstance(self._last_holder, Optional)
        if is_in_a_path and isinstance(holder, Optional):
            holder = None  # An optional that the server finds on the way, as in a variable, has no fields.
        name = None if holder is NONE else str(key) if isinstance(key, lark.Token) else self.value_of(key)
        self._last_holder = holder
        return holder, name

    def macro_has_eval(self, exprlist: Tree) -> Any:
        """Its own takes any failure for absence, so the operand is evaluated first."""
        [selection] = exprlist.children
        if selection.data == "primary":  # The server reads has(has(a.b)) as has(a.b).
            return self.visit(selection)
        holder, field = self._holder_and_key(selection)
        if type(holder) is not dict:
            return _qualify(holder, field, optional=True) is not NONE
        return super().macro_has_eval(lark.Tree("exprlist", [_with_operand(selection, holder)]))

    def member_dot_arg(self, tree: Tree) -> Value:
        operand, name, *listed = tree.children
        target, arguments = self.value_of(operand), listed[0].children if listed else []
        if name in OWN_MACROS and len(arguments) == 2:
            return super().member_dot_arg(_with_operand(tree, macros.items_of(target)))
        if name in macros.MACROS:
            return macros.run(str(name), target, arguments, self._evaluate_with)
        if name in ("or", "orValue"):
            if target is NONE:
                return self.visit(arguments[0])
            return target.value if name == "orValue" and isinstance(target, Optional) else target
        return self.method_eval(target, name, [self.visit(argument) for argument in arguments])

    def build_macro_eval(self, child: Tree) -> Callable[[Value], Any]:
        """The body of `map`, `filter` or `exists_one`. The last two would take any value for a bool."""
        body = super().build_macro_eval(child)
        return body if child.children[1] == "map" else lambda item: macros.truth(body(item))

    def build_ss_macro_eval(self, child: Tree) -> Callable[[Value], Any]:
        """The body of `all` or `exists`, which is not evaluated again once an item has settled the result."""
        body, decisive = super().build_ss_macro_eval(child), child.children[1] == "exists"
        result = not decisive

        def until_settled(item: Value) -> Any:
            nonlocal result
            result = result if result is decisive else _as_boolean(body(item))
            return to_cel_python(result)

        return until_settled

    def _evaluate_with(self, tree: Tree, variables: Mapping[str, Value]) -> Value:
        value = self.sub_evaluator(tree, variables).visit(tree)
        if isinstance(value, CELEvalError):
            raise EvalError(*value.args[:1])
        return value

    def list_items(self, tree: Tree) -> Value:
        items = [self.value_of(item.children[0]) for item in tree.children]
        return lists_and_maps.build_list(items, _are_optional(tree.children))

    def map_entries(self, tree: Tree) -> Value:
        keys, values = tree.children[::2], tree.children[1::2]
        parts = [
            self.value_of(part) for key, value in zip(keys, values, strict=True) for part in (key.children[0], value)
        ]
        return lists_and_maps.build_map(parts, _are_optional(keys))

    def initializer(self, tree: Tree) -> Value:
        name, keys, values = dotted_name(tree.children[0]) or "", tree.children[1::2], tree.children[2::2]
        fields, given = [str(key.children[0]) for key in keys], [self.value_of(value) for value in values]
        return lists_and_maps.build_initializer(name, fields, given, _are_optional(keys))


def _with_operand(tree: Tree, value: Value) -> Tree:
    """The same node, with its first operand already evaluated."""
    return lark.Tree(tree.data, [lark.Tree("evaluated", [value]), *tree.children[1:]], tree.meta)


def _are_optional(entries: Sequence[Tree]) -> list[bool]:
    return [entry.data.startswith("optional") for entry in entries]


def _as_boolean(value: Value) -> Value:
    return value if isinstance(value, bool | CELEvalError) else CELEvalError(str(no_such_overload()))


def _qualify(holder: Value, key: Value, optional: bool = False) -> Value:
    """A field or an index. Once an operand is optional, so is all that is selected from it."""
    if holder is NONE:
        return NONE
    if isinstance(holder, Optional):
        holder, optional = holder.value, True
    value = lists_and_maps.look_up(holder, key)
    if value is lists_and_maps.ABSENT:
        if optional:
            return NONE
        raise lists_and_maps.missing(holder, key)
    return Optional(value) if optional else value
