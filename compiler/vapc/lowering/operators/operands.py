"""Whether an operand makes sense for a field."""

from __future__ import annotations

import json
import math
import re
from typing import Any

import re2

from vapc.cel.libraries.cidr import is_cidr
from vapc.cel.quantities import parse_quantity
from vapc.diagnostics import did_you_mean
from vapc.lowering.fields.paths import Field
from vapc.spec import SpecError
from vapc.spec.model import show

ZEROS: dict[str, Any] = {"string": "", "integer": 0, "number": 0, "boolean": False, "list": [], "map": {}}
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


class Parts(dict[str, Any]):
    """The fields that an object must have at least. None stands for a zero, which the server drops."""


def values(field: Field, operand: list[Any]) -> list[Any]:
    return [value(field, each, index) for index, each in enumerate(operand)]


def texts(field: Field, operand: str | list[str]) -> list[str]:
    return [operand] if isinstance(operand, str) else operand


def item(field: Field, operand: Any) -> Any:
    return _as_parts(field.child(None), value(field.child(None), operand))


def _as_parts(field: Field, checked: Any) -> Any:
    if not isinstance(checked, dict) or (not checked and is_dropped(field, checked)):
        return None if is_dropped(field, checked) and not field.is_each else checked
    return Parts({key: _as_parts(field.child(key), each) for key, each in checked.items()})


def ranges(field: Field, operand: str | list[str]) -> list[str]:
    for index, text in enumerate(texts(field, operand)):
        if not is_cidr(text):
            hint = "write one such as 192.0.2.0/24 or 2001:db8::/32; one address ends in /32 or /128"
            raise SpecError(f"{show(text)} is not a CIDR", *([index] if operand is not text else []), hint=hint)
    return texts(field, operand)


def is_dropped(field: Field, given: Any) -> bool:
    """Whether the server makes the field absent when it has this value."""
    shape = field.shape
    return shape.schema.drops_zero and not field.key_shape and shape.form in ZEROS and given == ZEROS[shape.form]


def value(field: Field, given: Any, *path: str | int) -> Any:
    shape = field.shape
    if given is None:
        raise SpecError("null is not a value", *path, hint="null is absent: use optional, required or forbidden")
    if isinstance(given, dict) and ("$field" in given or ("field" in given and shape.is_scalar)):
        message = "another field is written {$field: PATH}, and can only be a whole operand"
        raise SpecError(message, *path, hint="write equals, oneOf, noneOf, min or max: {$field: PATH}")
    if type(given) not in _TYPES_OF.get(shape.form, [type(given)]):
        message = f"{field} is {shape.noun}, not {show(given)}"
        raise SpecError(message, *path, hint=_other_value(field, given), code="wrong-type")
    if shape.form == "quantity":
        return _quantity(given, *path)
    if shape.enum and given not in shape.enum and (shape.custom or not is_dropped(field, given)):
        names = [str(each) for each in shape.enum]
        hint = did_you_mean(str(given), names) or f"it can be {', '.join(names)}"
        raise SpecError(f"{field} is never {show(given)}", *path, hint=hint)
    if shape.form == "list":
        return [value(field.child(None), each, *path, index) for index, each in enumerate(given)]
    if shape.form in ("map", "struct"):
        return {key: value(_part(field, key, *path), each, *path, key) for key, each in given.items()}
    return float(given) if shape.form == "number" else given


def _part(field: Field, key: str, *path: str | int) -> Field:
    if field.shape.child(key) is None:
        hint = did_you_mean(key, field.shape.field_names)
        raise SpecError(f"{field} has no field {show(key)}", *path, key, hint=hint, code="unknown-field")
    return field.child(key)


def _other_value(field: Field, value: Any) -> str | None:
    form = field.shape.form
    if isinstance(value, list):
        return "for a choice of values, use oneOf or noneOf; contains takes one item"
    if form in ("list", "map"):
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


def bound(field: Field, limit: Any) -> Any:
    """A number, or a string if values are to be compared as quantities."""
    form = field.shape.form
    if form == "quantity" or (isinstance(limit, str) and field.shape.custom and form in ("int-or-string", "any")):
        return _quantity(limit)
    if isinstance(limit, str) or not math.isfinite(limit) or (form == "integer" and isinstance(limit, float)):
        expected = "a whole number" if form == "integer" else "a number"
        hint = _other_value(field, limit) or ("for percentages, use oneOf or matches" if "%" in str(limit) else None)
        raise SpecError(f"a bound on {field} must be {expected}, not {show(limit)}", hint=hint, code="wrong-type")
    return limit


def pattern(field: Field, source: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        # Alone, so that `a)|(b` cannot escape the anchors; anchored, since `\Q` would swallow them.
        for each in (source, f"^(?:{source})$"):
            re2.compile(each, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        hint = "for a glob, use like" if source.startswith("*") else "RE2 has no look-around and no back-references"
        raise SpecError(f"{show(source)} is not an RE2 pattern: {reason}", hint=hint) from None
    if r"\C" in source.replace("\\\\", ""):
        raise SpecError(rf"the API server does not accept \C in {show(source)}", hint="write . for any character")
    return source


def check_comparable(field: Field, other: Field, *, is_bound: bool) -> None:
    """Raises SpecError if no value of one could equal, or be a bound for, a value of the other."""
    forms = {field.shape.form, other.shape.form} - {"any"}
    are_scalars = not forms & {"list", "map", "struct"}
    if is_bound:
        fits = are_scalars and "boolean" not in forms
    else:
        fits = len(forms) < 2 or (are_scalars and ("boolean" not in forms or "string" in forms))
    if not fits:
        message = f"{field} is {field.shape.noun} and {other} is {other.shape.noun}, so they cannot be compared"
        hint = f"write {other}[*] for each item" if other.shape.form in ("list", "map") else None
        raise SpecError(message, "$field", hint=hint, code="wrong-type")
