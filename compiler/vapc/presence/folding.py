"""What is known of a literal, a call or a macro, given what is known of its operands."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.cel import library, registry
from vapc.cel.errors import EvalError
from vapc.cel.syntax import ListLiteral, Macro, MapLiteral
from vapc.cel.values import NONE, Optional, Value
from vapc.presence.knowledge import (
    SOME_STEP,
    SOME_TEXT,
    UNKNOWN,
    Facts,
    Fallback,
    Identity,
    Known,
    Marker,
    below,
    either,
    presence,
    under,
)
from vapc.releases import DEFAULT

# The calls with which a policy tells kinds, operations and users apart.
# None of these makes a value that is much larger than its arguments, so folding cannot run away.
_FOLDED = frozenset(
    {"_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_", "@in", "size", "contains", "startsWith", "endsWith", "matches"}
    | {"lowerAscii", "upperAscii", "split", "trim", "substring", "find", "indexOf", "string", "_+_"}
    | {"sets.contains", "sets.equivalent", "sets.intersects", "hasValue", "optional.of"}
)
# Sums could, since each variable can double the one before.
_MAX_SUM = 2000


def call_result(function: str, operands: Sequence[Known]) -> Known:
    match function, operands:
        case "!_", [operand]:
            return operand.negated()
        case "@in", [_, Known(constant=[])]:
            return Known(False)
        case "optional.none", []:
            return Known(NONE, is_optional=True)
        case "optional.of" | "optional.ofNonZeroValue", [operand] if not operand.is_constant:
            return Known(places=operand.places, items=operand.items, is_optional=True)
        case "first" | "last", [operand]:
            return operand.item()._replace(constant=Marker.UNKNOWN, is_optional=True)
        case "distinct" | "reverse" | "slice" | "sort", [operand, *_] if _is_list(operand):
            return Known(items=operand.item()._replace(constant=Marker.UNKNOWN))
        case "unwrapOpt" | "optional.unwrap", [operand]:
            return Known(items=operand.item()._replace(constant=Marker.UNKNOWN, is_optional=False, fallback=None))
        case "dyn" | "value", [operand] if not isinstance(operand.constant, Optional):
            return operand._replace(is_optional=False)
        case "_+_", [left, right] if _is_list(left) or _is_list(right):
            items = either([each.item() for each in operands if each.constant != []])
            return Known(fold(function, operands).constant, items=items)
        case "_+_", _ if not all(each.is_constant for each in operands) and any(map(_outline, operands)):
            outline = "".join(_outline(each) or SOME_TEXT for each in operands)
            return fold(function, operands)._replace(outline=outline if len(outline) <= _MAX_SUM else SOME_TEXT)
        case "jsonpatch.escapeKey", [Known(constant=str(key))]:
            return Known(key.replace("~", "~0").replace("/", "~1"))
        case "string" | "jsonpatch.escapeKey", [operand] if not operand.is_constant:
            is_one_step = function != "string" or operand.type_name != "string"
            return fold(function, operands)._replace(outline=SOME_STEP if is_one_step else SOME_TEXT)
        case "format", [Known(constant=str(template)), _]:
            return Known(outline=template.replace("%d", SOME_STEP).replace("%s", SOME_TEXT))
    return fold(function, operands)


def list_literal(node: ListLiteral, items: Sequence[Known]) -> Known:
    is_constant = all(item.is_constant for item in items) and not any(entry.optional for entry in node.entries)
    constant = [item.constant for item in items] if is_constant else Marker.UNKNOWN
    pairs = zip(node.entries, items, strict=True)
    unwrapped = [item._replace(is_optional=False) if entry.optional else item for entry, item in pairs]
    return Known(constant, items=either(unwrapped) if items else None)


def map_literal(node: MapLiteral, keys: Sequence[Known], values: Sequence[Known]) -> Known:
    if not keys:
        return Known({})
    if any(entry.optional for entry in node.entries) or not all(isinstance(key.constant, str) for key in keys):
        return UNKNOWN
    entries = {key.constant: value for key, value in zip(keys, values, strict=True)}
    return Known(items=either(values), entries=entries, built_type="map")


def equality(left: Known, right: Known) -> Known:
    for value, other in ((left, right), (right, left)):
        if value.is_constant:
            continue
        if other.constant is None:
            return Known(if_false=value.facts_if_not_null())
        if value.key_of and isinstance(other.constant, str):
            return Known(if_true=presence((*value.key_of, other.constant)))
        if isinstance(other.constant, bool) and (value.if_true or value.if_false):
            return value if other.constant else value.negated()
    return fold("_==_", [left, right])


def type_test(value: Known, type_name: str) -> Known:
    """`type(value) == type_name`."""
    if type_name == "null_type":
        return Known(if_false=value.facts_if_not_null())
    return Known(False) if value.type_name not in ("", type_name) else Known(if_true=value.facts_if_not_null())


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
        case "sortBy":
            return Known(items=item)
        case "filter" if body.constant is False:
            return Known([])
        case "filter":
            kept = body.facts_if(True)
            return Known(items=item._replace(present=item.present | below(variable, kept), given=item.given | kept))
        case "map" | "transformList" | "transformMap":
            items = body._replace(constant=Marker.UNKNOWN, if_true=frozenset(), if_false=frozenset())
            return Known(items=items, built_type="map" if node.name == "transformMap" else "list")
    return UNKNOWN


def apply(function: str, arguments: Sequence[Value]) -> Value:
    """Raises EvalError."""
    return library.dispatch(registry.functions(DEFAULT)[function], arguments).implementation(*arguments)


def _apply(function: str, arguments: Sequence[Value]) -> Value:
    try:
        result = apply(function, arguments)
    except EvalError:
        return Marker.UNKNOWN
    return Marker.UNKNOWN if isinstance(result, str | bytes | list) and len(result) > _MAX_SUM else result


def _outline(value: Known) -> str:
    return value.constant if isinstance(value.constant, str) else value.outline


def _is_list(value: Known) -> bool:
    return bool(value.items or value.places) and value.type_name in ("", "list")
