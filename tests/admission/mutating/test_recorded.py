"""The offline decision and object are those that real servers gave."""

import json
from functools import cache

import pytest

from tests.admission.mutating.cases import ANSWERS, CASES, CLUSTER, POLICIES, summary
from tests.admission.mutating.generated import generate
from tests.support.admission import admission
from tests.support.paths import ROOT
from vapc.admission import Admission, Cluster
from vapc.admission.mutating import patched
from vapc.testing.suites import read_suite

# A 1.36 server's answers. The pytest plugin runs them as suites too, but `expect.object` lets more fields pass.
SUITES = sorted((ROOT / "tests/recorded/mutation").glob("*.test.yaml"))
answers = cache(lambda: json.loads(ANSWERS.read_text(encoding="utf-8")))
all_policies = cache(lambda: admission(POLICIES, CLUSTER))


@pytest.mark.parametrize("name", CASES)
def test_decides_as_the_server_did(name):
    assert summary(name, all_policies().decide(CASES[name][1])) == answers()[name]


def test_decoding_only_what_was_patched_gives_what_decoding_everything_does(monkeypatch):
    policies, cluster, requests = generate(seed=0, count=150)
    offline = admission(policies, cluster)
    partly = [offline.decide(each).to_json() for each in requests.values()]
    monkeypatch.setattr(patched, "POD_PATHS", {})
    assert partly == [offline.decide(each).to_json() for each in requests.values()]


def without_token_name(value):
    """It is random, so the recordings leave it out, with its volume's source."""
    if isinstance(value, dict):
        random = ("name", "projected") if value.get("name") == "kube-api-access-x7k2p" else ()
        return {key: without_token_name(item) for key, item in value.items() if key not in random}
    return [without_token_name(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("engine", ["native", "cel-python"])
@pytest.mark.parametrize("path", SUITES, ids=lambda path: path.name)
def test_the_whole_object_and_message_are_the_recorded_ones(path, engine):
    suite = read_suite(str(path))
    policies = Admission(suite.policies, Cluster(suite.release, suite.cluster), engine)
    for case in suite.cases:
        decision, expected = policies.decide(case.request), case.expectation
        admitted = decision.object and {key: value for key, value in decision.object.items() if key != "status"}
        if admitted:
            admitted["metadata"].pop("generation", None)
            admitted = without_token_name(admitted)
        assert (decision.message, admitted) == (expected.message or "", expected.object), case.name
