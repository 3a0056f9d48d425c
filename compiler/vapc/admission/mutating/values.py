"""Turns what a mutation's expression gave into JSON, and fails where the server's own conversion does.

Until 1.37 the server converts an initializer's field only one list or map deep. A list or map that the expression
built and put inside another stays a value of CEL's, which neither kind of patch can use. So does null.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from functools import cached_property, lru_cache
from math import isfinite
from typing import Any, NamedTuple

from vapc.admission.mutating.errors import MutationError, no_reply
from vapc.cel.display import format_double, go_text, quote
from vapc.cel.errors import EvalError
from vapc.cel.initializers import Initializer
from vapc.cel.syntax import Call, Message, Node, walk
from vapc.cel.types import Type
from vapc.cel.values import NONE, Duration, Opaque, Optional, Timestamp, UInt, Value, require_bounded, type_of
from vapc.kube.scalars import encode_base64
from vapc.releases import Release

_EXACT_IN_A_DOUBLE = 2**53 - 1
_GO_TYPES = {
    str: "string",
    bool: "bool",
    int: "int64",
    float: "float64",
    list: "[]interface {}",
    dict: "map[string]interface {}",
    UInt: "uint64",
    bytes: "[]uint8",
    Duration: "time.Duration",
    Timestamp: "time.Time",
}
_NESTED_INITIALIZER = (
    "until Kubernetes 1.37, a JSONPatch's value cannot be a list or a map with "
    "an initializer inside. Write maps there, as in [{'name': 'x'}]"
)


class Unconverted(NamedTuple):
    """A value that is still CEL's or Go's own where JSON was needed."""

    value: Value
    go_type: str


class Converter:
    """For one evaluation. `activation` tells the parts of the request from what the expression has built."""

    def __init__(self, root: Node, activation: Mapping[str, Value], release: Release) -> None:
        self._root, self._activation = root, activation
        self._is_deep = release.profile.converts_nested_patch_values

    def apply_configuration(self, initializer: Initializer) -> dict[str, Any]:
        """The result may hold Unconverted values."""
        _require_bounded(initializer)
        if mismatches := list(_misnamed(initializer, initializer.name)):
            raise MutationError("type mismatch: " + "\n".join(mismatches))
        return self._fields(initializer)

    def patch_value(self, value: Value) -> Any:
        if type(value) is str or type(value) is bool:
            return value
        _require_bounded(value)
        return _numbers_as_doubles(self.apply_configuration(value)) if _is_object(value) else self._json(value)

    def _fields(self, initializer: Initializer) -> dict[str, Any]:
        of_go = () if self._is_deep else _fields_with_go_strings(self._root)
        return {
            name: Unconverted(value, "[]string") if (initializer.name, name) in of_go else self._field(value, depth=1)
            for name, value in initializer.fields.items()
        }

    def _field(self, value: Value, depth: int) -> Any:
        """`depth` is how many more lists or maps the server opens."""
        kind = type(value)
        if kind is str or kind is bool or kind is int or kind is float:
            return value
        if kind is Optional and value is not NONE:
            return self._field(value.value, depth)
        if _is_object(value):
            return self._fields(value)
        if value is None or value is NONE:
            return None if self._is_deep or value is NONE else Unconverted(None, "structpb.NullValue")
        if kind is not list and kind is not dict:
            return Unconverted(value, go_type(value))
        items = value if kind is list else value.values()
        if (depth < 1 or not all(type(item) is str for item in items)) and id(value) in self._of_request:
            return value
        if depth < 1 and not self._is_deep:
            return Unconverted(value, "[]ref.Val" if kind is list else "map[ref.Val]ref.Val")
        if kind is list:
            return [self._field(item, depth - 1) for item in value]
        return {key: self._field(item, depth - 1) for key, item in value.items()}

    def _json(self, value: Value) -> Any:
        kind = type(value)
        if value is None or kind is str or kind is bool:
            return value
        if kind is list:
            return [self._json(item) for item in value]
        if isinstance(value, Mapping):
            for key in value:
                if type(key) is not str:
                    raise _not_json(f"unsupported type conversion from '{type_of(key).name}' to string")
            return {key: self._json(value[key]) for key in value}
        if kind is Optional and value is not NONE:
            return self._json(value.value)
        if _is_object(value):
            if not self._is_deep:
                raise no_reply(_NESTED_INITIALIZER)
            return _numbers_as_doubles(self._field(value, 1))
        return _json_scalar(value)

    @cached_property
    def _of_request(self) -> set[int]:
        """The lists and maps that came with the request. The server holds those as JSON from the start."""
        found, pending = set(), list(self._activation.values())
        while pending:
            value = pending.pop()
            if type(value) is dict or type(value) is list:
                found.add(id(value))
                pending += value.values() if isinstance(value, dict) else value
        return found


@lru_cache(maxsize=1024)
def _fields_with_go_strings(root: Node) -> Container[tuple[str, str]]:
    """Two functions give a list of Go's own, which the server does not convert either."""
    return {
        (node.name.lstrip("."), field)
        for node in walk(root)
        if type(node) is Message
        for field, entry in zip(node.fields, node.entries, strict=True)
        if type(entry.value) is Call and entry.value.function in ("split", "findAll")
    }


