"""Runs a generated function, and holds it to the cost limit."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

from vapc.cel.checked import Checked
from vapc.cel.checker import check
from vapc.cel.environment import EXPRESSION_COST_LIMIT, Activation, Environment, Meter
from vapc.cel.errors import CostLimitError, EvalError
from vapc.cel.native.generator import generate
from vapc.cel.native.writer import Code, Generated
from vapc.cel.program import Program
from vapc.cel.types import Type
from vapc.cel.values import Value


class NativeProgram(Program):
    def __init__(self, checked: Checked) -> None:
        super().__init__(checked)
        self._run: Generated = self._load_and_run

    def for_later_runs(self) -> Callable[[str, Environment], Program]:
        """What gives this program again, for the same source and environment. It can be pickled."""
        return partial(_StoredProgram, self.result_type, self._code())

    def _code(self) -> Code:
        return generate(self.checked, self.checked.root)

    def _load_and_run(self, activation: Activation) -> tuple[Value, int]:
        self._run = self._code().load()
        return self._run(activation)

    def evaluate(self, activation: Activation, meter: Meter) -> Value:
        run = self._run
        try:
            value, cost = run(activation)
        except CostLimitError as error:
            meter.spent += error.cost
            raise
        meter.spent += cost
        if cost > EXPRESSION_COST_LIMIT:
            raise CostLimitError(cost)
        if isinstance(value, EvalError):
            raise value.with_traceback(None)
        return value


class _StoredProgram(NativeProgram):
    """An earlier run has checked the expression, so this one does that only if its tree is asked for."""

    def __init__(self, result_type: Type, code: Code, source: str, environment: Environment) -> None:
        self.source, self.result_type, self._stored_code, self._environment = source, result_type, code, environment
        self._run = self._load_and_run

    @cached_property
    def checked(self) -> Checked:  # type: ignore[override]
        return check(self.source, self._environment)

    def _code(self) -> Code:
        return self._stored_code


PROGRAM_TYPE = NativeProgram
