"""The verdicts of generated policies, offline. The suites under suites/ also run as tests of their own."""

import pytest

from tests.lowering import access_oracle
from tests.lowering.sharing_oracle import large_scenario, random_scenario
from tests.lowering.spec_suites import OWN, RECORDED, short_name
from vapc.admission import Admission, Cluster
from vapc.releases import DEFAULT
from vapc.testing.running import Runner
from vapc.testing.suites import read_suite


def decisions_of(path, engine):
    runner = Runner(read_suite(str(path)), engine)
    results = [runner.run(case) for case in runner.suite.cases]
    assert {result.case.name: result.problems for result in results if result.problems} == {}
    assert [each for result in results for each in result.decision.violations if each.is_error] == []
    return {result.case.name: result.decision.to_json() for result in results}


@pytest.mark.parametrize("path", OWN + RECORDED, ids=short_name)
def test_suite_passes_with_one_decision_on_both_engines(path):
    assert decisions_of(path, "native") == decisions_of(path, "cel-python")


def assert_verdicts(scenario):
    admission = Admission(scenario.policies, Cluster(DEFAULT, scenario.cluster))
    decisions = [admission.decide(request) for request in scenario.requests]
    assert [each.message for decision in decisions for each in decision.violations if each.is_error] == []
    assert [decision.verdict for decision in decisions] == scenario.verdicts
    assert set(scenario.verdicts) == {"allow", "deny"}


@pytest.mark.parametrize("seed", range(6))
def test_device_sharing_agrees_with_plain_python(seed):
    assert_verdicts(random_scenario(seed, 150))


@pytest.mark.parametrize("fields", [{"claimNames": ["nic-*"]}, {"lookup": True}], ids=["by name", "by lookup"])
def test_device_sharing_stays_within_the_cost_limit(fields):
    assert_verdicts(large_scenario({"maxContainersPerRequest": 2, **fields}))


@pytest.mark.parametrize("seed", range(6))
def test_device_access_agrees_with_plain_python(seed):
    assert_verdicts(access_oracle.random_scenario(seed, 120))


def test_device_access_stays_within_the_cost_limit():
    assert_verdicts(access_oracle.large_scenario())
