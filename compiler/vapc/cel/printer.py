"""Writes a tree from `builders` as CEL, with the brackets and line breaks that a reader needs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from vapc.cel.builders import AND, CHOICE, OR, PLUS, Verbatim
from vapc.cel.syntax import (
    Call,
    Entry,
    Has,
    Identifier,
    Index,
    ListLiteral,
    Literal,
    Macro,
    MapLiteral,
    Message,
    Node,
    Select,
)
from vapc.cel.values import UInt

WIDTH = 110

_INDENT = 2
_LOOSEST, _RELATION, _SUM, _PRODUCT, _UNARY, _MEMBER = 0, 3, 4, 5, 6, 7
_BINDINGS = {
    CHOICE: _LOOSEST,
    OR: 1,
    AND: 2,
    **dict.fromkeys(("_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_", "@in"), _RELATION),
    **dict.fromkeys((PLUS, "_-_"), _SUM),
    **dict.fromkeys(("_*_", "_/_", "_%_"), _PRODUCT),
    **dict.fromkeys(("!_", "-_"), _UNARY),
}
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_SHORT = 24


class _Operand(NamedTuple):
    """A node, with the text before and after it."""

    before: str
    node: Node
    after: str = ""


class _Form(NamedTuple):
    """`head`, then `opening`, `items` with `separator` between them, and `closing`."""

    head: _Operand | None
    opening: str = ""
    items: Sequence[_Operand] = ()
    separator: str = ", "
    closing: str = ""


def printed(node: Node) -> str:
    """In lines of about WIDTH characters."""
    return _broken(node, 0, 0)


@cache
def on_one_line(node: Node) -> str:
    """Only a user's own CEL keeps its line breaks."""
    head, opening, items, separator, closing = _form(node)
    return (_flat(head) if head else "") + opening + separator.join(map(_flat, items)) + closing


def _flat(operand: _Operand) -> str:
    return operand.before + on_one_line(operand.node) + operand.after


@cache
def length(node: Node) -> int:
    """That of `on_one_line`. A tree that shares its parts can be measured when it is far too long to write."""
    head, opening, items, separator, closing = _form(node)
    parts = sum(len(each.before) + length(each.node) + len(each.after) for each in ([head, *items] if head else items))
    return parts + len(opening) + len(separator) * max(len(items) - 1, 0) + len(closing)


@cache
def _form(node: Node) -> _Form:
    match node:
        case Literal():
            return _Form(None, _literal(node.value))
        case Identifier():
            return _Form(None, node.name)
        case Select():
            return _Form(_bound(node.operand, _MEMBER), f".{'?' * node.optional}{node.field}")
        case Index():
            return _Form(_bound(node.operand, _MEMBER), "[" + "?" * node.optional, _plain([node.key]), closing="]")
        case Has():
            return _Form(None, "has(", _plain([node.select]), closing=")")
        case Macro():
            opening = f".{node.name}({', '.join(each.name for each in node.variables)}, "
            return _Form(_bound(node.target, _MEMBER), opening, _plain(node.children()[1:]), closing=")")
        case ListLiteral():
            return _Form(None, "[", [_entry(entry, node) for entry in node.entries], closing="]")
        case MapLiteral() | Message():
            opening = node.name + "{" if isinstance(node, Message) else "{"
            return _Form(None, opening, [_entry(entry, node) for entry in node.entries], closing="}")
        case Verbatim():
            text = "".join(on_one_line(each.node) if each.node else each.text for each in node.excerpts)
            return _Form(None, text)
        case Call():
            return _call(node)
    raise TypeError(node)


def _call(node: Call) -> _Form:
    binding = _BINDINGS.get(node.function)
    first, *rest = node.arguments or [node]
    if binding is None:
        head = _bound(node.target, _MEMBER) if node.target else None
        return _Form(head, f"{'.' if head else ''}{node.function}(", _plain(node.arguments), closing=")")
    symbol = node.function.strip("_@")
    if binding == _UNARY:
        operand = _bound(first, _MEMBER)
        return _Form(operand._replace(before=symbol + operand.before))
    if binding == _LOOSEST:
        test, chosen = _bound(first, _LOOSEST + 1), _bound(rest[0], _LOOSEST + 1)
        items = [test._replace(after=f"{test.after} ?"), chosen._replace(after=f"{chosen.after} :"), *_plain(rest[1:])]
        return _Form(None, "", items, " ")
    # CEL needs no brackets around && inside ||, or around a comparison inside another, but readers do.
    tighter = max(binding + 1, _RELATION)
    items = [_bound(first, binding if binding > _RELATION else tighter), *(_bound(each, tighter) for each in rest)]
    return _Form(None, "", items, f" {symbol} ")


def _plain(nodes: Sequence[Node]) -> list[_Operand]:
    return [_Operand("", node) for node in nodes]


