"""What a value can look like when it reaches a policy, in any of the versions that may carry it."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, Literal

from vapc.kube.schema import Schema

Form = Literal["string", "integer", "number", "boolean", "quantity", "int-or-string", "list", "map", "struct", "any"]

_FORMS: dict[str, Form] = {"string": "string", "integer": "integer", "number": "number", "boolean": "boolean"}
_NOUNS = {"integer": "a whole number", "int-or-string": "a number or string", "struct": "an object", "any": "untyped"}


class Shape:
    """A path must exist in one of `schemas`. `others` describe further versions in which the value may arrive."""

    def __init__(
        self, schemas: Sequence[Schema], others: Sequence[Schema] = (), *, custom: bool = False, optional: bool = False
    ) -> None:
        self._named, self._others = schemas, others
        self.schemas = [*schemas, *others]
        self.schema = schemas[0]
        self.custom = custom
        """Whether a CRD describes it, so that it arrives as the user wrote it."""
        self.optional = optional
        self.form = _common_form({_form(schema) for schema in self.schemas})
        self._children: dict[str | None, Shape | None] = {}
        self.nullable = any(schema.nullable or _form(schema) == "any" for schema in self.schemas)

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.form, f"a {self.form}")

    @property
    def is_scalar(self) -> bool:
        return self.form not in ("list", "map", "struct", "any")

    @property
    def is_short(self) -> bool:
        """Whether its text is sure to be short and on one line."""
        return self.form in ("integer", "number", "boolean") or bool(self.enum)

    @cached_property
    def field_names(self) -> list[str]:
        return list(dict.fromkeys(name for schema in self._named for name in schema.properties))

    @property
    def list_keys(self) -> tuple[str, ...]:
        return self.schema.list_keys if self.form == "list" else ()

    @property
    def is_unordered(self) -> bool:
        return self.form == "list" and self.schema.list_type != "atomic"

    @property
    def enum(self) -> list[Any]:
        """The only values that it can have, or nothing if it can have others."""
        enums = [schema.enum for schema in self.schemas]
        return [value for enum in enums for value in enum] if all(enums) else []

    def with_null(self, *, is_possible: bool) -> Shape:
        shape = copy.copy(self)
        shape.nullable = is_possible
        return shape

    def child(self, name: str | None) -> Shape | None:
        """The shape of a field or map entry, or with no name of each item. None if there is no such thing."""
        if name not in self._children:
            self._children[name] = self._child(name)
        return self._children[name]

    @staticmethod
    def union(shapes: Sequence[Shape]) -> Shape:
        """An item that may be of any of these shapes."""
        schemas = dict.fromkeys(schema for shape in shapes for schema in shape._named)
        others = dict.fromkeys(schema for shape in shapes for schema in shape._others)
        return shape_of(*schemas, others=tuple(others), custom=shapes[0].custom)

    def of_value(self, value: str | float) -> Shape:
        """That of a bound: a quantity if it is a string, and else a number."""
        raw = {"type": "string", "format": "quantity"} if isinstance(value, str) else {"type": "number"}
        return Shape([Schema(raw, self.schema.release)])

    def also_as(self, other: Shape) -> Shape:
        """This built-in type, where a custom resource holds it as `other`."""
        return Shape(self._named, other.schemas, custom=True, optional=other.optional)

    def _child(self, name: str | None) -> Shape | None:
        schemas, others = ([_child(schema, name) for schema in group] for group in (self._named, self._others))
        if not any(schemas):
            return None
        optional = name is not None and not all(self._always_has(schema, name) for schema in self.schemas)
        return Shape([*filter(None, schemas)], [*filter(None, others)], custom=self.custom, optional=optional)

    def _always_has(self, schema: Schema, name: str) -> bool:
        # A stored custom resource can be older than its schema's demand for a field.
        if name not in schema.properties or (self.custom and name in schema.required):
            return False
        return schema.properties[name].always_present


@cache
def shape_of(*schemas: Schema, others: tuple[Schema, ...] = (), custom: bool = False) -> Shape:
    """One object for each kind, so that all specs share what is worked out below it."""
    return Shape(schemas, others, custom=custom)


def _child(schema: Schema, name: str | None) -> Schema | None:
    if name is not None and name in schema.properties:
        return schema.properties[name]
    known = schema.values or (schema.items if name is None else None)
    if known is None and (schema.keeps_unknown_fields or _form(schema) == "any"):
        return Schema({}, schema.release, schema.name)
    return known


def _form(schema: Schema) -> Form:
    if schema.is_quantity:
        return "quantity"
    if schema.is_int_or_string:
        return "int-or-string"
    if schema.type == "array":
        return "list"
    if schema.type == "object":
        return "map" if schema.values or (schema.keeps_unknown_fields and not schema.properties) else "struct"
    return _FORMS.get(schema.type, "any")


def _common_form(forms: set[Form]) -> Form:
    if len(forms) == 1:
        return forms.pop()
    if forms == {"integer", "number"}:
        return "number"
    if forms <= {"integer", "string", "int-or-string", "quantity"}:
        return "quantity" if "quantity" in forms else "int-or-string"
    return "any"
