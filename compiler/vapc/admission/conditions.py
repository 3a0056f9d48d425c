"""A policy's matchConditions."""

from __future__ import annotations

from vapc.admission.activation import Activation
from vapc.admission.enforcement import Findings
from vapc.admission.evaluation import Evaluator, StageError, error_text
from vapc.cel.errors import EvalError

# The last condition of some generated policies. It is false only where every rule holds, which is what reports say.
_SHORTCUT = "vapc/changed"


def meets_conditions(evaluator: Evaluator, binding: str, activation: Activation, findings: Findings) -> bool:
    """Raises StageError if one cannot be evaluated and none is false."""
    policy, results = evaluator.policy, evaluator.conditions(activation)
    errors = []
    for name, expression in policy.conditions if results else ():
        result = results.get(expression, True)
        if result is False:
            if name == _SHORTCUT:
                findings.matched[policy.name] = None
                for validation in policy.validations:
                    findings.outcome(validation.expression.rule, binding, "held")
            elif findings.trace:
                values = expression.program.explain(activation.at("conditions"))
                detail = f'"{name}" is false: {expression.rule.expression}'
                detail = " ".join("; ".join([detail, *(f"{text} is {value}" for text, value in values)]).split())
                findings.mismatch(policy.name, binding, "matchConditions", detail)
            return False
        if isinstance(result, EvalError):
            errors.append((expression, error_text(expression, result)))
    if errors:
        from vapc.kube.rbac import aggregate_errors

        raise StageError(errors[0][0], aggregate_errors([text for _, text in errors]))
    return True
