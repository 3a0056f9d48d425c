"""Runs one policy's CEL for one binding and one parameter."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from vapc.admission.activation import Activation, Variables
from vapc.admission.decision import Mismatch, Outcome, Rule, Violation
from vapc.admission.enforcement import Findings
from vapc.admission.policies import Binding, Expression, Policy, Validation
from vapc.admission.texts import byte_length, trim
from vapc.cel.engine import Meter, Observation
from vapc.cel.errors import EvalError
from vapc.cel.values import Value, type_of
from vapc.kube.rbac import aggregate_errors

BINDING_BUDGET = 10_000_000
CONDITIONS_BUDGET = 2_500_000
MAX_MESSAGE_BYTES = 5 * 1024

_OUT_OF_BUDGET = "validation failed due to running out of cost budget, no further validation rules will be run"


class _OutOfBudgetError(Exception):
    def __init__(self, expression: Expression) -> None:
        self.rule = expression.rule


class Validator:
    __slots__ = (
        "_annotations",
        "_conditions",
        "_messages",
        "_shares_variables",
        "_validations",
        "_variables",
        "policy",
    )

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._variables = {name: expression.program for name, expression in policy.variables}
        self._conditions = [expression for _, expression in policy.conditions]
        self._validations = [validation.expression for validation in policy.validations]
        self._messages = [each.message_expression for each in policy.validations if each.message_expression]
        self._annotations = [expression for _, expression in policy.annotations]
        self._shares_variables = not any("authorizer" in program.source for program in self._variables.values())

    def validate(self, binding: Binding, activation: Activation, findings: Findings) -> None:
        try:
            if self._conditions and not self._meets_conditions(binding, activation.at("conditions"), findings):
                return
            findings.matched[self.policy.name] = None
            meter = Meter()
            results = self._run(self._validations, activation, meter)
            messages = self._run_messages(activation, meter) if self._messages else {}
            values = self._run(self._annotations, activation.at("annotations"), Meter()) if self._annotations else ()
        except _OutOfBudgetError as error:
            self._fail_to_evaluate(error.rule, _OUT_OF_BUDGET, binding, findings)
            return
        for index, result in enumerate(results):
            if result is not True or messages is None or findings.trace:
                self._judge(index, result, messages, binding, activation, findings)
        for index, value in enumerate(values):
            self._annotate(index, value, binding, findings)

    def _run(
        self, expressions: Sequence[Expression], activation: Activation, meter: Meter, budget: int = BINDING_BUDGET
    ) -> list[Value]:
        """The value or the EvalError of each expression. One stage evaluates each variable at most once."""
        if self._variables:
            activation["variables"] = Variables(self._variables, activation, meter)
        return _evaluate(expressions, activation, meter, budget)

    def _meets_conditions(self, binding: Binding, activation: Activation, findings: Findings) -> bool:
        results = _evaluate(self._conditions, activation, Meter(), CONDITIONS_BUDGET)
        errors = []
        for (name, expression), result in zip(self.policy.conditions, results, strict=True):
            if result is False:
                if findings.trace:
                    detail = f'"{name}" is false: {" ".join(expression.rule.expression.split())}'
                    findings.trace.mismatches.append(
                        Mismatch(self.policy.name, binding.name, "matchConditions", detail)
                    )
                return False
            if isinstance(result, EvalError):
                errors.append((expression.rule, _error_text(expression, result)))
        if errors:
            self._fail_to_evaluate(errors[0][0], aggregate_errors([text for _, text in errors]), binding, findings)
        return not errors

    def _run_messages(self, validated: Activation, meter: Meter) -> dict[Expression, Value] | None:
        """Every messageExpression's result, or None if they use up the budget, which fails even rules that held.

        The server evaluates the variables again for this stage. That costs at most what the validations did, so
        their values are used again wherever the budget has room for it and the authorizer plays no part.
        """
        spent = meter.spent
        if self._shares_variables:
            with suppress(_OutOfBudgetError):
                results = _evaluate(self._messages, validated, meter, BINDING_BUDGET - spent)
                return dict(zip(self._messages, results, strict=True))
        try:
            results = self._run(self._messages, validated.at("messages"), Meter(), BINDING_BUDGET - spent)
        except _OutOfBudgetError:
            return None
        return dict(zip(self._messages, results, strict=True))

    def _judge(
        self,
        index: int,
        result: Value,
        messages: dict[Expression, Value] | None,
        binding: Binding,
        activation: Activation,
        findings: Findings,
    ) -> None:
        validation = self.policy.validations[index]
        expression, rule = validation.expression, validation.expression.rule
        values = self._explain(expression, activation) if findings.trace and result is not True else ()
        if isinstance(result, EvalError):
            self._fail_to_evaluate(rule, _error_text(expression, result), binding, findings, index, values)
        elif messages is None:
            self._fail_to_evaluate(rule, f"failed messageExpression: {_OUT_OF_BUDGET}", binding, findings, index)
        elif result is True:
            _trace(findings, rule, binding, "held")
        else:
            _trace(findings, rule, binding, "failed")
            computed = messages[validation.message_expression] if validation.message_expression else None
            message = _message(validation, computed)
            findings.fail(
                Violation(rule, binding.name, binding.actions, message, validation.reason, False, values), index
            )

    def _explain(self, expression: Expression, activation: Activation) -> list[Observation]:
        """A variable that is false, or true under a `!`, says little: its own parts follow it."""
        activation["variables"] = Variables(self._variables, activation, Meter())
        observations, opened = expression.program.explain(activation), set()
        for text, value in observations:  # The list grows, so variables that variables read are opened too.
            name = text.removeprefix("variables.")
            if text != name and name in self._variables and name not in opened and value in ("false", "true"):
                opened.add(name)
                observations += [each for each in self._variables[name].explain(activation) if each not in observations]
        return observations

    def _annotate(self, index: int, value: Value, binding: Binding, findings: Findings) -> None:
        key, expression = self.policy.annotations[index]
        if isinstance(value, str):
            findings.annotate(f"{self.policy.name}/{key}", trim(value))
        elif value is not None:
            text = _error_text(expression, value) if isinstance(value, EvalError) else _wrong_type(expression, value)
            _trace(findings, expression.rule, binding, "error", text)
            if self.policy.fails_closed:
                findings.deny(expression.rule, binding.name, text)

    def _fail_to_evaluate(
        self,
        rule: Rule,
        text: str,
        binding: Binding,
        findings: Findings,
        index: int = 0,
        values: Sequence[Observation] = (),
    ) -> None:
        findings.matched[self.policy.name] = None
        _trace(findings, rule, binding, "error", text)
        if self.policy.fails_closed:
            findings.fail(Violation(rule, binding.name, binding.actions, text, is_error=True, values=values), index)


def _evaluate(expressions: Sequence[Expression], activation: Activation, meter: Meter, budget: int) -> list[Value]:
    results = []
    for expression in expressions:
        try:
            results.append(expression.program.evaluate(activation, meter))
        except EvalError as error:
            results.append(error)
        if meter.spent > budget:
            raise _OutOfBudgetError(expression)
    return results


def _message(validation: Validation, computed: Value) -> str:
    if isinstance(computed, str):
        text = trim(computed)
        if text and "\n" not in text and byte_length(text) <= MAX_MESSAGE_BYTES:
            return text
    return trim(validation.message) or f"failed expression: {trim(validation.expression.rule.expression)}"


def _error_text(expression: Expression, error: EvalError) -> str:
    return f"expression '{expression.rule.expression}' resulted in error: {error}"


def _wrong_type(expression: Expression, value: Value) -> str:
    return (
        f"valueExpression '{expression.rule.expression}' resulted in unsupported return type: {type_of(value).name}. "
        "Return type must be either string or null."
    )


def _trace(
    findings: Findings, rule: Rule, binding: Binding, result: Literal["held", "failed", "error"], error: str = ""
) -> None:
    if findings.trace:
        findings.trace.outcomes.append(Outcome(rule, binding.name, result, error))
