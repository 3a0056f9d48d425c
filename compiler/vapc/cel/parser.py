"""Tokens to a syntax tree, within the server's limits of size and depth."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NoReturn

from vapc.cel import macros
from vapc.cel.errors import CompileError, Problem
from vapc.cel.lexer import END, RESERVED_WORDS, UNKNOWN, Token, number_value, string_value, tokenize
from vapc.cel.syntax import (
    Call,
    Entry,
    Identifier,
    Index,
    ListLiteral,
    Literal,
    Macro,
    MapLiteral,
    Message,
    Node,
    Select,
    Span,
    qualified_name,
    room_to_recurse,
)
from vapc.releases import NEWEST, Release
from vapc.releases.cel import Cel

MAX_CODE_POINTS = 100_000
MAX_DEPTH = 250

_RELATION, _SUM, _PRODUCT = 1, 2, 3
_PRECEDENCE = {
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "in"), _RELATION),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/%", _PRODUCT),
}
_BINARY = {symbol: "@in" if symbol == "in" else f"_{symbol}_" for symbol in _PRECEDENCE}
_CONSTANTS = {"true": True, "false": False, "null": None}
_STARTS = frozenset({*"[{(.-!", *_CONSTANTS, "double", "integer", "string", "name"})
_ANY_START = (
    "{'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}"
)
_HINTS = {"=": 'write "=="', "&": 'write "&&"', "|": 'write "||"', "and": 'write "&&"', "or": 'write "||"'}


def parse(source: str, release: Release = NEWEST) -> Node:
    """Raises CompileError at the first mistake."""
    if len(source) > MAX_CODE_POINTS:
        limit = f"expression code point size exceeds limit: size: {len(source)}, limit {MAX_CODE_POINTS}"
        raise CompileError.of_whole(limit)
    parser = _Parser(source, release)
    with room_to_recurse():
        root = parser.expression()
    parser.expect(END)
    if len(parser.tokens) > 2 * MAX_DEPTH and _operator_depth(root) > MAX_DEPTH:
        raise CompileError.of_whole("max recursion depth exceeded")
    return root


def _operator_depth(root: Node) -> int:
    """The server's second limit counts selections, methods and all operators but `&&`, `||`, `!` and unary minus."""
    deepest, pending = 0, [(root, 0)]
    counted = {"_?_:_", *_BINARY.values()}
    while pending:
        node, depth = pending.pop()
        if isinstance(node, Select | Index | Macro) or (
            isinstance(node, Call) and (node.target or node.function in counted)
        ):
            depth += 1
        deepest = max(deepest, depth)
        pending += [(child, depth) for child in node.children()]
    return deepest


