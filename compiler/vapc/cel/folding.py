"""What the server computes once, when it builds a program. That costs nothing later, and a failure is a refusal."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.cel import library, lists_and_maps, registry
from vapc.cel.checked import Checked
from vapc.cel.errors import CompileError, EvalError, Problem
from vapc.cel.syntax import Call, Index, ListLiteral, Literal, MapLiteral, Node, Select
from vapc.cel.types import TypeOf

_CONVERSIONS = frozenset({"bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"})


class Folding:
    """Fills in `constants` and `prepared`."""

    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.constants = checked.constants
        self.release = checked.environment.release

    def fold(self, node: Node) -> None:
        try:
            self._fold(node)
        except EvalError as error:
            message = f"program instantiation failed: {error}"
            raise CompileError(message, [Problem(message, node.span.start, node.span.end - node.span.start)]) from None

    def _fold(self, node: Node) -> None:
        constants = self.constants
        if name := self.checked.names.get(node):
            self._fold_name(node, name)
        elif type(node) is Select:
            self.fold(node.operand)
        elif type(node) is Literal:
            constants[node] = node.value
        else:
            children = self.checked.operands(node) if type(node) is Call else node.children()
            for child in children:
                self.fold(child)
            if type(node) is Call and node in self.checked.overloads:
                self._fold_call(node, children)
            elif isinstance(node, ListLiteral | MapLiteral) and all(child in constants for child in children):
                build = lists_and_maps.build_list if type(node) is ListLiteral else lists_and_maps.build_map
                constants[node] = build(
                    [constants[each] for each in children], [each.optional for each in node.entries]
                )
            elif type(node) is Index and node.key in constants:
                lists_and_maps.require_key(constants[node.key])

    def _fold_name(self, node: Node, name: str) -> None:
        declared = self.checked.types[node]
        known = registry.constants(self.release).get(name)
        # The server looks up any name whose type is a type among the types, even a loop's variable.
        if type(declared) is TypeOf or (known and type(node) is Select):
            if not known:
                raise EvalError(f"reference to undefined type: {name}")
            self.constants[node] = known[1]

    def _fold_call(self, node: Call, operands: Sequence[Node]) -> None:
        overloads = self.checked.overloads[node]
        known = {place: self.constants[each] for place, each in enumerate(operands) if each in self.constants}
        function = overloads[0].name
        if function in _CONVERSIONS and known:
            overload = library.dispatch(registry.functions(self.release)[function], [known[0]])
            self.constants[node] = overload.implementation(known[0])
        elif function == "@in" and len(overloads) == 1 and type(known.get(1)) is list and not known[1]:
            self.constants[node] = False
        elif overloads[0].prepare and (implementation := overloads[0].prepare(known)):
            self.checked.prepared[node] = implementation
