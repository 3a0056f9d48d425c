"""Replaces some files of some folders all at once, and one process at a time."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

_STAGING = ".vapc-"
_STAGED_FILE = re.compile(r"(?:new|old)-\d+")


class PartlyWrittenError(OSError):
    """A change failed, and so did the undoing of an earlier one."""


@contextlib.contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Makes the folder, and waits for any other process that is in this block for it."""
    with contextlib.ExitStack() as cleanup:
        for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
            missing.mkdir(exist_ok=True)
            cleanup.callback(_remove_if_empty, missing)
        _lock(folder, cleanup, waits=True)
        yield


def replace_files(folders: Mapping[Path, Mapping[Path, str | None]]) -> None:
    """None removes a file. After an error or an interrupt all is as it was, but for PartlyWrittenError."""
    for folder in map(Path.resolve, folders):
        _sweep(folder)
        _sweep(folder.parent)
    with _interrupts_held() as interrupts, contextlib.ExitStack() as cleanup:
        steps = []
        for folder in (folder for folder in folders if folders[folder]):
            staging = _staging_folder(folder.resolve(), cleanup)
            steps += [_stage(path, text, staging, index) for index, (path, text) in enumerate(folders[folder].items())]
        undoing = []
        try:
            for do, undo in steps:
                do()
                undoing.append(undo)
        finally:
            if interrupts or len(undoing) < len(steps):
                _undo(undoing)


def _stage(path: Path, text: str | None, staging: Path, index: int) -> tuple[Callable[[], None], Callable[[], None]]:
    """Does all that takes time or space. Returns the quick step that makes the change, and the one that undoes it."""
    new, old = staging / f"new-{index}", staging / f"old-{index}"
    if text is not None:
        new.write_bytes(text.encode())
    if exists := path.exists():
        shutil.copy2(path, old)
    do = path.unlink if text is None else partial(os.replace, new, path)
    return do, partial(os.replace, old, path) if exists else path.unlink


def _undo(steps: list[Callable[[], None]]) -> None:
    failure = None
    for step in reversed(steps):
        try:
            step()
        except OSError as error:
            failure = PartlyWrittenError(error.errno, error.strerror)
    if failure:
        raise failure


def _staging_folder(folder: Path, cleanup: contextlib.ExitStack) -> Path:
    """Beside the output if files can be moved in from there, so that even a killed run leaves nothing inside it."""
    staging = Path(tempfile.mkdtemp(prefix=_STAGING, dir=folder))
    _lock(staging, cleanup, waits=True)
    with contextlib.suppress(OSError):
        staging = staging.rename(folder.parent / staging.name)
    cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
    return staging


def _sweep(folder: Path) -> None:
    """Removes the staging folders of runs that were killed. A run that lives holds the lock on its own."""
    for staging in folder.glob(f"{_STAGING}*"):
        with contextlib.suppress(OSError), contextlib.ExitStack() as held:
            if all(map(_STAGED_FILE.fullmatch, os.listdir(staging))) and _lock(staging, held, waits=False):
                shutil.rmtree(staging)


def _lock(folder: Path, held: contextlib.ExitStack, *, waits: bool) -> bool:
    """The lock is on the folder itself, so it leaves no file and ends with the process. Not every system has one."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
    except OSError:
        return False
    return True


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


@contextlib.contextmanager
def _interrupts_held() -> Iterator[list[int]]:
    """Collects Ctrl-C and termination signals, and delivers them when the block has ended."""
    received: list[int] = []
    numbers = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, lambda caught, _: received.append(caught)) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])
