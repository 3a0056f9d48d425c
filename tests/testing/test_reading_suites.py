import json

import pytest

from tests.support.suites import OWNED, OWNER_POLICY, UNOWNED, manifest, policy, report_of, suite, write

HEAD = "apiVersion: vapc/v1\nkind: TestSuite\npolicies: [owner.yaml]\n"
CASES = HEAD + "cases:\n"
CASE = CASES + "  - name: a\n    object: owned.yaml\n"
GOOD_CASES = "cases: [{name: a, object: owned.yaml}]\n"

# The text of a suite, and parts of what is said about it.
MISTAKES = {
    "an empty file": ("# nothing\n", "a.test.yaml: error[not-a-suite]: the file is empty"),
    "another kind": ("apiVersion: vapc/v1\nkind: Policy\n", "a.test.yaml:2:7: error[not-a-suite]"),
    "a list": ("- a\n", "the document must be a mapping"),
    "two documents": (f"{CASE}---\n{CASE}", "a.test.yaml:8:1: error[not-a-suite]"),
    "no cases": (HEAD + "cases: []\n", "a.test.yaml:4:8:", "cases must not be empty"),
    "no policies": (CASE.replace("[owner.yaml]", "[]"), "policies must not be empty"),
    "only other objects as policies": (CASE.replace("[owner", "[owned"), "a.test.yaml:3:1: error[no-policies]"),
    "a misspelt key": (CASE + "    expects: deny\n", "a.test.yaml:7:5: error[unknown-field]", 'mean "expect"?'),
    "a misspelt expectation": (CASE + "    expect: {verdict: deny, mesage: x}\n", ":7:29:", 'mean "message"?'),
    "a misspelt verdict": (CASE + "    expect: denied\n", ":7:13:", "must be allow or deny"),
    "an expectation with no value": (CASE + "    expect:\n", ":7:5:", "this field has no value"),
    "an expectation with no verdict": (CASE + "    expect: {message: x}\n", 'needs the field "verdict"'),
    "an empty message": (CASE + "    expect: {verdict: deny, message: ''}\n", "message must not be empty"),
    "a message with allow": (CASE + "    expect: {verdict: allow, message: x}\n", "only a denial has a message"),
    "a duplicate key": (CASE + "    expect: deny\n    expect: allow\n", ":8:5: error[duplicate-key]"),
    "a duplicate name": (CASE + "  - {name: a, object: owned.yaml}\n", ":7:12:", "on line 5 has this name too"),
    "no object": (CASES + "  - name: a\n", ":5:5:", 'needs "object", "oldObject" or both'),
    "an object with no kind": (CASES + "  - {name: a, object: {apiVersion: v1}}\n", 'needs the field "kind"'),
    "an update with no old object": (CASE + "    operation: UPDATE\n", ":7:16:", 'takes "object" and "oldObject"'),
    "a resource with no version": (CASE + "    resource: pods\n", "write it as apps/v1/deployments"),
    "an unknown subresource": (CASE + "    subresource: scale\n", 'has no subresource "scale"'),
    "a line break in a user": (CASE + '    user: {username: "a\\nb"}\n', ":7:22:", "write it on one line"),
    "a missing file": (CASE.replace("owned.yaml", "ownd.yaml"), ":6:13: error[missing-file]", 'mean "owned.yaml"?'),
    "a dash is not standard input": (CASE.replace("owned.yaml", '"-"'), "./- does not exist"),
    "a file of several objects": (CASE.replace("owned.yaml", "owner.yaml"), "must be one object, and this is 2"),
    "a file of none": (CASE.replace("owned.yaml", "empty.yaml"), "no Kubernetes object in empty.yaml"),
    "an empty file beside others": (HEAD + "cluster: [owned.yaml, empty.yaml]\n" + GOOD_CASES, ":4:23: error[no-obj"),
    "an inline List": (HEAD + "cluster: [{apiVersion: v1, kind: List, items: []}]\n" + GOOD_CASES, "invalid-list"),
    "a release as a number": (HEAD + "kubernetes: 1.30\n" + GOOD_CASES, ":4:13:", "put it in quotes"),
    "a release that is too old": (HEAD + 'kubernetes: "1.29"\n' + GOOD_CASES, "1.29 is not supported"),
    "a value of the wrong type": (
        CASES + "  - name: a\n    object: {apiVersion: v1, kind: ConfigMap, data: {owner: 1}}\n    expect: deny\n",
        "a.test.yaml:6:61: error[wrong-type]",
    ),
    "a spec with a misspelt apiVersion": (
        HEAD.replace("]", ", {apiVersion: vpac/v1, kind: Policy}]") + GOOD_CASES,
        "apiVersion must be vapc/v1",
    ),
    "a value of the wrong type in the cluster": (
        HEAD + "cluster: [{apiVersion: v1, kind: Secret, metadata: secret}]\n" + GOOD_CASES,
        "a.test.yaml:4:52: error[wrong-type]",
    ),
    "all mistakes at once": (CASE + "    usr: {}\n  - {name: b}\n", ":7:5:", ":8:5:"),
}


@pytest.fixture
def files(here):
    write(here / "owner.yaml", *OWNER_POLICY)
    write(here / "owned.yaml", OWNED)
    write(here / "empty.yaml")
    return here


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES.keys())
def test_a_mistake_is_unusable_input(vapc, files, mistake):
    text, *parts = mistake
    write(files / "a.test.yaml", text)
    result = vapc("test", "a.test.yaml")
    assert result.exit_code == 2
    assert [part for part in parts if part not in result.stderr] == [], result.stderr


