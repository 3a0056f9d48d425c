"""Where YAML makes something else of a policy's text than its author wrote, and nothing else would say so.

Each check starts from the value, and reads the source only if the value looks suspect.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from vapc.diagnostics import Diagnostic, Severity
from vapc.source.document import Document, FieldPath
from vapc.source.fragment import Fragment
from vapc.source.outline import Node, span_in_string
from vapc.source.yaml_lines import UnusualYamlError, parse_lines

CUT = "cut-by-yaml"
"""The code of those after which the expression is no longer CEL."""

_BLOCK_HINT = "write `|-` after the key, and the text on the lines below"
_TAG = re.compile(r"(?:&\S+\s+)?(!(?!!(?:str|int|float|bool|null|binary|map|seq)\s)\S*)")
_STYLE = re.compile(r"(?:[&!]\S*\s+)*(.?)", re.DOTALL)
_CEL_PART = re.compile(
    r"""(?P<comment>//.*)|(?P<text>(?<!\w)[bB]?[rR][bB]?(?P<raw>'''|\"\"\"|['"])[\s\S]*?(?P=raw)"""
    r"""|(?P<quote>'''|\"\"\"|['"])(?:\\[\s\S]|[^\\])*?(?P=quote))|(?P<open>['"][\s\S]*)"""
)
_EATEN_ESCAPE = re.compile("[\0\a\b\v\f\x1b\x85\u2028\u2029]")
_CODE_IN_QUOTES = re.compile(r"'\)* +(?:&&|\|\||\?) .*(?:[=!]= *|\()'", re.DOTALL)


def misreadings(document: Document) -> list[Diagnostic]:
    """For a spec or a policy. An error is certain, and a warning likely."""
    fragment = document._fragment
    if not fragment.text:
        return []
    found = list(_tags(document)) if _may_have_tags(fragment) else []
    for path, text in _strings(document.value, ()):
        if _is_expression(path):
            found += _Scalar(document, path, text).in_expression()
        elif path[-1] in ("matches", "notMatches", "message"):
            found += _Scalar(document, path, text).in_text()
    return list(dict.fromkeys(found))


def _is_expression(path: FieldPath) -> bool:
    return bool(path) and (path[-1] == "cel" or str(path[-1]).endswith(("expression", "Expression")))


