"""`vapc.cel.evaluate`: one expression over plain Python values."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from vapc.cel import types
from vapc.cel.engine import Environment, Meter, load_engine
from vapc.cel.syntax import room_to_recurse
from vapc.releases import LATEST, target_release

_RESULT_TYPES = {bool: types.BOOL, str: types.STRING, int: types.INT, float: types.DOUBLE, bytes: types.BYTES}
# Every policy has these. One that is not given is null, as `oldObject` is on a CREATE.
_ALWAYS_PRESENT = {"object": None, "oldObject": None}


def evaluate(
    source: str,
    variables: Mapping[str, Any] | None = None,
    *,
    result: type | None = None,
    kubernetes: str = str(LATEST),
) -> Any:
    """Evaluate an expression as the API server of that release would. Every variable has the type `dyn`.

    With `result=bool` the expression is held to the rule for a validation: its type must be bool, not dyn.

    Raises CompileError if the server would refuse the expression, and EvalError if it fails at run time.
    """
    from vapc.cel.plain import from_python, to_python

    if result is not None and result not in _RESULT_TYPES:
        raise TypeError(f"result must be one of {', '.join(kind.__name__ for kind in _RESULT_TYPES)}")
    given = {**_ALWAYS_PRESENT, **(variables or {})}
    environment = _environment(kubernetes, tuple(given))
    program = load_engine().compile(source, environment, [_RESULT_TYPES[result]] if result else [])
    with room_to_recurse():
        return to_python(program.evaluate({name: from_python(value) for name, value in given.items()}, Meter()))


@lru_cache(maxsize=64)
def _environment(kubernetes: str, names: tuple[str, ...]) -> Environment:
    from vapc.cel.libraries.authorizer import AUTHORIZER_TYPES

    return Environment(target_release(kubernetes)[0], AUTHORIZER_TYPES | dict.fromkeys(names, types.DYN))
