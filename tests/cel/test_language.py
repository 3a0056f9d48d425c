import pytest

from tests.cel.cases import COSTS, FAILING, REFUSED, TRUE
from tests.cel.random_expressions import SPEC
from vapc import cel
from vapc.cel.engine import Environment, Meter, load_engine
from vapc.cel.types import DYN
from vapc.releases import DEFAULT, Release

VARIABLES = {"object": {"spec": SPEC}}


def cost_of(source, release=DEFAULT):
    meter = Meter()
    load_engine().compile(source, Environment(release, {"object": DYN})).evaluate(VARIABLES, meter)
    return meter.spent


@pytest.mark.parametrize("source", TRUE.values(), ids=TRUE)
def test_holds_as_on_the_server(source):
    assert cel.evaluate(source, VARIABLES, result=bool) is True


@pytest.mark.parametrize(("source", "message"), FAILING.values(), ids=FAILING)
def test_fails_as_the_server_does(source, message):
    with pytest.raises(cel.EvalError) as failure:
        cel.evaluate(source, VARIABLES, result=bool)
    assert str(failure.value) == message


@pytest.mark.parametrize(("source", "message"), REFUSED.values(), ids=REFUSED)
def test_is_refused_as_by_the_server(source, message):
    with pytest.raises(cel.CompileError) as refusal:
        cel.evaluate(source, VARIABLES, result=bool)
    assert str(refusal.value) == message


@pytest.mark.parametrize(("source", "cost"), COSTS.values(), ids=COSTS)
def test_costs_what_the_server_counts(source, cost):
    assert cost_of(source) == cost


@pytest.mark.parametrize(("minor", "cost"), [(31, 4), (32, 5)])
def test_library_calls_are_priced_from_1_32(minor, cost):
    assert cost_of("object.spec.s.lowerAscii()", Release(1, minor)) == cost


@pytest.mark.parametrize(
    ("source", "since"),
    [("[5].all(i, v, i < v)", "1.33"), ("[1].first().hasValue()", "1.33"), ("ip.isCanonical('::1')", "1.31")],
)
def test_what_is_too_new_is_refused_with_its_first_release(source, since):
    assert cel.evaluate(source, kubernetes=since) is True
    with pytest.raises(cel.CompileError) as refusal:
        cel.evaluate(source, kubernetes="1.30")
    assert any(f"Kubernetes {since}" in (problem.hint or "") for problem in refusal.value.problems)


@pytest.mark.parametrize("target", ["[1].filter(x, true)[?0]", "optional.of(1).optMap(x, x)", "{}.?a"])
def test_older_servers_refuse_some_targets_of_opt_map(target):
    source = f"{target}.optMap(y, 1).orValue(1)"
    assert cel.evaluate(source, kubernetes="1.32") == 1
    with pytest.raises(cel.CompileError, match="incompatible type already exists"):
        cel.evaluate(source, kubernetes="1.31")
