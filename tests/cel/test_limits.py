import sys

import pytest

from tests.cel.cases import NESTING
from tests.cel.random_expressions import SPEC
from vapc import cel
from vapc.cel.native import runtime

TOO_COSTLY = "operation cancelled: actual cost limit exceeded"
TOO_LARGE = "operation cancelled: a value has grown too large"


@pytest.mark.parametrize(("nested", "deepest"), NESTING.values(), ids=NESTING)
def test_nesting_works_up_to_the_limit(nested, deepest):
    limit = sys.getrecursionlimit()
    assert cel.evaluate(nested(deepest), {"object": {"spec": SPEC}}) is True
    for levels in (deepest + 1, 3000):
        with pytest.raises(cel.CompileError, match="recursion"):
            cel.evaluate(nested(levels))
    assert sys.getrecursionlimit() == limit


def test_size_is_counted_in_code_points():
    assert cel.evaluate(f"size('{'é' * 99_992}')") == 99_992
    with pytest.raises(cel.CompileError, match="size: 100001, limit 100000"):
        cel.evaluate(f"size('{'é' * 99_993}')")


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("||".join(["x==0"] * 3000 + ["x==1"]), True),
        (f"[{','.join(['x'] * 3000)}].size()", 3000),
        ("!" * 99_000 + "true", True),
        ("0" * 99_000 + "7", 7),
    ],
    ids=["terms", "items", "negations", "digits"],
)
def test_a_long_flat_expression_works(source, value):
    assert cel.evaluate(source, {"x": 1}) == value


def test_only_the_first_hundred_problems_are_listed():
    with pytest.raises(cel.CompileError) as refusal:
        cel.evaluate(f"[{'x,' * 20_000}]")
    assert len(refusal.value.problems) == 100


def test_the_cost_limit_is_exact():
    variables = {"items": [0] * 333_332, "yes": True}
    assert cel.evaluate("items.all(x, true) && yes && yes", variables) is True
    with pytest.raises(cel.EvalError, match=TOO_COSTLY):
        cel.evaluate("items.all(x, true) && yes && yes && yes", variables)


RUNAWAYS = {
    "|| does not absorb the limit": ("l.all(a, l.all(b, l.all(c, true))) || true", TOO_COSTLY),
    "a call is priced before it is made": ("sets.intersects(l, l.map(x, -1))", TOO_COSTLY),
    "a string that doubles": ("[dyn('ab')]" + ".map(s, s + s)" * 60, TOO_LARGE),
    "a list that deepens": ("[1]" + f".map(x, dyn({'[' * 100}x{']' * 100}))" * 11, TOO_LARGE),
    "a long number": (f"double('{'1' * 90_000}x') > 0.0", "type conversion error"),
    "a type that doubles": ("[1]" + ".map(x, {x: x})" * 60, "too large to check"),
}


@pytest.mark.parametrize(("source", "message"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_nothing_runs_away(source, message):
    with pytest.raises((cel.EvalError, cel.CompileError), match=message):
        cel.evaluate(source, {"l": list(range(20_000))})


@pytest.mark.parametrize("source", ["{0}", "{0} == {0}"], ids=["written out", "compared"])
def test_a_list_that_doubles_is_not_walked_to_its_end(source, monkeypatch):
    monkeypatch.setattr("vapc.cel.values.MAX_ITEMS", 10_000)
    with pytest.raises(cel.EvalError, match=TOO_LARGE):
        cel.evaluate(source.format("[1]" + ".map(x, [x, x])" * 60))


def test_work_that_is_free_by_the_servers_count_is_interrupted(monkeypatch):
    monkeypatch.setattr(runtime, "TIME_LIMIT_SECONDS", -1)
    with pytest.raises(cel.EvalError, match="operation interrupted"):
        cel.evaluate("l.all(a, !l.exists_one(b, false))", {"l": list(range(300))})


def test_an_object_may_nest_as_deep_as_json():
    deep = []
    for _ in range(10_000):
        deep = [deep]
    assert cel.evaluate("object == oldObject", {"object": deep, "oldObject": deep}) is True


@pytest.mark.parametrize("text", ["__class__", "activation", "cost", "k1", "v1", "None", "lambda"])
def test_a_name_that_means_something_to_python_is_just_a_name(text):
    assert cel.evaluate(f"[{{'{text}': 1}}].map({text}, {text}.{text} + x)", {"x": 1}) == [2]


def test_no_text_of_an_expression_reaches_the_python_compiler(monkeypatch):
    from vapc.cel.native import writer

    sources, compile_source = [], writer._compile
    monkeypatch.setattr(writer, "_compile", lambda source: sources.append(source) or compile_source(source))
    source = "secret.all(secret2, has(secret2.secret3) || secret2[?'secret4'].orValue(dyn(4242)) == \"secret5'\")"
    assert cel.evaluate(source, {"secret": [{}]}) is False
    assert [("secret" in each, "4242" in each) for each in sources] == [(False, False)]
