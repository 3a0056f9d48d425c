"""The few forms of CEL that differ in how they are bracketed and broken into lines. `str()` is the one-line text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_BINDINGS = {"||": 1, "&&": 2, "+": 4, "-": 4, "!": 5}
_COMPARISON = 3


@dataclass(frozen=True)
class Atom:
    """A name or a literal."""

    text: str
    binding = 6

    def __str__(self) -> str:
        return self.text


class Brackets(NamedTuple):
    """Arguments with what surrounds them, such as `.all(c, ` and `)`."""

    opening: str
    arguments: Sequence[Term]
    closing: str

    def __str__(self) -> str:
        return f"{self.opening}{', '.join(map(str, self.arguments))}{self.closing}"


class _Composite:
    """Its text is made once, since layout asks for it at every level."""

    binding: int
    _text: str

    def __str__(self) -> str:
        return self._text


class Chain(_Composite):
    """Selections, calls and indexes, one after another."""

    binding = 6

    def __init__(self, parts: Sequence[str | Brackets | Term]) -> None:
        self.parts = parts
        self._text = "".join(map(str, parts))


class Operation(_Composite):
    """`!a`, or operands with one operator between them. `parts` are the operands with the parentheses they need."""

    def __init__(self, symbol: str, operands: Sequence[Term]) -> None:
        self.symbol, self.operands = symbol, operands
        self.binding = _BINDINGS.get(symbol, _COMPARISON)
        # CEL needs no parentheses around && inside ||, but readers do.
        self.parts = [operand(each, max(self.binding + 1, _COMPARISON)) for each in operands]
        self._text = f" {symbol} ".join(map(str, self.parts)) if len(operands) > 1 else f"{symbol}{self.parts[0]}"


class Choice(_Composite):
    """`test ? chosen : other`."""

    binding = 0

    def __init__(self, test: Term, chosen: Term, other: Term) -> None:
        self.other = other
        self.parts = [operand(test, 1), operand(chosen, 1), other]
        self._text = "{} ? {} : {}".format(*self.parts)


Term = Atom | Chain | Operation | Choice
TRUE, FALSE = Atom("true"), Atom("false")


def operand(term: Term, binding: int) -> Term:
    """The term, in parentheses unless it binds at least as tightly as `binding`."""
    return term if term.binding >= binding else Chain([Brackets("(", [term], ")")])
