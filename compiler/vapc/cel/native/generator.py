"""Writes the Python for each kind of node: statements that leave its value in a name and add to `cost`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from vapc.cel import lists_and_maps
from vapc.cel.checked import Checked
from vapc.cel.native import calls, loops, paths
from vapc.cel.native.emitter import Emitter
from vapc.cel.native.repeats import LONGEST_REMEMBERED, Repeats
from vapc.cel.native.shortcuts import shortcut
from vapc.cel.native.writer import Code
from vapc.cel.syntax import (
    Call,
    ListLiteral,
    Macro,
    MapLiteral,
    Message,
    Node,
    room_to_recurse,
    terms,
)
from vapc.releases.cel import Cel

_COST_OF_BUILDING = {ListLiteral: 10, MapLiteral: 30, Message: 40}


def generate(checked: Checked, root: Node) -> Code:
    """`root` may lie inside macros; their variables are then taken from the activation."""
    generator = Generator(checked)
    with room_to_recurse():
        return generator.writer.finish(generator.value(root))


class Generator(Emitter):
    def __init__(self, checked: Checked) -> None:
        super().__init__(checked)
        self._repeats = Repeats(checked)

    def value(self, node: Node) -> str:
        if node in self.checked.constants:
            return self.writer.constant(self.checked.constants[node])
        if node in self.evaluated:
            return self.evaluated[node]
        if self.writer.is_deep:
            return self.in_own_function(lambda: self.value(node))
        if paths.is_path(node):
            return paths.write(self, node)
        match node:
            case Call(function="_&&_" | "_||_"):
                return self._logical(node)
            case Call(function="hasValue" | "orValue") if opened := paths.write_opened(self, node):
                return opened
            case Call(function="or" | "orValue"):
                return self._alternative(node)
            case Call() if source := self._source_to_remember(node):
                return self._remembered_call(node, source)
            case Call():
                return self._call(node)
            case Macro():
                return loops.write(self, node)
            case ListLiteral() | MapLiteral() | Message():
                return self._container(node)
        raise AssertionError(node)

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
        if Cel.STRICT_ALTERNATIVES in self.checked.environment.release.profile.cel:
            self.writer.line(f"elif type({result}) is not Optional: {result} = not_boolean({result})")
        if node.function == "orValue":
            self.writer.line(f"elif type({result}) is Optional: {result} = {result}.value")
        return result

    def _source_to_remember(self, node: Call) -> Node | None:
        source = self._repeats.sole_input(node)
        may_change = any(variable.accumulator for variable in self.scope.values())
        return None if may_change or source in self.evaluated else source

    def _remembered_call(self, node: Call, source: Node) -> str:
        writer, given = self.writer, self.value(source)
        results, result, extra = writer.constant({}), writer.local(), writer.local()
        is_text = f"type({given}) is str and len({given}) < {LONGEST_REMEMBERED}"
        key = writer.assign(f"{given} if {is_text} else () if type({given}) is list and not {given} else None")
        writer.line(f"if {key} in {results}: {result}, {extra} = {results}[{key}]; cost += {extra}")
        with writer.block("else:"):
            self.evaluated[source] = given
            before = writer.assign("cost")
            writer.line(f"{result} = {self._call(node)}")
            del self.evaluated[source]
            writer.line(f"remember({results}, {key}, {result}, cost - {before})")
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
            for accumulator in filter(None, (variable.accumulator for variable in self.scope.values())):
                names[1] = writer.assign(f"{accumulator}.absorb({', '.join(names)})")
        quick = shortcut(overloads, names, constants)
        if quick:
            writer.line(f"if {quick.guard}: {result} = {quick.value}; cost += {quick.cost}")
        writer.line(f"{'else: ' if quick else ''}{result}, cost = {invoke}(cost, {', '.join(names)})")
        if node.function in ("_==_", "_!=_") and Cel.STRICT_COMPARISONS in checked.environment.release.profile.cel:
            differ = node.function == "_!=_"
            with writer.block(f"if {result} is {differ} and type({names[0]}) in (list, dict, Optional):"):
                writer.line(f"{result} = compare_typed(activation, {', '.join(names)}, {differ})")
        return result

    def _container(self, node: ListLiteral | MapLiteral | Message) -> str:
        result = self.writer.local()
        names = self._until_error(node.children(), result)
        self.writer.line(f"if {result} is None: {result} = {self._built(node, names)}")
        self.writer.line(f"cost += {_COST_OF_BUILDING[type(node)]}")
        return result

    def _built(self, node: ListLiteral | MapLiteral | Message, names: Sequence[str]) -> str:
        optional, constants = [entry.optional for entry in node.entries], self.checked.constants
        build: Callable[..., object] = lists_and_maps.build_map
        if type(node) is ListLiteral:
            if not any(optional):
                return f"[{', '.join(names)}]"
            build = lists_and_maps.build_list
        elif type(node) is Message:
            build = partial(lists_and_maps.build_initializer, node.name.lstrip("."), node.fields)
        elif not any(optional) and all(type(constants.get(key)) is str for key in node.children()[::2]):
            return "{" + ", ".join(map("{}: {}".format, names[::2], names[1::2])) + "}"
        return f"{self.writer.constant(calls.builder(build, optional))}({', '.join(names)})"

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
