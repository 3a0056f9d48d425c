"""Diagnostics as GitHub Actions workflow commands, which annotate the lines of a pull request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import TextIO

from vapc.diagnostics import Diagnostic, Severity
from vapc.report.repository import repository_path
from vapc.report.terminal import printable
from vapc.source.reader import STANDARD_INPUT

_COMMANDS: dict[Severity, str] = {"error": "error", "warning": "warning", "note": "notice"}
_SHOWN_OF_EACH_LEVEL = 10


def write_annotations(diagnostics: Iterable[Diagnostic], stream: TextIO) -> Counter[Severity]:
    """Returns how many there were. The log shows only an annotation's message, so that says where it is too."""
    counts: Counter[Severity] = Counter()
    path_of = cache(lambda file: repository_path(file).as_posix())
    for diagnostic in diagnostics:
        counts[diagnostic.severity] += 1
        properties: dict[str, object] = {}
        text = f"{diagnostic.message}\nHint: {diagnostic.hint}" if diagnostic.hint else diagnostic.message
        if position := diagnostic.position:
            if position.file != STANDARD_INPUT:
                position = position._replace(file=path_of(position.file))
                properties = {"file": position.file, "line": position.line, "col": position.column}
            text = f"{position}: {text}"
        properties["title"] = diagnostic.code
        listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items() if value)
        stream.write(f"::{_COMMANDS[diagnostic.severity]} {listed}::{_data(text)}\n")
    return counts


def write_github(diagnostics: Iterable[Diagnostic], stream: TextIO) -> None:
    """The annotations, and their totals if there are any."""
    if counts := write_annotations(diagnostics, stream):
        totals = [f"{counts[key]} {name}{'s' * (counts[key] != 1)}" for key, name in _COMMANDS.items() if counts[key]]
        is_cut = max(counts.values()) > _SHOWN_OF_EACH_LEVEL
        remark = f"; GitHub annotates only {_SHOWN_OF_EACH_LEVEL} of each level, and this log has all" * is_cut
        stream.write(f"{', '.join(totals)}{remark}\n")


def _data(text: str) -> str:
    """Nothing in `text` can end the command, start another, or act on a terminal."""
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
