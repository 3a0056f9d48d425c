"""The way back from a generated policy to what the spec's author wrote."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from vapc.cel.parser import parse
from vapc.cel.syntax import Node, walk
from vapc.presence.observations import ParsedExpression, Site
from vapc.source import Document, FieldPath
from vapc.source.traced import TracedDocument

_PROSE = ("description", "help", "message", "name")


class SpecSource:
    def __init__(self, document: Document, policy: TracedDocument, rules: Sequence[FieldPath]) -> None:
        """`rules` has the place in the spec of each of the policy's validations."""
        self.document, self.rules, self._policy = document, rules, policy
        self._texts = list(_texts(document.value.get("spec"), ("spec",)))
        self._sites: dict[FieldPath, dict[tuple[type[Node], int, int], Site]] = {}

    def origin(self, generated: Site) -> Site | None:
        """The same node in the author's `cel`. None for what the compiler wrote."""
        start, end, _ = generated.node.span
        if not (written := self._policy.written_at(generated.expression.path, start, end - start)):
            return None
        path, offset, length = written
        if path not in self._sites:
            source = self.document.child(*path).value
            expression = ParsedExpression(path, source, parse(source))
            sites = (Site(expression, node) for node in walk(expression.root))
            self._sites[path] = {(type(each.node), *each.node.span[:2]): each for each in sites}
        return self._sites[path].get((type(generated.node), offset, offset + length))

    def texts(self, key: str) -> Iterator[tuple[FieldPath, str]]:
        """The strings under each key of this name."""
        return ((path, text) for path, text in self._texts if path[-1] == key)

    def paths_of_text(self, wanted: str) -> list[FieldPath]:
        """The values that are just this string."""
        return [path for path, text in self._texts if text == wanted and path[-1] not in _PROSE]

    def path_of(self, word: str, within: FieldPath) -> FieldPath:
        """The first value under `within` that has this word in it, or else `within` itself."""
        inside = ((path, text) for path, text in self._texts if path[: len(within)] == within)
        return next((path for path, text in inside if word in text and path[-1] not in _PROSE), within)


def _texts(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(child, (*path, step))
