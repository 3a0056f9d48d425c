"""Diagnostics as a SARIF 2.1.0 log, for code scanning."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from vapc import __version__
from vapc.diagnostics import Diagnostic, Position

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def write_sarif(
    diagnostics: Iterable[Diagnostic], stream: TextIO, descriptions: Mapping[str, str] | None = None
) -> None:
    """Write each diagnostic as it comes. Its code is its rule, and `descriptions` says what each code stands for."""
    rule_indexes: dict[str, int] = {}
    stream.write(f'{{"$schema": "{_SCHEMA}", "version": "2.1.0", "runs": [{{\n"results": [')
    separator = "\n"
    for diagnostic in diagnostics:
        rule_index = rule_indexes.setdefault(diagnostic.code, len(rule_indexes))
        stream.write(separator + json.dumps(_result(diagnostic, rule_index)))
        separator = ",\n"
    rules = [
        {"id": code, "shortDescription": {"text": (descriptions or {}).get(code) or code}} for code in rule_indexes
    ]
    tool = {"driver": {"name": "vapc", "version": __version__, "rules": rules}}
    stream.write(f'\n],\n"columnKind": "unicodeCodePoints",\n"tool": {json.dumps(tool)}\n}}]}}\n')


def _result(diagnostic: Diagnostic, rule_index: int) -> dict[str, Any]:
    text = f"{diagnostic.message}\nHint: {diagnostic.hint}" if diagnostic.hint else diagnostic.message
    result = {
        "ruleId": diagnostic.code,
        "ruleIndex": rule_index,
        "level": diagnostic.severity,
        "message": {"text": _without_links(text)},
    }
    if diagnostic.position:
        result["locations"] = [{"physicalLocation": _location(diagnostic.position)}]
    return result


def _without_links(text: str) -> str:
    """Even in SARIF's plain text, `[text](target)` is a link."""
    if "](" not in text:
        return text
    return text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")


def _location(position: Position) -> dict[str, Any]:
    location: dict[str, Any] = {"artifactLocation": {"uri": _uri(position.file)}}
    if position.line:
        location["region"] = {"startLine": position.line}
        if position.column:
            location["region"] |= {"startColumn": position.column, "endColumn": position.column + position.length}
    return location


def _uri(file: str) -> str:
    path = Path(file)
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
