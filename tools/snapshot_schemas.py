"""Writes compiler/vapc/kube/schemas/ from real API servers.

    python tools/snapshot_schemas.py RELEASE...

Needs each release's Linux binaries, as the live tests do. A snapshot holds the server's discovery data, and its OpenAPI
definitions without their prose. Each field also gets `empty`, read from the Go types in the server's binary, which says
what a policy sees when the field is left out or given its zero value:

    dropped   absent either way
    kept      absent if left out, but a zero value stays
    zero      its zero value: "", 0, false or an empty struct
    null      null if left out, but a zero value stays
"""

from __future__ import annotations

import json
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from go_structs import Field, GoProgram

from vapc.kube.snapshots import FOLDER
from vapc.live import Server, control_plane
from vapc.releases import Release

Json = dict[str, Any]

EVERYTHING_ON = ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"]
OPERATIONS = {"create": "CREATE", "update": "UPDATE", "delete": "DELETE"}
MERGE_KEYWORDS = ("x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type")
KEPT_KEYWORDS = ("type", "format", "enum", "required", *MERGE_KEYWORDS)
ANY = {"x-kubernetes-preserve-unknown-fields": True}
# Types that write their own JSON. They are copied into each field that has them.
CUSTOM_TYPES: dict[str, Json] = {
    "api.resource.Quantity": {"type": "string", "format": "quantity"},
    "util.intstr.IntOrString": {"x-kubernetes-int-or-string": True},
    "meta.v1.Time": {"type": "string", "format": "date-time"},
    "meta.v1.MicroTime": {"type": "string", "format": "date-time-micro"},
    "meta.v1.FieldsV1": {"type": "object", **ANY},
    "pkg.runtime.RawExtension": ANY,
    "apiextensions.v1.JSON": ANY,
    "apiextensions.v1.JSONSchemaPropsOrArray": {"ref": "apiextensions.v1.JSONSchemaProps", "or": "array"},
    "apiextensions.v1.JSONSchemaPropsOrBool": {"ref": "apiextensions.v1.JSONSchemaProps", "or": "boolean"},
    "apiextensions.v1.JSONSchemaPropsOrStringArray": ANY,
}
GO_SCALARS = {
    "bool": {"type": "boolean"},
    "string": {"type": "string"},
    "int32": {"type": "integer", "format": "int32"},
}


def short_name(name: str) -> str:
    """`core.v1.Pod`, from the type's OpenAPI name or its Go name."""
    return ".".join(re.split(r"[./]", name)[-3:])


def group_versions(server: Server) -> Iterator[tuple[str, str]]:
    """Each apiVersion with its path, a group's preferred version first."""
    yield "v1", "/api/v1"
    for group in sorted(server.call("GET", "/apis").body["groups"], key=lambda group: group["name"]):
        for version in group["versions"]:
            yield version["groupVersion"], f"/apis/{version['groupVersion']}"


def operations(entry: Json) -> list[str]:
    if entry["kind"].endswith("Options"):
        return ["CONNECT"]
    return [operation for verb, operation in OPERATIONS.items() if verb in entry["verbs"]]


def discover(server: Server) -> dict[tuple[str, str], Json]:
    resources: dict[tuple[str, str], Json] = {}
    for api_version, path in group_versions(server):
        for entry in sorted(server.call("GET", path).body["resources"], key=lambda entry: entry["name"]):
            plural, _, subresource = entry["name"].partition("/")
            if subresource:
                own = "/".join(filter(None, [entry.get("group"), entry.get("version")]))
                body = [own or api_version, entry["kind"], *operations(entry)]
                resources[api_version, plural].setdefault("subresources", {})[subresource] = body
            else:
                resources[api_version, plural] = {
                    "apiVersion": api_version,
                    "kind": entry["kind"],
                    "plural": plural,
                    "namespaced": entry["namespaced"],
                    "operations": operations(entry),
                }
    return resources


def openapi_definitions(server: Server) -> dict[str, Json]:
    return {
        short_name(name): definition
        for _, path in group_versions(server)
        for name, definition in server.call("GET", f"/openapi/v3{path}").body["components"]["schemas"].items()
    }


def when_empty(field: Field, schema: Json) -> str:
    omitted = "omitempty" in field.options
    if field.kind == "pointer":
        return "kept" if omitted else "null"
    if field.kind == "struct":
        if "omitzero" in field.options:
            return "dropped"
        return "null" if schema == ANY or schema.get("format", "").startswith("date-time") else "zero"
    return "dropped" if omitted else "null" if field.kind in ("slice", "map") else "zero"


