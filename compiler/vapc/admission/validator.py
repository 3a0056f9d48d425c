"""Judges what a policy's expressions say of a request, under one binding and one parameter."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.admission.activation import Activation
from vapc.admission.decision import Rule, Violation
from vapc.admission.enforcement import Findings
from vapc.admission.evaluation import Evaluator, OutOfBudgetError
from vapc.admission.policies import Binding, Expression, Validation
from vapc.admission.texts import byte_length, trim
from vapc.cel.errors import EvalError
from vapc.cel.values import Value, type_of
from vapc.kube.rbac import aggregate_errors

MAX_MESSAGE_BYTES = 5 * 1024


class Validator:
    """A policy under one of its bindings."""

    __slots__ = ("_binding", "_evaluator", "_policy")

    def __init__(self, evaluator: Evaluator, binding: Binding) -> None:
        self._evaluator, self._policy, self._binding = evaluator, evaluator.policy, binding

    def validate(self, activation: Activation, findings: Findings) -> None:
        policy = self._policy
        try:
            if policy.conditions and not self._meets_conditions(activation, findings):
                return
            results = self._evaluator.validations(activation)
            values = self._evaluator.annotations(activation) if policy.annotations else ()
        except OutOfBudgetError as error:
            self._fail_to_evaluate(error.rule, str(error), findings)
            return
        findings.matched[policy.name] = None
        if findings.trace or not _all_hold(results, len(policy.validations)):
            self._judge(results, activation, findings)
        if values:
            self._annotate(values, findings)

    def _meets_conditions(self, activation: Activation, findings: Findings) -> bool:
        errors = []
        for (name, expression), result in zip(
            self._policy.conditions, self._evaluator.conditions(activation), strict=True
        ):
            if result is False:
                if findings.trace:
                    detail = f'"{name}" is false: {" ".join(expression.rule.expression.split())}'
                    findings.mismatch(self._policy.name, self._binding.name, "matchConditions", detail)
                return False
            if isinstance(result, EvalError):
                errors.append((expression.rule, _error_text(expression, result)))
        if errors:
            self._fail_to_evaluate(errors[0][0], aggregate_errors([text for _, text in errors]), findings)
        return not errors

    def _judge(self, results: Sequence[Value], activation: Activation, findings: Findings) -> None:
        binding, validations = self._binding, self._policy.validations
        messages = iter(results[len(validations) :])
        for index, validation in enumerate(validations):
            expression, rule, result = validation.expression, validation.expression.rule, results[index]
            computed = next(messages, None) if validation.message_expression else None
            values = self._evaluator.explain(expression, activation) if findings.trace and result is not True else ()
            if isinstance(result, EvalError):
                self._fail_to_evaluate(rule, _error_text(expression, result), findings, index, values)
            elif isinstance(results[-1], OutOfBudgetError):
                self._fail_to_evaluate(rule, f"failed messageExpression: {results[-1]}", findings, index)
            elif result is True:
                findings.outcome(rule, binding.name, "held")
            else:
                findings.outcome(rule, binding.name, "failed")
                message = _message(validation, computed)
                violation = Violation(rule, binding.name, binding.actions, message, validation.reason, values=values)
                findings.fail(violation, index)

    def _annotate(self, values: Sequence[Value], findings: Findings) -> None:
        for (key, expression), value in zip(self._policy.annotations, values, strict=True):
            if isinstance(value, str):
                findings.annotate(f"{self._policy.name}/{key}", trim(value))
            elif value is not None:
                text = (
                    _error_text(expression, value) if isinstance(value, EvalError) else _wrong_type(expression, value)
                )
                findings.outcome(expression.rule, self._binding.name, "error", text)
                if self._policy.fails_closed:
                    findings.deny(expression.rule, self._binding.name, text)

    def _fail_to_evaluate(
        self, rule: Rule, text: str, findings: Findings, index: int = 0, values: Sequence[tuple[str, str]] = ()
    ) -> None:
        binding = self._binding
        findings.matched[self._policy.name] = None
        findings.outcome(rule, binding.name, "error", text)
        if self._policy.fails_closed:
            findings.fail(Violation(rule, binding.name, binding.actions, text, is_error=True, values=values), index)


def _all_hold(results: Sequence[Value], count: int) -> bool:
    for index in range(count):
        if results[index] is not True:
            return False
    return len(results) == count or not isinstance(results[-1], OutOfBudgetError)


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