def test_a_broken_suite_does_not_stop_the_others(vapc, files):
    write(files / "a.test.yaml", HEAD + "cases: [\n")
    write(files / "b.test.yaml", CASE + "    expect: allow\n")
    result = vapc("test", "--format", "json")
    report = json.loads(result.stdout)
    assert result.exit_code == 2
    assert [(case["suite"], case["passed"]) for case in report["cases"]] == [("b.test.yaml", True)]
    assert [error["suite"] for error in report["errors"]] == ["a.test.yaml"]


def test_paths_are_relative_to_the_suite_and_a_file_counts_once(vapc, here):
    write(here / "rules" / "owner.yaml", *OWNER_POLICY)
    write(here / "tests" / "fixtures" / "unowned.yaml", UNOWNED)
    case = {"object": "fixtures/unowned.yaml", "expect": "deny"}
    write(here / "tests" / "a.test.yaml", suite(["../rules", "../rules/owner.yaml"], case))
    assert vapc("test").exit_code == 0


def test_anchors_and_merge_keys(vapc, files):
    anchors = "anchors:\n  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {owner: ann}}\n"
    cases = "cases:\n  - {name: a, object: *map}\n  - {name: b, object: {<<: *map, data: {owner: ''}}}\n"
    report = report_of(vapc, write(files / "a.test.yaml", HEAD + anchors + cases))
    assert [case["decision"]["verdict"] for case in report["cases"]] == ["allow", "deny"]


def test_finds_suites_but_not_in_hidden_folders_or_environments(vapc, here):
    for file in ("b.test.yaml", "sub/a.test.yml", ".git/a.test.yaml", "env/a.test.yaml", "node_modules/a.test.yaml"):
        write(here / file, suite(OWNER_POLICY, {"object": OWNED}))
    write(here / "env" / "pyvenv.cfg")
    (here / "sub" / "loop").symlink_to(here)
    assert [case["suite"] for case in report_of(vapc)["cases"]] == ["b.test.yaml", "sub/a.test.yml"]


def test_another_tool_s_file_is_skipped_with_a_note(vapc, files):
    write(files / "a.test.yaml", CASE)
    write(files / "alerts.test.yaml", "rule_files: [alerts.yaml]\ntests: {{ broken\n")
    result = vapc("test")
    assert result.exit_code == 0
    assert "alerts.test.yaml: note[not-a-suite]" in result.stderr


def test_a_suite_without_its_api_version_is_not_skipped(vapc, files):
    write(files / "a.test.yaml", CASE.partition("\n")[2])
    assert 'needs the field "apiVersion"' in vapc("test").stderr


@pytest.mark.parametrize(("arguments", "code"), [([], "no-suites"), (["missing.test.yaml"], "unreadable")])
def test_nothing_to_run_is_an_error(vapc, here, arguments, code):
    result = vapc("test", *arguments)
    assert result.exit_code == 2
    assert f"error[{code}]" in result.stderr


def test_cluster_option_adds_to_a_suite_whose_own_objects_win(vapc, here):
    def namespace(name, tier):
        return manifest("v1", "Namespace", name, {"labels": {"tier": tier}})

    write(here / "cluster.yaml", namespace("a", "gold"), namespace("b", "gold"))
    cases = [
        {"object": OWNED, "namespace": "a", "expect": "allow"},
        {"object": OWNED, "namespace": "b", "expect": "deny"},
    ]
    policies = policy("gold", "namespaceObject.metadata.labels.tier == 'gold'")
    write(here / "a.test.yaml", suite(policies, *cases, cluster=[namespace("b", "tin")]))
    assert vapc("test", "--cluster", "cluster.yaml").exit_code == 0


def test_a_policy_listed_as_cluster_gets_a_warning(vapc, files):
    write(files / "a.test.yaml", suite(policy("p", "true"), {"object": UNOWNED}, cluster=["owner.yaml"]))
    assert "owner.yaml:1:1: warning[policy-in-cluster]" in vapc("test").stderr


@pytest.mark.parametrize(
    ("own", "option", "status"),
    [({}, [], 0), ({}, ["--kubernetes", "1.33"], 2), ({"kubernetes": "1.33"}, [], 2)],
    ids=["the latest by default", "the option's", "the suite's"],
)
def test_release(vapc, here, own, option, status):
    write(here / "a.test.yaml", suite(policy("p", "isSemver('1.0.0')"), {"object": OWNED}, **own))
    assert vapc("test", *option).exit_code == status


def test_a_suite_keeps_its_own_release_and_says_so(vapc, here):
    write(here / "a.test.yaml", suite(policy("p", "isSemver('1.0.0')"), {"object": OWNED}, kubernetes="1.34"))
    result = vapc("test", "--kubernetes", "1.33")
    assert result.exit_code == 0
    assert "runs as 1.34 and not as 1.33" in result.stderr


def test_a_misspelt_field_in_the_cluster_gets_one_warning(vapc, files):
    write(files / "team.yaml", manifest("v1", "Namespace", "team", {"lables": {"env": "prod"}}))
    for name in "ab":
        write(files / f"{name}.test.yaml", HEAD + "cluster: [team.yaml]\n" + GOOD_CASES)
    assert vapc("test").stderr.count('did you mean "labels"?') == 1


def test_a_suite_whose_name_keeps_it_from_running_gets_a_warning(vapc, files):
    for name in ("a.test.yaml", "b.tests.yaml"):
        write(files / name, CASE)
    assert vapc("test").stderr.startswith("b.tests.yaml: warning[misnamed-suite]")
