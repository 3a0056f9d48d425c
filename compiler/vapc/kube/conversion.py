"""Converts an object to another version of its kind, as `matchPolicy: Equivalent` needs."""

from __future__ import annotations

from typing import Any

from vapc.kube.catalog import Catalog, Resource
from vapc.kube.custom_resources import converts_by_webhook, through_storage
from vapc.kube.decoding import zero_struct
from vapc.kube.schema import Schema
from vapc.source import Object

# In these versions of resource.k8s.io a request has no `exactly`, and a device has `basic`.
_FLAT_VERSIONS = ("v1alpha3", "v1beta1")
# A core Event's names for the fields that events.k8s.io names otherwise.
_EVENT_FIELDS = {
    "involvedObject": "regarding",
    "message": "note",
    "source": "deprecatedSource",
    "firstTimestamp": "deprecatedFirstTimestamp",
    "lastTimestamp": "deprecatedLastTimestamp",
    "count": "deprecatedCount",
    "reportingComponent": "reportingController",
}


class UnknownConversionError(Exception):
    """The server would convert the object in a way that cannot be repeated here. `str()` says why."""


def convert(obj: Object, api_version: str, catalog: Catalog, is_stored: bool = False) -> Object:
    """`obj`, which has been prepared, as `api_version` shows it. The result may share parts with `obj`.

    Only reading from storage prunes a custom resource. That of a request keeps fields which the other version lacks.
    """
    if obj["apiVersion"] == api_version:
        return obj
    source = catalog.find(obj["apiVersion"], obj["kind"])
    others = catalog.equivalents(source) if source else ()
    target = next((other for other in others if other.api_version == api_version), None)
    try:
        if source is None or target is None:
            raise UnknownConversionError(f"they are not two versions of one kind in Kubernetes {catalog.release}")
        result = _convert(obj, source, target) | {"apiVersion": api_version}
        return through_storage(result, target, catalog) if is_stored and target.crd else result
    except UnknownConversionError as error:
        message = f"cannot convert a {obj['kind']} from {obj['apiVersion']} to {api_version}: {error}"
        raise UnknownConversionError(message) from None


def _convert(obj: Object, source: Resource, target: Resource) -> Object:
    if source.crd:
        if converts_by_webhook(source.crd):
            raise UnknownConversionError("its CustomResourceDefinition converts through a webhook")
        return obj
    if source.kind == "HorizontalPodAutoscaler":
        return _convert_autoscaler(obj, target)
    if source.kind == "Event":
        names = _EVENT_FIELDS if target.group else {new: old for old, new in _EVENT_FIELDS.items()}
        obj = {names.get(name, name): value for name, value in obj.items()}
    elif source.kind == "PriorityLevelConfiguration" and _has_no_shares(obj):
        raise UnknownConversionError("v1beta3 writes a nominalConcurrencyShares of 0 as an annotation")
    elif source.group == "resource.k8s.io":
        obj = _convert_devices(obj, source.version, target.version)
    fitted: Object = _fit(obj, target.schema)
    return fitted


def _has_no_shares(level: Object) -> bool:
    is_marked = any(
        key.endswith("preserve-zero-concurrency-shares") for key in level["metadata"].get("annotations", ())
    )
    return is_marked or level["spec"].get("limited", {}).get("nominalConcurrencyShares") == 0


def _convert_autoscaler(obj: Object, target: Resource) -> Object:
    from vapc.kube import autoscalers

    return autoscalers.to_v1(obj, target.release) if target.version == "v1" else autoscalers.to_v2(obj)


def _convert_devices(obj: Object, source: str, target: str) -> Object:
    spec = obj["spec"]
    if obj["kind"] == "ResourceClaimTemplate":
        spec = spec | {"spec": _convert_claim(spec["spec"], source, target)}
    elif obj["kind"] == "ResourceClaim":
        spec = _convert_claim(spec, source, target)
    elif obj["kind"] == "ResourceSlice" and spec["devices"]:
        spec = spec | {"devices": [_convert_device(device, source, target) for device in spec["devices"]]}
    return obj | {"spec": spec}


def _convert_claim(spec: Object, source: str, target: str) -> Object:
    requests = spec["devices"]["requests"]
    if not requests or (source in _FLAT_VERSIONS) == (target in _FLAT_VERSIONS):
        return spec
    reshape = _flatten_request if target in _FLAT_VERSIONS else _nest_request
    return spec | {"devices": spec["devices"] | {"requests": [reshape(request) for request in requests]}}


def _flatten_request(request: Object) -> Object:
    return {name: value for name, value in request.items() if name != "exactly"} | dict(request.get("exactly", {}))


def _nest_request(request: Object) -> Object:
    outer = {name: value for name, value in request.items() if name in ("name", "firstAvailable")}
    exactly = {name: value for name, value in request.items() if name not in outer}
    return outer if exactly == {"deviceClassName": ""} else outer | {"exactly": exactly}


def _convert_device(device: Object, source: str, target: str) -> Object:
    fields = dict(device.get("basic", {}) if source in _FLAT_VERSIONS else device)
    fields.pop("name", None)
    if "capacity" in fields and "v1alpha3" in (source, target):
        fields["capacity"] = {
            name: entry["value"] if target == "v1alpha3" else {"value": entry}
            for name, entry in fields["capacity"].items()
        }
    return {"name": device["name"]} | ({"basic": fields} if target in _FLAT_VERSIONS else fields)


def _fit(value: Any, schema: Schema) -> Any:
    """`value` with the zero values that this version's Go types would show. A field that they lack is an error."""
    if isinstance(value, list) and schema.items:
        return [_fit(item, schema.items) for item in value]
    if not isinstance(value, dict) or schema.keeps_unknown_fields:
        return value
    if schema.values:
        return {key: _fit(item, schema.values) for key, item in value.items()}
    result = zero_struct(schema)
    for name, item in value.items():
        if name not in schema.properties and not schema.release.is_known:
            result[name] = item
        elif name not in schema.properties:
            raise UnknownConversionError(f'it is not known what becomes of "{name}", which {schema.name} lacks there')
        elif item or not (item is None or schema.properties[name].drops_zero):
            result[name] = _fit(item, schema.properties[name])
    return result
