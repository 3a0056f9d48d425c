"""The macros that cel-python lacks: those of optionals, those with two variables, and `map` with a condition."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from vapc.cel import lists_and_maps
from vapc.cel.celpython.grammar import Tree, dotted_name
from vapc.cel.errors import AbortError, EvalError, no_such_overload
from vapc.cel.libraries.list_extension import sort_by
from vapc.cel.values import NONE, LazyMap, Optional, Value

Variables = dict[str, Value]
Visit = Callable[[Tree, Variables], Value]

_QUANTIFIERS = ("all", "exists", "exists_one", "existsOne")
_TRANSFORMS = ("transformList", "transformMap", "transformMapEntry")
MACROS = frozenset({*_QUANTIFIERS, *_TRANSFORMS, "map", "sortBy", "optMap", "optFlatMap"})


def _decide(terms: Iterable[Callable[[], Value]], decisive: bool) -> bool:
    """A decisive term wins over an error in any other."""
    first_error = None
    for term in terms:
        try:
            if truth(term()) is decisive:
                return decisive
        except AbortError:
            raise
        except EvalError as error:
            first_error = first_error or error
    if first_error:
        raise first_error
    return not decisive


def run(name: str, target: Value, arguments: Sequence[Tree], visit: Visit) -> Value:
    count = 2 if name in (*_QUANTIFIERS, *_TRANSFORMS) else 1
    names, (*conditions, body) = [str(dotted_name(each)) for each in arguments[:count]], arguments[count:]
    if name.startswith("opt"):
        if not isinstance(target, Optional):
            raise no_such_overload()
        if target is NONE:
            return NONE
        value = visit(body, {names[0]: target.value})
        return Optional(value) if name == "optMap" else value
    if name == "sortBy":
        return sort_by(target, [visit(body, each) for each in _rounds(target, names)])
    rounds = (each for each in _rounds(target, names) if all(truth(visit(test, each)) for test in conditions))
    return _fold(name, rounds, partial(visit, body), names[0])


def _fold(name: str, rounds: Iterator[Variables], body: Callable[[Variables], Value], first: str) -> Value:
    match name:
        case "all" | "exists":
            return _decide((partial(body, each) for each in rounds), decisive=name == "exists")
        case "exists_one" | "existsOne":
            return sum(truth(body(each)) for each in rounds) == 1
        case "map" | "transformList":
            return [body(each) for each in rounds]
        case "transformMap":
            return _new_map([(each[first], body(each)) for each in rounds])
        case _:
            return _new_map([entry for each in rounds for entry in _entries(body(each))])


def items_of(target: Value) -> list[Value]:
    """What a macro with one variable loops over."""
    if isinstance(target, LazyMap):
        return [target[name] for name in target]
    return target if isinstance(target, list) else [key for key, _ in _entries(target)]


def _rounds(target: Value, names: Sequence[str]) -> Iterator[Variables]:
    if len(names) == 1:
        return ({names[0]: item} for item in items_of(target))
    pairs = enumerate(target) if isinstance(target, list) else _entries(target)
    return (dict(zip(names, pair, strict=True)) for pair in pairs)


def _entries(value: Value) -> Iterable[tuple[Value, Value]]:
    if not isinstance(value, Mapping):
        raise no_such_overload()
    return [(key, value[key]) for key in value]


def _new_map(entries: list[tuple[Value, Value]]) -> Value:
    built = lists_and_maps.build_map([part for entry in entries for part in entry], [False] * len(entries))
    if len(built) < len(entries):
        raise EvalError("insert failed: a key already exists")
    return built


def truth(value: Value) -> bool:
    if not isinstance(value, bool):
        raise no_such_overload()
    return value
