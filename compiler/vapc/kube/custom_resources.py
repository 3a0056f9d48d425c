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
    """`value` without the fields that `schema` lacks."""
    keep_unknown = keep_unknown or schema.keeps_unknown_fields
    if isinstance(value, list) and schema.items:
        return [_prune(item, schema.items, keep_unknown) for item in value]
    if not isinstance(value, dict) or schema.type_name:
        return value
    fields = ((name, item, schema.properties.get(name, schema.values)) for name, item in value.items())
    return {name: _prune(item, field) if field else item for name, item, field in fields if field or keep_unknown}


def converts_by_webhook(crd: Object) -> bool:
    conversion = crd["spec"].get("conversion")
    return isinstance(conversion, dict) and conversion.get("strategy") == "Webhook"


def through_storage(obj: Object, resource: Resource, catalog: Catalog) -> Object:
    """A custom resource is stored in one version, whose schema prunes it and gives it defaults when it is read."""
    storage = next((other for other in catalog.equivalents(resource) if other.crd_version.get("storage")), resource)
    if resource.crd is None or converts_by_webhook(resource.crd):
        storage = resource
    # Where the versions give a field different types, the server hands the value over as it is.
    problems: list[Problem] = []
    read = decode_custom(_prune(obj, storage.schema), storage.schema, problems)
    return obj if problems else dict(_prune(read, resource.schema))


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
        elif (item := _or_default(item, field)) is not None or field.nullable or not field.raw:
            result[name] = _decode(item, field, (trail, name), problems)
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
