"""Rewrite the table of stock roles from a real server of each release.

The releases after the last that has binaries here are taken to have the same roles as it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from vapc.kube.rbac import GROUP, KINDS
from vapc.kube.rbac_stock import AGGREGATE_TO, CORE_GROUP, TABLE
from vapc.live import MissingBinariesError, Server, control_plane, find_binaries
from vapc.releases import OLDEST, SUPPORTED, Release
from vapc.source import Object

HEADER = """\
# What the stock roles allow, and who has them. Written by tools/snapshot_roles.py.
#
#   role [NAMESPACE/]NAME                      starts a Role, or without a namespace a ClusterRole
#     VERBS GROUPS RESOURCES [NAMES]           a rule, in which "core" is the API group ""
#     VERBS PATHS                              a rule for URLs that are not resources
#     joins NAME | gathers NAME                it has, or it selects, the label aggregate-to-NAME
#     binding [NAMESPACE/]NAME KIND=SUBJECT... a binding of it
#
# A line that ends in @FIRST-LAST holds for those releases only; either end may be open.
"""
# What a server that is built from OpenShift's copy of Kubernetes adds.
OF_OPENSHIFT = ("system:openshift:", "service-ca-cert-publisher", "endpointslices/restricted")


def served_objects(server: Server) -> list[Object]:
    lists = {kind: server.call("GET", f"/apis/{GROUP}/v1/{kind.lower()}s").body["items"] for kind in KINDS}
    return [item | {"kind": kind} for kind, items in lists.items() for item in items]


def facts(objects: list[Object]) -> Iterator[tuple[str, str]]:
    """Each line of the table, after the name of its role."""
    return (fact for fact in _all_facts(objects) if not any(word in part for word in OF_OPENSHIFT for part in fact))


def _all_facts(objects: list[Object]) -> Iterator[tuple[str, str]]:
    for obj in objects:
        metadata = obj["metadata"]
        name = _qualified(metadata)
        if "roleRef" in obj:
            subjects = [f"{subject['kind']}={_qualified(subject)}" for subject in obj.get("subjects", ())]
            yield _qualified(metadata | obj["roleRef"]), " ".join(["  binding", name, *subjects])
            continue
        yield name, f"role {name}"
        for label in metadata["labels"]:
            if label.startswith(AGGREGATE_TO):
                yield name, f"  joins {label.removeprefix(AGGREGATE_TO)}"
        for selector in obj.get("aggregationRule", {}).get("clusterRoleSelectors", ()):
            (label,) = selector["matchLabels"]
            yield name, f"  gathers {label.removeprefix(AGGREGATE_TO)}"
        for rule in obj.get("rules") or ():
            groups = [group or CORE_GROUP for group in rule.get("apiGroups", ())]
            columns = [rule["verbs"], groups, *map(rule.get, ("resources", "resourceNames", "nonResourceURLs"))]
            yield name, "  " + " ".join(",".join(column) for column in columns if column)


def _qualified(metadata: Object) -> str:
    return "/".join(filter(None, [metadata.get("namespace"), metadata["name"]]))


def _spans(releases: set[Release], newest: Release) -> Iterator[str]:
    for first in sorted(releases):
        if first._replace(minor=first.minor - 1) not in releases:
            last = first
            while (following := last._replace(minor=last.minor + 1)) in releases:
                last = following
            span = f" @{'' if first == OLDEST else first}-{'' if last == newest else last}"
            yield "" if span == " @-" else span


def _has_binaries(release: Release) -> bool:
    try:
        return bool(find_binaries(release))
    except MissingBinariesError:
        return False


def main() -> None:
    newest = max(filter(_has_binaries, SUPPORTED))
    table: dict[str, dict[str, set[Release]]] = defaultdict(lambda: defaultdict(set))
    for release in reversed(SUPPORTED[: SUPPORTED.index(newest) + 1]):
        with control_plane(release) as server:
            for role, line in facts(served_objects(server)):
                table[role][line].add(release)
    rows = [row for role in sorted(table) for row in table[role].items()]
    lines = [line + span for line, seen in rows for span in _spans(seen, newest)]
    Path(TABLE).write_text("\n".join([HEADER, *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
