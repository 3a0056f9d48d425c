"""What is known of the result of a call or a macro, given what is known of its operands."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.cel import library
from vapc.cel.errors import EvalError
from vapc.cel.syntax import Macro
from vapc.cel.values import Value
from vapc.lint.knowledge import UNKNOWN, Facts, Fallback, Identity, Known, Marker, below, presence, under
from vapc.releases import LATEST

# The calls with which a policy tells kinds, operations and users apart.
# None of these makes a value that is much larger than its arguments, so folding cannot run away.
_FOLDED = frozenset(
    {"_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_", "@in", "size", "contains", "startsWith", "endsWith", "matches"}
    | {"lowerAscii", "upperAscii", "split", "sets.contains", "sets.intersects", "hasValue", "optional.of"}
)


def fold(function: str, operands: Sequence[Known]) -> Known:
    """The result of a call if its operands are constants, or what it would be if an optional field were absent."""
    if function not in _FOLDED:
        return UNKNOWN
    varying = [each for each in operands if not each.is_constant]
    if not varying:
        return Known(_apply(function, [each.constant for each in operands]))
    if len(varying) == 1 and (fallback := varying[0].fallback):
        result = _apply(function, [each.constant if each.is_constant else fallback.constant for each in operands])
        if result is not Marker.UNKNOWN:
            return Known(fallback=Fallback(fallback.field, result))
    return UNKNOWN


def macro_result(node: Macro, target: Known, item: Known, body: Known) -> Known:
    """What a macro gives, when `body` is what its body gives for any one `item` of `target`."""
    variable: Identity = (node.variables[-1],)

    def of_every_item(outcome: bool) -> Facts:
        relative = below(variable, body.facts_if(outcome))
        return under((*target.identity, Marker.EACH), relative) if target.identity else frozenset()

    def if_there_are_items() -> Facts:
        return presence(target.fallback.field) if target.fallback and not target.fallback.constant else frozenset()

    match node.name:
        case "all" if body.constant is True:
            return body
        case "exists" if body.constant is False:
            return body
        case "all":
            return Known(if_true=of_every_item(True), if_false=if_there_are_items() | body.facts_if(False))
        case "exists":
            return Known(if_true=if_there_are_items() | body.facts_if(True), if_false=of_every_item(False))
        case "filter" if body.constant is False:
            return Known([])
        case "filter":
            kept = body.facts_if(True)
            return Known(items=item._replace(present=item.present | below(variable, kept), given=item.given | kept))
        case "map" | "transformList":
            return Known(items=body._replace(constant=Marker.UNKNOWN, if_true=frozenset(), if_false=frozenset()))
    return UNKNOWN


def _apply(function: str, arguments: Sequence[Value]) -> Value:
    try:
        return library.dispatch(library.functions(LATEST)[function], arguments).implementation(*arguments)
    except EvalError:
        return Marker.UNKNOWN
