"""What the recorded `authorizer` scenario cannot show: other releases, and roles that a cluster adds to."""

import pytest

from tests.support.admission import RBAC, admission, bound, config_map, manifest, request
from vapc.admission import User
from vapc.releases import Release

CHECK = "authorizer.group('{}').resource('{}').namespace('default').check('{}').allowed()"


def is_allowed(username, *check, cluster=(), release="1.34"):
    decider = admission(bound("p", CHECK.format(*check)), cluster, Release.parse(release))
    return decider.decide(request(config_map("p"), user=User(username))).verdict == "allow"


def grant(role):
    reference = {"apiGroup": RBAC, "kind": "ClusterRole", "name": role}
    return manifest(
        f"{RBAC}/v1", "ClusterRoleBinding", "b", roleRef=reference, subjects=[{"kind": "User", "name": "a"}]
    )


@pytest.mark.parametrize(("release", "allowed"), [("1.31", False), ("1.32", True)])
def test_the_stock_roles_follow_the_release(release, allowed):
    controller = "system:serviceaccount:kube-system:endpoint-controller"
    assert is_allowed(controller, "", "endpoints", "watch", release=release) is allowed


@pytest.mark.parametrize(("role", "allowed"), [("admin", True), ("edit", True), ("view", False)])
def test_a_labelled_role_joins_the_stock_ones_above_it(role, allowed):
    rules = [{"apiGroups": ["example.com"], "resources": ["widgets"], "verbs": ["get"]}]
    part = manifest(f"{RBAC}/v1", "ClusterRole", "part", labels={f"{RBAC}/aggregate-to-edit": "true"}, rules=rules)
    assert is_allowed("a", "example.com", "widgets", "get", cluster=[part, grant(role)]) is allowed


def test_a_role_that_gathers_itself_grants_nothing():
    gathering = {"clusterRoleSelectors": [{"matchLabels": {"a": "b"}}]}
    loop = manifest(f"{RBAC}/v1", "ClusterRole", "loop", labels={"a": "b"}, aggregationRule=gathering)
    assert not is_allowed("a", "", "pods", "get", cluster=[loop, grant("loop")])
