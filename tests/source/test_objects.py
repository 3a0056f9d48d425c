"""Which objects files and folders hold."""

import gc
import json
import textwrap
import tracemalloc

import pytest

from vapc.diagnostics import InputError
from vapc.source import dump_yaml, read_objects
from vapc.source.limits import MAX_DEPTH, MIB
from vapc.source.objects import read_pieces


def config_map(name, **fields):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, **fields}


def listed(items, kind="List"):
    """With its keys in kubectl's order, in which the kind comes after the items."""
    return {"apiVersion": "v1", "items": items, "kind": kind, "metadata": {"resourceVersion": ""}}


A, B = config_map("a"), config_map("b")
TWO = f"{dump_yaml(A)}---\n{dump_yaml(B)}"
FILES = {
    "a byte order mark": TWO.encode("utf-8-sig"),
    "a byte order mark in each document": TWO.replace("apiVersion", "\ufeffapiVersion").encode(),
    "UTF-16 with CRLF": TWO.replace("\n", "\r\n").encode("utf-16"),
    "empty documents": f"---\n--- # none\nnull\n---\n{TWO}...\n---".encode(),
    "concatenated JSON": (json.dumps(A) + json.dumps(B)).encode(),
    "JSON and then YAML": f"{json.dumps(A)}\n---\n{dump_yaml(B)}".encode(),
    "a List": dump_yaml(listed([A, B])).encode(),
    "items that take their kind from the List": json.dumps(
        listed([{"metadata": {"name": "a"}}, B], "ConfigMapList")
    ).encode(),
    "a List with no items": f"{dump_yaml(listed(None))}---\n{TWO}".encode(),
}
NOT_OBJECTS = {
    "Helm values": "replicaCount: 2",
    "a chart's description": "apiVersion: v2\nname: shop",
    "a playbook": "- hosts: all",
    "plain text": "hello",
}
MISTAKES = {
    "a misspelt apiVersion": ("apiversion: v1\nkind: Pod\nmetadata: {}", "not-an-object"),
    "a bare array of objects": (json.dumps([A]), "not-an-object"),
    "an item that is no object": (json.dumps(listed([1])), "not-an-object"),
    "a List in a List": (json.dumps(listed([listed([A])])), "invalid-list"),
    "items that are no list": (json.dumps(listed(A)), "invalid-list"),
}
LONG_LISTS = {
    "JSON on one line": json.dumps,
    "indented JSON": lambda value: json.dumps(value, indent=4),
    "YAML": dump_yaml,
    "YAML with indented items": lambda value: (
        f"apiVersion: v1\nitems:\n{textwrap.indent(dump_yaml(value['items']), '  ')}# end\nkind: {value['kind']}\n"
    ),
}


def bomb(line):
    return "a0: &a0 {k: v}\n" + "".join(f"a{n + 1}: &a{n + 1} {line.replace('*', f'*a{n}')}\n" for n in range(30))


EXCESSES = {
    "an alias bomb": (lambda: bomb("[*, *, *, *, *, *, *, *]"), "too-large"),
    "a merge bomb": (lambda: bomb("{a: {<<: *}, b: {<<: *}, c: {<<: *}}"), "too-large"),
    "a long string used often": (lambda: f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "too-large"),
    "depth reached through aliases": (lambda: bomb("[" * 20 + "*" + "]" * 20), "too-deep"),
    "deep YAML": (lambda: "a: " + "[" * 100_000, "too-deep"),
    "deep block YAML": (lambda: "".join(" " * n + "a:\n" for n in range(MAX_DEPTH + 1)), "too-deep"),
    "deep JSON": (lambda: '{"a":' * (MAX_DEPTH + 1) + "1" + "}" * (MAX_DEPTH + 1), "too-deep"),
    "JSON deeper than Python's stack": (lambda: '{"a":' * 200_000, "too-deep"),
    "an object that no server takes": (lambda: json.dumps(config_map("a", data={"k": "x" * 3 * MIB})), "too-large"),
    "too many JSON values": (lambda: '{"a": [' + "[]," * 4 * MIB, "too-large"),
    "an endless line": (lambda: "a: " + "x" * 17 * MIB, "too-large"),
    "an endless JSON string": (lambda: '{"a": "' + "x" * 17 * MIB, "too-large"),
    "an endless document": (lambda: f"# {'x' * 1021}\n" * 17 * 1024, "too-large"),
}


