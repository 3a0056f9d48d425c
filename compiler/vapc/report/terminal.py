"""Colour, and text that is safe to show on a terminal."""

from __future__ import annotations

import os
import re
from typing import Literal, TextIO

Style = Literal["bold", "dim", "red", "green", "yellow", "cyan"]

_CODES: dict[Style, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
# Controls, line separators, the marks that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# CI runners obey `##[command]` and `##vso[command]` anywhere in a line of output, and `::command::` at its start.
_HASH_COMMAND = re.compile(r"(?<=#)#(?=(?:vso|teamcity)?\[)", re.IGNORECASE)
_COLON_COMMAND = re.compile(r"^(\s*):(?=:[A-Za-z].*::)")


def printable(text: str) -> str:
    """`text` on one line, with whatever a terminal or a CI runner would act on spelled out as an escape."""
    text = _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    if "##" in text:
        text = _HASH_COMMAND.sub(r"\\x23", text)
    return _COLON_COMMAND.sub(r"\1\\x3a", text) if "::" in text else text


def inert_json(text: str) -> str:
    """The same JSON, written so that a CI runner finds no command in it."""
    return _HASH_COMMAND.sub(r"\\u0023", text) if "##" in text else text


class Painter:
    """Colours text if it is going to a terminal and NO_COLOR is not set."""

    def __init__(self, stream: TextIO | None = None) -> None:
        on_terminal = stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"
        self.enabled = on_terminal and not os.environ.get("NO_COLOR")

    def __call__(self, text: str, style: Style) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.enabled else text
