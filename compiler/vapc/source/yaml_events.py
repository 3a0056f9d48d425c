"""The value of any YAML fragment, built from libyaml's events by kubectl's rules."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import yaml
from yaml import AliasEvent, DocumentStartEvent, MappingStartEvent, ScalarEvent, SequenceStartEvent, StreamEndEvent
from yaml.reader import ReaderError

from vapc.diagnostics import InputError, Position
from vapc.source import limits
from vapc.source.fragment import Fragment
from vapc.source.scalars import Scalar, ScalarError, json_key, json_value, resolve_plain, resolve_tagged

# An event of PyYAML's. Its classes share no useful type.
Event = Any

_MERGE_TAG = "tag:yaml.org,2002:merge"
_MARK, _COLON, _BACKSLASH = "\U0010fffb", "\U0010fffc", "\U0010fffd"
_MASKED_COLON = r""":(?<=[^\s"'\]}\[{,]:)(?=[,\]}])"""
_ENDS = (yaml.MappingEndEvent, yaml.SequenceEndEvent)
_QUOTE_HINT = "if it is text, put it in quotes"
_DROPPED = "kubectl would ignore everything from here to the next `---` line without saying so"
_DROPPED_HINT = "start each document with a `---` line, and end lines with LF or CRLF"


def parse_yaml(fragment: Fragment) -> tuple[Any, bool]:
    """The fragment's value, and whether one key may have replaced another."""
    builder = _Builder(fragment)
    with _syntax_errors(fragment):
        value = builder.document()
    if builder.has_aliases:
        limits.check_shape(value, Position(fragment.file, fragment.line), " once its aliases are expanded")
    return value, builder.replaced_a_key


def event_source(text: str) -> Callable[[], Event]:
    """A function that gives the next event of `text`.

    kubectl takes three things for text that libyaml does not: `\\'` in double quotes, a colon at the end of a word in
    a flow collection, and a byte order mark at the start of a line. Stand-ins take those characters past libyaml.
    """
    masked = re.sub(_MASKED_COLON, _COLON, text).replace("\ufeff", _MARK)
    if "\\'" in text:
        masked = re.sub(r"\\[\\']", lambda escape: escape[0].replace("\\'", _BACKSLASH + "'"), masked)
    if masked == text or any(stand_in in text for stand_in in (_COLON, _BACKSLASH, _MARK)):
        return yaml.CBaseLoader(text).get_event
    next_masked = yaml.CBaseLoader(masked).get_event

    def next_event() -> Event:
        if type(event := next_masked()) is ScalarEvent:
            unmasked = event.value.replace(_COLON, ":").replace(_MARK, "\ufeff")
            event.value = unmasked.replace(_BACKSLASH, "" if event.style == '"' else "\\")
        return event

    return next_event


def resolve_scalar(event: Event) -> Scalar:
    if event.tag:
        return resolve_tagged(event.value, event.tag)
    return event.value if event.style else resolve_plain(event.value)


def is_merge_key(event: Event) -> bool:
    return type(event) is ScalarEvent and event.value == "<<" and (event.implicit[0] or event.tag == _MERGE_TAG)


@lru_cache(maxsize=1024)
def _is_text_key(text: str) -> bool:
    """Whether the key stands for itself, with quotes or without."""
    return text.isidentifier() and resolve_plain(text) == text


class _Builder:
    def __init__(self, fragment: Fragment) -> None:
        self._fragment = fragment
        self._next = event_source(fragment.text)
        self._anchors: dict[str, Any] = {}
        self._values_left = limits.MAX_DOCUMENT_VALUES
        self._in_flow = False
        self.has_aliases = False
        self.replaced_a_key = False

    def document(self) -> Any:
        self._next()
        if type(self._next()) is StreamEndEvent:
            return None
        value = self._value(self._next(), 0)
        self._refuse_more_documents(self._next())
        return value

    def _refuse_more_documents(self, end: Event) -> None:
        try:
            while type(start := self._next()) is DocumentStartEvent:
                content = self._next()
                if type(content) is not ScalarEvent or content.value:
                    raise self._error("dropped-document", _DROPPED, start, _DROPPED_HINT)
                end = self._next()
        except yaml.MarkedYAMLError as error:
            index = error.problem_mark.index if error.problem_mark else end.end_mark.index
            raise self._fragment.error("dropped-document", _DROPPED, index, _DROPPED_HINT) from None

    def _value(self, event: Event, depth: int) -> Any:
        self._values_left -= 1
        if self._values_left < 0:
            raise limits.too_many_values(Position(self._fragment.file, self._fragment.line))
        try:
            if type(event) is ScalarEvent and not (event.style or event.tag or event.anchor or "?" in event.value):
                return json_value(resolve_plain(event.value))
            return json_value(self._node(event, depth))
        except ScalarError as error:
            raise self._error("invalid-value", str(error), event, _QUOTE_HINT) from None

    def _node(self, event: Event, depth: int) -> Any:
        """A collection, or a scalar as YAML has it: as a key and as a value it goes to JSON differently."""
        kind = type(event)
        value: Any
        if kind is ScalarEvent:
            value = self._scalar(event)
        elif kind is AliasEvent:
            return self._alias(event)
        elif depth >= limits.MAX_DEPTH:
            raise limits.too_deep(self._fragment.position(event.start_mark.index))
        else:
            # Until the collection ends, its anchor stands for nothing, not even for an earlier use of the name.
            self._anchors.pop(event.anchor, None)
            outer, self._in_flow = self._in_flow, event.flow_style
            value = self._mapping(depth + 1) if kind is MappingStartEvent else self._sequence(depth + 1)
            self._in_flow = outer
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _scalar(self, event: Event) -> Scalar:
        if event.style == '"' and "/" in event.value:
            self._refuse_escaped_slash(event)
        if self._in_flow and not event.style and "?" in event.value:
            raise self._error("syntax", "inside {...} or [...], kubectl takes ? for syntax", event, _QUOTE_HINT)
        try:
            return resolve_scalar(event)
        except ScalarError as error:
            raise self._error("invalid-value", str(error), event) from None

    def _refuse_escaped_slash(self, event: Event) -> None:
        start = event.start_mark.index
        for escape in re.finditer(r"\\.", self._fragment.text[start : event.end_mark.index]):
            if escape[0] == "\\/":
                message = r"kubectl does not know the escape \/ in YAML"
                raise self._fragment.error("syntax", message, start + escape.start(), "write / alone")

    def _alias(self, event: Event) -> Any:
        if event.anchor not in self._anchors:
            message = f"*{event.anchor} does not refer to a complete, earlier value of this document"
            raise self._error("unknown-alias", message, event, _QUOTE_HINT)
        self.has_aliases = True
        return self._anchors[event.anchor]

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := self._next()) not in _ENDS:
            items.append(self._value(event, depth))
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while type(event := self._next()) not in _ENDS:
            if type(event) is ScalarEvent and _is_text_key(event.value) and not (event.tag or event.anchor):
                key = event.value
            elif is_merge_key(event):
                self._merge(mapping, self._next(), depth)
                continue
            else:
                key = self._key(event, depth)
            if key in mapping:
                self.replaced_a_key = True
            mapping[key] = self._value(self._next(), depth)
        return mapping

    def _key(self, event: Event, depth: int) -> str:
        try:
            return json_key(self._node(event, depth))
        except ScalarError as error:
            raise self._error("invalid-key", str(error), event, _QUOTE_HINT) from None

    def _merge(self, mapping: dict[str, Any], event: Event, depth: int) -> None:
        """Unlike in the YAML standard, merged keys replace those written before the `<<`."""
        merged = self._value(event, depth)
        self.replaced_a_key |= bool(mapping)
        for source in reversed(merged) if type(event) is SequenceStartEvent else [merged]:
            if not isinstance(source, dict):
                raise self._error("invalid-merge", "<< needs a mapping or a list of mappings", event)
            self._values_left -= len(source)
            if self._values_left < 0:
                raise limits.too_many_values(Position(self._fragment.file, self._fragment.line), " once merged")
            mapping.update(source)

    def _error(self, code: str, message: str, event: Event, hint: str | None = None) -> InputError:
        return self._fragment.error(code, message, event.start_mark.index, hint)


@contextmanager
def _syntax_errors(fragment: Fragment) -> Iterator[None]:
    try:
        yield
    except ReaderError as error:
        index = fragment.text.index(chr(error.character))
        hint = "if the file is UTF-16, save it as UTF-8 or with a byte order mark" if not error.character else None
        message = f"YAML does not allow the character U+{error.character:04X}"
        raise fragment.error("syntax", message, index, hint) from None
    except yaml.MarkedYAMLError as error:
        index = error.problem_mark.index if error.problem_mark else 0
        message = str(error.problem)
        if "nesting depth" in message:  # Newer builds of libyaml, which read ahead, have a limit of their own.
            raise limits.too_deep(fragment.position(index)) from None
        if error.context and error.context_mark:
            line = fragment.line_at(error.context_mark.index)
            began = f" that starts on line {line}" if line != fragment.position(index).line else ""
            message += f" {error.context}{began}"
        hints = (
            _syntax_hint(fragment.position(mark.index)) for mark in (error.problem_mark, error.context_mark) if mark
        )
        raise fragment.error("syntax", message, index, next(filter(None, hints), None)) from None


def _syntax_hint(position: Position) -> str | None:
    line = position.line_text or ""
    before, after = line[: position.column - 1], line[position.column - 1 :]
    if "\xa0" in line:
        return "this line has a no-break space (U+00A0), which YAML does not take for a space"
    if line.startswith(("%YAML", "%TAG")):
        return "remove it: kubectl does not accept directives"
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "a merge has left its markers: keep the right lines, or in a baseline those of both sides"
    if after.startswith("\t"):
        return "indent with spaces, not tabs"
    if (re.search(r"\[\*?$", before) and re.match(r"\*?\]", after)) or after.startswith("[*]"):
        return 'inside {...} or [...], put a path with [*] in quotes, as in "spec.containers[*].image"'
    if re.search(r"(?:\bcel|[eE]xpression): +(?:[-!&*{\['\"?]|.*(?:: |:$))", line):
        return "YAML takes some of this expression for its own syntax: write `|-` after the key, and the CEL below"
    if re.search(r"[mM]atches: +[^'\" ]", before) and after.startswith(("{", "[", "]")):
        return "put the pattern in single quotes"
    if after.startswith(":") and ": " in before:
        return 'put a value that contains ": " in quotes'
    return None
