import contextlib

import pytest

from tests.cel.libraries.cases import ROWS, case_of
from tests.support.paths import recorded_cel
from tools.cel_fuzz.expressions import random_case
from tools.cel_fuzz.judges import Outcome, ask_engine
from vapc.cel import CompileError, EvalError, inference, registry
from vapc.cel.celpython import functions, interpreter, program
from vapc.cel.engine import Environment, Meter, load_engine
from vapc.cel.errors import DisagreementError, UnsupportedError
from vapc.cel.native import generator, loops
from vapc.cel.plain import from_python
from vapc.cel.types import BOOL, DYN
from vapc.cel.values import LazyMap
from vapc.releases import DEFAULT

SPEC = {"name": "web", "nothing": None, "ports": [80, 0], "labels": {"app": "shop"}}


def evaluate(source, **variables):
    variables = {"object": {"spec": SPEC}, **variables}
    environment = Environment(DEFAULT, dict.fromkeys(variables, DYN))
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
    "an escape that it lacks": (r"'\X41'", "A"),
    "a line break in a literal": ("'''a\nb'''", "a\nb"),
    "a raw string ends at its quote": (r"r'\' + 'a'", "\\a"),
    "a leading dot": (".size([1])", 1),
    "the server never looks at the left side": ("object.absent in []", False),
    "dotted names": ("type(duration('1s')) == google.protobuf.Duration && sets.contains([1], [1])", True),
}


@pytest.mark.parametrize(("source", "value"), VALUES.values(), ids=VALUES.keys())
def test_evaluates(source, value):
    assert repr(evaluate(source)) == repr(value)


FAILURES = {
    "has() tests only the last field": ("has(object.spec.absent.x)", "no such key: absent"),
    "an optional on the way has no fields": ("{'a': dyn(object.?spec)}.a.name", "no such key: name"),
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
    "the server's zero has the checked type": "[1.5].filter(x, false).sum() + 0.5",
    "the server loses the quantity": "optional.of('0.5').optMap(s, quantity(s)).value().isInteger()",
    "the server gives an optional": "dyn(true ? has(object.?spec.name) : false)",
    "the server adds in place": "optional.of([1].filter(x, false)).optMap(l, (l + [1]).size() + l.size())",
}


@pytest.mark.parametrize("source", UNSUPPORTED.values(), ids=UNSUPPORTED.keys())
def test_says_what_it_cannot_run(source):
    with pytest.raises(UnsupportedError, match="use --engine native"):
        evaluate(source)


def test_runs_a_long_chain():
    assert evaluate(" && ".join(["true"] * 1000)) is True


@pytest.fixture
def break_natively(monkeypatch):
    """Gives one of vapc's own functions a wrong result, wherever either engine might take it from."""

    def break_function(name, wrong):
        stock = registry.functions(DEFAULT)
        broken = [overload._replace(implementation=lambda *_: wrong, prepare=None) for overload in stock[name]]
        monkeypatch.setattr(registry, "functions", lambda *_: {**stock, name: broken})
        monkeypatch.setattr(inference, "_outcomes", lambda *_: {})
        monkeypatch.setattr(program, "functions", functions.functions.__wrapped__)
        monkeypatch.setattr(generator, "shortcut", lambda *_: None)

    return break_function


# Each function of vapc's, a call of it, and a wrong result.
BROKEN = [
    ("_*_", "n * 3", 7),
    ("_+_", "n + 3", 7),
    ("_+_", "s + s", "b"),
    ("_+_", "[n] + [n]", [2]),
    ("_-_", "n - 3", 7),
    ("_/_", "double(n) / 4.0", 7.0),
    ("_%_", "n % 3", 7),
    ("-_", "-n", 7),
    ("!_", "!(n > 1)", True),
    ("_==_", "{s: [n]} == {s: [n]}", False),
    ("_!=_", "s != s", True),
    ("_<_", "n < 3", False),
    ("_<=_", "s <= 'b'", False),
    ("_>_", "n > 3", True),
    ("_>=_", "n >= 3", True),
    ("@in", "n in [n]", False),
    ("@in", "s in {s: n}", False),
    ("size", "s.size()", 7),
    ("contains", "s.contains('b')", False),
    ("startsWith", "s.startsWith('a')", False),
    ("endsWith", "s.endsWith('a')", True),
    ("matches", "s.matches('^a[b-c]{1,2}$')", False),
    ("int", "int(string(n))", 7),
    ("uint", "uint(n)", 7),
    ("double", "double(n)", 7.0),
    ("string", "string(n)", "7"),
    ("bytes", "bytes(s)", b""),
]


