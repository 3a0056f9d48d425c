"""The way back from a generated policy to what the spec's author wrote."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from vapc.cel.parser import parse
from vapc.cel.syntax import Call, Identifier, Literal, Node, Select, walk
from vapc.presence.observations import ParsedExpression, Site
from vapc.source import Document, FieldPath

_PROSE = ("description", "message", "name")
_CONTEXT = 80


class Spec:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._texts = list(_texts(document.value.get("spec"), ("spec",)))
        expressions = [ParsedExpression(path, text, parse(text)) for path, text in self._texts if path[-1] == "cel"]
        self._sites = [Site(each, node) for each in expressions for node in walk(each.root)]

    def origin(self, generated: Site) -> Site | None:
        """The compiler copies a `cel` rule, changing only the names that its reads start from."""
        alike = (site for site in self._sites if type(site.node) is type(generated.node))
        candidates = [site for site in alike if _is_copy(generated.node, site.node)]
        return max(candidates, key=lambda site: _likeness(site, generated), default=None)

    def texts(self, key: str) -> Iterator[tuple[FieldPath, str]]:
        """The strings under each key of this name."""
        return ((path, text) for path, text in self._texts if path[-1] == key)

    def path_of_text(self, wanted: str) -> FieldPath:
        """The first value that is just this string, or () if there is none."""
        return next((path for path, text in self._texts if text == wanted), ())

    def path_of(self, word: str) -> FieldPath:
        """The first value with this word in it, or () if there is none."""
        return next((path for path, text in self._texts if word in text and path[-1] not in _PROSE), ())


def _texts(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            # A ClusterTemplate's template has selectors, whose CEL is no part of any policy.
            yield from () if step == "template" else _texts(child, (*path, step))


def _is_copy(generated: Node, written: Node) -> bool:
    match generated, written:
        case Identifier() | Select(), Identifier():
            return isinstance(generated, Identifier) or written.name in ("object", "oldObject", "pod", "containers")
        case Select(), Select():
            return generated.field == written.field and _is_copy(generated.operand, written.operand)
        case Literal(), Literal():
            return bool(generated.value == written.value)
        case Call(), Call() if generated.function != written.function:
            return False
    copies, originals = generated.children(), written.children()
    is_alike = type(generated) is type(written) and len(copies) == len(originals)
    return is_alike and all(map(_is_copy, copies, originals))


def _likeness(written: Site, generated: Site) -> int:
    """Of two reads of one field, the original has the same text around it."""
    around = [
        (site.expression.source[: site.node.span.end][::-1], site.expression.source[site.node.span.end :])
        for site in (written, generated)
    ]
    return sum(map(_shared_start, *around))


def _shared_start(first: str, second: str) -> int:
    pairs = zip(*("".join(text[:_CONTEXT].split()) for text in (first, second)), strict=False)
    return next(
        (index for index, (one, other) in enumerate(pairs) if one != other), min(len(first), len(second), _CONTEXT)
    )
