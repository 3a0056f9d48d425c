"""What the server computes once, when it builds a program. That costs nothing later, and a failure is a refusal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vapc.cel import containers, library
from vapc.cel.errors import CompileError, EvalError, Problem
from vapc.cel.syntax import Call, Identifier, Index, ListLiteral, Literal, MapLiteral, Node, Select
from vapc.cel.types import TypeOf

if TYPE_CHECKING:
    from vapc.cel.checker import Checked

_CONVERSIONS = frozenset({"bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"})


class Folding:
    """Fills in `constants` and `prepared`."""

    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.constants = checked.constants
        self.release = checked.environment.release

    def fold(self, node: Node) -> None:
        if node not in self.checked.names:
            for child in self.checked.operands(node) if type(node) is Call else node.children():
                self.fold(child)
        try:
            self._fold_one(node)
        except EvalError as error:
            message = f"program instantiation failed: {error}"
            raise CompileError(message, [Problem(message, node.span.start, node.span.end - node.span.start)]) from None

    def _fold_one(self, node: Node) -> None:
        constants = self.constants
        match node:
            case Identifier() | Select():
                if node in self.checked.names:
                    self._fold_name(node, self.checked.names[node])
            case Literal():
                constants[node] = node.value
            case Call():
                if node in self.checked.overloads:
                    self._fold_call(node)
            case ListLiteral() | MapLiteral() if all(child in constants for child in node.children()):
                build = containers.build_list if type(node) is ListLiteral else containers.build_map
                optional = [entry.optional for entry in node.entries]
                constants[node] = build([constants[child] for child in node.children()], optional)
            case Index() if node.key in constants:
                containers.require_key(constants[node.key])

    def _fold_name(self, node: Node, name: str) -> None:
        declared = self.checked.types[node]
        known = library.constants(self.release).get(name)
        # The server looks up any name whose type is a type among the types, even a loop's variable.
        if type(declared) is TypeOf or (known and type(node) is Select):
            if not known:
                raise EvalError(f"reference to undefined type: {name}")
            self.constants[node] = known[1]

    def _fold_call(self, node: Call) -> None:
        overloads = self.checked.overloads[node]
        operands = self.checked.operands(node)
        known = {place: self.constants[each] for place, each in enumerate(operands) if each in self.constants}
        function = overloads[0].name
        if function in _CONVERSIONS and known:
            overload = library.dispatch(library.functions(self.release)[function], [known[0]])
            self.constants[node] = overload.implementation(known[0])
        elif function == "@in" and len(overloads) == 1 and type(known.get(1)) is list and not known[1]:
            self.constants[node] = False
        elif overloads[0].prepare and (implementation := overloads[0].prepare(known)):
            self.checked.prepared[node] = implementation
