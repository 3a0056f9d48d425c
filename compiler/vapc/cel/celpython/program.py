"""Runs an expression with cel-python, and gives no answer that it cannot vouch for."""

from __future__ import annotations

from collections.abc import Callable

import lark
from celpy import evaluation

from vapc.cel import registry
from vapc.cel.celpython.functions import functions
from vapc.cel.celpython.grammar import parse
from vapc.cel.celpython.interpreter import Interpreter, Names
from vapc.cel.celpython.quirks import server_quirk
from vapc.cel.checked import Checked
from vapc.cel.display import abbreviated
from vapc.cel.environment import Activation, Meter
from vapc.cel.errors import AbortError, DisagreementError, EvalError, UnsupportedError
from vapc.cel.native.program import NativeProgram
from vapc.cel.program import Program
from vapc.cel.syntax import room_to_recurse
from vapc.cel.values import Value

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
        self._functions = evaluation.Activation(functions=functions(release, checked.environment.patch_types))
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
            raise self._difference(outcome, expected)
        if isinstance(outcome, EvalError):
            # The server's wording often turns on the checked types, which cel-python does not have.
            raise expected
        return outcome

    def _difference(self, theirs: Value, ours: Value) -> UnsupportedError:
        if quirk := server_quirk(self.checked):
            return _unsupported(quirk)
        shown = [f'the error "{each}"' if isinstance(each, EvalError) else abbreviated(each) for each in (ours, theirs)]
        message = (
            f"the native engine gives {shown[0]} and cel-python gives {shown[1]} for {' '.join(self.source.split())}"
        )
        return DisagreementError(f"{message}; this is a bug in vapc, and `vapc test --live` gives the server's answer")

    def _interpret(self, activation: Activation) -> Value:
        names = Names(self._constants, activation)
        try:
            with room_to_recurse():
                return Interpreter(self._tree, self._functions, names, iter(range(MOST_STEPS))).evaluate()
        except evaluation.CELEvalError as error:
            raise EvalError(*error.args[:1]) from None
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


PROGRAM_TYPE = CelPythonProgram
