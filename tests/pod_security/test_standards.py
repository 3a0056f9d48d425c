"""PodSecurity, against what the server's own plugin said of 150 pods."""

import copy
import json
from typing import get_args

import pytest

from tests.pod_security.pods import admission_of, as_deployment, failed_rules, random_pod, safe_pod
from tests.support.paths import RECORDED
from tests.support.specs import spec
from vapc.releases import SUPPORTED, Release, target_release
from vapc.source import dump_yaml
from vapc.spec.pod_security import Control

ROWS = [json.loads(line) for line in (RECORDED / "pod-security/pods.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("standard", ROWS[0]["failed"])
def test_each_pod_fails_the_recorded_rules_as_a_pod_and_as_a_deployment(standard):
    level, version = standard.split()
    admission = admission_of(level=level, version=version, release=Release(1, 36))
    for row in ROWS:
        failed = [failed_rules(admission, each) for each in (row["pod"], as_deployment(row["pod"]))]
        assert failed == [sorted(row["failed"][standard])] * 2, row["pod"]


def test_the_rules_are_those_that_can_be_skipped():
    assert list(dict.fromkeys(rule.name for rule in admission_of(level="restricted").rules)) == list(get_args(Control))


def test_both_engines_agree():
    native, second = (admission_of(level="restricted", engine=engine) for engine in ("native", "cel-python"))
    for pod in map(random_pod, range(2)):
        assert failed_rules(second, pod) == failed_rules(native, pod)


def with_spec(pod=None, **fields):
    pod = copy.deepcopy(pod or safe_pod())
    pod["spec"] |= fields
    return pod


def with_sysctl(name):
    return with_spec(
        securityContext=safe_pod()["spec"]["securityContext"] | {"sysctls": [{"name": name, "value": "1"}]}
    )


@pytest.mark.parametrize(("release", "failed"), [("1.36", ["sysctls"]), ("1.37", []), ("1.36,1.37", ["sysctls"])])
def test_the_version_is_that_of_the_target_release(release, failed):
    admission = admission_of(level="baseline", release=target_release(release)[0])
    assert failed_rules(admission, with_sysctl("net.ipv4.tcp_notsent_lowat")) == failed


@pytest.fixture(scope="module")
def restricted():
    return admission_of(level="restricted")


def test_skips_a_rule():
    admission = admission_of(level="baseline", skip=["host-namespaces"])
    pod = with_spec(hostPID=True, volumes=[{"name": "v", "hostPath": {"path": "/"}}])
    assert failed_rules(admission, pod) == ["volumes"]


def test_an_old_workload_keeps_its_mount_but_gains_no_other(restricted):
    old, new = (
        as_deployment(with_spec(volumes=[{"name": "v", "hostPath": {"path": path}}])) for path in ("/proc", "/")
    )
    assert failed_rules(restricted, old | {"spec": old["spec"] | {"replicas": 2}}, old) == []
    assert failed_rules(restricted, new, old) == ["volumes"]


def test_holds_an_ephemeral_container_to_the_rules(restricted):
    debugged = with_spec(ephemeralContainers=[{"name": "debug", "image": "busybox"}])
    failed = failed_rules(restricted, debugged, safe_pod(), subresource="ephemeralcontainers")
    assert failed == ["capabilities", "privilege-escalation"]


def test_an_exception_for_a_container_leaves_the_pods_own_fault():
    fields = {"reason": "A test.", "rules": ["standards/run-as-user"], "namespaces": ["default"], "containers": ["c0"]}
    admission = admission_of(spec("Exception", fields, "root"), level="restricted")
    pods = [safe_pod(2) for _ in range(3)]
    for holder in (pods[0]["spec"]["containers"][0], pods[1]["spec"]["containers"][1], pods[2]["spec"]):
        holder["securityContext"]["runAsUser"] = 0
    assert [failed_rules(admission, pod) for pod in pods] == [[], ["run-as-user"], ["run-as-user"]]


def test_an_update_of_fifty_faulty_containers_is_within_the_cost_limit(restricted):
    pod = safe_pod(50)
    probe = {"httpGet": {"port": 80, "host": "192.0.2.1"}}
    for number, container in enumerate(pod["spec"]["containers"]):
        container["securityContext"] = {"privileged": True, "runAsUser": 0, "capabilities": {"add": ["A", "B", "C"]}}
        container["ports"] = [
            {"containerPort": port, "hostPort": port} for port in range(1 + number * 5, 6 + number * 5)
        ]
        container |= dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe"), probe)
    old = as_deployment(with_spec(pod, securityContext={}))
    assert len(failed_rules(restricted, old)) == 8
    assert failed_rules(restricted, as_deployment(with_spec(pod, securityContext={}, hostPID=True)), old) == [
        "host-namespaces"
    ]


ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
ROLLOUTS = {
    "group": "example.com",
    "scope": "Namespaced",
    "names": {"kind": "Rollout", "plural": "rollouts"},
    "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": ANYTHING}}],
}


