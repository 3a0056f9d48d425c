"""The writers that check, test and lint share."""

import io
import json
from xml.etree import ElementTree

import pytest

from tests.support.sarif import valid_sarif
from vapc.diagnostics import Diagnostic, Position
from vapc.report import progress, sarif
from vapc.report.github import write_annotations, write_github
from vapc.report.junit import Case, write_junit
from vapc.report.sarif import write_sarif
from vapc.report.terminal import inert_json, printable


@pytest.fixture(autouse=True)
def _outside_any_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


AWKWARD = 'a<b>&"]]>\x00\x1b[31m\ufffe é\n::error::100%'

ANNOTATIONS = {
    "a position": (
        Diagnostic("code", "text", Position("a.yaml", 3, 5)),
        "::error file=a.yaml,line=3,col=5,title=code::a.yaml:3:5: text",
    ),
    "standard input": (Diagnostic("c", "t", Position("<stdin>", 3)), "::error title=c::<stdin>:3: t"),
    "no position": (Diagnostic("code", "text", severity="note"), "::notice title=code::text"),
    "a hint": (Diagnostic("code", "text", None, "do", "warning"), "::warning title=code::text%0AHint: do"),
    "a second command": (Diagnostic("c", "5%\r\n::stop-commands::x"), "::error title=c::5%25%0D%0A::stop-commands::x"),
    "a terminal escape": (Diagnostic("c", "\x1b[2J"), r"::error title=c::\x1b[2J"),
    "separators in a name": (Diagnostic("c", "t", Position("a,b::c")), "::error file=a%2Cb%3A%3Ac,title=c::a,b::c: t"),
}


def written(write, items, *arguments):
    stream = io.StringIO()
    write(iter(items), stream, *arguments)
    return stream.getvalue()


@pytest.mark.parametrize(("diagnostic", "line"), ANNOTATIONS.values(), ids=ANNOTATIONS.keys())
def test_writes_one_workflow_command(diagnostic, line):
    assert written(write_annotations, [diagnostic]) == line + "\n"


def with_own_rule(diagnostics, stream, text):
    log = sarif.SarifLog()
    log.rules["one"] = sarif.RuleText(text, text, text)
    for diagnostic in diagnostics:
        log.add(diagnostic)
    log.write(stream)


def test_sarif_has_rules_levels_and_locations():
    diagnostics = [
        Diagnostic("one", AWKWARD, Position("my dir/é.yaml", 3, 5, 4)),
        Diagnostic("two", "[click](https://example.com)", Position("/elsewhere/b.yaml"), severity="warning"),
        Diagnostic("one", "{0}", Position("<stdin>", 2), "do", "note"),
        Diagnostic("three", "nowhere"),
    ]
    [run] = valid_sarif(written(with_own_rule, diagnostics, "The first."))["runs"]
    assert [rule["shortDescription"]["text"] for rule in run["tool"]["driver"]["rules"]] == ["The first.", "two"]
    assert [(each["ruleIndex"], each["level"], each["message"]["text"]) for each in run["results"]] == [
        (0, "error", AWKWARD),
        (1, "warning", r"\[click\](https://example.com)"),
        (0, "note", "{{0}}\nHint: do"),
    ]
    assert [each["locations"][0]["physicalLocation"] for each in run["results"]] == [
        {
            "artifactLocation": {"uri": "my%20dir/%C3%A9.yaml"},
            "region": {"startLine": 3, "startColumn": 5, "endColumn": 9},
        },
        {"artifactLocation": {"uri": "file:///elsewhere/b.yaml"}, "region": {"startLine": 1}},
        {"artifactLocation": {"uri": "stdin"}, "region": {"startLine": 2}},
    ]
    assert [each["message"]["text"] for each in run["invocations"][0]["toolExecutionNotifications"]] == ["nowhere"]


def test_sarif_keeps_to_the_limits_of_github(monkeypatch, capsys):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 2)
    diagnostics = [Diagnostic("one", str(line), Position("a.yaml", line)) for line in (1, 2, 3)]
    [run] = valid_sarif(written(with_own_rule, diagnostics, "{" * 2000))["runs"]
    assert [each["message"]["text"] for each in run["results"]] == ["1", "2"]
    assert len(run["tool"]["driver"]["rules"][0]["fullDescription"]["text"]) <= 1024
    assert "first 2 of 3" in str(run["invocations"])
    assert "first 2 of 3" in capsys.readouterr().err


def test_github_gets_totals_since_it_shows_only_ten():
    text = written(write_github, [Diagnostic("c", "t")] * 11 + [Diagnostic("c", "t", severity="note")])
    assert text.splitlines()[-1] == "11 errors, 1 notice; GitHub annotates only 10 of each level, and this log has all"


def test_junit_gives_each_case_a_name_of_its_own():
    cases = [Case("a", "x"), Case("a", "x (2)"), Case("a", "x"), Case("b", "x"), Case("a", "x")]
    root = ElementTree.fromstring(written(write_junit, cases, "all"))
    assert [each.get("name") for each in root.iter("testcase")] == ["x", "x (2)", "x (2) (2)", "x", "x (3)"]


COMMANDS = {
    "a ##[warning]b": r"a #\x23[warning]b",
    "###vso[task.complete]": r"##\x23vso[task.complete]",
    "  ::stop-commands::x": r"  \x3a:stop-commands::x",
    "::1 and ## [a]": "::1 and ## [a]",
}


@pytest.mark.parametrize(("text", "shown"), COMMANDS.items())
def test_a_command_to_a_runner_stays_text(text, shown):
    assert printable(text) == shown
    assert json.loads(inert_json(json.dumps(text))) == text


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
    assert root.findtext(".//failure") == root.findtext(".//system-out") == spelled.replace("\n:", "\n\\x3a")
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
