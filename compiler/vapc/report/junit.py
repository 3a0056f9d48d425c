"""Cases as JUnit XML, as GitLab and Jenkins' JUnit plugin read it. The xUnit plugin's schema has no `file`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby, islice
from operator import attrgetter
from typing import Literal, NamedTuple, TextIO

from vapc.diagnostics import Diagnostic
from vapc.report.terminal import printable
from vapc.source.spool import Spool

Status = Literal["passed", "failure", "error", "skipped"]


class Case(NamedTuple):
    """`message` is one line on why the case did not pass, `detail` says more, and `output` is shown in any case."""

    suite: str
    name: str
    status: Status = "passed"
    message: str = ""
    detail: str = ""
    output: str = ""
    file: str = ""
    line: int = 0


def error_case(error: Diagnostic) -> Case:
    file, line = error.position[:2] if error.position else ("", 0)
    name = str(error.position or error.code)
    return Case(file or "input", name, "error", error.message, str(error), file=file, line=line)


def write_junit(cases: Iterable[Case], stream: TextIO, name: str) -> None:
    """Write one report called `name`, in which each run of cases with the same `suite` is a test suite."""
    suites: list[tuple[str, Counter[Status]]] = []
    # The counts stand before the cases, of which there may be too many to hold.
    with Spool[str]() as elements:
        for suite, members in groupby(_named_apart(cases), attrgetter("suite")):
            suites.append((suite, counts := Counter[Status]()))
            for case in members:
                counts[case.status] += 1
                elements.append(_case(case))
        total = sum((counts for _, counts in suites), Counter[Status]())
        stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {_summary(name, total)}>\n')
        unwritten = iter(elements)
        for suite, counts in suites:
            stream.write(f"  <testsuite {_summary(suite, counts)}>\n")
            stream.writelines(islice(unwritten, counts.total()))
            stream.write("  </testsuite>\n")
        stream.write("</testsuites>\n")


def _named_apart(cases: Iterable[Case]) -> Iterator[Case]:
    """Of the cases that share a suite and a name, GitLab keeps only the first."""
    uses: Counter[int] = Counter()  # By hash, since there may be very many names.
    for case in cases:
        name = case.name
        while True:
            uses[key := hash((case.suite, name))] += 1
            if uses[key] == 1:
                break
            name = f"{name} ({uses[key]})"
        yield case._replace(name=name)


def _summary(name: str, counts: Counter[Status]) -> str:
    return (
        f'name="{_text(name)}" tests="{counts.total()}" failures="{counts["failure"]}" '
        f'errors="{counts["error"]}" skipped="{counts["skipped"]}"'
    )


def _case(case: Case) -> str:
    attributes = {"classname": case.suite, "name": case.name, "file": case.file, "line": str(case.line or "")}
    start = "    <testcase " + " ".join(f'{name}="{_text(value)}"' for name, value in attributes.items() if value)
    body = ""
    if case.status != "passed":
        body += f'      <{case.status} message="{_text(case.message)}">{_lines(case.detail)}</{case.status}>\n'
    if case.output:
        body += f"      <system-out>{_lines(case.output)}</system-out>\n"
    return f"{start}>\n{body}    </testcase>\n" if body else f"{start}/>\n"


def _lines(text: str) -> str:
    return "\n".join(map(_text, text.split("\n")))


def _text(text: str) -> str:
    """XML has no way to write most control characters, so they are spelled out. ASCII suits any output encoding."""
    legal = printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
    return escape(legal).encode("ascii", "xmlcharrefreplace").decode()
