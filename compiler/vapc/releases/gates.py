"""The feature gates of each release, as feature_gates.txt has them."""

from __future__ import annotations

import os
from functools import cache
from typing import NamedTuple

TABLE = os.path.join(os.path.dirname(__file__), "feature_gates.txt")


class Gate(NamedTuple):
    """A gate on a stock server. One that has been removed is locked to the state that it last had."""

    is_on: bool
    is_locked: bool


STATES = {"on": Gate(True, False), "off": Gate(False, False), "on!": Gate(True, True), "off!": Gate(False, True)}
ABSENT = "-"


@cache
def _rows() -> dict[str, list[str]]:
    with open(TABLE, encoding="utf-8") as file:
        return {name: cells for name, *cells in (line.split() for line in file if not line.startswith("#"))}


def gate_names() -> list[str]:
    """Of all releases."""
    return list(_rows())[1:]


@cache
def stock_gate(name: str, release: str) -> Gate | None:
    """None if the gate came after `release`. Raises KeyError if no release has it."""
    cells = _rows()[name][: _rows()["gate"].index(release) + 1]
    if cells[-1] != ABSENT:
        return STATES[cells[-1]]
    return next((Gate(STATES[cell].is_on, True) for cell in reversed(cells) if cell != ABSENT), None)
