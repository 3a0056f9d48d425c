"""FieldMutability: which fields may change after creation, by whom, and within what bounds."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field, model_validator

from vapc.spec.common import CommonFields, Spec, Subjects
from vapc.spec.model import Model, SpecError
from vapc.spec.names import Text
from vapc.spec.policy import Bound


class Items(Model):
    """Who may add or remove the items of a frozen list or map."""

    field: Text
    """The path of the list or map."""
    by: Subjects | None = None
    """Who may add and remove items. The default is anyone."""


class Mutable(Model):
    """A field that may change."""

    field: Text
    """The path of the field, inside `frozen` or outside it."""
    by: Subjects | None = None
    """Who may change it in an existing object or item. The default is anyone."""
    min: Bound | None = None
    """The least number or quantity, on creation too. An absent field passes."""
    max: Bound | None = None
    """The greatest number or quantity, on creation too. An absent field passes."""
    required: bool = False
    """The field must be there in a new object or item, and cannot be removed."""
    on_create: bool | None = None
    """Only `by` may give the field a value in a new object, too. Unset on a label or annotation, it gets a warning."""

    @model_validator(mode="after")
    def _says_who_may_create(self) -> Self:
        if self.on_create and not self.by:
            raise SpecError("onCreate holds a new object to `by`, and there is none", "onCreate", hint="add by")
        return self

    @property
    def bounds(self) -> dict[str, Bound]:
        return {name: bound for name, bound in (("min", self.min), ("max", self.max)) if bound is not None}


class FieldMutabilityFields(CommonFields):
    """A kind, and what may change in its objects."""

    kind: Text
    """The kind, such as `CSINode`, `apps/Deployment` or `example.com/v1/Widget`."""
    creators: Subjects | None = None
    """Who may create objects of the kind. The default is anyone. Deletion is not restricted.
    For a CSINode, `node: self` refuses kubelets that share one identity, and those never become Ready."""
    frozen: list[Text] = Field(default_factory=list)
    """Paths under which nothing changes, except what `items` and `mutable` allow."""
    items: list[Items] = Field(default_factory=list)
    """Who may add or remove the items of a frozen list. Without an entry, nobody may."""
    mutable: list[Mutable] = Field(default_factory=list)
    """Fields that may change, by whom and within what bounds."""

    @model_validator(mode="after")
    def _restricts_something(self) -> Self:
        entries = [entry.by for entry in self.items] + [
            entry.by or entry.bounds or entry.required for entry in self.mutable
        ]
        if not (self.creators or self.frozen or any(entries)):
            hint = "give creators, frozen, or a mutable entry with by, min, max or required"
            raise SpecError("this spec restricts nothing", "kind", hint=hint)
        return self


class FieldMutability(Spec):
    """Which fields of any kind may change after creation, by whom, and within what bounds."""

    kind: Literal["FieldMutability"]
    """The kind of spec."""
    spec: FieldMutabilityFields
    """What to enforce."""