@pytest.mark.parametrize(("name", "source", "wrong"), BROKEN, ids=[row[1] for row in BROKEN])
def test_catches_a_broken_native_function(break_natively, name, source, wrong):
    assert evaluate(source, n=2, s="ab") != wrong
    break_natively(name, wrong)
    with pytest.raises(DisagreementError, match="this is a bug in vapc"):
        evaluate(source, n=2, s="ab")


@pytest.mark.parametrize("name", interpreter.OWN_MACROS)
def test_catches_a_broken_native_macro(monkeypatch, name):
    initial, _, ending = loops._MACROS[name]
    monkeypatch.setitem(loops._MACROS, name, (initial, lambda loop: None, ending))
    with pytest.raises(DisagreementError):
        evaluate(f"object.spec.ports.{name}(p, p > 0)")


def test_a_disagreement_has_a_code_of_its_own(vapc, break_natively):
    break_natively("_*_", 7)
    result = vapc("eval", "[2].map(n, n * 3)", "--engine", "cel-python")
    assert result.exit_code == 2
    assert "error[engines-disagree]: the native engine gives [7] and cel-python gives [6]" in result.stderr


# For each override in turn, an expression on which cel-python's own function departs from the server.
OVERRIDDEN = [
    "duration('1ns') > duration('0s')",
    "dyn(1) == 'a'",
    "dyn(true) in [dyn(1)]",
    "1 < 1.5",
    "0.0 / 0.0 < 1.0",
    "-1.0 / 0.0",
    "-9223372036854775808 % -1",
    "uint(n - 2.5)",
    "bool(string(int(n)))",
    "int(' ' + string(int(n)))",
    "string(n)",
    "bytes(s)",
    r"'a'.matches(string(n) + '|\\C')",
]


@pytest.mark.parametrize(
    ("override", "source"), list(zip(functions.OVERRIDES, OVERRIDDEN, strict=True)), ids=OVERRIDDEN
)
def test_each_override_is_needed(monkeypatch, override, source):
    with contextlib.suppress(EvalError):
        evaluate(source, n=2.0, s="\ud800")
    monkeypatch.setattr(functions, "OVERRIDES", [each for each in functions.OVERRIDES if each is not override])
    with pytest.raises(DisagreementError):
        evaluate(source, n=2.0, s="\ud800")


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


def test_runs_the_libraries():
    outcomes = {name: ask_engine("cel-python", row.case)[0] for name, row in ROWS.items()}
    wrong = {ROWS[name].case.expression: ours.kind for name, ours in outcomes.items() if ours != ROWS[name].outcome}
    assert wrong == {
        "[1.5].filter(x, false).sum() + 0.5 == 0.5": "unsupported",
        "optional.of('0.5').optMap(s, quantity(s)).value().isInteger()": "unsupported",
    }


def test_agrees_with_the_native_engine_on_random_expressions():
    cases = [random_case(f"second opinion/{seed}") for seed in range(150)]
    pairs = [(ask_engine("cel-python", case), ask_engine("native", case)) for case in cases]
    assert {theirs[0].text for theirs, ours in pairs if theirs != ours} <= {
        "the cel-python engine cannot run this expression (the server can lose a library's value inside an optional); "
        "use --engine native"
    }


@pytest.mark.parametrize("name", ["kubernetes", "cel-spec"])
def test_gives_the_servers_answer_on_the_recorded_expressions(name):
    environment = Environment(DEFAULT, {"object": DYN})

    def outcome(row):
        try:
            compiled = load_engine("cel-python").compile(row["expr"], environment, [BOOL])
            return str(compiled.evaluate({"object": from_python(row.get("object"))}, Meter())).lower()
        except (CompileError, EvalError) as error:
            return "refused" if isinstance(error, CompileError) else "error"

    assert [row["expr"] for row in recorded_cel(name) if outcome(row) != row["want"]] == []
