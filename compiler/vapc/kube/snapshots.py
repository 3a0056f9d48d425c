"""Reads the snapshots that tools/snapshot_schemas.py takes of each release, one API package at a time."""

from __future__ import annotations

import json
import os
from functools import cache
from typing import Any

from vapc.releases import Release

FOLDER = os.path.join(os.path.dirname(__file__), "schemas")


@cache
def read_snapshot(release: Release, name: str) -> Any:
    """`resources`, or the types of a package such as `apps.v1`."""
    with open(os.path.join(FOLDER, str(release.known), f"{name}.json"), "rb") as file:
        return json.load(file)


def type_definition(release: Release, type_name: str) -> dict[str, Any]:
    """The trimmed OpenAPI definition of a type such as `core.v1.PodSpec`."""
    package, _, name = type_name.rpartition(".")
    definition: dict[str, Any] = read_snapshot(release, package)[name]
    return definition