@pytest.fixture
def write(tmp_path):
    def write(content, name="input.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def values(*paths):
    return [document.value for document in read_objects(paths)]


def problems(*paths):
    with pytest.raises(InputError) as failure:
        read_objects(paths)
    return failure.value.diagnostics


@pytest.mark.parametrize("content", FILES.values(), ids=FILES.keys())
def test_reads_the_same_objects_from(content, write):
    assert values(write(content)) == [A, B]


@pytest.mark.parametrize("text", NOT_OBJECTS.values(), ids=NOT_OBJECTS.keys())
def test_other_yaml_is_skipped_in_a_folder_and_an_error_if_named(text, write):
    path = write(text)
    assert values(path.parent) == []
    assert [problem.code for problem in problems(path)] == ["not-an-object"]
    assert [problem.code for problem in problems(path.parent, path)] == ["not-an-object"]


@pytest.mark.parametrize(("text", "code"), MISTAKES.values(), ids=MISTAKES.keys())
def test_a_mistaken_object_is_an_error_even_in_a_folder(text, code, write):
    assert [problem.code for problem in problems(write(text).parent)] == [code]


def test_walks_folders_in_order_and_reads_each_file_once(write, tmp_path):
    for name in ["b.json", "a/z.YML", ".hidden/c.yaml", "notes.txt", ".git/d.yaml", "env/pyvenv.cfg", "env/e.yaml"]:
        write(json.dumps(config_map(name)), name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    names = [value["metadata"]["name"] for value in values(tmp_path, tmp_path / "b.json")]
    assert names == [".hidden/c.yaml", "a/z.YML", "b.json"]


def test_reports_every_problem_at_once(write, tmp_path):
    found = problems(write("a: [\n---\nb: *c\n"), tmp_path / "missing.yaml")
    assert [problem.code for problem in found] == ["syntax", "unknown-alias", "unreadable"]


@pytest.mark.parametrize("render", LONG_LISTS.values(), ids=LONG_LISTS.keys())
def test_a_long_list_comes_item_by_item_with_true_positions(render, write):
    bare = [{"metadata": {"name": f"n{n}"}, "data": {"k": f"- {'é' * 9000}\nkind: x\n"}} for n in range(100)]
    text = render(listed(bare, "ConfigMapList"))
    path = write(f"{text}\n{json.dumps(B)}" if text.startswith("{") else f"{text}---\n{dump_yaml(B)}")
    assert max(len(piece.fragment.text) for piece in read_pieces([path])) < len(text) / 50
    *items, after = read_objects([path])
    assert [item.value for item in items] == [{**item, "apiVersion": "v1", "kind": "ConfigMap"} for item in bare]
    assert after.value == B
    position = items[-1].position(("metadata", "name"))
    assert text.split("\n")[position.line - 1][position.column - 1 :].lstrip('"').startswith("n99")


@pytest.mark.parametrize(
    "render", [*LONG_LISTS.values(), lambda value: f"#\n{json.dumps(value, indent=1)}"], ids=[*LONG_LISTS, "flow YAML"]
)
def test_the_items_of_a_short_list_know_their_lines(render, write):
    items = read_objects([write(render(listed([A, config_map("c", list=[{"items": [A]}, B]), B])))])
    assert [item.line for item in items] == [item.position().line for item in items]


def test_a_long_json_object_that_is_no_list_keeps_its_positions(write):
    value = config_map("a", data={"k": "," * MIB}, last=1)
    [document] = read_objects([write(json.dumps(value, indent=2))])
    assert (document.value, document.position(("last",))[1:3]) == (value, (10, 11))


def test_the_items_of_a_long_list_may_share_anchors(write):
    filler = dump_yaml([config_map("x", data={"k": "x" * 10_000})]) * 100
    path = write(f"kind: List\nitems:\n- &first {json.dumps(A)}\n{filler}- *first\napiVersion: v1\n")
    assert values(path)[::101] == [A, A]


@pytest.mark.parametrize(("line", "code"), [("  -", "not-an-object"), (" - a: b", "syntax")])
def test_a_bad_item_of_a_long_list_is_an_error(line, code, write):
    filler = f"  - {json.dumps(config_map('x', data={'k': 'x' * 10_000}))}\n" * 100
    [problem] = problems(write(f"kind: List\nitems:\n{filler}{line}\n"))
    assert (problem.code, problem.position.line) == (code, 103)


@pytest.mark.parametrize("style", ["JSON on one line", "YAML"])
def test_memory_does_not_grow_with_a_list(style, write):
    item = config_map("x", data={"k": "PADDING"})
    path = write(LONG_LISTS[style](listed([item] * 400)).replace("PADDING", "x" * 100_000))
    gc.disable()
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_pieces([path])) == 401
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 3
    finally:
        tracemalloc.stop()
        gc.enable()


def test_a_long_list_that_is_cut_short_is_an_error(write):
    text = json.dumps(listed([config_map("x", data={"k": "x" * 10_000})] * 200), indent=1)[:-20_000]
    [problem] = problems(write(text))
    assert (problem.code, problem.position.line) == ("syntax", text.count("\n") + 1)


@pytest.mark.parametrize(("make", "code"), EXCESSES.values(), ids=EXCESSES.keys())
def test_refuses(make, code, write):
    path = write(make())
    assert [(problem.code, problem.position.file) for problem in problems(path)] == [(code, str(path))]


@pytest.mark.parametrize("start", ["", "# YAML\n"], ids=["JSON", "YAML"])
def test_reads_up_to_the_limits(start, write):
    deep = json.loads("[" * (MAX_DEPTH - 1) + "]" * (MAX_DEPTH - 1))
    value = config_map("a", deep=deep, data={"k": "x" * (3 * MIB - 1000)})
    assert values(write(start + json.dumps(value))) == [value]
