"""The answers of 1.35 and 1.36 servers, which CI cannot start."""

import json

import pytest

from tests.kube.objects import preparer
from tests.kube.sample_requests import RECORDED_RELEASES, all_requests, recorded_file
from tests.support.object_probe import differences, masked, prepared
from tests.support.paths import RECORDED
from vapc.releases import SUPPORTED


@pytest.mark.parametrize("release", RECORDED_RELEASES, ids=str)
def test_every_kind_reaches_admission_as_recorded(release):
    """A request that is not recorded had the same answer as in the release before."""
    rows = map(json.loads, recorded_file(release).read_text().splitlines())
    recorded = {row["request"]: row["shown"] for row in rows}
    steps = preparer(release, with_cluster=True)
    earlier_steps = preparer(SUPPORTED[SUPPORTED.index(release) - 1], with_cluster=True)
    requests = all_requests(steps.catalog)
    assert requests.keys() - recorded.keys() <= all_requests(earlier_steps.catalog).keys(), "record the new requests"
    assert recorded.keys() <= requests.keys()
    lines = []
    for name, case in requests.items():
        shown = recorded.get(name) or [{side: masked(obj) for side, obj in prepared(earlier_steps, case).items()}]
        lines += [f"{name}: {line}" for line in differences(steps, case, shown)]
    assert not lines, "\n".join(lines)


@pytest.mark.parametrize(("release", "count"), [("1.35", 9), ("1.36", 10)])
def test_every_case_gets_the_recorded_decision(vapc, release, count):
    result = vapc("test", RECORDED / f"releases/objects-{release}.test.yaml")
    assert (result.exit_code, f"{count} passed in 1 suite" in result.stdout) == (0, True), result.output
