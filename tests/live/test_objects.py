"""What vapc.kube.prepare and conversion give, against what a real server hands to validating admission."""

import pytest

from tests.kube.sample_requests import all_requests, read_samples, special_requests
from tests.support.object_probe import probing
from vapc.kube.gated_fields import GATED_FIELDS
from vapc.releases import DEFAULT, NEWEST, SUPPORTED

pytestmark = pytest.mark.live


def assert_same(probe, requests):
    differences = [f"{name}: {line}" for name, case in requests.items() for line in probe.differences(case)]
    assert not differences, "\n".join(differences)


@pytest.mark.parametrize("release", SUPPORTED, ids=str)
def test_every_kind_reaches_admission_as_on_the_server(fresh_server, release):
    with probing(fresh_server(release, webhooks=True), read_samples("cluster")) as probe:
        requests = all_requests(probe.catalog)
        assert len(requests) > 300
        assert_same(probe, requests)


def test_gates_that_later_releases_turn_on(fresh_server):
    """Where there is no server of those releases, this is the nearest thing."""
    gates = [*GATED_FIELDS, "PodTopologyLabelsAdmission"]
    release = DEFAULT.with_gates({gate: True for gate in gates if NEWEST.has(gate) and DEFAULT.has_off(gate)})
    with probing(fresh_server(release, webhooks=True), read_samples("cluster")) as probe:
        assert_same(probe, dict(special_requests(release)))
