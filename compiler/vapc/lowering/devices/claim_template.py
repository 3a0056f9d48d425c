"""A ClusterTemplate's `template`: checked against each release's schema, and converted for the target."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from vapc.diagnostics import did_you_mean
from vapc.kube.catalog import Catalog
from vapc.kube.schema import OBJECT_META, Schema
from vapc.lowering.context import Context
from vapc.lowering.devices.claim_devices import check_devices
from vapc.releases import DEFAULT, SUPPORTED, DeviceApi, Release
from vapc.source import FieldPath, Object
from vapc.spec.cluster_template import ClusterTemplate
from vapc.spec.model import show

# One place in the template, in each release that has it.
Schemas = Mapping[Release, Schema]

_TYPES: dict[str, tuple[type, str]] = {
    "object": (dict, "a mapping"),
    "array": (list, "a list"),
    "string": (str, "a string"),
    "integer": (int, "a whole number"),
    "boolean": (bool, "true or false"),
}
_REQUEST = "DeviceRequest"


def convert_template(context: Context[ClusterTemplate], api: DeviceApi) -> Object:
    """The `spec` of the copies. Mistakes in the template are recorded."""
    template = context.model.spec.template
    earlier_errors = len(context.errors)
    _check(context, template, _template_schemas(), ("spec", "template"))
    if len(context.errors) > earlier_errors:
        return template
    devices = template["spec"].get("devices") or {}
    check_devices(context, devices, ("spec", "template", "spec", "devices"))
    if api.has_exactly or not devices.get("requests"):
        return template
    requests = [_flattened(request) for request in devices["requests"]]
    return template | {"spec": template["spec"] | {"devices": devices | {"requests": requests}}}


def _flattened(request: Object) -> Object:
    """Before v1beta2, the fields under `exactly` were the request's own."""
    return {field: value for field, value in request.items() if field != "exactly"} | (request.get("exactly") or {})


def _template_schemas() -> Schemas:
    return {
        release: resource.schema.properties["spec"]
        for release in SUPPORTED
        if (api := release.profile.devices)
        and (resource := Catalog(release).find(api.api_version, "ResourceClaimTemplate"))
    }


def _check(context: Context[ClusterTemplate], value: Any, schemas: Schemas, path: FieldPath) -> None:
    schema = schemas[max(schemas)]
    if schema.type not in _TYPES or (schema.is_quantity and type(value) in (int, float)):
        return
    expected, description = _TYPES[schema.type]
    is_right_type = type(value) is expected  # Not `isinstance`, which takes true for a whole number.
    if not is_right_type:
        context.error("wrong-type", f"this must be {description}, not {show(value)}", path)
    elif schema.enum and value and value not in schema.enum:
        message = f"{path[-1]} must be {' or '.join(schema.enum)}, not {show(value)}"
        context.error("invalid-value", message, path, did_you_mean(value, schema.enum))
    elif schema.items or schema.values:
        elements = {release: element for release, each in schemas.items() if (element := each.items or each.values)}
        for key, item in enumerate(value) if schema.items else value.items():
            _check(context, item, elements, (*path, key))
    elif schema.type == "object":
        _check_fields(context, {key: item for key, item in value.items() if item is not None}, schemas, path)


def _check_fields(context: Context[ClusterTemplate], value: Object, schemas: Schemas, path: FieldPath) -> None:
    schema = schemas[max(schemas)]
    # The server takes no other metadata in a template.
    fields = ["labels", "annotations"] if schema.type_name == OBJECT_META else list(schema.properties)
    unknown = [field for field in value if field not in fields]
    for field in unknown:
        message, hint = f'{schema.name} has no field "{field}"', _hint(field, schema, fields)
        if context.release.is_known:
            context.error("unknown-field", message, (*path, field), hint, key=True)
        else:
            context.warn("unknown-field", f"{message} that vapc knows of, so it is not checked", (*path, field), hint)
    if not (unknown and context.release.is_known):
        # Later schemas leave out `required` for fields that the server still insists on.
        for field in sorted(schemas.get(DEFAULT, schema).required - value.keys()):
            context.error("missing-field", f'{schema.name} needs the field "{field}"', path)
    for field in value:
        if field in fields:
            children = _field_schemas(schemas, field)
            if context.require_release(min(children), field, (*path, field)):
                _check(context, value[field], children, (*path, field))


def _field_schemas(schemas: Schemas, field: str) -> Schemas:
    return {
        release: schema.properties.get(field, schema)
        for release, schema in schemas.items()
        if field in schema.properties or field == "exactly"
    }


def _hint(field: str, schema: Schema, fields: list[str]) -> str:
    if schema.name == _REQUEST and field in schema.properties["exactly"].properties:
        return f"write the template in v1 form, as exactly: {{{field}: ...}}; it is converted for older releases"
    return did_you_mean(field, fields) or f"its fields are {', '.join(fields)}"
