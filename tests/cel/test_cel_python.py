import json

import pytest
from celpy.evaluation import Evaluator

from tests.support.library_cases import ROWS, case_of
from tests.support.paths import SHARED, needs_shared
from tools.cel_fuzz.expressions import random_case
from tools.cel_fuzz.judges import Outcome, ask_engine
from vapc.cel import CompileError, EvalError
from vapc.cel.celpython import program
from vapc.cel.engine import Environment, Meter, load_engine
from vapc.cel.errors import UnsupportedError
from vapc.cel.plain import from_python
from vapc.cel.types import BOOL, DYN
from vapc.cel.values import LazyMap
from vapc.releases import LATEST

SPEC = {"name": "web", "nothing": None, "ports": [80, 0], "labels": {"app": "shop"}}


def evaluate(source, **variables):
    variables = {"object": {"spec": SPEC}, **variables}
    environment = Environment(LATEST, dict.fromkeys(variables, DYN))
    return load_engine("cel-python").compile(source, environment).evaluate(variables, Meter())


VALUES = {
    "an optional field": ("object.spec.?absent.deeper.orValue('x')", "x"),
    "an optional index": ("object.spec.ports[?0].value() + object.spec.labels[?'no'].orValue(1)", 81),
    "null is a value": ("has(object.spec.nothing) && object.spec.?nothing.orValue([]) == null", True),
    "anything compares with null": ("object.spec.ports != null", True),
    "an alternative is lazy": ("object.spec.?name.or(optional.of(object.absent)).orValue(object.absent)", "web"),
    "optional entries": ("[?object.spec.?name, ?object.spec.?no] + [{?'a': object.spec.?no,}]", ["web", {}]),
    "false absorbs an error": ("object.absent && false", False),
    "a loop absorbs an error": ("object.spec.ports.exists(p, 1 / (p - 80) == 0)", True),
    "map with a condition": ("object.spec.ports.map(p, p > 0, p + 1)", [81]),
    "two variables": ("object.spec.labels.transformMapEntry(k, v, {v: k})", {"shop": "app"}),
    "an inner variable hides an outer one": ("[1].map(x, [2].map(x, x) + [x])", [[2, 1]]),
    "optMap": ("object.spec.?name.optMap(n, n.size()).value()", 3),
    "min is a function, not cel-python's macro": ("object.spec.ports.min()", 0),
    "parentheses do not count": ("has((object.spec)) && [1].all((x), (x > 0))", True),
    "dotted names": ("type(duration('1s')) == google.protobuf.Duration && sets.contains([1], [1])", True),
}


@pytest.mark.parametrize(("source", "value"), VALUES.values(), ids=VALUES.keys())
def test_evaluates(source, value):
    assert repr(evaluate(source)) == repr(value)


FAILURES = {
    "has() tests only the last field": ("has(object.spec.absent.x)", "no such key: absent"),
    "null has no size": ("size(object.spec.nothing)", "no such overload: size"),
    "an error in filter": ("object.spec.ports.filter(p, 1 / p > 0)", "division by zero"),
    "a condition must be a bool": ("object.spec.name ? 1 : 2", "no such overload"),
}


@pytest.mark.parametrize(("source", "message"), FAILURES.values(), ids=FAILURES.keys())
def test_fails_as_the_server_does(source, message):
    with pytest.raises(EvalError) as failure:
        evaluate(source)
    assert str(failure.value) == message


@pytest.mark.parametrize("source", ["[1, 'a']", "[1].reduce(a, b, 0, a + b)", "has(object['a'])", "true || int('x')"])
def test_refuses_what_the_server_refuses(source):
    with pytest.raises(CompileError):
        evaluate(source)


UNSUPPORTED = {
    "it misreads this escape": r"'\X41'",
    "it drops a line break in a literal": "'''a\nb'''",
    "it takes the quote for escaped": r"r'\' + 'a'",
    "it takes this call for a name": ".size([1])",
    "the server never looks at the left side": "object.absent in []",
}


@pytest.mark.parametrize("source", UNSUPPORTED.values(), ids=UNSUPPORTED.keys())
def test_says_what_it_cannot_run(source):
    with pytest.raises(UnsupportedError, match="use --engine native"):
        evaluate(source)


def test_runs_a_long_chain():
    assert evaluate(" && ".join(["true"] * 1000)) is True


def test_the_value_comes_from_cel_python(monkeypatch):
    monkeypatch.setattr(Evaluator, "addition", lambda *_: 3)
    with pytest.raises(UnsupportedError, match="differs"):
        evaluate("1 + 1")


def test_a_variable_is_computed_only_if_it_is_read():
    class Variables(LazyMap):
        def __contains__(self, name):
            return True

        def __missing__(self, name):
            self[name] = name == "yes"
            return self[name]

    variables = Variables()
    assert evaluate("variables.yes || variables.other", variables=variables) is True
    assert list(variables) == ["yes"]


def test_stops_at_the_servers_cost_limit():
    case = case_of("object.spec.l.all(a, object.spec.l.all(b, a + b >= 0))", l=list(range(2000)))
    assert ask_engine("cel-python", case)[0] == Outcome("error", "operation cancelled: actual cost limit exceeded")


def test_gives_up_on_a_long_run(monkeypatch):
    monkeypatch.setattr(program, "MOST_STEPS", 100)
    with pytest.raises(UnsupportedError, match="too many steps"):
        evaluate("items.all(i, i >= 0)", items=list(range(100)))


def assert_right_or_unsupported(results, least_share):
    """`results` are (expression, ours, expected), and this share of them must run."""
    ran = [(source, ours, expected) for source, ours, expected in results if ours[0] != "unsupported"]
    assert [row for row in ran if row[1] != row[2]] == []
    assert len(ran) >= least_share * len(results)


def test_runs_the_libraries():
    results = [(name, ask_engine("cel-python", row.case)[0], row.outcome) for name, row in ROWS.items()]
    assert_right_or_unsupported(results, 0.98)


def test_agrees_with_the_native_engine_on_random_expressions():
    cases = [random_case(f"cel-python/{seed}") for seed in range(150)]
    results = [(case.expression, ask_engine("cel-python", case)[0], ask_engine("native", case)[0]) for case in cases]
    assert_right_or_unsupported(results, 0.98)


@needs_shared
@pytest.mark.parametrize("name", ["kubernetes", "cel-spec"])
def test_gives_no_wrong_answer_on_the_recorded_expressions(name):
    environment = Environment(LATEST, {"object": DYN})

    def outcome(row):
        try:
            compiled = load_engine("cel-python").compile(row["expr"], environment, [BOOL])
            return (str(compiled.evaluate({"object": from_python(row.get("object"))}, Meter())).lower(),)
        except (CompileError, EvalError, UnsupportedError) as error:
            kinds = {CompileError: "refused", UnsupportedError: "unsupported"}
            return (kinds.get(type(error), "error"),)

    rows = map(json.loads, (SHARED / f"conformance/cel/{name}.jsonl").read_bytes().splitlines())
    assert_right_or_unsupported([(row["expr"], outcome(row), (row["want"],)) for row in rows], 0.97)
