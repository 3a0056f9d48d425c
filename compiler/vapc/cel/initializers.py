"""`Object{...}` and `JSONPatch{...}`, which only a mutation may write."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from vapc.cel.errors import EvalError
from vapc.cel.types import DYN, STRING, ObjectType, Type
from vapc.cel.values import Opaque, Value, equals

JSON_PATCH = ObjectType("JSONPatch", {"op": STRING, "path": STRING, "from": STRING, "value": DYN})
# The server has no schema at hand when it compiles a mutation, so any field is accepted.
_ANY_FIELDS: Mapping[str, Type] = {}
OBJECT = ObjectType("Object", _ANY_FIELDS)

_GO_NAMES = {bool: "bool", int: "int64", float: "float64", list: "[]ref.Val", dict: "map[ref.Val]ref.Val"}


def declared_type(name: str) -> ObjectType | None:
    """The type of `name{...}`, if there is one."""
    name = name.lstrip(".")
    if name == JSON_PATCH.name:
        return JSON_PATCH
    return ObjectType(name, _ANY_FIELDS) if name.partition(".")[0] == OBJECT.name else None


def field_type(holder: ObjectType, field: str) -> Type | None:
    return DYN if holder.fields is _ANY_FIELDS else holder.fields.get(field)


class Initializer(Opaque):
    """The value of `name{...}`."""

    __slots__ = ("fields", "name")
    go_type = "*dynamic.ObjectVal"

    def __init__(self, name: str, fields: dict[str, Value]) -> None:
        self.name, self.fields = name, fields
        if name == "JSONPatch":
            for field, value in fields.items():
                if type(value) is not str and field != "value":
                    found = _GO_NAMES.get(type(value), "structpb.NullValue")
                    raise EvalError(f"unexpected type {found} for JSONPatchType '{field}' field")

    @property
    def cel_type(self) -> Type:  # type: ignore[override]
        return ObjectType(self.name)

    def equals(self, other: Value) -> bool:
        return type(other) is Initializer and other.name == self.name and equals(self.fields, other.fields)

    def held_values(self) -> Iterable[Value]:
        return self.fields.values()

    def plain(self) -> Value:
        return self.fields