def go_type(value: Any) -> str:
    """Go's `%T` of a converted value."""
    if type(value) is Unconverted:
        return value.go_type
    if isinstance(value, Opaque) and value.cel_type.name.endswith("Quantity"):
        return "*resource.Quantity"
    return _GO_TYPES.get(type(value)) or (value.go_type if isinstance(value, Opaque) else "map[ref.Val]ref.Val")


def shown(value: Any) -> str:
    """Go's `%v` of a converted value."""
    if type(value) is Unconverted:
        return "NULL_VALUE" if value.value is None else shown(value.value)
    if type(value) is list:
        return f"[{' '.join(map(shown, value))}]"
    if type(value) is dict:
        return f"map[{' '.join(f'{key}:{shown(value[key])}' for key in sorted(value))}]"
    return "<nil>" if value is None else go_text(value)


def as_go_source(value: Any) -> str:
    """Go's `%#v` of a converted value."""
    if type(value) is Unconverted:
        return as_go_source(value.value) if type(value.value) is bytes else go_text(value.value)
    if type(value) is bytes:
        return f"[]uint8{{{', '.join(map(hex, value))}}}"
    if type(value) is list:
        return go_type(value) + (f"{{{', '.join(map(as_go_source, value))}}}" if value else "(nil)")
    if type(value) is dict:
        return f"{go_type(value)}{{{', '.join(f'{quote(key)}:{as_go_source(value[key])}' for key in sorted(value))}}}"
    return quote(value) if type(value) is str else shown(value)


def _is_object(value: Value) -> bool:
    return type(value) is Initializer and value.name != "JSONPatch"


def _require_bounded(value: Value) -> None:
    try:
        require_bounded(value)
    except EvalError as error:
        raise MutationError(str(error)) from None


def _misnamed(value: Value, expected: str) -> Iterator[str]:
    if _is_object(value):
        if value.name != expected:
            yield (
                f"unexpected type name {quote(value.name)}, expected {quote(expected)}, "
                "which matches field name path from root Object type"
            )
        for name, field in value.fields.items():
            yield from _misnamed(field, f"{expected}.{name}")
    elif type(value) is list or type(value) is dict:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _misnamed(item, expected)


def _numbers_as_doubles(value: Any) -> Any:
    """An initializer reaches a JSON patch through protobuf's Struct, whose only number is a double."""
    if type(value) is dict:
        return {key: _numbers_as_doubles(item) for key, item in value.items()}
    if type(value) is list:
        return [_numbers_as_doubles(item) for item in value]
    if type(value) is Unconverted:
        if type(value.value) not in (bytes, UInt):
            raise _not_json(f"proto: invalid type: {value.go_type}")
        value = value.value
    return _json_scalar(float(value) if type(value) in (int, UInt) else value)


def _json_scalar(value: Value) -> Any:
    kind = type(value)
    if value is None or kind is str or kind is bool:
        return value
    if kind is int or kind is UInt:
        return int(value) if abs(value) <= _EXACT_IN_A_DOUBLE else str(int(value))
    if kind is float and isfinite(value):
        return int(value) if value.is_integer() and abs(value) < 2**63 else value
    if kind is float:
        problem = f"google.protobuf.Value.number_value: invalid {format_double(value)} value"
        raise _not_json(f"json: error calling MarshalJSON for type *structpb.Value: proto: {problem}")
    if kind is bytes:
        return encode_base64(value)
    if kind is Duration or kind is Timestamp:
        return str(value)
    if value is NONE:
        raise _not_json("optional.none() dereference")
    if isinstance(value, Type):
        raise _not_json("type conversion not supported for 'type'")
    if kind is Initializer:
        raise _not_json("cannot convert to native type: *structpb.Value")
    raise _not_json(f"type conversion error from '{type_of(value).name.rpartition('.')[2]}' to '*structpb.Value'")


def _not_json(reason: str) -> MutationError:
    return MutationError(f"JSONPath valueExpression evaluated to a type that could not marshal to JSON: {reason}")
