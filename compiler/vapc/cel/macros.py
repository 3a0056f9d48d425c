"""Which calls are macros, in which release."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from vapc.cel.errors import Problem
from vapc.cel.syntax import Call, Has, Identifier, Literal, Macro, MapLiteral, Message, Node, Select, walk
from vapc.cel.types import Type
from vapc.releases import Release
from vapc.releases.cel import Cel

SORT_BY_KEYS = "@sortByAssociatedKeys"

# By name and number of arguments.
_ONE_VARIABLE = {
    *((name, 2) for name in ("all", "exists", "exists_one", "filter", "map", "optMap", "optFlatMap")),
    ("map", 3),
}
_TWO_VARIABLES = {
    *((name, 3) for name in ("all", "exists", "exists_one", "existsOne")),
    *((name, count) for name in ("transformList", "transformMap", "transformMapEntry") for count in (3, 4)),
}
LATER_MACROS = dict.fromkeys(_TWO_VARIABLES, Cel.TWO_VARIABLE_MACROS) | {("sortBy", 2): Cel.LIST_EXTENSION}


def recognise(call: Call, release: Release) -> Node | Problem:
    """The macro that `call` spells, or why it is a faulty one, or else the call itself."""
    signature = (call.function, len(call.arguments))
    if call.target is None:
        return _has(call) if signature == ("has", 1) else call
    if signature in _ONE_VARIABLE:
        return _macro(call, call.target, 1)
    if LATER_MACROS.get(signature) not in release.profile.cel:
        return call
    if call.function == "sortBy" and isinstance(call.target, Literal | MapLiteral | Message):
        return call.target.problem(
            "sortBy can only be applied to a list, identifier, comprehension, call or select expression"
        )
    return _macro(call, call.target, 1 if call.function == "sortBy" else 2)


def first_to_differ_when_rechecked(target: Node, types: Mapping[Node, Type]) -> Node | None:
    """A node whose type has an unknown, which a second check names anew. So has what most macros expand to."""
    for node in walk(target):
        has_unknown = node in types and not types[node].is_concrete
        if has_unknown or (type(node) is Macro and not node.name.startswith(("all", "exists"))):
            return node
    return None


def _has(call: Call) -> Node | Problem:
    [argument] = call.arguments
    if type(argument) is Has:
        argument = argument.select
    if type(argument) is Select and not argument.optional:
        return Has(call.span, argument)
    return argument.problem("invalid argument to has() macro", "write has(a.b), or for any other key 'b' in a")


def _macro(call: Call, target: Node, count: int) -> Node | Problem:
    variables: list[Identifier] = []
    for argument in call.arguments[:count]:
        if type(argument) is not Identifier:
            return argument.problem(_not_a_name(call.function))
        if variables and variables[0].name == argument.name:
            return argument.problem(f"duplicate variable name: {argument.name}")
        if argument.name == "__result__" and not call.function.startswith("opt"):
            return argument.problem("iteration variable overwrites accumulator variable")
        if argument.name.startswith(".") and call.function.startswith(("opt", "filter")):  # They read it themselves.
            return argument.problem(f"undeclared reference to '{argument.name}' (in container '')")
        variables.append(argument)
    rest: Sequence[Node] = call.arguments[count:]
    return Macro(call.span, call.function, target, variables, rest[0] if len(rest) == 2 else None, rest[-1])


def _not_a_name(macro: str) -> str:
    if macro.startswith("opt"):
        return f"{macro}() variable name must be a simple identifier"
    return "argument is not an identifier" if macro in ("map", "filter", "sortBy") else "argument must be a simple name"
