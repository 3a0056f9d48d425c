"""Requests of each awkward sort reach a real server's policies as they were written."""

import contextlib

import pytest

from tests.support.suites import OWNED, config_map, manifest, policy
from vapc.admission import Request, User
from vapc.live import ServerPool, SetUpError, ask_server
from vapc.releases import DEFAULT
from vapc.source import Document

pytestmark = pytest.mark.live

RBAC = "rbac.authorization.k8s.io"
POD_SPEC = {"automountServiceAccountToken": False, "containers": [{"name": "app", "image": "app"}]}
POD = manifest("v1", "Pod", "web", spec=POD_SPEC)
DEBUGGED = POD | {"spec": POD_SPEC | {"ephemeralContainers": [{"name": "debug", "image": "sh"}]}}
DYING = manifest("v1", "ConfigMap", "dying", {"deletionTimestamp": "2024-01-01T00:00:00Z", "finalizers": ["a.io/b"]})
ADMIN_REQUEST = {"name": "gpu", "exactly": {"deviceClassName": "gpu", "adminAccess": True}}
ADMIN_CLAIM = manifest("resource.k8s.io/v1", "ResourceClaim", "probe", spec={"devices": {"requests": [ADMIN_REQUEST]}})
SERVICE = manifest("v1", "Service", "web", spec={"clusterIP": "10.96.0.9", "ports": [{"port": 80}]})
VIEWER = {
    "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "view"},
    "subjects": [{"kind": "User", "name": "vi"}],
}
WIDGET_VERSION = {
    "name": "v1",
    "served": True,
    "storage": True,
    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
    "subresources": {"scale": {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}},
}
WIDGETS = manifest(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "widgets.example.com",
    spec={
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [WIDGET_VERSION],
    },
)
CLUSTER = [
    WIDGETS,
    manifest("v1", "Namespace", "team", {"labels": {"tier": "gold"}}),
    manifest(f"{RBAC}/v1", "ClusterRoleBinding", "viewer", **VIEWER),
    config_map("existing", owner="cluster"),
    POD,
]


def request(operation, new=None, old=None, **fields):
    return Request(operation, new and Document.of(new), old and Document.of(old), **fields)


def scaling(resource):
    new, old = (manifest("autoscaling/v1", "Scale", "web", spec={"replicas": count}) for count in (5, 2))
    fact = "object.spec.replicas == 5 && oldObject.spec.replicas == 2"
    return request("UPDATE", new, old, subresource="scale", resource=resource), fact


def running(image):
    return POD | {"spec": {"containers": [{"name": "app", "image": image}]}}


def namespace(**labels):
    return manifest("v1", "Namespace", "team", {"labels": labels})


# A request, and what a policy must find true of it. They run in this order, on one server, in one round.
FACTS = {
    "a user's uid and extra": (
        request("CREATE", OWNED, user=User("ann", ["a"], "7", {"example.com/Key": ["v"]})),
        "request.userInfo.uid == '7' && request.userInfo.extra == {'example.com/Key': ['v']}",
    ),
    "a real request": (request("CREATE", OWNED), "!request.dryRun"),
    "a dry run": (request("CREATE", OWNED, dry_run=True), "request.dryRun"),
    "a name that is taken": (request("CREATE", config_map("existing")), "object.metadata.name == 'existing'"),
    "a generated name": (
        request("CREATE", OWNED | {"metadata": {"generateName": "map-"}}),
        "object.metadata.name.startsWith('map-')",
    ),
    "an old object in place of an existing one": (
        request("DELETE", old=config_map("existing", owner="case")),
        "oldObject.data.owner == 'case'",
    ),
    "an old object that is being deleted": (
        request("UPDATE", DYING, DYING),
        "has(oldObject.metadata.deletionTimestamp)",
    ),
    "an old object's status": (
        request("UPDATE", POD, POD | {"status": {"phase": "Running"}}, subresource="status"),
        "oldObject.status.phase == 'Running'",
    ),
    "an edit keeps what the server added to a pod": (
        request("UPDATE", running("app:2"), running("app:1")),
        "object.spec.containers[0].image == 'app:2' && object.spec.volumes == oldObject.spec.volumes",
    ),
    "an old pod's ephemeral containers": (
        request("DELETE", old=DEBUGGED),
        "size(oldObject.spec.ephemeralContainers) == 1",
    ),
    "an old object that its namespace no longer allows": (request("DELETE", old=ADMIN_CLAIM), "oldObject != null"),
    "an old object that holds an address": (
        request("UPDATE", SERVICE, SERVICE),
        "oldObject.spec.clusterIP == '10.96.0.9'",
    ),
    "another that holds the same address": (request("DELETE", old=SERVICE), "oldObject.spec.clusterIP == '10.96.0.9'"),
    "an old namespace": (request("DELETE", old=namespace(tier="tin")), "oldObject.metadata.labels.tier == 'tin'"),
    "the namespace is then as it was": (
        request("CREATE", OWNED, namespace="team"),
        "namespaceObject.metadata.labels.tier == 'gold'",
    ),
    "a namespace that is not listed": (
        request("CREATE", OWNED, namespace="new"),
        "size(namespaceObject.metadata.labels) == 1",
    ),
    "scaling a Deployment": scaling("apps/v1/deployments"),
    "scaling a StatefulSet": scaling("apps/v1/statefulsets"),
    "scaling a ReplicationController": scaling("v1/replicationcontrollers"),
    "scaling a custom kind": scaling("example.com/v1/widgets"),
    "an eviction": (request("CREATE", manifest("policy/v1", "Eviction", "web")), "request.subResource == 'eviction'"),
    "an exec": (
        request(
            "CONNECT", {"apiVersion": "v1", "kind": "PodExecOptions", "command": ["ls", "-l"], "tty": True}, name="web"
        ),
        "object.command == ['ls', '-l'] && object.tty && request.name == 'web'",
    ),
    "the request is not a grant": (request("CREATE", OWNED), "!authorizer.requestResource.check('create').allowed()"),
    "nor is the right to bind": (
        request("CREATE", manifest(f"{RBAC}/v1", "ClusterRoleBinding", "more", **VIEWER)),
        f"!authorizer.group('{RBAC}').resource('clusterroles').name('view').check('bind').allowed()",
    ),
    "an aggregated role": (
        request("CREATE", OWNED, user=User("vi")),
        "authorizer.group('').resource('pods').check('list').allowed()",
    ),
}
REFUSED = {
    "an invalid object": (request("CREATE", config_map("Not_A_Name")), "metadata.name: Invalid value"),
    "an invalid old object": (request("DELETE", old=config_map("Not_A_Name")), "metadata.name: Invalid value"),
    "a kind with no CRD": (request("CREATE", manifest("example.com/v1", "Gadget", "a")), "is not served"),
}


