"""The comment and the annotation with which an author accepts a finding."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence

from vapc.diagnostics import Diagnostic
from vapc.lint.codes import DESCRIPTIONS
from vapc.source import Document

ANNOTATION = "vapc/lint-ignore"

# `#` starts a comment in YAML, and `//` in CEL.
_COMMENT = re.compile(r"(?:#|//)\s*vapc:\s*ignore\[([^\]]*)\]")


def unsilenced(findings: Iterable[Diagnostic], documents: Sequence[Document]) -> Iterator[Diagnostic]:
    """Only the linter's own checks can be silenced, never a refusal by the server or the compiler."""
    by_start = {(document.file, document.line): document for document in documents}
    starts = sorted(by_start)
    for finding in findings:
        before = bisect(starts, finding.position[:2]) if finding.position and finding.code in DESCRIPTIONS else 0
        if not (before and _is_silenced(finding, by_start[starts[before - 1]])):
            yield finding


def _is_silenced(finding: Diagnostic, document: Document) -> bool:
    metadata = document.value.get("metadata")
    annotations = metadata.get("annotations") if isinstance(metadata, dict) else None
    lists = [str(annotations.get(ANNOTATION))] if isinstance(annotations, dict) else []
    if finding.position and finding.position.line:
        lists += _COMMENT.findall(document.line_text(finding.position.line))
        above = document.line_text(finding.position.line - 1).lstrip()
        lists += _COMMENT.findall(above) if above.startswith(("#", "//")) else []
    return any(finding.code == code.strip() for codes in lists for code in codes.split(","))
