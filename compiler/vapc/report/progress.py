"""Tells how far a long run has come. A short run shows nothing."""

from __future__ import annotations

import os
import time
from typing import Self, TextIO

# Seconds before the first report, and between reports.
_ON_TERMINAL = (0.5, 0.1)
_IN_A_LOG = (5.0, 5.0)
_ERASE_LINE = "\r\x1b[K"


class Progress:
    """One line that is rewritten on a terminal, and a line now and then anywhere else."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._rewrites = stream.isatty() and os.environ.get("TERM") != "dumb"
        delay, self._interval = _ON_TERMINAL if self._rewrites else _IN_A_LOG
        self._due = time.monotonic() + delay
        self._is_shown = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def show(self, text: str) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + self._interval
        self.clear()
        self._is_shown = self._rewrites
        self._stream.write(text if self._rewrites else text + "\n")
        self._stream.flush()

    def clear(self) -> None:
        """Call this before anything else is written to the terminal."""
        if self._is_shown:
            self._stream.write(_ERASE_LINE)
            self._stream.flush()
            self._is_shown = False
