"""Judges what a policy's expressions say of a request, under one binding and one parameter."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.admission.activation import Activation
from vapc.admission.conditions import meets_conditions
from vapc.admission.decision import Rule, Violation
from vapc.admission.enforcement import Findings
from vapc.admission.evaluation import Evaluator, Results, StageError, error_text
from vapc.admission.faults import faults_of, waivers
from vapc.admission.policies import Binding, PolicyExpression, Validation
from vapc.admission.texts import byte_length, trim
from vapc.cel.errors import EvalError
from vapc.cel.values import Value, type_of

MAX_MESSAGE_BYTES = 5 * 1024


class Validator:
    """A policy under one of its bindings."""

    __slots__ = ("_binding", "_evaluator", "_policy")

    def __init__(self, evaluator: Evaluator, binding: Binding) -> None:
        self._evaluator, self._policy, self._binding = evaluator, evaluator.policy, binding

    def validate(self, activation: Activation, findings: Findings) -> None:
        policy = self._policy
        try:
            if policy.conditions and not meets_conditions(self._evaluator, self._binding.name, activation, findings):
                return
            results = self._evaluator.validations(activation)
            values = self._evaluator.annotations(activation) if policy.annotations else None
        except StageError as error:
            self._fail_to_evaluate(error.rule, str(error), findings)
            return
        findings.matched[policy.name] = None
        if findings.trace or not results.keys() <= self._evaluator.message_set:
            self._judge(results, activation, findings)
        if values is not None:
            self._annotate(values, findings)
        if policy.exceptions and findings.inquiry.waivers:
            findings.waived += tuple(waivers(self._evaluator, activation))

    def _judge(self, results: Results, activation: Activation, findings: Findings) -> None:
        binding = self._binding
        for index, validation in enumerate(self._policy.validations):
            expression, rule = validation.expression, validation.expression.rule
            result = results.get(expression, True)
            values = self._evaluator.explain(expression, activation) if findings.trace and result is not True else ()
            if isinstance(result, EvalError):
                self._fail_to_evaluate(rule, error_text(expression, result), findings, index, values)
            elif None in results:
                self._fail_to_evaluate(rule, f"failed messageExpression: {results[None]}", findings, index)
            elif result is True:
                findings.outcome(rule, binding.name, "held")
            else:
                findings.outcome(rule, binding.name, "failed")
                message = _message(validation, results.get(validation.message_expression))
                violation = Violation(rule, binding.name, binding.actions, message, validation.reason, values=values)
                if findings.inquiry.faults:
                    violation = violation._replace(faults=faults_of(validation, message, self._evaluator, activation))
                findings.fail(violation, index)

    def _annotate(self, values: Results, findings: Findings) -> None:
        for key, expression in self._policy.annotations:
            value = values.get(expression, True)
            if isinstance(value, str):
                findings.annotate(f"{self._policy.name}/{key}", trim(value))
            elif value is not None:
                text = error_text(expression, value) if isinstance(value, EvalError) else _wrong_type(expression, value)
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


def _message(validation: Validation, computed: Value) -> str:
    if isinstance(computed, str):
        text = trim(computed)
        if text and "\n" not in text and byte_length(text) <= MAX_MESSAGE_BYTES:
            return text
    return trim(validation.message) or f"failed expression: {trim(validation.expression.rule.expression)}"


def _wrong_type(expression: PolicyExpression, value: Value) -> str:
    return (
        f"valueExpression '{expression.rule.expression}' resulted in unsupported return type: {type_of(value).name}. "
        "Return type must be either string or null."
    )
