"""The offline decision is the one that a real server gave."""

from functools import cache

import pytest

from tests.admission.scenarios import SCENARIOS, recorded
from tests.support.admission import admission, comparable

CASES = [(name, case) for name, scenario in SCENARIOS.items() for case in scenario.requests]


@cache
def admission_of(name):
    return admission(SCENARIOS[name].policies, SCENARIOS[name].cluster)


@pytest.mark.parametrize("explain", [False, True], ids=["plain", "explained"])
@pytest.mark.parametrize(("name", "case"), CASES)
def test_decides_as_the_server_did(name, case, explain):
    decision = admission_of(name).decide(SCENARIOS[name].requests[case], explain)
    assert comparable(decision) == recorded(name)[case]
