"""What `vapc check` must count, refuse or own up to, and what CI systems get from it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.sarif import valid_sarif
from tests.support.suites import OWNED, OWNER_POLICY, UNOWNED, config_map, manifest, policy, write
from vapc.source import dump_yaml, parse_documents


@pytest.fixture
def check(vapc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(policies, objects, *arguments):
        write(Path("policy.yaml"), *policies)
        write(Path("in.yaml"), *objects)
        return vapc("check", "-p", "policy.yaml", *arguments, "in.yaml")

    return run


def spec(*rules, kinds=("AnyPod",), **fields):
    return manifest("vapc/v1", "Policy", "s", spec={"match": {"kinds": list(kinds)}, "rules": list(rules)} | fields)


def results_of(run):
    return valid_sarif(run.stdout)["runs"][0]["results"]


def place_of(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


RESOURCES = {
    "a singular": ([""], "pod", 'did you mean "pods"?'),
    "a kind": (["apps"], "Deployment", 'did you mean "deployments"?'),
    "a singular in any group": (["*"], "pod", 'did you mean "pods"?'),
    "another group's": ([""], "deployments", "vapc lint"),
    "a subresource": ([""], "pods/exce", 'did you mean "pods/exec"?'),
    "one that is served": (["", "apps"], "deployments/scale", None),
    "one whose CRD is not at hand": (["example.com"], "widgets", None),
}


@pytest.mark.parametrize(("groups", "resource", "hint"), RESOURCES.values(), ids=RESOURCES.keys())
def test_a_resource_that_does_not_exist_gets_a_warning(check, groups, resource, hint):
    rule = {"apiGroups": groups, "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [resource]}
    run = check(policy("p", "false", matchConstraints={"resourceRules": [rule]}), [OWNED])
    assert run.exit_code == 0
    assert ("warning[unserved-resource]" in run.stderr and hint in run.stderr) if hint else not run.stderr


@pytest.mark.parametrize("reference", [{"name": "limits"}, {"selector": {}}], ids=str)
def test_parameters_among_the_manifests_count(check, reference):
    policies = policy(
        "p",
        "object.metadata.name != params.data.banned",
        resources=["secrets"],
        paramKind={"apiVersion": "v1", "kind": "ConfigMap"},
        binding={"paramRef": reference | {"parameterNotFoundAction": "Allow"}},
    )
    objects = [manifest("v1", "Secret", "x"), config_map("limits", banned="x") | {"imutable": True}]
    run = check(policies, objects, "-n", "shop")
    assert (run.exit_code, run.stderr.count("unknown-field")) == (1, 1)
    broken = check(policies, [objects[0], config_map("limits", banned=1)], "--format", "json")
    assert (broken.exit_code, len(json.loads(broken.stdout)["results"])) == (2, 1)


@pytest.mark.parametrize("text", [OWNED | {"dat": {}}, dump_yaml(OWNED) + "kind: ConfigMap", OWNED | {"metadata": {}}])
def test_strict_fails_on_what_kubectl_refuses_or_drops(check, text):
    assert [check(OWNER_POLICY, [text], *flags).exit_code for flags in ([], ["--strict"])] == [0, 2]


def test_the_user_can_have_extra(check):
    policies = policy("p", "request.userInfo.extra['a.b/scopes'] == ['x=1', 'y']")
    assert check(policies, [OWNED], "--extra", "a.b/scopes=x=1", "--extra", "a.b/scopes=y").exit_code == 0
    assert "KEY=VALUE" in check(policies, [OWNED], "--extra", "scopes").stderr


IS_ANN = "request.userInfo.username == 'ann'"
CALLERS = {
    "the rule": (policy("p", IS_ANN), True),
    "a variable": (policy("p", "variables.a", variables=[{"name": "a", "expression": IS_ANN}]), True),
    "an unread variable": (policy("p", "false", variables=[{"name": "a", "expression": IS_ANN}]), False),
    "a condition": (policy("p", "false", matchConditions=[{"name": "a", "expression": f"!({IS_ANN})"}]), True),
    "permissions": (policy("p", "authorizer.requestResource.check('escalate').allowed()"), True),
    "another's permissions": (
        policy("p", "authorizer.serviceAccount('a', 'b').path('/x').check('put').allowed()"),
        False,
    ),
}


@pytest.mark.parametrize(("policies", "is_said"), CALLERS.values(), ids=CALLERS.keys())
def test_says_when_a_denial_rests_on_the_assumed_user(check, policies, is_said):
    assumed, named = check(policies, [OWNED]), check(policies, [OWNED], "--user", "user")
    assert (assumed.exit_code, "was assumed" in assumed.stdout, "was assumed" in named.stdout) == (1, is_said, False)


DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: d
  labels:
    a.b/c: x
spec:
  template:
    spec:
      hostNetwork: true
      tolerations:
      - key: good
      - key: bad
      containers:
      - name: a
        image: good
      initContainers:
      - name: b
        image: bad
        ports:
        - containerPort: 2000
        - containerPort: 80
"""
FAULTS = [
    ({"field": 'metadata.labels["a.b/c"]', "equals": "y"}, 6),
    ({"field": "metadata.labels.team", "required": True}, 5),
    ({"field": "pod.spec.hostNetwork", "noneOf": [True]}, 10),
    ({"field": "pod.spec.tolerations[*].key", "equals": "good"}, 13),
    ({"field": "container.resources.limits.cpu", "required": True}, 15),
    ({"field": "container.image", "equals": "good"}, 19),
    ({"field": "container.ports[*].containerPort", "min": 1024}, 22),
    ({"field": "metadata.name", "equals": "e", "message": "example.com says no"}, 1),
]


