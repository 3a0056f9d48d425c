"""The reports of `vapc check`. Each is written as the findings come, and `summary` is complete once they end."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TextIO

from vapc.checking.results import Result, Summary
from vapc.diagnostics import Diagnostic, Position, Severity
from vapc.report.terminal import Painter, Style, inert_json, printable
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
    paint = Painter(stream)
    last_file = None
    descriptions: dict[str, str] = {}
    for result in findings:
        if not isinstance(result, Result) or not result.violations:
            continue
        lines = [""] if last_file not in (None, result.file) else []
        last_file = result.file
        lines.append(paint(printable(f"{result.file}:{result.line}: {result.title}"), "bold"))
        for violation in result.violations:
            if "description" in violation:
                descriptions[violation["spec"]] = violation["description"]
            action = _action(violation)
            label = paint(action.lower().ljust(len("audit")), _ACTIONS[action][1])
            lines.append(f"  {label} {printable(_describe(violation))}")
        stream.write("\n".join(lines) + "\n")
    if descriptions:
        stream.write("\n" + "".join(f"{printable(f'{spec}: {text}')}\n" for spec, text in descriptions.items()))
    stream.write(("\n" if last_file else "") + _summary_line(summary, paint) + "\n")


def _summary_line(summary: Summary, paint: Painter) -> str:
    parts = [paint(f"{summary.denied} denied", "red") if summary.denied else "0 denied"]
    if summary.warned:
        parts.append(paint(f"{summary.warned} allowed despite a failed rule", "yellow"))
    parts.append(f"{summary.objects - summary.denied - summary.warned - summary.unmatched} passed")
    parts.append(f"{summary.unmatched} matched by no policy")
    line = f"{_count(summary.objects, 'object')} checked: {', '.join(parts)}"
    if summary.skipped:
        line += f"; {_count(summary.skipped, 'document')} skipped (not Kubernetes)"
    if summary.errors:
        line += "; " + paint(f"{_count(summary.errors, 'error')} in the input", "red")
    return line


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _write_json(findings: Findings, summary: Summary, stream: TextIO) -> None:
    encode = json.JSONEncoder(check_circular=False).encode
    stream.write('{"results": [')
    separator = "\n"
    for result in findings:
        if isinstance(result, Result):
            entry = {
                "file": result.file,
                "line": result.line,
                "apiVersion": result.api_version,
                "kind": result.kind,
                "namespace": result.namespace,
                "name": result.name,
                "matched": result.is_matched,
                "decision": result.decision,
                "violations": result.violations,
            }
            stream.write(separator + inert_json(encode(entry)))
            separator = ",\n"
    counts = ("objects", "denied", "warned", "unmatched", "skipped", "errors")
    stream.write(f'\n],\n"summary": {encode({name: getattr(summary, name) for name in counts})}}}\n')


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
        for violation in finding.violations:
            diagnostic, written = _diagnostic(finding, violation), violation["rulePosition"]
            if diagnostic.code not in log.rules:
                what = f"The rule {violation['rule']} of the admission policy {violation['spec']}."
                advice = violation.get("help") or f"Change the object as the message says. The rule is at {written}."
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
    stream.write(_summary_line(summary, Painter()) + "\n")


def _write_junit(findings: Findings, summary: Summary, stream: TextIO) -> None:
    from vapc.report.junit import write_junit

    write_junit(_cases(findings), stream, "vapc check")


def _diagnostics(findings: Findings) -> Iterator[Diagnostic]:
    for finding in findings:
        if isinstance(finding, Result):
            yield from (_diagnostic(finding, violation) for violation in finding.violations)
        elif finding.severity != "note":
            yield finding


def _diagnostic(result: Result, violation: Violation) -> Diagnostic:
    message, position = f"{result.title}: {_message(violation)}", Position(result.file, violation["line"])
    return Diagnostic(_rule_id(violation), message, position, None, _ACTIONS[_action(violation)][0])


def _cases(findings: Findings) -> Iterator[Case]:
    from vapc.report.junit import Case, error_case

    for finding in findings:
        if isinstance(finding, Result):
            case = Case(finding.file, finding.title, file=finding.file, line=finding.line)
            failed = "\n".join(f"{_action(each).lower()} {_describe(each)}" for each in finding.violations)
            if finding.is_denied:
                yield case._replace(status="failure", message=finding.decision["message"], detail=failed)
            else:
                yield case._replace(output=failed if finding.is_matched else "no policy matched")
        elif finding.severity == "error":
            yield error_case(finding)


def _action(violation: Violation) -> str:
    """The strongest of the violation's actions."""
    return next(action for action in _ACTIONS if action in violation["actions"])


def _rule_id(violation: Violation) -> str:
    return f"{violation['spec']}/{violation['rule']}"


def _describe(violation: Violation) -> str:
    return f"{_rule_id(violation)}: {_message(violation)}"


def _message(violation: Violation) -> str:
    remark = " (depends on who asks: a user was assumed, so try --user or --group)" * ("assumedUser" in violation)
    return f"{violation['message']}{remark}"


LOCATED = ("sarif", "github")
"""The formats that need to know where each violation and its rule are."""

OBJECTS: dict[str, Literal["json", "yaml"]] = {"json": "json", "yaml": "yaml"}
"""The formats that show admitted objects."""

REPORTS: dict[str, Callable[[Findings, Summary, TextIO], None]] = {
    "text": _write_text,
    "json": _write_json,
    "sarif": _write_sarif,
    "junit": _write_junit,
    "github": _write_github,
    "yaml": _write_yaml,
}
