"""Regular expressions, in Go's RE2 syntax: no look-around and no back-references."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from math import ceil
from typing import TYPE_CHECKING

from vapc.cel.errors import EvalError, Problem, no_such_overload
from vapc.cel.library import Implementation, Library, mismatch
from vapc.cel.syntax import Call, Literal, Node
from vapc.cel.types import BOOL, INT, STRING, ListOf, Type
from vapc.cel.values import Duration, Timestamp, Value, size_of

if TYPE_CHECKING:
    from vapc.cel.libraries.patterns import Pattern

library = Library("regex")


def matching_cost(text: Value, pattern_size: int) -> int:
    return ceil((1 + size_of(text)) * 0.1) * ceil(pattern_size * 0.25)


def _cost(text: Value, pattern: Value, *_: Value) -> int:
    return matching_cost(text, size_of(pattern))


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Pattern:
    from vapc.cel.libraries.patterns import Pattern

    return Pattern(pattern)


def _check_literal(call: Call, _types: Mapping[Node, Type]) -> Iterator[Problem]:
    # In `matches(text, pattern)` that is the text, and the server does hold it to the syntax of a pattern.
    first = call.arguments[0]
    if isinstance(first, Literal):
        try:
            _compiled(first.value)
        except EvalError as error:
            yield first.problem("invalid matches argument", str(error))


def _subject(text: Value) -> str:
    """With a constant pattern the server has code of its own, which words its errors differently."""
    if isinstance(text, Type):
        return text.name
    if not isinstance(text, str):
        raise no_such_overload()
    return text


def _constant_pattern(constants: Mapping[int, Value]) -> Pattern | None:
    return _compiled(constants[1]) if isinstance(constants.get(1), str) else None


def _prepare_matches(constants: Mapping[int, Value]) -> Implementation | None:
    pattern = _constant_pattern(constants)
    return (lambda text, _: pattern.is_found_in(_subject(text))) if pattern else None


def _prepare_find(constants: Mapping[int, Value]) -> Implementation | None:
    pattern = _constant_pattern(constants)
    return (lambda text, _: next(pattern.find_all(_subject(text)), "")) if pattern else None


def _prepare_find_all(constants: Mapping[int, Value]) -> Implementation | None:
    pattern = _constant_pattern(constants)
    return (lambda text, _, limit=-1: _first_matches(pattern, _subject(text), limit)) if pattern else None


def _first_matches(pattern: Pattern, text: str, limit: Value) -> list[str]:
    if type(limit) is not int:
        raise no_such_overload()
    return list(islice(pattern.find_all(text), limit if limit >= 0 else None))


def _checked_pattern(function: str, *arguments: Value) -> Pattern:
    if not all(type(argument) is kind for argument, kind in zip(arguments, (str, str, int), strict=False)):
        raise mismatch(function, arguments)
    try:
        return _compiled(arguments[1])
    except EvalError as error:
        raise EvalError(f"Illegal regex: {error}") from None


# The server prices only the method by its sizes.
@library.function("matches", [STRING, STRING], BOOL, validate=_check_literal, prepare=_prepare_matches, guarded=False)
@library.function(
    "matches",
    [STRING, STRING],
    BOOL,
    member=True,
    cost=_cost,
    validate=_check_literal,
    prepare=_prepare_matches,
    guarded=False,
)
def matches(text: Value, pattern: Value) -> bool:
    """Whether the pattern matches anywhere in the string. Anchor it with `^` and `$` to match the whole."""
    if type(text) is not str or type(pattern) is not str:
        raise no_such_overload("" if isinstance(text, str | Duration | Timestamp) else "matches")
    return _compiled(pattern).is_found_in(text)


@library.function("find", [STRING, STRING], STRING, member=True, cost=_cost, prepare=_prepare_find, guarded=False)
def find(text: Value, pattern: Value) -> str:
    """The first match, or `''`."""
    return next(_checked_pattern("find", text, pattern).find_all(text), "")


@library.function(
    "findAll", [STRING, STRING, INT], ListOf(STRING), member=True, cost=_cost, prepare=_prepare_find_all, guarded=False
)
@library.function(
    "findAll", [STRING, STRING], ListOf(STRING), member=True, cost=_cost, prepare=_prepare_find_all, guarded=False
)
def find_all(text: Value, pattern: Value, *limit: Value) -> list[str]:
    """Every match, or as many as a limit that is not negative allows."""
    return _first_matches(_checked_pattern("findAll", text, pattern, *limit), text, limit[0] if limit else -1)
