"""The reports of `vapc replay`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TextIO

from vapc.checking.results import Result
from vapc.checking.totals import total
from vapc.replay.outcomes import ReplaySummary
from vapc.report.check import error_count, verdict_counts, write_failed_rules, write_json
from vapc.report.rows import count_of, write_rows, write_totals_table
from vapc.report.terminal import Painter, printable


def write_report(
    results: Iterable[Result],
    summary: ReplaySummary,
    total_by: str | None,
    exceptions: Iterable[str],
    format_name: str,
    stream: TextIO,
) -> None:
    if format_name == "json" and total_by:
        write_rows("totals", total(results, total_by, exceptions), summary.to_json, stream)
    elif format_name == "json":
        write_json(results, summary, stream)
    else:
        if total_by or not summary.has_policies:
            write_totals_table(total(results, total_by or "rule", exceptions), "writes", stream)
        else:
            write_failed_rules(results, stream)
        _write_summary(summary, stream)


def _write_summary(summary: ReplaySummary, stream: TextIO) -> None:
    paint = Painter(stream)
    for cause in summary.reasons():
        where = f"{count_of(cause['count'], 'write')} undecided" + f" ({cause['resource']})" * bool(cause["resource"])
        lines = [f"{where}: {cause['reason']}", f"  first at {cause['file']}:{cause['line']}"]
        remedies = [cause["level"] and f"it needs the audit level {cause['level']}", cause["hint"]]
        lines += [f"  {'; '.join(filter(None, remedies))}"] if any(remedies) else []
        stream.write("".join(f"{printable(line)}\n" for line in lines) + "\n")
    line = f"{count_of(summary.events, 'event')} read; "
    if summary.has_policies:
        line += f"{count_of(summary.objects, 'write')} decided: {verdict_counts(summary, paint)}"
    else:
        line += f"{count_of(summary.objects, 'request')} flagged by the cluster's Audit bindings"
    if summary.undecided:
        line += "; " + paint(f"{summary.undecided} undecided", "yellow")
    if summary.skipped:
        line += f"; {summary.skipped} refused by the server before any policy"
    stream.write(line + error_count(summary.errors, paint) + "\n")
