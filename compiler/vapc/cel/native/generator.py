"""Writes the Python for each kind of node: statements that leave its value in a name and add to `cost`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from vapc.cel import containers
from vapc.cel.checker import Checked
from vapc.cel.native import calls, loops, paths
from vapc.cel.native.shortcuts import shortcut
from vapc.cel.native.writer import Generated, Writer
from vapc.cel.syntax import (
    Call,
    Has,
    Index,
    ListLiteral,
    Macro,
    MapLiteral,
    Message,
    Node,
    Select,
    room_to_recurse,
    terms,
)
from vapc.cel.types import BOOL, DYN, ObjectType, OptionalOf, Type

_COST_OF_BUILDING = {ListLiteral: 10, MapLiteral: 30, Message: 40}


class Binding(NamedTuple):
    """The local that holds a macro's variable, and for optMap and optFlatMap the one that holds its `Accumulator`."""

    local: str
    accumulator: str | None = None


def generate(checked: Checked, root: Node) -> Generated:
    """`root` may lie inside macros; their variables are then taken from the activation."""
    generator = Generator(checked)
    with room_to_recurse():
        return generator.writer.finish(generator.value(root))


class Generator:
    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.writer = Writer()
        self.scope: Mapping[str, Binding] = {}
        self._uses_optionals = any(_makes_optional(node, found) for node, found in checked.types.items())

    def value(self, node: Node) -> str:
        if node in self.checked.constants:
            return self.writer.constant(self.checked.constants[node])
        if self.writer.is_deep:
            return self.apart(lambda: self.value(node))
        if paths.is_path(node):
            return paths.write(self, node)
        match node:
            case Call(function="_&&_" | "_||_"):
                return self._logical(node)
            case Call(function="or" | "orValue"):
                return self._alternative(node)
            case Call():
                return self._call(node)
            case Macro():
                return loops.write(self, node)
            case ListLiteral() | MapLiteral() | Message():
                return self._container(node)
        raise AssertionError(node)

    def apart(self, write: Callable[[], str]) -> str:
        return self.writer.apart([name for binding in self.scope.values() for name in binding if name], write)

    def bound(
        self, macro: Macro, locals_: Sequence[str], write: Callable[[], str], accumulator: str | None = None
    ) -> str:
        """Write with the macro's variables in scope."""
        outer = self.scope
        pairs = zip(macro.variables, locals_, strict=True)
        self.scope = {**outer, **{variable.name: Binding(local, accumulator) for variable, local in pairs}}
        result = write()
        self.scope = outer
        return result

    def boolean(self, node: Node) -> str:
        """A name that holds a bool or an error."""
        name = self.value(node)
        if self._is_boolean(node):
            return name
        return self.writer.assign(f"{name} if type({name}) is bool else not_boolean({name})")

    def may_be_optional(self, node: Node) -> bool:
        types = self.checked.types
        if types[node] is not DYN:
            return type(types[node]) is OptionalOf
        # A policy's variable that holds an optional is declared as dyn.
        return self._uses_optionals or (type(node) is Select and type(types.get(node.operand)) is ObjectType)

    def _is_boolean(self, node: Node) -> bool:
        """A type of bool is not enough: the value may have come through `dyn`."""
        if type(node) is Call:
            return all(overload.result is BOOL for overload in self.checked.overloads.get(node, ()))
        return type(node) is Has or (type(node) is Macro and node.name in ("all", "exists"))

    def _logical(self, node: Call) -> str:
        decisive, neutral = (False, True) if node.function == "_&&_" else (True, False)
        first, *others = terms(node, node.function)
        result = self.writer.assign(self.boolean(first))
        for term in others:
            with self.writer.block(f"if {result} is not {decisive}:"):
                name = self.boolean(term)
                self.writer.line(f"if {result} is {neutral} or {name} is {decisive}: {result} = {name}")
        return result

    def _alternative(self, node: Call) -> str:
        optional, alternative = node.children()
        result = self.writer.assign(self.value(optional))
        with self.writer.block(f"if {result} is NONE:"):
            self.writer.line(f"{result} = {self.value(alternative)}")
        if node.function == "orValue":
            self.writer.line(f"elif type({result}) is Optional: {result} = {result}.value")
        return result

    def _call(self, node: Call) -> str:
        checked, writer = self.checked, self.writer
        operands, overloads = checked.operands(node), checked.overloads[node]
        constants = {place: checked.constants[each] for place, each in enumerate(operands) if each in checked.constants}
        is_in_list = overloads[0].name == "@in" and len(overloads) == 1
        if is_in_list and type(constants.get(1)) is list and (test := calls.membership_test(constants[1])):
            return writer.assign(f"{writer.constant(test)}({self.value(operands[0])})")
        invoke, result = writer.constant(calls.invoker(checked, node)), writer.local()
        if calls.stops_at_first_error(checked, node):
            names = self._until_error(operands[:-1], result)
            with writer.block(f"if {result} is None:"):
                writer.line(f"{result}, cost = {invoke}(cost, {', '.join([*names, self.value(operands[-1])])})")
            return result
        names = [self.value(operand) for operand in operands]
        if overloads[0].name == "_+_":
            for accumulator in filter(None, (binding.accumulator for binding in self.scope.values())):
                names[1] = writer.assign(f"{accumulator}.absorb({', '.join(names)})")
        quick = shortcut(overloads, names, constants)
        if quick:
            writer.line(f"if {quick.guard}: {result} = {quick.value}; cost += {quick.cost}")
        writer.line(f"{'else: ' if quick else ''}{result}, cost = {invoke}(cost, {', '.join(names)})")
        return result

    def _container(self, node: ListLiteral | MapLiteral | Message) -> str:
        result = self.writer.local()
        build: Callable[..., object] = containers.build_list if type(node) is ListLiteral else containers.build_map
        if type(node) is Message:
            build = partial(containers.build_initializer, node.name.lstrip("."), node.fields)
        builder = self.writer.constant(calls.builder(build, [entry.optional for entry in node.entries]))
        names = self._until_error(node.children(), result)
        self.writer.line(f"if {result} is None: {result} = {builder}({', '.join(names)})")
        self.writer.line(f"cost += {_COST_OF_BUILDING[type(node)]}")
        return result

    def _until_error(self, nodes: Sequence[Node], error: str) -> list[str]:
        """Evaluate nodes in turn until one fails. The name `error` then holds that failure, and otherwise None."""
        self.writer.line(f"{error} = None")
        names = []
        for node in nodes:
            if node in self.checked.constants:
                names.append(self.value(node))
                continue
            with self.writer.block(f"if {error} is None:"):
                names.append(name := self.value(node))
                self.writer.line(f"if isinstance({name}, EvalError): {error} = {name}")
        return names


def _makes_optional(node: Node, found: Type) -> bool:
    """The type does not always tell: that of `object.list[?0]` is dyn."""
    return type(found) is OptionalOf or (type(node) is Index and node.optional)
