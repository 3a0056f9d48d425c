"""Cases as JUnit XML, which most CI systems can show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from html import escape
from itertools import groupby, islice
from operator import attrgetter
from typing import Literal, NamedTuple, TextIO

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


def write_junit(cases: Iterable[Case], stream: TextIO, name: str) -> None:
    """Write one report called `name`, in which each run of cases with the same `suite` is a test suite."""
    suites: list[tuple[str, Counter[Status]]] = []
    # The counts stand before the cases, of which there may be too many to hold.
    with Spool[str]() as elements:
        for suite, members in groupby(cases, attrgetter("suite")):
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
