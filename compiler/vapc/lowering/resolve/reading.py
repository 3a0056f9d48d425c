"""Reads the kinds, paths and conditions of a spec against the schemas, and reports each mistake where it stands."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from vapc.cel.registry import functions
from vapc.lowering.context import Context
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.shapes import Shape
from vapc.lowering.operators import OPERATORS, check_fit, operands
from vapc.lowering.resolve.false_comparisons import contradictions, literal_wildcards, misreadings
from vapc.lowering.resolve.kinds import Versions, choose_versions
from vapc.lowering.resolve.targets import Target
from vapc.lowering.resolve.user_cel import read_cel
from vapc.lowering.rules import Comparison, Condition, Group, Reference
from vapc.releases import first_release
from vapc.source import FieldPath
from vapc.spec import Spec, SpecError
from vapc.spec import policy as written
from vapc.spec.paths import parse_path

_KEYS = re.compile(r"keys\(\s*(.+?)\s*\)")
# Each doubles the CEL, which has to follow it both as a list and as a map.
_MOST_UNTYPED_LOOPS = 6


@contextlib.contextmanager
def reporting(context: Context[Spec], at: FieldPath) -> Iterator[None]:
    """Record a SpecError as a mistake in the value at `at`, and go on after the block."""
    try:
        yield
    except SpecError as error:
        context.error(error.code, str(error), (*at, *error.path), error.hint, offset=error.offset, length=error.length)


def read_kind(context: Context[Spec], name: str, at: FieldPath, paths: Sequence[str] | None) -> Versions | None:
    """The versions in which to read `paths`, or None after a mistake."""
    with reporting(context, at):
        versions = choose_versions(name, context.catalogs, paths)
        if not (first := versions.resources[0]).served_by_default:
            message = f"Kubernetes {context.release} serves {first.api_version} only where it is enabled"
            context.warn("not-served", message, at, "a server that does not serve it matches nothing to this policy")
        return versions
    return None


def plain_path(text: str) -> str:
    """Without `keys()` around it."""
    return keys[1] if (keys := _KEYS.fullmatch(text)) else text


def read_field(context: Context[Spec], target: Target, text: str, at: FieldPath) -> Field | None:
    """Raises NotInTemplateError."""
    with reporting(context, at):
        path = plain_path(text)
        try:
            field = target.field(parse_path(path))
        except SpecError as error:
            error.offset = error.offset if error.offset is None else error.offset + text.index(path)
            raise
        if sum(loop.parent.shape.form == "any" for loop in field.loops) > _MOST_UNTYPED_LOOPS:
            message = f"a path may have at most {_MOST_UNTYPED_LOOPS} [*] where the schema gives no type"
            raise SpecError(message, code="invalid-path")
        if target.is_pod and field.names == ("spec", "nodeName"):
            message = "this holds for the pod's author; the scheduler sets nodeName through pods/binding, unchecked"
            context.warn("binding", message, at, "to keep pods off nodes, use taints, or rules on nodeSelector")
        return field if path == text else _keys_of(field, target)
    return None


def _keys_of(field: Field, target: Target) -> Field:
    is_glob = field.is_each and field.steps[-1].glob
    if not is_glob and field.shape.form not in ("map", "any"):
        raise SpecError(
            f"{field} is {field.shape.noun}, so it has no keys", hint="keys() is for a map", code="wrong-type"
        )
    text: Shape = target.request.child("name").shape
    return replace(field if is_glob else field.child(None), key_shape=text)


def can_be_watched(context: Context[Spec], field: Field, at: FieldPath) -> bool:
    """Whether a change to the field can be found. If not, that is recorded as a mistake."""
    if field.root == "namespaceObject":
        message = "a request cannot change its own namespace's fields"
        context.error("never-applies", message, at, "write a rule for the kind Namespace")
        return False
    if field.root == "deviceRequest":
        context.error("never-applies", "the server lets nobody change a claim's requests", at, "remove it")
        return False
    for mistake in literal_wildcards(field):
        context.warn(mistake.code, str(mistake), at, "name each entry, or write [*] for them all")
    if untyped := [loop.parent for loop in field.loops if loop.parent.shape.form == "any"]:
        message = f"the schema does not say whether {untyped[0]} is a list or a map, so its items cannot be paired"
        context.error("untyped-items", message, at, f"name {untyped[0]} as a whole")
    return not untyped


class ConditionReader:
    """Reads conditions for `target`, which is one of the spec's `targets`. Its methods raise NotInTemplateError."""

    def __init__(
        self, context: Context[Spec], target: Target, targets: Sequence[Target], operations: Sequence[str]
    ) -> None:
        self._context, self._target, self._targets, self._operations = context, target, targets, operations

    def conditions(self, conditions: Sequence[written.Condition], at: FieldPath) -> list[Condition]:
        """Without those that have a mistake."""
        read = [self.condition(each, (*at, index)) for index, each in enumerate(conditions)]
        return [condition for condition in read if condition]

    def condition(self, condition: written.Condition, at: FieldPath) -> Condition | None:
        if condition.cel:
            has_container = not isinstance(condition, written.Rule) or bool(condition.each)
            is_of_each = isinstance(condition, written.Rule) and bool(condition.each)
            where = (self._target, self._targets, self._operations)
            return read_cel(
                self._context, condition.cel, (*at, "cel"), *where, has_container=has_container, is_of_each=is_of_each
            )
        if not condition.field:
            is_any = bool(condition.any_of)
            read = self.conditions(condition.any_of or condition.all_of or (), (*at, "anyOf" if is_any else "allOf"))
            read = [_as_part(each) for each in read] if not (is_any or isinstance(condition, written.Rule)) else read
            parts = [
                each
                for one in read
                for each in (one.parts if isinstance(one, Group) and one.is_any == is_any else [one])
            ]
            return Group(parts, is_any) if parts else None
        field = self.field(condition.field, (*at, "field"))
        if field and (condition.some or condition.every):
            field = self._with_own_loop(field, (*at, "some" if condition.some else "every"))
        operators = {name: operand for name, operand in condition.operators.items() if name != "immutable"}
        return (
            self.comparison(field, operators, at, optional=condition.optional, some=condition.some) if field else None
        )

    def field(self, path: str, at: FieldPath) -> Field | None:
        field = read_field(self._context, self._target, path, at)
        if (
            field
            and field.root == "namespaceObject"
            and not any(each.resources[0].namespaced for each in self._targets)
        ):
            message = f"{self._target.resources[0].kind} is in no namespace, so there is no namespaceObject"
            self._context.error("never-applies", message, at, "for a Namespace's own fields, leave namespaceObject out")
            return None
        return field

    def _with_own_loop(self, field: Field, at: FieldPath) -> Field | None:
        if not field.loops:
            self._context.error("invalid-value", f"{field} has no [*] for {at[-1]} to be about", at, "remove it")
            return None
        last = len(field.loops[-1].steps) - 1
        # Each way to meet each request is one list to whoever writes `deviceRequest`.
        for position in (0, 1) if field.root == "deviceRequest" and last == 1 else [last]:
            field = field.with_step(position, field.steps[position]._replace(owner=at))
        return field

    def comparison(
        self, field: Field, given: Mapping[str, Any], at: FieldPath, *, optional: bool, some: bool = False
    ) -> Comparison | None:
        """`at` leads to the mapping that holds the operators."""
        checked = {}
        for name, operand in given.items():
            with reporting(self._context, (*at, name)):
                check_fit(field, name)
                if name == "within" and (first := first_release(lambda each: "isCIDR" in functions(each))):
                    self._context.require_release(first, name, (*at, name))
                if not isinstance(operand, written.FieldOperand):
                    checked[name] = OPERATORS[name].read(field, operand)
                elif reference := self._reference(field, name, operand, (*at, name)):
                    checked[name] = reference
        if len(checked) < len(given):
            return None
        stored = {name: self._stored(field, name, operand) for name, operand in checked.items()}
        quoted = checked | {name: given[name] for name in checked if isinstance(checked[name], operands.Parts)}
        comparison = Comparison(field, stored, optional, some, quoted)
        for error in contradictions(comparison):
            self._context.error(error.code, str(error), (*at, *error.path), error.hint)
        for warning in misreadings(comparison):
            self._context.warn(warning.code, str(warning), (*at, *warning.path), warning.hint)
        return comparison

    def _stored(self, field: Field, operator: str, operand: Any) -> Any:
        if isinstance(operand, Reference):
            return (
                operand
                if operand.default is None
                else operand._replace(default=self._stored(field, operator, operand.default))
            )
        if isinstance(operand, operands.Parts):
            holder = field.child(None) if operator == "contains" else field
            return operands.Parts(
                {name: self._stored(holder.child(name), "equals", each) for name, each in operand.items()}
            )
        if operator in ("oneOf", "noneOf"):
            return [self._target.stored(field, each) for each in operand]
        return self._target.stored(field, operand) if operator == "equals" else operand

    def _reference(self, field: Field, operator: str, operand: written.FieldOperand, at: FieldPath) -> Reference | None:
        other = self.field(operand.field, (*at, "$field"))
        if other is None:
            return None
        # The item that `some` or `every` singles out is the operand's too.
        for position, (own, its) in enumerate(zip(field.steps, other.steps, strict=False)):
            if (
                own.owner
                and field.prefixes[position].parent.key == other.prefixes[position].parent.key
                and (own.name, own.glob) == (its.name, its.glob)
            ):
                other = other.with_step(position, own)
        takes_choices = OPERATORS[operator].takes_choices
        if takes_choices and other.shape.form == "list" and field.shape.form != "list":
            other = other.child(None)
        operands.check_comparable(field, other, is_bound=operator in ("min", "max"))
        if operand.times != 1 and operator not in ("min", "max"):
            raise SpecError("times multiplies a bound", "times", hint="use it with min or max")
        default = operand.default
        if default is not None:
            try:
                default = OPERATORS[operator].read(
                    field, [default] if takes_choices and not isinstance(default, list) else default
                )
            except SpecError as error:
                error.path = ("default",)
                raise
        return Reference(other, default, operand.times)


def _as_part(condition: Condition) -> Condition:
    if isinstance(condition, Group):
        return replace(condition, parts=[*map(_as_part, condition.parts)])
    return replace(condition, is_part=True) if isinstance(condition, Comparison) else condition


def slug(text: str) -> str:
    """Words from a path, for a rule's name: `container.image` gives `container-image`."""
    return "-".join(re.findall("[A-Za-z0-9]+", text))
