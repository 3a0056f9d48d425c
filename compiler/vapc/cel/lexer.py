"""Source text to tokens, and the values of literals."""

from __future__ import annotations

import re
from math import isinf

from vapc.cel.values import INT_MAX, INT_MIN, UINT_MAX, UInt, Value

END = "<EOF>"
UNKNOWN = "unknown"

_TOKEN = re.compile(
    r"""[ \t\r\n\f]* (?://[^\n]*[ \t\r\n\f]*)*
    (?: (?P<string>[bB]?(?: [rR](?:'''.*?'''|"{3}.*?"{3}|'[^'\r\n]*'|"[^"\r\n]*")
                          | '''(?:[^\\]|\\.)*?''' | "{3}(?:[^\\]|\\.)*?"{3}
                          | '(?:[^\\'\r\n]|\\.)*' | "(?:[^\\"\r\n]|\\.)*" ))
      | (?P<name>[A-Za-z_]\w*)
      | (?P<double>\d*\.\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)
      | (?P<integer>(?:0x[0-9a-fA-F]+|\d+)[uU]?)
      | (?P<symbol>[=!<>]=|&&|\|\||[-\[\]{}().,!?:+*/%<>])
      | (?P<quoted>`[-\w./ ]+`)
      | (?P<unknown>[=&|].?|['"][^\r\n]*|.)
      | \Z )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ESCAPE = r"\\(?:[xX][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-3][0-7]{2}|.)"
_CHARACTERS = dict(zip("abfnrtv\\'\"`?", "\a\b\f\n\r\t\v\\'\"`?", strict=True))
# No variable can have any of these names. A field can have a reserved word, but not a keyword.
KEYWORDS = frozenset({"in", "true", "false", "null"})
RESERVED_WORDS = KEYWORDS | frozenset(
    "as break const continue else for function if import let loop package namespace return var void while".split()  # noqa: SIM905
)


class Token:
    """`kind` is a group of the pattern above, or for a symbol or keyword its text."""

    __slots__ = ("end", "kind", "start", "text")

    def __init__(self, kind: str, text: str, start: int, end: int) -> None:
        self.kind, self.text, self.start, self.end = kind, text, start, end


def tokenize(source: str) -> list[Token]:
    """The tokens up to the first that is unknown, and then END."""
    tokens = []
    for found in _TOKEN.finditer(source):
        kind = found.lastgroup
        if kind is None:
            break
        text, end = found[kind], found.end()
        tokens.append(Token(text if kind == "symbol" or text in KEYWORDS else kind, text, end - len(text), end))
        if kind == UNKNOWN:
            break
    # Two, so that every token that is read has one after it.
    return tokens + [Token(END, END, len(source), len(source))] * 2


def number_value(kind: str, text: str) -> Value:
    """Raises ValueError, with the server's text, for one that is out of range."""
    if kind == "double":
        if isinf(number := float(text)):
            raise ValueError("invalid double literal")
        return number
    unsigned = text[-1] in "uU"
    sign, digits = (-1, text[1:]) if text[0] == "-" else (1, text.rstrip("uU"))
    # Python refuses thousands of decimal digits; 21 of them are already too many.
    value = sign * (int(digits, 16) if digits.startswith("0x") else int(digits.lstrip("0")[:21] or "0"))
    if not INT_MIN <= value <= (UINT_MAX if unsigned else INT_MAX):
        raise ValueError(f"invalid {'uint' if unsigned else 'int'} literal")
    return UInt(value) if unsigned else value


def string_value(text: str) -> str | bytes:
    """Raises ValueError, with the server's text, for a bad escape."""
    quoted = text.lstrip("bBrR")
    prefix = text[: -len(quoted)].lower()
    quotes = 3 if len(quoted) >= 6 and quoted[0] == quoted[1] else 1
    body = quoted[quotes:-quotes].replace("\r\n", "\n").replace("\r", "\n")
    if not body.isascii():
        body = re.sub("[\ud800-\udfff]", "\ufffd", body)  # As the server's JSON reader leaves them.
    is_bytes = "b" in prefix
    if is_bytes:
        body = body.encode().decode("latin-1")
    if "r" not in prefix and "\\" in body:
        opening = text[: len(prefix) + quotes]
        body = re.sub(_ESCAPE, lambda escape: _unescape(escape, opening, is_bytes), body, flags=re.DOTALL)
    return body.encode("latin-1") if is_bytes else body


def _unescape(escape: re.Match[str], opening: str, is_bytes: bool) -> str:
    code = escape[0][1:]
    if len(code) == 1:
        if code not in _CHARACTERS:
            raise ValueError(f"Syntax error: token recognition error at: '{opening}{escape.string[: escape.end()]}'")
        return _CHARACTERS[code]
    if is_bytes and code[0] in "uU":
        raise ValueError("unable to unescape string")
    point = int(code, 8) if code[0].isdigit() else int(code[1:], 16)
    if point > 0x10FFFF or 0xD800 <= point <= 0xDFFF:
        raise ValueError("invalid unicode code point")
    return chr(point)
