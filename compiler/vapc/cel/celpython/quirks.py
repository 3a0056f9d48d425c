"""Where the server departs from CEL itself. The native engine follows the server there, and cel-python cannot."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.cel.checked import Checked
from vapc.cel.syntax import Call, Has, Identifier, Index, Macro, Node, Select, walk
from vapc.cel.types import DYN, INT, ObjectType, OpaqueType, OptionalOf, TypeOf
from vapc.releases import first_with
from vapc.releases.cel import Cel

_STRICTER = {
    **dict.fromkeys(("_==_", "_!=_"), Cel.STRICT_COMPARISONS),
    **dict.fromkeys(("or", "orValue"), Cel.STRICT_ALTERNATIVES),
}


def server_quirk(checked: Checked) -> str | None:
    """Why the engines may differ on this expression though neither has a bug."""
    return next((quirk for node in checked.types for quirk in _quirks(node, checked)), None)


def _quirks(node: Node, checked: Checked) -> Iterator[str]:
    found = checked.types[node]
    if isinstance(found, OptionalOf) and isinstance(found.value, ObjectType | OpaqueType | OptionalOf | TypeOf):
        yield "the server can lose a library's value inside an optional"
    if type(node) is Call and node.function == "sum" and found is not INT:
        yield "the sum of an empty list turns on checked types"
    if type(node) is Call and node.function == "_?_:_" and any(map(_tests_an_optional, node.arguments[1:])):
        yield "on the server, has() of an optional is no bool as a branch of ?:"
    if (
        type(node) is Call
        and (change := _STRICTER.get(node.function))
        and change in checked.environment.release.profile.cel
    ):
        first = checked.types[node.children()[0]]
        if first is DYN or (first.parameters and change is Cel.STRICT_COMPARISONS):
            yield f"from Kubernetes {first_with(change)}, the server is stricter about {node.function.strip('_')}"
    if type(node) is Macro and node.name.startswith("opt") and _adds_to(node.variables[0].name, node.body):
        yield f"on the server, + changes the variable of {node.name}() in place"


def _tests_an_optional(node: Node) -> bool:
    return type(node) is Has and any(isinstance(part, Select | Index) and part.optional for part in walk(node))


def _adds_to(name: str, body: Node) -> bool:
    lefts = (node.arguments[0] for node in walk(body) if type(node) is Call and node.function == "_+_")
    return any(type(left) is Identifier and left.name == name for left in lefts)
