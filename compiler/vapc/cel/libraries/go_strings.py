"""Go's view of a string. Bytes that are not UTF-8, which a URL can hold, are Python's escaped surrogates."""

from __future__ import annotations

ESCAPES = {"\a": r"\a", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\v": r"\v"} | {
    "\\": r"\\",
    '"': r"\"",
}
# Python's own idea of white space also takes in U+001C to U+001F.
SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_STRAY_BYTES = range(0xDC80, 0xDD00)
_REPLACED = dict.fromkeys(range(0xD800, 0xE000), "\ufffd")


def to_bytes(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return as_runes(text).encode()


def from_bytes(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def as_runes(text: str) -> str:
    """The text as Go's functions on code points see it, with U+FFFD for each stray byte."""
    return text if text.isascii() else text.translate(_REPLACED)


def quote(text: str) -> str:
    """Go's `%q`, with which the server's errors cite a string."""
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character in ESCAPES:
        return ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    if code < 0x80 or code in _STRAY_BYTES:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
