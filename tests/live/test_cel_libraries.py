import pytest

from tests.cel.libraries.cases import FREE, ROWS
from tests.cel.libraries.quantity_cases import STORED
from tools.cel_fuzz.comparison import run
from tools.cel_fuzz.expressions import FAMILIES
from tools.cel_fuzz.judges import Bench, ask_engine
from vapc.live import control_plane

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def own_server(require_binaries):
    """Not the shared one, since the bench leaves a CRD behind."""
    require_binaries()
    with control_plane() as running:
        yield running


def test_the_tables_hold_the_servers_answers(own_server):
    bench = Bench(own_server)
    cases = [row.case for row in ROWS.values()]
    refusals = bench.refusals(cases)
    with bench.holding([FREE, *(case for case in cases if case.expression not in refusals)]):
        overhead = bench.cost(FREE, ask_engine("native", FREE)[1])
        for name, (case, outcome, cost) in ROWS.items():
            assert (refusals.get(case.expression) or bench.ask(case)) == outcome, name
            assert cost is None or bench.cost(case, cost + overhead) == cost + overhead, name


def test_random_expressions_get_the_servers_answers(own_server):
    assert run(own_server, seed=0, count=200, families=FAMILIES, engine="native") == 0


@pytest.mark.parametrize(("written", "stored", "rounded"), STORED)
def test_the_table_of_quantities_holds_what_the_server_stores(server, written, stored, rounded):
    container = {"name": "app", "image": "app", "resources": {"limits": {"cpu": written}}}
    pod = {"containers": [container], "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": written}}]}
    body = {"metadata": {"name": "quantities"}, "template": {"spec": pod}}
    reply = server.call("POST", "/api/v1/namespaces/default/podtemplates?dryRun=All", body)
    pod = reply.body["template"]["spec"]
    assert pod["volumes"][0]["emptyDir"]["sizeLimit"] == stored
    assert pod["containers"][0]["resources"]["limits"]["cpu"] == rounded
