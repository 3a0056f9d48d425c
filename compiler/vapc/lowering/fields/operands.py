"""Whether an operator and its operand make sense for a field."""

from __future__ import annotations

import json
import math
import re
from typing import Any

import re2

from vapc.cel.quantities import parse_quantity
from vapc.diagnostics import did_you_mean
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.pitfalls import is_dropped
from vapc.spec import SpecError
from vapc.spec.model import show

_TEXT = ("string", "int-or-string")
_ORDERED = ("integer", "number", "quantity", "int-or-string")
_SIZED = ("list", "map")
_FORMS_FOR = {
    "like": _TEXT,
    "notLike": _TEXT,
    "matches": _TEXT,
    "min": _ORDERED,
    "max": _ORDERED,
    "minItems": _SIZED,
    "maxItems": _SIZED,
    "contains": ("list",),
}
_TYPES_OF = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "quantity": (str, int, float),
    "int-or-string": (int, str),
    "list": (list,),
    "map": (dict,),
    "struct": (dict,),
}


def checked_operand(field: Field, operator: str, operand: Any) -> Any:
    """The operand as the templates take it. Raises SpecError, with a path that starts inside the operand."""
    if field.shape.form not in (*_FORMS_FOR.get(operator, [field.shape.form]), "any"):
        message = f"{operator} cannot be used on {field}, which is {field.shape.noun}"
        raise SpecError(message, hint=_other_operator(field, operator), code="wrong-operator")
    match operator:
        case "equals":
            return _value(field, operand)
        case "oneOf" | "noneOf":
            return [_value(field, value, index) for index, value in enumerate(operand)]
        case "contains":
            return _value(field.child(None), operand)
        case "like" | "notLike":
            return [operand] if isinstance(operand, str) else operand
        case "matches":
            _check_pattern(operand)
        case "min" | "max":
            return _bound(field, operand)
    return operand


def _other_operator(field: Field, operator: str) -> str:
    form = field.shape.form
    if form in _SIZED and operator in ("min", "max"):
        return f"write {operator}Items for its size, or {field}[*] for each item"
    if form == "map" and operator == "contains":
        return f'write {field}["the key"] with required: true'
    if form in _SIZED:
        return f"write {field}[*] for each item"
    if form == "string":
        return "for text, use like, notLike or matches"
    return "use min, max, equals or oneOf" if form in _ORDERED else "use required, forbidden, equals or noneOf"


def _value(field: Field, value: Any, *path: str | int) -> Any:
    shape = field.shape
    if value is None:
        raise SpecError("null is not a value", *path, hint="null is absent: use optional, required or forbidden")
    if type(value) not in _TYPES_OF.get(shape.form, [type(value)]):
        message = f"{field} is {shape.noun}, not {show(value)}"
        raise SpecError(message, *path, hint=_other_value(field, value), code="wrong-type")
    if shape.form == "quantity":
        return _quantity(value, *path)
    if shape.enum and value not in shape.enum and (shape.custom or not is_dropped(field, value)):
        names = [str(each) for each in shape.enum]
        hint = did_you_mean(str(value), names) or f"it can be {', '.join(names)}"
        raise SpecError(f"{field} is never {show(value)}", *path, hint=hint)
    if shape.form == "list":
        return [_value(field.child(None), item, *path, index) for index, item in enumerate(value)]
    if shape.form in ("map", "struct"):
        return {key: _value(_part(field, key, *path), item, *path, key) for key, item in value.items()}
    return float(value) if shape.form == "number" else value


def _part(field: Field, key: str, *path: str | int) -> Field:
    if field.shape.child(key) is None:
        hint = did_you_mean(key, field.shape.field_names)
        raise SpecError(f"{field} has no field {show(key)}", *path, key, hint=hint, code="unknown-field")
    return field.child(key)


def _other_value(field: Field, value: Any) -> str | None:
    form = field.shape.form
    if isinstance(value, list):
        return "for a choice of values, use oneOf or noneOf; contains takes one item"
    if form in _SIZED:
        return f"write {field}[*] for each item" + (", or use contains" if form == "list" else "")
    if form == "string" and not isinstance(value, dict):
        return f'put it in quotes: "{json.dumps(value)}"'
    if isinstance(value, str) and re.fullmatch(r"true|false|-?[0-9.]+", value):
        return f"leave out the quotes: {value}"
    return None


def _quantity(value: Any, *path: str | int) -> str:
    try:
        parse_quantity(str(value))
    except ValueError:
        hint = "write a number with an optional suffix, such as 500m, 2 or 4Gi"
        raise SpecError(f"{show(value)} is not a quantity", *path, hint=hint, code="wrong-type") from None
    return str(value)


def _bound(field: Field, bound: Any) -> Any:
    """A number, or a string if values are to be compared as quantities."""
    form = field.shape.form
    if form == "quantity" or (isinstance(bound, str) and field.shape.custom and form in ("int-or-string", "any")):
        return _quantity(bound)
    if isinstance(bound, str) or not math.isfinite(bound) or (form == "integer" and isinstance(bound, float)):
        expected = "a whole number" if form == "integer" else "a number"
        hint = _other_value(field, bound) or ("for percentages, use oneOf or matches" if "%" in str(bound) else None)
        raise SpecError(f"a bound on {field} must be {expected}, not {show(bound)}", hint=hint, code="wrong-type")
    return bound


def _check_pattern(pattern: str) -> None:
    options = re2.Options()
    options.log_errors = False
    try:
        # Alone, so that `a)|(b` cannot escape the anchors; anchored, since `\Q` would swallow them.
        for each in (pattern, f"^(?:{pattern})$"):
            re2.compile(each, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        hint = "for a glob, use like" if pattern.startswith("*") else "RE2 has no look-around and no back-references"
        raise SpecError(f"{show(pattern)} is not an RE2 pattern: {reason}", hint=hint) from None
    if r"\C" in pattern.replace("\\\\", ""):
        raise SpecError(rf"the API server does not accept \C in {show(pattern)}", hint="write . for any character")
