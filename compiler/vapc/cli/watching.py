"""What check and diff do with findings on their way to a report."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Protocol, TypeVar

from vapc.diagnostics import Diagnostic
from vapc.report.diagnostics import print_diagnostics
from vapc.report.progress import Progress
from vapc.source.objects import Skipped

T = TypeVar("T")
Counted = TypeVar("Counted", contravariant=True)


class Counts(Protocol[Counted]):
    objects: int
    errors: int

    def count(self, finding: Counted | Diagnostic | Skipped) -> None: ...


def watch(
    batches: Iterable[Sequence[T | Diagnostic | Skipped]],
    total: int,
    summary: Counts[T],
    progress: Progress,
    paths: Sequence[str],
) -> Iterator[T | Diagnostic]:
    """Pass findings on, while counting them and showing diagnostics and progress on standard error."""
    said: set[str] = set()
    for done, findings in enumerate(chain(batches, _if_empty(summary, paths))):
        progress.clear()
        for finding in findings:
            if isinstance(finding, Diagnostic):
                # Many objects can bring up one note about their kind, or one error in a policy or the cluster.
                identity = finding.message if finding.severity == "note" else str(finding)
                if identity in said:
                    continue
                if finding.severity != "warning":
                    said.add(identity)
                print_diagnostics([finding])
            summary.count(finding)
            if not isinstance(finding, Skipped):
                yield finding
        sys.stdout.flush()
        if 0 < done < total:
            progress.show(f"checked {summary.objects:,} objects ({done / total:.0%})")


def _if_empty(summary: Counts[T], paths: Sequence[str]) -> Iterator[list[Diagnostic]]:
    """To be read last. The error is part of the report, which would otherwise be that of a clean run."""
    if not summary.objects and not summary.errors:
        hint = "a folder is searched for .yaml, .yml and .json files; - is standard input"
        yield [Diagnostic("no-objects", f"no Kubernetes object in {', '.join(paths)}", hint=hint)]