def test_a_custom_workload_without_a_schema_fails_as_its_pods_would(vapc, tmp_path, monkeypatch):
    """It keeps the zeros and empty strings that the server drops from a pod. A volume must name its type."""
    monkeypatch.chdir(tmp_path)
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": ROLLOUTS}
    project = {"apiVersion": "vapc/v1", "kind": "Project", "podTemplates": {"example.com/Rollout": "spec.template"}}
    rows = [row for row in ROWS if all(len(volume) > 1 for volume in row["pod"]["spec"].get("volumes", ()))]
    rollouts = [as_deployment(row["pod"]) | {"apiVersion": "example.com/v1", "kind": "Rollout"} for row in rows]
    (tmp_path / "crd.yaml").write_text(dump_yaml(crd | {"metadata": {"name": "rollouts.example.com"}}))
    (tmp_path / "vapc.yaml").write_text(dump_yaml(project | {"kubernetes": "1.36", "cluster": ["crd.yaml"]}))
    (tmp_path / "rollouts.json").write_text("\n".join(map(json.dumps, rollouts)))
    result = vapc("check", "-p", written(tmp_path, level="restricted"), "rollouts.json", "--format", "json")
    failed = [{each["rule"] for each in found["violations"]} for found in json.loads(result.stdout)["results"]]
    assert failed == [set(row["failed"]["restricted 1.36"]) for row in rows]


def written(tmp_path, **fields):
    path = tmp_path / "standards.yaml"
    path.write_text(dump_yaml(spec("PodSecurity", fields)))
    return path


@pytest.mark.parametrize("release", [str(SUPPORTED[0]), str(SUPPORTED[-1]), "1.30,1.31"])
def test_compiles_without_a_warning(vapc, tmp_path, release):
    result = vapc(
        "compile", written(tmp_path, level="restricted"), "--kubernetes", release, "--output", tmp_path / "out"
    )
    assert (result.exit_code, result.stderr) == (0, "")


# The fields, where the diagnostic points, and what it says.
MISTAKES = {
    "no level": ({}, ":5:", "level"),
    "a misspelt level": ({"level": "restriced"}, ":6:10: error", 'did you mean "restricted"?'),
    "a version without quotes": ({"level": "baseline", "version": 1.3}, ":7:12: error", "quote"),
    "a version too old": ({"level": "baseline", "version": "1.18"}, ":7:12: error", 'from "1.19" on'),
    "a version too new": ({"level": "baseline", "version": "v1.60"}, ":7:12: warning", "newer than this vapc knows"),
    "a misspelt rule": ({"level": "baseline", "skip": ["secomp"]}, ":8:5: error", 'did you mean "seccomp"?'),
    "a rule of the other level": ({"level": "baseline", "skip": ["run-as-user"]}, ":8:5: warning", "changes nothing"),
    "nothing left": ({"level": "restricted", "skip": list(get_args(Control))}, ":7:3: error", "every rule is skipped"),
}


@pytest.mark.parametrize(("fields", "place", "text"), MISTAKES.values(), ids=MISTAKES.keys())
def test_reports_a_mistake_where_it_stands(vapc, tmp_path, fields, place, text):
    result = vapc("compile", written(tmp_path, **fields), "--output", tmp_path / "out")
    assert f"standards.yaml{place}" in result.stderr
    assert text in result.stderr
