"""One rule of a Policy, as checks on each of its targets."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vapc.cel.errors import CompileError
from vapc.lowering.context import Context
from vapc.lowering.controllers import controller_users
from vapc.lowering.fields.checks import CelRule, Check, Guard, Requirement
from vapc.lowering.fields.conditions import AnyOf, Comparison, Condition
from vapc.lowering.fields.expressions import Expression, Read
from vapc.lowering.fields.kinds import ANY_POD
from vapc.lowering.fields.paths import Field, resolve
from vapc.lowering.fields.reading import can_be_watched, read_comparison, read_field, reporting
from vapc.lowering.fields.targets import NotInTemplateError, Target
from vapc.lowering.fields.watches import Exceptions, appearances_of, changes_under, whole
from vapc.source import FieldPath
from vapc.spec import SpecError
from vapc.spec import policy as written

# Each names what it makes after the object that it makes it from, with a suffix.
_NAMING_CONTROLLERS = controller_users(
    *(f"{name}-controller" for name in ("cronjob", "daemon-set", "deployment", "job", "replicaset", "replication")),
    "statefulset-controller",
)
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
            checks = [replace(check, when=when, message=self._rule.message) for check in self._checks(target)]
        except NotInTemplateError:
            if not any(each.is_pod for each in self._targets):
                message = "this rule reads what only a Pod has, not a pod template"
                self._context.error("never-applies", message, self._at, "add Pod to match.kinds")
            return []
        return [replace(each, waived_for=_NAMING_CONTROLLERS) if self._limits_names(each) else each for each in checks]

    def _checks(self, target: Target) -> Iterator[Check]:
        rule, at = self._rule, self._at
        if expression := self._expression:
            demand = f"this must hold: {expression.source[:_LONGEST_QUOTED_CEL]}"
            reads = _outermost([field for read in expression.reads for field in _fields_read(read, target)])
            yield CelRule(name=self._name, origin=at, demand=demand, expression=expression, reads=reads)
        has_values = rule.any_of or rule.operators.keys() - {"immutable"}
        if has_values and (condition := self._condition(rule, at, target, required=True)):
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

    def _conditions(
        self, conditions: Sequence[written.Condition], at: FieldPath, target: Target, *, required: bool = False
    ) -> list[Condition]:
        read = [self._condition(each, (*at, index), target, required=required) for index, each in enumerate(conditions)]
        return [condition for condition in read if condition]

    def _condition(
        self, condition: written.Condition, at: FieldPath, target: Target, *, required: bool
    ) -> Condition | None:
        """A condition is `required` of the object, or else it says whether the rule applies."""
        if condition.any_of:
            alternatives = self._conditions(condition.any_of, (*at, "anyOf"), target, required=required)
            return AnyOf(alternatives) if alternatives else None
        field = read_field(self._context, target, str(condition.field), (*at, "field"))
        operators = {name: operand for name, operand in condition.operators.items() if name != "immutable"}
        comparison = field and read_comparison(self._context, field, operators, at, optional=condition.optional)
        if not comparison:
            return None
        return comparison._replace(set_later=required and target.is_set_later(comparison.field))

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
                _check_read(read, self._targets)
        return expression

    def _limits_names(self, check: Check) -> bool:
        """Whether the check could admit a Deployment's name and then refuse the longer one of its ReplicaSet."""
        is_only_on_names = {field.key for field in check.fields} == {("object", "metadata", "name")}
        if not is_only_on_names or ANY_POD not in self._match.kinds or self._match.selector:
            return False
        if isinstance(check, Requirement) and isinstance(check.condition, Comparison):
            operators = check.condition.operators
            has_fixed_end = any(not glob.endswith("*") for glob in operators.get("like", ()))
            return has_fixed_end or bool(operators.keys() & {"matches", "equals", "oneOf"})
        return not self._rule.cel or bool(re.search(r"\b(size|matches|endsWith)\(", self._rule.cel))


def _start_of(read: Read, target: Target) -> Field:
    if read.variable == "containers":
        return target.container if read.segments else target.container.parent
    return target.pod if read.variable == "pod" else target.object


def _resolve(read: Read, target: Target) -> Field:
    return resolve(_start_of(read, target), read.segments[read.variable == "containers" :])


def _check_read(read: Read, targets: Sequence[Target]) -> None:
    """Raises SpecError for a field that none of the kinds has."""
    errors = []
    for target in targets:
        try:
            _resolve(read, target)
        except SpecError as error:
            errors.append(error)
    # A computed key has no place in the source, and says nothing about the fields after it.
    if len(errors) == len(targets) and all(error.offset for error in errors):
        raise max(errors, key=lambda error: error.offset or 0)


def _fields_read(read: Read, target: Target) -> Iterator[Field]:
    """The field that holds all that `read` can reach, if this target has it."""
    segments = tuple(itertools.takewhile(lambda segment: segment.name is not None, read.segments))
    try:
        field = _resolve(read._replace(segments=segments), target)
    except SpecError:
        return
    if not (
        read.presence_only
        and len(segments) == len(read.segments)
        and field.shape.form == "struct"
        and not field.shape.optional
    ):
        yield field


def _outermost(fields: Sequence[Field]) -> list[Field]:
    by_key = {field.key: field for field in fields}
    return [field for key, field in by_key.items() if not any(key[:length] in by_key for length in range(len(key)))]
