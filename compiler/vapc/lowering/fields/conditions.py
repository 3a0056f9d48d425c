"""Conditions whose paths and operands fit the schema, and how a message puts them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vapc.lowering.fields.paths import Field

_HOLD_IF_ABSENT = frozenset({"forbidden", "noneOf", "notLike", "maxItems"})
_ON_SIZE = frozenset({"minItems", "maxItems", "required"})
_PHRASES = {
    "required": "be set",
    "forbidden": "not be set",
    "equals": "be {}",
    "oneOf": "be {}",
    "noneOf": "not be {}",
    "like": "be like {}",
    "notLike": "not be like {}",
    "matches": "match {}",
    "min": "be at least {}",
    "max": "be at most {}",
    "minItems": "have at least {} item(s)",
    "maxItems": "have at most {} item(s)",
    "contains": "contain {}",
}
_LISTS_OF_CHOICES = ("oneOf", "noneOf", "like", "notLike")
# The server drops a message expression's result beyond 5,120 bytes.
_LONGEST_OPERAND = 400


class Comparison(NamedTuple):
    """A field with operators."""

    field: Field
    operators: Mapping[str, Any]
    optional: bool = False

    @property
    def alternatives(self) -> Sequence[Condition]:
        return ()

    @property
    def comparisons(self) -> list[Comparison]:
        return [self]

    @property
    def fields(self) -> list[Field]:
        return [self.field]

    @property
    def holds_if_absent(self) -> bool:
        return self.optional or self.operators.keys() <= _HOLD_IF_ABSENT

    @property
    def is_about_size(self) -> bool:
        return self.field.shape.form in ("list", "map") and self.operators.keys() <= _ON_SIZE

    @property
    def hides_value(self) -> bool:
        """A forbidden value of an environment variable is most likely a password."""
        return self.field.secret or ("forbidden" in self.operators and self.field.names[-2:] == ("env", "value"))

    def demand(self) -> str:
        """Such as `spec.replicas must be at most 5`."""
        each = "each " if self.field.loops and not self.operators.keys() & {"forbidden", "noneOf", "notLike"} else ""
        phrases = (_PHRASES[name].format(self._operand(name)) for name in self.operators)
        return f"{each}{self.field} must {' and must '.join(phrases).replace(' and must be at most', ' and at most')}"

    def _operand(self, operator: str) -> str:
        operand = self.operators[operator]
        if self.field.secret and operator in ("equals", "oneOf", "noneOf"):
            return "what the policy lists"
        is_quantity = operator in ("min", "max") or self.field.shape.form == "quantity"
        choices = operand if operator in _LISTS_OF_CHOICES else [operand]
        text = " or ".join(str(each) if is_quantity else json.dumps(each, ensure_ascii=False) for each in choices)
        return text if len(text) <= _LONGEST_OPERAND else f"{text[:_LONGEST_OPERAND]}..."


class AnyOf(NamedTuple):
    alternatives: Sequence[Comparison]

    @property
    def comparisons(self) -> list[Comparison]:
        return list(self.alternatives)

    @property
    def fields(self) -> list[Field]:
        return [comparison.field for comparison in self.comparisons]

    def demand(self) -> str:
        return ", or ".join(alternative.demand() for alternative in self.alternatives)


Condition = Comparison | AnyOf


def depth_shared(condition: Condition, loops: Sequence[Field]) -> int:
    """How many of a rule's nested loops the condition is inside."""
    entered = {prefix.key for field in condition.fields for prefix in field.loops}
    return sum(loop.key in entered for loop in loops)
