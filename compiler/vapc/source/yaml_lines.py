"""A quick reader for the everyday part of YAML, in which each line can be understood alone.

Manifests repeat most of their lines, so each line is worked out once. The reader reports no errors: at anything
unusual it gives up, and `yaml_events` reads the fragment. A property test holds the two to the same values.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from operator import length_hint
from typing import Any, NamedTuple

from vapc.source.limits import MAX_DOCUMENT_VALUES
from vapc.source.scalars import Scalar, ScalarError, json_key, json_value, resolve_plain

_QUOTED = r""""(?:[^"\\]++|\\["\\nt])*"|'(?:[^']++|'')*'"""
_PLAIN_KEY = r"(?:[\w$]|\.(?!\.))(?:[^ :]++|:(?=[^ ]))*"
_PLAIN_VALUE = r"""(?:[^-?:,\[\]{}#&*!|>'"%@` ]|-(?=[^ ]))(?:[^ :]++|:(?=[^ ])| ++(?=[^ #]))*"""
_PLAIN_IN_FLOW = r"(?:[\w./$]|-\w)(?:[\w./=@+-]|:(?=[\w/])| +(?=\w))*"
_LINE = re.compile(
    r"( *+)(- ++)?"  # The indentation, and a dash.
    rf"(?:({_PLAIN_KEY}|{_QUOTED}):(?: ++|$))?"
    rf"(?:({_PLAIN_VALUE}|{_QUOTED})|([|>]-?|[\[{{].*))?"  # A scalar, or else a block's header or a flow collection.
    r" *+(?:(?<![^ ])#.*)?"
)
_SIMPLE_WORD = re.compile(r"\w[\w./:-]*+(?<!:)", re.ASCII)
# Punctuation, a scalar, or anything else.
_FLOW_TOKEN = re.compile(rf" *+(?:([][{{}},]|: )|({_PLAIN_IN_FLOW}|{_QUOTED})|(.))")
# With these, nothing here comes near the limit on depth, nor YAML's on the length of a key.
_MAX_COLUMN = 160
_MAX_FLOW_DEPTH = 32
_MAX_KEY_LENGTH = 500
_MAX_KNOWN_LINES = 20_000
_MAX_KNOWN_LENGTH = 200


class UnusualYamlError(Exception):
    """The text is left to the full parser."""


class _Deferred(NamedTuple):
    """A value that is made anew each time: a flow collection, or a block scalar of which this is the header."""

    text: str


# The level of the line's dash and of its key (0 for none), the key, the value, and whether nothing follows the key.
# A list may stand in the same column as its mapping, so the level of column c is 2c + 2, and one more for a dash.
_Line = tuple[int, int, str, Any, bool]

_BLANK: _Line = (0, 0, "", None, False)
_known_lines: dict[str, _Line] = {}
# A line that is new often differs from a known one only in the word after its key.
_known_starts: dict[str, tuple[int, int, str]] = {}


def parse_lines(text: str) -> dict[str, Any] | None:
    """The mapping that `text` holds, or None if it holds nothing. Raises UnusualYamlError."""
    if len(text) > MAX_DOCUMENT_VALUES or not text.endswith("\n"):
        raise UnusualYamlError
    if len(_known_lines) + len(_known_starts) > _MAX_KNOWN_LINES:
        _known_lines.clear()
        _known_starts.clear()
    lines = text[:-1].split("\n")
    unread = iter(lines)
    known = _known_lines.get
    root: dict[str, Any] = {}
    # The innermost open collection and its level, the others, and the key under which the next one would go.
    node: Any = root
    level = 0
    outer: list[tuple[Any, int]] = []
    last_key, is_open = "root", True
    for line in unread:
        dash_level, key_level, key, value, opens = known(line) or _read_line(line)
        if dash_level:
            if is_open and dash_level > level:
                outer.append((node, level))
                node[last_key] = node = []
                level = dash_level
            else:
                while level > dash_level:
                    node, level = outer.pop()
                if level != dash_level:
                    raise UnusualYamlError
            if not key_level:
                node.append(_make(value, level, lines, unread) if type(value) is _Deferred else value)
                is_open = False
                continue
            outer.append((node, level))
            node.append(node := {})
            level = key_level
        elif key_level > level:
            if not is_open:
                raise UnusualYamlError
            outer.append((node, level))
            node[last_key] = node = {}
            level = key_level
        elif not key_level:
            continue
        else:
            while level > key_level:
                node, level = outer.pop()
            if level != key_level or key in node:
                raise UnusualYamlError
        node[key] = _make(value, level, lines, unread) if type(value) is _Deferred else value
        last_key, is_open = key, opens
    if type(root.get("root")) is list:
        raise UnusualYamlError
    return root.get("root")


