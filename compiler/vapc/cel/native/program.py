"""Runs a generated function, and holds it to the cost limit."""

from __future__ import annotations

from vapc.cel.checked import Checked
from vapc.cel.environment import EXPRESSION_COST_LIMIT, Activation, Meter
from vapc.cel.errors import CostLimitError, EvalError
from vapc.cel.native.generator import generate
from vapc.cel.native.writer import Generated
from vapc.cel.program import Program
from vapc.cel.values import Value


class NativeProgram(Program):
    def __init__(self, checked: Checked) -> None:
        super().__init__(checked)
        self._run: Generated = self._generate_and_run

    def _generate_and_run(self, activation: Activation) -> tuple[Value, int]:
        self._run = generate(self.checked, self.checked.root)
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


PROGRAM_TYPE = NativeProgram
