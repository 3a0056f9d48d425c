"""Evaluates a policy's expressions within the server's cost budgets.

The server evaluates a policy's variables anew for each binding, and again for its messages. The values are the same
each time, so the repetition shows only in the cost. A cheap request therefore evaluates each variable once, even for
several policies that define it alike. A request that comes near a budget is evaluated again, exactly as on the server.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from vapc.admission.activation import BINDING_BUDGET, Activation, Variables
from vapc.admission.policies import Policy, PolicyExpression
from vapc.cel.engine import Meter, Observation, Program
from vapc.cel.errors import EvalError
from vapc.cel.values import Value

CONDITIONS_BUDGET = 2_500_000
# One binding pays at most twice for what the whole request has evaluated.
_SHARING_LIMIT = BINDING_BUDGET // 2
_MORE_THAN_A_NAME = re.compile(r"\bvariables\b(?!\.\??\w+\b(?!\s*[(/]))")

Results = dict[PolicyExpression | None, Value]
"""The value or the EvalError of each expression, but for those that are true."""


class StageError(Exception):
    """A stage of a policy gave no result. `str()` is the server's text."""

    def __init__(self, expression: PolicyExpression, text: str) -> None:
        super().__init__(text)
        self.rule = expression.rule


class OutOfBudgetError(StageError):
    def __init__(self, expression: PolicyExpression) -> None:
        text = "validation failed due to running out of cost budget, no further validation rules will be run"
        super().__init__(expression, text)


def error_text(expression: PolicyExpression, error: EvalError) -> str:
    return f"expression '{expression.rule.expression}' resulted in error: {error}"


class Evaluator:
    """Runs each stage of one policy. A stage that spends its budget raises OutOfBudgetError."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        # The server takes `__word__` in a name for an escape, and then finds no such variable.
        self.variables = {name: each.program for name, each in policy.variables if not re.search("__[^_]+__", name)}
        self.pool: dict[str, Program] | None = None
        """The variables of this policy and of those that it shares their values with."""
        self._validations = [validation.expression for validation in policy.validations]
        self._messages = [each.message_expression for each in policy.validations if each.message_expression]
        self.message_set = frozenset(self._messages)
        self._both = [*self._validations, *self._messages]
        # A message has no authorizer, so such a variable has a value for a validation and fails for a message.
        self._varies = any("authorizer" in program.source for program in self.variables.values())

    def conditions(self, activation: Activation) -> Results:
        expressions = [expression for _, expression in self.policy.conditions]
        return _evaluate(expressions, activation.at("conditions"), Meter(), CONDITIONS_BUDGET)

    def annotations(self, activation: Activation) -> Results:
        expressions = [expression for _, expression in self.policy.annotations]
        return self._afresh(expressions, activation.at("annotations"), Meter(), BINDING_BUDGET)

    def mutation(self, expression: PolicyExpression, activation: Activation) -> Value:
        """Each has a budget of its own, and variables that see the object as it is now. Raises StageError."""
        value = self._afresh((expression,), activation, Meter(), BINDING_BUDGET).get(expression, True)
        if isinstance(value, EvalError):
            raise StageError(expression, error_text(expression, value))
        return value

    def validations(self, activation: Activation) -> Results:
        """And their messages. If those use up the budget, the OutOfBudgetError is not raised, but under None."""
        meter = activation.meter
        if not self._varies and meter.spent <= _SHARING_LIMIT:
            if self.pool is not None:
                activation.share_variables(self.pool)
            elif self.policy.variables:
                activation["variables"] = Variables(self.variables, activation, meter)
            try:
                return _evaluate(self._both, activation, meter, _SHARING_LIMIT)
            except OutOfBudgetError:
                pass
        meter = Meter()
        results = self._afresh(self._validations, activation, meter, BINDING_BUDGET)
        try:
            return results | self._afresh(self._messages, activation.at("messages"), meter, BINDING_BUDGET)
        except OutOfBudgetError as error:
            return results | {None: error}

    def explain(self, expression: PolicyExpression, activation: Activation) -> list[Observation]:
        """A variable that is false, or true under a `!`, says little: its own parts follow it."""
        activation["variables"] = Variables(self.variables, activation, Meter())
        observations = expression.program.explain(activation)
        for text, value in observations:  # The list grows, so the variables that variables read are opened too.
            name = text.removeprefix("variables.")
            if name != text and name in self.variables and value in ("false", "true"):
                observations += [each for each in self.variables[name].explain(activation) if each not in observations]
        return observations

    def _afresh(
        self, expressions: Sequence[PolicyExpression], activation: Activation, meter: Meter, budget: int
    ) -> Results:
        activation["variables"] = Variables(self.variables, activation, meter)
        return _evaluate(expressions, activation, meter, budget)


@lru_cache(maxsize=16)
def evaluators_of(policies: tuple[Policy, ...]) -> Sequence[Evaluator]:
    evaluators = [Evaluator(policy) for policy in policies]
    _pool_variables(evaluators)
    return evaluators


def _pool_variables(evaluators: Iterable[Evaluator]) -> None:
    """Let policies share their variables' values wherever no name has two definitions."""
    pools: list[dict[str, Program]] = []
    for evaluator in evaluators:
        own = evaluator.variables
        if (
            not own
            or evaluator.policy.param_kind
            or evaluator.policy.is_mutating
            or not _reads_variables_by_name(evaluator.policy)
        ):
            continue
        for pool in pools:
            if all(_is_alike(pool.get(name, program), program) for name, program in own.items()):
                break
        else:
            pools.append(pool := {})
        pool |= own
        evaluator.pool = pool


def _is_alike(one: Program, other: Program) -> bool:
    return (one.source, one.result_type) == (other.source, other.result_type)


def _reads_variables_by_name(policy: Policy) -> bool:
    """Otherwise, as with `dyn(variables)`, it could see the other variables of a pool."""
    return not any(_MORE_THAN_A_NAME.search(each.rule.expression) for each in policy.expressions())


def _evaluate(expressions: Sequence[PolicyExpression], activation: Activation, meter: Meter, budget: int) -> Results:
    results: Results = {}
    for expression in expressions:
        try:
            if (value := expression.program.evaluate(activation, meter)) is not True:
                results[expression] = value
        except EvalError as error:
            results[expression] = error
        if meter.spent > budget:
            raise OutOfBudgetError(expression)
    return results
