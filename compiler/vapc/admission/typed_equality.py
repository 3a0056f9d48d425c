"""`==` from Kubernetes 1.37, where CEL reads built-in objects as Go values and no longer as plain maps."""

from __future__ import annotations

from collections.abc import Mapping

from vapc.cel.errors import no_such_overload
from vapc.cel.quantities import parse_quantity
from vapc.cel.values import Value, equals
from vapc.kube.schema import Schema


class TypedValues:
    """The lists, maps and structs of some built-in objects, each with its schema."""

    def __init__(self) -> None:
        self._found: dict[int, tuple[Value, Schema | None]] = {}

    def add(self, root: Value, root_schema: Schema | None) -> None:
        """`request` has no schema."""
        pending = [] if id(root) in self._found else [(root, root_schema)]
        while pending:
            value, schema = pending.pop()
            if type(value) in (dict, list) and not (schema and schema.keeps_unknown_fields):
                self._found[id(value)] = value, schema
                parts = value.items() if type(value) is dict else enumerate(value)
                pending += [(part, schema and _part(schema, key)) for key, part in parts]

    def equal_after_all(self, left: Value, right: Value) -> bool:
        """For two values that differ as plain ones. Raises EvalError if the server cannot compare them."""
        if right is None or id(left) not in self._found:
            return False
        if not isinstance(right, list if type(left) is list else Mapping):
            raise no_such_overload()
        schema, other = self._found[id(left)][1], self._found.get(id(right), (None, None))[1]
        return bool(schema and other and _equal(left, right, schema, in_struct=False))


def _part(schema: Schema, key: Value) -> Schema | None:
    return schema.items or schema.values or schema.properties.get(key)


def _equal(left: Value, right: Value, schema: Schema | None, in_struct: bool) -> bool:
    """Inside a struct, quantities are compared by amount, and null equals an empty list or map."""
    if schema is None:
        return equals(left, right)
    if in_struct and schema.is_quantity and left and right:
        return parse_quantity(left).compare(parse_quantity(right)) == 0
    if in_struct and (schema.items or schema.values) and not left and not right:
        return True
    if type(left) is not type(right) or type(left) not in (dict, list):
        return equals(left, right)
    if len(left) != len(right) or (type(left) is dict and left.keys() != right.keys()):
        return False
    keys = left if type(left) is dict else range(len(left))
    return all(_equal(left[key], right[key], _part(schema, key), in_struct or bool(schema.type_name)) for key in keys)
