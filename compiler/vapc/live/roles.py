"""Fills aggregated ClusterRoles such as `view` and `edit`, as a cluster's controller would."""

from __future__ import annotations

from vapc.kube.selectors import Selector, labels_of
from vapc.live.server import Server
from vapc.source import Object

CLUSTER_ROLES = "/apis/rbac.authorization.k8s.io/v1/clusterroles"


def aggregate_roles(server: Server) -> None:
    roles = server.call("GET", CLUSTER_ROLES).body["items"]
    for role in roles:
        if "aggregationRule" in role:
            server.call("PUT", f"{CLUSTER_ROLES}/{role['metadata']['name']}", role | {"rules": _rules(role, roles)})


def _rules(role: Object, roles: list[Object]) -> list[Object]:
    if "aggregationRule" not in role:
        return role.get("rules") or []
    selectors = [Selector.parse(each) for each in role["aggregationRule"].get("clusterRoleSelectors") or ()]
    others = [other for other in roles if other is not role]
    parts = [other for other in others if any(selector.matches(labels_of(other)) for selector in selectors)]
    return [rule for part in parts for rule in _rules(part, others)]
