"""Random expressions that follow CEL's grammar and ignore its types, over one object with a value of each kind."""

import random

SPEC = {
    "i": 3,
    "z": 0,
    "d": 2.5,
    "s": "abcdefghijklm",
    "e": "",
    "k": "a",
    "t": True,
    "f": False,
    "n": None,
    "l": [1, 2, 0],
    "w": ["a", "b"],
    "o": [],
    "m": {"a": {"a": 1, "b": [True]}},
    "c": [{"a": True, "b": {"a": "x"}}, {"b": None}, {"a": False}],
}

_LITERALS = ["0", "1", "2", "-1", "1u", "1.0", "'a'", "'b'", "''", "b'a'", "true", "false", "null", "[]", "{}"]
_LITERALS += ["[1, 2]", "['a']", "{'a': 1}", "{1: 'a'}", "optional.none()", "duration('1s')", "timestamp(1)", "int"]
# In these, B stands for a test, E for any expression, D for one of type dyn, and Q for a step of a path.
_STEPS = [".a", ".a", ".b", ".?a", ".?b", "[0]", "[1]", "[?0]", "[?5]", "['a']", "[?'a']", "[D]", "[?D]"]
_TESTS = ["(B && B)", "(B || B)", "(B && B && B)", "!B", "(D == E)", "(E != D)", "(D < E)", "(D >= D)", "(E in D)"]
_TESTS += ["(D in [1, 2])", "(D in ['a', 'b'])", "(D in [D, D])", "(D in [])", "has(D.a)", "has(DQ.b)", "(B ? B : B)"]
_TESTS += ["DQ.hasValue()", "D.startsWith(D)", "D.contains('a')", "D.matches('^a')", "D.matches(D)", "D"]
_VALUES = ["DQ", "DQ", "DQQ", "(B ? D : E)", "(B ? DQ : DQ)Q", "(D + E)", "(D - D)", "(D * E)", "(D / D)", "(D % D)"]
_VALUES += ["-D", "size(D)", "[D, D]", "{'a': E}", "{'a': D, 'b': D}Q", "optional.of(E)", "optional.ofNonZeroValue(E)"]
_VALUES += ["D.?a.orValue(E)", "DQ.orValue(E)", "DQ.or(E)", "DQ.value()", "[?D.?a, D]", "{?'a': D.?b}", "type(E)"]
_VALUES += ["string(D)", "int(D)", "double(D)", "bytes(D)", "D.first()", "D.substring(D, D)", "D.indexOf(D)", "B"]
_TEST_MACROS = ["all(x, B)", "exists(x, B)", "exists_one(x, B)", "all(x, y, B)", "existsOne(y, x, B)"]
_VALUE_MACROS = ["map(x, E)", "map(x, B, E)", "filter(x, B)", "transformList(y, x, E)", "transformMap(x, y, B, E)"]
_VALUE_MACROS += ["transformMapEntry(x, y, {string(y): E})", "transformMapEntry(x, y, D)"]
_OPTIONAL_MACROS = ["optMap(x, E)", "optFlatMap(x, DQ)"]


def random_test(seed, depth=3):
    """A validation over `object.spec`. The server refuses a few, and many fail."""
    return f"{_write(random.Random(seed), 'E', depth, ())} == object.spec.t"


def _write(chance, symbol, depth, scope):
    if symbol == "Q":
        return _fill(chance, chance.choice(_STEPS), depth, scope)
    if depth <= 0 or chance.random() < 0.15:
        return _leaf(chance, symbol, scope)
    if chance.random() < 0.25:
        macro = chance.choice(_TEST_MACROS if symbol == "B" else _TEST_MACROS + _VALUE_MACROS + _OPTIONAL_MACROS * 2)
        target = (
            "D.?a" if macro.startswith("opt") else chance.choice(["D", *(f"object.spec.{each}" for each in "lwcm")])
        )
        inner = (*scope, "x", *("y" if "y," in macro else ""))
        text = f"{_fill(chance, target, depth - 1, scope)}.{_fill(chance, macro, depth - 1, inner, skip='(')}"
    else:
        form = chance.choice(_TESTS if symbol == "B" else _VALUES)
        text = _fill(chance, form, depth - 1, scope)
        if symbol == "D" and (form.startswith("DQ") or form.endswith("Q")) and "?" not in text:
            return text
    return f"dyn({text})" if symbol == "D" else text


def _fill(chance, form, depth, scope, skip=""):
    head, bracket, rest = form.partition(skip) if skip else ("", "", form)
    return head + bracket + "".join(_write(chance, each, depth, scope) if each in "BDEQ" else each for each in rest)


def _leaf(chance, symbol, scope):
    if scope and chance.random() < 0.5:
        return chance.choice(scope) + (chance.choice(["", ".a", " == 1"]) if symbol == "B" else "")
    if symbol == "B":
        return chance.choice(["true", "false", "object.spec.t", "object.spec.f", "object.spec.absent"])
    if chance.random() < 0.35:
        return ("dyn({})" if symbol == "D" else "{}").format(chance.choice(_LITERALS))
    return "object.spec." + chance.choice([*SPEC, "m", "m", "m.a", "c[0]", "c[1]", "l", "absent"])
