"""Does to a built-in object what reading it into Go types, defaulting it and writing it out again does.

Each struct's decoder is planned once, and each of its fields when an object first has it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import zip_longest
from typing import Any

from vapc.kube.computed_defaults import RULES
from vapc.kube.constant_defaults import constant_defaults
from vapc.kube.gated_fields import DROPPED_WITH_HOLDER
from vapc.kube.problems import Decoder, Problem, Trail, unknown_field, wrong_type
from vapc.kube.scalars import scalar_decoder, zero_scalar
from vapc.kube.schema import Schema
from vapc.source import Object

_Field = tuple[type | None, bool, Decoder]
"""The Python type of the values that need no decoding, whether a zero value stays, and the decoder."""

Redecoder = Callable[[Any, Any, list[Problem]], Any]
"""Takes a value, the decoded value that it is a patched copy of, and a list for problems, which get no place."""

_EXTRA_FORMS = {"array": list, "boolean": bool}


@cache
def built_in_decoder(root: Schema, *, from_storage: bool = False) -> Decoder:
    """Storage holds protocol buffers, which cannot tell an empty list from none."""
    return _Planner(from_storage).decoder(root)


@cache
def built_in_redecoder(root: Schema) -> Redecoder:
    """Decodes only what a patch has made. The rest stays shared with the original, so a default may land in both.

    It is for workloads. The rules of some other kinds change the structs inside them too freely.
    """
    return _Planner(from_storage=False).redecoder(root)


def zero_struct(schema: Schema) -> Object:
    """A struct as Go makes it, without defaults."""
    return {
        name: _zero(schema.properties[name]) if field["empty"] == "zero" else None
        for name, field in schema.raw["properties"].items()
        if field["empty"] in ("zero", "null")
    }


def _zero(schema: Schema) -> Any:
    return zero_struct(schema) if schema.type_name else zero_scalar(schema)


def _is_gated(owner: Schema, name: str) -> bool:
    return name in owner.properties and bool(owner.properties[name].closed_gate)


def _plain_type(schema: Schema) -> type | None:
    return None if schema.format else {"string": str, "boolean": bool}.get(schema.type)


class _Planner:
    """One for each kind, since a type's feature gates can depend on the kind that holds it."""

    def __init__(self, from_storage: bool) -> None:
        self._from_storage = from_storage
        self._structs: dict[str, Decoder] = {}

    def decoder(self, schema: Schema, *, in_resource_list: bool = False) -> Decoder:
        if schema.type_name:
            if schema.type_name not in self._structs:
                self._structs[schema.type_name] = self._struct(schema)
            struct = self._structs[schema.type_name]
            return _struct_or(_EXTRA_FORMS[schema.raw["or"]], struct) if "or" in schema.raw else struct
        if schema.items is not None:
            return _list(schema, _plain_type(schema.items), self.decoder(schema.items))
        if schema.values is not None:
            decode_value = self.decoder(schema.values, in_resource_list=in_resource_list)
            return _map(schema, _plain_type(schema.values), decode_value)
        return scalar_decoder(schema, in_resource_list=in_resource_list)

    def _struct(self, schema: Schema) -> Decoder:
        defaults = constant_defaults(schema.type_name, schema.unversioned_name)
        start = zero_struct(schema) | {name: value for name, value in defaults.items() if not _is_gated(schema, name)}
        constants = {name: value for name, value in start.items() if not isinstance(value, dict | list)}
        # These are decoded for each object, which gives them their own defaults and makes them safe to change.
        built = [(name, value, self._field(schema, name)[2]) for name, value in start.items() if name not in constants]
        fields: dict[str, _Field] = {}
        apply_rule = RULES.get(schema.type_name) or RULES.get(schema.unversioned_name)
        release = schema.release

        def decode(value: Any, trail: Trail, problems: list[Problem]) -> Object:
            result = constants.copy()
            if type(value) is dict:
                for name, item in value.items():
                    try:
                        plain, keeps_zero, decode_item = fields[name]
                    except KeyError:
                        if name not in schema.properties:
                            problems.append(unknown_field((trail, name), schema))
                            if not release.is_known and item is not None:
                                result[name] = item
                            continue
                        plain, keeps_zero, decode_item = fields[name] = self._field(schema, name)
                    if type(item) is not plain:
                        if item is None:
                            continue
                        item = decode_item(item, (trail, name), problems)
                    if item or keeps_zero:
                        result[name] = item
            elif value is not None:
                problems.append(wrong_type(trail, value, schema))
            for name, initial, decode_item in built:
                if name not in result:
                    result[name] = decode_item(initial, (trail, name), [])
            if apply_rule:
                apply_rule(result, release)
            return result

        return decode

    def redecoder(self, schema: Schema) -> Redecoder:
        """For a struct."""
        decode, release = self.decoder(schema), schema.release
        apply_rule = RULES.get(schema.type_name) or RULES.get(schema.unversioned_name)
        fields: dict[str, Redecoder] = {}

        def redecode(value: Any, before: Any, problems: list[Problem]) -> Any:
            if type(value) is not dict or type(before) is not dict or not before.keys() <= value.keys():
                return decode(value, (), problems)
            result = value.copy()
            for name, item in value.items():
                if name in before and item is before[name]:
                    continue
                if item is None or name not in schema.properties:
                    return decode(value, (), problems)
                redecode_item = fields.get(name) or fields.setdefault(name, self._field_redecoder(schema, name))
                result[name] = redecode_item(item, before.get(name), problems)
                if not result[name]:  # It may be dropped, or take a default.
                    return decode(value, (), problems)
            if apply_rule and not problems:
                apply_rule(result, release)
            return result

        return redecode

    def _field_redecoder(self, owner: Schema, name: str) -> Redecoder:
        schema, decode = owner.properties[name], self._field(owner, name)[2]
        struct = schema.items or schema
        if schema.closed_gate or not struct.type_name:
            return lambda value, _, problems: decode(value, (), problems)
        redecode_struct = self.redecoder(struct)

        def redecode_list(value: Any, before: Any, problems: list[Problem]) -> Any:
            if type(value) is not list or type(before) is not list:
                return decode(value, (), problems)
            pairs = zip_longest(value, before[: len(value)])
            return [item if was and item is was else redecode_struct(item, was, problems) for item, was in pairs]

        return redecode_list if schema.items else redecode_struct

    def _field(self, owner: Schema, name: str) -> _Field:
        schema = owner.properties[name]
        decode = self.decoder(schema, in_resource_list=owner.type_name.startswith("core.") and bool(schema.values))
        if gate := schema.closed_gate:
            stays = f"{owner.unversioned_name}.{name}" in DROPPED_WITH_HOLDER
            return None, stays, _gated(decode, gate, schema, stays)
        empty = "dropped" if self._from_storage and schema.type == "array" else schema.raw["empty"]
        # The struct starts with each plain field's zero value or default, which a zero value must not replace.
        keeps_zero = empty in ("kept", "null") or (empty == "zero" and schema.type in ("object", ""))
        return _plain_type(schema), keeps_zero, decode


