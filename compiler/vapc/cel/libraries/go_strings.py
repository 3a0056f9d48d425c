"""Go's view of a string. Bytes that are not UTF-8, which a URL can hold, are Python's escaped surrogates."""

from __future__ import annotations

# Python's own idea of white space also takes in U+001C to U+001F.
SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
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
