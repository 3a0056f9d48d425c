"""The operators of a rule, one record each. `operands` checks what they are given; `predicates` builds their CEL."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from vapc.cel import builders as cel
from vapc.cel.syntax import Node
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.places import Place
from vapc.lowering.fields.shapes import Form
from vapc.lowering.operators import operands, predicates
from vapc.spec import SpecError

_TEXT: Sequence[Form] = ("string", "int-or-string")
_ORDERED: Sequence[Form] = ("integer", "number", "quantity", "int-or-string")
_SIZED: Sequence[Form] = ("list", "map")


class Operator(NamedTuple):
    demand: str
    """What follows "must", with `{}` for the operand."""
    statement: str
    """The same as a fact, for a condition."""
    test: Callable[[Place, Any], Node]
    """Its CEL, for a value that is present."""
    read: Callable[[Field, Any], Any] = lambda field, operand: operand
    """Checks an operand, and gives it as `test` takes it. Raises SpecError, with a path inside the operand."""
    forms: Sequence[Form] = ()
    """The types that it fits, if not all."""
    holds_if_absent: bool = False
    takes_choices: bool = False
    """Whether the operand is a list of alternatives."""
    accepts: Callable[[Any, Any], bool] | None = None
    """`test` in Python, for an empty or boolean value. Such a value can then stand in for an absent one."""

    @property
    def is_negative(self) -> bool:
        return self.demand.startswith("not ")

    def opposite(self, demand: str, statement: str) -> Operator:
        test, accepts = self.test, self.accepts
        return self._replace(
            demand=demand,
            statement=statement,
            test=lambda place, operand: cel.negated(test(place, operand)),
            holds_if_absent=True,
            accepts=accepts and (lambda value, operand: not accepts(value, operand)),
        )


_REQUIRED = Operator("be set", "is set", lambda place, _: cel.TRUE)
_ONE_OF = Operator(
    "be {}",
    "is {}",
    predicates.is_one_of,
    operands.values,
    takes_choices=True,
    accepts=lambda value, them: value in them,
)
_LIKE = Operator(
    "be like {}",
    "is like {}",
    predicates.is_like,
    operands.texts,
    _TEXT,
    takes_choices=True,
    accepts=lambda value, globs: any(fnmatchcase(value, glob) for glob in globs),
)
_MATCHES = Operator("match {}", "matches {}", predicates.matches, operands.pattern, _TEXT)

OPERATORS = {
    "required": _REQUIRED,
    "forbidden": _REQUIRED.opposite("not be set", "is not set"),
    "equals": Operator("be {}", "is {}", predicates.equals, operands.value, accepts=lambda value, it: value == it),
    "oneOf": _ONE_OF,
    "noneOf": _ONE_OF.opposite("not be {}", "is not {}"),
    "like": _LIKE,
    "notLike": _LIKE.opposite("not be like {}", "is not like {}"),
    "matches": _MATCHES,
    "notMatches": _MATCHES.opposite("not match {}", "does not match {}"),
    "within": Operator(
        "be within {}", "is within {}", predicates.within, operands.ranges, ["string"], takes_choices=True
    ),
    "min": Operator("be at least {}", "is at least {}", predicates.at_least, operands.bound, _ORDERED),
    "max": Operator("be at most {}", "is at most {}", predicates.at_most, operands.bound, _ORDERED),
    "minItems": Operator(
        "have at least {} item(s)",
        "has at least {} item(s)",
        predicates.has_at_least,
        forms=_SIZED,
        accepts=lambda value, count: len(value) >= count,
    ),
    "maxItems": Operator(
        "have at most {} item(s)",
        "has at most {} item(s)",
        predicates.has_at_most,
        forms=_SIZED,
        holds_if_absent=True,
        accepts=lambda value, count: len(value) <= count,
    ),
    "contains": Operator(
        "contain {}", "contains {}", predicates.contains, operands.item, ["list"], accepts=lambda *_: False
    ),
}


def check_fit(field: Field, operator: str) -> None:
    """Raises SpecError if the operator is for fields of other types."""
    forms = OPERATORS[operator].forms
    if forms and field.shape.form not in (*forms, "any"):
        message = f"{operator} cannot be used on {field}, which is {field.shape.noun}"
        raise SpecError(message, hint=_other_operator(field, operator), code="wrong-operator")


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
