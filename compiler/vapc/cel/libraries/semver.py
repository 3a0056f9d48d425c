"""Semantic versions such as `1.2.3-rc.1+build5`."""

from __future__ import annotations

import re

from vapc.cel.display import quote
from vapc.cel.errors import EvalError
from vapc.cel.libraries.parsing import Parsed, succeeds
from vapc.cel.library import Library, traversal_cost
from vapc.cel.types import BOOL, INT, STRING, ObjectType
from vapc.cel.values import INT_MAX, UINT_MAX, Value
from vapc.releases.cel import Cel

library = Library("semver", since=Cel.SEMVER)

SEMVER = ObjectType("kubernetes.Semver")


class Semver(Parsed):
    __slots__ = ("numbers", "precedence", "text")
    cel_type, go_type, wrapped_type = SEMVER, "cel.Semver", "semver.Version"

    def __init__(self, text: str, numbers: list[int], prerelease: list[int | str]) -> None:
        self.text, self.numbers = text, numbers
        # A release comes after its pre-releases, and a word after any number.
        self.precedence = (numbers, not prerelease, [(isinstance(part, str), part) for part in prerelease])

    def identity(self) -> object:
        return self.precedence

    def __str__(self) -> str:
        return self.text


def _reading_cost(text: Value, *_: Value) -> int:
    return traversal_cost(text)


@library.function("semver", [STRING, BOOL], SEMVER, cost=_reading_cost)
@library.function("semver", [STRING], SEMVER, cost=_reading_cost)
def to_semver(text: str, normalize: bool = False) -> Semver:
    """The version that a string stands for, or an error. With `true`, `v1.02` is read as `1.2.0`."""
    text = _normalized(text) if normalize else text
    if text.count(".") < 2:
        raise EvalError("No Major.Minor.Patch elements found" if text else "Version string empty")
    major, minor, rest = text.split(".", 2)
    rest, plus, build = rest.partition("+")
    patch, dash, prerelease = rest.partition("-")
    numbers = [_part("major", major), _part("minor", minor), _part("patch", patch)]
    identifiers = [_prerelease_part(part) for part in prerelease.split(".")] if dash else []
    for part in build.split(".") if plus else []:
        _check_word("build meta data", part)
    return Semver(text, numbers, identifiers)


def _normalized(text: str) -> str:
    parts = [_without_zeros(part) for part in text.removeprefix("v").split(".", 2)]
    if len(parts) < 3 and re.search("[-+]", parts[-1]):
        raise EvalError("short version cannot contain PreRelease/Build meta data")
    return ".".join([*parts, "0", "0"][:3])


def _without_zeros(part: str) -> str:
    rest = part.lstrip("0")
    return part if len(part.encode(errors="replace")) < 2 else rest if re.match("[0-9]", rest) else f"0{rest}"


def _part(name: str, digits: str) -> int:
    if re.search("[^0-9]", digits):
        raise EvalError(f"Invalid character(s) found in {name} number {quote(digits)}")
    return _number(f"{name.capitalize()} number", digits)


def _prerelease_part(part: str) -> int | str:
    _check_word("prerelease", part)
    return _number("Numeric PreRelease version", part) if part.isdigit() else part


def _number(name: str, digits: str) -> int:
    if len(digits) > 1 and digits[0] == "0":
        raise EvalError(f"{name} must not contain leading zeroes {quote(digits)}")
    if not digits or int(digits[:21]) > UINT_MAX:
        cause = "value out of range" if digits else "invalid syntax"
        raise EvalError(f"strconv.ParseUint: parsing {quote(digits)}: {cause}")
    return int(digits)


def _check_word(name: str, word: str) -> None:
    if not word:
        raise EvalError(f"{name.capitalize()} is empty")
    if re.search("[^-0-9A-Za-z]", word):
        raise EvalError(f"Invalid character(s) found in {name} {quote(word)}")


@library.function("isSemver", [STRING, BOOL], BOOL, cost=_reading_cost)
@library.function("isSemver", [STRING], BOOL, cost=_reading_cost)
def is_semver(text: str, normalize: bool = False) -> bool:
    """Whether `semver()` takes the same arguments."""
    return succeeds(to_semver, text, normalize)


@library.function("compareTo", [SEMVER, SEMVER], INT, member=True)
def compare_to(version: Semver, other: Semver) -> int:
    """-1, 0 or 1, as it comes before, with or after the other. Build metadata does not count."""
    return (version.precedence > other.precedence) - (version.precedence < other.precedence)


@library.function("isGreaterThan", [SEMVER, SEMVER], BOOL, member=True)
def is_greater_than(version: Semver, other: Semver) -> bool:
    """Whether it comes after the other."""
    return version.precedence > other.precedence


@library.function("isLessThan", [SEMVER, SEMVER], BOOL, member=True)
def is_less_than(version: Semver, other: Semver) -> bool:
    """Whether it comes before the other."""
    return version.precedence < other.precedence


@library.function("major", [SEMVER], INT, member=True)
def major(version: Semver) -> int:
    """The first number."""
    return _signed(version.numbers[0])


@library.function("minor", [SEMVER], INT, member=True)
def minor(version: Semver) -> int:
    """The second number."""
    return _signed(version.numbers[1])


@library.function("patch", [SEMVER], INT, member=True)
def patch(version: Semver) -> int:
    """The third number."""
    return _signed(version.numbers[2])


def _signed(number: int) -> int:
    return number - 2**64 if number > INT_MAX else number
