"""What YAML and JSON text means. Each expected value is what kubectl 1.34 sends for that text."""

import json
import random

import pytest

from tests.source.random_yaml import random_yaml
from vapc.diagnostics import InputError
from vapc.source import dump, dump_yaml, parse_documents
from vapc.source.fragment import Fragment
from vapc.source.yaml_events import parse_yaml
from vapc.source.yaml_lines import UnusualYamlError, parse_lines

YAML_VALUES = {
    "y is true": ("y", True),
    "Off is false": ("Off", False),
    "mixed case is text": ("yEs", "yEs"),
    "a leading zero is octal": ("0644", 420),
    "unless a digit forbids it": ("09", 9),
    "0o is octal": ("0o17", 15),
    "underscores are dropped": ("1__0", 10),
    "but not after a leading point": ("._5", "._5"),
    "a sign may follow 0b": ("0b-1", -1),
    "an exponent needs no point": ("1e3", 1000),
    "a whole float is an integer": ("1.0", 1),
    "a large whole float keeps its shortest digits": ("1.2345678901234567e18", 1234567890123456800),
    "an integer past 64 bits is a float": ("9223372036854775808", 9.223372036854776e18),
    "an overflow is text": ("1e400", "1e400"),
    "thousands of digits are text": ("1" * 5000, "1" * 5000),
    "there is no base 60": ("22:22", "22:22"),
    "a date is text": ("2024-01-01", "2024-01-01"),
    "an unknown tag leaves text": ("!Ref 1", "1"),
    "a known tag applies through quotes": ('!!int "1"', 1),
    "binary is decoded": ("!!binary aGk=", "hi"),
    "keys are resolved, then made text": ("{on: a, 0x10: b, 1.0: c}", {"true": "a", "16": "b", "1": "c"}),
    "a float key has 32 bits": ("{3.14159265358979: a, 1e6: b}", {"3.1415927": "a", "1e+06": "b"}),
    "a merge replaces earlier keys only": ("{a: 1, <<: {a: 2, b: 2}, b: 3}", {"a": 2, "b": 3}),
    "the first of several merges wins": ("{<<: [{a: 1}, {a: 2, b: 2}]}", {"a": 1, "b": 2}),
    "a quoted << is a key": ("{'<<': 1}", {"<<": 1}),
    "a word in a flow may end with a colon": ("[echo, Hello:, {a:}]", ["echo", "Hello:", {"a:": None}]),
    "a single quote may be escaped": (r"""["it\'s", "\\'", a\'b]""", ["it's", "\\'", "a\\'b"]),
}
JSON_VALUES = {
    "a whole float is an integer": ("1.0", 1),
    "an integer past 64 bits is a float": ("12345678901234567890", 1.2345678901234567e19),
    "a surrogate pair is one character": (r'"\ud83d\ude00"', "\U0001f600"),
    "half a pair is replaced": (r'"\ude00 \\ud83d"', "\ufffd \\ud83d"),
    "a slash may be escaped": (r'"\/"', "/"),
    "what is not JSON is read as YAML": ("[NaN, 010,]", ["NaN", 8]),
}
REFUSALS = {
    "infinity": ("v: .inf", "invalid-value", "f:1:4"),
    "a number too large for JSON": ('{"v": 1e400}', "invalid-value", "f:1:1"),
    "a tag that does not fit": ("v: !!int x", "invalid-value", "f:1:4"),
    "a null key": ("~: a", "invalid-key", "f:1:1"),
    "a merge of a scalar": ("<<: 1", "invalid-merge", "f:1:5"),
    "an alias to another document": ("a: &x 1\n---\nb: *x", "unknown-alias", "f:3:4"),
    "an alias inside its own anchor": ("a: &x 1\nb: &x [*x]", "unknown-alias", "f:2:8"),
    "an escaped slash in YAML": (r'v: "a\/b"', "syntax", "f:1:6"),
    "a question mark in a flow": ("v: [a?b]", "syntax", "f:1:5"),
    "a control character": ("é: 1\nv: \x1b", "syntax", "f:2:4"),
    "content after the separator": ("a: 1\n--- b", "syntax", "f:2:4"),
    "a broken third JSON document": ('{}\n{}\n{"a" 1}', "syntax", "f:3:6"),
    "a document after a lone end marker": ("a: 1\n...\nb: 2", "dropped-document", "f:3:1"),
    "a second document with CR line ends": ("a: 1\r---\rb: 2\r", "dropped-document", "f:1:6"),
}
HINTS = {
    "a Helm value": ("name: {{ .Release.Name }}", "helm template"),
    "a Helm block": ("{{- if .Values.on }}\nkind: Pod\n{{- end }}", "helm template"),
    "a no-break space": ("c: d\na:\xa0b\ne: f", "U+00A0"),
    "a directive": ("%YAML 1.2\n---\na: b", "directives"),
    "a tab": ("a:\n\tb: 1", "not tabs"),
    "a path in a flow": ("- {field: spec.containers[*].image}", "in quotes"),
    "a pattern in a flow": ("- {matches: ^a{1,3}$}", "single quotes"),
    "a colon in a value": ("message: note: this", "in quotes"),
    "UTF-16 with no mark": ("a: 1".encode("utf-16-le"), "UTF-16"),
}


