"""Which calls cel-python answers with its own functions, and the one list of those that it does not."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial
from math import isnan
from typing import Any, NamedTuple

from celpy import celtypes
from celpy.evaluation import CELEvalError, base_functions

from vapc.cel import library, registry
from vapc.cel.errors import AbortError, EvalError
from vapc.cel.libraries.patterns import Pattern
from vapc.cel.values import INT_MIN, UInt, Value
from vapc.releases import Release

_CEL_PYTHON_TYPES: dict[type, type] = {
    bool: celtypes.BoolType,
    int: celtypes.IntType,
    UInt: celtypes.UintType,
    float: celtypes.DoubleType,
    str: celtypes.StringType,
    bytes: celtypes.BytesType,
}
_PLAIN_TYPES = {theirs: ours for ours, theirs in _CEL_PYTHON_TYPES.items()} | {celtypes.ListType: list}
_COMPARE_ITEMS = ("_==_", "_!=_", "@in")
_ORDERINGS = ("_<_", "_<=_", "_>_", "_>=_")


class Override(NamedTuple):
    """Calls of `functions` that go to vapc's library instead. `applies` takes their arguments."""

    functions: Sequence[str]
    applies: Callable[..., object]
    reason: str


@lru_cache(maxsize=256)
def _is_beyond_re2(pattern: str) -> bool:
    """Unicode classes, long repeats and what Go refuses."""
    return bool(re.search(r"\\[pP]|\d{3}[,}]|[^ -~]", pattern)) or isinstance(
        as_value(lambda: Pattern(pattern, loose_names=False)), CELEvalError
    )


# cel-python has no type checker, so its function is only ever given what one of the server's signatures takes.
OVERRIDES = (
    Override(
        ("timestamp", "duration", "type"), lambda _: True, "it has no nanoseconds, and Python's classes for types"
    ),
    Override(("_==_", "_!=_"), lambda left, right: not _alike(left, right), "it refuses to compare two types"),
    Override(("@in",), lambda one, others: not all(_alike(one, each) for each in others), "the same"),
    Override(_ORDERINGS, lambda left, right: type(left) is not type(right), "the same"),
    Override(_ORDERINGS, lambda *pair: type(pair[0]) is float and any(map(isnan, pair)), "it orders NaN"),
    Override(("_/_",), lambda _, divisor: type(divisor) is float and not divisor, "it drops the sign of infinity"),
    Override(("_%_", "int"), lambda first, *_: first == INT_MIN, "it misses an overflow at the least int"),
    Override(("uint",), lambda value: type(value) is float and value < 0, "it rounds -0.5 to 0"),
    Override(("bool",), lambda value: value not in ("true", "false"), "it reads text as Python does"),
    Override(("int", "uint", "double"), lambda value: _is_unusual_text(value), "it reads text as Python does"),
    Override(("string",), lambda value: type(value) in (bool, float), "it writes these as Python does"),
    Override(("bytes",), lambda value: type(value) is str and not value.isprintable(), "it fails on a lone surrogate"),
    Override(("matches",), lambda text, pattern: not text.isascii() or _is_beyond_re2(pattern), "RE2 is not quite Go"),
)


@cache
def functions(release: Release, patch_types: bool) -> Mapping[str, Callable[..., Value]]:
    """By the names under which cel-python calls them. Each takes and gives plain values, or a CELEvalError."""
    declared = registry.functions(release, patch_types)
    calls = {name: partial(_call, name, overloads) for name, overloads in declared.items()}
    return {**calls, "_in_": calls["@in"], "_?_:_": lambda *parts: base_functions["_?_:_"](*map(to_cel_python, parts))}


def _call(name: str, overloads: Sequence[library.Overload], *arguments: Value) -> Value:
    for argument in arguments:
        if isinstance(argument, CELEvalError):
            return argument
    if own := _own_function(name, overloads, arguments):
        convert = _all_to_cel_python if name in _COMPARE_ITEMS else to_cel_python
        try:
            return from_cel_python(own(*[convert(each) for each in arguments]))
        except (ArithmeticError, TypeError, ValueError) as error:
            return CELEvalError(str(error))
    return as_value(lambda: library.dispatch(overloads, arguments).implementation(*arguments))


def _own_function(name: str, overloads: Sequence[library.Overload], arguments: Sequence[Value]) -> Any:
    """cel-python's function for this call, if it has one that gives the server's answer."""
    own = base_functions.get("_in_" if name == "@in" else name)
    is_known = all(type(each) in (*_CEL_PYTHON_TYPES, list, dict, type(None)) for each in arguments)
    if not (own and is_known and any(overload.fits(arguments) for overload in overloads)):
        return None
    return None if any(name in each.functions and each.applies(*arguments) for each in OVERRIDES) else own


def as_value(compute: Callable[[], Value]) -> Value:
    """In cel-python a failure is a value, which `&&` and the like can absorb."""
    try:
        return compute()
    except AbortError:
        raise
    except EvalError as error:
        return CELEvalError(str(error))


def to_cel_python(value: Value) -> Any:
    """Only a scalar is converted."""
    return _CEL_PYTHON_TYPES[type(value)](value) if type(value) in _CEL_PYTHON_TYPES else value


def _all_to_cel_python(value: Value) -> Any:
    if type(value) is list:
        return celtypes.ListType([_all_to_cel_python(item) for item in value])
    if type(value) is dict:
        return celtypes.MapType({celtypes.StringType(key): _all_to_cel_python(item) for key, item in value.items()})
    return to_cel_python(value)


def from_cel_python(value: Any) -> Value:
    """Only the value itself is converted: none of its functions gives back the items that were converted for it."""
    return _PLAIN_TYPES[type(value)](value) if type(value) in _PLAIN_TYPES else value


def _alike(left: Value, right: Value) -> bool:
    """Whether all the parts that `==` would compare are of one type, which cel-python has."""
    if type(left) is not type(right):
        return False
    if type(left) is list:
        return all(_alike(*pair) for pair in zip(left, right, strict=False))
    if type(left) is dict:
        return all(_alike(item, right[key]) for key, item in left.items() if key in right)
    return left is None or type(left) in _CEL_PYTHON_TYPES


def _is_unusual_text(value: Value) -> bool:
    return type(value) is str and not re.fullmatch(r"0|-?[1-9][0-9]{0,17}(\.[0-9]+)?", value)
