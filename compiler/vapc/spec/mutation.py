"""Mutation: changes to objects on their way in. What needs the kind's schema is checked in `vapc.lowering.mutation`."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from vapc.diagnostics import did_you_mean
from vapc.spec.common import CommonFields, LabelSelector, Spec, Subjects, actions_of
from vapc.spec.model import Model, SpecError
from vapc.spec.names import Text
from vapc.spec.policy import Condition, FieldOperand, RuleName

Action = Literal["default", "set", "add", "replacePrefix", "remove"]

_ATTRIBUTES: dict[Action, str] = {
    "default": "default",
    "set": "set",
    "add": "add",
    "replacePrefix": "replace_prefix",
    "remove": "remove",
}


class MutationRule(Model):
    """A field, and one change to it."""

    field: Text
    """The path of the field, such as `container.securityContext.runAsNonRoot`."""
    default: Any = None
    """Gives the field this value, or that of `{$field: PATH}`, where it is absent."""
    set: Any = None
    """Gives the field this value, or that of `{$field: PATH}`."""
    add: Any = None
    """Adds this item, or each of these, at the end of a list, unless it is there."""
    replace_prefix: Annotated[dict[str, str], Field(min_length=1)] | None = None
    """Replaces the longest of these keys that the field starts with by that key's value."""
    remove: Literal[True] | None = None
    """Removes the field, or with `[*]` the items."""
    when: list[Condition] = Field(default_factory=list)
    """Conditions that must all hold for the rule to apply."""
    unless: list[Condition] = Field(default_factory=list)
    """Conditions that, if all hold, leave the object, container or item alone."""
    name: RuleName | None = None
    """What reports and Exceptions call the rule. The default is made from its field."""

    @field_validator("default", "set", "add")
    @classmethod
    def _may_read_another_field(cls, operand: Any) -> Any:
        if operand is None:
            raise SpecError("null is not a value", hint="to make a field absent, write remove: true")
        if not (isinstance(operand, dict) and "$field" in operand):
            return operand
        for key in operand.keys() - (known := ["$field", "default"]):
            hint = did_you_mean(str(key), known)
            raise SpecError(f'a value from another field has no "{key}"', key, hint=hint, code="unknown-field")
        return FieldOperand.model_validate(operand)

    @property
    def actions(self) -> dict[Action, Any]:
        operands = {action: getattr(self, name) for action, name in _ATTRIBUTES.items()}
        return {action: operand for action, operand in operands.items() if operand is not None}

    @model_validator(mode="after")
    def _makes_one_change(self) -> Self:
        if len(self.actions) != 1:
            message, hint = f"write exactly one of {', '.join(_ATTRIBUTES)}", "rules apply in order, so write one each"
            raise SpecError(
                message, *list(self.actions)[1:2], hint=hint if self.actions else None, code="missing-field"
            )
        return self


class MutationMatch(Model):
    """Which requests the rules change."""

    kinds: Annotated[list[Text], Field(min_length=1)]
    """Kinds such as `Service`, `apps/Deployment` or `example.com/v1/Widget`. Also `AnyPod`, `AnyClaim` and `*`."""
    operations: Annotated[list[Literal["CREATE", "UPDATE"]], Field(min_length=1)] = Field(["CREATE", "UPDATE"])
    """`CREATE`, `UPDATE` or both. A Pod is changed only at creation."""
    selector: LabelSelector | None = None
    """Only objects with these labels."""
    callers: Subjects | None = None
    """Only requests from these callers."""
    blind_scale: Literal["enforce", "skip"] | None = None
    """For a rule on replicas that needs more than `/scale` shows. Unset is `skip`, with a warning."""


class MutationFields(CommonFields):
    """Changes, and the objects that they are for."""

    match: MutationMatch
    """Which requests the rules change."""
    rules: Annotated[list[MutationRule], Field(min_length=1)]
    """The changes, in the order in which they are made."""

    @model_validator(mode="after")
    def _has_nothing_to_enforce(self) -> Self:
        if list(actions_of(self.enforcement)) != ["deny"]:
            hint = "to try it out, limit it with namespaces or environments, or run vapc check --format yaml"
            raise SpecError("a Mutation always makes its changes: it cannot warn or audit", "enforcement", hint=hint)
        return self


class Mutation(Spec):
    """Changes objects before they are validated, without writing CEL."""

    kind: Literal["Mutation"]
    """The kind of spec."""
    spec: MutationFields
    """What to change."""
