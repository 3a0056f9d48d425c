"""Converts an object to another version of its kind, as `matchPolicy: Equivalent` needs."""

from __future__ import annotations

from vapc.kube.catalog import Catalog
from vapc.source import Object


class UnknownConversionError(Exception):
    """The server would convert the object in a way that cannot be repeated here. `str()` says why."""


def convert(obj: Object, api_version: str, catalog: Catalog) -> Object:
    """`obj`, which has been prepared, as `api_version` shows it. The result may share parts with `obj`."""
    if obj["apiVersion"] == api_version:
        return obj
    raise UnknownConversionError(f"vapc cannot convert a {obj['kind']} from {obj['apiVersion']} to {api_version}")
