"""One rule of a Policy, as checks on each of its targets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vapc.cel.errors import CompileError
from vapc.lowering.context import Context
from vapc.lowering.fields.cel_fields import check_read, fields_read, unguarded_reads
from vapc.lowering.fields.checks import CelRule, Check, Guard, Requirement
from vapc.lowering.fields.conditions import AnyOf, Comparison, Condition
from vapc.lowering.fields.expressions import Expression
from vapc.lowering.fields.kinds import ANY_POD
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.reading import can_be_watched, read_comparison, read_field, reporting
from vapc.lowering.fields.targets import NotInTemplateError, Target
from vapc.lowering.fields.watches import Exceptions, appearances_of, changes_under, whole
from vapc.source import FieldPath
from vapc.spec import policy as written

_LONGEST_QUOTED_CEL = 400


class RuleReader:
    """Reports the rule's mistakes to the context. Checks made from a rule with a mistake are incomplete."""

    def __init__(
        self, context: Context[written.Policy], rule: written.Rule, name: str, at: FieldPath, targets: Sequence[Target]
    ) -> None:
        self._context, self._rule, self._name, self._at, self._targets = context, rule, name, at, targets
        self._match = context.model.spec.match
        self._expression = self._read_expression(rule.cel) if rule.cel and targets else None
        if rule.immutable and "UPDATE" not in self._match.operations:
            context.error(
                "never-applies", "immutable is about UPDATE, which match.operations leaves out", (*at, "immutable")
            )

    def checks_for(self, target: Target) -> list[Check]:
        try:
            when = self._conditions(self._rule.when, (*self._at, "when"), target)
            message = (self._rule.message or "").strip() or None
            checks = [replace(check, when=when, message=message) for check in self._checks(target)]
        except NotInTemplateError:
            if not any(each.is_pod for each in self._targets):
                message = "this rule reads what only a Pod has, not a pod template"
                self._context.error("never-applies", message, self._at, "add Pod to match.kinds")
            return []
        if any(map(self._limits_names, checks)):
            message = "controllers add a suffix to a name, so this can admit a Deployment and then refuse its pods"
            hint = "put it in a Policy for the kinds that people create, such as Deployment, in place of AnyPod"
            self._context.warn("generated-names", message, self._at, hint)
        return checks

    def _checks(self, target: Target) -> Iterator[Check]:
        rule, at = self._rule, self._at
        if expression := self._expression:
            demand = f"this must hold: {expression.source[:_LONGEST_QUOTED_CEL]}"
            reads, risks = fields_read(expression, target), unguarded_reads(expression, target)
            yield CelRule(name=self._name, origin=at, demand=demand, expression=expression, reads=reads, risks=risks)
        has_values = rule.any_of or rule.operators.keys() - {"immutable"}
        if has_values and (condition := self._condition(rule, at, target)):
            self._warn_if_cleared(condition, target)
            yield Requirement(name=self._name, origin=at, demand=condition.demand(), condition=condition)
        if rule.immutable and rule.field:
            field = read_field(self._context, target, rule.field, (*at, "field"))
            if field and can_be_watched(self._context, field, (*at, "field")):
                yield self._guard(field, f"{self._name}-immutable" if has_values else self._name)

    def _guard(self, field: Field, name: str) -> Guard:
        optional = self._rule.optional
        watched = field if optional or self._rule.when else whole(field)
        watches = [*(() if optional else appearances_of(watched, Exceptions())), *changes_under(watched, Exceptions())]
        demand = f"{field} is immutable"
        return Guard(name=name, origin=self._at, demand=demand, field=watched, watches=watches, optional=optional)

    def _conditions(self, conditions: Sequence[written.Condition], at: FieldPath, target: Target) -> list[Condition]:
        read = [self._condition(each, (*at, index), target) for index, each in enumerate(conditions)]
        return [condition for condition in read if condition]

    def _condition(self, condition: written.Condition, at: FieldPath, target: Target) -> Condition | None:
        if condition.any_of:
            alternatives = self._conditions(condition.any_of, (*at, "anyOf"), target)
            return AnyOf([each for one in alternatives for each in one.comparisons]) if alternatives else None
        field = read_field(self._context, target, str(condition.field), (*at, "field"))
        operators = {name: operand for name, operand in condition.operators.items() if name != "immutable"}
        return field and read_comparison(self._context, field, operators, at, optional=condition.optional)

    def _warn_if_cleared(self, condition: Condition, target: Target) -> None:
        needed = [each.field for each in condition.comparisons if not (each.holds_if_absent or each.field.loops)]
        is_hopeless = needed == condition.fields and all(map(target.is_set_later, needed))
        if is_hopeless and "CREATE" in self._match.operations:
            message = f"a new object has no {needed[0]} yet, and an absent field fails, so this refuses each CREATE"
            self._context.warn(
                "set-later", message, self._at, "add optional: true, or set match.operations to [UPDATE]"
            )

    def _read_expression(self, source: str) -> Expression | None:
        at = (*self._at, "cel")
        try:
            expression = Expression(
                source, self._context.release, has_pod=all(each.pod_paths for each in self._targets)
            )
        except CompileError as error:
            for message, offset, length, hint in error.problems:
                hint = "write containers.all(container, ...)" if "reference to 'container'" in message else hint
                self._context.error("invalid-cel", message, at, hint, offset=offset, length=length)
            return None
        for read in expression.reads:
            with reporting(self._context, at):
                if lack := check_read(read, expression, self._targets):
                    self._context.warn("not-in-every-kind", str(lack), at, lack.hint)
        return expression

    def _limits_names(self, check: Check) -> bool:
        """Whether the check could admit a Deployment's name and then refuse the longer one of its ReplicaSet."""
        is_only_on_names = {field.key for field in check.fields} == {("object", "metadata", "name")}
        if not is_only_on_names or ANY_POD not in self._match.kinds:
            return False
        if isinstance(check, Requirement):
            return all(_fixes_end(each) for each in check.condition.comparisons)
        return bool(re.search(r"\bsize\(", self._rule.cel or ""))


def _fixes_end(comparison: Comparison) -> bool:
    operators = comparison.operators
    patterns = [*operators.get("like", ()), operators.get("matches", "*").rstrip("$")]
    return "equals" in operators or "oneOf" in operators or not all(each.endswith(("*", "+")) for each in patterns)
