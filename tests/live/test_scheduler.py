"""maxPodsPerClaim with the real kube-scheduler."""

import pytest

from tests.support.paths import ROOT
from vapc.live.errors import wait_for

pytestmark = pytest.mark.live

CLAIM = "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims/nic-0"
PODS = "/api/v1/namespaces/default/pods"
CLUSTER = """
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
---
apiVersion: v1
kind: Node
metadata: {name: node-1}
status: {capacity: {cpu: "8", memory: 8Gi, pods: "10"}}
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: nic.example.com}, spec: {}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: node-1}
spec:
  driver: nic.example.com
  nodeName: node-1
  pool: {name: node-1, generation: 1, resourceSliceCount: 1}
  devices: [{name: eth1}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: nic-0}
spec: {devices: {requests: [{name: nic, exactly: {deviceClassName: nic.example.com}}]}}
"""


def pod(name, containers=1):
    uses = [{"name": f"c{n}", "image": "app", "resources": {"claims": [{"name": "nic"}]}} for n in range(containers)]
    spec = {"resourceClaims": [{"name": "nic", "resourceClaimName": "nic-0"}], "containers": uses}
    return {"metadata": {"name": name}, "spec": spec}


def test_second_pod_waits_for_the_first(fresh_server):
    server = fresh_server(stock=True)

    def get(name):
        return server.call("GET", f"{PODS}/{name}").body

    def why_pending(name):
        return " ".join(condition.get("message", "") for condition in get(name)["status"].get("conditions", []))

    server.kubectl("create", "-f", "-", stdin=f"---{CLUSTER}")
    # No kubelet will report the node ready.
    server.kubectl("taint", "node", "node-1", "node.kubernetes.io/not-ready-")
    server.kubectl("apply", "-f", ROOT / "out")
    probe = ("POST", f"{PODS}?dryRun=All", pod("probe", containers=2))
    wait_for(lambda: "exclusive-nic" in server.call(*probe).message, "the policies to load")

    with server.component("kube-scheduler"):
        assert server.call("POST", PODS, pod("first")).ok
        wait_for(lambda: get("first")["spec"].get("nodeName"), "the first pod to be scheduled", seconds=60)
        assert server.call("POST", PODS, pod("second")).ok
        message = "Claim nic-0 would be reserved for 2 pods, but its devices can be used by at most 1 pod."
        wait_for(lambda: message in why_pending("second"), "the second pod to show the policy's message")
        assert (get("second")["status"]["phase"], get("second")["spec"].get("nodeName")) == ("Pending", None)

        # The claim controller takes the reservation off once the pod has gone.
        with server.component("kube-controller-manager", "--controllers=resourceclaim-controller"):
            assert server.call("DELETE", f"{PODS}/first?gracePeriodSeconds=0").ok
            wait_for(lambda: get("second")["spec"].get("nodeName"), "the second pod to be scheduled", seconds=90)
    assert [each["name"] for each in server.call("GET", CLAIM).body["status"]["reservedFor"]] == ["second"]
