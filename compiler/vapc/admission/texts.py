"""Strings as the API server measures and trims them, which is not quite as Python does."""

# Python's own strip() also takes the four separators from U+001C to U+001F.
_SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def trim(text: str) -> str:
    return text.strip(_SPACES)


def byte_length(text: str) -> int:
    return len(text.encode(errors="replace"))
