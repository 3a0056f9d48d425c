"""The line of each item of a List. A report needs them all, and a whole outline costs more than the check itself."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from vapc.source.fragment import Fragment

# Up to the first dash of a block sequence under a top-level `items`. The group is its indentation.
ITEMS_KEY = r"(?m)^items:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*( *)-[ \n]"


def item_lines(fragment: Fragment, count: int) -> list[int] | None:
    """The lines of the `count` items, or None unless the List is laid out in the usual way."""
    lines, line, counted = [], fragment.line, 0
    for start in (_json_starts if fragment.is_json else _yaml_starts)(fragment.text):
        line += fragment.text.count("\n", counted, start)
        counted = start
        lines.append(line)
    return lines if len(lines) == count else None


def _yaml_starts(text: str) -> Iterator[int]:
    if key := re.search(ITEMS_KEY, text):
        for dash in re.compile(rf"\n{key[1]}- +\w").finditer(text, key.start()):
            yield dash.end()


def _json_starts(text: str) -> Iterator[int]:
    decode, comma = json.JSONDecoder(parse_int=len).raw_decode, re.compile(r"\s*,\s*")
    before = re.search(r'"items"\s*:\s*\[\s*(?=\{)', text)
    while before:
        yield before.end()
        before = comma.match(text, decode(text, before.end())[1])
