"""What a compiled policy can tell beyond the server's answer: each fault of a rule, and what its exceptions waived.

The annotation `vapc/faults` names, for each validation, a variable or an entry of one that lists its faults.
`vapc/exceptions` names maps that say, by each Exception's name, whether it covers the object, or which containers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from vapc.admission.activation import Activation, Variables
from vapc.admission.culprits import culprits, digest
from vapc.admission.evaluation import Evaluator
from vapc.admission.policies import Mutation, Policy, PolicyExpression, Validation
from vapc.cel import syntax
from vapc.cel.engine import Meter
from vapc.cel.errors import EvalError
from vapc.cel.values import Value

# A denial says what was found, and after a semicolon what the rule demands.
_FINDING = re.compile(r'(?:"(?:\\.|[^"\\])*"|[^;"])++(?=; )')


def faults_of(validation: Validation, message: str, evaluator: Evaluator, activation: Activation) -> Sequence[str]:
    """Those of a validation that has failed. A spec's do not depend on its own `message`."""
    if listed := _faults(validation, evaluator, _fresh_variables(evaluator, activation)):
        return listed
    is_plain = validation.expression.rule.name.startswith("validations[")
    is_computed = validation.message_expression and not is_plain
    if is_computed and (finding := _FINDING.match(message)):
        return [finding[0]]
    found = culprits(validation.expression, dict(evaluator.policy.variables), activation)
    if is_computed:  # A device rule's denial tells of its first fault only.
        return [f"{message} {digest(sorted(found))}"]
    return found or [message if is_plain else "fails"]


def waivers(evaluator: Evaluator, activation: Activation, mutation: Mutation | None = None) -> Iterator[str]:
    """The exceptions that cover a fault of the request, or hold `mutation` back. Two may do the same."""
    tables = _exception_tables(evaluator, _fresh_variables(evaluator, activation))
    covering = [str(name) for table in tables.values() for name, covered in table.items() if covered]

    def outcome(left_out: Sequence[str]) -> object:
        variables = _without(left_out, evaluator, activation)
        if mutation:
            patches = _result(mutation.expression, activation)
            return len(patches) if isinstance(patches, list) else None
        return [
            None if _result(each.expression, activation) is True else _faults(each, evaluator, variables)
            for each in evaluator.policy.validations
        ]

    without_any = outcome(covering) if covering else None
    return (name for name in covering if outcome([other for other in covering if other != name]) != without_any)


def exception_names(policy: Policy) -> Iterator[str]:
    """Those that are folded into the policy."""
    for name, expression in policy.variables:
        if name in policy.exceptions and isinstance(table := expression.program.checked.root, syntax.MapLiteral):
            yield from (str(key.value) for key, *_ in table.entries if isinstance(key, syntax.Literal))


def _without(left_out: Sequence[str], evaluator: Evaluator, activation: Activation) -> Variables:
    """Give the activation variables in which some exceptions cover nothing."""
    variables = _fresh_variables(evaluator, activation)
    for variable, table in _exception_tables(evaluator, variables).items():
        variables[variable] = {
            name: type(covered)() if name in left_out else covered for name, covered in table.items()
        }
    return variables


def _result(expression: PolicyExpression, activation: Activation) -> Value:
    with suppress(EvalError):
        return expression.program.evaluate(activation, Meter())
    return None


def _exception_tables(evaluator: Evaluator, variables: Variables) -> dict[str, dict[Any, Any]]:
    values = {name: _value(variables, name) for name in evaluator.policy.exceptions}
    return {name: value for name, value in values.items() if isinstance(value, dict)}


def _fresh_variables(evaluator: Evaluator, activation: Activation) -> Variables:
    """With a meter of their own, since a server evaluates none of this."""
    variables = activation["variables"] = Variables(evaluator.variables, activation, Meter())
    return variables


def _faults(validation: Validation, evaluator: Evaluator, variables: Variables) -> Sequence[str]:
    name, _, entry = evaluator.policy.fault_variables.get(validation, "").partition(".")
    value = _value(variables, name)
    return list(_texts(value.get(entry) if entry and isinstance(value, dict) else value))


def _value(variables: Variables, name: str) -> Value:
    with suppress(EvalError):
        return variables[name] if name in variables else None  # noqa: SIM401 (get() would not evaluate it)
    return None


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield from filter(None, dict.fromkeys(value.split("\n")))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
