"""The output for each release, on that release."""

import re

import pytest

from tests.lowering import access_oracle
from tests.lowering.sharing_oracle import random_scenario
from tests.support.paths import ROOT
from tests.support.specs import FULL_FIELDS, in_version, manifests_of, request_in_version, spec
from vapc.live import ask_server
from vapc.loading import load_manifests
from vapc.releases import OLDEST, SUPPORTED, Release, target_release
from vapc.source import dump_yaml, read_objects
from vapc.testing.suites import read_suite

pytestmark = pytest.mark.live

POLICIES = ROOT / "policies"


@pytest.mark.parametrize("release", SUPPORTED, ids=str)
def test_release_accepts_its_output(server_for, vapc, tmp_path, release):
    """A dry run has the server validate each object and compile its CEL, and leaves the shared server as it was."""
    specs = [each for each in read_objects([POLICIES]) if each.value["apiVersion"] == "vapc/v1"]
    kinds = {"FieldMutability", "Policy", *(FULL_FIELDS if release > OLDEST else ())}
    files = {each.file for each in specs if each.value["kind"] in kinds}
    assert vapc("compile", *files, "--kubernetes", release, "-o", tmp_path).exit_code == 0
    if release > OLDEST:
        full = manifests_of(
            *(spec(kind, fields, kind.lower()) for kind, fields in FULL_FIELDS.items()), release=release
        )
        (tmp_path / "full.yaml").write_text("---\n".join(map(dump_yaml, full)))
    applied = server_for(release).kubectl("apply", "--dry-run=server", "-f", tmp_path)
    assert (applied.stdout.count(" created "), applied.stderr) == (len(read_objects([tmp_path])), "")


def request_text(case):
    return str(case.request.object.value) if case.request.object else ""


@pytest.mark.parametrize(
    ("release", "version", "kinds"),
    [
        ("1.31", "v1alpha3", ["admin-access", "device-access", "device-sharing", "cluster-template"]),
        ("1.32", "v1beta1", ["admin-access", "device-access", "device-sharing", "cluster-template"]),
        ("1.33", "v1beta1", ["admin-access"]),
    ],
)
def test_shipped_cases_hold_on_older_releases(server_for, release, version, kinds):
    suites = [read_suite(str(POLICIES / f"{kind}.test.yaml")) for kind in kinds]
    cases = [case for suite in suites for case in suite.cases]
    if release == "1.31":
        # Its allocation results have no adminAccess field.
        cases = [case for case in cases if "asked for" not in case.name]
    if release != "1.33":
        # Tolerations and alternatives came with 1.33.
        cases = [case for case in cases if not re.search("tolerations|firstAvailable", request_text(case))]
    cluster = [each for suite in suites for each in suite.cluster]
    answers = []
    for suite in suites:
        policies = load_manifests(suite.policies, Release.parse(release)).manifests
        requests = [request_in_version(case.request, version) for case in suite.cases if case in cases]
        answers += ask_server(server_for(release), policies, cluster, requests)
    for case, answer in zip(cases, answers, strict=True):
        assert answer.verdict == case.expectation.verdict, (case.name, answer)
        assert (case.expectation.message or "") in answer.message
        assert "resulted in error" not in answer.message


UPGRADE = target_release("1.33,1.34")[0]
SCENARIOS = {
    "sharing by lookup, for 1.33": (lambda: random_scenario(1, 40, Release(1, 33)), "1.33"),
    "sharing, before an upgrade from 1.33": (lambda: random_scenario(0, 30, UPGRADE), "1.33"),
    "sharing, after an upgrade to 1.34": (lambda: random_scenario(0, 30, UPGRADE), "1.34"),
    "access, before an upgrade from 1.33": (lambda: access_oracle.random_scenario(0, 30, UPGRADE), "1.33"),
    "access, after an upgrade to 1.34": (lambda: access_oracle.random_scenario(0, 30, UPGRADE), "1.34"),
}


@pytest.mark.parametrize(("make", "release"), SCENARIOS.values(), ids=SCENARIOS.keys())
def test_device_policies_read_each_releases_requests(server_for, make, release):
    scenario = make()
    cluster, requests = scenario.cluster, scenario.requests
    if release == "1.33":
        cluster = [in_version(each, "v1beta1") for each in cluster]
        requests = [request_in_version(each, "v1beta1") for each in requests]
    answers = ask_server(server_for(release), scenario.policies, cluster, requests)
    assert [answer.verdict for answer in answers] == scenario.verdicts
    assert [answer.message for answer in answers if "resulted in error" in answer.message] == []
