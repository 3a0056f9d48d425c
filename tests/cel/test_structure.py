"""The package imports one way, and its work grows no faster than an expression."""

import ast
import cProfile
import graphlib
import pstats

import pytest

from tests.support.paths import ROOT
from vapc.cel.checker import check
from vapc.cel.engine import Environment, Meter
from vapc.cel.native.program import NativeProgram
from vapc.cel.types import DYN
from vapc.releases import DEFAULT


def test_no_import_makes_a_circle_wherever_it_stands():
    files = [path for path in (ROOT / "compiler/vapc/cel").rglob("*.py") if path.stem != "__init__"]
    modules = {".".join(path.relative_to(ROOT / "compiler").with_suffix("").parts): path for path in files}
    imports = {
        module: {
            imported
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.ImportFrom)
            for imported in (node.module, *(f"{node.module}.{name.name}" for name in node.names))
            if imported in modules
        }
        for module, path in modules.items()
    }
    imports["vapc.cel.registry"] |= {name for name in modules if name.startswith("vapc.cel.libraries.")}
    assert set(graphlib.TopologicalSorter(imports).static_order()) == set(modules)


SHAPES = {
    "a run of &&": lambda size: " && ".join(f"object.n != {number}" for number in range(size * 5)),
    "nested &&": lambda size: "object.n < 0 && (" * size + "true" + ")" * size,
    "conditionals": lambda size: "".join(f"object.n == {number} ? '{number}' : " for number in range(size)) + "''",
    "conditionals of empty lists": lambda size: "object.n == 1 ? [] : " * size + "[1]",
    "a sum": lambda size: " + ".join(["[object.n]"] * size),
    "a chain of macros": lambda size: "[object.n]" + ".map(x, x + 1)" * size,
    "a path": lambda size: "object" + ".?a" * size,
    "a list": lambda size: str(list(range(size * 5))),
}


def calls_for(source):
    profile = cProfile.Profile()
    with profile:
        NativeProgram(check(source, Environment(DEFAULT, {"object": DYN}))).evaluate({"object": {"n": -1}}, Meter())
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES.keys())
def test_ten_times_the_size_takes_about_ten_times_the_calls(shape):
    calls_for(shape(2))
    assert calls_for(shape(200)) < 12 * calls_for(shape(20))
