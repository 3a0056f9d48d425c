"""What a compiled policy can tell beyond the server's answer: each fault of a rule, and what its exceptions waived.

The annotation `vapc/faults` names, for each validation, a variable that lists its faults. `vapc/exceptions` has
`NAME=VARIABLE` for each Exception in the policy, where the variable says whether it covers the request.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from vapc.admission.activation import Activation, Variables
from vapc.admission.evaluation import Evaluator
from vapc.admission.policies import Validation
from vapc.cel.engine import Meter
from vapc.cel.errors import EvalError
from vapc.cel.values import Value


def faults_of(validation: Validation, evaluator: Evaluator, activation: Activation) -> Sequence[str]:
    """Those of a validation that has failed. Empty if the policy does not tell them."""
    return _faults(validation, evaluator, _fresh_variables(evaluator, activation))


def waivers(evaluator: Evaluator, activation: Activation) -> Iterator[str]:
    """The exceptions that cover a fault of the request. Of two that cover the same fault, both count."""
    exceptions, variables = evaluator.policy.exceptions, _fresh_variables(evaluator, activation)
    covering = [name for name, variable in exceptions.items() if _value(variables, variable) is True]
    without_any = _failures(evaluator, activation, covering) if covering else None
    for name in covering:
        if _failures(evaluator, activation, [other for other in covering if other != name]) != without_any:
            yield name


def _failures(evaluator: Evaluator, activation: Activation, left_out: Sequence[str]) -> list[Sequence[str] | None]:
    """For each validation its faults, or None if it holds, as if some exceptions did not exist."""
    variables = _fresh_variables(evaluator, activation)
    for name in left_out:
        variables[evaluator.policy.exceptions[name]] = False
    found: list[Sequence[str] | None] = []
    for validation in evaluator.policy.validations:
        holds = False
        with suppress(EvalError):
            holds = validation.expression.program.evaluate(activation, Meter()) is True
        found.append(None if holds else _faults(validation, evaluator, variables))
    return found


def _fresh_variables(evaluator: Evaluator, activation: Activation) -> Variables:
    """With a meter of their own, since a server evaluates none of this."""
    variables = activation["variables"] = Variables(evaluator.variables, activation, Meter())
    return variables


def _faults(validation: Validation, evaluator: Evaluator, variables: Variables) -> Sequence[str]:
    return list(_texts(_value(variables, evaluator.policy.fault_variables.get(validation, ""))))


def _value(variables: Variables, name: str) -> Value:
    with suppress(EvalError):
        return variables[name] if name in variables else None  # noqa: SIM401 (get() would not evaluate it)
    return None


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
