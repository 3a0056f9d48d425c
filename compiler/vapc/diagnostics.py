"""Problems as data. `vapc.report` renders them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]


class Position(NamedTuple):
    """A span on one line of a file. Lines and columns count from 1; 0 is unknown."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 1
    line_text: str | None = None

    def __str__(self) -> str:
        return ":".join([self.file, *(str(number) for number in (self.line, self.column) if number)])


class Diagnostic(NamedTuple):
    """One problem. `code` is stable, and `hint` is something that the user can type or do."""

    code: str
    message: str
    position: Position | None = None
    hint: str | None = None
    severity: Severity = "error"

    def __str__(self) -> str:
        where = f"{self.position}: " if self.position else ""
        return f"{where}{self.severity}[{self.code}]: {self.message}"


class InputError(Exception):
    """Input that cannot be used. A command prints each diagnostic and exits with 2."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The candidate that `word` is most likely a misspelling of. At a `cutoff` of 1, only the case may differ."""
    from difflib import get_close_matches  # Only runs that find a mistake pay for the import.

    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    matches = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches and not _are_opposites(word.lower(), matches[0]) else None


def _are_opposites(one: str, other: str) -> bool:
    """`notEquals` is spelt much like `equals`, but to follow that hint would invert the rule."""
    swaps = (("not", ""), ("non", ""), ("un", ""), ("im", ""), ("dis", ""), ("ex", "in"), ("max", "min"))
    return one != other and any(one.replace(*swap, 1) == other or other.replace(*swap, 1) == one for swap in swaps)


def did_you_mean(word: str, candidates: Iterable[str]) -> str | None:
    """A hint that names the nearest candidate, if one is near."""
    match = nearest(word, candidates)
    return f'did you mean "{match}"?' if match else None
