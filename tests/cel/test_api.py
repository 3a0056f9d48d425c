from datetime import UTC, datetime, timedelta

import pytest

from vapc import cel

VALUES = {
    "null": ("null", None),
    "uint": ("1u", 1),
    "bytes": ("b'a'", b"a"),
    "containers": ("{'a': [{1: 2.5}]}", {"a": [{1: 2.5}]}),
    "timestamp": ("timestamp(86400)", datetime(1970, 1, 2, tzinfo=UTC)),
    "duration": ("duration('1.5s')", timedelta(seconds=1.5)),
    "optional": ("[optional.of(1), optional.none()].map(x, x)", [1, None]),
    "type": ("type(1)", "int"),
    "library value": ("quantity('0.5')", "500m"),
    "a variable that every policy has": ("oldObject", None),
}


@pytest.mark.parametrize(("source", "value"), VALUES.values(), ids=VALUES)
def test_gives_plain_python_values(source, value):
    result = cel.evaluate(source)
    assert (result, type(result)) == (value, type(value))


GIVEN = {
    "tuple": ((1, 2), "x == [1, 2]"),
    "an integer beyond 64 bits": (2**63, "type(x) == double"),
    "keys that are not strings": ({1: "a"}, "x[1] == 'a' && !(true in x)"),
    "datetime": (datetime(1970, 1, 1, 0, 1), "x == timestamp(60)"),
    "timedelta": (timedelta(minutes=1), "x == duration('1m')"),
}


@pytest.mark.parametrize(("value", "source"), GIVEN.values(), ids=GIVEN)
def test_takes_plain_python_values(value, source):
    assert cel.evaluate(source, {"x": value}) is True


READ_IN_PLACES = {
    "a field": "type(x.list[0].n) == double",
    "an item in a macro": "x.list.all(item, type(item.n) == double)",
    "an item that a filter lets through": "type(x.list.filter(item, true)[0].n) == double",
    "an item that a map returns": "type(x.list.map(item, item)[0].n) == double",
    "a value of a map": "x.map.all(key, value, type(value.n) == double)",
    "the content of an optional": "x.?map.optMap(map, type(map.a.n) == double).value()",
    "a name that a loop hides": "[1].all(x, x == 1) && type(x.map.a.n) == double",
    "a branch": "type((true ? x.map : x.list).a.n) == double",
    "a tuple": "x.tuple.exists(item, has(item.n))",
}


@pytest.mark.parametrize("source", READ_IN_PLACES.values(), ids=READ_IN_PLACES)
def test_a_value_is_converted_however_it_is_reached(source):
    huge = {"n": 2**70}
    assert cel.evaluate(source, {"x": {"list": [huge], "map": {"a": huge}, "tuple": (huge,)}}) is True


def test_a_value_without_a_cel_type_is_the_callers_mistake():
    with pytest.raises(TypeError, match="set"):
        cel.evaluate("x", {"x": {1}})


def test_changing_a_result_does_not_change_the_next():
    cel.evaluate("[1]").append(2)
    assert cel.evaluate("[1]") == [1]


def test_a_result_type_is_checked_before_evaluating():
    assert cel.evaluate("string(x)", {"x": 1}, result=str) == "1"
    with pytest.raises(cel.CompileError, match="must evaluate to string but got dyn"):
        cel.evaluate("x", {"x": "a"}, result=str)


def test_all_problems_come_with_their_offsets():
    with pytest.raises(cel.CompileError) as refusal:
        cel.evaluate("objct.a == 1 && 'a'.startswith('b')")
    hints = [(problem.offset, problem.hint) for problem in refusal.value.problems]
    assert hints == [(0, 'did you mean "object"?'), (30, 'did you mean "startsWith"?')]
