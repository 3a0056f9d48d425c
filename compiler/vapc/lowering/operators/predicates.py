"""The CEL of each operator, for a value that is present. The snippets are in templates/operators.cel.j2."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from vapc.cel import builders as cel
from vapc.cel.builders import TRUE
from vapc.cel.syntax import Node
from vapc.lowering.emit.globs import fits_any
from vapc.lowering.emit.templating import snippet
from vapc.lowering.fields.paths import Step
from vapc.lowering.fields.places import Place
from vapc.lowering.fields.shapes import Shape
from vapc.lowering.operators.operands import Parts

_operator = partial(snippet, "operators.cel.j2")
_AMOUNTS = {">=": "at_least", "<=": "at_most", "==": "as_much"}
_NUMBERS = ("integer", "number")
_MOST_ADDED_IN_TURN = 4


class Other(NamedTuple):
    """An operand that is another field's value, which is present. A bound is `times` that."""

    place: Place
    times: int = 1


def equals(place: Place, operand: Any) -> Node:
    return is_one_of(place, operand if isinstance(operand, Other) else [operand])


def is_one_of(place: Place, values: Sequence[Any] | Other) -> Node:
    if isinstance(values, Other):
        return _equals_other(place, values)
    if place.shape.form == "quantity":
        return cel.any_of(*(_compares(place, "==", value) for value in values))
    if any(_holds_amount(place.shape, value) for value in values):
        return cel.any_of(*(_equals_in_parts(place, value) for value in values))
    if place.shape.form == "boolean" and len(values) == 1 and not place.shape.custom:
        return place.value if values[0] else cel.negated(place.value)
    if len(values) == 1:
        return cel.relation(place.value, "==", cel.constant(values[0]))
    return cel.relation(place.value, "in", cel.constant(values))


def _holds_amount(shape: Shape | None, value: Any) -> bool:
    if shape and isinstance(value, dict):
        return any(_holds_amount(shape.child(name), each) for name, each in value.items())
    if shape and isinstance(value, list):
        return any(_holds_amount(shape.child(None), each) for each in value)
    return bool(shape and shape.form == "quantity")


def _equals_in_parts(place: Place, value: Any) -> Node:
    """`==` would tell 1Ki from 1024."""
    has_as_many = cel.relation(cel.call("size", place.value), "==", cel.constant(len(value)))
    if isinstance(value, dict):
        parts = [
            (place.child(Step(name, shape)), each) for name, each in value.items() if (shape := place.shape.child(name))
        ]
    else:
        shape = place.shape.child(None) or place.shape
        parts = [(Place(cel.index(place.value, cel.constant(index)), shape), each) for index, each in enumerate(value)]
    return cel.all_of(has_as_many, *(_has(part, each) for part, each in parts))


def _equals_other(place: Place, other: Other) -> Node:
    """A label or annotation holds a number or a boolean as text."""
    forms = {place.shape.form, other.place.shape.form}
    if "quantity" in forms or ("string" in forms and forms & {*_NUMBERS}):
        return _compares(place, "==", other)
    if "string" in forms and forms & {"boolean", "int-or-string"}:
        return cel.relation(place.text, "==", other.place.text)
    shape, its_shape = place.shape.child(None), other.place.shape.child(None)
    if forms == {"map"} and shape and its_shape and shape.form == its_shape.form == "quantity":
        ones, others, key = place.value, other.place.value, cel.name("part")
        same = is_unchanged(Place(cel.index(ones, key), shape), Place(cel.index(others, key), its_shape))
        return _operator("same_entries", one=ones, other=others, same=same)
    return cel.relation(place.value, "==", other.place.value)


def is_like(place: Place, globs: Sequence[str]) -> Node:
    return cel.all_of(place.is_a("string"), fits_any(_as_text(place), globs))


def matches(place: Place, pattern: str) -> Node:
    test = _operator("matches", text=_as_text(place), pattern=cel.constant(f"^(?:{pattern})$"))
    return cel.all_of(place.is_a("string"), test)


