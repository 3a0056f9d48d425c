"""The linter's findings as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, TextIO

from vapc.diagnostics import Diagnostic, Position
from vapc.report.diagnostics import print_diagnostics
from vapc.report.terminal import inert_json


def write_text(findings: Sequence[Diagnostic], stream: TextIO) -> None:
    """Nothing at all if there are no findings."""
    for finding in findings:
        print_diagnostics([finding], stream)
        print(file=stream)
    if findings:
        errors = sum(finding.severity == "error" for finding in findings)
        warnings = len(findings) - errors
        print(f"{errors} error{'s' * (errors != 1)}, {warnings} warning{'s' * (warnings != 1)}", file=stream)


def write_json(findings: Sequence[Diagnostic], stream: TextIO) -> None:
    print(inert_json(json.dumps({"findings": [_to_json(finding) for finding in findings]}, indent=2)), file=stream)


def _to_json(finding: Diagnostic) -> dict[str, Any]:
    position = finding.position or Position("")
    return {
        "file": position.file,
        "line": position.line,
        "column": position.column,
        "severity": "error" if finding.severity == "error" else "warning",
        "code": finding.code,
        "message": finding.message,
        "hint": finding.hint,
    }
