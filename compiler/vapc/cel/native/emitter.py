"""What the writers of paths, loops and calls share: the lines so far, and the macros' variables in scope."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from vapc.cel.checked import Checked
from vapc.cel.native.writer import Writer
from vapc.cel.syntax import Call, Has, Macro, Node, Select
from vapc.cel.types import BOOL, DYN, ObjectType, OptionalOf


class MacroVariable(NamedTuple):
    """The local that holds a macro's variable, and for optMap and optFlatMap the one that holds its `Accumulator`."""

    local: str
    accumulator: str | None = None


class Emitter:
    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.writer = Writer()
        self.scope: Mapping[str, MacroVariable] = {}
        self.evaluated: dict[Node, str] = {}
        """The nodes that were evaluated ahead of the call around them, with the names that hold their values."""

    def value(self, node: Node) -> str:
        """Write the statements that evaluate a node, and give the name that then holds its value."""
        raise NotImplementedError

    def in_own_function(self, write: Callable[[], str]) -> str:
        names = [*(name for variable in self.scope.values() for name in variable if name), *self.evaluated.values()]
        return self.writer.in_own_function(list(dict.fromkeys(names)), write)

    def bound(
        self, macro: Macro, locals_: Sequence[str], write: Callable[[], str], accumulator: str | None = None
    ) -> str:
        """Write with the macro's variables in scope."""
        outer = self.scope
        pairs = zip(macro.variables, locals_, strict=True)
        self.scope = {**outer, **{variable.name: MacroVariable(local, accumulator) for variable, local in pairs}}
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
        return self.checked.uses_optionals or (type(node) is Select and type(types.get(node.operand)) is ObjectType)

    def _is_boolean(self, node: Node) -> bool:
        """A type of bool is not enough: the value may have come through `dyn`."""
        if type(node) is Call:
            return all(overload.result is BOOL for overload in self.checked.overloads.get(node, ()))
        return type(node) is Has or (type(node) is Macro and node.name in ("all", "exists"))