class _Parser:
    def __init__(self, source: str, release: Release) -> None:
        self.source, self.release = source, release
        self.tokens = tokenize(source)
        self.position = 0
        self.token = self.previous = self.tokens[0]
        # The server's first limit is on how often one rule of its grammar is open at once.
        self.open_expressions = self.open_alternatives = self.open_comparisons = self.open_calculations = 0

    def expression(self) -> Node:
        start = self.token.start
        self.open_expressions += 1
        self.check_depth()
        node = self.disjunction()
        if self.token.kind == "?":
            anchor = self.advance().start
            when_true = self.disjunction()
            self.expect(":")
            self.open_alternatives += 1
            arguments = (node, when_true, self.expression())
            self.open_alternatives -= 1
            node = Call(self.span(start, anchor), "_?_:_", arguments)
        self.open_expressions -= 1
        return node

    def disjunction(self) -> Node:
        start = self.token.start
        node = self.binary(_RELATION)
        if self.token.kind == "&&":
            node = self.run("&&", node, start)
        return self.run("||", node, start) if self.token.kind == "||" else node

    def run(self, symbol: str, first: Node, start: int) -> Node:
        operands = [(first, self.span(start, 0))]
        while self.token.kind == symbol:
            anchor, start = self.advance().start, self.token.start
            operand = self.binary(_RELATION)
            if symbol == "||" and self.token.kind == "&&":
                operand = self.run("&&", operand, start)
            operands.append((operand, self.span(start, anchor)))
        return _balanced(f"_{symbol}_", operands)

    def binary(self, lowest: int) -> Node:
        start = self.token.start
        node = self.unary() if self.token.kind in ("!", "-") else self.member()
        while (precedence := _PRECEDENCE.get(self.token.kind, 0)) >= lowest:
            operator = self.advance()
            is_comparison = precedence == _RELATION
            self.open_comparisons += is_comparison
            self.open_calculations += not is_comparison
            self.check_depth()
            arguments = (node, self.binary(precedence + 1))
            self.open_comparisons -= is_comparison
            self.open_calculations -= not is_comparison
            node = Call(self.span(start, operator.start), _BINARY[operator.kind], arguments)
        return node

    def unary(self) -> Node:
        first = self.token
        if self.at_negative_number():
            return self.member()
        count = 0
        while self.accept(first.kind):
            count += 1
        if self.token.kind == "-" and not self.at_negative_number():
            self.no_alternative(self.token.start, self.following())
        operand = self.member()
        return Call(self.span(first.start, first.start), f"{first.kind}_", (operand,)) if count % 2 else operand

    def member(self) -> Node:
        start, is_name = self.token.start, self.token.kind in ("name", ".")
        node = self.identifier_or_call() if is_name else self.primary()
        while self.token.kind in (".", "[", "{"):
            if self.token.kind == ".":
                node = self.after_dot(node, start)
            elif self.token.kind == "[":
                anchor = self.advance().start
                optional, key = self.accept("?"), self.expression()
                self.expect("]")
                node = Index(self.span(start, anchor), node, key, optional)
            elif is_name and (name := qualified_name(node)):
                anchor = self.advance().start
                entries = self.entries("}", self.field_name)
                node = Message(self.span(start, anchor), name, entries)
            else:
                break
        return node

    def after_dot(self, operand: Node, start: int) -> Node:
        dot = self.advance()
        if self.token.kind == "name":
            optional, name = False, self.advance()
        elif self.token.kind in ("?", "quoted", UNKNOWN):
            optional, name = self.accept("?"), self.field()
        else:
            self.no_alternative(dot.start, self.token)
        if self.token.kind == "(" and not optional and name.kind == "name":
            return self.call(name.text, operand, start)
        return Select(Span(start, name.end, dot.start), operand, name.text.strip("`"), optional)

    def primary(self) -> Node:
        token = self.token
        if token.kind in _CONSTANTS or token.kind in ("string", "integer", "double") or self.at_negative_number():
            return self.literal()
        if self.accept("("):
            node = self.expression()
            self.expect(")")
            return node
        if self.accept("["):
            entries = self.entries("]", None)
            return ListLiteral(self.span(token.start, token.start), entries)
        if not self.accept("{"):
            self.unexpected(_ANY_START, self.following().kind in _STARTS)
        entries = self.entries("}", self.expression)
        return MapLiteral(self.span(token.start, token.start), entries)

    def identifier_or_call(self) -> Node:
        start = self.token.start
        root = "." if self.accept(".") else ""
        name = self.name()
        if name.text in RESERVED_WORDS:
            self.fail(Problem(f"reserved identifier: {name.text}", start, name.end - start))
        if self.token.kind == "(":
            return self.call(root + name.text, None, start)
        return Identifier(Span(start, name.end, name.start), root + name.text)

    def call(self, function: str, target: Node | None, start: int) -> Node:
        anchor = self.advance().start
        arguments = [] if self.token.kind == ")" else [self.expression()]
        while self.accept(","):
            arguments.append(self.expression())
        self.expect(")")
        node = macros.recognise(Call(self.span(start, anchor), function, arguments, target), self.release)
        if isinstance(node, Problem):
            self.fail(node)
        return node

    def literal(self) -> Node:
        start = self.token.start
        sign = "-" if self.accept("-") else ""
        token = self.advance()
        kind, text, end = token.kind, token.text, token.end
        if kind in _CONSTANTS:
            return Literal(Span(start, end, start), _CONSTANTS[kind])
        try:
            value = string_value(text) if kind == "string" else number_value(kind, sign + text)
        except ValueError as error:
            hint = "write two backslashes, or a raw string such as r'\\d'" if kind == "string" else None
            self.fail(Problem(str(error), start, end - start, hint))
        return Literal(Span(start, end, start), value)

    def entries(self, closing: str, read_key: Callable[[], Node] | None) -> list[Entry]:
        entries = []
        while self.token.kind not in (closing, ","):
            optional, key = self.accept("?"), None
            if read_key:
                key = read_key()
                self.expect(":")
            entries.append(Entry(key, self.expression(), optional))
            if self.token.kind != "," or self.following().kind in (closing, ","):
                break
            self.advance()
        self.accept(",")
        self.expect(closing)
        return entries

    def field_name(self) -> Node:
        name = self.field()
        return Literal(Span(name.start, name.end, self.token.start), name.text.strip("`"))

    def field(self) -> Token:
        is_quoted = self.token.kind == "quoted" and Cel.QUOTED_FIELDS in self.release.profile.cel
        return self.advance() if is_quoted else self.name()

    def name(self) -> Token:
        token = self.token
        if token.kind == "quoted":
            self.fail(Problem("unsupported syntax: '`'", token.start, len(token.text), f"write ['{token.text[1:-1]}']"))
        if token.kind != "name":
            self.unexpected("IDENTIFIER", is_extra=False)
        return self.advance()

    def at_negative_number(self) -> bool:
        if self.token.kind != "-":
            return False
        number = self.following()
        return number.kind == "double" or (number.kind == "integer" and number.text[-1] not in "uU")

    def span(self, start: int, anchor: int) -> Span:
        return Span(start, self.previous.end, anchor)

    def following(self) -> Token:
        return self.tokens[self.position + 1]

    def advance(self) -> Token:
        self.previous = self.token
        self.position += 1
        self.token = self.tokens[self.position]
        return self.previous

    def accept(self, kind: str) -> bool:
        return self.token.kind == kind and bool(self.advance())

    def expect(self, kind: str) -> None:
        if self.token.kind == kind:
            if kind != END:
                self.advance()
        elif self.token.kind == END and kind != ":":
            self.fail(Problem(f"Syntax error: missing '{kind}' at '{END}'", self.token.start))
        else:
            self.unexpected(END if kind == END else f"'{kind}'", self.following().kind == kind)

    def check_depth(self) -> None:
        if self.open_expressions + self.open_comparisons + self.open_calculations <= MAX_DEPTH:
            return
        operators = max(self.open_comparisons, self.open_calculations) - self.open_alternatives
        if self.open_expressions + max(operators, 0) > MAX_DEPTH:
            raise CompileError.of_whole(f"expression recursion limit exceeded: {MAX_DEPTH}")

    def unexpected(self, wanted: str, is_extra: bool) -> NoReturn:
        kind, text, start, end = self.token.kind, self.token.text, self.token.start, self.token.end
        if kind == UNKNOWN:
            message, hint = f"token recognition error at: '{text}'", _HINTS.get(text[0])
        else:
            message = f"{'extraneous' if is_extra else 'mismatched'} input '{text}' expecting {wanted}"
            hint = _HINTS.get(text)
        self.fail(Problem("Syntax error: " + message.replace("\n", "\\n"), start, max(end - start, 1), hint))

    def no_alternative(self, start: int, token: Token) -> NoReturn:
        text = self.source[start : token.end].replace("\n", "\\n")
        hint = f"write ['{token.text}']" if token.text.isalpha() and text[0] == "." else None
        self.fail(Problem(f"Syntax error: no viable alternative at input '{text}'", token.start, 1, hint))

    def fail(self, problem: Problem) -> NoReturn:
        raise CompileError.at(self.source, [problem])


def _balanced(operator: str, operands: Sequence[tuple[Node, Span]]) -> Node:
    """A long run of `&&` or `||` makes a shallow tree. Each operand's span is anchored at the operator before it."""
    if len(operands) == 1:
        return operands[0][0]
    middle = (len(operands) + 1) // 2
    span = Span(operands[0][1].start, operands[-1][1].end, operands[middle][1].anchor)
    return Call(span, operator, (_balanced(operator, operands[:middle]), _balanced(operator, operands[middle:])))
