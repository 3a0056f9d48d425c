"""The writers that check, test and lint share."""

import io
from xml.etree import ElementTree

import pytest

from tests.support.sarif import valid_sarif
from vapc.diagnostics import Diagnostic, Position
from vapc.report import progress
from vapc.report.github import write_annotations
from vapc.report.junit import Case, write_junit
from vapc.report.sarif import write_sarif

AWKWARD = 'a<b>&"]]>\x00\x1b[31m\ufffe é\n::error::100%'

ANNOTATIONS = {
    "a position": (
        Diagnostic("code", "text", Position("a.yaml", 3, 5)),
        "::error file=a.yaml,line=3,col=5,title=code::text",
    ),
    "no position": (Diagnostic("code", "text", severity="note"), "::notice title=code::text"),
    "a hint": (Diagnostic("code", "text", None, "do", "warning"), "::warning title=code::text%0AHint: do"),
    "a second command": (Diagnostic("c", "5%\r\n::stop-commands::x"), "::error title=c::5%25%0D%0A::stop-commands::x"),
    "a terminal escape": (Diagnostic("c", "\x1b[2J"), r"::error title=c::\x1b[2J"),
    "separators in a file name": (Diagnostic("c", "t", Position("a,b::c")), "::error file=a%2Cb%3A%3Ac,title=c::t"),
}


def written(write, items, *arguments):
    stream = io.StringIO()
    write(iter(items), stream, *arguments)
    return stream.getvalue()


@pytest.mark.parametrize(("diagnostic", "line"), ANNOTATIONS.values(), ids=ANNOTATIONS.keys())
def test_writes_one_workflow_command(diagnostic, line):
    assert written(write_annotations, [diagnostic]) == line + "\n"


def test_sarif_has_rules_levels_and_locations():
    diagnostics = [
        Diagnostic("one", AWKWARD, Position("my dir/é.yaml", 3, 5, 4)),
        Diagnostic("two", "[click](https://example.com)", Position("/tmp/b.yaml"), severity="warning"),
        Diagnostic("one", "text", hint="do", severity="note"),
    ]
    [run] = valid_sarif(written(write_sarif, diagnostics, {"one": "The first."}))["runs"]
    assert [rule["shortDescription"]["text"] for rule in run["tool"]["driver"]["rules"]] == ["The first.", "two"]
    assert [(each["ruleIndex"], each["level"], each["message"]["text"]) for each in run["results"]] == [
        (0, "error", AWKWARD),
        (1, "warning", r"\[click\](https://example.com)"),
        (0, "note", "text\nHint: do"),
    ]
    assert [each["locations"][0]["physicalLocation"] for each in run["results"][:2]] == [
        {
            "artifactLocation": {"uri": "my%20dir/%C3%A9.yaml"},
            "region": {"startLine": 3, "startColumn": 5, "endColumn": 9},
        },
        {"artifactLocation": {"uri": "file:///tmp/b.yaml"}},
    ]


def test_sarif_may_be_empty():
    assert valid_sarif(written(write_sarif, []))["runs"][0]["results"] == []


def test_junit_counts_cases_by_suite():
    cases = [Case("a", "1"), Case("a", "2", "failure"), Case("b", "3", "error"), Case("b", "4", "skipped")]
    root = ElementTree.fromstring(written(write_junit, cases, "all"))
    counts = [[each.get(key) for key in ("name", "tests", "failures", "errors", "skipped")] for each in [root, *root]]
    assert counts == [["all", "4", "1", "1", "1"], ["a", "2", "1", "0", "0"], ["b", "2", "0", "1", "1"]]
    assert [[child.tag for child in case] for case in root.iter("testcase")] == [
        [],
        ["failure"],
        ["error"],
        ["skipped"],
    ]


def test_junit_keeps_any_text_as_text():
    root = ElementTree.fromstring(written(write_junit, [Case(AWKWARD, AWKWARD, "failure", *[AWKWARD] * 4)], AWKWARD))
    spelled = 'a<b>&"]]>\\x00\\x1b[31m\\ufffe é\n::error::100%'
    assert root.findtext(".//failure") == root.findtext(".//system-out") == spelled
    assert root.find(".//testcase").get("name") == spelled.replace("\n", "\\n")


@pytest.mark.parametrize(
    ("is_terminal", "expected"),
    [(True, "at 1\r\x1b[Kat 6\r\x1b[Kat 7\r\x1b[K"), (False, "at 6\n")],
    ids=["terminal", "log"],
)
def test_progress_waits_and_then_keeps_its_pace(is_terminal, expected, monkeypatch):
    stream, now = io.StringIO(), [0.0]
    stream.isatty = lambda: is_terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with progress.Progress(stream) as shown:
        for now[0] in (0.1, 1, 6, 7):
            shown.show(f"at {now[0]}")
    assert stream.getvalue() == expected
