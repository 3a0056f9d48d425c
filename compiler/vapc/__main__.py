"""The entry point of the `vapc` program."""

import atexit
import gc
import io
import os
import sys
from typing import Any


class _Expendable(io.FileIO):
    """Standard error. That nobody reads it is no reason to stop, or to change the exit status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def _open_streams() -> None:
    # A stream that was closed at the start is None, and the next file opened would get its number.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    if not sys.stderr:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    elif not sys.stderr.isatty():
        stream = io.BufferedWriter(_Expendable(sys.stderr.fileno(), "w", closefd=False))
        sys.stderr = io.TextIOWrapper(stream, sys.stderr.encoding, "backslashreplace", line_buffering=True)


def run() -> None:
    # Nearly all that a run allocates is freed by reference counting or lives to the end, so collections waste time.
    gc.set_threshold(200_000, 100)
    if sys.argv[1:2] == ["compile"]:
        gc.disable()
    atexit.register(gc.freeze)
    _open_streams()
    from vapc.cli.main import main

    main()


if __name__ == "__main__":
    run()
