"""What vapc.kube.prepare and conversion give, against what a real server hands to validating admission."""

import pytest

from tests.support.object_probe import probing
from tests.support.object_samples import kind_samples, life_cycle, read_samples, special_requests
from vapc.releases import SUPPORTED

pytestmark = pytest.mark.live


@pytest.mark.parametrize("release", SUPPORTED, ids=str)
def test_every_kind_reaches_admission_as_on_the_server(fresh_server, release):
    with probing(fresh_server(release, webhooks=True), read_samples("cluster")) as probe:
        samples = [sample for sample in kind_samples(probe.catalog) if probe.serves(sample["object"])]
        requests = [request for sample in samples for request in life_cycle(sample, probe.catalog)]
        requests += special_requests(release)
        differences = [f"{name}: {line}" for name, case in requests for line in probe.differences(case)]
    assert len(requests) > 300
    assert not differences, "\n".join(differences)
