"""The suites in policies/, and those that say what each kind of spec must do."""

import pytest

from tests.support.paths import ROOT, SHARED, needs_shared
from tests.support.suites import failures, report_of

ENGINES = ("native", "cel-python")
SHIPPED = sorted((ROOT / "policies").rglob("*.test.yaml"))


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name.removesuffix(".test.yaml"))
def test_both_engines_give_one_decision(vapc, snapshot, path):
    native, cel_python = (report_of(vapc, path, "--engine", engine) for engine in ENGINES)
    assert failures(native) == {}
    assert cel_python == native
    assert {case["name"]: case["decision"] for case in native["cases"]} == snapshot


def test_every_shipped_rule_is_seen_to_hold_and_to_fail(vapc):
    coverage = report_of(vapc, ROOT / "policies", "--coverage")["coverage"]
    assert (coverage["percent"], coverage["unreachedPolicies"]) == (100, [])


@needs_shared
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("path", sorted(SHARED.glob("conformance/specs/*.test.yaml")), ids=lambda path: path.name)
def test_specs_give_the_recorded_verdicts(vapc, path, engine):
    """These cases expect no message, so one that an evaluation error denies fails."""
    report = report_of(vapc, path, "--engine", engine)
    assert failures(report) == {}
    assert {case["passed"] for case in report["cases"]} == {True}
