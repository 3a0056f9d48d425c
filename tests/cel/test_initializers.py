"""`Object{}`, `JSONPatch{}` and `jsonpatch.escapeKey`, on both engines."""

import pytest

from vapc.cel.engine import Environment, Meter, load_engine
from vapc.cel.errors import CompileError, EvalError
from vapc.cel.types import DYN
from vapc.releases import DEFAULT

MUTATION = Environment(DEFAULT, {"object": DYN}, patch_types=True)
TRUE = [
    "Object{a: 1} == Object{a: 1}",
    "Object{a: 1} != Object{a: 2}",
    "dyn(Object.a{}) != dyn(Object.b{})",
    "Object{a: Object.a{b: object.x}}.a.b == 1",
    "Object{?a: object.?missing, ?b: object.?x,} == Object{b: 1}",
    "has(Object{a: 1}.a) && !has(Object{a: 1}.b)",
    "[JSONPatch{op: 'add', path: '/a'}, JSONPatch{op: 'copy', from: '/b'}].map(p, p.op) == ['add', 'copy']",
    "jsonpatch.escapeKey('a/b~1') == 'a~1b~01'",
]
REFUSED = {
    "Pod{a: 1}": "undeclared reference to 'Pod'",
    "JSONPatch{op: 1}": "expected type of field 'op' is 'string' but provided type is 'int'",
    "JSONPatch{vaule: 1}": "undefined field 'vaule'",
    "Object{?a: 1}": "expected type 'optional_type",
    "[Object.a{}, Object.b{}]": "expected type 'Object.a' but found 'Object.b'",
}


@pytest.mark.parametrize("engine", ["native", "cel-python"])
@pytest.mark.parametrize("source", TRUE)
def test_is_true(source, engine):
    assert load_engine(engine).compile(source, MUTATION).evaluate({"object": {"x": 1}}, Meter()) is True


@pytest.mark.parametrize(("source", "message"), REFUSED.items())
def test_is_refused(source, message):
    with pytest.raises(CompileError, match=message):
        load_engine().compile(source, MUTATION)


@pytest.mark.parametrize("source", ["Object{}", "JSONPatch{}", "jsonpatch.escapeKey('a')"])
def test_only_a_mutation_has_them(source):
    with pytest.raises(CompileError, match="undeclared reference"):
        load_engine().compile(source, Environment(DEFAULT, {}))


def test_a_path_must_be_a_string_at_run_time_too():
    with pytest.raises(EvalError, match="unexpected type int64 for JSONPatchType 'path' field"):
        load_engine().compile("JSONPatch{path: object.x}", MUTATION).evaluate({"object": {"x": 1}}, Meter())
