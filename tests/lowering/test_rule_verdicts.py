"""The verdicts of Policy and FieldMutability, offline. tests/live/test_rules.py asks a real server the same."""

import pytest

from tests.support import rule_trials
from tests.support.rule_scenarios import CLUSTER, SCENARIOS, is_as_expected
from vapc.admission import Admission, Cluster
from vapc.releases import LATEST

# cel-python would take minutes over those with 5,000 items.
RUNS = [
    pytest.param(scenario, engine, id=f"{scenario.title} ({engine})")
    for scenario in SCENARIOS
    for engine in ("native", "cel-python")
    if engine == "native" or "cost limit" not in scenario.title
]


@pytest.mark.parametrize(("scenario", "engine"), RUNS)
def test_scenario(scenario, engine):
    admission = Admission(scenario.policies(), Cluster(LATEST, CLUSTER), engine)
    decisions = {name: (admission.decide(request), denial) for name, (request, denial) in scenario.cases.items()}
    wrong = {
        name: decision.message[:600] or "allowed"
        for name, (decision, denial) in decisions.items()
        if not is_as_expected(denial, decision.verdict, decision.message)
    }
    assert wrong == {}


@pytest.mark.parametrize(
    ("draw", "seed", "engine", "requests"),
    [
        *((rule_trials.policy_trial, seed, "native", 80) for seed in range(5)),
        *((rule_trials.mutability_trial, seed, "native", 60) for seed in range(2)),
        (rule_trials.policy_trial, 5, "cel-python", 10),
        (rule_trials.mutability_trial, 2, "cel-python", 4),
    ],
)
def test_random_specs_agree_with_plain_python(draw, seed, engine, requests):
    trial = draw(seed, 25, requests)
    admission = Admission(trial.policies, Cluster(LATEST, rule_trials.CLUSTER), engine)
    warnings = [admission.decide(request).warnings for request in trial.requests]
    assert list(rule_trials.departures(trial, warnings)) == []
    assert 0 < sum(map(len, trial.refusers)) < 25 * requests
