"""Resource quantities such as `500m` and `1.5Gi`."""

from __future__ import annotations

import math
from collections.abc import Callable

from vapc.cel.errors import EvalError, no_such_overload, too_large
from vapc.cel.libraries.parsing import Parsed, succeeds
from vapc.cel.library import Library, traversal_cost
from vapc.cel.quantities import Amount, canonical_quantity, format_quantity, parse_quantity
from vapc.cel.types import BOOL, DOUBLE, INT, STRING, ObjectType
from vapc.cel.values import INT_MAX, INT_MIN, Value
from vapc.releases.cel import Cel

library = Library("quantity")

QUANTITY = ObjectType("kubernetes.Quantity")

# `1e999999999` plus 1 has a billion digits, which the server would set out to compute.
_WIDEST_SUM = 4000


class Quantity(Parsed):
    """The one value that the server changes in place, so a policy can see it change; see `compare_to` and `_add`."""

    __slots__ = ("cell", "text")
    cel_type, go_type, wrapped_type = QUANTITY, "cel.Quantity", "*resource.Quantity"

    def __init__(self, cell: list[Amount], text: str) -> None:
        self.cell, self.text = cell, text

    @property
    def suffix(self) -> str:
        return self.text.lstrip("+-.0123456789")

    @property
    def amount(self) -> Amount:
        return self.cell[0]

    def equals(self, other: Value) -> bool:
        if type(other) is not Quantity:
            raise no_such_overload()
        return self.amount.compare(other.amount) == 0

    def __str__(self) -> str:
        return canonical_quantity(self.text)

    def plain(self) -> Value:
        # The server's own text is wrong for what has outgrown the suffixes.
        is_huge = Amount(abs(self.amount.digits), self.amount.exponent).compare(Amount(1, 21)) >= 0
        return format_quantity(self.amount, "e0" if is_huge else self.suffix)


class Sum(Quantity):
    """What `add` and `sub` give. On the right of `==`, the server does not take it for a quantity."""

    __slots__ = ()
    go_type = "*cel.Quantity"

    def __str__(self) -> str:
        return format_quantity(self.amount, self.suffix)


@library.function("quantity", [STRING], QUANTITY, cost=traversal_cost)
def to_quantity(text: str) -> Quantity:
    """The quantity that a string stands for, or an error."""
    try:
        return Quantity([parse_quantity(text)], text)
    except ValueError as error:
        raise EvalError(str(error)) from None


@library.function("isQuantity", [STRING], BOOL, cost=traversal_cost)
def is_quantity(text: str) -> bool:
    """Whether `quantity()` takes the string."""
    return succeeds(to_quantity, text)


@library.function("sign", [QUANTITY], INT)
def sign(quantity: Quantity) -> int:
    """-1, 0 or 1. It is a function, not a method."""
    return quantity.amount.compare(Amount(0))


@library.function("compareTo", [QUANTITY, QUANTITY], INT, member=True)
def compare_to(quantity: Quantity, other: Quantity) -> int:
    """-1, 0 or 1, as it is less than, equal to or greater than the other."""
    if other.amount.wide:  # The server widens the receiver for good, after which it is no longer an integer.
        quantity.cell[0] = quantity.amount._replace(wide=True)
    return quantity.amount.compare(other.amount)


@library.function("isGreaterThan", [QUANTITY, QUANTITY], BOOL, member=True)
def is_greater_than(quantity: Quantity, other: Quantity) -> bool:
    """Whether it is greater than the other."""
    return compare_to(quantity, other) > 0


@library.function("isLessThan", [QUANTITY, QUANTITY], BOOL, member=True)
def is_less_than(quantity: Quantity, other: Quantity) -> bool:
    """Whether it is less than the other."""
    return compare_to(quantity, other) < 0


@library.function("asInteger", [QUANTITY], INT, member=True)
def as_integer(quantity: Quantity) -> int:
    """The value as an int, or an error where `isInteger()` is false."""
    digits, exponent, wide = quantity.amount
    if wide or exponent < 0 or not _fits(value := digits * 10 ** min(exponent, 20)):
        raise EvalError("cannot convert value to integer")
    return int(value)


