"""Reads the versions of a CustomResourceDefinition, and refuses one that is malformed."""

from __future__ import annotations

import re
from typing import Any, NoReturn

from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.problems import describe_path
from vapc.source import Document, FieldPath, Object

_TYPE_NAMES = {str: "a string", list: "a list", dict: "a mapping", bool: "true or false"}
_SCHEMA_KEYWORDS = {
    "type": str,
    "format": str,
    "pattern": str,
    "properties": dict,
    "items": dict,
    "required": list,
    "enum": list,
    "x-kubernetes-list-type": str,
    "x-kubernetes-list-map-keys": list,
}
# vapc's own additions to OpenAPI, which must not come from a user.
_SNAPSHOT_KEYWORDS = {"ref", "empty", "or"}
_TYPES = ("object", "array", "string", "integer", "number", "boolean")


def version_entries(crd: Document) -> list[Object]:
    """An entry like those of a snapshot for each version, served or not, in the order written."""
    _require(crd, ("spec",), dict)
    _require(crd, ("spec", "names"), dict)
    group = _require(crd, ("spec", "group"), str)
    scope = _require(crd, ("spec", "scope"), str)
    if scope not in ("Namespaced", "Cluster"):
        _refuse(crd, ("spec", "scope"), "must be Namespaced or Cluster")
    if crd.value["spec"].get("conversion") is not None:
        _require(crd, ("spec", "conversion"), dict)
        if _require(crd, ("spec", "conversion", "strategy"), str) not in ("None", "Webhook"):
            _refuse(crd, ("spec", "conversion", "strategy"), "must be None or Webhook")
    common = {
        "kind": _require(crd, ("spec", "names", "kind"), str),
        "plural": _require(crd, ("spec", "names", "plural"), str),
        "namespaced": scope == "Namespaced",
        "operations": ("CREATE", "UPDATE", "DELETE"),
    }
    entries: list[Object] = []
    for index in range(len(_require(crd, ("spec", "versions"), list))):
        path = ("spec", "versions", index)
        version = _require(crd, path, dict)
        api_version = f"{group}/{_require(crd, (*path, 'name'), str)}"
        bodies = {"status": (api_version, common["kind"], "UPDATE"), "scale": ("autoscaling/v1", "Scale", "UPDATE")}
        declared = _subresources(crd, (*path, "subresources")) if version.get("subresources") else {}
        own = {
            "apiVersion": api_version,
            "schema": _schema(crd, (*path, "schema")),
            "subresources": {key: body for key, body in bodies.items() if declared.get(key) is not None},
        }
        entries.append(common | own)
    schemas = [entry["schema"] for entry in entries]
    return [entry | {"schema": entry["schema"] | {"versions": schemas}} for entry in entries]


def _subresources(crd: Document, path: FieldPath) -> Object:
    declared: Object = _require(crd, path, dict)
    if declared.get("scale") is not None:
        _require(crd, (*path, "scale"), dict)
        _require(crd, (*path, "scale", "specReplicasPath"), str)
    return declared


def _schema(crd: Document, path: FieldPath) -> Object:
    _require(crd, path, dict)
    root: Object = _require(crd, (*path, "openAPIV3Schema"), dict)
    if root.get("type", "object") != "object" or root.get("x-kubernetes-int-or-string"):
        _refuse(crd, (*path, "openAPIV3Schema", "type"), "must be object")
    pending: list[tuple[FieldPath, Any]] = [((*path, "openAPIV3Schema"), root)]
    while pending:
        at, node = pending.pop()
        if not isinstance(node, dict):
            _refuse(crd, at, "must be a mapping")
        for keyword in sorted(node.keys() & _SCHEMA_KEYWORDS.keys()):
            _require(crd, (*at, keyword), _SCHEMA_KEYWORDS[keyword])
        for keyword in node.keys() & _SNAPSHOT_KEYWORDS:
            _refuse(crd, (*at, keyword), "is not a keyword of a schema")
        for keyword in node.keys() & {"required", "x-kubernetes-list-map-keys"}:
            for index in range(len(node[keyword])):
                _require(crd, (*at, keyword, index), str)
        if node.get("type", "object") not in _TYPES:
            _refuse(crd, (*at, "type"), f"must be one of {', '.join(_TYPES)}")
        pending += [((*at, "properties", name), child) for name, child in node.get("properties", {}).items()]
        elements = [key for key in ("items", "additionalProperties") if not isinstance(node.get(key), bool | None)]
        pending += [((*at, key), node[key]) for key in elements]
    return root


def version_priority(version: str) -> tuple[int, int, int, str]:
    """Kubernetes' order: v2, v1, v2beta1, v1beta2, v1alpha1, then any other name."""
    found = re.fullmatch(r"v([0-9]+)(?:(beta|alpha)([0-9]+))?", version)
    if not found:
        return 3, 0, 0, version
    return (None, "beta", "alpha").index(found[2]), -int(found[1]), -int(found[3] or 0), version


def _require(crd: Document, path: FieldPath, expected: type) -> Any:
    """The value at `path`, whose parent has been checked already."""
    parent = crd.child(*path[:-1]).value
    value = parent[path[-1]] if isinstance(path[-1], int) else parent.get(path[-1])
    if not isinstance(value, expected):
        _refuse(crd, path, "is required" if value is None else f"must be {_TYPE_NAMES[expected]}")
    return value


def _refuse(crd: Document, path: FieldPath, problem: str) -> NoReturn:
    message = f"CustomResourceDefinition: {describe_path(path)} {problem}"
    raise InputError(Diagnostic("invalid-crd", message, crd.position(path)))
