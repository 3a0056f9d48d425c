"""The recorded decisions, compared in full: our own, and those on the Kubescape library if they are at hand."""

import pytest

from tests.support.admission import comparable
from tests.support.paths import RECORDED, SHARED
from vapc.admission import Admission, Cluster
from vapc.testing.suites import read_suite

SUITES = sorted([*RECORDED.glob("admission/*.test.yaml"), *SHARED.glob("conformance/admission/kubescape/*.test.yaml")])


@pytest.mark.parametrize("path", SUITES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_case_gets_the_recorded_decision(path):
    suite = read_suite(str(path))
    admission = Admission(suite.policies, Cluster(suite.release, suite.cluster))
    decided = {case.name: comparable(admission.decide(case.request)) for case in suite.cases}
    written = suite.document.value["cases"]
    assert decided == {case["name"]: {key: value for key, value in case["expect"].items() if value} for case in written}