def _strings(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(each, (*path, step))


@lru_cache(maxsize=8)
def _may_have_tags(fragment: Fragment) -> bool:
    """The quick reader gives up at a tag."""
    try:
        return not fragment.is_json and "!" in fragment.text and not parse_lines(fragment.text)
    except UnusualYamlError:
        return True


def _tags(document: Document) -> Iterator[Diagnostic]:
    fragment, root = document._fragment, document._find(())[0]
    pending: list[tuple[FieldPath, Node]] = [((), root)]
    seen = {root}
    while pending:
        path, node = pending.pop()
        if tag := _TAG.match(fragment.text, node.start):
            code = CUT if _is_expression(path) and tag[1] != "!" else "yaml-tag"
            effect = ", which inverts the rule" if _is_expression(path) and tag[1] == "!" else ""
            message = f"YAML takes `{tag[1]}` for a tag and drops it{effect}"
            yield Diagnostic(code, message, fragment.position(*tag.span(1)), f"put it in quotes, or {_BLOCK_HINT}")
        pending += [((*path, step), each) for step, each in reversed(node.children.items()) if each not in seen]
        seen.update(node.children.values())


class _Scalar:
    def __init__(self, document: Document, path: FieldPath, value: str) -> None:
        self._document, self._path, self._value = document, path, value
        self._source = document._fragment.text

    def in_expression(self) -> Iterator[Diagnostic]:
        value = self._value
        yield from self._eaten_escapes()
        parts = list(_CEL_PART.finditer(value))
        code = _CEL_PART.sub("", value)
        if any(part["open"] for part in parts) or code.count("(") > code.count(")"):
            if cut := self._follows(r" +(#)|(,)"):
                what = "` #` for the start of a comment" if cut[1] else "this comma for the end of the value"
                position = self._document._fragment.position(*cut.span(cut.lastindex or 0))
                yield Diagnostic(CUT, f"YAML takes {what}, and cuts the expression there", position, _BLOCK_HINT)
            return
        for part in parts:
            if part["comment"] and self._style() != "|":
                later_lines = self._written(part).split("\n")[1:]
                if any(line.strip() and not line.lstrip().startswith("//") for line in later_lines):
                    message = "YAML joins these lines, so the comment takes in the code after it"
                    yield self._diagnostic(message, part.start(), 2, _BLOCK_HINT)
            elif _CODE_IN_QUOTES.fullmatch(part[0]) and self._style() == "'":
                message = "YAML reads '' as one quote, so this code became a string"
                yield self._diagnostic(message, part.start(), len(part[0]), _BLOCK_HINT)
            elif part["text"] and self._is_broken_at_a_bar(part):
                message = "YAML joins these lines with a space, which becomes part of the string"
                yield self._diagnostic(message, part.start(), len(part[0]), "join two strings with +", "warning")

    def _is_broken_at_a_bar(self, text: re.Match[str]) -> bool:
        """Tools fold a string at its spaces, which is harmless. People break a pattern between its alternatives."""
        is_suspect = re.search(r"[^\s|]\| | \|[^\s|]", text[0]) and self._style() != "|"
        return bool(is_suspect and re.search(r"[^\s|]\| *\n|\n *\|[^\s|]", self._written(text)))

    def in_text(self) -> Iterator[Diagnostic]:
        yield from self._eaten_escapes()
        # A comment proper has a space after its mark. In a message, only a number after it is surely text.
        rest = r" +(#\d)" if self._path[-1] == "message" else r" +(#\S)"
        if _has_tight_hash(self._source) and (cut := self._follows(rest)):
            message = "YAML takes ` #` for the start of a comment, and cuts the text there"
            position = self._document._fragment.position(*cut.span(1))
            yield Diagnostic("changed-by-yaml", message, position, "put the text in quotes", "warning")

    def _eaten_escapes(self) -> Iterator[Diagnostic]:
        if (found := _EATEN_ESCAPE.search(self._value)) and self._style() == '"':
            node = self._node()
            for escape in re.finditer(r"\\.", self._source[node.start : node.end]):
                if escape[0][1] in "0abvfeNLP":
                    message = f"in double quotes, {escape[0]} is the character U+{ord(found[0]):04X}"
                    position = self._document._fragment.position(node.start + escape.start(), node.start + escape.end())
                    hint = f"double the backslash, or {_BLOCK_HINT}"
                    yield Diagnostic("changed-by-yaml", message, position, hint, "warning")
                    return

    def _node(self) -> Node:
        return self._document._find(self._path)[0]

    def _style(self) -> str:
        """The quote or the block's mark, or else the first character."""
        found = _STYLE.match(self._source, self._node().start)
        return found[1] if found else ""

    def _follows(self, pattern: str) -> re.Match[str] | None:
        """What ended a value that has no quotes, if it fits."""
        return None if self._style() in "'\"|>" else re.compile(pattern).match(self._source, self._node().end)

    def _written(self, part: re.Match[str]) -> str:
        start, end = span_in_string(self._source, self._node(), self._value, part.start(), len(part[0]))
        return self._source[start:end]

    def _diagnostic(
        self, message: str, offset: int, length: int, hint: str, severity: Severity = "error"
    ) -> Diagnostic:
        position = self._document.position(self._path, offset=offset, length=length)
        return Diagnostic("changed-by-yaml", message, position, hint, severity)


@lru_cache(maxsize=8)
def _has_tight_hash(source: str) -> bool:
    return re.search(r"\S +#\S", source) is not None
