"""The verdicts of Policy and FieldMutability on a real server: the newest release, and the oldest."""

import re

import pytest

from tests.support import rule_trials
from tests.support.rule_scenarios import CLUSTER, SCENARIOS, is_as_expected
from vapc.live import replay
from vapc.releases import LATEST, OLDEST

pytestmark = pytest.mark.live


@pytest.mark.parametrize("release", [LATEST, OLDEST], ids=str)
def test_scenarios(server_for, release):
    scenarios = [each for each in SCENARIOS if release == LATEST or not re.search("1.34|cost limit", each.title)]
    policies = [policy for scenario in scenarios for policy in scenario.policies(release)]
    cases = {
        (scenario.title, name): (request, denial)
        for scenario in scenarios
        for name, (request, denial) in scenario.cases.items()
        if release == LATEST or request.subresource != "resize"
    }
    answers = replay(server_for(release), policies, CLUSTER, [request for request, _ in cases.values()])
    wrong = {
        name: (answer.verdict, answer.message[:600])
        for (name, (_, denial)), answer in zip(cases.items(), answers, strict=True)
        if not is_as_expected(denial, answer.verdict, answer.message)
    }
    assert wrong == {}


@pytest.mark.parametrize("draw", [rule_trials.policy_trial, rule_trials.mutability_trial])
def test_random_specs_agree_with_plain_python(server, draw):
    # Few enough specs that the server does not cut their warnings short.
    trial = draw(100, 15, 60)
    answers = replay(server, trial.policies, rule_trials.CLUSTER, trial.requests)
    assert [answer.message for answer in answers if answer.verdict != "allow"] == []
    assert list(rule_trials.departures(trial, [answer.warnings for answer in answers])) == []
