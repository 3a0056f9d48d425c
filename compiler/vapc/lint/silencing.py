"""The comment and the annotation with which an author accepts a finding."""

from __future__ import annotations

import re
import sys
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence

from vapc.diagnostics import Diagnostic
from vapc.source import Document

ANNOTATION = "vapc/lint-ignore"

# `#` starts a comment in YAML, and `//` in CEL.
_COMMENT = re.compile(r"(?:#|//)\s*vapc:\s*ignore\[([^\]]*)\]")
_EXPRESSION_KEY = re.compile(r"[ -]*(expression|messageExpression|valueExpression|cel):")


def silenced(findings: Iterable[Diagnostic], documents: Sequence[Document]) -> Iterator[Diagnostic]:
    by_start = {(document.file, document.line): document for document in documents}
    starts = sorted(by_start)
    for finding in findings:
        before = bisect(starts, finding.position[:2]) if finding.position else 0
        if before and _is_silenced(finding, by_start[starts[before - 1]]):
            yield finding


def _start_of_expression(line: int, document: Document) -> int:
    """The line of the key whose CEL goes on to `line`, or else `line` itself."""
    least = sys.maxsize
    for number in range(line, document.line - 1, -1):
        text = document.line_text(number)
        if key := _EXPRESSION_KEY.match(text):
            return number if key.start(1) < least else line
        least = min(least, len(text) - len(text.lstrip())) if text.strip() else least
    return line


def _is_silenced(finding: Diagnostic, document: Document) -> bool:
    metadata = document.value.get("metadata")
    annotations = metadata.get("annotations") if isinstance(metadata, dict) else None
    lists = [str(annotations.get(ANNOTATION))] if isinstance(annotations, dict) else []
    if finding.position and finding.position.line:
        for line in (finding.position.line, _start_of_expression(finding.position.line, document)):
            above = document.line_text(line - 1).lstrip()
            lists += _COMMENT.findall(document.line_text(line))
            lists += _COMMENT.findall(above) if above.startswith(("#", "//")) else []
    return any(finding.code == code.strip() for codes in lists for code in codes.split(","))