def trim(schema: Json, add_type: Callable[[str], None]) -> Json:
    """The keywords that vapc reads. `add_type` is called for each type that the schema refers to."""
    trimmed = {keyword: schema[keyword] for keyword in KEPT_KEYWORDS if keyword in schema}
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        trimmed |= CUSTOM_TYPES.get(short_name(reference), {"ref": short_name(reference)})
        if "ref" in trimmed:
            add_type(trimmed["ref"])
    for keyword in ("items", "additionalProperties"):
        if keyword in schema:
            trimmed[keyword] = trim(schema[keyword], add_type)
    if schema.get("default"):
        trimmed["default"] = schema["default"]
    if trimmed.get("x-kubernetes-list-type") == "atomic":
        del trimmed["x-kubernetes-list-type"]
    if "x-kubernetes-patch-merge-key" in schema:
        trimmed.setdefault("x-kubernetes-list-map-keys", [schema["x-kubernetes-patch-merge-key"]])
    return trimmed


class Types:
    """The trimmed definitions of the types that have been asked for, and of all that they refer to."""

    def __init__(self, definitions: dict[str, Json], program: GoProgram) -> None:
        self._definitions = definitions
        self._structs = {
            short_name(name): fields
            for name, fields in program.structs("k8s.io/").items()
            if re.match(r"k8s\.io/(api|(apimachinery|apiextensions-apiserver|kube-aggregator)/pkg/apis)/", name)
        }
        self._kinds = {
            ("/".join(filter(None, [gvk["group"], gvk["version"]])), gvk["kind"]): name
            for name, definition in definitions.items()
            for gvk in definition.get("x-kubernetes-group-version-kind", [])
        }
        self.trimmed: dict[str, Json] = {}

    def of_kind(self, api_version: str, kind: str) -> str:
        name = self._kinds.get((api_version, kind), f"core.v1.{kind}")
        self._add(name)
        return name

    def _add(self, name: str) -> None:
        if name in self.trimmed:
            return
        definition = self._definitions.get(name) or self._from_go(name)
        self.trimmed[name] = trimmed = trim(definition, self._add)
        trimmed["properties"] = {}
        for field, schema in definition.get("properties", {}).items():
            schema = trim(schema, self._add)
            trimmed["properties"][field] = schema | {"empty": when_empty(self._structs[name][field], schema)}

    def _from_go(self, name: str) -> Json:
        """OpenAPI describes the options of exec and the like as query parameters, not as a type."""
        properties = {
            key: {"type": "array", "items": GO_SCALARS[field.element]} if field.element else GO_SCALARS[field.kind]
            for key, field in self._structs[name].items()
        }
        return {"type": "object", "properties": properties}


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def write(folder: Path, resources: list[Json], bodies: dict[str, str], types: dict[str, Json]) -> None:
    """One resource or type to a line, so that a diff between snapshots can be read."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    lines = ",\n".join(map(compact, resources))
    (folder / "resources.json").write_text(f'{{"bodies":{compact(bodies)},"resources":[\n{lines}\n]}}\n')
    packages = defaultdict(list)
    for full_name, definition in sorted(types.items()):
        package, _, name = full_name.rpartition(".")
        packages[package].append(f'"{name}":{compact(definition)}')
    for package, members in packages.items():
        (folder / f"{package}.json").write_text("{\n" + ",\n".join(members) + "\n}\n")


def snapshot(release: Release) -> None:
    with control_plane(release, stock=True) as server:
        stock = discover(server)
    with control_plane(release, stock=True, flags=EVERYTHING_ON) as server:
        resources = discover(server)
        types = Types(openapi_definitions(server), GoProgram(server.binaries / "kube-apiserver"))
    bodies = {}
    for key, resource in resources.items():
        resource["schema"] = {"ref": types.of_kind(resource["apiVersion"], resource["kind"])}
        if key not in stock:
            resource["stock"] = False
        for api_version, kind, *_ in resource.get("subresources", {}).values():
            if kind != resource["kind"]:
                bodies[f"{api_version}/{kind}"] = types.of_kind(api_version, kind)
    write(Path(FOLDER, str(release)), list(resources.values()), bodies, types.trimmed)
    print(f"{release}: {len(resources)} resources, {len(types.trimmed)} types", flush=True)


if __name__ == "__main__":
    for text in sys.argv[1:] or sys.exit(__doc__):
        snapshot(Release.parse(text))
