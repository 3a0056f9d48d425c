"""A user's own CEL: its check, the fields that it reads, and the same expression said of another object."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from vapc.cel import syntax
from vapc.cel.checker import check
from vapc.cel.engine import Environment
from vapc.cel.errors import CompileError, Problem
from vapc.cel.types import BOOL, DYN, ListOf
from vapc.kube.environments import environment
from vapc.lowering.fields.paths import Segment
from vapc.releases import Release

_OBJECTS = ("object", "oldObject", "pod", "containers")


class Read(NamedTuple):
    """A chain of selections from one of the objects. A key that is not a constant string counts as `[*]`."""

    variable: str
    segments: tuple[Segment, ...]
    start: int
    presence_only: bool = False

    @property
    def names(self) -> tuple[str | None, ...]:
        return tuple(segment.name for segment in self.segments)

    def then(self, segment: Segment) -> Read:
        return self._replace(segments=(*self.segments, segment))


# What each loop variable in scope stands for, if it stands for a part of an object.
_Aliases = Mapping[str, Read | None]


class Expression:
    """Raises CompileError for what the server would refuse. `pod` and `containers` exist if the kind `has_pod`."""

    def __init__(self, source: str, release: Release, *, has_pod: bool) -> None:
        variables = dict(environment(release, params=False).variables)
        if has_pod:
            variables |= {"pod": DYN, "containers": ListOf(DYN)}
        checked = check(source, Environment(release, variables))
        if checked.result_type not in (BOOL, DYN):
            message = f"a rule must be true or false, and this is of type {checked.result_type}"
            raise CompileError(message, [Problem(message, 0, len(source.rstrip()))])
        self.source = source
        self.is_untyped = checked.result_type == DYN
        self.root, self._types = checked.root, checked.types
        with syntax.room_to_recurse():
            self.reads = list(_reads(self.root, {}))
            self._mentions = set(_mentions(self.root, frozenset()))

    def mentions(self, *variables: str) -> bool:
        return any(_name(mention) in variables for mention in self._mentions)

    def needs(self, *variables: str) -> bool:
        """Whether it reads one of these objects with no sign of knowing that it can be null."""
        for node in syntax.walk(self.root):
            if isinstance(node, syntax.Select) and (_name(node.operand), node.field) == ("request", "operation"):
                return False
            if any(_name(tested) in variables for tested in _null_tested(node)):
                return False
        return self.mentions(*variables)

    def compares_with_null(self, variable: str) -> bool:
        calls = [node for node in syntax.walk(self.root) if isinstance(node, syntax.Call)]
        return any(_name(tested) == variable for call in calls for tested in _null_tested(call))

    def tests_for(self, field: str) -> bool:
        """Whether it asks anywhere if a field or key of this name is there."""
        return any(_tested_name(node) == field for node in syntax.walk(self.root))

    def expects_to_lack(self, field: str) -> bool:
        """Whether it tests for a field of this name, or for the kind, as a rule for kinds of several shapes must."""
        selected = {node.field for node in syntax.walk(self.root) if isinstance(node, syntax.Select)}
        return self.tests_for(field) or bool(selected & {"kind", "resource"})

    def renamed(self, names: Mapping[str, str], node: syntax.Node | None = None) -> str:
        """The source, or that of one node, with other names for the objects."""
        start, end = node.span[:2] if node else (0, len(self.source))
        text = ""
        for part in syntax.walk(node or self.root):
            if part in self._mentions and _name(part) in names:
                text += self.source[start : part.span.start] + names[_name(part)]
                start = part.span.end
        return text + self.source[start:end]

    def without(self, variable: str, names: Mapping[str, str]) -> str:
        """What is left when each operand of the outermost `&&` that mentions the variable is taken to hold."""
        mentions = {each for each in self._mentions if _name(each) == variable}
        kept = [term for term in syntax.terms(self.root, "_&&_") if mentions.isdisjoint(syntax.walk(term))]
        return _all_of([self._as_test(term, names) for term in kept]) or "true"

    def _as_test(self, node: syntax.Node, names: Mapping[str, str]) -> str:
        """The server refuses a validation that is only known to be `dyn`, as a part taken alone may be."""
        text = self.renamed(names, node)
        return f"({text}) == true" if self._types[node] == DYN else text

    def narrowed(self, names: Mapping[str, str], shown: Callable[[Read], bool], changes: Callable[[Read], bool]) -> str:
        """A test on what is `shown` that implies the expression, given that it held before the read that `changes`."""

        def reads_of(node: syntax.Node) -> list[Read]:
            return [read for read in self.reads if node.span.start <= read.start < node.span.end]

        def implying(node: syntax.Node) -> str:
            if all(map(shown, reads_of(node))):
                return f"({self._as_test(node, names)})"
            parts = [implying(part) for part in syntax.terms(node, "_||_") if part is not node]
            return " || ".join(part for part in parts if part != "false") or "false"

        parts = [implying(part) for part in syntax.terms(self.root, "_&&_") if any(map(changes, reads_of(part)))]
        return _all_of(parts) or "false"


def _all_of(parts: Sequence[str]) -> str:
    return " && ".join(f"({part})" if len(parts) > 1 else part for part in parts)


def _name(node: syntax.Node) -> str:
    if isinstance(node, syntax.Select) and node.field == "kind" and _name(node.operand) == "request":
        return "request.kind"
    return node.name.lstrip(".") if isinstance(node, syntax.Identifier) else ""


def _tested_name(node: syntax.Node) -> str | None:
    match node:
        case syntax.Has():
            return node.select.field
        case syntax.Select(optional=True):
            return node.field
        case syntax.Index(optional=True, key=syntax.Literal(value=str(key))):
            return key
        case syntax.Call(function="@in", arguments=[syntax.Literal(value=str(key)), _]):
            return key
    return None


def _null_tested(node: syntax.Node) -> list[syntax.Node]:
    match node:
        case syntax.Has():
            return [node.select.operand]
        case syntax.Select(optional=True):
            return [node.operand]
        case syntax.Call(function="_==_" | "_!=_"):
            has_null = any(isinstance(each, syntax.Literal) and each.value is None for each in node.arguments)
            return list(node.arguments) if has_null else []
    return []


def _mentions(node: syntax.Node, shadowed: frozenset[str]) -> Iterator[syntax.Node]:
    if _name(node) in (*_OBJECTS, "request.kind") and _name(node) not in shadowed:
        yield node
    inner = shadowed | {each.name for each in node.variables} if isinstance(node, syntax.Macro) else shadowed
    for index, child in enumerate(node.children()):
        yield from _mentions(child, inner if index else shadowed)


def _reads(node: syntax.Node, aliases: _Aliases) -> Iterator[Read]:
    is_test = isinstance(node, syntax.Has)
    if read := _chain(node.select if isinstance(node, syntax.Has) else node, aliases):
        yield read._replace(presence_only=is_test)
        for part in _beside_chain(node):
            yield from _reads(part, aliases)
    elif isinstance(node, syntax.Macro):
        yield from _reads(node.target, aliases)
        inner = {**aliases, **dict.fromkeys(variable.name for variable in node.variables)}
        if (target := _chain(node.target, aliases)) and not node.name.startswith("opt"):
            inner[node.variables[-1].name] = target.then(Segment(None))
        for part in node.children()[1:]:
            yield from _reads(part, inner)
    elif not any(_name(tested) for tested in _null_tested(node)):
        for child in node.children():
            yield from _reads(child, aliases)


def _chain(node: syntax.Node, aliases: _Aliases) -> Read | None:
    match node:
        case syntax.Identifier():
            name = _name(node)
            return aliases.get(name, Read(name, (), node.span.start) if name in _OBJECTS else None)
        case syntax.Select():
            segment = Segment(node.field, node.span.end - len(node.field), len(node.field))
        case syntax.Index(key=syntax.Literal(value=str(key), span=span)):
            segment = Segment(key, span.start, span.end - span.start)
        case syntax.Index():
            segment = Segment(None)
        case syntax.Call(function="orValue", target=target, arguments=[default]) if target and not default.children():
            return _chain(target, aliases)
        case _:
            return None
    read = _chain(node.operand, aliases)
    return read.then(segment) if read else None


def _beside_chain(node: syntax.Node) -> Iterator[syntax.Node]:
    """The keys and default values along a chain, which may read more."""
    while children := node.children():
        node, *others = children
        yield from others
