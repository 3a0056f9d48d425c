"""The shipped device policies with the real kube-scheduler and kube-controller-manager."""

import contextlib
from pathlib import Path

import pytest

from tests.live.conftest import server_starter
from tests.support.paths import ROOT
from vapc.live.errors import wait_for

pytestmark = pytest.mark.live

GATES = "--feature-gates=DRAExtendedResource=true,DRAConsumableCapacity=true"
CONTROLLERS = "--controllers=resourceclaim-controller,deployment-controller,replicaset-controller"
CLAIMS = "/apis/resource.k8s.io/v1/namespaces/{}/resourceclaims"
DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments"
PODS = "/api/v1/namespaces/{}/pods"
B200 = "example.com/b200"
TENANT = {"username": "alice"}


@pytest.fixture(scope="module")
def cluster(require_binaries):
    with server_starter(require_binaries) as start, contextlib.ExitStack() as running:
        server = start(stock=True, flags=[GATES])
        server.kubectl("create", "-f", Path(__file__).with_name("device_cluster.yaml"))
        # No kubelet will report the node ready.
        server.kubectl("taint", "node", "node-1", "node.kubernetes.io/not-ready-")
        server.kubectl("apply", "-f", ROOT / "out")
        # kubectl has applied this policy after those of every other spec that matters here.
        probe = ("POST", PODS.format("default") + "?dryRun=All", claiming("probe", "nic-0", priorityClassName="high"))
        wait_for(lambda: "exclusive-nic-waiting" in server.call(*probe).message, "the policies to load")
        running.enter_context(server.component("kube-scheduler", GATES))
        running.enter_context(server.component("kube-controller-manager", GATES, CONTROLLERS))
        yield server


def container(name, **resources):
    return {"name": name, "image": "app", "resources": resources}


def claiming(name, claim, **fields):
    entries = [{"name": "device", "resourceClaimName": claim}]
    spec = {"resourceClaims": entries, "containers": [container("app", claims=[{"name": "device"}])], **fields}
    return {"metadata": {"name": name}, "spec": spec}


def asking(name, resource, count=1):
    """Its init container asks for as many as its container, and they never run together."""
    init, app = (container(each, limits={resource: count}) for each in ("init", "app"))
    return {"metadata": {"name": name}, "spec": {"initContainers": [init], "containers": [app]}}


def claim(name, device_class):
    requests = [{"name": "a", "exactly": {"deviceClassName": device_class}}]
    return {"metadata": {"name": name}, "spec": {"devices": {"requests": requests}}}


def create(cluster, path, namespace, body):
    reply = cluster.call("POST", path.format(namespace), body, TENANT)
    assert reply.ok, reply.message


def wait_until_scheduled(cluster, namespace, name):
    path = f"{PODS.format(namespace)}/{name}"
    wait_for(lambda: cluster.call("GET", path).body["spec"].get("nodeName"), f"{name} to be scheduled", seconds=90)


def wait_until_pending_with(cluster, namespace, name, message):
    def pod():
        return cluster.call("GET", f"{PODS.format(namespace)}/{name}").body

    wait_for(lambda: message in str(pod()["status"].get("conditions")), f"{name} to say why it waits", seconds=60)
    assert (pod()["status"]["phase"], pod()["spec"].get("nodeName")) == ("Pending", None)


def drivers_allocated_in(cluster, namespace):
    claims = cluster.call("GET", CLAIMS.format(namespace)).body["items"]
    allocations = filter(None, (each["status"].get("allocation") for each in claims))
    return [{result["driver"] for result in each["devices"]["results"]} for each in allocations]


def test_allowed_namespace_gets_devices_by_claim_and_by_extended_resource(cluster):
    create(cluster, CLAIMS, "lab", claim("gpu", "b200.example.com"))
    create(cluster, PODS, "lab", claiming("by-claim", "gpu"))
    create(cluster, PODS, "lab", asking("by-resource", B200, count=4))
    for name in ("by-claim", "by-resource"):
        wait_until_scheduled(cluster, "lab", name)
    assert drivers_allocated_in(cluster, "lab") == [{"b200.example.com"}] * 2


def test_another_namespace_gets_none(cluster):
    for path, body in [
        (CLAIMS, claim("gpu", "b200.example.com")),
        (PODS, asking("by-resource", B200)),
        (PODS, asking("by-class", "deviceclass.resource.kubernetes.io/b200.example.com")),
    ]:
        assert "Namespace shop may not use" in cluster.call("POST", path.format("shop"), body, TENANT).message
    create(cluster, CLAIMS, "shop", claim("gpu", "any-gpu"))
    create(cluster, PODS, "shop", claiming("by-another-class", "gpu"))
    wait_until_pending_with(cluster, "shop", "by-another-class", "may not use devices of the driver b200.example.com")
    assert drivers_allocated_in(cluster, "shop") == []


def test_second_pod_waits_for_the_first(cluster):
    create(cluster, CLAIMS, "default", claim("nic-0", "nic.example.com"))
    create(cluster, PODS, "default", claiming("first", "nic-0"))
    wait_until_scheduled(cluster, "default", "first")
    create(cluster, PODS, "default", claiming("second", "nic-0"))
    message = "Claim nic-0 would be reserved for 2 pods, but its devices can be used by at most 1 pod."
    wait_until_pending_with(cluster, "default", "second", message)

    # The claim controller takes the reservation off once the pod has gone.
    assert cluster.call("DELETE", PODS.format("default") + "/first?gracePeriodSeconds=0").ok
    wait_until_scheduled(cluster, "default", "second")
    reserved = cluster.call("GET", CLAIMS.format("default") + "/nic-0").body["status"]["reservedFor"]
    assert [each["name"] for each in reserved] == ["second"]


def test_what_would_wait_harmfully_is_refused_at_creation(cluster):
    urgent = claiming("urgent", "nic-1", priorityClassName="high")
    assert "other pods evicted" in cluster.call("POST", PODS.format("default"), urgent, TENANT).message

    labels = {"app": "router"}
    spec = {"selector": {"matchLabels": labels}, "template": claiming("", "nic-1") | {"metadata": {"labels": labels}}}
    rolling = {"metadata": {"name": "router"}, "spec": spec}
    assert "would run 2 at once" in cluster.call("POST", DEPLOYMENTS, rolling, TENANT).message

    create(cluster, CLAIMS, "default", claim("nic-1", "nic.example.com"))
    create(cluster, DEPLOYMENTS, "default", rolling | {"spec": spec | {"strategy": {"type": "Recreate"}}})
    path = CLAIMS.format("default") + "/nic-1"
    wait_for(
        lambda: cluster.call("GET", path).body["status"].get("reservedFor"), "its pod to get the claim", seconds=90
    )
