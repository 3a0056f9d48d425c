"""What the programs of both engines have in common."""

from __future__ import annotations

from vapc.cel.checked import Checked
from vapc.cel.environment import Activation, Meter
from vapc.cel.explanation import Observation, explain
from vapc.cel.values import Value


class Program:
    """An expression that the server accepts, ready to run."""

    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.source = checked.source
        self.result_type = checked.result_type

    def evaluate(self, activation: Activation, meter: Meter) -> Value:
        """Raises EvalError, or CostLimitError if this expression alone costs more than the limit."""
        raise NotImplementedError

    def explain(self, activation: Activation) -> list[Observation]:
        """The parts that made the result false or an error, with their values."""
        return explain(self.checked, activation)
