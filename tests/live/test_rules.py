"""The verdicts of Policy and FieldMutability on a real server: the newest release, and the oldest."""

import re
from collections import Counter

import pytest
from hypothesis import given

from tests.language import cases
from tests.lowering.rule_scenarios import CLUSTER, SCENARIOS, is_as_expected
from vapc.live import ask_server
from vapc.releases import DEFAULT, OLDEST

pytestmark = pytest.mark.live

SHARING_A_SERVER = cases.FEATURES - {"namespaces", "namespaceObject", "Exception", "enforcement"}


@pytest.mark.parametrize("release", [DEFAULT, OLDEST], ids=str)
def test_scenarios(server_for, release):
    scenarios = [each for each in SCENARIOS if release == DEFAULT or not re.search("1.34|cost limit", each.title)]
    policies = [policy for scenario in scenarios for policy in scenario.policies(release)]
    asked = {
        (scenario.title, name): (request, denial)
        for scenario in scenarios
        for name, (request, denial) in scenario.cases.items()
        if release == DEFAULT or request.subresource != "resize"
    }
    answers = ask_server(server_for(release), policies, CLUSTER, [request for request, _ in asked.values()])
    wrong = {
        name: (answer.verdict, answer.message[:600])
        for (name, (_, denial)), answer in zip(asked.items(), answers, strict=True)
        if not is_as_expected(denial, answer.verdict, answer.message)
    }
    assert wrong == {}


def test_drawn_specs_agree_with_the_interpreter(server):
    """Each spec is for a namespace of its own, so that one server can hold them all."""
    drawn = []

    @cases.examples(30)
    @given(cases.policies(SHARING_A_SERVER, requests=6) | cases.mutabilities(SHARING_A_SERVER, requests=6))
    def draw(case):
        name = f"drawn-{len(drawn)}"
        writes = [write._replace(namespace=name) for write in case.writes]
        case = case._replace(name=name, fields=case.fields | {"namespaces": {"names": [name]}}, writes=writes)
        drawn.append((case, cases.compiled(case)))

    draw()
    asked = [(case, write) for case, _ in drawn for write in case.writes]
    policies = [manifest for _, manifests in drawn for manifest in manifests]
    answers = ask_server(server, policies, cases.CLUSTER, [cases.request_for(write) for _, write in asked])
    for (case, write), answer in zip(asked, answers, strict=True):
        is_right = answer.verdict in {*case.verdicts(write), "invalid"} and "resulted in error" not in answer.message
        assert is_right, f"{answer.verdict}: {answer.message}\n\n{case.as_suite(write)}"
    counts = Counter(answer.verdict for answer in answers)
    assert counts["deny"] > 5
    assert counts["allow"] > counts["invalid"]
