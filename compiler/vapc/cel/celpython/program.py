"""Runs an expression with cel-python, and gives no answer that it cannot vouch for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial

import lark
from celpy import evaluation

from vapc.cel import library, registry
from vapc.cel.celpython.grammar import parse
from vapc.cel.celpython.interpreter import Interpreter, Scope
from vapc.cel.checked import Checked
from vapc.cel.display import abbreviated
from vapc.cel.environment import Activation, Meter
from vapc.cel.errors import AbortError, EvalError, UnsupportedError, no_such_overload
from vapc.cel.native.program import NativeProgram
from vapc.cel.program import Program
from vapc.cel.syntax import room_to_recurse
from vapc.cel.values import Value
from vapc.releases import Release

# Several seconds of work. An expression that comes near the cost limit would take a minute.
MOST_STEPS = 5_000_000


class CelPythonProgram(Program):
    """cel-python has no notion of cost, so the native engine runs first and meters it. That also stops a runaway.

    The value is cel-python's own. If the two engines differ, neither is believed.
    """

    def __init__(self, checked: Checked) -> None:
        super().__init__(checked)
        release = checked.environment.release
        self._native = NativeProgram(checked)
        self._functions = _functions(release, checked.environment.patch_types)
        self._constants = {name: value for name, (_, value) in registry.constants(release).items()}
        try:
            names = {*checked.environment.variables, *self._constants}
            self._tree = parse(self.source, names, registry.functions(release, checked.environment.patch_types))
        except lark.LarkError:
            raise _unsupported("its grammar lacks this syntax") from None

    def evaluate(self, activation: Activation, meter: Meter) -> Value:
        expected = _outcome(lambda: self._native.evaluate(activation, meter))
        outcome = _outcome(lambda: self._interpret(activation))
        if not _same(outcome, expected):
            raise _unsupported("its result differs from the native engine's")
        if isinstance(outcome, EvalError):
            # The server's wording often turns on the checked types, which cel-python does not have.
            raise expected
        return outcome

    def _interpret(self, activation: Activation) -> Value:
        scope = Scope(self._constants, activation)
        try:
            with room_to_recurse():
                return Interpreter(self._tree, self._functions, scope, iter(range(MOST_STEPS))).evaluate()
        except RecursionError:
            raise _unsupported("it is nested too deeply") from None
        except UnsupportedError as error:
            raise _unsupported(str(error)) from None


def _unsupported(reason: str) -> UnsupportedError:
    return UnsupportedError(f"the cel-python engine cannot run this expression ({reason}); use --engine native")


def _outcome(evaluate: Callable[[], Value]) -> Value:
    try:
        return evaluate()
    except AbortError:
        raise
    except EvalError as error:
        return error


def _same(left: Value, right: Value) -> bool:
    if isinstance(left, EvalError) or isinstance(right, EvalError):
        return isinstance(left, EvalError) and isinstance(right, EvalError)
    # Written out, since neither NaN nor an authorizer equals itself, and 1 equals 1.0.
    return left is right or abbreviated(left, room=10**6) == abbreviated(right, room=10**6)


@cache
def _functions(release: Release, patch_types: bool) -> evaluation.Activation:
    """The shared libraries, under the names by which cel-python calls them."""
    calls = {name: partial(_call, overloads) for name, overloads in registry.functions(release, patch_types).items()}
    return evaluation.Activation(functions={**calls, "_in_": calls["@in"], "_?_:_": _choose})


def _call(overloads: Sequence[library.Overload], *arguments: Value) -> Value:
    return library.dispatch(overloads, arguments).implementation(*arguments)


def _choose(condition: Value, if_true: Value, if_false: Value) -> Value:
    if not isinstance(condition, bool):
        raise no_such_overload()
    return if_true if condition else if_false


PROGRAM_TYPE = CelPythonProgram
