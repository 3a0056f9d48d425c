"""Kubernetes quantities such as `500m` and `1.5Gi`: reading them, and printing them as the API server does."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

MAX_INT64 = 2**63 - 1
NANO = -9
MILLI = -3

_SHAPE = re.compile(r"([+-]?)(0*)([0-9]*)(?:\.([0-9]*))?([eEinumkKMGTP]*[-+]?[0-9]*)")
_EXPONENT = re.compile(r"[eE]([-+]?)0*([0-9]{1,19})")
_DECIMAL_POWERS = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_DECIMAL_SUFFIXES = {power: suffix for suffix, power in _DECIMAL_POWERS.items()}
_BINARY_SUFFIXES = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
_BAD_SHAPE = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
_BAD_NUMBER = "unable to parse numeric part of quantity"
_BAD_SUFFIX = "unable to parse quantity's suffix"
# Python refuses to convert more than 4,300 digits, and no use of a quantity comes near that.
_MOST_DIGITS = 2000


class Amount(NamedTuple):
    """The number `digits * 10**exponent`. The server holds a `wide` one as a big decimal and others in 64 bits."""

    digits: int
    exponent: int = 0
    wide: bool = False

    def compare(self, other: Amount) -> int:
        """-1, 0 or 1, as this is less than, equal to or greater than `other`."""
        # Once the shift exceeds the other's length the answer is settled, so `1e999999999` needs no huge number.
        left, right, gap = self.digits, other.digits, self.exponent - other.exponent
        if gap > 0:
            left *= 10 ** min(gap, right.bit_length())
        elif gap < 0:
            right *= 10 ** min(-gap, left.bit_length())
        return 1 if left > right else -1 if left < right else 0

    def rounded_up(self, exponent: int) -> Amount:
        """Rounded away from zero to a multiple of `10**exponent`."""
        if self.exponent >= exponent:
            return self
        unit = 10 ** min(exponent - self.exponent, self.digits.bit_length())
        size = -(-abs(self.digits) // unit)
        return Amount(-size if self.digits < 0 else size, exponent, self.wide)


def parse_quantity(text: str) -> Amount:
    """The amount that `text` stands for. Raises ValueError with the server's message."""
    return _read(text)[0]


@lru_cache(maxsize=4096)
def canonical_quantity(text: str, round_to_milli: bool = False) -> str:
    """The text that the server stores for `text`: `0.5` is `500m`. It rounds the entries of a ResourceList to milli."""
    amount, suffix, kept_as_written = _read(text)
    if round_to_milli and amount.exponent < MILLI:
        amount, kept_as_written = amount.rounded_up(MILLI), False
    if kept_as_written:
        return text
    return format_quantity(amount, suffix)


def format_quantity(amount: Amount, like_suffix: str = "") -> str:
    """The shortest text for an amount, with a suffix of the same family: decimal, binary or an exponent."""
    if not amount.digits:
        return "0"
    digits, exponent = amount.digits, amount.exponent
    while digits % 10 == 0:
        digits, exponent = digits // 10, exponent + 1
    binary = like_suffix.endswith("i")
    if binary and exponent >= 0 and abs(whole := digits * 10**exponent) >= 1024:
        steps = ((whole & -whole).bit_length() - 1) // 10
        return f"{whole >> 10 * steps}{_BINARY_SUFFIXES[steps] if steps < len(_BINARY_SUFFIXES) else ''}"
    digits, exponent = digits * 10 ** (exponent % 3), exponent - exponent % 3
    if binary or like_suffix in _DECIMAL_POWERS:
        # There is no suffix above E, and the server then drops the exponent.
        return f"{digits}{_DECIMAL_SUFFIXES.get(exponent, '')}"
    return f"{digits}e{exponent}" if exponent else str(digits)


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[Amount, str, bool]:
    """The amount, its suffix, and whether the server takes the text for canonical (it does so for `+1` and `1.500`)."""
    parts = _SHAPE.fullmatch(text) if text else None
    if not parts:
        raise ValueError(_BAD_SHAPE)
    sign, zeros, whole, fraction, suffix = parts.groups("")
    bits, power = _scale_of(suffix)
    figures = (whole or "0") + fraction
    if len(figures) > _MOST_DIGITS:
        raise ValueError(_BAD_NUMBER)
    digits, exponent = int(sign + figures), power - len(fraction)
    if bits and not fraction and len(figures) <= 14 - bits * 3 // 10:
        return Amount(digits << bits), suffix, digits % 8 != 0
    if not bits and len(figures) <= 18 and exponent >= NANO:
        return Amount(digits, exponent), suffix, exponent % 3 == 0 and bool(whole) and not figures.endswith("000")
    if not (zeros or whole or fraction):
        raise ValueError(_BAD_NUMBER)
    return _wide(Amount(digits << bits, exponent, wide=True), capped=bits > 0), suffix, False


def _scale_of(suffix: str) -> tuple[int, int]:
    """The powers of two and of ten that a suffix stands for."""
    if suffix in _DECIMAL_POWERS:
        return 0, _DECIMAL_POWERS[suffix]
    if suffix in _BINARY_SUFFIXES:
        return 10 * _BINARY_SUFFIXES.index(suffix), 0
    written = _EXPONENT.fullmatch(suffix)
    if not written or not -MAX_INT64 - 1 <= (power := int(written[1] + written[2])) <= MAX_INT64:
        raise ValueError(_BAD_SUFFIX)
    return 0, (power + 2**31) % 2**32 - 2**31  # The server keeps the low 32 bits.


def _wide(amount: Amount, capped: bool) -> Amount:
    """An amount as a count of nanos, which is how the server holds what does not fit 64 bits."""
    if not amount.digits:
        return amount
    if capped and Amount(abs(amount.digits), amount.exponent).compare(Amount(MAX_INT64)) > 0:
        return Amount(MAX_INT64 if amount.digits > 0 else -MAX_INT64, wide=True)
    if NANO < amount.exponent < _MOST_DIGITS:
        return Amount(amount.digits * 10 ** (amount.exponent - NANO), NANO, wide=True)
    return amount.rounded_up(NANO)
