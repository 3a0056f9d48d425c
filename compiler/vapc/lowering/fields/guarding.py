"""A user's CEL with the tests for absent fields that it leaves out. CEL has no way to catch an error."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from vapc.cel import syntax
from vapc.lowering.fields.expressions import Expression
from vapc.lowering.fields.layout import joined, wrapped
from vapc.lowering.fields.terms import Atom, Brackets, Chain, Term
from vapc.lowering.templating import cel_literal

_DUALS = {"_&&_": "_||_", "_||_": "_&&_", "all": "exists", "exists": "all"}
_READING_EACH_ITEM = ("filter", "map", "exists_one", "existsOne")


def guarded(expression: Expression, names: Mapping[str, str], risks: frozenset[int]) -> str:
    """CEL that is true just if the expression is, and false where it would fail on the name at one of `risks`."""
    if not risks:
        return expression.renamed(names)
    return wrapped(_Guards(expression, names, risks).gives(expression.root, wanted=True))


class _Guards:
    def __init__(self, expression: Expression, names: Mapping[str, str], risks: frozenset[int]) -> None:
        self._expression, self._names, self._risks = expression, names, risks

    def gives(self, node: syntax.Node, *, wanted: bool) -> Term:
        """Whether the node comes to `wanted`. An error is neither value, so `!` cannot simply be put in front."""
        match node:
            case syntax.Call(function="!_", arguments=[operand]):
                return self.gives(operand, wanted=not wanted)
            case syntax.Call(function="_&&_" | "_||_"):
                symbol = (node.function if wanted else _DUALS[node.function]).strip("_")
                return joined(symbol, [self.gives(each, wanted=wanted) for each in node.arguments])
            case syntax.Call(function="_?_:_", arguments=[test, chosen, other]):
                first = joined("&&", [self.gives(test, wanted=True), self.gives(chosen, wanted=wanted)])
                second = joined("&&", [self.gives(test, wanted=False), self.gives(other, wanted=wanted)])
                return joined("||", [first, second])
            case syntax.Macro(name="all" | "exists"):
                name = node.name if wanted else _DUALS[node.name]
                loop = self._loop(node, name, self.gives(node.body, wanted=wanted))
                return joined("&&", [*self._needs(node.target), loop])
        return joined("&&", [*self._needs(node), Atom(self._text(node) if wanted else f"!{self._operand(node)}")])

    def _needs(self, node: syntax.Node) -> Iterator[Term]:
        """Tests for the fields that the node reads whatever their values are, the outermost first."""
        match node:
            case syntax.Call(function="_&&_" | "_||_"):
                return
            case syntax.Call(function="_?_:_" | "or" | "orValue"):
                yield from self._needs(node.children()[0])
            case syntax.Macro():
                yield from self._needs(node.target)
                if node.name in _READING_EACH_ITEM and (needs := list(self._needs(node.condition or node.body))):
                    yield self._loop(node, "all", joined("&&", needs))
            case _:
                for child in node.children():
                    yield from self._needs(child)
                yield from self._presence(node)

    def _presence(self, node: syntax.Node) -> Iterator[Term]:
        # After `.?` the rest of a chain is optional too.
        if any(isinstance(each, syntax.Select | syntax.Index) and each.optional for each in syntax.walk(node)):
            return
        match node:
            case syntax.Select() if node.span.end - len(node.field) in self._risks:
                yield Atom(f"has({self._text(node)})")
            case syntax.Index(key=syntax.Literal(value=str(key), span=span)) if span.start in self._risks:
                yield Atom(f"{cel_literal(key)} in {self._text(node.operand)}")

    def _loop(self, macro: syntax.Macro, name: str, body: Term) -> Term:
        variables = ", ".join(each.name for each in macro.variables)
        return Chain([self._operand(macro.target), Brackets(f".{name}({variables}, ", [body], ")")])

    def _operand(self, node: syntax.Node) -> str:
        is_operation = isinstance(node, syntax.Call) and not node.function.isidentifier()
        return f"({self._text(node)})" if is_operation else self._text(node)

    def _text(self, node: syntax.Node) -> str:
        return self._expression.renamed(self._names, node)
