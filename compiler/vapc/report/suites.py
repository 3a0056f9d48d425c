"""The results of `vapc test`, in each format."""

from __future__ import annotations

import json
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from vapc.diagnostics import Diagnostic
from vapc.report import junit
from vapc.report.case import explain_failure, show_decision
from vapc.report.coverage import coverage_gaps, coverage_json, coverage_table
from vapc.report.github import write_annotations
from vapc.report.terminal import Painter, Style, inert_json, printable
from vapc.testing.coverage import Coverage
from vapc.testing.running import CaseResult
from vapc.testing.session import SuiteResult

_LABELS: dict[bool | None, tuple[str, Style]] = {
    True: ("PASS", "green"),
    False: ("FAIL", "red"),
    None: ("SHOW", "cyan"),
}
_COUNTED = {True: "passed", False: "failed", None: "with no expectation"}
_PLAIN = Painter()


class Report(ABC):
    def __init__(self, stream: TextIO, is_verbose: bool) -> None:
        self._stream = stream
        self._paint = Painter(stream)
        self._is_verbose = is_verbose

    def suite_ran(self, suite: SuiteResult) -> None:  # noqa: B027
        """For a format that can show a suite before the run is over."""

    @abstractmethod
    def finish(self, suites: Sequence[SuiteResult], coverage: Coverage | None) -> None: ...

    def _print(self, text: str) -> None:
        print(text, file=self._stream)


class TextReport(Report):
    def suite_ran(self, suite: SuiteResult) -> None:
        paint = self._paint
        for result in suite.results:
            if result.passed and not self._is_verbose:
                continue
            where = printable(str(result.case.position._replace(column=0)))
            self._print(f"{paint(*_LABELS[result.passed])} {where}: {paint(printable(result.case.name), 'bold')}")
            if not result.passed:
                self._print(f"{(explain_failure if result.problems else show_decision)(result, paint)}\n")
        release = f" ({suite.release})" if suite.release else ""
        self._print(f"{printable(suite.file)}{release}: {self._counts([suite])}")
        self._stream.flush()

    def finish(self, suites: Sequence[SuiteResult], coverage: Coverage | None) -> None:
        if coverage:
            self._print(f"\n{coverage_table(coverage, self._paint)}")
        where = f"in {len(suites)} suite{'s' if len(suites) != 1 else ''}"
        if versions := {result.answer.server_version for suite in suites for result in suite.results if result.answer}:
            where += f", on a real server, kube-apiserver {' and '.join(sorted(versions))}"
        self._print(f"\n{self._counts(suites)} {where}")

    def _counts(self, suites: Sequence[SuiteResult]) -> str:
        counts = Counter(result.passed for suite in suites for result in suite.results)
        parts = [self._paint(f"{counts[key]} {word}", _LABELS[key][1]) for key, word in _COUNTED.items() if counts[key]]
        if errors := sum(len(suite.errors) for suite in suites):
            parts.append(self._paint(f"{errors} error{'s' if errors != 1 else ''}", "red"))
        return ", ".join(parts)


class JsonReport(Report):
    def finish(self, suites: Sequence[SuiteResult], coverage: Coverage | None) -> None:
        report: dict[str, Any] = {"cases": [_case_json(suite, result) for suite in suites for result in suite.results]}
        if errors := [{"suite": suite.file, "message": str(error)} for suite in suites for error in suite.errors]:
            report["errors"] = errors
        if coverage:
            report["coverage"] = coverage_json(coverage)
        self._print(inert_json(json.dumps(report, indent=2)))


class JunitReport(Report):
    def finish(self, suites: Sequence[SuiteResult], coverage: Coverage | None) -> None:
        junit.write_junit((case for suite in suites for case in _junit_cases(suite)), self._stream, "vapc test")
        if coverage:  # JUnit has no place for it.
            print(coverage_table(coverage, Painter(sys.stderr)), file=sys.stderr)


class GithubReport(TextReport):
    def suite_ran(self, suite: SuiteResult) -> None:
        write_annotations([*suite.errors, *_failures(suite.results)], self._stream)

    def finish(self, suites: Sequence[SuiteResult], coverage: Coverage | None) -> None:
        if coverage:
            write_annotations(coverage_gaps(coverage), self._stream)
            self._print(f"Coverage: {coverage.percent:g}%")
        super().finish(suites, None)


REPORTS: dict[str, type[Report]] = {
    "text": TextReport,
    "json": JsonReport,
    "junit": JunitReport,
    "github": GithubReport,
}


def _case_json(suite: SuiteResult, result: CaseResult) -> dict[str, Any]:
    case = {
        "suite": suite.file,
        "name": result.case.name,
        "line": result.case.position.line,
        "passed": result.passed,
        "decision": (result.answer or result.decision).to_json(with_object=result.decision.shows_object),
    }
    if result.answer:
        case["offlineDecision"] = result.decision.to_json()
    if result.problems:
        case["problems"] = list(result.problems)
    return case


def _junit_cases(suite: SuiteResult) -> Iterator[junit.Case]:
    for result in suite.results:
        case = junit.Case(suite.file, result.case.name, file=suite.file, line=result.case.position.line)
        if result.problems:
            case = case._replace(status="failure", message=result.problems[0], detail=explain_failure(result, _PLAIN))
        elif result.passed is None:
            case = case._replace(status="skipped", message="no expectation", output=show_decision(result, _PLAIN))
        yield case
    if suite.errors:
        detail = "\n".join(map(str, suite.errors))
        yield junit.Case(suite.file, "input", "error", suite.errors[0].message, detail, file=suite.file)


def _failures(results: Iterable[CaseResult]) -> Iterator[Diagnostic]:
    for result in results:
        if result.problems:
            yield Diagnostic(
                "failed-case", f"{result.case.name}\n{explain_failure(result, _PLAIN)}", result.case.position
            )