def within(place: Place, ranges: Sequence[str]) -> Node:
    return cel.all_of(place.is_a("string"), _operator("within", text=place.value, ranges=cel.constant(ranges)))


def _as_text(place: Place) -> Node:
    return place.value if place.shape.form == "any" else place.text


def at_least(place: Place, bound: Any) -> Node:
    return _compares(place, ">=", bound)


def at_most(place: Place, bound: Any) -> Node:
    return _compares(place, "<=", bound)


def _compares(place: Place, relation: str, bound: Any) -> Node:
    """A bound that is a string is a quantity."""
    if isinstance(bound, Other):
        return _compares_with_other(place, relation, bound)
    if isinstance(bound, str):
        return cel.all_of(_is_amount(place), _orders(place, relation, cel.call("quantity", cel.constant(bound))))
    return cel.all_of(_is_number(place), cel.relation(place.value, relation, cel.constant(bound)))


def _compares_with_other(place: Place, relation: str, bound: Other) -> Node:
    other, times = bound
    if place.shape.form in _NUMBERS and other.shape.form in _NUMBERS:
        # As doubles, since a product of integers can overflow.
        product = cel.relation(cel.call("double", other.value), "*", cel.constant(float(times)))
        return cel.relation(place.value, relation, product if times > 1 else other.value)
    is_port_or_percentage = place.shape.form == "int-or-string" and not place.shape.custom
    is_comparable = _is_number(place) if is_port_or_percentage else _is_amount(place)
    return cel.all_of(is_comparable, _is_amount(other), _orders(place, relation, _multiple(other.text, times)))


def _orders(place: Place, relation: str, bound: Node) -> Node:
    return _operator(_AMOUNTS[relation], amount=place.text, bound=bound)


def _multiple(amount: Node, times: int) -> Node:
    """Quantities have no product."""
    if times == 1:
        return cel.call("quantity", amount)
    if times <= _MOST_ADDED_IN_TURN or times % 2:
        return _operator("plus", total=_multiple(amount, times - 1), amount=amount)
    return _operator("doubled", total=_multiple(amount, times // 2))


def _is_number(place: Place) -> Node:
    is_whole = cel.relation(cel.call("type", place.value), "==", cel.name("int"))
    return is_whole if place.shape.form == "int-or-string" else place.is_a("int", "double")


def _is_amount(place: Place) -> Node:
    is_sure = place.shape.form in _NUMBERS or (place.shape.form == "quantity" and not place.shape.custom)
    return TRUE if is_sure else cel.all_of(place.is_a("string", "int", "double"), cel.call("isQuantity", place.text))


def has_at_least(place: Place, count: int) -> Node:
    return cel.all_of(place.is_a("list", "map"), _operator("min_items", value=place.value, count=cel.constant(count)))


def has_at_most(place: Place, count: int) -> Node:
    return cel.all_of(place.is_a("list", "map"), _operator("max_items", value=place.value, count=cel.constant(count)))


def contains(place: Place, item: Any) -> Node:
    shape = place.shape.child(None)
    assert shape is not None
    if isinstance(item, Parts) or shape.form == "quantity":
        each = cel.name("each")
        test = cel.macro(place.value, "exists", each, _has(Place(each, shape), item))
    else:
        test = _operator("contains", value=place.value, item=cel.constant(item))
    return cel.all_of(place.is_a("list"), test)


def _has(place: Place, wanted: Any) -> Node:
    """None stands for a value that the server drops."""
    if not isinstance(wanted, Parts):
        return cel.negated(place.present) if wanted is None else cel.all_of(place.present, equals(place, wanted))
    parts = [(Step(name, shape), value) for name, value in wanted.items() if (shape := place.shape.child(name))]
    return cel.all_of(place.present, place.is_a("map"), *(_has(place.child(step), value) for step, value in parts))


def is_unchanged(one: Place, other: Place) -> Node:
    """Whether both have one value or amount, or both are absent."""
    if one.shape.form != "quantity":
        return one.same_as(other)
    same_amount = _operator("same_amount", one=one.text, other=other.text)
    return cel.any_of(one.same_as(other), cel.all_of(one.present, other.present, same_amount))
