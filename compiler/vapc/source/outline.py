"""Where each key and value of a fragment is. It is worked out only when something has to be pointed at."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from vapc.source.fragment import Fragment
from vapc.source.scalars import json_key

_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[][{}]|[^][{}\s,:]+')
_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+)*")
_QUOTED_CHARACTER = {
    "'": re.compile(r"''|\S"),
    # The group takes the escapes that stand for white space or for nothing.
    '"': re.compile(r"(\\[\snrtvfNLP_])|\\u[dD][89abAB]..\\u....|\\x..|\\u....|\\U.{8}|\\.|\S"),
}
_CHARACTER = re.compile(r"\S")


class Node:
    """The span of a value, and its parts by key or index. An alias is the very node that it refers to."""

    __slots__ = ("children", "end", "keys", "replaced", "start")

    def __init__(self, start: int, end: int) -> None:
        self.start = start
        self.end = end
        self.children: dict[str | int, Node] = {}
        self.keys: dict[str | int, Node] = {}
        self.replaced: list[ReplacedKey] = []


class ReplacedKey(NamedTuple):
    name: str
    lost: Node
    winner: Node
    by_merge: bool


@lru_cache(maxsize=8)
def outline(fragment: Fragment) -> Node:
    """The outline of a fragment that has been parsed without error."""
    if fragment.is_json:
        tokens = _JSON_TOKEN.finditer(fragment.text)
        return _json_node(next(tokens), tokens)
    return _YamlOutliner(fragment.text).document()


def _json_node(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    node = Node(*token.span())
    if token[0] == "[":
        while (item := next(tokens))[0] != "]":
            node.children[len(node.children)] = _json_node(item, tokens)
    elif token[0] == "{":
        while (key := next(tokens))[0] != "}":
            name, key_node = json.loads(key[0]), Node(*key.span())
            if name in node.keys:
                node.replaced.append(ReplacedKey(name, node.keys[name], key_node, by_merge=False))
            node.keys[name], node.children[name] = key_node, _json_node(next(tokens), tokens)
    return node


class _YamlOutliner:
    def __init__(self, text: str) -> None:
        import yaml

        from vapc.source import yaml_events

        self._yaml, self._rules = yaml, yaml_events
        self._next = yaml_events.event_source(text)
        self._anchors: dict[str | None, tuple[Node, Any]] = {}

    def document(self) -> Node:
        self._next()
        is_empty = isinstance(self._next(), self._yaml.StreamEndEvent)
        return Node(0, 0) if is_empty else self._node(self._next())

    def _node(self, event: Any) -> Node:
        if isinstance(event, self._yaml.AliasEvent):
            return self._anchors[event.anchor][0]
        node = Node(event.start_mark.index, event.end_mark.index)
        if isinstance(event, self._yaml.MappingStartEvent):
            self._fill_mapping(node)
        elif isinstance(event, self._yaml.SequenceStartEvent):
            while not isinstance(item := self._next(), self._yaml.SequenceEndEvent):
                node.children[len(node.children)] = self._node(item)
        if event.anchor:
            self._anchors[event.anchor] = node, event
        return node

    def _fill_mapping(self, node: Node) -> None:
        written: dict[str | int, Node] = {}
        while not isinstance(event := self._next(), self._yaml.MappingEndEvent):
            key = self._node(event)
            if self._rules.is_merge_key(event):
                self._merge(node, key, written)
                continue
            scalar = self._anchors[event.anchor][1] if isinstance(event, self._yaml.AliasEvent) else event
            name = json_key(self._rules.resolve_scalar(scalar))
            if name in written:
                node.replaced.append(ReplacedKey(name, written[name], key, by_merge=False))
            written[name] = node.keys[name] = key
            node.children[name] = self._node(self._next())

    def _merge(self, node: Node, merge_key: Node, written: dict[str | int, Node]) -> None:
        event = self._next()
        merged = self._node(event)
        is_list = isinstance(event, self._yaml.SequenceStartEvent)
        for source in reversed(merged.children.values()) if is_list else [merged]:
            for name in [name for name in source.keys if name in written]:
                node.replaced.append(ReplacedKey(str(name), written.pop(name), merge_key, by_merge=True))
            node.keys.update(source.keys)
            node.children.update(source.children)
            node.replaced += source.replaced if len(node.replaced) < len(node.keys) else []


@lru_cache(maxsize=2)  # One long expression can have a finding on every line.
def _character_spans(pattern: re.Pattern[str], text: str, start: int, end: int) -> list[tuple[int, int]]:
    return [found.span() for found in pattern.finditer(text, start, end) if not found.lastindex]


def span_in_string(text: str, node: Node, value: str, offset: int, length: int) -> tuple[int, int]:
    """Where `value[offset : offset + length]` was written.

    Folding, indenting and quoting change only white space and escapes, so the other characters pair off in order.
    """
    properties = _ANCHOR_AND_TAG.match(text, node.start, node.end)
    start, end = properties.end() if properties else node.start, node.end
    style = text[start : start + 1]
    if style in ("|", ">"):
        start = text.find("\n", start) + 1
    elif style in _QUOTED_CHARACTER:
        start, end = start + 1, end - 1
    written = _character_spans(_QUOTED_CHARACTER.get(style, _CHARACTER), text, start, end)
    if not written:
        return node.start, node.end
    first = bisect_left(_character_spans(_CHARACTER, value, 0, len(value)), (offset, 0))
    if first >= len(written):
        return written[-1][1], written[-1][1] + 1
    count = max(len(_CHARACTER.findall(value, offset, offset + length)), 1)
    return written[first][0], written[min(first + count, len(written)) - 1][1]
