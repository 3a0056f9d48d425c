"""One output of the device kinds, on several releases."""

import pytest

from tests.support.paths import ROOT
from tests.support.specs import FULL_FIELDS, request_in_version, spec
from vapc.admission import Admission, Cluster
from vapc.loading import load_manifests
from vapc.releases import SUPPORTED, Release, target_release
from vapc.source import dump_yaml, read_objects
from vapc.testing.suites import read_suite

KINDS = ("admin-access", "device-access", "device-sharing")


def assert_cases_hold(kind, manifests, release):
    suite = read_suite(str(ROOT / f"policies/{kind}.test.yaml"))
    release = release.with_gates(dict(suite.release.feature_gates))
    admission, api = Admission(manifests, Cluster(release, suite.cluster)), release.profile.devices
    for case in suite.cases:
        decision = admission.decide(case.request if api.has_exactly else request_in_version(case.request, api.version))
        assert decision.verdict == case.expectation.verdict, (case.name, decision.message)
        assert (case.expectation.message or "") in (decision.message or "")
        assert [each.message for each in decision.violations if each.is_error] == []


@pytest.mark.parametrize("kind", KINDS)
def test_output_for_an_upgrade_enforces_on_both_sides(kind):
    upgrade, _ = target_release("1.33,1.34")
    manifests = load_manifests(read_objects([ROOT / f"policies/{kind}.yaml"]), upgrade).manifests
    for release in upgrade.targets:
        assert_cases_hold(kind, manifests, release)


@pytest.mark.parametrize("release", [each for each in SUPPORTED if each >= Release(1, 34)], ids=str)
def test_committed_output_enforces_on_later_releases(release):
    manifests = read_objects([ROOT / "out"])
    for kind in (*KINDS, "cluster-template"):
        assert_cases_hold(kind, manifests, release)


def test_either_releases_label_opens_a_namespace_during_an_upgrade(vapc):
    text = dump_yaml(spec("AdminAccess", {"labelEditors": {"users": ["pat"]}}))
    output = vapc("compile", "-", "-o", "-", "--kubernetes", "1.33,1.34", stdin=text).stdout
    assert "label resource.k8s.io/admin-access=true or resource.kubernetes.io/admin-access=true" in output


@pytest.mark.parametrize(
    ("kind", "cause"), [("DeviceSharing", "lookup reads claims"), ("ClusterTemplate", "the copies")]
)
def test_what_names_one_version_cannot_span_two(vapc, kind, cause):
    text = dump_yaml(spec(kind, FULL_FIELDS[kind]))
    refused = vapc("compile", "-", "-o", "-", "--kubernetes", "1.33,1.34", stdin=text)
    assert (refused.exit_code, refused.stderr.count("error[no-common-version]")) == (2, 1)
    assert cause in refused.stderr
    assert "1.33 serves v1beta1, 1.34 serves v1" in refused.stderr
    assert vapc("compile", "-", "-o", "-", "--kubernetes", "1.32,1.33", stdin=text).exit_code == 0
