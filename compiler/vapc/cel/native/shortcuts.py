"""Plain Python for the commonest calls on the commonest values. Any other value takes the general call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vapc.cel.library import Overload
from vapc.cel.types import INT, STRING, ListOf
from vapc.cel.values import MAX_ITEMS, Value

_ORDERINGS = {"_<_": "<", "_<=_": "<=", "_>_": ">", "_>=_": ">="}
_STRING_TESTS = {"startsWith": "startswith", "endsWith": "endswith"}


class Shortcut(NamedTuple):
    """Python expressions: when it applies, the value, and what the library would charge."""

    guard: str
    value: str
    cost: str = "1"


class _Arguments:
    def __init__(self, names: Sequence[str], constants: Mapping[int, Value]) -> None:
        self.names, self.constants = names, constants
        self.left, self.right = names[0], names[-1]

    def is_constant(self, place: int, kind: type) -> bool:
        return place in self.constants and type(self.constants[place]) is kind

    def are(self, kind: type) -> str:
        unknown = [name for place, name in enumerate(self.names) if not self.is_constant(place, kind)]
        return " and ".join(f"type({name}) is {kind.__name__}" for name in unknown) or "True"


def shortcut(overloads: Sequence[Overload], names: Sequence[str], constants: Mapping[int, Value]) -> Shortcut | None:
    """`names` hold the arguments; `constants` has the values of those that are constant, by position."""
    if not names:
        return None
    function, arguments = overloads[0].name, _Arguments(names, constants)
    left, right = arguments.left, arguments.right
    match function:
        case "_==_" | "_!=_":
            return _equality(f"{left} {function[1:3]} {right}", arguments)
        case "!_":
            return Shortcut(arguments.are(bool), f"not {left}")
        case "_+_":
            return _addition(overloads, arguments)
        case "@in":
            return _membership(overloads, arguments)
        case "size":
            return Shortcut(f"type({left}) in SIZED", f"len({left})")
        case "string" if overloads[0].parameters[0] is STRING:
            return Shortcut(arguments.are(str), left)
        case "hasValue":
            return Shortcut(f"type({left}) is Optional", f"{left} is not NONE")
        case _ if function in _ORDERINGS:
            return Shortcut(arguments.are(int), f"{left} {_ORDERINGS[function]} {right}")
        case _ if function in _STRING_TESTS:
            test = f"{left}.{_STRING_TESTS[function]}({right})"
            return Shortcut(arguments.are(str), test, _tenths(f"len({left})"))
    return None


def _equality(comparison: str, arguments: _Arguments) -> Shortcut | None:
    left, right, constants = arguments.left, arguments.right, arguments.constants
    if arguments.is_constant(1, bool) or arguments.is_constant(1, int):
        return Shortcut(arguments.are(type(constants[1])), comparison)
    if arguments.is_constant(1, str) and 0 < len(constants[1]) <= 10:
        return Shortcut(f"{arguments.are(str)} and {left}", comparison)
    if arguments.is_constant(1, str) or 1 not in constants:
        return Shortcut(arguments.are(str), comparison, _tenths(f"min(len({left}), len({right}))"))
    if constants[1] is None:
        return Shortcut(f"{left} is None or (type({left}) in SIZED and {left})", comparison)
    return None


def _addition(overloads: Sequence[Overload], arguments: _Arguments) -> Shortcut | None:
    left, right, results = arguments.left, arguments.right, [overload.result for overload in overloads]
    size = f"len({left}) + len({right})"
    if results == [INT]:
        return Shortcut(f"{arguments.are(int)} and -2**63 <= {left} + {right} < 2**63", f"{left} + {right}")
    if results == [STRING]:
        return Shortcut(f"{arguments.are(str)} and {size} <= {MAX_ITEMS}", f"{left} + {right}", _tenths(size))
    if any(type(result) is ListOf for result in results):
        return Shortcut(f"{arguments.are(list)} and {size} <= {MAX_ITEMS}", f"{left} + {right} if {right} else {left}")
    return None


def _membership(overloads: Sequence[Overload], arguments: _Arguments) -> Shortcut:
    left, right = arguments.left, arguments.right
    is_list = len(overloads) == 1 and type(overloads[0].parameters[1]) is ListOf
    guard = f"type({left}) is str and type({right}) in (list, dict)"
    return Shortcut(guard, f"{left} in {right}", f"len({right})" if is_list else "1")


def _tenths(size: str) -> str:
    return f"({size} + 9) // 10"
