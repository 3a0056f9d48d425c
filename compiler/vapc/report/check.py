"""The reports of `vapc check`. Each is written as the findings come, and `summary` is complete once they end."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TextIO

from vapc.checking.results import Result, Summary
from vapc.diagnostics import Diagnostic, Position, Severity
from vapc.report.terminal import Painter, Style, printable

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
            stream.write(separator + encode(entry))
            separator = ",\n"
    counts = ("objects", "denied", "warned", "unmatched", "skipped", "errors")
    stream.write(f'\n],\n"summary": {encode({name: getattr(summary, name) for name in counts})}}}\n')


def _write_sarif(findings: Findings, summary: Summary, stream: TextIO) -> None:
    from vapc.report.sarif import write_sarif

    # Filled as the results are written, and read only after the last.
    descriptions: dict[str, str] = {}
    write_sarif(_diagnostics(findings, descriptions), stream, descriptions)


def _write_github(findings: Findings, summary: Summary, stream: TextIO) -> None:
    from vapc.report.github import write_annotations

    write_annotations(_diagnostics(findings, {}), stream)


def _write_junit(findings: Findings, summary: Summary, stream: TextIO) -> None:
    from vapc.report.junit import write_junit

    write_junit(_cases(findings), stream, "vapc check")


def _diagnostics(findings: Findings, descriptions: dict[str, str]) -> Iterator[Diagnostic]:
    for finding in findings:
        if isinstance(finding, Result):
            for violation in finding.violations:
                descriptions[_rule_id(violation)] = violation.get("description", "")
                message = f"{finding.title}: {violation['message']}"
                severity = _ACTIONS[_action(violation)][0]
                yield Diagnostic(_rule_id(violation), message, Position(finding.file, finding.line), None, severity)
        elif finding.severity != "note":
            yield finding


def _cases(findings: Findings) -> Iterator[Case]:
    from vapc.report.junit import Case

    for finding in findings:
        if isinstance(finding, Result):
            case = Case(finding.file, finding.title, file=finding.file, line=finding.line)
            failed = "\n".join(f"{_action(each).lower()} {_describe(each)}" for each in finding.violations)
            if finding.is_denied:
                yield case._replace(status="failure", message=finding.decision["message"], detail=failed)
            else:
                yield case._replace(output=failed if finding.is_matched else "no policy matched")
        elif finding.severity == "error":
            file, line = finding.position[:2] if finding.position else ("", 0)
            name = str(finding.position or finding.code)
            yield Case(file or "input", name, "error", finding.message, str(finding), file=file, line=line)


def _action(violation: Violation) -> str:
    """The strongest of the violation's actions."""
    return next(action for action in _ACTIONS if action in violation["actions"])


def _rule_id(violation: Violation) -> str:
    return f"{violation['spec']}/{violation['rule']}"


def _describe(violation: Violation) -> str:
    return f"{_rule_id(violation)}: {violation['message']}"


REPORTS: dict[str, Callable[[Findings, Summary, TextIO], None]] = {
    "text": _write_text,
    "json": _write_json,
    "sarif": _write_sarif,
    "junit": _write_junit,
    "github": _write_github,
}
