"""The expressions of one policy: named while it is built, then improved, printed and type-checked."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from vapc.cel import builders as cel
from vapc.cel.builders import Verbatim
from vapc.cel.checker import check
from vapc.cel.engine import Environment
from vapc.cel.errors import CompileError
from vapc.cel.lexer import RESERVED_WORDS
from vapc.cel.parser import MAX_CODE_POINTS
from vapc.cel.printer import length, on_one_line, printed
from vapc.cel.syntax import Call, Literal, MapLiteral, Node, room_to_recurse
from vapc.cel.types import BOOL, DYN, STRING, ListOf, MapOf, Type
from vapc.kube.environments import environment, variable_type
from vapc.lowering.context import Context
from vapc.lowering.emit.passes import Draft, improved, is_table_of_nothing, uses, variable
from vapc.source import FieldPath
from vapc.source.traced import Copied
from vapc.spec import Spec

_LONGEST_NAME = 40


class Result(NamedTuple):
    """An expression that is no variable. Without a `wanted` type it is not checked. Only a mutation wants a list."""

    node: Node
    wanted: Type | None = None
    origin: FieldPath = ()
    has_authorizer: bool = True


class Text(NamedTuple):
    """An expression as the manifest has it, and the parts of it that a user wrote."""

    source: str
    node: Node
    copied: Sequence[Copied] = ()


class Expressions:
    def __init__(self, context: Context[Spec]) -> None:
        self._context = context
        self._variables: dict[str, Node] = {}
        self._by_value: dict[Node, Node] = {}
        self._temporary: set[str] = set()
        self._light: dict[str, Node] = {}
        self._numbered: dict[str, str] = {}
        self.has_params = False

    def declare(self, name: str, value: Node) -> None:
        """A variable that a template reads by this name. It is left out if nothing does."""
        self._variables[name] = value

    def define(
        self, words: str, value: Node, *, keep: bool = False, shortcut: Node | None = None, is_shared: bool = True
    ) -> Node:
        """A variable named after `words`, for a value that reads no loop's item. Unless `keep`, it may be inlined.

        A `shortcut` makes it one of `Draft.light`.
        """
        if value is cel.TRUE or value is cel.FALSE:
            return value
        if not is_shared or value not in self._by_value:
            name = self._unused(words)
            self._variables[name], self._by_value[value] = value, variable(name)
            self._temporary.update([] if keep else [name])
            self._light |= {name: shortcut} if shortcut else {}
        return self._by_value[value]

    def _unused(self, words: str) -> str:
        parts = [word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", words)]
        while len(parts) > 2 and len("".join(parts)) > _LONGEST_NAME:
            del parts[0]
        joined = "".join(parts)
        base = joined[0].lower() + joined[1:] if joined[:1].isalpha() and joined != "Faults" else f"rule{joined}"
        candidates = (f"{base}{number if number > 1 else ''}" for number in itertools.count(1))
        name = next(each for each in candidates if each not in self._variables and each not in RESERVED_WORDS)
        self._numbered |= {name: base} if base in self._variables else {}
        return name

    @room_to_recurse()
    def finish(self, results: Sequence[Result]) -> tuple[dict[str, Text], list[Text]]:
        """The variables that are in use, and the results. What the server would refuse is recorded as a mistake."""
        nodes = [each.node for each in results]
        draft = improved(Draft(self._variables, nodes, frozenset(self._temporary), self._light, self._numbered))
        types: dict[str, Type] = {}
        variables = {}
        for name, value in draft.variables.items():
            variables[name], found = self._checked(Result(value, DYN), types)
            types[name] = variable_type(found)
        return variables, [
            self._checked(result._replace(node=node), types)[0]
            for result, node in zip(results, draft.results, strict=True)
        ]

    def _checked(self, result: Result, types: Mapping[str, Type]) -> tuple[Text, Type]:
        node, wanted, origin, has_authorizer = result
        if wanted is None:
            return Text(on_one_line(node), node), DYN
        try:
            if length(node) > MAX_CODE_POINTS:
                raise CompileError.of_whole("size exceeds limit")
            found = self._type(node, types, has_authorizer=has_authorizer, patch_types=isinstance(wanted, ListOf))
        except CompileError as error:
            self._context.refused(error, origin)
            return Text("", node), DYN
        if found is DYN and wanted in (BOOL, STRING):
            node = cel.relation(node, "==", cel.TRUE) if wanted is BOOL else cel.call("string", node)
        return Text(_source(node), node, list(_copied(node, _source(node)))), found

    def _type(self, node: Node, types: Mapping[str, Type], *, has_authorizer: bool, patch_types: bool) -> Type:
        """Policies share most of their expressions, and the entries of their tables. Each is checked only once."""
        if isinstance(node, Call) and node.function == cel.CHOICE and is_table_of_nothing(node.arguments[1]):
            self._type(cel.negated(node.arguments[0]), types, has_authorizer=has_authorizer, patch_types=patch_types)
            node = node.arguments[2]
        if isinstance(node, MapLiteral) and all(
            isinstance(key, Literal) and type(key.value) is str and not mark for key, _, mark in node.entries
        ):
            found = {
                self._type(each.value, types, has_authorizer=has_authorizer, patch_types=patch_types)
                for each in node.entries
            }
            if len(found) == 1:
                return MapOf(STRING, found.pop())
        variables = {name: types[name] for name in uses(node) if name in types}
        declared = environment(
            self._context.release,
            params=self.has_params,
            authorizer=has_authorizer,
            variables=variables,
            patch_types=patch_types,
        )
        return _type_of(_source(node), declared)


def _source(node: Node) -> str:
    """Indentation counts towards the server's limit."""
    return text if len(text := printed(node)) <= MAX_CODE_POINTS else on_one_line(node)


@cache
def _type_of(source: str, declared: Environment) -> Type:
    return check(source, declared).result_type


def _copied(node: Node, source: str) -> Iterator[Copied]:
    start = 0
    for written in _verbatims(node):
        start = source.index(on_one_line(written), start)
        for text, offset, replacement in written.excerpts:
            size = len(on_one_line(replacement) if replacement else text)
            if written.origin is not None:
                yield Copied(start, size, written.origin, offset, len(text))
            start += size


@cache
def _verbatims(node: Node) -> tuple[Verbatim, ...]:
    return (
        (node,)
        if isinstance(node, Verbatim)
        else tuple(each for child in node.children() for each in _verbatims(child))
    )
