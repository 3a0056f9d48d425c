"""Runs numbered tasks in forked processes and gives their results in order.

A fork inherits the compiled policies and the input, so only results cross a pipe. A full pipe holds a worker back,
which bounds memory, and a closed one ends it, so none outlives the parent however that ends.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import count, islice
from typing import IO, Any, TypeVar

T = TypeVar("T")

# Beyond this, the parent's share of the work (reading and reporting) sets the pace.
_MAX_DEFAULT_JOBS = 8
# Several of these fit in a pipe, so neither end waits for the other.
_CHUNK = 8


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_DEFAULT_JOBS)


def map_in_order(task: Callable[[int], T], indexes: range, jobs: int) -> Iterator[T]:
    """Like `map`. Whatever a worker fails to deliver is done in this process, so errors are those of `map` too."""
    jobs = min(jobs, len(indexes))
    with ExitStack() as cleanup:
        pipes: list[IO[bytes]] = []
        if jobs > 1 and hasattr(os, "fork"):
            with suppress(OSError):
                for turn in range(jobs):
                    pipes.append(_start_worker(task, indexes[turn::jobs], pipes, cleanup))
        for number, index in enumerate(indexes):
            yield _receive(pipes[number % jobs], task, index) if number % jobs < len(pipes) else task(index)


def in_background(items: Iterator[T]) -> Iterator[T]:
    """The same items, made by another process while this one uses them. An error in making them is raised here."""
    with ExitStack() as cleanup:
        pipe = None
        if default_jobs() > 1 and hasattr(os, "fork"):
            with suppress(OSError):
                pipe = _start_worker(lambda _: _next_chunk(items), count(), [], cleanup)
        if pipe is None:
            yield from items
            return
        while chunk := _receive(pipe, _report_loss, 0):
            if isinstance(chunk, Exception):
                raise chunk
            yield from chunk


def _next_chunk(items: Iterator[T]) -> list[T] | Exception:
    try:
        return list(islice(items, _CHUNK))
    except Exception as error:
        return error


def _report_loss(_: int) -> list[Any] | Exception:
    return ChildProcessError("a worker process ended before its work was done")


def in_own_process(task: Callable[[], T]) -> T:
    """So that what the task loads does not stay in this process, and in each worker that it forks later."""
    with ExitStack() as cleanup:
        try:
            pipe = _start_worker(lambda _: task(), range(1), [], cleanup) if hasattr(os, "fork") else None
        except OSError:
            pipe = None
        return _receive(pipe, lambda _: task(), 0) if pipe else task()


def _receive(pipe: IO[bytes], task: Callable[[int], T], index: int) -> T:
    import pickle

    with suppress(EOFError, pickle.UnpicklingError):
        result: T = pickle.load(pipe)
        return result
    return task(index)


def _start_worker(
    task: Callable[[int], T], indexes: Iterable[int], others: list[IO[bytes]], cleanup: ExitStack
) -> IO[bytes]:
    import pickle

    read_end, write_end = os.pipe()
    results = cleanup.enter_context(open(read_end, "rb"))  # noqa: SIM115
    with open(write_end, "wb") as output:
        if pid := os.fork():
            cleanup.callback(_stop, pid)
            return results
        try:
            for pipe in (results, *others):
                pipe.close()
            for index in indexes:
                output.write(pickle.dumps(task(index), pickle.HIGHEST_PROTOCOL))
                output.flush()
        finally:
            # Neither the parent's buffered output nor its exit handlers may run twice.
            os._exit(0)


def _stop(pid: int) -> None:
    import signal

    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
