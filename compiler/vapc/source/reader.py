"""From a file to its fragments and documents."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from itertools import chain
from typing import IO

from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.source.decoding import decode_blocks
from vapc.source.document import Document
from vapc.source.fragment import Fragment
from vapc.source.parse import parse_fragment
from vapc.source.split_yaml import split_yaml

PathLike = str | os.PathLike[str]

STANDARD_INPUT = "<stdin>"


def read_documents(path: PathLike) -> Iterator[Document]:
    """Every document that is not empty, from one file or from standard input if `path` is "-"."""
    return _documents(read_fragments(path, split_lists=False))


def parse_documents(text: str | bytes, file: str) -> Iterator[Document]:
    """Every document that is not empty, from text that positions are to call `file`."""
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return _documents(_split(io.BytesIO(data), file, split_lists=False))


def read_fragments(path: PathLike, *, split_lists: bool) -> Iterator[Fragment]:
    """The documents of a file, not yet parsed. With `split_lists`, a long List comes empty and then item by item."""
    file = os.fspath(path)
    try:
        if file == "-":
            yield from _split(sys.stdin.buffer if sys.stdin else io.BytesIO(), STANDARD_INPUT, split_lists)
        else:
            with open(file, "rb") as stream:
                yield from _split(stream, file, split_lists)
    except OSError as error:
        raise InputError(unreadable(file, error)) from None


def unreadable(file: str, error: OSError) -> Diagnostic:
    hint = f"it is a link to {os.readlink(file)}" if os.path.islink(file) else None
    return Diagnostic("unreadable", f"cannot be read: {error.strerror or error}", Position(file), hint)


def _split(stream: IO[bytes], file: str, split_lists: bool) -> Iterator[Fragment]:
    blocks = decode_blocks(stream)
    first = next(blocks)
    blocks = chain([first], blocks)
    if not first.lstrip().startswith("{"):
        yield from split_yaml(blocks, file, 1, split_lists)
        return

    from vapc.source.split_json import split_json

    if rest := (yield from split_json(blocks, file, split_lists)):
        yield from split_yaml(rest.blocks, file, rest.line, split_lists)


def _documents(fragments: Iterator[Fragment]) -> Iterator[Document]:
    """The documents that can be read, and then one error for all that cannot."""
    problems: list[Diagnostic] = []
    try:
        for fragment in fragments:
            try:
                document = parse_fragment(fragment)
            except InputError as error:
                problems += error.diagnostics
            else:
                if document.value is not None:
                    yield document
    except InputError as error:
        problems += error.diagnostics
    if problems:
        raise InputError(*problems)
