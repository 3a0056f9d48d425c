"""Compiled Mutations on a real server, and with the real kube-controller-manager."""

import time

import pytest
from hypothesis import given

from tests.language.cases import examples
from tests.lowering.mutation import drawing, test_rules
from tests.lowering.mutation.specs import admission_of, compiled, mutation
from tests.support.admission import deployment, documents, manifest, request
from tests.support.paths import ROOT
from tests.support.suites import failures, report_of
from vapc.diagnostics import InputError
from vapc.live import ask_server
from vapc.live.errors import wait_for
from vapc.releases import DEFAULT
from vapc.testing.live_objects import without_server_choices

pytestmark = pytest.mark.live

APPS, JOBS = "/apis/apps/v1/namespaces/default", "/apis/batch/v1/namespaces/default/jobs"
PODS = "/api/v1/namespaces/default/pods"
CONTROLLERS = "--controllers=deployment-controller,replicaset-controller,statefulset-controller,job-controller"
RULES = [
    "{field: container.securityContext.allowPrivilegeEscalation, default: false}",
    "{field: pod.spec.tolerations, add: {key: gpu, operator: Exists}}",
    "{field: container.image, replacePrefix: {app: mirror.example.com/app}}",
    "{field: pod.metadata.labels.team, default: shop}",
    "{field: metadata.annotations.checked, set: 'yes'}",
]


def compare(server, cases, cluster):
    """Each case, a list of specs and a request, gets a user of its own, so that all can be on the server at once."""
    manifests, requests, decisions = [], [], []
    for index, (specs, asked) in enumerate(cases):
        group = f"case-{index}"
        asked = asked._replace(user=asked.user._replace(groups=[group]))
        for each in (each for spec in compiled(*specs, cluster=cluster) for each in spec.manifests):
            spec = each["spec"]
            if "policyName" in spec:
                spec = {"policyName": f"{group}-{spec['policyName']}"}
            else:
                own = {"name": "own-case", "expression": f"'{group}' in request.userInfo.groups"}
                spec = spec | {"matchConditions": [own, *spec.get("matchConditions", ())]}
            manifests.append(each | {"metadata": {"name": f"{group}-{each['metadata']['name']}"}, "spec": spec})
        requests.append(asked)
        decisions.append(admission_of(*specs, cluster=cluster).decide(asked))
    answers = ask_server(server, documents(manifests), documents(cluster), requests)
    return [
        (answer.message, answer.object and without_server_choices(answer.object, decision), decision.object)
        for answer, decision in zip(answers, decisions, strict=True)
    ]


def test_the_written_cases(server):
    cases = [(specs, asked) for specs, asked, _ in test_rules.CASES.values()]
    compared = dict(zip(test_rules.CASES, compare(server, cases, test_rules.CLUSTER), strict=True))
    assert {name: each for name, each in compared.items() if each[1] != each[2]} == {}


def test_generated_mutations(server):
    cases = []

    @examples(25)
    @given(drawing.cases())
    def gather(case):
        kinds, rules, writes = case
        specs = [mutation(kinds, *drawing.as_written(rules))]
        try:
            compiled(*specs, cluster=drawing.CLUSTER)
        except InputError:
            return
        cases.extend((specs, request(obj, old)) for obj, old in writes[:2])

    gather()
    compared = [each for each in compare(server, cases, drawing.CLUSTER) if "is invalid" not in each[0]]
    assert [each for each in compared if each[1] != each[2]] == []
    assert len(compared) > len(cases) / 3


def test_the_suite_of_the_manual(vapc, require_binaries):
    require_binaries()
    assert failures(report_of(vapc, "--live", ROOT / "docs/examples/mutation")) == {}


def test_a_new_mutation_restarts_nothing_and_no_controller_loops(fresh_server):
    server = fresh_server(DEFAULT)
    create(server, "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": "default"}})
    with server.component("kube-controller-manager", CONTROLLERS) as log:
        start_workloads(server, "old")
        old_pods = settled(server, pods=3)
        for each in compiled(mutation("AnyPod", *RULES))[0].manifests:
            plural = "policies" if each["kind"].endswith("Policy") else "policybindings"
            create(server, f"/apis/{each['apiVersion']}/mutatingadmission{plural}", each)
        # The policy for Jobs is the last to be written.
        wait_for(lambda: "gpu" in str(server.call("POST", f"{JOBS}?dryRun=All", a_job("probe")).body), "the policies")

        # Edits that bring no new template, and the controllers' own writes that follow.
        for path in (f"{APPS}/deployments/old", f"{APPS}/statefulsets/old", f"{JOBS}/old"):
            edit(server, path, {"metadata": {"annotations": {"note": "a"}}})
        edit(server, f"{APPS}/deployments/old", {"spec": {"replicas": 2}})
        start_workloads(server, "new")
        pods = settled(server, pods=7)
        assert {name: pods.get(name) for name in old_pods} == old_pods
        assert [is_mutated(pod) for name, pod in pods.items() if name not in old_pods] == [True] * 4
        assert templates(server) == {"old": [False], "new": [True]}
        assert [len(items(server, f"{APPS}/controllerrevisions")), len(items(server, JOBS))] == [2, 2]

        edit(server, f"{APPS}/deployments/old", {"spec": {"template": {"metadata": {"annotations": {"a": "b"}}}}})
        settled(server, pods=8)
        assert templates(server) == {"old": [False, True], "new": [True]}
    assert "denied request" not in log.read_text()
    assert "immutable" not in log.read_text()


def a_job(name):
    template = {"spec": deployment(name)["spec"]["template"]["spec"] | {"restartPolicy": "Never"}}
    return manifest("batch/v1", "Job", name, spec={"template": template})


def start_workloads(server, name):
    for kind in ("Deployment", "StatefulSet"):
        workload = deployment(name) | {"kind": kind}
        labels = {"app": f"{name}-{kind}"}
        workload["spec"]["selector"]["matchLabels"] = workload["spec"]["template"]["metadata"]["labels"] = labels
        create(server, f"{APPS}/{kind.lower()}s", workload)
    create(server, JOBS, a_job(name))


def create(server, path, obj):
    reply = server.call("POST", path, obj)
    assert reply.ok, reply.message


def edit(server, path, patch):
    reply = server.call("PATCH", path, patch, content_type="application/merge-patch+json")
    assert reply.ok, reply.message


def items(server, path):
    return server.call("GET", path).body["items"]


def settled(server, pods):
    """The pods by name, once there are that many and nothing has been written for a second."""
    paths = [PODS, JOBS, *(f"{APPS}/{plural}" for plural in ("deployments", "replicasets", "statefulsets"))]

    def versions():
        return [each["metadata"]["resourceVersion"] for path in paths for each in items(server, path)]

    def is_quiet():
        before = versions()
        time.sleep(1)
        return versions() == before

    wait_for(lambda: len(items(server, PODS)) >= pods, f"{pods} pods", seconds=90)
    wait_for(is_quiet, "the controllers to come to rest", seconds=30)
    found = {each["metadata"]["name"]: each for each in items(server, PODS)}
    assert len(found) == pods
    return found


def is_mutated(pod):
    return pod["spec"]["containers"][0]["image"].startswith("mirror.example.com/")


def templates(server):
    """For each Deployment, whether the template of each of its ReplicaSets is mutated."""
    found = {}
    for each in items(server, f"{APPS}/replicasets"):
        found.setdefault(each["metadata"]["ownerReferences"][0]["name"], []).append(
            is_mutated(each["spec"]["template"])
        )
    return {name: sorted(mutated) for name, mutated in found.items()}
