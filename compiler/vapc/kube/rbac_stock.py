"""The roles and bindings that every API server creates, read from the table in rbac_stock.txt."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vapc.kube.rbac import GROUP
from vapc.releases import Release

if TYPE_CHECKING:
    from vapc.source import Object

TABLE = os.path.join(os.path.dirname(__file__), "rbac_stock.txt")
AGGREGATE_TO = f"{GROUP}/aggregate-to-"
CORE_GROUP = "core"


def stock_objects(release: Release) -> list[Object]:
    objects: list[Object] = []
    role: Object = {}
    with open(TABLE, encoding="utf-8") as table:
        for line in table:
            fact, _, releases = line.partition("#")[0].partition("@")
            if not fact.strip() or not _includes(releases, release.known):
                continue
            match fact.split():
                case ["role", name]:
                    role = _new("Role", name) | {"rules": []}
                    role["metadata"]["labels"] = {"kubernetes.io/bootstrapping": "rbac-defaults"}
                    objects.append(role)
                case ["joins", name]:
                    role["metadata"]["labels"][AGGREGATE_TO + name] = "true"
                case ["gathers", name]:
                    role["aggregationRule"] = {"clusterRoleSelectors": [{"matchLabels": {AGGREGATE_TO + name: "true"}}]}
                case ["binding", name, *subjects]:
                    objects.append(_binding(name, role, subjects))
                case [verbs, *target]:
                    role["rules"].append({"verbs": verbs.split(","), **_target([each.split(",") for each in target])})
    return objects


def _includes(releases: str, release: Release) -> bool:
    first, _, last = releases.strip().partition("-")
    return (not first or Release.parse(first) <= release) and (not last or release <= Release.parse(last))


def _new(kind: str, qualified_name: str) -> Object:
    namespace, _, name = qualified_name.rpartition("/")
    if namespace:
        return {"kind": kind, "metadata": {"name": name, "namespace": namespace}}
    return {"kind": f"Cluster{kind}", "metadata": {"name": name}}


def _binding(name: str, role: Object, subjects: Sequence[str]) -> Object:
    reference = {"kind": role["kind"], "name": role["metadata"]["name"]}
    return _new("RoleBinding", name) | {"roleRef": reference, "subjects": [_subject(each) for each in subjects]}


def _subject(text: str) -> Object:
    kind, _, name = text.partition("=")
    return {"kind": kind, **_new(kind, name)["metadata"]}


def _target(columns: Sequence[list[str]]) -> Object:
    if len(columns) == 1:
        return {"nonResourceURLs": columns[0]}
    groups = ["" if group == CORE_GROUP else group for group in columns[0]]
    return dict(zip(("apiGroups", "resources", "resourceNames"), (groups, *columns[1:]), strict=False))