def _read_line(line: str) -> _Line:
    start, _, word = line.partition(": ")
    if word and start in _known_starts and _SIMPLE_WORD.fullmatch(word):
        dash_level, key_level, key = _known_starts[start]
        parts = dash_level, key_level, key, _value(word), False
    else:
        parts = _take_apart(line)
        if parts[1] and _SIMPLE_WORD.fullmatch(start.lstrip(" -")):
            _known_starts[start] = parts[:3]
    if len(line) <= _MAX_KNOWN_LENGTH:
        _known_lines[line] = parts
    return parts


def _take_apart(line: str) -> _Line:
    found = _LINE.fullmatch(line) if line.isprintable() else None
    if not found:
        raise UnusualYamlError
    indent, dash, key, scalar, deferred = found.groups("")
    column = len(indent) + len(dash)
    if key or (dash and (scalar or deferred)):
        if column > _MAX_COLUMN:
            raise UnusualYamlError
        return (
            2 * len(indent) + 3 if dash else 0,
            2 * column + 2 if key else 0,
            key and _key(key),
            _Deferred(deferred) if deferred else _value(scalar),
            not scalar and not deferred,
        )
    if dash or scalar or deferred:
        raise UnusualYamlError
    return _BLANK


def _resolve(text: str) -> Scalar:
    if text[:1] not in ("'", '"'):
        return resolve_plain(text)
    if text[0] == "'":
        return text[1:-1].replace("''", "'")
    return json.loads(text) if "\\" in text else text[1:-1]


@lru_cache(maxsize=1024)
def _key(text: str) -> str:
    if len(text) > _MAX_KEY_LENGTH:
        raise UnusualYamlError
    try:
        return json_key(_resolve(text))
    except ScalarError:
        raise UnusualYamlError from None


def _value(text: str) -> Scalar:
    if type(value := _resolve(text)) is str:
        return value
    try:
        return json_value(value)
    except ScalarError:
        raise UnusualYamlError from None


def _make(deferred: _Deferred, level: int, lines: list[str], unread: Iterator[str]) -> Any:
    if deferred.text[0] in "|>":
        return _block_scalar(deferred.text, level // 2 - 1, lines, unread)
    if deferred.text == "{}":
        return {}
    tokens = _FLOW_TOKEN.finditer(deferred.text)
    try:
        value = _flow(next(tokens), tokens, 0)
    except StopIteration:
        raise UnusualYamlError from None
    if (rest := next(tokens, None)) and not re.fullmatch(r" +(#.*)?", deferred.text[rest.start() :]):
        raise UnusualYamlError
    return value


def _flow(token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> Any:
    if token[2]:
        return _value(token[2])
    if token[1] not in ("[", "{") or depth > _MAX_FLOW_DEPTH:
        raise UnusualYamlError
    collection: Any
    collection, closer = ([], "]") if token[1] == "[" else ({}, "}")
    while (token := next(tokens))[1] != closer:
        if closer == "]":
            collection.append(_flow(token, tokens, depth + 1))
        elif token[2] and (key := _key(token[2])) not in collection and next(tokens)[0] == ": ":
            collection[key] = _flow(next(tokens), tokens, depth + 1)
        else:
            raise UnusualYamlError
        if (after := next(tokens)[1]) == closer:
            break
        if after != ",":
            raise UnusualYamlError
    return collection


def _block_scalar(header: str, parent_column: int, lines: list[str], unread: Iterator[str]) -> str:
    start = end = len(lines) - length_hint(unread)
    first = lines[start] if start < len(lines) else ""
    column = len(first) - len(first.lstrip(" "))
    if column <= parent_column or column == len(first):
        raise UnusualYamlError
    margin = " " * column
    while end < len(lines) and (lines[end].startswith(margin) or not lines[end].strip(" ")):
        end += 1
    content = [line[column:] for line in islice(unread, end - start)]
    if not "".join(content).isprintable():
        raise UnusualYamlError
    text = "\n".join(content).rstrip("\n")
    if header[0] == ">":
        if "\n\n" in text or "\n " in text:
            raise UnusualYamlError
        text = text.replace("\n", " ")
    return text if header.endswith("-") else text + "\n"
