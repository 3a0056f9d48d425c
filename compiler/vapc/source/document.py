"""A value together with where it came from."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from vapc.diagnostics import Diagnostic, Position
from vapc.source.fragment import Fragment
from vapc.source.item_lines import item_lines

if TYPE_CHECKING:
    from vapc.source.outline import Node, ReplacedKey

Object = dict[str, Any]
FieldPath = tuple[str | int, ...]

_LINE_WITH_CONTENT = re.compile(r"^[ \t]*[^ \t\n#]", re.MULTILINE)


class Document:
    """A plain Python value that can say where each of its parts was written.

    Values may share parts through YAML aliases, so nobody changes a document's value.
    """

    __slots__ = ("_fragment", "_line", "_path", "_replaced_a_key", "file", "value")

    def __init__(
        self,
        value: Any,
        fragment: Fragment,
        replaced_a_key: bool = False,
        path: FieldPath = (),
        line: int = 0,
    ) -> None:
        self.value = value
        self.file = fragment.file
        self._fragment = fragment
        self._replaced_a_key = replaced_a_key
        self._path = path
        self._line = line

    def __repr__(self) -> str:
        return f"<Document {self.file}:{self.line}>"

    @staticmethod
    def of(value: Any, file: str = "<memory>") -> Document:
        """A value that was not read from text. Its positions name only the file."""
        return Document(value, Fragment(file, "", line=0))

    def child(self, *path: str | int) -> Document:
        """The part at `path`, which must exist."""
        value = self.value
        for step in path:
            value = value[step]
        return Document(value, self._fragment, self._replaced_a_key, self._path + path)

    def list_items(self) -> list[Document]:
        """The `items` of a whole document that is a List."""
        items = self.value["items"] or []
        lines = item_lines(self._fragment, len(items)) or [0] * len(items)
        return [
            Document(item, self._fragment, self._replaced_a_key, ("items", index), line=lines[index])
            for index, item in enumerate(items)
        ]

    def with_value(self, value: Any) -> Document:
        """An edited copy of this document's value, whose fields keep their own positions."""
        return Document(value, self._fragment, self._replaced_a_key, self._path, self._line)

    @property
    def line(self) -> int:
        """The line on which the value starts, or 0 if it has none."""
        if self._path:
            return self._line or self.position().line
        first = _LINE_WITH_CONTENT.search(self._fragment.text)
        return self._fragment.line_at(first.start() if first else 0)

    def line_text(self, line: int) -> str:
        """The text of a line of the file, or "" beyond the `---` lines around this document."""
        return self._fragment.line_text(line)

    def position(
        self, path: FieldPath = (), *, key: bool = False, offset: int | None = None, length: int | None = None
    ) -> Position:
        """The position of the value at `path`, or of its key, or else of the nearest ancestor that exists.

        `offset` and `length` narrow it to those characters of a string value.
        """
        from vapc.source.outline import span_in_string

        fragment = self._fragment
        if not fragment.text:
            return Position(self.file)
        node, key_node, is_exact = self._find(path)
        if is_exact:
            # An empty value has no characters to point at.
            if key_node and (key or (node.start == node.end and not node.children)):
                node = key_node
            elif offset is not None and isinstance(text := self.child(*path).value, str):
                return fragment.position(*span_in_string(fragment.text, node, text, offset, length or 1))
        return fragment.position(node.start, node.end)

    @property
    def warnings(self) -> list[Diagnostic]:
        """One for each key whose value is lost because a later key replaces it."""
        if not self._replaced_a_key:
            return []
        replaced: set[ReplacedKey] = set()
        pending = [self._find(())[0]]
        seen = set(pending)
        while pending:
            node = pending.pop()
            replaced.update(node.replaced)
            pending += (new := set(node.children.values()) - seen)
            seen |= new
        return [self._warning(each) for each in sorted(replaced, key=lambda each: (each.winner.start, each.name))]

    def _warning(self, key: ReplacedKey) -> Diagnostic:
        line = self._fragment.position(key.lost.start).line
        if key.by_merge:
            message, hint = f'this merge replaces the key "{key.name}" on line {line}', "put << first in its mapping"
        else:
            message = f'duplicate key "{key.name}": the value on line {line} is lost'
            hint = "is a `---` missing between two objects?" if key.name == "apiVersion" else "keep only one of them"
        position = self._fragment.position(key.winner.start, key.winner.end)
        return Diagnostic("duplicate-key", message, position, hint, "warning")

    def _find(self, path: FieldPath) -> tuple[Node, Node | None, bool]:
        """The deepest node on the way to `path`, its key, and whether it is the one asked for."""
        from vapc.source.outline import outline

        node, key = outline(self._fragment), None
        for step in self._path + path:
            if step not in node.children:
                return node, key, False
            node, key = node.children[step], node.keys.get(step)
        return node, key, True
