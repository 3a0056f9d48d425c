"""The one printer, and the simplification of what it is given."""

import contextlib

import pytest

from tests.cel.random_expressions import SPEC, random_test
from vapc import cel
from vapc.cel import builders
from vapc.cel.printer import WIDTH, length, on_one_line, printed
from vapc.lowering.emit.simplification import simplified

EDGES = ["-(-a)", "!(!a)", "-(1)", "(-1).b()", "a - (b - c)", "a + (b + c)", "(a ? b : c) ? d : e", "A.b{c: 1, ?d: e}"]
EDGES += [r"'\'\\\né \U000e0001'", r"b'\xff'", "1u", "1e+100", "[?a, b]", "{?a: b}", "(a < b) == c", "a.all(i, v, v)"]


def test_what_is_printed_is_parsed_as_the_same_tree():
    for source in [*EDGES, *(random_test(seed, depth=4) for seed in range(400))]:
        tree = builders.tree_of(source)
        assert builders.tree_of(printed(tree)) is tree is builders.tree_of(on_one_line(tree)), source
        assert length(tree) == len(on_one_line(tree))


def test_simplifying_keeps_each_value():
    compared = 0
    for seed in range(400):
        source = random_test(seed)
        with contextlib.suppress(cel.CompileError, cel.EvalError):
            expected = cel.evaluate(source, {"object": {"spec": SPEC}})
            source = None
        if source is None:
            shorter = printed(simplified(builders.tree_of(random_test(seed))))
            assert cel.evaluate(shorter, {"object": {"spec": SPEC}}) == expected, random_test(seed)
            compared += 1
    assert compared > 100


LAYOUTS = {
    "constants fold": ("(true && (a || false)) && !(!(b)) && (false ? c : d)", "a && b && d"),
    "needed parentheses stay": ("(a || b) && !(c || d) && (e ? f : g).h", "(a || b) && !(c || d) && (e ? f : g).h"),
    "a negation moves inwards": ("!(!a || b == c)", "a && b != c"),
    "texts join, and keep their spaces": (r"'' + 'a  ' + ' \'b' + c", r"'a   \'b' + c"),
    "a long chain breaks at its operator": (f"{'a' * 60} || {'b' * 60}", f"{'a' * 60} ||\n{'b' * 60}"),
    "a long loop breaks after its variable": (f"a.all(x, {'b' * WIDTH})", f"a.all(x,\n  {'b' * WIDTH})"),
}


@pytest.mark.parametrize(("source", "expected"), LAYOUTS.values(), ids=LAYOUTS.keys())
def test_layout(source, expected):
    assert printed(simplified(builders.tree_of(source))) == expected
