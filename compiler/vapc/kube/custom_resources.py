"""Does to a custom resource what its schema makes the server do: prune, drop nulls, default, and check types."""

from __future__ import annotations

from functools import cache
from typing import Any

from vapc.kube.catalog import Catalog, Resource
from vapc.kube.decoding import built_in_decoder
from vapc.kube.problems import Problem, Trail, unknown_field, wrong_type
from vapc.kube.schema import OBJECT_META, Schema
from vapc.releases import Release
from vapc.source import Object

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
}


def decode_custom(value: Object, schema: Schema, problems: list[Problem]) -> Object:
    result: Object = _decode(value, schema, (), problems)
    if "metadata" not in result:
        result["metadata"] = {}
    return result


def _prune(value: Any, schema: Schema, keep_unknown: bool = False) -> Any:
    """`value` without the fields that `schema` lacks, or the nulls that it neither allows nor has a default for."""
    keep_unknown = keep_unknown or schema.keeps_unknown_fields
    if isinstance(value, list) and schema.items:
        return [_prune(item, schema.items, keep_unknown) for item in value]
    if not isinstance(value, dict) or schema.type_name:
        return value
    fields = ((name, item, schema.properties.get(name, schema.values)) for name, item in value.items())
    return {
        name: _prune(item, field) if field else item
        for name, item, field in fields
        if (_is_kept(item, field) if field else keep_unknown)
    }


def _is_kept(item: Any, field: Schema) -> bool:
    return item is not None or field.nullable or not field.raw or field.default is not None


def with_defaults(value: Any, schema: Schema | None) -> Any:
    """A value of the wrong type stays as it is."""
    if schema is None or schema.type_name:
        return value
    value = _or_default(value, schema)
    if type(value) is list:
        return [with_defaults(item, schema.items) for item in value]
    if type(value) is not dict:
        return value
    missing = {name: None for name, field in schema.properties.items() if field.default is not None}
    fields = value | {name: schema.properties[name].default for name in missing if name not in value}
    return {name: with_defaults(item, schema.properties.get(name, schema.values)) for name, item in fields.items()}


def converts_by_webhook(crd: Object) -> bool:
    conversion = crd["spec"].get("conversion")
    return isinstance(conversion, dict) and conversion.get("strategy") == "Webhook"


def through_storage(obj: Object, resource: Resource, catalog: Catalog) -> Object:
    """A custom resource is stored in one version, whose schema prunes it and gives it defaults when it is read."""
    storage = next((other for other in catalog.equivalents(resource) if other.crd_version.get("storage")), resource)
    if resource.crd is None or converts_by_webhook(resource.crd):
        storage = resource
    stored = _prune(obj, storage.schema)
    problems: list[Problem] = []
    read = decode_custom(stored, storage.schema, problems)
    # Where the versions give a field different types, the server hands the value over as it is.
    return dict(_prune(with_defaults(stored, storage.schema) if problems else read, resource.schema))


def decode_schemaless(value: Object, release: Release, problems: list[Problem]) -> Object:
    """For a kind whose CRD is not at hand: only the metadata is known."""
    return value | {"metadata": _metadata(value.get("metadata"), release, ((), "metadata"), problems)}


def _decode(value: Any, schema: Schema, trail: Trail, problems: list[Problem], keep_unknown: bool = False) -> Any:
    if schema.type_name:
        return _metadata(value, schema.release, trail, problems)
    expected = (int, str) if schema.is_int_or_string else _PYTHON_TYPES.get(schema.type)
    if expected and type(value) not in expected:
        if value is not None or not schema.nullable:
            problems.append(wrong_type(trail, value, schema))
        return None
    if type(value) is dict:
        return _object(value, schema, trail, problems, keep_unknown or schema.keeps_unknown_fields)
    if type(value) is list and (items := schema.items or (None if schema.raw else schema)):
        keep_unknown = keep_unknown or schema.keeps_unknown_fields
        return [
            _decode(_or_default(item, items), items, (trail, index), problems, keep_unknown)
            for index, item in enumerate(value)
        ]
    return value


def _object(value: Object, schema: Schema, trail: Trail, problems: list[Problem], keep_unknown: bool) -> Object:
    result = {}
    properties, values = schema.properties, schema.values
    for name, item in value.items():
        field = properties[name] if name in properties else values  # noqa: SIM401 (get() would raise and catch)
        if field is None:
            if keep_unknown:
                result[name] = item
            else:
                problems.append(unknown_field((trail, name), schema))
        elif _is_kept(item, field):
            result[name] = _decode(_or_default(item, field), field, (trail, name), problems)
    for name, declared in schema.raw.get("properties", {}).items():
        if name not in result and (default := declared.get("default")) is not None:
            # A fault in a default is the CRD's, and has no position in this object.
            result[name] = _decode(default, properties[name], (trail, name), [])
    return result


def _or_default(value: Any, schema: Schema) -> Any:
    return schema.default if value is None and not schema.nullable else value


def _metadata(value: Any, release: Release, trail: Trail, problems: list[Problem]) -> Object:
    metadata: Object = built_in_decoder(_metadata_schema(release))(value, trail, problems)
    if metadata.get("creationTimestamp", "") is None:
        del metadata["creationTimestamp"]
    return metadata


@cache
def _metadata_schema(release: Release) -> Schema:
    return Schema({"ref": OBJECT_META}, release)
