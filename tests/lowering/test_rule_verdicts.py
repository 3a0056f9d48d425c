"""The verdicts of Policy and FieldMutability, offline. tests/live/test_rules.py asks a real server the same."""

import pytest

from tests.lowering.rule_scenarios import CLUSTER, SCENARIOS, is_as_expected
from vapc.admission import Admission, Cluster
from vapc.releases import DEFAULT

# cel-python would take minutes over those with 5,000 items.
RUNS = [
    pytest.param(scenario, engine, id=f"{scenario.title} ({engine})")
    for scenario in SCENARIOS
    for engine in ("native", "cel-python")
    if engine == "native" or "cost limit" not in scenario.title
]


@pytest.mark.parametrize(("scenario", "engine"), RUNS)
def test_scenario(scenario, engine):
    admission = Admission(scenario.policies(), Cluster(DEFAULT, CLUSTER), engine)
    decisions = {name: (admission.decide(request), denial) for name, (request, denial) in scenario.cases.items()}
    wrong = {
        name: decision.message[:600] or "allowed"
        for name, (decision, denial) in decisions.items()
        if not is_as_expected(denial, decision.verdict, decision.message)
    }
    assert wrong == {}
