"""What can go wrong with a live server, and waiting for it."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from vapc.diagnostics import Diagnostic, InputError

Result = TypeVar("Result")


class ServerError(InputError):
    """The control plane did not start, stopped answering, or never got ready for a request."""

    def __init__(self, message: str) -> None:
        super().__init__(Diagnostic("live-server", message))


class SetUpError(InputError):
    """The server refuses a policy, or an object that is meant to exist already."""


class RefusalError(Exception):
    """The server will not take an object, for a reason that is not a policy's."""


def wait_for(look: Callable[[], Result | None], what: str, seconds: float = 90) -> Result:
    """The first true value that `look` returns."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while not (found := look()):
        if time.monotonic() > deadline:
            raise ServerError(f"timed out waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 2, 0.1)
    return found
