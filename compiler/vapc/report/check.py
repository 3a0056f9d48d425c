"""The reports of `vapc check`. Each is written as the findings come, and `summary` is complete once they end."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TextIO

from vapc.checking.results import Result, Summary, rule_id
from vapc.checking.totals import total
from vapc.diagnostics import Diagnostic, Position, Severity
from vapc.report.rows import count_of, write_rows, write_totals_table
from vapc.report.terminal import Painter, Style, printable
from vapc.source.reader import STANDARD_INPUT

if TYPE_CHECKING:
    from vapc.report.junit import Case

Findings = Iterable[Result | Diagnostic]
Violation = dict[str, Any]

_ACTIONS: dict[str, tuple[Severity, Style]] = {
    "Deny": ("error", "red"),
    "Warn": ("warning", "yellow"),
    "Audit": ("note", "cyan"),
}


def _write_text(findings: Findings, summary: Summary, stream: TextIO) -> None:
    write_failed_rules(findings, stream)
    stream.write(summary_line(summary, Painter(stream)) + "\n")


def write_failed_rules(findings: Findings, stream: TextIO) -> None:
    """With a blank line after them, if there are any."""
    paint = Painter(stream)
    last_file = None
    descriptions: dict[str, str] = {}
    for result in findings:
        if not isinstance(result, Result) or not (violations := result.unaccepted):
            continue
        lines = [""] if last_file not in (None, result.file) else []
        last_file = result.file
        lines.append(paint(printable(f"{result.file}:{result.line}: {result.title}"), "bold"))
        lines += (f"  {violation_line(violation, paint)}" for violation in violations)
        descriptions.update((each["spec"], each["description"]) for each in violations if "description" in each)
        stream.write("\n".join(lines) + "\n")
    if descriptions:
        stream.write("\n" + "".join(f"{printable(f'{spec}: {text}')}\n" for spec, text in descriptions.items()))
    stream.write("\n" if last_file else "")


def violation_line(violation: Violation, paint: Painter) -> str:
    action = strongest_action(violation)
    return f"{paint(action.lower().ljust(len('audit')), _ACTIONS[action][1])} {printable(_describe(violation))}"


def summary_line(summary: Summary, paint: Painter) -> str:
    line = f"{count_of(summary.objects, 'object')} checked: {verdict_counts(summary, paint)}"
    if summary.skipped:
        line += f"; {count_of(summary.skipped, 'document')} skipped (not Kubernetes)"
    if summary.stale:
        entries = "entry no longer occurs" if summary.stale == 1 else "entries no longer occur"
        line += f"; {summary.stale} baseline {entries}"
    return line + error_count(summary.errors, paint)


def verdict_counts(summary: Summary, paint: Painter) -> str:
    parts = [paint(f"{summary.denied} denied", "red") if summary.denied else "0 denied"]
    if summary.warned:
        parts.append(paint(f"{summary.warned} allowed despite a failed rule", "yellow"))
    if summary.accepted:
        parts.append(f"{summary.accepted} accepted by the baseline")
    parts.append(f"{summary.objects - summary.denied - summary.warned - summary.accepted - summary.unmatched} passed")
    return ", ".join([*parts, f"{summary.unmatched} matched by no policy"])


def error_count(errors: int, paint: Painter) -> str:
    return "; " + paint(f"{count_of(errors, 'error')} in the input", "red") if errors else ""


def write_json(findings: Findings, summary: Summary, stream: TextIO) -> None:
    write_rows("results", (each.to_json() for each in findings if isinstance(each, Result)), summary.to_json, stream)


def write_totals(
    findings: Findings, by: str, exceptions: Iterable[str], summary: Summary, format_name: str, stream: TextIO
) -> None:
    rows = total(findings, by, exceptions)
    if format_name == "json":
        write_rows("totals", rows, summary.to_json, stream)
    else:
        write_totals_table(rows, "objects", stream)
        stream.write(summary_line(summary, Painter(stream)) + "\n")


def _write_yaml(findings: Findings, summary: Summary, stream: TextIO) -> None:
    """The admitted objects. The text report, which names those that are left out, goes to standard error."""

    def after_writing(finding: Result | Diagnostic) -> Result | Diagnostic:
        if isinstance(finding, Result) and finding.manifest:
            stream.write(f"---\n{finding.manifest}")
        return finding

    _write_text(map(after_writing, findings), summary, sys.stderr)


def _write_sarif(findings: Findings, summary: Summary, stream: TextIO) -> None:
    from vapc.report.sarif import RuleText, SarifLog

    log = SarifLog()
    for finding in findings:
        if not isinstance(finding, Result):
            if finding.severity != "note":
                log.add(finding)
            continue
        for violation in finding.unaccepted:
            diagnostic, written = _diagnostic(finding, violation), violation["rulePosition"]
            if diagnostic.code not in log.rules:
                what = f"The rule {violation['rule']} of the admission policy {violation['spec']}."
                advice = f"Change the object as the message says. The rule is at {written}."
                description = violation.get("description", "")
                log.rules[diagnostic.code] = RuleText(
                    description or diagnostic.code, f"{what} {description}".strip(), advice
                )
            if finding.file == STANDARD_INPUT:  # No file has the object, so the alert goes to the rule's line.
                moved = diagnostic._replace(message=f"{diagnostic.position}: {diagnostic.message}", position=written)
                log.add(moved, identity=f"{diagnostic.code} {finding.title}")
            else:
                log.add(diagnostic)
    log.write(stream, has_failed=bool(summary.errors))


def _write_github(findings: Findings, summary: Summary, stream: TextIO) -> None:
    from vapc.report.github import write_github

    write_github(_diagnostics(findings), stream)
    stream.write(summary_line(summary, Painter()) + "\n")


def _write_junit(findings: Findings, summary: Summary, stream: TextIO) -> None:
    from vapc.report.junit import write_junit

    write_junit(_cases(findings), stream, "vapc check")


def _diagnostics(findings: Findings) -> Iterator[Diagnostic]:
    for finding in findings:
        if isinstance(finding, Result):
            yield from (_diagnostic(finding, violation) for violation in finding.unaccepted)
        elif finding.severity != "note":
            yield finding


def _diagnostic(result: Result, violation: Violation) -> Diagnostic:
    message, position = f"{result.title}: {_message(violation)}", Position(result.file, violation["line"])
    return Diagnostic(rule_id(violation), message, position, None, _ACTIONS[strongest_action(violation)][0])


def _cases(findings: Findings) -> Iterator[Case]:
    from vapc.report.junit import Case, error_case

    for finding in findings:
        if isinstance(finding, Result):
            line = next((each["line"] for each in finding.unaccepted), finding.line)
            case = Case(finding.file, finding.title, file=finding.file, line=line)
            failed = "\n".join(f"{strongest_action(each).lower()} {_describe(each)}" for each in finding.unaccepted)
            if finding.is_denied:
                yield case._replace(status="failure", message=finding.decision["message"], detail=failed)
            else:
                yield case._replace(output=failed if finding.is_matched else "no policy matched")
        elif finding.severity == "error":
            yield error_case(finding)


def strongest_action(violation: Violation) -> str:
    return next(action for action in _ACTIONS if action in violation["actions"])


def _describe(violation: Violation) -> str:
    return f"{rule_id(violation)}: {_message(violation)}"


def _message(violation: Violation) -> str:
    remark = " (depends on who asks: a user was assumed, so try --user or --group)" * ("assumedUser" in violation)
    # The message names only a rule's first fault, which may be one that the baseline accepts.
    new = f" (not in the baseline: {'; '.join(violation['newFaults'])})" if "newFaults" in violation else ""
    return f"{violation['message']}{new}{remark}"


LOCATED = ("sarif", "github", "junit")
"""The formats that need to know where each violation and its rule are."""

OBJECTS: dict[str, Literal["json", "yaml"]] = {"json": "json", "yaml": "yaml"}
"""The formats that show admitted objects."""

REPORTS: dict[str, Callable[[Findings, Summary, TextIO], None]] = {
    "text": _write_text,
    "json": write_json,
    "sarif": _write_sarif,
    "junit": _write_junit,
    "github": _write_github,
    "yaml": _write_yaml,
}
