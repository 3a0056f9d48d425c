"""What the reports of many rows share: JSON that is written as the rows come, and plain tables."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TextIO

from vapc.report.terminal import Painter, inert_json, printable


def write_rows(name: str, rows: Iterable[object], summary: Callable[[], dict[str, Any]], stream: TextIO) -> None:
    """JSON with one row on each line. `summary` is called after the last."""
    encode = json.JSONEncoder(check_circular=False).encode
    stream.write(f'{{"{name}": [')
    separator = "\n"
    for row in rows:
        stream.write(separator + inert_json(encode(row)))
        separator = ",\n"
    stream.write(f'\n],\n"summary": {inert_json(encode(summary()))}}}\n')


def write_totals_table(totals: Sequence[dict[str, Any]], noun: str, stream: TextIO) -> None:
    """`noun` says what was counted. A blank line follows the table, and numbers stand to the right."""
    if not totals:
        return
    has_baseline = any(row.get("accepted") for row in totals)
    names = [name for name in totals[0] if name != "accepted" or has_baseline]
    headings = [{"objects": noun, "unused": ""}.get(name, name).upper() for name in names]
    rows = [[_cell(name, row[name]) for name in names] for row in totals]
    table = [headings, *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    pads = [str.rjust if isinstance(cell, int) else str.ljust for cell in rows[0]]
    head, *lines = (
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip()
        for row in table
    )
    stream.write("\n".join([Painter(stream)(head, "bold"), *lines]) + "\n\n")


def _cell(name: str, value: str | int) -> str | int:
    if isinstance(value, bool):
        return name if value else ""
    return "(cluster-scoped)" if (name, value) == ("namespace", "") else value


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
