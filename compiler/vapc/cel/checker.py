"""Everything that the server does to an expression before it accepts a policy, in the server's order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from vapc.cel.checked import Checked
from vapc.cel.environment import Environment
from vapc.cel.errors import CompileError, Problem
from vapc.cel.folding import Folding
from vapc.cel.syntax import Call, ListLiteral, MapLiteral, Node, room_to_recurse, walk
from vapc.cel.types import OptionalOf, Type

__all__ = ["Checked", "check"]


def check(source: str, environment: Environment) -> Checked:
    """Raises CompileError with every problem that the server would report."""
    with room_to_recurse():
        checked = Checked(source, environment)
        if problems := checked.problems or sorted(_literal_problems(checked), key=lambda each: each.offset):
            raise CompileError.at(source, problems)
        Folding(checked).fold(checked.root)
    return checked


def _literal_problems(checked: Checked) -> Iterator[Problem]:
    """Those in constant arguments, and lists and maps of mixed types, which only `format` allows."""
    may_mix: set[Node] = set()
    for node in reversed(checked.types):  # Each comes before its operands.
        if type(node) is Call:
            if node.function == "format" and node not in may_mix:
                may_mix.update(walk(node))
            if validate := next((each.validate for each in checked.overloads.get(node, ()) if each.validate), None):
                yield from validate(node, checked.types)
        elif isinstance(node, ListLiteral | MapLiteral) and node not in may_mix:
            yield from _mixed_types(node, checked.types)


def _mixed_types(node: ListLiteral | MapLiteral, types: Mapping[Node, Type]) -> Iterator[Problem]:
    keys = [(entry.key, types[entry.key]) for entry in node.entries if entry.key]
    values = []
    for entry in node.entries:
        found = types[entry.value]
        if entry.optional and not isinstance(found, OptionalOf):
            # The server's compiler panics here, and the request gets no reply.
            yield entry.value.problem(f"expected type '{OptionalOf(found)}' but found '{found}'")
            return
        values.append((entry.value, found.parameters[0] if entry.optional else found))
    for column in (keys, values):
        for item, found in column:
            if found != column[0][1]:
                hint = "give all items one type, with a conversion such as string(...) or with dyn(...)"
                yield item.problem(f"expected type '{column[0][1]}' but found '{found}'", hint)
                break