def _entry(entry: Entry, holder: Node) -> _Operand:
    key = entry.key
    text = key.value if isinstance(holder, Message) and isinstance(key, Literal) else key and on_one_line(key)
    return _Operand("?" * entry.optional + (f"{text!s}: " if key else ""), entry.value)


def _bound(node: Node, wanted: int) -> _Operand:
    """The node, in brackets unless it binds at least as tightly as `wanted`."""
    operator = node.function if isinstance(node, Call) else node.operator if isinstance(node, Verbatim) else ""
    is_number = isinstance(node, Literal) and type(node.value) in (int, float)
    binding = _UNARY if is_number else _BINDINGS.get(operator, _MEMBER)
    return _Operand("", node) if binding >= wanted else _Operand("(", node, ")")


def _literal(value: object) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case str():
            return f"'{''.join(map(_escape, value))}'"
        case bytes():
            return "b'" + "".join(f"\\x{byte:02x}" for byte in value) + "'"
        case UInt():
            return f"{int(value)}u"
    return repr(value)


def _escape(character: str) -> str:
    if character.isprintable() or character in _ESCAPES:
        return _ESCAPES.get(character, character)
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _fits(node: Node, column: int) -> bool:
    return (column + length(node) <= WIDTH or length(node) <= _SHORT) and "\n" not in on_one_line(node)


@cache
def _broken(node: Node, column: int, margin: int) -> str:
    """The node from `column` on, with further lines indented by at least `margin`."""
    head, opening, items, separator, closing = _form(node)
    if not (head or items) or _fits(node, column):
        return on_one_line(node)
    text = _placed(head, column, margin) if head else ""
    if not items or (isinstance(node, Index) and length(node.key) == 1):
        return text + opening + separator.join(map(_flat, items)) + closing
    if not opening:
        return _operation(items, separator, column, margin)
    if isinstance(node, Macro) and ("\n" in text or column + len(text) + len(opening) > WIDTH):
        text += "\n" + " " * margin
    text += opening
    column = _column_after(text, column)
    if column + sum(len(each.before) + length(each.node) + len(separator) for each in items) <= WIDTH + 1 and all(
        _fits(each.node, 0) for each in items
    ):
        return text + separator.join(map(_flat, items)) + closing
    if isinstance(node, ListLiteral) and len(items) == 1 and column == margin + 1:
        return text + _placed(items[0], column, column) + closing
    if len(items) == 1 and not isinstance(node, Macro) and isinstance(items[0].node, ListLiteral | MapLiteral | Macro):
        return text + _placed(items[0], column, margin) + closing
    inner = margin + _INDENT
    is_record = isinstance(node, MapLiteral) and column == margin + 1 and length(node) < 3 * WIDTH
    if (
        all(isinstance(each.node, Literal) for each in items)
        if isinstance(node, ListLiteral)
        else is_record and all(_fits(each.node, column + len(each.before)) for each in items)
    ):
        indent = "\n" + " " * (column if is_record else inner)
        lines = _filled([f"{_flat(each)}," for each in items], WIDTH - len(indent))
        return text + indent * (not is_record) + indent.join(lines).removesuffix(",") + closing
    lines = [" " * inner + _placed(each, inner, inner) for each in items]
    return text.rstrip() + "\n" + ",\n".join(lines) + closing


def _operation(items: Sequence[_Operand], separator: str, column: int, margin: int) -> str:
    """Each operand of `&&` and `||` starts a line. Those of other operators share one while there is room."""
    text = _placed(items[0], column, margin)
    is_logical, is_choice = separator.strip() in ("&&", "||"), separator == " "
    indent = margin if is_logical or separator == " + " else margin + _INDENT
    previous = text
    for item in items[1:]:
        at = _column_after(text, column) + len(separator)
        is_chained = is_choice and isinstance(item.node, Call) and item.node.function == CHOICE and item is items[-1]
        has_room = at + len(item.before) + length(item.node) <= WIDTH and _fits(item.node, 0)
        if has_room and not (is_logical or is_chained) and ("\n" not in previous or length(item.node) <= _SHORT):
            previous = _flat(item)
            text += separator + previous
        else:
            start = margin if is_chained else indent
            previous = _placed(item, start, start)
            text += separator.rstrip() + "\n" + " " * start + previous
    return text


def _placed(operand: _Operand, column: int, margin: int) -> str:
    before, node, after = operand
    column += len(before)
    if before.endswith("("):
        margin = column if column - margin <= 2 * _INDENT else margin + _INDENT
    elif isinstance(node, Call) and node.function in _BINDINGS and column > margin + _INDENT:
        margin += _INDENT
    return before + _broken(node, column, margin) + after


def _column_after(text: str, column: int) -> int:
    return len(text) - text.rfind("\n") - 1 if "\n" in text else column + len(text)


def _filled(words: Sequence[str], width: int) -> list[str]:
    lines = [words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
