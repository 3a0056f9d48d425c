"""The clauses of `'...'.format([...])`: how they print, and what the compiler checks when all is written out."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from vapc.cel.display import format_double, quote
from vapc.cel.errors import EvalError, Problem
from vapc.cel.libraries.go_strings import to_bytes
from vapc.cel.syntax import Call, ListLiteral, Literal, MapLiteral, Node
from vapc.cel.types import BOOL, BYTES, DOUBLE, DURATION, DYN, INT, NULL, STRING, TIMESTAMP, UINT, Type
from vapc.cel.values import INT_MAX, Value, type_of


class Verb(NamedTuple):
    """The names of the types that a verb takes, and the server's complaint about any other."""

    takes: frozenset[str]
    complaint: str


class Clause(NamedTuple):
    verb: str
    precision: int
    argument: int


def _names(*types: Type) -> frozenset[str]:
    return frozenset(each.name for each in types)


_PRINTABLE = _names(NULL, BOOL, INT, UINT, DOUBLE, STRING, BYTES, DURATION, TIMESTAMP) | {"list", "map", "type"}
_HEX = Verb(_names(INT, UINT, STRING, BYTES), "only integers, byte buffers, and strings can be formatted as hex")
_VERBS = {
    "s": Verb(
        _PRINTABLE,
        "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, "
        "and timestamps",
    ),
    "d": Verb(_names(INT, UINT), "decimal clause can only be used on integers"),
    "f": Verb(_names(DOUBLE, STRING), "fixed-point clause can only be used on doubles"),
    "e": Verb(_names(DOUBLE, STRING), "scientific clause can only be used on doubles"),
    "b": Verb(_names(INT, UINT, BOOL), "only integers and bools can be formatted as binary"),
    "o": Verb(_names(INT, UINT), "octal clause can only be used on integers"),
    "x": _HEX,
    "X": _HEX,
}
_CLAUSE = re.compile(r"([^%]+)|%(%)|%(\.[0-9]*)?(.?)", re.DOTALL)
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+")
_LARGEST_PRECISION = 10_000_009


def format_pieces(template: str, arguments: list[Value]) -> Iterator[str]:
    """The formatted text, piece by piece. Arguments that no clause uses are ignored."""
    for part in _parse(template, len(arguments)):
        if isinstance(part, str):
            yield part
        else:
            yield from _fill(part, arguments[part.argument])


def format_problems(call: Call, types: Mapping[Node, Type]) -> list[Problem]:
    """What is wrong with a call whose template and list are both literals."""
    template, listed = call.target, call.arguments[0]
    if not (isinstance(template, Literal) and isinstance(listed, ListLiteral)):
        return []
    arguments, used = listed.children(), 0
    try:
        for clause in _parse(template.value, len(arguments)):
            if isinstance(clause, Clause):
                used += 1
                if misfit := next(_misfits(clause.verb, arguments[clause.argument], types), None):
                    return [misfit.problem(str(_wrong_type(clause.verb, types[misfit])))]
    except EvalError as error:
        return [call.problem(str(error))]
    if used < len(arguments):
        return [call.problem(f"too many arguments supplied to string.format (expected {used}, got {len(arguments)})")]
    return []


def _misfits(verb: str, node: Node, types: Mapping[Node, Type]) -> Iterator[Node]:
    if types[node] != DYN and types[node].name not in _VERBS[verb].takes:
        yield node
    elif isinstance(node, ListLiteral | MapLiteral):
        for child in node.children():
            yield from _misfits(verb, child, types)


def _parse(template: str, argument_count: int) -> Iterator[str | Clause]:
    """Plain text and clauses in order. Each fault is raised only on reaching it, as on the server."""
    argument = 0
    for found in _CLAUSE.finditer(template):
        text, percent, precision, verb = found.groups("")
        if text or percent:
            yield text or percent
            continue
        if argument >= argument_count:
            raise EvalError(f"index {argument} out of range")
        if not precision and not verb:
            raise EvalError("unexpected end of string")
        places = _precision(precision[1:], verb) if precision else 6
        if verb not in _VERBS:
            raise _bad_clause(f'unrecognized formatting clause "{chr(to_bytes(verb)[0])}"')
        yield Clause(verb, places, argument)
        argument += 1


