import pytest

from tests.cel.cases import COSTS, FAILING, NESTING, REFUSED, TRUE
from tests.cel.random_expressions import SPEC, random_test
from tools.cel_fuzz.comparison import compare_all
from tools.cel_fuzz.expressions import Case
from tools.cel_fuzz.judges import Bench
from vapc.live import control_plane

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def bench():
    """Not on the shared server, since it leaves a CRD behind."""
    with control_plane() as server:
        yield Bench(server)


def cases(sources):
    return [Case("core", source, SPEC, False) for source in dict.fromkeys(sources)]


def differences(bench, sources):
    """In outcome, text or cost."""
    return [(case.expression, detail) for case, _, kind, detail in compare_all(bench, cases(sources), "native") if kind]


def test_the_tables_hold_the_servers_answers(bench):
    # The bench puts each in brackets, so a comment needs an end.
    sources = [source.replace("// why", "// why\n") for source in TRUE.values()]
    sources += [source for table in (FAILING, REFUSED, COSTS) for source, _ in table.values()]
    assert differences(bench, sources) == []


def test_ill_typed_random_expressions_get_the_servers_answers(bench):
    assert differences(bench, [random_test(seed, depth=1 + seed % 3) for seed in range(200)]) == []


def test_the_limits_of_nesting_are_the_servers(bench):
    too_deep = [nested(deepest + 1) for nested, deepest in NESTING.values()]
    deepest = [nested(deepest) for nested, deepest in NESTING.values()]
    assert set(bench.refusals(cases(deepest + too_deep))) == set(too_deep)
