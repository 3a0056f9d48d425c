"""The recorded answers of 1.35 and 1.36, and the shipped suites, wherever those servers are found."""

import pytest

from tests.cel.libraries.cases import FREE
from tests.kube.sample_requests import RECORDED_RELEASES
from tests.releases.list_cases import ROWS
from tests.support.paths import RECORDED, ROOT
from tools.cel_fuzz.judges import Bench, ask_engine

pytestmark = pytest.mark.live


@pytest.mark.parametrize("release", RECORDED_RELEASES, ids=str)
def test_the_suites_pass_and_the_server_is_named(require_binaries, vapc, release):
    require_binaries(release)
    recorded = RECORDED / f"releases/objects-{release}.test.yaml"
    result = vapc("test", ROOT / "policies", recorded, "--live", "--kubernetes", release)
    assert result.exit_code == 0, result.output
    assert f"on a real server, kube-apiserver v{release}." in result.stdout


def test_the_table_of_list_functions_holds_the_servers_answers(fresh_server):
    bench = Bench(fresh_server(RECORDED_RELEASES[-1]))
    cases = [row.case for row in ROWS]
    refusals = bench.refusals(cases)
    with bench.holding([FREE, *(case for case in cases if case.expression not in refusals)]):
        overhead = bench.cost(FREE, ask_engine("native", FREE)[1])
        for case, outcome, cost in ROWS:
            assert (refusals.get(case.expression) or bench.ask(case)) == outcome, case.expression
            assert cost is None or bench.cost(case, cost + overhead) == cost + overhead, case.expression
