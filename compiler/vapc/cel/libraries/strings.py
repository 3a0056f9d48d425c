"""Searching, cutting, joining and formatting strings. Positions count code points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from vapc.cel.display import ESCAPES, go_text
from vapc.cel.errors import EvalError, Problem, too_large
from vapc.cel.libraries.go_strings import SPACE, as_runes, from_bytes, to_bytes
from vapc.cel.libraries.lists import walking_cost
from vapc.cel.library import Function, Library, traversal_cost
from vapc.cel.syntax import Call, Literal, Node
from vapc.cel.types import DYN, INT, STRING, ListOf, Type
from vapc.cel.values import MAX_ITEMS, Value
from vapc.releases.cel import Cel

library = Library("strings")


def _one_pass(text: Value, *_: Value) -> int:
    return traversal_cost(text)


def _two_passes(text: Value, *_: Value) -> int:
    return traversal_cost(text, 2)


@library.function("charAt", [STRING, INT], STRING, member=True)
def char_at(text: str, index: int) -> str:
    """The character at a position, or `''` at the very end."""
    _check_position(index, len(text))
    return as_runes(text[index : index + 1])


def _search(
    name: str, *parameters: Type, since: Cel | None = None, until: Cel | None = None
) -> Callable[[Function], Function]:
    return library.function(
        name, [STRING, STRING, *parameters], INT, member=True, since=since, until=until, cost=walking_cost
    )


@_search("indexOf", INT, since=Cel.SEARCH_PAST_END, until=Cel.BOUNDED_EMPTY_SEARCH)
@_search("indexOf", since=Cel.SEARCH_PAST_END)
def index_of(text: str, part: str, start: int = 0) -> int:
    """The first position of a substring, from a position on if one is given, or -1."""
    if not part:
        return start
    _check_position(start, start)
    return text.find(part, start)


@_search("indexOf", INT, until=Cel.SEARCH_PAST_END)
@_search("indexOf", until=Cel.SEARCH_PAST_END)
def strict_index_of(text: str, part: str, start: int = 0) -> int:
    """The same, but a search of an empty string, or from past the end, is an error."""
    if part:
        _check_position(start, len(text) - 1)
    return index_of(text, part, start)


@_search("lastIndexOf", since=Cel.SEARCH_OF_EMPTY)
def last_index_of(text: str, part: str) -> int:
    """The last position of a substring, or -1."""
    return text.rfind(part)


@_search("lastIndexOf", until=Cel.SEARCH_OF_EMPTY)
def strict_last_index_of(text: str, part: str) -> int:
    """The same, but a search of an empty string is an error."""
    return last_index_up_to(text, part, len(text) - 1) if part else len(text)


@_search("lastIndexOf", INT, since=Cel.SEARCH_PAST_END, until=Cel.BOUNDED_EMPTY_SEARCH)
def last_index_up_to(text: str, part: str, latest: int) -> int:
    """The last position of a substring at or before a position, or -1, as it is for a position past the end."""
    if not part:
        return latest
    _check_position(latest, latest)
    return text.rfind(part, 0, latest + len(part)) if latest < len(text) else -1


@_search("lastIndexOf", INT, until=Cel.SEARCH_PAST_END)
def strict_last_index_up_to(text: str, part: str, latest: int) -> int:
    """The same, but a position past the end is an error."""
    if part:
        _check_position(latest, len(text) - 1)
    return last_index_up_to(text, part, latest)


@_search("indexOf", INT, since=Cel.BOUNDED_EMPTY_SEARCH)
def bounded_index_of(text: str, part: str, start: int) -> int:
    """The first position of a substring from a position on, or -1. A negative position is always an error."""
    _check_position(start, start)
    return index_of(text, part, start) if part else min(start, len(text))


@_search("lastIndexOf", INT, since=Cel.BOUNDED_EMPTY_SEARCH)
def bounded_last_index_up_to(text: str, part: str, latest: int) -> int:
    """The last position of a substring at or before a position, or -1. A negative position is always an error."""
    _check_position(latest, latest)
    return last_index_up_to(text, part, latest) if part else min(latest, len(text))


@library.function("substring", [STRING, INT, INT], STRING, member=True, cost=_one_pass)
@library.function("substring", [STRING, INT], STRING, member=True, cost=_one_pass)
def substring(text: str, start: int, end: int | None = None) -> str:
    """The part from one position up to another, or to the end. A position outside the string is an error."""
    if end is not None and start > end:
        raise EvalError(f"invalid substring range. start: {start}, end: {end}")
    _check_position(start, len(text))
    _check_position(end or 0, len(text))
    return as_runes(text[start:end])


def _check_position(position: int, last: int) -> None:
    if not 0 <= position <= last:
        raise EvalError(f"index out of range: {position}")


@library.function("lowerAscii", [STRING], STRING, member=True, cost=_one_pass)
def lower_ascii(text: str) -> str:
    """With A to Z in lower case; other letters stay."""
    return text.lower() if text.isascii() else from_bytes(to_bytes(as_runes(text)).lower())


@library.function("upperAscii", [STRING], STRING, member=True, cost=_one_pass)
def upper_ascii(text: str) -> str:
    """With a to z in upper case; other letters stay."""
    return text.upper() if text.isascii() else from_bytes(to_bytes(as_runes(text)).upper())


@library.function("trim", [STRING], STRING, member=True, cost=_one_pass)
def trim(text: str) -> str:
    """Without Unicode white space at either end."""
    return text.strip(SPACE)


@library.function("replace", [STRING, STRING, STRING, INT], STRING, member=True, cost=_two_passes)
@library.function("replace", [STRING, STRING, STRING], STRING, member=True, cost=_two_passes)
def replace(text: str, old: str, new: str, limit: int = -1) -> str:
    """With each occurrence of one string replaced by another, or as many as a limit that is not negative allows."""
    if len(text) * len(new) > MAX_ITEMS:
        count = text.count(old)
        if (count if limit < 0 else min(count, limit)) * len(new) > MAX_ITEMS:
            raise too_large()
    return text.replace(old, new, limit)


@library.function("split", [STRING, STRING, INT], ListOf(STRING), member=True, cost=_two_passes)
@library.function("split", [STRING, STRING], ListOf(STRING), member=True, cost=_two_passes)
def split(text: str, separator: str, limit: int = -1) -> list[str]:
    """The parts between separators, or the characters for `''`. A limit that is not negative caps their number."""
    if limit == 0:
        return []
    if separator:
        return text.split(separator, limit - 1 if limit > 0 else -1)
    return [*text[: limit - 1], text[limit - 1 :]] if 0 < limit < len(text) else list(text)


@library.function("join", [ListOf(STRING), STRING], STRING, member=True, result_cost=_two_passes)
@library.function("join", [ListOf(STRING)], STRING, member=True, result_cost=_two_passes)
def join(parts: list[Value], separator: str = "") -> str:
    """The strings in a row, with a separator between them if one is given."""
    length = 0
    for part in parts:
        if type(part) is not str:
            raise EvalError(f"join: invalid input: {go_text(part)}")
        length += len(part) + len(separator)
    if length > MAX_ITEMS:
        raise too_large()
    return separator.join(parts)


@library.function("strings.quote", [STRING], STRING, cost=_one_pass)
def quote(text: str) -> str:
    """The string as a CEL literal, in double quotes."""
    return '"' + as_runes(text).translate(str.maketrans(ESCAPES)) + '"'


def _check_format(call: Call, types: Mapping[Node, Type]) -> Iterable[Problem]:
    from vapc.cel.libraries.string_format import format_problems

    return format_problems(call, types)


def _check_early_format(call: Call, types: Mapping[Node, Type]) -> Iterable[Problem]:
    if isinstance(call.target, Literal):
        return _check_format(call, types)
    # The server's compiler panics, and the request gets no reply.
    return [call.problem("Kubernetes 1.31 takes format() only on a literal string", "join the parts with +")]


_formatting = partial(library.function, "format", [STRING, ListOf(DYN)], STRING, member=True, cost=_one_pass)


@_formatting(since=Cel.COMPUTED_FORMAT, validate=_check_format)
@_formatting(since=Cel.CHECKED_FORMAT, until=Cel.COMPUTED_FORMAT, validate=_check_early_format)
@_formatting(until=Cel.CHECKED_FORMAT)
def format_string(template: str, arguments: list[Value]) -> str:
    """With `%s`, `%d`, `%f`, `%.2f`, `%e`, `%b`, `%o`, `%x` and `%X` filled from the list. `%f` groups thousands."""
    from vapc.cel.libraries.string_format import format_pieces

    pieces, length = [], 0
    for piece in format_pieces(template, arguments):
        pieces.append(piece)
        length += len(piece) + 1
        if length > MAX_ITEMS:
            raise too_large()
    return "".join(pieces)
