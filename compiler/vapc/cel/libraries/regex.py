"""Regular expressions, in Go's RE2 syntax: no look-around and no back-references."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import islice
from math import ceil
from typing import TYPE_CHECKING

from vapc.cel.errors import EvalError, Problem, no_such_overload
from vapc.cel.library import Implementation, Library, mismatch
from vapc.cel.syntax import Call, Literal, Node
from vapc.cel.types import BOOL, INT, STRING, ListOf, Type
from vapc.cel.values import Duration, Timestamp, Value, size_of
from vapc.releases.cel import Cel

if TYPE_CHECKING:
    from vapc.cel.libraries.patterns import Pattern

library = Library("regex")


def matching_cost(text: Value, pattern_size: int) -> int:
    return ceil((1 + size_of(text)) * 0.1) * ceil(pattern_size * 0.25)


def _cost(text: Value, pattern: Value, *_: Value) -> int:
    return matching_cost(text, size_of(pattern))


class _Dialect:
    r"""The functions of the releases that read a pattern alike. With `loose_names`, `\p{greek}` is `\p{Greek}`."""

    def __init__(self, loose_names: bool) -> None:
        self._loose_names = loose_names

    def declare(self, since: Cel | None = None, until: Cel | None = None) -> None:
        function = partial(library.function, since=since, until=until, guarded=False)
        method = partial(function, member=True, cost=_cost)
        for form in (method, function):  # The server prices only the method by its sizes.
            form("matches", [STRING, STRING], BOOL, validate=self._check, prepare=self._prepare_matches)(self.matches)
        method("find", [STRING, STRING], STRING, prepare=self._prepare_find)(self.find)
        for parameters in ([STRING, STRING], [STRING, STRING, INT]):
            method("findAll", parameters, ListOf(STRING), prepare=self._prepare_find_all)(self.find_all)

    def matches(self, text: Value, pattern: Value) -> bool:
        """Whether the pattern matches anywhere in the string. Anchor it with `^` and `$` to match the whole."""
        if type(text) is not str or type(pattern) is not str:
            raise no_such_overload("" if isinstance(text, str | Duration | Timestamp) else "matches")
        return _compiled(pattern, self._loose_names).is_found_in(text)

    def find(self, text: Value, pattern: Value) -> str:
        """The first match, or `''`."""
        return next(self._variable_pattern("find", text, pattern).find_all(text), "")

    def find_all(self, text: Value, pattern: Value, *limit: Value) -> list[str]:
        """Every match, or as many as a limit that is not negative allows."""
        return _first_matches(self._variable_pattern("findAll", text, pattern, *limit), text, *limit)

    def _variable_pattern(self, function: str, *arguments: Value) -> Pattern:
        if not all(type(argument) is kind for argument, kind in zip(arguments, (str, str, int), strict=False)):
            raise mismatch(function, arguments)
        try:
            return _compiled(arguments[1], self._loose_names)
        except EvalError as error:
            raise EvalError(f"Illegal regex: {error}") from None

    def _check(self, call: Call, _types: Mapping[Node, Type]) -> Iterator[Problem]:
        # In `matches(text, pattern)` that is the text, and the server does hold it to the syntax of a pattern.
        first = call.arguments[0]
        if isinstance(first, Literal):
            try:
                _compiled(first.value, self._loose_names)
            except EvalError as error:
                yield first.problem("invalid matches argument", str(error))

    def _constant_pattern(self, constants: Mapping[int, Value]) -> Pattern | None:
        return _compiled(constants[1], self._loose_names) if isinstance(constants.get(1), str) else None

    def _prepare_matches(self, constants: Mapping[int, Value]) -> Implementation | None:
        pattern = self._constant_pattern(constants)
        return (lambda text, _: pattern.is_found_in(_subject(text))) if pattern else None

    def _prepare_find(self, constants: Mapping[int, Value]) -> Implementation | None:
        pattern = self._constant_pattern(constants)
        return (lambda text, _: next(pattern.find_all(_subject(text)), "")) if pattern else None

    def _prepare_find_all(self, constants: Mapping[int, Value]) -> Implementation | None:
        pattern = self._constant_pattern(constants)
        return (lambda text, _, *limit: _first_matches(pattern, _subject(text), *limit)) if pattern else None


_Dialect(loose_names=False).declare(until=Cel.LOOSE_UNICODE_NAMES)
_Dialect(loose_names=True).declare(since=Cel.LOOSE_UNICODE_NAMES)


@lru_cache(maxsize=256)
def _compiled(pattern: str, loose_names: bool) -> Pattern:
    from vapc.cel.libraries.patterns import Pattern

    return Pattern(pattern, loose_names)


def _subject(text: Value) -> str:
    """With a constant pattern the server has code of its own, which words its errors differently."""
    if isinstance(text, Type):
        return text.name
    if not isinstance(text, str):
        raise no_such_overload()
    return text


def _first_matches(pattern: Pattern, text: str, limit: Value = -1) -> list[str]:
    if type(limit) is not int:
        raise no_such_overload()
    return list(islice(pattern.find_all(text), limit if limit >= 0 else None))
