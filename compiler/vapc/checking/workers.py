"""Runs numbered tasks in forked processes and gives their results in order.

A fork inherits the compiled policies and the input, so only results cross a pipe. A full pipe holds a worker back,
which bounds memory, and a closed one ends it, so none outlives the parent however that ends.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import IO, TypeVar

T = TypeVar("T")

# Beyond this, the parent's share of the work (reading and reporting) sets the pace.
_MAX_DEFAULT_JOBS = 8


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


def _receive(pipe: IO[bytes], task: Callable[[int], T], index: int) -> T:
    import pickle

    with suppress(EOFError, pickle.UnpicklingError):
        result: T = pickle.load(pipe)
        return result
    return task(index)


def _start_worker(task: Callable[[int], T], indexes: range, others: list[IO[bytes]], cleanup: ExitStack) -> IO[bytes]:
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
