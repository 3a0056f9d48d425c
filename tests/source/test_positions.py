"""Where a document says that its parts are."""

import pytest

from vapc.diagnostics import InputError, Position
from vapc.source import Document, parse_documents
from vapc.source.traced import TracedDocument

YAML = """\
first: document
---
# A comment.

base: &base
  é: "😀 one\\ttwo \\u00e9 three"
  block: |  # why
    one &&
      two
  folded: >-
    one
    two
merged:
  <<: *base
  empty:
  list: [a, {b: 'it''s here'}]
alias: *base
"""
JSON = '{"a": 1} {\n\t"list": [1, {"b": "x\\ny z"}]\n}'

PLACES = {
    "the document": ((), {}, 5, 1),
    "a value": (("merged", "list", 0), {}, 16, 10),
    "a key": (("merged", "list"), {"key": True}, 16, 3),
    "an empty value, at its key": (("merged", "empty"), {}, 15, 3),
    "a missing field, at its parent": (("merged", "list", 1, "c", "d"), {}, 16, 13),
    "through an alias": (("alias", "é"), {}, 6, 6),
    "through a merge": (("merged", "block"), {"key": True}, 7, 3),
}
WORDS = {
    "double quotes with escapes": (("base", "é"), "three"),
    "a literal block": (("base", "block"), "two"),
    "a folded block": (("base", "folded"), "two"),
    "single quotes": (("merged", "list", 1, "b"), "here"),
}
LOST_VALUES = {
    "in a block": ("a:\n  k: 1\n  k: 2", ["f:3:3"]),
    "spelled differently": ("on: 1\nyes: 2", ["f:2:1"]),
    "in JSON": ('{"a": [{"k": 1,\n"k": 2}]}', ["f:2:1"]),
    "before a merge": ("k: 1\n<<: {k: 2}", ["f:2:1"]),
    "once for an anchor used twice": ("a: &x {k: 1, k: 2}\nb: *x", ["f:1:14"]),
    "inside a merged mapping": ("<<: {k: 1, k: 2}", ["f:1:12"]),
    "not for overriding a merge": ("a: 1\n<<: {k: 1}\nk: 2", []),
}


def last(text):
    return list(parse_documents(text, "f"))[-1]


def marked(position):
    return position.line_text[position.column - 1 :][: position.length]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("path", "options", "line", "column"), PLACES.values(), ids=PLACES.keys())
def test_finds_a_part(path, options, line, column, line_end):
    position = last(YAML.replace("\n", line_end)).position(path, **options)
    assert position[:3] == ("f", line, column)
    assert position.line_text == YAML.split("\n")[line - 1]


@pytest.mark.parametrize(("path", "word"), WORDS.values(), ids=WORDS.keys())
def test_narrows_to_characters_of_a_string(path, word):
    document = last(YAML)
    offset = document.child(*path).value.index(word)
    assert marked(document.position(path, offset=offset, length=len(word))) == word


def test_finds_parts_of_json():
    document = last(JSON)
    assert document.position()[:3] == ("f", 1, 10)
    assert marked(document.position(("list", 1, "b"), offset=4)) == "z"


def test_a_document_starts_at_its_first_value():
    assert (last(YAML).line, last(YAML).child("merged").line) == (5, 14)


def test_gives_the_text_of_its_own_lines_only():
    assert [last(YAML).line_text(line) for line in (1, 3, 17, 18)] == ["", "# A comment.", "alias: *base", ""]


def test_a_derived_value_is_wholly_at_its_origin():
    origin = last(YAML).child("merged")
    derived = TracedDocument({"list": ["text"]}, origin, {})
    assert derived.position(("list", 0), offset=2) == derived.child("list").position() == origin.position()


def test_a_value_from_memory_has_only_a_file():
    document = Document.of({"a": 1})
    assert (document.line, document.position(("a",))) == (0, Position("<memory>"))


@pytest.mark.parametrize(("text", "places"), LOST_VALUES.values(), ids=LOST_VALUES.keys())
def test_warns_of_each_lost_value(text, places):
    assert [str(warning.position) for warning in last(text).warnings] == places


def test_a_lost_value_in_a_spec_is_an_error():
    with pytest.raises(InputError, match=r'f:3:1: error\[duplicate-key\]: duplicate key "spec": the value on line 2'):
        last("apiVersion: vapc/v1\nspec: 1\nspec: 2")
