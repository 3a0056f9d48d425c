"""Diagnostics as text: the position, the line with the span marked, and the hint."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TextIO

from vapc.diagnostics import Diagnostic, Position, Severity
from vapc.report.terminal import Painter, Style, printable

_SEVERITY_STYLES: dict[Severity, Style] = {"error": "red", "warning": "yellow", "note": "cyan"}
_EXCERPT_WIDTH = 160


def print_diagnostics(diagnostics: Iterable[Diagnostic], stream: TextIO | None = None) -> None:
    """Write diagnostics to `stream`, which is standard error unless they are a command's result."""
    stream = stream or sys.stderr
    paint = Painter(stream)
    for diagnostic in diagnostics:
        print(render_diagnostic(diagnostic, paint), file=stream)


def render_diagnostic(diagnostic: Diagnostic, paint: Painter) -> str:
    position, style = diagnostic.position, _SEVERITY_STYLES[diagnostic.severity]
    where = f"{printable(str(position))}: " if position else ""
    label = paint(f"{diagnostic.severity}[{diagnostic.code}]", style)
    lines = [f"{where}{label}: {printable(diagnostic.message)}"]
    gutter = " "
    if position and position.line_text is not None:
        gutter *= len(str(position.line))
        text, marker = _excerpt(position, position.line_text)
        lines += [f"{gutter} |", f"{position.line} | {text}"]
        if position.column:
            lines.append(f"{gutter} | {paint(marker, style)}")
    if diagnostic.hint:
        lines.append(f"{gutter} = hint: {printable(diagnostic.hint)}")
    return "\n".join(lines)


def _excerpt(position: Position, line: str) -> tuple[str, str]:
    """The part of the line around the span, and the carets to go under it."""
    start = max(position.column - 1, 0)
    first = max(start - _EXCERPT_WIDTH // 2, 0) if len(line) > _EXCERPT_WIDTH else 0
    last = first + _EXCERPT_WIDTH
    end = min(start + position.length, last)
    before = ("..." if first else "") + printable(line[first:start])
    span = printable(line[start:end])
    after = printable(line[end:last]) + ("..." if len(line) > last else "")
    return printable(before + span + after), " " * len(before) + "^" * max(len(span), 1)
