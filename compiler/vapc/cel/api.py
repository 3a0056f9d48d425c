"""`vapc.cel.evaluate`: one expression over plain Python values."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from vapc.cel import types
from vapc.cel.engine import Environment, Meter, Program, load_engine
from vapc.cel.libraries.authorizer import AUTHORIZER_TYPES
from vapc.cel.plain import from_python, to_python
from vapc.cel.read_parts import Test, json_test
from vapc.cel.syntax import room_to_recurse
from vapc.releases import DEFAULT, target_release

_RESULT_TYPES = {bool: types.BOOL, str: types.STRING, int: types.INT, float: types.DOUBLE, bytes: types.BYTES}
# Every policy has these. One that is not given is null, as `oldObject` is on a CREATE.
_ALWAYS_PRESENT = {"object": None, "oldObject": None}


def evaluate(
    source: str,
    variables: Mapping[str, Any] | None = None,
    *,
    result: type | None = None,
    kubernetes: str = str(DEFAULT),
) -> Any:
    """Evaluate an expression as the API server of that release would. Every variable has the type `dyn`.

    With `result=bool` the expression is held to the rule for a validation: its type must be bool, not dyn.

    Raises CompileError if the server would refuse the expression, and EvalError if it fails at run time.
    """
    given = {**_ALWAYS_PRESENT, **variables} if variables else _ALWAYS_PRESENT
    program, is_json = _program(source, result, kubernetes, *given)
    try:
        value = program.evaluate(given if is_json(given) else from_python(given), Meter())
        return value if type(value) is bool else to_python(value)
    except RecursionError:  # Making room takes longer than most expressions do, so it is made only when needed.
        with room_to_recurse():
            return to_python(program.evaluate(from_python(given), Meter()))


@lru_cache(maxsize=1024)
def _program(source: str, result: type | None, kubernetes: str, *names: str) -> tuple[Program, Test]:
    if result is not None and result not in _RESULT_TYPES:
        raise TypeError(f"result must be one of {', '.join(kind.__name__ for kind in _RESULT_TYPES)}")
    environment = Environment(target_release(kubernetes)[0], AUTHORIZER_TYPES | dict.fromkeys(names, types.DYN))
    program = load_engine().compile(source, environment, [_RESULT_TYPES[result]] if result else [])
    return program, json_test(program.checked.root, names)
