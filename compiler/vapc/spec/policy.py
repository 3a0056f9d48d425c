"""Policy: everyday rules for any kind. What needs the kind's schema is checked in `vapc.lowering.fields`."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from vapc.spec.common import CommonFields, LabelSelector, Spec
from vapc.spec.model import Model, SpecError
from vapc.spec.names import Text, syntax

Operation = Literal["CREATE", "UPDATE", "DELETE"]
Bound = int | float | str
Values = Annotated[list[Any], Field(min_length=1)]
Globs = str | Annotated[list[str], Field(min_length=1)]
Count = Annotated[int, Field(ge=0)]
RuleName = Annotated[
    Text, syntax("rule name", lambda name: "," in name or not name.isprintable(), "use one line without commas")
]

_NOT_OPERATORS = ("field", "anyOf", "optional", "name", "when", "cel", "message")
_SWITCHES = ("required", "forbidden", "immutable")


class Condition(Model):
    """A field with operators, all of which must hold, or a choice between such conditions."""

    field: Text | None = None
    """The path of the field, such as `spec.ports[*].port`."""
    any_of: Annotated[list[Condition], Field(min_length=1)] | None = None
    """Instead of `field`: conditions of which at least one must hold."""
    required: bool = False
    """The field is present."""
    forbidden: bool = False
    """The field is absent."""
    equals: Any = None
    """The field has this value."""
    one_of: Values | None = None
    """The field has one of these values."""
    none_of: Values | None = None
    """The field has none of these values, or is absent."""
    like: Globs | None = None
    """The field fits one of these globs, in which `*` is any text."""
    not_like: Globs | None = None
    """The field fits none of these globs, or is absent."""
    matches: str | None = None
    """The whole of the field fits this RE2 pattern."""
    min: Bound | None = None
    """The field is at least this number or quantity."""
    max: Bound | None = None
    """The field is at most this number or quantity."""
    min_items: Count | None = None
    """The field is a list or map with at least this many items."""
    max_items: Count | None = None
    """The field is a list or map with at most this many items, or is absent."""
    contains: Any = None
    """The field is a list with this item."""
    optional: bool = False
    """Let an absent field pass."""

    @property
    def written(self) -> dict[str, Any]:
        """The keys that say something, with their values. `required: false` does not."""
        fields = type(self).model_fields
        values = {field.alias or name: getattr(self, name) for name, field in fields.items()}
        return {
            key: value
            for key, value in values.items()
            if value is not None and (value is not False or key not in (*_SWITCHES, "optional"))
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
        choices = [key for key in ("field", "anyOf", "cel") if key != "cel" or isinstance(self, Rule)]
        chosen = [key for key in choices if key in self.written]
        if len(chosen) != 1:
            raise SpecError(f"write exactly one of {', '.join(choices)}", *chosen[1:2], code="missing-field")
        misplaced = [key for key in (*self.operators, "optional") if key in self.written and not self.field]
        if misplaced:
            raise SpecError(f"{misplaced[0]} goes with field, not with {chosen[0]}", misplaced[0])
        if self.field and not self.operators:
            hint = "add one, such as required: true, equals, oneOf, like or max"
            raise SpecError(f"{self.field} has no operator", "field", hint=hint, code="missing-field")
        return self


class Rule(Condition):
    """A condition that objects must meet, or a CEL expression."""

    immutable: bool = False
    """The field is the same as before an UPDATE."""
    cel: Text | None = None
    """Instead of `field`: a CEL expression that must be true."""
    when: list[Condition] = Field(default_factory=list)
    """Conditions that must all hold for the rule to apply."""
    name: RuleName | None = None
    """What reports call the rule. The default is made from its field."""
    message: Text | None = None
    """The denial. The default names the field, the container or item, the value found and what is allowed."""


class Match(Model):
    """Which requests the rules are about."""

    kinds: Annotated[list[Text], Field(min_length=1)]
    """Kinds such as `Service`, `apps/Deployment` or `example.com/v1/Widget`. `AnyPod` is Pod and every workload."""
    operations: Annotated[list[Operation], Field(min_length=1)] = Field(["CREATE", "UPDATE"])
    """Any of `CREATE`, `UPDATE` and `DELETE`. On DELETE the rules read the object that is to be deleted."""
    selector: LabelSelector | None = None
    """Only objects with these labels."""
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
