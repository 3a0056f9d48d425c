"""Generated CEL as a person would have written it: no needless constants or parentheses, and short lines.

This frees the templates to start a chain with `true &&`, to bracket every operand and to indent as they like.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from vapc.cel import syntax
from vapc.cel.parser import parse
from vapc.lowering.fields.terms import FALSE, TRUE, Atom, Brackets, Chain, Choice, Operation, Term, operand
from vapc.lowering.templating import cel_literal
from vapc.releases import LATEST

_WIDTH = 100
_LITERAL_WIDTH = 80
_INDENT = "  "
_OPPOSITES = {"==": "!=", "!=": "=="}


def lay_out(source: str) -> str:
    """The same expression, simplified and broken into lines."""
    return wrapped(_term(parse(source, LATEST)))


def wrapped(term: Term) -> str:
    return "\n".join(_lines(term, _WIDTH))


def _term(node: syntax.Node) -> Term:
    match node:
        case syntax.Literal():
            return Atom(cel_literal(node.value))
        case syntax.Identifier():
            return Atom(node.name)
        case syntax.Select():
            return _then(node.operand, f".{'?' * node.optional}{node.field}")
        case syntax.Index():
            return _then(node.operand, Brackets("[" + "?" * node.optional, [_term(node.key)], "]"))
        case syntax.Has():
            return Chain([Brackets("has(", [_term(node.select)], ")")])
        case syntax.ListLiteral():
            return Chain([Brackets("[", [_term(entry.value) for entry in node.entries], "]")])
        case syntax.MapLiteral():
            entries = [Chain([f"{_term(key)}: ", _term(value)]) for key, value, _ in node.entries if key]
            return Chain([Brackets("{", entries, "}")])
        case syntax.Macro():
            return _macro(node)
        case syntax.Call():
            return _call(node)
    raise TypeError(node)


def _then(target: syntax.Node, part: str | Brackets) -> Term:
    head = operand(_term(target), Chain.binding)
    return Chain([*(head.parts if isinstance(head, Chain) else [str(head)]), part])


def _macro(node: syntax.Macro) -> Term:
    arguments = [_term(each) for each in (node.condition, node.body) if each]
    if (node.name, arguments[0]) in (("all", TRUE), ("exists", FALSE)):
        return arguments[0]
    if (node.name, arguments[0]) == ("filter", TRUE):
        return _term(node.target)
    return _then(node.target, Brackets(f".{node.name}({node.variables[0].name}, ", arguments, ")"))


def _call(node: syntax.Call) -> Term:
    arguments = [_term(argument) for argument in node.arguments]
    symbol = node.function.strip("_@")
    if node.target:
        return _then(node.target, Brackets(f".{symbol}(", arguments, ")"))
    if symbol == node.function:
        return Chain([Brackets(f"{symbol}(", arguments, ")")])
    if symbol == "!":
        return _negation(arguments[0])
    if symbol == "?_:":
        test, chosen, other = arguments
        return chosen if test == TRUE or str(chosen) == str(other) else other if test == FALSE else Choice(*arguments)
    if symbol == "==" and str(arguments[0]) == str(arguments[1]):
        return TRUE
    return joined(symbol, arguments) if symbol in ("&&", "||", "+") else Operation(symbol, arguments)


def joined(symbol: str, terms: Sequence[Term]) -> Term:
    """The terms with `&&`, `||` or `+` between them, less those that add nothing."""
    flat: list[Term] = []
    for term in terms:
        flat += term.operands if isinstance(term, Operation) and term.symbol == symbol else [term]
    operands = _summands(flat) if symbol == "+" else _logical_operands(symbol, flat)
    return Operation(symbol, operands) if len(operands) > 1 else operands[0]


def _is(term: Term, *symbols: str) -> bool:
    return isinstance(term, Operation) and term.symbol in symbols


def _negation(term: Term) -> Term:
    if term in (TRUE, FALSE):
        return FALSE if term == TRUE else TRUE
    if isinstance(term, Operation) and term.symbol == "!":
        return term.operands[0]
    if isinstance(term, Operation) and term.symbol in _OPPOSITES:
        return Operation(_OPPOSITES[term.symbol], term.operands)
    if isinstance(term, Operation) and _is(term, "&&", "||") and _is(term.operands[0], "!"):
        return joined("&&" if term.symbol == "||" else "||", [_negation(each) for each in term.operands])
    return Operation("!", [term])


def _logical_operands(symbol: str, operands: Sequence[Term]) -> list[Term]:
    neutral, decisive = (TRUE, FALSE) if symbol == "&&" else (FALSE, TRUE)
    if decisive in operands:
        return [decisive]
    return list({str(each): each for each in operands if each != neutral}.values()) or [neutral]


def _summands(operands: Sequence[Term]) -> list[Term]:
    merged: list[Term] = []
    for is_text, run in groupby(operands, lambda each: isinstance(each, Atom) and each.text.startswith("'")):
        terms = list(run)
        merged += _pieces("".join(str(each)[1:-1] for each in terms)) if is_text else terms
    return [each for each in merged if str(each) not in ("[]", "''")] or merged[:1]


def _pieces(escaped: str) -> list[Term]:
    """A string literal as several that each fit a line. No escape has a space in it."""
    return [
        Atom(f"'{piece}'")
        for piece in re.findall(f".{{0,{_LITERAL_WIDTH}}}$|.{{1,{_LITERAL_WIDTH}}} |[^ ]+ ?", escaped)
    ]


def _lines(term: Term, width: int) -> list[str]:
    if len(str(term)) <= width or isinstance(term, Atom):
        return [str(term)]
    if isinstance(term, Chain):
        return _chain_lines(term, width)
    if isinstance(term, Choice):
        test, chosen, other = (_lines(each, width - 2) for each in term.parts)
        head = _ending(test, " ?") + _indented(_ending(chosen, " :"))
        if len(head) == 2 and len(head[0]) + len(head[1]) <= width:
            head = [f"{head[0]} {head[1].lstrip()}"]
        return head + (other if isinstance(term.other, Choice) else _indented(other))
    if len(term.operands) == 1:
        return _chain_lines(Chain([term.symbol, *term.parts]), width)
    return _operation_lines(term, width)


def _operation_lines(term: Operation, width: int) -> list[str]:
    lines: list[str] = []
    is_one_line = True
    for part in term.parts:
        first, *rest = _lines(part, width - 3)
        if lines:
            lines[-1] += f" {term.symbol}"
        if lines and term.symbol == "+" and is_one_line and not rest and len(f"{lines[-1]} {first} +") <= width:
            lines[-1] += f" {first}"
        else:
            is_one_line = not rest
            lines += [first, *(_indented(rest) if isinstance(part, Operation) and len(part.operands) > 1 else rest)]
    return lines


def _chain_lines(chain: Chain, width: int) -> list[str]:
    lines = [""]
    parts = [each for part in chain.parts for each in (part.parts if isinstance(part, Chain) else [part])]
    for index, part in enumerate(parts):
        following = next((each.opening for each in parts[index + 1 :] if isinstance(each, Brackets)), "")
        room = width - len(lines[-1]) - len(following)
        if isinstance(part, str) or len(str(part)) <= max(room, 30):
            lines[-1] += str(part)
        elif isinstance(part, Brackets):
            lines[-1] += part.opening.rstrip()
            lines += [*_indented(_argument_lines(part, width - len(_INDENT))), part.closing]
        else:
            first, *rest = _lines(part, room)
            lines = [*_ending(lines, first), *_indented(rest)]
    return _ending(lines[:-1], ")") if lines[-1] == ")" else lines


def _argument_lines(brackets: Brackets, width: int) -> list[str]:
    lines: list[str] = []
    for argument in brackets.arguments:
        if lines:
            lines[-1] += ","
        if (
            lines
            and isinstance(argument, Atom)
            and brackets.closing == "]"
            and len(f"{lines[-1]} {argument},") <= width
        ):
            lines[-1] += f" {argument}"
        else:
            lines += _lines(argument, width)
    return lines


def _indented(lines: Sequence[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _ending(lines: Sequence[str], text: str) -> list[str]:
    return [*lines[:-1], lines[-1] + text]