def test_a_finding_is_on_the_line_of_its_fault(check):
    run = check([spec(*(rule for rule, _ in FAULTS))], [DEPLOYMENT], "--format", "sarif")
    denials = [each for each in results_of(run) if each["level"] == "error"]
    assert [place_of(each) for each in denials] == [("in.yaml", line) for _, line in FAULTS]
    rules = json.loads(run.stdout)["runs"][0]["tool"]["driver"]["rules"][-len(FAULTS) :]
    assert all(rule["fullDescription"]["text"] and "policy.yaml:" in rule["help"]["text"] for rule in rules)


def test_a_finding_from_standard_input_goes_to_its_rule(check, vapc):
    check(OWNER_POLICY, [])
    text = dump_yaml(UNOWNED) + "---\n" + dump_yaml(config_map("other", owner=""))
    first, second = results_of(vapc("check", "-p", "policy.yaml", "--format", "sarif", "-", stdin=text))
    assert (place_of(first)[0], first["message"]["text"][:11]) == ("policy.yaml", "<stdin>:1: ")
    assert first["partialFingerprints"] != second["partialFingerprints"]


def test_paths_are_relative_to_the_repository(vapc, tmp_path, monkeypatch):
    write(tmp_path / ".git", "gitdir: elsewhere")
    policies, real = write(tmp_path / "policy.yaml", *OWNER_POLICY), write(tmp_path / "deploy/a.yaml", UNOWNED)
    monkeypatch.chdir(real.parent)
    Path("link.yaml").symlink_to(real)
    for name in ("a.yaml", "link.yaml", real):
        assert place_of(results_of(vapc("check", "-p", policies, "--format", "sarif", name))[0])[0] == "deploy/a.yaml"
        assert "file=deploy/a.yaml," in vapc("check", "-p", policies, "--format", "github", name).stdout


RUNS = {
    "a denial": (OWNER_POLICY, [UNOWNED], True),
    "a broken policy": (["["], [OWNED], False),
    "no policy": ([OWNED], [OWNED], False),
    "a broken manifest": (OWNER_POLICY, [OWNED, "["], False),
    "no manifest": (OWNER_POLICY, [], False),
}


@pytest.mark.parametrize(("policies", "objects", "is_complete"), RUNS.values(), ids=RUNS.keys())
def test_a_report_says_if_its_run_failed(check, policies, objects, is_complete):
    sarif, junit, github = (check(policies, objects, "--format", name).stdout for name in ("sarif", "junit", "github"))
    assert valid_sarif(sarif)["runs"][0]["invocations"][0]["executionSuccessful"] is is_complete
    assert (ElementTree.fromstring(junit).get("errors") == "0") is is_complete
    assert "::error " in github


def test_admitted_objects_hold_no_command_for_a_runner(check):
    data = {"owner": "###[warning]a", "##vso[b]": "c\n  ::error::d\n"}
    printed = check(OWNER_POLICY, [config_map(**data)], "--format", "yaml").stdout
    assert ("##[" in printed, "##vso[" in printed, "  ::error::d\n" in printed) == (False, False, False)
    assert next(parse_documents(printed, "-")).value["data"] == data


def test_lint_marks_a_failed_run_too(vapc):
    [run] = valid_sarif(vapc("lint", "--format", "sarif", "gone.yaml").stdout)["runs"]
    assert (run["invocations"][0]["executionSuccessful"], run["results"][0]["ruleId"]) == (False, "unreadable")


@pytest.mark.parametrize(("text", "status"), [(OWNED | {"dat": {}}, 0), ("[", 2)], ids=["a warning", "an error"])
def test_closed_standard_error_changes_no_exit_status(check, text, status):
    expected = check(OWNER_POLICY, [text]).stdout
    command = [sys.executable, "-m", "vapc", "check", "-p", "policy.yaml", "in.yaml"]
    unread, broken = os.pipe()
    os.close(unread)
    for manner in ({"stderr": broken}, {"preexec_fn": lambda: os.close(2)}):
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True, **manner)
        assert (run.returncode, run.stdout) == (status, expected)
    os.close(broken)