def read(text):
    [document] = parse_documents(text, "f")
    return document.value


def problem(text):
    with pytest.raises(InputError) as failure:
        list(parse_documents(text, "f"))
    [diagnostic] = failure.value.diagnostics
    return diagnostic


@pytest.mark.parametrize("start", ["v: ", "v: &anchor "], ids=["plain", "with an anchor"])
@pytest.mark.parametrize(("text", "value"), YAML_VALUES.values(), ids=YAML_VALUES.keys())
def test_reads_yaml_as_kubectl_does(start, text, value):
    assert json.dumps(read(start + text)["v"], sort_keys=True) == json.dumps(value, sort_keys=True)


@pytest.mark.parametrize(("text", "value"), JSON_VALUES.values(), ids=JSON_VALUES.keys())
def test_reads_json_as_kubectl_does(text, value):
    assert repr(read(f'{{"v": {text}}}')["v"]) == repr(value)


def test_a_byte_order_mark_within_a_document_is_text_and_not_indentation():
    assert read("a:\n\ufeffb: 1") == {"a": None, "\ufeffb": 1}


@pytest.mark.parametrize(("text", "code", "where"), REFUSALS.values(), ids=REFUSALS.keys())
def test_refuses_with_the_position(text, code, where):
    diagnostic = problem(text)
    assert (diagnostic.code, str(diagnostic.position)) == (code, where)


@pytest.mark.parametrize(("text", "hint"), HINTS.values(), ids=HINTS.keys())
def test_hints_at_the_cause(text, hint):
    assert hint in problem(text).hint


def test_the_line_reader_gives_up_or_agrees_with_the_full_parser():
    rng = random.Random(1)
    agreed = 0
    for text in (random_yaml(rng) for _ in range(6000)):
        try:
            value = parse_lines(text)
        except UnusualYamlError:
            continue
        assert repr((value, False)) == repr(parse_yaml(Fragment("f", text))), text
        agreed += 1
    assert agreed > 500


def test_any_text_gives_values_with_positions_or_an_input_error():
    rng = random.Random(2)
    outcomes = set()
    for text in (random_yaml(rng) for _ in range(1500)):
        try:
            for document in parse_documents(text, "f"):
                outcomes.add("warned" if document.warnings else "read")
                assert document.position().line >= 1
        except InputError as error:
            outcomes.update("refused" if each.position.line else "lost" for each in error.diagnostics)
    assert outcomes == {"read", "warned", "refused"}


def test_what_is_dumped_reads_back_the_same():
    words = ["y", "1e3", "0o7", "1_0", "12:30", "<<", "---", "...", "{{", ": ", ""]
    parts = [*words, *"=~#/\\'\"?é \t\n\n\r\0\x85\u2028\ufeff"]
    rng = random.Random(3)
    for _ in range(1000):
        text = "".join(rng.choices(parts, k=rng.randint(1, 3)))
        value = {text: [1.5, None, text]}
        assert read(dump_yaml(value)) == value


def test_dumps_exactly_as_pyyaml_would():
    parts = ["a", "a", "b c", "\n", "\n  ", "on", "Null", "1", ": ", " #", "k" * 99, *":-!'\"\\é \t\x7f\x85", "::x::"]
    rng = random.Random(4)

    def text():
        return "".join(rng.choices(parts, k=rng.randint(0, 4)))

    def tree(depth):
        below = [tree(depth - 1) for _ in range(rng.randint(0, 3))] if depth else []
        keyed = {text() if rng.random() < 0.2 else f"k{number}": item for number, item in enumerate(below)}
        return rng.choice([below, keyed] if below else [[], {}, None, True, 1, 1.0, 0, 0.0, -0.0, *[text()] * 20])

    for value in ({"top": tree(3)} for _ in range(400)):
        assert dump_yaml(value) == dump._by_pyyaml(value)


def test_dumps_in_the_order_given_with_blocks_and_no_anchors():
    shared = {"b": "y"}
    text = dump_yaml({"z": shared, "a": shared, "cel": "a &&\n  b", "short": "a ? 'b' : c"})
    assert text == "z:\n  b: 'y'\na:\n  b: 'y'\ncel: |-\n  a &&\n    b\nshort: \"a ? 'b' : c\"\n"
