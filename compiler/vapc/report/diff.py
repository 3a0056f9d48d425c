"""The reports of `vapc diff`. `summary` is complete once the changes end."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any, TextIO

from vapc.checking.changes import ChangeSummary, Comparison
from vapc.checking.results import rule_id
from vapc.report import markdown
from vapc.report.check import error_count, strongest_action, violation_line
from vapc.report.rows import count_of, write_rows
from vapc.report.terminal import Painter, printable

# GitHub refuses a comment of more than 65,536 characters.
_MAX_TABLE_CHARACTERS = 60_000
_WORDS = {"+": "now fails", "-": "no longer fails", "~": "still fails"}


def _write_text(changes: Iterable[Comparison], summary: ChangeSummary, stream: TextIO) -> None:
    paint = Painter(stream)
    for change in changes:
        heading = f"{change.after.file}:{change.after.line}: {change.after.title}: {_outcome(change)}"
        lines = (f"  {sign} {violation_line(violation, paint)}\n" for sign, violation in _violations(change))
        stream.write(paint(printable(heading), "bold") + "\n" + "".join(lines))
    stream.write("\n" * bool(summary.changed) + _summary_line(summary, paint) + "\n")


def _write_json(changes: Iterable[Comparison], summary: ChangeSummary, stream: TextIO) -> None:
    write_rows("changes", (each.to_json() for each in changes), summary.to_json, stream)


def _write_markdown(changes: Iterable[Comparison], summary: ChangeSummary, stream: TextIO) -> None:
    """What is newly denied comes first, so that it is the last to be left out."""
    ordered = sorted(changes, key=lambda each: (not each.is_newly_denied, not each.is_newly_allowed))
    stream.write(f"### Effect of the policy change\n\n{_summary_line(summary, Painter())}.\n")
    rows = markdown.table_rows(map(_cells, ordered))
    shown = [row for row, size in zip(rows, accumulate(map(len, rows)), strict=True) if size <= _MAX_TABLE_CHARACTERS]
    if shown:
        stream.write("\n" + markdown.table_head("Object", "File", "Outcome", "Rules") + "".join(shown))
    if left_out := len(rows) - len(shown):
        stream.write(f"\n{count_of(left_out, 'more object')} did not fit. `vapc diff` as text lists all.\n")


def _cells(change: Comparison) -> list[str]:
    result, outcome = change.after, _outcome(change)
    rules = (
        f"{_WORDS[sign]} ({strongest_action(each).lower()}) {markdown.text(rule_id(each) + ': ' + each['message'])}"
        for sign, each in _violations(change)
    )
    place = markdown.text(f"{result.file}:{result.line}")
    return [
        markdown.text(result.title),
        place,
        f"**{outcome}**" if change.is_newly_denied else outcome,
        "<br>".join(rules),
    ]


def _violations(change: Comparison) -> Iterator[tuple[str, dict[str, Any]]]:
    for sign, violations in (("+", change.added), ("~", change.changed), ("-", change.removed)):
        yield from ((sign, each) for each in violations)


def _outcome(change: Comparison) -> str:
    age = "newly" if change.is_newly_denied or change.is_newly_allowed else "still"
    return f"{age} {'denied' if change.after.is_denied else 'allowed'}"


def _summary_line(summary: ChangeSummary, paint: Painter) -> str:
    denied = f"{summary.newly_denied} newly denied"
    parts = [paint(denied, "red") if summary.newly_denied else denied, f"{summary.newly_allowed} newly allowed"]
    if others := summary.changed - summary.newly_denied - summary.newly_allowed:
        parts.append(f"{others} with other failed rules")
    parts.append(f"{summary.objects - summary.changed} unchanged")
    return f"{count_of(summary.objects, 'object')} compared: {', '.join(parts)}{error_count(summary.errors, paint)}"


REPORTS: dict[str, Callable[[Iterable[Comparison], ChangeSummary, TextIO], None]] = {
    "text": _write_text,
    "json": _write_json,
    "markdown": _write_markdown,
}
