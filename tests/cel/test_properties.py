"""Seeded random expressions: whatever the text, there is an answer or a clean refusal."""

import contextlib
import pickle
import random
import re
from collections import Counter

from tests.cel.random_expressions import SPEC, random_test
from vapc.cel import CompileError, EvalError
from vapc.cel.checker import check
from vapc.cel.engine import Environment, Meter
from vapc.cel.native import generator, paths
from vapc.cel.native.program import NativeProgram
from vapc.cel.parser import parse
from vapc.cel.syntax import walk
from vapc.cel.types import DYN
from vapc.releases import DEFAULT

ENVIRONMENT = Environment(DEFAULT, {"object": DYN})
ACTIVATION = {"object": {"spec": SPEC}}
SOURCES = [random_test(seed, depth=1 + seed % 4) for seed in range(500)]
NOISE = [*"()[]{},.?:!-'\"\\\n`é\0", "in", "null", "1e", "0x", "u", "r", "b", "//", "'''", "has", "\ud800"]


def outcome(source, is_recalled=False):
    """The kind of result, its text, and the cost."""
    meter = Meter()
    try:
        program = NativeProgram(check(source, ENVIRONMENT))
        if is_recalled:
            program = pickle.loads(pickle.dumps(program.for_later_runs()))(source, ENVIRONMENT)
            with contextlib.suppress(EvalError):
                program.evaluate(ACTIVATION, Meter())
        return "value", repr(program.evaluate(ACTIVATION, meter)), meter.spent
    except CompileError as error:
        assert all(0 <= problem.offset <= len(source) for problem in error.problems)  # noqa: PT017
        return "refused", str(error), 0
    except EvalError as error:
        return "error", str(error), meter.spent


def test_the_shortcuts_change_neither_a_result_nor_a_cost(monkeypatch):
    quick = {source: outcome(source) for source in SOURCES}
    assert min(Counter(kind for kind, _, _ in quick.values()).values()) > 20
    monkeypatch.setattr(generator, "shortcut", lambda *_: None)
    monkeypatch.setattr(generator.Repeats, "sole_input", lambda *_: None)
    monkeypatch.setattr(paths, "_is_plain", lambda *_: False)
    assert {source: outcome(source) for source in SOURCES} == quick


def test_a_stored_program_that_has_run_before_gives_the_same_result_and_cost():
    assert [outcome(source, is_recalled=True) for source in SOURCES] == list(map(outcome, SOURCES))


def test_splitting_code_into_functions_changes_nothing(monkeypatch):
    whole = {source: outcome(source) for source in SOURCES[:200]}
    monkeypatch.setattr("vapc.cel.native.writer._MAX_INDENT", 2)
    assert {source: outcome(source) for source in whole} == whole


def test_the_text_of_each_node_parses_to_a_node_of_its_kind():
    for source in SOURCES[:100]:
        for node in walk(parse(source)):
            assert type(parse(source[node.span.start : node.span.end])) is type(node)


def test_every_failure_has_an_explanation():
    for source in SOURCES[:200]:
        if outcome(source)[0] == "error":
            assert NativeProgram(check(source, ENVIRONMENT)).explain(ACTIVATION), source


def test_damaged_text_never_ends_in_a_python_error():
    chance, kinds = random.Random(1), set()
    for source in SOURCES * 2:
        pieces = re.findall(r"\w+|.", source)
        place = chance.randrange(len(pieces))
        pieces[place : place + chance.randint(0, 2)] = chance.choices(NOISE, k=chance.randint(0, 2))
        kinds.add(outcome("".join(pieces))[0])
    assert kinds == {"value", "error", "refused"}
