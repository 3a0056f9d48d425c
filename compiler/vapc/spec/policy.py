"""Policy: everyday rules for any kind. What needs the kind's schema is checked in `vapc.lowering.resolve`."""

from __future__ import annotations

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from vapc.diagnostics import did_you_mean
from vapc.spec.common import CommonFields, Enforcements, LabelSelector, Spec, Subjects
from vapc.spec.model import Model, SpecError
from vapc.spec.names import Text, syntax

Operation = Literal["CREATE", "UPDATE", "DELETE", "CONNECT"]
Bound = int | float | str
Values = Annotated[list[Any], Field(min_length=1)]
Globs = str | Annotated[list[str], Field(min_length=1)]
Count = Annotated[int, Field(ge=0)]
RuleName = Annotated[
    Text, syntax("rule name", lambda name: "," in name or not name.isprintable(), "use one line without commas")
]

_BODIES = ("field", "anyOf", "allOf", "cel")
_MODIFIERS = ("optional", "some", "every")
_NOT_OPERATORS = (*_BODIES, *_MODIFIERS, "name", "when", "unless", "each", "onUpdate", "enforcement", "message", "help")
_SWITCHES = ("required", "forbidden", "immutable", *_MODIFIERS)


class FieldOperand(Model):
    """Another field's value, as the operand of `equals`, `oneOf`, `noneOf`, `min` or `max`."""

    field: Text = Field(alias="$field")
    """The path of the other field."""
    default: Any = None
    """Stands in for it if it is absent. Without a default, `noneOf` then holds and the others fail."""
    times: Annotated[int, Field(ge=1, le=1_000_000)] = 1
    """Multiplies a bound."""


class Condition(Model):
    """A field with operators, all of which must hold, or several such conditions, or CEL."""

    field: Text | None = None
    """The path of the field, such as `spec.ports[*].port`."""
    any_of: Annotated[list[Condition], Field(min_length=1)] | None = None
    """Instead of `field`: conditions of which at least one must hold."""
    all_of: Annotated[list[Condition], Field(min_length=1)] | None = None
    """Instead of `field`: conditions that must all hold."""
    cel: Text | None = None
    """Instead of `field`: a CEL expression that must be true."""
    required: bool = False
    """The field is present."""
    forbidden: bool = False
    """The field is absent."""
    equals: Any = None
    """The field has this value."""
    one_of: Values | FieldOperand | None = None
    """The field has one of these values."""
    none_of: Values | FieldOperand | None = None
    """The field has none of these values, or is absent."""
    like: Globs | None = None
    """The field fits one of these globs, in which `*` is any text."""
    not_like: Globs | None = None
    """The field fits none of these globs, or is absent."""
    matches: str | None = None
    """The whole of the field fits this RE2 pattern."""
    not_matches: str | None = None
    """The field does not fit this RE2 pattern, or is absent."""
    within: Globs | None = None
    """The field is an address or CIDR inside one of these CIDRs."""
    min: Bound | FieldOperand | None = None
    """The field is at least this number or quantity."""
    max: Bound | FieldOperand | None = None
    """The field is at most this number or quantity."""
    min_items: Count | None = None
    """The field is a list or map with at least this many items."""
    max_items: Count | None = None
    """The field is a list or map with at most this many items, or is absent."""
    contains: Any = None
    """The field is a list with this item, or for an object with an item that has at least these fields."""
    optional: bool = False
    """Let an absent field pass."""
    some: bool = False
    """One item of the path's last `[*]` must meet the operators, so an empty list fails."""
    every: bool = False
    """Each item of the path's last `[*]` must, whichever item other paths are about."""

    @field_validator("equals")
    @classmethod
    def _reads_another_field(cls, operand: Any) -> Any:
        if not (isinstance(operand, dict) and "$field" in operand):
            return operand
        for key in operand.keys() - (known := ["$field", "default", "times"]):
            raise SpecError(
                f'equals has no field "{key}"', key, hint=did_you_mean(str(key), known), code="unknown-field"
            )
        return FieldOperand.model_validate(operand)

    @cached_property
    def written(self) -> dict[str, Any]:
        """The keys that say something, with their values. `required: false` does not."""
        fields = type(self).model_fields
        values = {field.alias or name: getattr(self, name) for name, field in fields.items()}
        return {
            key: value
            for key, value in values.items()
            if value is not None and (value is not False or key not in _SWITCHES)
        }

    @property
    def operators(self) -> dict[str, Any]:
        """Each operator as it is spelt in YAML, with its operand."""
        return {key: value for key, value in self.written.items() if key not in _NOT_OPERATORS}

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        for operator in ("equals", "contains"):
            if operator in self.model_fields_set and getattr(self, operator) is None:
                raise SpecError(f"{operator} needs a value", operator, hint="null is absent: write forbidden: true")
        chosen = [key for key in _BODIES if key in self.written]
        if len(chosen) != 1:
            raise SpecError(f"write exactly one of {', '.join(_BODIES)}", *chosen[1:2], code="missing-field")
        misplaced = [key for key in (*self.operators, *_MODIFIERS) if key in self.written and not self.field]
        if misplaced:
            raise SpecError(f"{misplaced[0]} goes with field, not with {chosen[0]}", misplaced[0])
        if self.some and self.every:
            raise SpecError("a condition cannot be about both some and every item", "every", hint="keep one of the two")
        if self.field and not self.operators:
            hint = "add one, such as required: true, equals, oneOf, like or max"
            raise SpecError(f"{self.field} has no operator", "field", hint=hint, code="missing-field")
        return self


