"""A user's own CEL in a policy: as it was written, but for the names of the objects."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping

from vapc.cel import builders as cel
from vapc.cel import syntax
from vapc.cel.builders import AND, CHOICE, NOT, OR, Excerpt
from vapc.cel.syntax import Call, Macro, Node
from vapc.lowering.rules import UserCel
from vapc.presence import Read

_DUALS = {AND: OR, OR: AND, "all": "exists", "exists": "all"}
_READING_EACH_ITEM = ("filter", "map", "exists_one", "existsOne")
_ABSENCES = ("optional-field", "no-such-field", "null-list")


class Said:
    """The expression, said of one object. `names` has what stands for `object`, `pod` and so on."""

    def __init__(self, rule: UserCel, names: Mapping[str, Node], *, is_traced: bool = True) -> None:
        """Findings in a copy that `is_traced` are reported at the user's own text."""
        self._rule, self._root, self._source = rule, rule.expression.root, rule.expression.source
        self._origin = rule.expression.path if is_traced else None
        renamed = [(node.span, names[name]) for node, name in rule.mentions.items() if name in names]
        self._renamed = sorted(renamed, key=lambda each: each[0])
        self._hazards = {each.site.node: each.cause for each in rule.usage.hazards if each.cause in _ABSENCES}
        self._hazard_starts = sorted(node.span.start for node in self._hazards)

    def whole(self) -> Node:
        start, end = len(self._source) - len(self._source.lstrip()), len(self._source.rstrip())
        # A comment on the last line would swallow whatever follows.
        is_open = "//" in self._source[self._root.span.end : end]
        return self._text(self._root, start, end, "\n" * is_open)

    def part(self, node: Node) -> Node:
        return self.whole() if node is self._root else self._text(node, node.span.start, node.span.end)

    def _text(self, node: Node, start: int, end: int, ending: str = "") -> Node:
        excerpts = []
        for span, replacement in self._renamed[bisect_left(self._renamed, start, key=lambda each: each[0].start) :]:
            if span.end > end:
                break
            excerpts += [
                Excerpt(self._source[start : span.start], start),
                Excerpt(self._source[span.start : span.end], span.start, replacement),
            ]
            start = span.end
        excerpts.append(Excerpt(self._source[start:end] + ending, start))
        # Without their offsets, equal texts are one node, and so a test that two terms need is made once.
        excerpts = [each if self._origin else each._replace(offset=0) for each in excerpts]
        return cel.verbatim(
            excerpts, node.function if isinstance(node, Call) else "-_" * isinstance(node, syntax.Literal), self._origin
        )

    def without(self, variable: str, stand_in: Node) -> Node:
        """With `stand_in` for each operand of the outermost `&&` that mentions the variable."""
        mentions = {node for node, name in self._rule.mentions.items() if name == variable}
        terms = syntax.terms(self._root, AND)
        return cel.all_of(*(self.part(term) if mentions.isdisjoint(syntax.walk(term)) else stand_in for term in terms))

    def narrowed(self, is_shown: Callable[[Read], bool], is_changed: Callable[[Read], bool]) -> Node:
        """A test on what is shown that implies the expression, given that it held before the change."""

        def reads_of(node: Node) -> list[Read]:
            return [
                read for read in self._rule.usage.reads if node.span.start <= read.site.node.span.start < node.span.end
            ]

        def implying(node: Node) -> Node:
            if all(map(is_shown, reads_of(node))):
                return self.part(node)
            return cel.any_of(*(implying(part) for part in syntax.terms(node, OR) if part is not node))

        parts = [implying(part) for part in syntax.terms(self._root, AND) if any(map(is_changed, reads_of(part)))]
        return cel.all_of(*parts) if parts else cel.FALSE

    def guarded(self) -> Node:
        """True just if the expression is, and false where it would fail on an absent field. CEL catches no error."""
        return self._gives(self._root, wanted=True)

    def _gives(self, node: Node, *, wanted: bool) -> Node:
        """Whether the node comes to `wanted`. An error is neither value, so `!` cannot simply be put in front."""
        match node:
            case _ if not self._can_fail(node):
                return self.part(node) if wanted else cel.negated(self.part(node))
            case Call(function="!_", arguments=[operand]):
                return self._gives(operand, wanted=not wanted)
            case Call(function="_&&_" | "_||_"):
                parts = [self._gives(each, wanted=wanted) for each in syntax.terms(node, node.function)]
                return cel.call(node.function if wanted else _DUALS[node.function], *parts)
            case Call(function="_?_:_", arguments=[test, chosen, other]):
                branches = {"chosen": self._gives(chosen, wanted=wanted), "other": self._gives(other, wanted=wanted)}
                return cel.quoted(
                    "[test].exists(__test, __test == 1 ? chosen : __test == 0 && other)",
                    test=self._verdict(test),
                    **branches,
                )
            case Macro(name="all" | "exists"):
                loop = self._loop(
                    node, node.name if wanted else _DUALS[node.name], self._gives(node.body, wanted=wanted)
                )
                return cel.all_of(*self._needs(node.target), *self._not_null(node.target), loop)
        return cel.all_of(*self._needs(node), self.part(node) if wanted else cel.negated(self.part(node)))

    def _verdict(self, test: Node) -> Node:
        """1 for true, 0 for false and -1 for an error. Asking for each in turn would double the text at each level."""
        if isinstance(test, Call) and test.function == CHOICE:
            parts = dict(zip(("test", "chosen", "other"), map(self._verdict, test.arguments), strict=True))
            return cel.quoted("[test].map(__test, __test == 1 ? chosen : __test == 0 ? other : -1)[0]", **parts)
        if not self._can_fail(test) or any(
            isinstance(each, Call) and each.function == CHOICE for each in syntax.walk(test)
        ):
            return cel.quoted("test ? 1 : 0", test=self.part(test))
        if not (isinstance(test, Macro) or (isinstance(test, Call) and test.function in (AND, OR, NOT))):
            return cel.quoted("!safe ? -1 : test ? 1 : 0", safe=cel.all_of(*self._needs(test)), test=self.part(test))
        return cel.quoted(
            "yes ? 1 : no ? 0 : -1", yes=self._gives(test, wanted=True), no=self._gives(test, wanted=False)
        )

    def _can_fail(self, node: Node) -> bool:
        first = bisect_left(self._hazard_starts, node.span.start)
        return first < len(self._hazard_starts) and self._hazard_starts[first] < node.span.end

    def _needs(self, node: Node) -> Iterator[Node]:
        """Tests for the fields that the node reads whatever their values are, the outermost first."""
        match node:
            case Call(function="_&&_" | "_||_"):
                return
            case Call(function="_?_:_" | "or" | "orValue"):
                yield from self._needs(node.children()[0])
            case Macro():
                yield from (*self._needs(node.target), *self._not_null(node.target))
                if node.name in _READING_EACH_ITEM and (needs := list(self._needs(node.condition or node.body))):
                    yield self._loop(node, "all", cel.all_of(*needs))
            case _:
                for child in node.children():
                    yield from self._needs(child)
                    yield from (
                        self._not_null(child) if isinstance(node, Call) and node.function in ("size", "@in") else ()
                    )
                yield from self._presence(node)

    def _presence(self, node: Node) -> Iterator[Node]:
        match node if self._hazards.get(node) in _ABSENCES[:2] else None:
            case syntax.Select(operand=holder, field=field):
                yield cel.has(cel.select(self.part(holder), field))
            case syntax.Index(operand=holder, key=syntax.Literal(value=str(key))):
                yield cel.relation(cel.constant(key), "in", self.part(holder))

    def _not_null(self, node: Node) -> Iterator[Node]:
        if self._hazards.get(node) == "null-list":
            yield cel.relation(self.part(node), "!=", cel.NULL)

    def _loop(self, macro: Macro, name: str, body: Node) -> Node:
        variables = ", ".join(each.name for each in macro.variables)
        return cel.quoted(f"__items.{name}({variables}, __body)", __items=self.part(macro.target), __body=body)
