"""Comparisons that are well typed, and yet could never hold or do not decide as they read."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from vapc.cel.quantities import parse_quantity
from vapc.lowering.fields.paths import Field
from vapc.lowering.operators import OPERATORS
from vapc.lowering.operators.operands import ZEROS, is_dropped
from vapc.lowering.rules import Comparison, Reference
from vapc.spec import SpecError

_REGEX_SIGNS = re.compile(r"^\^|\$$|[?\\]|\.\+|\[[^]]*[-^][^]]*\]|\(.*\|.*\)|^\.\*.|[^.\w*]\.\*$")
# In these a star is part of the value, as in a wildcard host.
_GLOB = re.compile(r"[\w./:@-]*(?:\w\w|[/:@-])\*[\w./:@-]*")
_HOLD_STARS = frozenset({"host", "hosts", "dnsNames", "nonResourceURLs", "resources", "schedule", "args", "command"})
_FREE_TEXT = frozenset({"annotations", "data", "value", "args", "command"})
# An anchor at one end, and plain text at the other.
_SEARCH = re.compile(r"\^[^|]*(?<!\\)[\w/:@-]|(?![(\[^.]|\\[a-zA-Z])(?!.[*+?{])[^|]*(?<!\\)\$")


def contradictions(comparison: Comparison) -> Iterator[SpecError]:
    """The reasons why a comparison could never hold. Each path starts at its operator."""
    field, operators = comparison.field, _constants(comparison)
    if "forbidden" in operators and len(comparison.operands) > 1:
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


def misreadings(comparison: Comparison) -> Iterator[SpecError]:
    """Where what the server drops or adds makes a comparison decide otherwise than it reads."""
    field, operators = comparison.field, _constants(comparison)
    if "required" in operators and field.shape.form == "struct" and field.names and not field.can_be_absent:
        message = f"the server always sets {field}, if only to {{}}"
        yield SpecError(message, "required", hint="require a field under it", code="always-set")
    is_of_each = field.is_each and field.names and not (field.shape.nullable or comparison.some)
    if comparison.operands.keys() == {"required"} and is_of_each:
        message = f"each item that is there is set, so required always holds for {field}"
        hint = "add some: true" if field.steps[-1].glob else f"write {field.parent} with minItems: 1"
        yield SpecError(message, "required", hint=hint, code="always-set")
    if "forbidden" in operators and not field.can_be_absent:
        message = f"the server always sets {field}, so this never holds"
        yield SpecError(message, "forbidden", hint="test its value, or a field under it", code="always-set")
    yield from _habits(field, operators)
    yield from _patterns(field, operators)
    yield from _entries(comparison)
    zero = ZEROS.get(field.shape.form)
    if not is_dropped(field, zero) or _is_never_zero(field):
        return
    if comparison.holds_if_absent:
        if zero in operators.get("noneOf", ()) or (field.shape.form == "integer" and operators.get("min", 0) > 0):
            operator = "noneOf" if "noneOf" in operators else "min"
            hint = "a Policy rule with required: true refuses both"
            yield SpecError(f"{_dropping(field)}, and an absent field passes", operator, hint=hint, code="dropped-zero")
    elif allowing := _one_that_allows(zero, comparison):
        message = f"{_dropping(field)}, and an absent field fails"
        yield SpecError(message, allowing, hint="add optional: true to allow it", code="dropped-zero")


def _is_never_zero(field: Field) -> bool:
    """Whether the server replaces a zero with a default, or it only ever means "none", as for a hostPort."""
    if field.shape.form != "integer":
        return False
    # A count of devices is absent only with allocationMode: All, which `optional` would let past a bound.
    is_count = field.names[-1] == "count" and field.parent.shape.child("allocationMode") is not None
    return is_count or not field.shape.optional or field.names[-1].endswith("Port")


def _one_that_allows(zero: Any, comparison: Comparison) -> str | None:
    """An operator by which the zero value would seem to pass, if none refuses it."""
    operators = _constants(comparison)
    if "required" in operators or operators.get("min", 0) > 0 or operators.get("minItems", 0) > 0:
        return None
    if allowed := _allowed_values(operators):
        return "oneOf" if zero in allowed and len(allowed) > 1 else None
    return next(
        (
            name
            for name in ("max", "min", "minItems")
            if name in operators or (name == "max" and name in comparison.operands)
        ),
        None,
    )


def _habits(field: Field, operators: Mapping[str, Any]) -> Iterator[SpecError]:
    """What other tools read as a pattern or a template, and vapc as plain text."""
    for name, operand in operators.items():
        for text in (each for each in (operand if isinstance(operand, list) else [operand]) if isinstance(each, str)):
            is_wild = "*" in text and text.strip("*/") and not _HOLD_STARS.intersection(field.names[-1:])
            if re.search(r"\{\{.*\}\}", text):
                hint = "compare with another field through {$field: PATH}, or write a cel rule"
                yield SpecError("{{ }} is no template here, only text", name, hint=hint, code="literal-template")
            elif name in ("like", "notLike") and (sign := _REGEX_SIGNS.search(text)):
                message = f"in a glob only * is special, so {json.dumps(sign[0])} in {json.dumps(text)} is plain text"
                hint = f"for a regular expression, use {'matches' if name == 'like' else 'notMatches'}"
                yield SpecError(message, name, hint=hint, code="regex-as-glob")
            elif name in ("equals", "oneOf", "noneOf", "contains") and is_wild:
                message = f"{name} compares whole values, so the * in {json.dumps(text)} is plain text"
                hint = f"for a glob, use {'notLike' if name == 'noneOf' else 'like'}"
                yield SpecError(message, name, hint=hint, code="literal-wildcard")


def _patterns(field: Field, operators: Mapping[str, Any]) -> Iterator[SpecError]:
    for name in sorted(operators.keys() & {"matches", "notMatches"}):
        pattern = operators[name]
        if _GLOB.fullmatch(pattern):
            message = f"in a pattern * only repeats the character before it, so {json.dumps(pattern)} is no glob"
            hint = f"use {'like' if name == 'matches' else 'notLike'}, or write .*"
            yield SpecError(message, name, hint=hint, code="partial-pattern")
        elif _SEARCH.fullmatch(pattern):
            message = f"{name} tests the whole value, and does not search it for {json.dumps(pattern)}"
            hint = "put .* at the open end, or anchor both ends"
            yield SpecError(message, name, hint=hint, code="partial-pattern")
        is_free_text = _FREE_TEXT.intersection(field.names) and not field.key_shape
        if name == "notMatches" and is_free_text and re.match(r"(\(\?i\))?\^?\.[*+]", pattern):
            message = f"a dot does not match a line break, so any value of {field} with a second line passes"
            yield SpecError(message, name, hint="start the pattern with (?s)", code="partial-pattern")


def literal_wildcards(field: Field) -> Iterator[SpecError]:
    for entry in (prefix for prefix in field.prefixes if "*" in (prefix.steps[-1].name or "")):
        if not entry.shape.custom or entry.names[-1] != "*":
            message = f"only in labels and annotations can a key be a glob, so the * in {entry} is plain text"
            hint = f"test keys({entry.parent}) with like or notLike"
            yield SpecError(message, "field", hint=hint, code="literal-wildcard")


def _entries(comparison: Comparison) -> Iterator[SpecError]:
    field = comparison.field
    yield from literal_wildcards(field)
    for name, operand in comparison.operands.items():
        if isinstance(operand, Reference) and not OPERATORS[name].takes_choices:
            both = (field, operand.field)
            if field.key != operand.field.key and all(
                each.is_each and each.parent.shape.form == "map" for each in both
            ):
                message = f"each of {field} is held to all of {operand.field}, and not to the one with the same key"
                yield SpecError(message, name, hint="write a rule for each key", code="unpaired-items")


def _constants(comparison: Comparison) -> dict[str, Any]:
    return {name: operand for name, operand in comparison.operands.items() if not isinstance(operand, Reference)}


def _allowed_values(operators: Mapping[str, Any]) -> list[Any]:
    return [operators["equals"]] if "equals" in operators else list(operators.get("oneOf", ()))


def _dropping(field: Field) -> str:
    return f"the server drops {field} when it is {json.dumps(ZEROS[field.shape.form])}"


def _never_holds(reason: str, operator: str, hint: str) -> SpecError:
    return SpecError(f"{reason}, so this could never hold", operator, hint=hint, code="never-holds")


def _exceeds(low: Any, high: Any) -> bool:
    return parse_quantity(str(low)).compare(parse_quantity(str(high))) > 0
