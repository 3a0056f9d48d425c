"""A request's options, from its URL."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qs, unquote

from vapc.kube.schema import Schema
from vapc.replay.events import Entry
from vapc.source import Object

_OF_WRITE = {"dryRun": "array", "fieldManager": "string", "fieldValidation": "string"}
_OF_DELETE = {
    "dryRun": "array",
    "gracePeriodSeconds": "integer",
    "orphanDependents": "boolean",
    "propagationPolicy": "string",
}
_TYPES = {"array": list, "boolean": bool, "integer": int, "string": str}
_IN_DELETE_OPTIONS = {name: _TYPES[each] for name, each in _OF_DELETE.items()} | {"preconditions": dict}


def options_of(entry: Entry) -> Object:
    """What the client put in `request.options`, `dryRun` included."""
    body = entry.event.request_object
    if entry.operation == "DELETE" and isinstance(body, dict):
        return {name: value for name, value in body.items() if type(value) is _IN_DELETE_OPTIONS.get(name)}
    options = _read_query(entry, _OF_DELETE if entry.operation == "DELETE" else _OF_WRITE)
    if entry.ref.subresource == "eviction" and isinstance(body, dict):
        deletion = body.get("deleteOptions")
        return options | {"dryRun": ["All"]} if isinstance(deletion, dict) and deletion.get("dryRun") else options
    return options


def connect_options(entry: Entry, schema: Schema) -> Object:
    """The fields of the object that admission sees for an exec, an attach, a port-forward or a proxy."""
    if entry.ref.subresource == "proxy":
        path = entry.event.request_uri.partition("?")[0]
        return {"path": unquote(path.partition(f"/{entry.ref.resource}/")[2].partition("/proxy")[2])}
    options = _read_query(entry, {name: field.type for name, field in schema.properties.items()})
    if "ports" in options:
        options["ports"] = [_number(port) for listed in options["ports"] for port in listed.split(",")]
    return {name: value for name, value in options.items() if name not in ("apiVersion", "kind")}


def _read_query(entry: Entry, types: Mapping[str, str]) -> Object:
    query = _parse(entry.event.request_uri.partition("?")[2])
    return {name: _value(texts, types[name]) for name, texts in query.items() if name in types}


@lru_cache(maxsize=256)
def _parse(query: str) -> Mapping[str, list[str]]:
    return parse_qs(query, keep_blank_values=True)


def _value(texts: list[str], type_name: str) -> Any:
    if type_name == "boolean":
        return texts[0].lower() not in ("0", "false")
    return texts if type_name == "array" else _number(texts[0]) if type_name == "integer" else texts[0]


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else 0