@library.function("isInteger", [QUANTITY], BOOL, member=True)
def is_integer(quantity: Quantity) -> bool:
    """Whether the server holds it as an int. That goes by how it is written: not for `3.0`, `1.5Gi` or `2Pi`."""
    return succeeds(as_integer, quantity)


@library.function("asApproximateFloat", [QUANTITY], DOUBLE, member=True)
def as_approximate_float(quantity: Quantity) -> float:
    """The value as a double, not always the nearest: `700m` is 0.7000000000000001."""
    digits, exponent, _ = quantity.amount
    try:
        return digits * _power_of_ten(exponent)
    except OverflowError:
        return math.inf if digits > 0 else -math.inf


def _power_of_ten(exponent: int) -> float:
    """Rounded twice, as Go's is."""
    if exponent < -323:
        return 0.0
    coarse, fine = divmod(abs(exponent), 32)
    if exponent < 0:
        return float(f"1e-{32 * coarse}") / float(10**fine)
    return float(f"1e{32 * coarse}") * float(10**fine)


@library.function("add", [QUANTITY, INT], QUANTITY, member=True, until=Cel.UNSHARED_SUMS)
@library.function("add", [QUANTITY, QUANTITY], QUANTITY, member=True, until=Cel.UNSHARED_SUMS)
def add(quantity: Quantity, other: Quantity | int) -> Quantity:
    """The sum. Compare it with `compareTo`: on the right of `==` it is an error."""
    return _add(quantity, other, 1)


@library.function("sub", [QUANTITY, INT], QUANTITY, member=True, until=Cel.UNSHARED_SUMS)
@library.function("sub", [QUANTITY, QUANTITY], QUANTITY, member=True, until=Cel.UNSHARED_SUMS)
def subtract(quantity: Quantity, other: Quantity | int) -> Quantity:
    """The difference. Compare it with `compareTo`: on the right of `==` it is an error."""
    return _add(quantity, other, -1)


def _declare_unshared(name: str, operation: Callable[[Quantity, Quantity | int], Quantity]) -> None:
    @library.function(name, [QUANTITY, INT], QUANTITY, member=True, since=Cel.UNSHARED_SUMS)
    @library.function(name, [QUANTITY, QUANTITY], QUANTITY, member=True, since=Cel.UNSHARED_SUMS)
    def on_a_copy(quantity: Quantity, other: Quantity | int) -> Quantity:
        """The same, but the receiver never changes."""
        return operation(Quantity([quantity.amount], quantity.text), other)


_declare_unshared("add", add)
_declare_unshared("sub", subtract)


def _add(quantity: Quantity, other: Quantity | int, direction: int) -> Quantity:
    left, right = quantity.amount, Amount(other) if isinstance(other, int) else other.amount
    total = _narrow_sum(left, right, direction)
    if total is None:
        exponent, first, second = _aligned(left, right)
        total = Amount(first + direction * second, exponent, wide=True)
    if not left.wide:
        return Sum([total], quantity.text)
    quantity.cell[0] = total  # The server's copy of a wide quantity shares its number, so both change.
    return Sum(quantity.cell, quantity.text)


def _narrow_sum(left: Amount, right: Amount, direction: int) -> Amount | None:
    """The sum, if the server can reach it within 64 bits."""
    if left.wide or right.wide:
        return None
    if right.digits != INT_MIN:  # Which is its own negative there.
        right = right._replace(digits=direction * right.digits)
    if not (left.digits and right.digits):
        return right if right.digits else left
    exponent, first, second = _aligned(left, right)
    return Amount(first + second, exponent) if all(map(_fits, (first, second, first + second))) else None


def _aligned(left: Amount, right: Amount) -> tuple[int, int, int]:
    """The smaller exponent, and the digits of each at that exponent."""
    exponent = min(left.exponent, right.exponent)
    if any(each.digits.bit_length() // 3 + each.exponent - exponent > _WIDEST_SUM for each in (left, right)):
        raise too_large()
    return exponent, left.digits * 10 ** (left.exponent - exponent), right.digits * 10 ** (right.exponent - exponent)


def _fits(number: int) -> bool:
    return INT_MIN <= number <= INT_MAX
