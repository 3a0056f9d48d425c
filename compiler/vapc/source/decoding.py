"""Bytes to text as kubectl does it: UTF-8 unless a byte order mark says UTF-16, with bad bytes replaced."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from typing import IO

REPLACE_EACH_BYTE = "vapc-replace-each-byte"
_BLOCK_BYTES = 1 << 18

codecs.register_error(REPLACE_EACH_BYTE, lambda error: ("\ufffd", getattr(error, "start", 0) + 1))


def decode_blocks(stream: IO[bytes]) -> Iterator[str]:
    """The stream's text, a block at a time, with CRLF as LF."""
    data = stream.read(_BLOCK_BYTES)
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoder = codecs.getincrementaldecoder("utf-16" if is_utf16 else "utf-8")("replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    held = ""
    while data:
        text = held + decoder.decode(data)
        # The LF that goes with a last CR may be in the next block.
        held = "\r" if text.endswith("\r") else ""
        yield text.removesuffix("\r").replace("\r\n", "\n") if "\r" in text else text
        data = stream.read(_BLOCK_BYTES)
    yield held + decoder.decode(b"", final=True)
