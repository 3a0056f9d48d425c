from xml.etree import ElementTree

import pytest

from tests.support.suites import NO_OWNER_KEY, OWNED, OWNER_POLICY, UNOWNED, manifest, policy, report_of, suite, write

CASES = [
    {"name": "an owner is enough", "object": OWNED, "expect": "allow"},
    {"name": "a blank owner is fine", "object": UNOWNED, "expect": "allow"},
    {"name": "just curious", "object": UNOWNED},
]
DENIAL = (
    "configmaps \"settings\" is forbidden: ValidatingAdmissionPolicy 'owner' with binding 'owner' "
    "denied request: name an owner"
)
FAILURES = {
    "a rule is false": (OWNER_POLICY, UNOWNED, "allow"),
    "a rule holds": (OWNER_POLICY, OWNED, {"verdict": "deny", "policy": "owner"}),
    "a rule cannot be evaluated": (OWNER_POLICY, NO_OWNER_KEY, "deny"),
    "an error is ignored": (policy("lax", "object.typo == 1", failurePolicy="Ignore"), OWNED, "deny"),
    "the resource does not match": (OWNER_POLICY, manifest("v1", "Secret", "key"), "deny"),
    "the binding does not match": (
        policy("web", "false", binding={"matchResources": {"objectSelector": {"matchLabels": {"tier": "web"}}}}),
        OWNED,
        "deny",
    ),
    "a match condition is false": (
        policy(
            "root", "false", matchConditions=[{"name": "is-root", "expression": "request.userInfo.username == 'root'"}]
        ),
        OWNED,
        "deny",
    ),
}


@pytest.fixture
def mixed(here):
    write(here / "owner.yaml", *OWNER_POLICY)
    return write(here / "a.test.yaml", suite(["owner.yaml"], *CASES))


@pytest.mark.parametrize(("policies", "obj", "expect"), FAILURES.values(), ids=FAILURES.keys())
def test_a_failure_is_explained(vapc, here, snapshot, policies, obj, expect):
    write(here / "policy.yaml", *policies)
    write(here / "a.test.yaml", suite(["policy.yaml"], {"object": obj, "expect": expect}))
    result = vapc("test")
    assert result.exit_code == 1
    assert result.stdout == snapshot


def test_text(vapc, mixed, snapshot):
    assert vapc("test", "--verbose").stdout == snapshot


def test_json(vapc, mixed):
    allowed, denied, shown = report_of(vapc)["cases"]
    assert allowed == {
        "suite": "a.test.yaml",
        "name": "an owner is enough",
        "line": 6,
        "passed": True,
        "decision": {"verdict": "allow", "warnings": [], "auditAnnotations": {}},
    }
    assert (denied["passed"], shown["passed"]) == (False, None)
    assert shown["decision"] == allowed["decision"] | {"verdict": "deny", "reason": "Invalid", "message": DENIAL}


def test_junit(vapc, mixed, here):
    write(here / "b.test.yaml", suite(["missing.yaml"], CASES[0]))
    root = ElementTree.fromstring(vapc("test", "--format", "junit", "--coverage").stdout)
    assert [root.get(count) for count in ("tests", "failures", "skipped", "errors")] == ["4", "1", "1", "1"]
    assert DENIAL in root.find(".//testcase[@name='a blank owner is fine']/failure").text


def test_github(vapc, mixed):
    [annotation] = [line for line in vapc("test", "--format", "github").stdout.splitlines() if line.startswith("::")]
    assert annotation.startswith("::error file=a.test.yaml,line=15,col=3,title=failed-case::a.test.yaml:15:3: a blank")


@pytest.mark.parametrize("format_name", ["text", "junit", "github"])
def test_text_from_a_suite_stays_text(vapc, here, format_name):
    case = {"name": "\x1b[2J\n::error::<x>", "object": OWNED | {"data": {"owner": "\x1b[2J"}}, "expect": "allow"}
    echoes = policy("p", {"expression": "object.data.owner == ''", "messageExpression": "string(object.data.owner)"})
    write(here / "a.test.yaml", suite(echoes, case))
    output = vapc("test", "--format", format_name).stdout
    assert "\x1b" not in output
    assert "\n::error::" not in output


SELECTIONS = {
    "part of a name, in any case": (["-k", "IS ENOUGH"], ["an owner is enough"]),
    "any of several": (["-k", "enough", "-k", "curious"], ["an owner is enough", "just curious"]),
}


@pytest.mark.parametrize(("arguments", "names"), SELECTIONS.values(), ids=SELECTIONS.keys())
def test_selecting_cases(vapc, mixed, arguments, names):
    assert [case["name"] for case in report_of(vapc, *arguments)["cases"]] == names
    assert vapc("test", *arguments).exit_code == 0


def test_selecting_nothing_is_an_error(vapc, mixed):
    result = vapc("test", "-k", "just curios")
    assert result.exit_code == 2
    assert 'did you mean "just curious"?' in result.stderr


SPEC = """apiVersion: vapc/v1
kind: AdminAccess
metadata: {name: gpu, annotations: {vapc/spec: other}}
spec:
  deviceClasses: [gpu]
  labelEditors: {users: [pat]}
  description: Only Pat opens a namespace.
"""
LABELLED = manifest("v1", "Namespace", "team", {"labels": {"resource.k8s.io/admin-access": "true"}})


def test_a_generated_rule_is_shown_at_its_line_with_the_compilers_warnings(vapc, here):
    write(here / "gpu.yaml", SPEC)
    write(here / "a.test.yaml", suite(["gpu.yaml"], {"object": LABELLED, "expect": "allow"}))
    result = vapc("test")
    assert "gpu: label-editor in gpu-labels (gpu.yaml:6)" in result.stdout
    assert "Only Pat opens a namespace." in result.stdout
    assert "warning[reserved-key]" in result.stderr


def test_expecting_a_policy_that_is_not_there_says_so(vapc, here):
    write(here / "a.test.yaml", suite(OWNER_POLICY, {"object": OWNED, "expect": {"verdict": "deny", "policy": "ownr"}}))
    assert 'no spec or policy of this suite is named "ownr"; did you mean "owner"?' in vapc("test").stdout
