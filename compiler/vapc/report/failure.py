"""What a CI system gets from a command that stopped at its input. No report at all could pass for a clean one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TextIO

from vapc.diagnostics import Diagnostic
from vapc.report.github import write_github
from vapc.report.junit import error_case, write_junit
from vapc.report.sarif import write_sarif


def write_failure(format_name: str, diagnostics: Sequence[Diagnostic], stream: TextIO) -> None:
    if format_name == "sarif":
        write_sarif(diagnostics, stream, has_failed=True)
    elif format_name == "github":
        write_github(diagnostics, stream)
    elif format_name == "junit":
        write_junit((error_case(each) for each in diagnostics if each.severity == "error"), stream, "vapc")
