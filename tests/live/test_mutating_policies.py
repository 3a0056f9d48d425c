"""Mutating policies, recorded and generated, offline and on real servers.

VAPC_MUTATION_SEEDS=1,2,3 compares more generated policies, and on 1.36 too where its server is at hand.
"""

import json
import os

import pytest

from tests.admission.mutating import cases
from tests.admission.mutating.generated import generate
from tests.admission.mutating.policies import for_release
from tests.admission.mutating.test_refusals import EDGES
from tests.support.admission import admission, documents
from tests.support.paths import ROOT
from tests.support.suites import failures, report_of, suite, write
from vapc.live import ask_server
from vapc.releases import DEFAULT, Release
from vapc.testing.live_objects import comparable_text, without_server_choices

pytestmark = pytest.mark.live

STABLE = Release(1, 36)
SEEDS = [int(seed) for seed in os.environ.get("VAPC_MUTATION_SEEDS", "").split(",") if seed]


def test_the_recorded_answers_are_current(server):
    assert cases.ask(server) == json.loads(cases.ANSWERS.read_text(encoding="utf-8"))


def test_the_same_cases_where_mutating_policies_are_stable(server_for):
    policies = for_release(STABLE, cases.POLICIES)
    answers, offline = cases.ask(server_for(STABLE), policies), admission(policies, cases.CLUSTER, STABLE)
    assert {name: cases.summary(name, offline.decide(case[1])) for name, case in cases.CASES.items()} == answers


def test_the_suites_that_were_recorded_on_1_36(vapc, require_binaries):
    require_binaries(STABLE)
    assert failures(report_of(vapc, "--live", ROOT / "tests/recorded/mutation")) == {}


@pytest.mark.parametrize(("manifest", "code"), EDGES.values(), ids=EDGES.keys())
def test_the_server_refuses_the_same_policies(server, manifest, code):
    plural = "mutatingadmissionpolicies" if manifest["kind"].endswith("Policy") else f"{manifest['kind'].lower()}s"
    reply = server.call("POST", f"/apis/{manifest['apiVersion']}/{plural}?dryRun=All", manifest)
    assert reply.code == (422 if code else 201), reply.message


@pytest.mark.parametrize(
    ("release", "seed"), [(release, seed) for release in (DEFAULT, STABLE) for seed in SEEDS] or [(DEFAULT, 0)], ids=str
)
def test_generated_policies(server_for, release, seed):
    policies, cluster, requests = generate(seed, 400 if SEEDS else 150)
    policies = for_release(release, policies)
    offline, compared, different = admission(policies, cluster, release), 0, {}
    answers = ask_server(server_for(release), documents(policies), documents(cluster), list(requests.values()))
    for (name, request), answer in zip(requests.items(), answers, strict=True):
        decision = offline.decide(request)
        if answer.verdict == "invalid" and answer.reason in ("Invalid", "Forbidden") and decision.verdict == "allow":
            continue  # vapc does not validate objects.
        compared += 1
        real = outcome(answer, answer.object and without_server_choices(answer.object, decision))
        if outcome(decision, decision.object) != real:
            mutations = next(each["spec"]["mutations"] for each in policies if each["metadata"]["name"] == name)
            different[name] = {"mutations": mutations, "offline": outcome(decision, decision.object), "server": real}
    assert not different, json.dumps(different, indent=1)
    assert compared > len(requests) * 0.7


def outcome(decided, obj):
    """The server lists several faults of a patch in no fixed order, and stops at a map's first unknown field."""
    text = comparable_text(decided.message)
    text = text.partition("typed object")[0].partition("is invalid")[0]
    return obj or [decided.reason, sorted(text.replace(": .", ", .").split(", ")) if "atomic" in text else text]


def test_the_live_option_compares_objects(vapc, tmp_path, require_binaries, monkeypatch):
    require_binaries()
    policies, request = cases.CASES["dispatch: if-needed"]
    path = write(tmp_path / "a.test.yaml", suite(policies, {"object": request.object.value, "expect": "allow"}))
    monkeypatch.setattr(
        "vapc.admission.mutating.dispatcher.Run._run_plugins_again", lambda run, sent: run._to_repeat.clear()
    )
    [case] = report_of(vapc, "--live", path)["cases"]
    assert case["problems"] == ["the server's object differs from the offline one, first at metadata.labels.n"]
    assert case["decision"]["object"]["metadata"]["labels"] == {"n": "xx"}
