"""Writes the snapshot of a release that has no server at hand, from its published OpenAPI and the snapshot before it.

    python tools/snapshot_openapi.py RELEASE FILE

FILE is Kubernetes' swagger.json, or the _definitions.json made from it. It does not say what only a server knows, so:

- a field or a kind that the release before has, in any version, is taken to be as it was there;
- a new field is taken to follow the API conventions, by which an optional one is a pointer, a list or a map;
- a new kind is taken to be namespaced, and a version to be served by default if it is stable.

Replace the result with that of snapshot_schemas.py once there is a server.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from snapshot_schemas import Json, short_name, trim, write

from vapc.kube.crds import version_priority
from vapc.kube.snapshots import FOLDER, read_snapshot
from vapc.releases import Release

NOT_RESOURCES = ("meta.v1.", "pkg.")
HAS_NO_POINTER = ("metadata", "spec", "status")


def read_definitions(file: str) -> dict[str, Json]:
    def without_null(schema: Json) -> Json:
        return schema | {"type": schema["type"][0]} if isinstance(schema.get("type"), list) else schema

    whole = json.loads(Path(file).read_bytes(), object_hook=without_null)
    return {short_name(name): each for name, each in (whole.get("definitions") or whole["$defs"]).items()}


def unversioned(name: str) -> tuple[str, str]:
    return name.partition(".")[0], name.rpartition(".")[2]


def conventional_emptiness(field: str, schema: Json, is_required: bool) -> str:
    if schema.get("format", "").startswith("date-time"):
        return "null" if is_required else "kept"
    if schema.get("type") in ("array", "object"):
        return "null" if is_required else "dropped"
    return "zero" if is_required or ("ref" in schema and field in HAS_NO_POINTER) else "kept"


class Types:
    def __init__(self, definitions: dict[str, Json], previous: Release) -> None:
        self._definitions = definitions
        packages = sorted(path.stem for path in Path(FOLDER, str(previous)).glob("*.v*.json"))
        self._earlier = {
            f"{package}.{name}": each for package in packages for name, each in read_snapshot(previous, package).items()
        }
        self._in_any_version = {unversioned(name): each for name, each in self._earlier.items()}
        self.trimmed: dict[str, Json] = {}

    def add(self, name: str) -> None:
        if name in self.trimmed:
            return
        if name not in self._definitions:  # The options of exec and the like.
            self.trimmed[name] = self._earlier[name]
            return
        definition = self._definitions[name]
        earlier = (self._earlier.get(name) or self._in_any_version.get(unversioned(name), {})).get("properties", {})
        self.trimmed[name] = trimmed = trim(definition, self.add) | {"properties": {}}
        for field, published in definition.get("properties", {}).items():
            schema = trim(published, self.add)
            if field in ("apiVersion", "kind"):  # _definitions.json gives these an enum.
                schema.pop("enum", None)
            schema["empty"] = conventional_emptiness(field, schema, field in definition.get("required", ()))
            trimmed["properties"][field] = with_known_facts(schema, earlier.get(field, {}))


def with_known_facts(schema: Json, earlier: Json) -> Json:
    if not earlier or schema.get("type") != earlier.get("type"):
        return schema
    inner = {
        keyword: with_known_facts(schema[keyword], earlier[keyword])
        for keyword in ("items", "additionalProperties")
        if keyword in schema and keyword in earlier
    }
    return earlier | schema | inner | ({"empty": earlier["empty"]} if "empty" in earlier else {})


def resources(definitions: dict[str, Json], previous: Json) -> Iterator[Json]:
    earlier = {(each["apiVersion"].rpartition("/")[0], each["kind"]): each for each in previous["resources"]}
    only_bodies = set(previous["bodies"].values()) - {each["schema"]["ref"] for each in previous["resources"]}
    for name, definition in definitions.items():
        if name.startswith(NOT_RESOURCES) or name.endswith("List") or name in only_bodies:
            continue
        for gvk in definition.get("x-kubernetes-group-version-kind", ()):
            group, version, kind = gvk["group"], gvk["version"], gvk["kind"]
            api_version = f"{group}/{version}".lstrip("/")
            new = {"kind": kind, "plural": f"{kind.lower()}s", "namespaced": True}
            entry = dict(earlier.get((group, kind)) or new | {"operations": ["CREATE", "UPDATE", "DELETE"]})
            subresources = entry.get("subresources", {})
            if "UPDATE" in entry["operations"] and "status" in definition["properties"]:
                subresources = subresources | {"status": [api_version, kind, "UPDATE"]}
            entry |= {"apiVersion": api_version, "schema": {"ref": name}, "subresources": subresources}
            entry["stock"] = version[1:].isdigit()
            yield {
                key: value
                for key, value in entry.items()
                if (key, value) not in [("stock", True), ("subresources", {})]
            }


def place_in_discovery(resource: Json) -> tuple[object, ...]:
    group, _, version = resource["apiVersion"].rpartition("/")
    return group, version_priority(version), resource["plural"]


def snapshot(release: Release, file: str) -> None:
    previous = release._replace(minor=release.minor - 1)
    definitions, index = read_definitions(file), read_snapshot(previous, "resources")
    served = sorted(resources(definitions, index), key=place_in_discovery)
    types = Types(definitions, previous)
    for name in [*(each["schema"]["ref"] for each in served), *index["bodies"].values()]:
        types.add(name)
    write(Path(FOLDER, str(release)), served, index["bodies"], types.trimmed)
    print(f"{release}: {len(served)} resources, {len(types.trimmed)} types")


if __name__ == "__main__":
    _, release_text, definitions_file = sys.argv
    snapshot(Release.parse(release_text), definitions_file)
