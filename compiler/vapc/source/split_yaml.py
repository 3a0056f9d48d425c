"""Cuts YAML into fragments at `---` lines, as kubectl does before it parses anything, and long Lists at each item."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter

from vapc.diagnostics import InputError, Position
from vapc.source import limits
from vapc.source.fragment import Fragment
from vapc.source.item_lines import ITEMS_KEY
from vapc.source.long_lists import LONG_DOCUMENT, Items

_ANCHOR = r"&(?<![^\s\[{,]&)([\w-]+)"
_ALIAS = r"\*(?<![^\s\[{,]\*)([\w-]+)"


def split_yaml(blocks: Iterator[str], file: str, line: int, split_lists: bool) -> Iterator[Fragment]:
    for first_line, group in groupby(_document_parts(blocks, file, line), itemgetter(0)):
        parts = map(itemgetter(1), group)
        start = Fragment(file, _gather(parts, LONG_DOCUMENT).removeprefix("\ufeff"), first_line)
        if len(start.text) < LONG_DOCUMENT:
            yield start
        elif split_lists and (items_key := re.search(ITEMS_KEY, start.text)):
            yield from _split_list(start, items_key, parts)
        else:
            yield _whole(start, parts)


def _gather(parts: Iterator[str], enough: int) -> str:
    """Join parts until they end or there is more than enough."""
    taken, size = [], 0
    while size <= enough and (part := next(parts, None)) is not None:
        taken.append(part)
        size += len(part)
    return "".join(taken)


def _whole(start: Fragment, parts: Iterator[str], detail: str = "") -> Fragment:
    text = _gather(chain([start.text], parts), limits.MAX_DOCUMENT_CHARACTERS)
    if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
        raise limits.too_long(Position(start.file, start.line), detail)
    return start._replace(text=text)


def _document_parts(blocks: Iterator[str], file: str, line: int) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with the first line of the document that it belongs to."""
    first_line, unfinished = line, ""
    for block in chain(blocks, [None]):
        if block is None:
            text = unfinished and unfinished + "\n"
        else:
            finished, newline, rest = block.rpartition("\n")
            text, unfinished = (unfinished + finished + newline, rest) if newline else ("", unfinished + rest)
            if len(unfinished) > limits.MAX_DOCUMENT_CHARACTERS:
                raise limits.too_long(Position(file, first_line))
        index = 0
        while index < len(text):
            if text.startswith("---", index):
                end = text.index("\n", index) + 1
                if text[index + 3 : end].strip()[:1] not in ("", "#"):
                    raise _bad_separator(Fragment(file, text[index:end], line))
                line = first_line = line + 1
            else:
                end = text.find("\n---", index) + 1 or len(text)
                yield first_line, text[index:end]
                line += text.count("\n", index, end)
            index = end


def _bad_separator(line: Fragment) -> InputError:
    hint = "end lines with LF or CRLF" if "\r" in line.text else "write `---` on a line of its own"
    return line.error("syntax", "kubectl allows only a comment after `---`", 3, hint)


def _split_list(start: Fragment, items_key: re.Match[str], parts: Iterator[str]) -> Iterator[Fragment]:
    indent = items_key[1]
    head = start._replace(text=start.text[: items_key.start(1)])
    tail = Fragment(start.file, "")
    anchors = set(re.findall(_ANCHOR, head.text))
    shares_anchors = False
    line = head.line_at(len(head.text))
    with Items() as items:
        for text, is_item in _items(chain([start.text[items_key.start(1) :]], parts), indent):
            if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
                raise limits.too_long(Position(start.file, line))
            if anchors and not anchors.isdisjoint(re.findall(_ALIAS, text)):
                shares_anchors = True
            if "&" in text:
                anchors.update(re.findall(_ANCHOR, text))
            if is_item:
                # Without its dash, an item is a document with every value in the same place.
                items.add((f"{indent} {text[len(indent) + 1 :]}", line, 1))
            elif text.startswith(" "):
                raise Fragment(start.file, text, line).error("syntax", "expected the `-` of the List's next item", 0)
            else:
                tail = _whole(Fragment(start.file, text, line), parts)
            line += text.count("\n")
        if shares_anchors:
            texts = (f"{indent}-{text[len(indent) + 1 :]}" for text, _, _ in items.each())
            yield _whole(head, chain(texts, [tail.text]), ", and aliases between its items keep it in one piece")
        else:
            yield from items.fragments(head._replace(text=head.text + tail.text))


def _items(parts: Iterator[str], indent: str) -> Iterator[tuple[str, bool]]:
    """The text of each item of a block sequence, and last whatever has been read of the lines after it."""
    boundary = re.compile(rf"\n(?= {{0,{len(indent)}}}[^ \t\n#])")
    text = ""
    for part in parts:
        index, searched = 0, max(len(text) - 1, 0)
        text += part
        for found in boundary.finditer(text, searched):
            yield text[index : found.end()], True
            index = found.end()
            if not text.startswith((f"{indent}- ", f"{indent}-\n"), index):
                yield text[index:], False
                return
        text = text[index:]
        if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
            break
    yield text, True
