"""out/ as its users apply it, and the device kinds' verdicts on a real server."""

import json
import re
import shlex
import shutil

import pytest

from tests.lowering import access_oracle
from tests.lowering.sharing_oracle import large_scenario, random_scenario
from tests.lowering.spec_suites import OWN, RECORDED, SHIPPED, short_name
from tests.support.paths import ROOT
from tests.support.specs import FULL_FIELDS, manifests_of, spec
from vapc.live import ask_server
from vapc.live.errors import wait_for
from vapc.source import dump_yaml, read_objects
from vapc.testing.live_check import differences
from vapc.testing.running import Runner
from vapc.testing.suites import read_suite

pytestmark = pytest.mark.live

OUT = ROOT / "out"
TEMPLATES = "/apis/resource.k8s.io/v1/namespaces/{}/resourceclaimtemplates"
POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"
TENANT = {"username": "alice"}
TRAINING = """
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: use-h100}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: default, namespace: default}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: train}
spec:
  replicas: 2
  selector: {matchLabels: {app: train}}
  template:
    metadata: {labels: {app: train}}
    spec:
      resourceClaims: [{name: gpu, resourceClaimTemplateName: cluster-h100}]
      containers: [{name: main, image: train, resources: {claims: [{name: gpu}]}}]
"""


def is_copy_guarded(server):
    reply = server.call("DELETE", TEMPLATES.format("default") + "/cluster-h100?dryRun=All", user=TENANT)
    return "h100-copies" in reply.message


def test_out_applies_repeatedly_to_a_stock_cluster_and_does_no_harm(fresh_server, vapc, tmp_path):
    server = fresh_server(stock=True)
    first = server.kubectl("apply", "-f", OUT)
    assert (first.stdout.count(" created\n"), first.stderr) == (len(read_objects([OUT])), "")
    wait_for(lambda: is_copy_guarded(server), "the policies to load")
    for way in ("-f", "-k"):
        again = server.kubectl("apply", way, OUT)
        assert {line.split()[-1] for line in again.stdout.splitlines()} == {"unchanged"}
    server.kubectl("apply", "--server-side", "-k", OUT)

    assert "h100-copies" in server.call("DELETE", TEMPLATES.format("default"), user=TENANT).message
    with server.component("kube-controller-manager", "--use-service-account-credentials") as log:
        check_controllers_are_not_hindered(server)
        wait_for(lambda: all("typeChecking" in each for each in policy_statuses(server)), "type checking", seconds=60)
    assert "denied request" not in log.read_text()
    assert [status["typeChecking"] for status in policy_statuses(server) if status["typeChecking"]] == []

    check_changed_template_stalls_nothing(server, vapc, tmp_path)


def check_changed_template_stalls_nothing(server, vapc, folder):
    """One change alters the template and removes every other spec. The commands are those of the manual."""
    shutil.copytree(OUT, folder / "out")
    changed = (ROOT / "policies/cluster-template.yaml").read_text().replace("count: 1", "count: 2")
    assert vapc("compile", "-", "-o", folder / "out", stdin=changed).exit_code == 0
    manual = (ROOT / "docs/deploy.md").read_text().replace("\\\n", "").replace(" out/ ", f" {folder}/out ")
    policies, copies, pruning = map(shlex.split, re.findall("(?m)^kubectl (apply .* -l [^#\n]*)", manual))

    server.kubectl(*policies)
    left = server.kubectl("get", "validatingadmissionpolicies,validatingadmissionpolicybindings", "-o", "json")
    assert {item["metadata"]["annotations"]["vapc/spec"] for item in json.loads(left.stdout)["items"]} == {"h100"}
    server.kubectl(*copies)
    assert server.kubectl(*pruning).stdout == "resourceclaimtemplate.resource.k8s.io/cluster-h100 unchanged\n"
    copy = server.call("GET", TEMPLATES.format("default") + "/cluster-h100").body
    assert copy["spec"]["spec"]["devices"]["requests"][0]["exactly"]["count"] == 2