def _precision(digits: str, verb: str) -> int:
    significant = digits.lstrip("0") or "0"
    if not verb:
        raise _bad_clause("error while parsing precision: could not find end of precision specifier")
    if digits and len(significant) < 20 and int(significant) <= INT_MAX:
        return int(significant)
    cause = f'strconv.Atoi: parsing "{digits}": {"value out of range" if digits else "invalid syntax"}'
    raise _bad_clause(f"error while parsing precision: error while converting precision to integer: {cause}")


def _bad_clause(cause: str) -> EvalError:
    return EvalError(f"could not parse formatting clause: {cause}")


def _failure(cause: str) -> EvalError:
    return EvalError(f"error during formatting: {cause}")


def _wrong_type(verb: str, given: Type) -> EvalError:
    return _failure(f"{_VERBS[verb].complaint}, was given {given.name}")


def _fill(clause: Clause, value: Value) -> Iterator[str]:
    verb, kind = clause.verb, type_of(value)
    is_word = verb in "ef" and kind == STRING and value not in ("NaN", "Infinity", "-Infinity")
    if kind.name not in _VERBS[verb].takes or is_word:
        raise _wrong_type(verb, kind)
    if verb == "s":
        yield from _literal(value) if kind.name in ("list", "map") else [_text(value)]
    elif verb in "ef":
        yield _in_english(float(value), clause)
    elif isinstance(value, int):
        yield format(int(value), verb)
    else:
        digits = (to_bytes(value) if kind == STRING else value).hex()
        yield digits.upper() if verb == "X" else digits


def _text(value: Value) -> str:
    """A value that is not a list or a map, as `%s` prints it."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, float):
        return format_double(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            cause = "invalid UTF-8 in bytes, cannot convert to string"
            raise _failure(f'could not convert argument "{cause}" to string') from None
    return value.name if isinstance(value, Type) else str(value)


def _literal(value: Value) -> Iterator[str]:
    """A value as `%s` prints it inside a list or a map, which is nearly CEL."""
    kind = type_of(value)
    if kind.name not in _PRINTABLE:
        raise _failure(f"no formatting function for {kind.name}")
    if kind.name == "list":
        yield "["
        for index, item in enumerate(value):
            yield ", " if index else ""
            yield from _literal(item)
        yield "]"
    elif kind.name == "map":
        yield "{"
        entries = sorted(((_key(key), item) for key, item in value.items()), key=lambda entry: entry[0])
        for index, (key, item) in enumerate(entries):
            yield f"{', ' if index else ''}{key}:"
            yield from _literal(item)
        yield "}"
    elif kind == DOUBLE:
        yield f"{value:f}" if math.isfinite(value) else quote(format_double(value))
    elif kind in (STRING, BYTES):
        yield ("b" if kind == BYTES else "") + quote(_text(value))
    else:
        yield f'{kind}("{value}")' if kind in (DURATION, TIMESTAMP) else _text(value)


def _key(key: Value) -> str:
    if type_of(key) not in (STRING, BOOL, INT, UINT):
        raise _failure(f"no formatting function for map key of type {type_of(key).name}")
    return "".join(_literal(key))


def _in_english(number: float, clause: Clause) -> str:
    """`%f` and `%e` go through a printer for the en-US locale, which keeps a precision in 8 and 16 bits."""
    if clause.precision > _LARGEST_PRECISION:
        return "%!(NOVERB)"
    if not math.isfinite(number):
        text = "NaN" if math.isnan(number) else "∞"
    elif clause.verb == "f":
        text = _fixed_point(abs(number), clause.precision % 2**8, clause.precision % 2**16)
    else:
        mantissa, _, exponent = f"{abs(number):e}".partition("e")
        text = f"{mantissa}\N{MULTIPLICATION SIGN}10{exponent.translate(_SUPERSCRIPT)}"
    text = f"-{text}" if number < 0 else text
    # For %e, the server passes the precision as a width.
    return text if clause.verb == "f" else text.rjust(clause.precision % 2**16)


def _fixed_point(number: float, least: int, most: int) -> str:
    printed = f"{number:,.{most}f}" if most < 2**15 else f"{Decimal(repr(number)):,f}"
    whole, _, fraction = printed.partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(least, '0')}".rstrip(".")
