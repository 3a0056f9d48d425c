"""Reads audit logs: JSON lines, gzipped or not, from one file or many."""

from __future__ import annotations

import gzip
import heapq
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from pydantic import ValidationError

from vapc.diagnostics import Diagnostic, Position
from vapc.replay.events import CONNECT_SUBRESOURCES, WRITE_VERBS, Entry, Event
from vapc.replay.outcomes import Read, Undecided
from vapc.source.decoding import decode_blocks
from vapc.source.limits import MIB
from vapc.source.reader import STANDARD_INPUT, unreadable

Logged = Entry | Read | Undecided | Diagnostic

MAX_LINE_CHARACTERS = 64 * MIB
_MAX_BAD_LINES_IN_A_ROW = 5
_GZIP_MAGIC = b"\x1f\x8b"
_VERB = re.compile(r'"verb": ?"(\w+)"')
_CONNECTS = re.compile(f'"subresource": ?"(?:{"|".join(CONNECT_SUBRESOURCES)})"')
_FORMAT_HINT = "an audit log has one JSON event on each line; for an EventList, use jq -c '.items[]'"


class _LineTooLongError(Exception):
    pass


class _Unzipped(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        """`GzipFile.read` loses what it has unpacked so far when it meets the end of a file that is cut short."""
        return self.read1(-1 if size is None else size)


def read_logs(paths: Iterable[str]) -> Iterator[Logged]:
    """The events that can bear on a decision: writes, and reads that show an object.

    Files are merged by time, which puts rotated logs, and those of several API servers, in order.
    """
    files = {os.path.realpath(file): file for path in paths for file in _files(path)}
    return heapq.merge(*map(_read, files.values()), key=_time)


def _read(path: str) -> Iterator[Logged]:
    file = STANDARD_INPUT if path == "-" else path
    number = bad_lines = 0
    try:
        for lines, is_ended in _lines(path):
            events = 0
            for number, line in enumerate(lines, number + 1):  # noqa: B020
                if _is_mere_read(line):
                    events += 1
                    bad_lines = 0
                elif line.strip():
                    try:
                        event = Event.model_validate_json(line)
                    except ValidationError as error:
                        yield from _bad_line(line, error, Position(file, number), is_ended)
                        if (bad_lines := bad_lines + 1) == _MAX_BAD_LINES_IN_A_ROW:
                            message = "the rest is not read, since it does not look like an audit log"
                            yield Diagnostic("invalid-event", message, Position(file, number))
                            yield Read(events)
                            return
                    else:
                        events += 1
                        bad_lines = 0
                        if event.object_ref and event.object_ref.resource:
                            yield Entry(event, event.object_ref, file, number)
            yield Read(events)
    except _LineTooLongError:
        message = f"the line is longer than the limit of {MAX_LINE_CHARACTERS // MIB} MiB, so the rest is not read"
        yield Diagnostic("too-large", message, Position(file, number + 1), _FORMAT_HINT)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        # A copy of a file that is still being packed ends early, as a plain log does.
        if isinstance(error, EOFError):
            message = "the gzip file is cut short: what came after this line is lost"
            yield Diagnostic("cut-log", message, Position(file, number), severity="warning")
        else:
            yield Diagnostic("unreadable", f"the gzip file is damaged: {error}", Position(file, number))
    except OSError as error:
        yield unreadable(file, error)


def _files(path: str) -> list[str]:
    if path == "-" or not os.path.isdir(path):
        return [path]
    with os.scandir(path) as entries:
        return sorted(entry.path for entry in entries if entry.is_file() and not entry.name.startswith("."))


def _time(logged: Logged) -> str:
    return logged.event.stage_timestamp or "" if isinstance(logged, Entry) else ""


def _lines(path: str) -> Iterator[tuple[list[str], bool]]:
    """Some lines at a time, and whether a line break ended them."""
    with ExitStack() as opened:
        source = sys.stdin.buffer if path == "-" else opened.enter_context(open(path, "rb", buffering=0))
        stream = io.BufferedReader(source)  # type: ignore[type-var]
        opened.callback(stream.detach)
        is_zipped = stream.peek().startswith(_GZIP_MAGIC)
        started: list[str] = []
        length = 0
        try:
            for block in decode_blocks(_Unzipped(fileobj=stream) if is_zipped else stream):  # type: ignore[arg-type]
                *lines, rest = block.split("\n")
                if lines:
                    lines[0] = "".join([*started, lines[0]])
                    started, length = [], 0
                    yield lines, True
                started.append(rest)
                if (length := length + len(rest)) > MAX_LINE_CHARACTERS:
                    raise _LineTooLongError
        except EOFError:
            yield ["".join(started)], False
            raise
        yield ["".join(started)], False


def _is_mere_read(line: str) -> bool:
    """Most lines are, and this is much quicker than parsing them. Any line in doubt is parsed."""
    return (
        'Object"' not in line  # A body may have a verb of its own.
        and (verb := _VERB.search(line)) is not None
        and verb[1] not in WRITE_VERBS
        and line.count('"auditID"') == 1
        and line[0] + line[-1] == "{}"
        and not ('"subresource"' in line and _CONNECTS.search(line))
    )


def _bad_line(line: str, error: ValidationError, position: Position, is_ended: bool) -> Iterator[Logged]:
    problem = error.errors(include_input=False)[0]
    if not is_ended and line.startswith("{") and "EOF while parsing" in problem["msg"]:
        yield Diagnostic("cut-log", "the last line is cut short", position, severity="warning")
        if not WRITE_VERBS.isdisjoint(_VERB.findall(line)):
            yield Undecided("its line in the log is cut short", "", "", position)
        return
    field = ".".join(map(str, problem["loc"]))
    detail = f"{field}: {problem['msg']}" if field else problem["msg"].replace(" at line 1 column ", " at column ")
    yield Diagnostic("invalid-event", f"not an audit event ({detail})", position, _FORMAT_HINT)