def documents(objects):
    return [Document.of(obj) for obj in objects]


@pytest.fixture(scope="module")
def answers(server):
    """Each fact is a policy of its own, which warns with the fact's name where it is true."""
    policies = [
        obj
        for number, (name, (_, fact)) in enumerate(FACTS.items())
        for obj in policy(
            f"fact-{number}",
            {"expression": f"!({fact})", "message": name},
            resources=["*/*"],
            actions=["Warn"],
            failurePolicy="Ignore",
        )
    ]
    requests = {name: row[0] for name, row in (FACTS | REFUSED).items()}
    return dict(
        zip(requests, ask_server(server, documents(policies), documents(CLUSTER), list(requests.values())), strict=True)
    )


@pytest.mark.parametrize("name", FACTS)
def test_a_policy_sees_the_request(answers, name):
    assert answers[name].verdict == "allow", answers[name].message
    assert name in [warning.partition("': ")[2] for warning in answers[name].warnings]


@pytest.mark.parametrize("name", REFUSED)
def test_the_server_s_own_refusal_is_not_a_verdict(answers, name):
    assert answers[name].verdict == "invalid"
    assert REFUSED[name][1] in answers[name].message


def test_nothing_is_left(server, answers):
    for path in ("/api/v1/namespaces/team", "/api/v1/namespaces/default/configmaps/settings", "/apis/example.com/v1"):
        assert server.call("GET", path).code == 404


def test_a_refused_policy_is_unusable_input_and_the_others_are_removed(server):
    with pytest.raises(SetUpError, match="undeclared reference to 'typo'"):
        ask_server(server, documents(policy("all", "false") + policy("broken", "typo")), [], [])
    assert server.call("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", OWNED).ok


def test_built_in_parameters_are_fresh_in_a_later_replay(server):
    reference = {"paramRef": {"name": "limits", "parameterNotFoundAction": "Deny"}}
    echo = {"expression": "false", "messageExpression": "string(params.data.owner)"}
    policies = policy("echo", echo, binding=reference, paramKind={"apiVersion": "v1", "kind": "ConfigMap"})
    for owner in ("first", "second"):
        parameter = config_map("limits", owner=owner)
        [answer] = ask_server(server, documents(policies), documents([parameter]), [request("CREATE", OWNED)])
        assert answer.message.endswith(f"denied request: {owner}")


def test_a_pool_replaces_its_server_only_for_a_new_custom_parameter_kind(require_binaries):
    require_binaries()
    with contextlib.closing(ServerPool()) as pool:

        def server_with(api_version, kind):
            policies = policy("p", "true", paramKind={"apiVersion": api_version, "kind": kind})
            return pool.server_for(DEFAULT, documents(policies), documents([WIDGETS]))

        first = server_with("v1", "ConfigMap")
        assert server_with("v1", "Secret") is first
        second = server_with("example.com/v1", "Widget")
        assert not first.folder.exists()
        assert server_with("v1", "ConfigMap") is server_with("example.com/v1", "Widget") is second
    assert not second.folder.exists()
