"""Plain Python for the commonest calls on the commonest values. Any other value takes the general call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vapc.cel.values import Value


class Shortcut(NamedTuple):
    """Python expressions: when it applies, the value, and what the library would charge."""

    guard: str
    value: str
    cost: str = "1"


_ORDERINGS = {"_<_": "<", "_<=_": "<=", "_>_": ">", "_>=_": ">="}
_STRING_TESTS = {"startsWith": "startswith", "endsWith": "endswith"}


def shortcut(function: str, names: Sequence[str], constants: Mapping[int, Value]) -> Shortcut | None:
    """`names` hold the arguments; `constants` has the values of those that are constant, by position."""

    def are(kind: type) -> str:
        checks = [f"type({name}) is {kind.__name__}" for place, name in enumerate(names) if not known(place, kind)]
        return " and ".join(checks) or "True"

    def known(place: int, kind: type) -> bool:
        return place in constants and type(constants[place]) is kind

    left, right = names[0], names[-1]
    if function in ("_==_", "_!=_"):
        comparison = f"{left} {function[1:3]} {right}"
        if known(1, bool) or known(1, int):
            return Shortcut(are(type(constants[1])), comparison)
        if known(1, str) and 0 < len(constants[1]) <= 10:
            return Shortcut(f"{are(str)} and {left}", comparison)
        if known(1, str) or 1 not in constants:
            return Shortcut(are(str), comparison, f"(min(len({left}), len({right})) + 9) // 10")
        if constants[1] is None:
            return Shortcut(f"{left} is None or (type({left}) in (dict, list) and {left})", comparison)
    elif function == "!_":
        return Shortcut(are(bool), f"not {left}")
    elif function in _ORDERINGS:
        return Shortcut(are(int), f"{left} {_ORDERINGS[function]} {right}")
    elif function in _STRING_TESTS:
        return Shortcut(are(str), f"{left}.{_STRING_TESTS[function]}({right})", f"(len({left}) + 9) // 10")
    elif function == "size":
        return Shortcut(f"type({left}) in (list, str, dict)", f"len({left})")
    elif function == "hasValue":
        return Shortcut(f"type({left}) is Optional", f"{left} is not NONE")
    return None
