"""Text that stays text in Markdown, as GitHub and GitLab render it."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

from vapc.report.terminal import printable

# An underscore inside a word is no emphasis. The last three would start a link.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
# A code host turns these into mentions, links to issues and emoji after rendering, but not inside <code>.
_ACTED_ON = re.compile(r"@\w|[#!]\d|:[\w+-]+:")
_STARTS_A_BLOCK = re.compile(r"^(\d*)([-+#=]|(?<=\d)[.)])(?= |$|[-#=])")


def text(plain: str) -> str:
    """On one line, and safe in a table's cell."""
    return _STARTS_A_BLOCK.sub(r"\1\\\2", " ".join(map(_word, printable(plain).strip().split(" "))))


def _word(word: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", html.escape(word, quote=False))
    # The comment keeps an address in two pieces, so that it does not become a link.
    return f"<code>{re.sub(r'(?<=.)@', '<!---->@', escaped)}</code>" if _ACTED_ON.search(word) else escaped


def code(plain: str) -> str:
    """Not for a table's cell, which a `|` would end."""
    plain = printable(plain)
    fence = "`" * (1 + max(map(len, re.findall("`+", plain)), default=0))
    return f"{fence} {plain} {fence}" if "`" in plain else f"{fence}{plain}{fence}"


def table_rows(rows: Iterable[Sequence[str]]) -> list[str]:
    return [f"| {' | '.join(cells)} |\n" for cells in rows]


def table_head(*headings: str) -> str:
    return "".join(table_rows([headings, ["---"] * len(headings)]))