def _list(schema: Schema, plain: type | None, decode_item: Decoder) -> Decoder:
    def decode(value: Any, trail: Trail, problems: list[Problem]) -> list[Any] | None:
        if type(value) is not list:
            if value is not None:
                problems.append(wrong_type(trail, value, schema))
            return None
        result = value.copy()
        for index, item in enumerate(value):
            if type(item) is not plain:
                result[index] = decode_item(item, (trail, index), problems)
        return result

    return decode


def _map(schema: Schema, plain: type | None, decode_item: Decoder) -> Decoder:
    def decode(value: Any, trail: Trail, problems: list[Problem]) -> Object | None:
        if type(value) is not dict:
            if value is not None:
                problems.append(wrong_type(trail, value, schema))
            return None
        result = value.copy()
        for key, item in value.items():
            if type(item) is not plain:
                result[key] = decode_item(item, (trail, key), problems)
        return result

    return decode


def _struct_or(other_form: type, decode_struct: Decoder) -> Decoder:
    """For the places in a CRD that take a schema or something else."""

    def decode(value: Any, trail: Trail, problems: list[Problem]) -> Any:
        return value if type(value) is other_form else decode_struct(value, trail, problems)

    return decode


def _gated(decode_field: Decoder, gate: str, schema: Schema, stays: bool) -> Decoder:
    release = schema.release
    message, hint = f"the server drops {{field}}: the feature gate {gate} is off", None
    if gate not in dict(release.feature_gates):
        message += f" by default in Kubernetes {release.known}"
        hint = f"if the cluster has it on, pass --feature-gates {gate}=true"

    def decode(value: Any, trail: Trail, problems: list[Problem]) -> Any:
        decoded = decode_field(value, trail, problems)
        if decoded or not schema.drops_zero:
            problems.append(Problem(trail, "gated-field", message, hint, "warning"))
        return decoded if stays else None

    return decode
