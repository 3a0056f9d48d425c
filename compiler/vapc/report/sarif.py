"""Diagnostics as a SARIF 2.1.0 log, within the limits of GitHub's code scanning."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, TextIO
from urllib.parse import quote

from vapc import __version__
from vapc.diagnostics import Diagnostic, Position
from vapc.report.diagnostics import print_diagnostics
from vapc.report.repository import repository_path
from vapc.report.terminal import inert_json
from vapc.source.reader import STANDARD_INPUT

MAX_RESULTS = 25_000
_MAX_DESCRIPTION = 1024
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


class RuleText(NamedTuple):
    """What a code stands for: in a line, in full, and what to do about it."""

    short: str
    full: str
    help: str


class SarifLog:
    """Nothing is written before `write`, so a run that stops early never leaves half a log."""

    def __init__(self) -> None:
        self.rules: dict[str, RuleText] = {}
        """The policies' own rules. Any other code is in the registry."""
        self._results: list[str] = []
        self._indexes: dict[str, int] = {}
        self._notifications: list[Diagnostic] = []
        self._count = 0
        self._uri = cache(_uri)

    def add(self, diagnostic: Diagnostic, identity: str = "") -> None:
        """GitHub tells results apart by the text of their line. Give those that share a line an `identity`."""
        if not diagnostic.position:  # One result with no location, and GitHub refuses the log.
            self._notifications.append(diagnostic)
            return
        self._count += 1
        if self._count > MAX_RESULTS:
            return
        index = self._indexes.setdefault(diagnostic.code, len(self._indexes))
        result = {
            "ruleId": diagnostic.code,
            "ruleIndex": index,
            **_notification(diagnostic),
            "locations": [{"physicalLocation": self._location(diagnostic.position)}],
        }
        if identity:
            result["partialFingerprints"] = {"primaryLocationLineHash": f"{zlib.crc32(ascii(identity).encode()):x}:1"}
        self._results.append(json.dumps(result))

    def write(self, stream: TextIO, has_failed: bool = False) -> None:
        """Code scanning closes the alerts that a log lacks, unless the log says that its run `has_failed`."""
        notifications = list(self._notifications)
        if self._count > MAX_RESULTS:
            message = f"the log has only the first {MAX_RESULTS:,} of {self._count:,} results, which is GitHub's limit"
            notifications.append(Diagnostic("too-many-results", message, None, "--format json has all", "warning"))
            print_diagnostics(notifications[-1:])
        invocation = {
            "executionSuccessful": not has_failed,
            "toolExecutionNotifications": [
                {"descriptor": {"id": each.code}, **_notification(each)} for each in notifications
            ],
        }
        rules = list(map(self._rule, self._indexes))
        rest = {
            "columnKind": "unicodeCodePoints",
            "invocations": [invocation],
            "tool": {"driver": {"name": "vapc", "version": __version__, "rules": rules}},
        }
        stream.write(f'{{"$schema": "{_SCHEMA}", "version": "2.1.0", "runs": [{{\n"results": [')
        stream.writelines(inert_json(f"{',' * bool(index)}\n{each}") for index, each in enumerate(self._results))
        stream.write(f"\n],\n{inert_json(json.dumps(rest))[1:]}]}}\n")

    def _rule(self, code: str) -> dict[str, Any]:
        text = self.rules.get(code) or _explained(code)
        return {
            "id": code,
            "shortDescription": _message(text.short, _MAX_DESCRIPTION),
            "fullDescription": _message(text.full, _MAX_DESCRIPTION),
            "help": _message(text.help),
        }

    def _location(self, position: Position) -> dict[str, Any]:
        region = {"startLine": position.line or 1}
        if position.line and position.column:
            region |= {"startColumn": position.column, "endColumn": position.column + position.length}
        return {"artifactLocation": {"uri": self._uri(position.file)}, "region": region}


def _explained(code: str) -> RuleText:
    from vapc.codes import REGISTRY  # Only a log with a diagnostic in it pays for the texts.

    if code not in REGISTRY:
        return RuleText(code, code, "The message of each result says what to change.")
    _, summary, advice, reason = REGISTRY[code]
    return RuleText(summary, f"{summary}. {reason}".strip(), f"{reason} {advice}".strip())


def write_sarif(diagnostics: Iterable[Diagnostic], stream: TextIO, has_failed: bool = False) -> None:
    """A diagnostic's code is its rule."""
    log = SarifLog()
    for diagnostic in diagnostics:
        log.add(diagnostic)
    log.write(stream, has_failed)


def _notification(diagnostic: Diagnostic) -> dict[str, Any]:
    text = f"{diagnostic.message}\nHint: {diagnostic.hint}" if diagnostic.hint else diagnostic.message
    return {"level": diagnostic.severity, "message": _message(text)}


def _message(text: str, limit: int | None = None) -> dict[str, str]:
    """Even in SARIF's plain text, `[text](target)` is a link and `{0}` a placeholder."""
    escaped = text.replace("{", "{{").replace("}", "}}")
    if "](" in text:
        escaped = escaped.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    if limit and len(escaped) > limit:
        escaped = escaped[: limit - len("...")].rstrip("{}\\") + "..."
    return {"text": escaped}


def _uri(file: str) -> str:
    if file == STANDARD_INPUT:
        return "stdin"
    path = repository_path(file)
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
