import pytest

from tests.support.suites import NO_OWNER_KEY, OWNED, OWNER_POLICY, UNOWNED, policy, report_of, suite, write


def failing(message, **fields):
    return {"expression": "false", "message": message} | fields


def deny(**fields):
    return {"verdict": "deny"} | fields


def allow(**fields):
    return {"verdict": "allow"} | fields


TWO_DENY = policy("first", failing("one")) + policy("second", failing("two", reason="Forbidden"))
TWO_RULES = policy("both", failing("one"), failing("two"))
ONE_IS_BROKEN = policy("sound", "false") + policy("broken", "object.typo == 1")
WARNS = policy("warns", failing("no owner"), failing("no owner or team"), actions=["Warn"])
ANNOTATES = policy("notes", "true", auditAnnotations=[{"key": "seen", "valueExpression": "'yes'"}])

MET = {
    "allow": (OWNER_POLICY, OWNED, "allow"),
    "deny": (OWNER_POLICY, UNOWNED, "deny"),
    "every key": (OWNER_POLICY, UNOWNED, deny(reason="Invalid", policy="owner", message="an owner", warnings=[])),
    "the message includes the server's preamble": (OWNER_POLICY, UNOWNED, deny(message='"settings" is forbidden')),
    "an evaluation error, with its message": (OWNER_POLICY, NO_OWNER_KEY, deny(message="no such key: owner")),
    "either of two denying policies": (TWO_DENY, OWNED, deny(policy="second", reason="Forbidden", message="two")),
    "the sound policy by name, beside a broken one": (ONE_IS_BROKEN, OWNED, deny(policy="sound")),
    "an error behind the rule that denies": (policy("p", "false", "object.typo == 1"), OWNED, "deny"),
    "warnings in any order": (WARNS, OWNED, allow(warnings=["or team", "no owner"])),
    "a part that fits both warnings leaves the other free": (WARNS, OWNED, allow(warnings=["owner", ": no owner or"])),
    "warnings are not checked unless given": (WARNS, OWNED, "allow"),
    "audit annotations": (ANNOTATES, OWNED, allow(auditAnnotations={"notes/seen": "yes"})),
}
UNMET = {
    "allow": (OWNER_POLICY, UNOWNED, "allow", "expected allow, got deny"),
    "deny": (OWNER_POLICY, OWNED, "deny", "expected deny, got allow"),
    "reason": (OWNER_POLICY, UNOWNED, deny(reason="Forbidden"), "expected the reason Forbidden, got Invalid"),
    "policy": (OWNER_POLICY, UNOWNED, deny(policy="own"), "expected a denial by own, got one by owner"),
    "message": (OWNER_POLICY, UNOWNED, deny(message="team"), 'the message does not contain "team"'),
    "an evaluation error": (OWNER_POLICY, NO_OWNER_KEY, "deny", "comes from an evaluation error"),
    "an evaluation error, by policy": (OWNER_POLICY, NO_OWNER_KEY, deny(policy="owner"), "evaluation error"),
    "an evaluation error beside a denial": (ONE_IS_BROKEN, OWNED, "deny", "evaluation error"),
    "one policy's name with another's message": (TWO_DENY, OWNED, deny(policy="first", message="two"), "not contain"),
    "a failure that the server never reports": (TWO_RULES, OWNED, deny(message="two"), "only a policy's first"),
    "no warnings": (WARNS, OWNED, allow(warnings=[]), "a warning is not expected"),
    "too few warnings": (WARNS, OWNED, allow(warnings=["no owner"]), "a warning is not expected"),
    "one warning twice": (WARNS, OWNED, allow(warnings=["team", "team"]), 'no other warning contains "team"'),
    "a missing warning": (OWNER_POLICY, OWNED, allow(warnings=["x"]), 'no warning contains "x"'),
    "no audit annotations": (ANNOTATES, OWNED, allow(auditAnnotations={}), '"notes/seen" is not expected'),
    "part of an annotation": (ANNOTATES, OWNED, allow(auditAnnotations={"notes/seen": "ye"}), "has another value"),
    "a missing annotation": (OWNER_POLICY, OWNED, allow(auditAnnotations={"a/b": "c"}), '"a/b" is missing'),
}


def run_case(vapc, folder, policies, **case):
    [result] = report_of(vapc, write(folder / "a.test.yaml", suite(policies, case)))["cases"]
    return result


@pytest.mark.parametrize(("policies", "obj", "expect"), MET.values(), ids=MET.keys())
def test_met(vapc, tmp_path, policies, obj, expect):
    result = run_case(vapc, tmp_path, policies, object=obj, expect=expect)
    assert result["passed"] is True, result


@pytest.mark.parametrize(("policies", "obj", "expect", "problem"), UNMET.values(), ids=UNMET.keys())
def test_unmet(vapc, tmp_path, policies, obj, expect, problem):
    result = run_case(vapc, tmp_path, policies, object=obj, expect=expect)
    assert result["passed"] is False
    assert problem in "\n".join(result["problems"])


REQUESTS = {
    "an object alone": ({}, "request.operation == 'CREATE' && object.metadata.namespace == 'default'"),
    "both objects": ({"oldObject": UNOWNED}, "request.operation == 'UPDATE' && oldObject.data.owner == ''"),
    "the default user": ({}, "request.userInfo.username == 'user'"),
    "groups": ({"user": {"groups": ["a"]}}, "request.userInfo.groups == ['a', 'system:authenticated']"),
    "uid and extra": (
        {"user": {"uid": "7", "extra": {"k": ["v"]}}},
        "request.userInfo.uid == '7' && request.userInfo.extra['k'] == ['v']",
    ),
    "a namespace": ({"namespace": "team"}, "request.namespace == 'team'"),
    "not a dry run": ({}, "!request.dryRun"),
    "a dry run": ({"dryRun": True}, "request.dryRun"),
}


@pytest.mark.parametrize(("fields", "fact"), REQUESTS.values(), ids=REQUESTS.keys())
def test_a_case_becomes_its_request(vapc, tmp_path, fields, fact):
    result = run_case(vapc, tmp_path, policy("p", f"!({fact})"), object=OWNED, expect="deny", **fields)
    assert result["passed"] is True, result


@pytest.mark.parametrize("fields", [{"failurePolicy": "Ignore"}, {"actions": ["Audit"]}], ids=["Ignore", "Audit"])
def test_an_error_that_lets_the_request_through_is_not_silent(vapc, tmp_path, fields):
    path = write(
        tmp_path / "a.test.yaml", suite(policy("p", "object.typo == 1", **fields), {"object": OWNED, "expect": "allow"})
    )
    result = vapc("test", path)
    assert result.exit_code == 0
    assert "warning[evaluation-error]" in result.stderr
    assert "no such key: typo" in result.stderr
