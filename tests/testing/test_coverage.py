import pytest

from tests.support.suites import NO_OWNER_KEY, OWNED, OWNER_POLICY, UNOWNED, policy, report_of, suite, write

SECRETS = policy("secrets", "true", resources=["secrets"])
NOTE = [{"key": "seen", "valueExpression": "'yes'"}]

# Policies, the cases' objects, and the percentage and unreached policies that they give.
RUNS = {
    "held and failed": (OWNER_POLICY, [OWNED, UNOWNED], 100, []),
    "only held": (OWNER_POLICY, [OWNED], 50, []),
    "an error is not a failure": (OWNER_POLICY, [OWNED, NO_OWNER_KEY], 50, []),
    "a policy that is never reached": (OWNER_POLICY + SECRETS, [OWNED, UNOWNED], 50, ["secrets"]),
    "a rule behind the one that denies": (policy("p", "false", "object.data.owner != ''"), [OWNED, UNOWNED], 75, []),
    "a policy with no rules": (policy("notes", auditAnnotations=NOTE), [OWNED], 100, []),
    "rounded down": (
        OWNER_POLICY + policy("notes", resources=["secrets"], auditAnnotations=NOTE),
        [OWNED, UNOWNED],
        66.6,
        ["notes"],
    ),
}


def write_suite(path, policies, *objects):
    return write(path, suite(policies, *({"object": obj} for obj in objects)))


@pytest.mark.parametrize(("policies", "objects", "percent", "unreached"), RUNS.values(), ids=RUNS.keys())
def test_percentage(vapc, here, policies, objects, percent, unreached):
    coverage = report_of(vapc, write_suite(here / "a.test.yaml", policies, *objects), "--coverage")["coverage"]
    assert (coverage["percent"], coverage["unreachedPolicies"]) == (percent, unreached)


def test_suites_add_up(vapc, here):
    write_suite(here / "a.test.yaml", OWNER_POLICY, OWNED)
    write_suite(here / "b.test.yaml", OWNER_POLICY, UNOWNED)
    rules = report_of(vapc, "--coverage")["coverage"]["rules"]
    assert rules == [{"policy": "owner", "rule": "validations[0]", "held": True, "failed": True}]


def test_a_policy_with_no_suite_counts_against_its_folder(vapc, here):
    write_suite(here / "a.test.yaml", OWNER_POLICY, OWNED, UNOWNED)
    write(here / "secrets.yaml", *SECRETS)
    write(here / "chart.yaml", "kind: ValidatingAdmissionPolicy\n{{ if }}: [\n")
    assert report_of(vapc, "--coverage")["coverage"]["unreachedPolicies"] == ["secrets"]
    assert vapc("test", "--fail-under", "100").exit_code == 1
    assert vapc("test", "--fail-under", "100", "a.test.yaml").exit_code == 0


@pytest.mark.parametrize(("limit", "status"), [("50", 0), ("50.1", 1), ("nan", 1), ("101", 2)])
def test_fail_under(vapc, here, limit, status):
    write_suite(here / "a.test.yaml", OWNER_POLICY, OWNED)
    assert vapc("test", "--fail-under", limit).exit_code == status


def test_table(vapc, here):
    write(here / "a.test.yaml", suite(OWNER_POLICY + SECRETS, {"object": OWNED, "expect": "allow"}))
    assert vapc("test", "--coverage").stdout.splitlines()[2:7] == [
        "Policy   Rule            Held  Failed",
        "owner    validations[0]  yes   NO",
        "secrets  validations[0]  NO    NO",
        "No case reached secrets",
        "Coverage: 25%",
    ]


def test_a_rule_is_not_covered_by_another_in_a_policy_of_the_same_name(vapc, here):
    write(here / "a.test.yaml", suite(policy("same", "true"), {"object": OWNED}))
    write(here / "b.test.yaml", suite(policy("same", "false"), {"object": OWNED}))
    assert report_of(vapc, "--coverage")["coverage"]["percent"] == 50