class Rule(Condition):
    """A condition that objects must meet."""

    immutable: bool = False
    """The field is the same as before an UPDATE."""
    each: Literal["container"] | None = None
    """With `cel`: it is asked of each `container`, and an UPDATE is judged container by container."""
    when: list[Condition] = Field(default_factory=list)
    """Conditions that must all hold for the rule to apply."""
    unless: list[Condition] = Field(default_factory=list)
    """Conditions that, if all hold, excuse the object, container or item."""
    on_update: Literal["always"] | None = None
    """`always` refuses an UPDATE for an old fault too."""
    enforcement: Enforcements | None = None
    """Overrides the spec's, for this rule."""
    name: RuleName | None = None
    """What reports call the rule. The default is made from its field."""
    message: Text | None = None
    """The denial. The default names the field, the container or item, the value found and what is allowed."""
    help: Text | None = None
    """A sentence or URL that is added to the denial."""

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.each and not self.cel:
            raise SpecError(
                "each goes with cel", "each", hint="a path that starts with container. is about each already"
            )
        if self.immutable and self.some:
            raise SpecError(
                "immutable holds every item still", "some", hint="write two rules, or single items out with when"
            )
        return self


class Match(Model):
    """Which requests the rules are about."""

    kinds: Annotated[list[Text], Field(min_length=1)]
    """Kinds such as `Service`, `apps/Deployment` or `example.com/v1/Widget`.
    Also `AnyPod`, `AnyClaim`, `*`, `Pod/exec`, `Pod/attach` and `Pod/portforward`."""
    operations: Annotated[list[Operation], Field(min_length=1)] = Field(default=["CREATE", "UPDATE"])
    """Any of `CREATE`, `UPDATE` and `DELETE`. On DELETE the rules read the object that is to be deleted.
    `Pod/exec` and its like are always `CONNECT`."""
    selector: LabelSelector | None = None
    """Only objects with these labels."""
    callers: Subjects | None = None
    """Only requests from these callers."""
    blind_scale: Literal["enforce", "skip"] | None = None
    """For a rule on replicas that needs more than `/scale` shows. Unset is `enforce`, with a warning."""


class PolicyFields(CommonFields):
    """Rules, and the objects that they are for."""

    match: Match
    """Which requests the rules are about."""
    rules: Annotated[list[Rule], Field(min_length=1)]
    """What must hold."""


class Policy(Spec):
    """Everyday rules for any kind without writing CEL, and CEL where they are not enough."""

    kind: Literal["Policy"]
    """The kind of spec."""
    spec: PolicyFields
    """What to enforce."""
