"""The suites in policies/."""

import pytest

from tests.lowering.spec_suites import SHIPPED
from tests.support.paths import ROOT
from tests.support.suites import failures, report_of

ENGINES = ("native", "cel-python")


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name.removesuffix(".test.yaml"))
def test_both_engines_give_one_decision(vapc, snapshot, path):
    native, cel_python = (report_of(vapc, path, "--engine", engine) for engine in ENGINES)
    assert failures(native) == {}
    assert cel_python == native
    assert {case["name"]: case["decision"] for case in native["cases"]} == snapshot


def test_every_shipped_rule_is_seen_to_hold_and_to_fail(vapc):
    coverage = report_of(vapc, ROOT / "policies", "--coverage")["coverage"]
    assert (coverage["percent"], coverage["unreachedPolicies"]) == (100, [])
