"""Diagnostics as GitHub Actions workflow commands, which annotate the lines of a pull request."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TextIO

from vapc.diagnostics import Diagnostic
from vapc.report.terminal import printable

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def write_annotations(diagnostics: Iterable[Diagnostic], stream: TextIO) -> None:
    for diagnostic in diagnostics:
        properties: dict[str, object] = {}
        if position := diagnostic.position:
            properties = {"file": position.file, "line": position.line, "col": position.column}
        properties["title"] = diagnostic.code
        listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items() if value)
        text = f"{diagnostic.message}\nHint: {diagnostic.hint}" if diagnostic.hint else diagnostic.message
        stream.write(f"::{_COMMANDS[diagnostic.severity]} {listed}::{_data(text)}\n")


def _data(text: str) -> str:
    """Nothing in `text` can end the command, start another, or act on a terminal."""
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