def test_copy_can_be_applied_again_by_someone_who_is_no_publisher(server):
    manifests = manifests_of(spec("ClusterTemplate", FULL_FIELDS["ClusterTemplate"]))
    text = "---\n".join(map(dump_yaml, manifests))
    removal = ("DELETE", TEMPLATES.format("default") + "/cluster-example?dryRun=All")
    server.kubectl("apply", "-f", "-", stdin=text)
    try:
        wait_for(lambda: "example-copies" in server.call(*removal).message, "the policies to load")
        assert "cluster-example configured" in server.kubectl("apply", "-f", "-", stdin=text).stdout
    finally:
        server.kubectl("delete", "-f", "-", stdin="---\n".join(map(dump_yaml, manifests[1:])))
        wait_for(lambda: server.call("DELETE", removal[1].partition("?")[0]).ok, "the policies to be dropped")


def check_controllers_are_not_hindered(server):
    """A Deployment's pods get claims from a copy, and a namespace that holds one can be deleted."""
    server.kubectl("create", "namespace", "shop")
    copy = server.call("GET", TEMPLATES.format("default") + "/cluster-h100").body
    assert server.call("POST", TEMPLATES.format("shop"), copy | {"metadata": {"name": "cluster-h100"}}).ok
    server.kubectl("delete", "namespace", "shop", "--wait=false")
    server.kubectl("apply", "-f", "-", stdin=TRAINING)
    claims = "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims"
    wait_for(lambda: len(server.call("GET", claims).body["items"]) == 2, "a claim for each pod")
    wait_for(lambda: server.call("GET", "/api/v1/namespaces/shop").code == 404, "the namespace to go")


def policy_statuses(server):
    return [policy.get("status", {}) for policy in server.call("GET", POLICIES).body["items"]]


def assert_server_decides_as_offline(results, answers):
    for result, answer in zip(results, answers, strict=True):
        assert [*result.problems, *differences(result, answer)] == [], (result.case.name, answer)
        assert "resulted in error" not in answer.message


@pytest.mark.parametrize("path", SHIPPED, ids=short_name)
def test_shipped_cases_get_the_offline_decision_once_out_is_applied(server, path):
    suite, manifests = read_suite(str(path)), read_objects([OUT])
    runner = Runner(suite._replace(policies=manifests))
    policies = [each for each in manifests if each.value["kind"].startswith("ValidatingAdmissionPolicy")]
    requests = [case.request for case in suite.cases]
    answers = ask_server(server, policies, suite.cluster, requests, install=lambda: server.kubectl("apply", "-f", OUT))
    # `expect.rules` is exact for the suite's own specs, and says nothing of the others in out/.
    others = {policy.spec_name for policy in runner.admission.policies}
    others -= {each.value["metadata"]["name"] for each in suite.policies}
    of_others = re.compile(f"({'|'.join(others)})/.* failed, which is not expected")
    results = [runner.run(case) for case in suite.cases]
    own = [each._replace(problems=[text for text in each.problems if not of_others.match(text)]) for each in results]
    assert_server_decides_as_offline(own, answers)


@pytest.mark.parametrize("path", OWN + RECORDED, ids=short_name)
def test_suite_gets_the_offline_decisions(server_for, path):
    suite = read_suite(str(path))
    runner = Runner(suite)
    answers = ask_server(
        server_for(suite.release), runner.manifests, suite.cluster, [each.request for each in suite.cases]
    )
    assert_server_decides_as_offline([runner.run(case) for case in suite.cases], answers)


SCENARIOS = {
    "random, by name": lambda: random_scenario(0, 40),
    "random, by lookup": lambda: random_scenario(3, 40),
    "large": lambda: large_scenario({"maxContainersPerRequest": 2, "claimNames": ["nic-*"]}),
    "random access": lambda: access_oracle.random_scenario(0, 60),
    "large access": access_oracle.large_scenario,
}


@pytest.mark.parametrize("make", SCENARIOS.values(), ids=SCENARIOS.keys())
def test_device_kind_agrees_with_plain_python(server, make):
    scenario = make()
    answers = ask_server(server, scenario.policies, scenario.cluster, scenario.requests)
    assert [answer.verdict for answer in answers] == scenario.verdicts
    assert [answer.message for answer in answers if "resulted in error" in answer.message] == []
