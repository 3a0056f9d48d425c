"""Comparisons that are well typed, and yet could never hold or do not decide as they read."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from vapc.cel.quantities import parse_quantity
from vapc.lowering.fields.conditions import Comparison
from vapc.lowering.fields.paths import Field
from vapc.spec import SpecError

_ZEROS: dict[str, Any] = {"string": "", "integer": 0, "number": 0, "boolean": False, "list": [], "map": {}}


def contradictions(comparison: Comparison) -> Iterator[SpecError]:
    """The reasons why a comparison could never hold. Each path starts at its operator."""
    field, operators = comparison.field, comparison.operators
    if "forbidden" in operators and len(operators) > 1:
        yield SpecError("a forbidden field has no value to test", "forbidden", hint="keep one of the operators")
    if comparison.optional and "required" in operators:
        yield SpecError("a field cannot be both required and optional", "optional", hint="keep one of the two")
    for low, high in (("min", "max"), ("minItems", "maxItems")):
        if low in operators and high in operators and _exceeds(operators[low], operators[high]):
            yield _never_holds(f"{low} is greater than {high}", low, "swap them")
    allowed = _allowed_values(operators)
    if allowed and not comparison.optional and all(is_dropped(field, value) for value in allowed):
        fix = "noneOf: [true]" if field.shape.form == "boolean" else "forbidden: true"
        yield _never_holds(_dropping(field), "equals" if "equals" in operators else "oneOf", f"write {fix}")


def surprises(comparison: Comparison) -> Iterator[SpecError]:
    """Where what the server drops or adds makes a comparison decide otherwise than it reads."""
    field, operators = comparison.field, comparison.operators
    if "required" in operators and field.shape.form == "struct" and field.names and not field.can_be_absent:
        message = f"the server always sets {field}, if only to {{}}"
        yield SpecError(message, "required", hint="require a field under it", code="always-set")
    if operators.keys() == {"required"} and field.key[-1] is None and not field.shape.nullable and field.names:
        message = f"each item that is there is set, so required always holds for {field}"
        yield SpecError(message, "required", hint=f"write {field.parent} with minItems: 1", code="always-set")
    if "forbidden" in operators and not field.can_be_absent:
        message = f"the server always sets {field}, so this never holds"
        yield SpecError(message, "forbidden", hint="test its value, or a field under it", code="always-set")
    zero = _ZEROS.get(field.shape.form)
    if not is_dropped(field, zero):
        return
    allowed = _allowed_values(operators)
    if comparison.holds_if_absent:
        if zero in operators.get("noneOf", ()) or (field.shape.form == "integer" and operators.get("min", 0) > 0):
            operator = "noneOf" if "noneOf" in operators else "min"
            hint = "a Policy rule with required: true refuses both"
            yield SpecError(f"{_dropping(field)}, and an absent field passes", operator, hint=hint, code="dropped-zero")
    elif (zero in allowed and len(allowed) > 1) or ("max" in operators and operators.get("min", 0) <= 0):
        message = f"{_dropping(field)}, and an absent field fails"
        operator = "oneOf" if allowed else "max"
        yield SpecError(message, operator, hint="add optional: true to allow it", code="dropped-zero")


def _allowed_values(operators: Mapping[str, Any]) -> list[Any]:
    return [operators["equals"]] if "equals" in operators else list(operators.get("oneOf", ()))


def is_dropped(field: Field, value: Any) -> bool:
    return field.shape.schema.drops_zero and field.shape.form in _ZEROS and value == _ZEROS[field.shape.form]


def _dropping(field: Field) -> str:
    return f"the server drops {field} when it is {json.dumps(_ZEROS[field.shape.form])}"


def _never_holds(reason: str, operator: str, hint: str) -> SpecError:
    return SpecError(f"{reason}, so this could never hold", operator, hint=hint, code="never-holds")


def _exceeds(low: Any, high: Any) -> bool:
    return parse_quantity(str(low)).compare(parse_quantity(str(high))) > 0
