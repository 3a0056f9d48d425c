"""Starts and stops programs through `supervisor`, so that none outlives this process."""

from __future__ import annotations

import contextlib
import json
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vapc.live.errors import ServerError

LOOPBACK = "127.0.0.1"
_LOG_LINES = 5


class Processes:
    """Programs that run in one temporary folder, each under a name that is also that of its log."""

    def __init__(self, supervisor: subprocess.Popen[str]) -> None:
        assert supervisor.stdin
        assert supervisor.stdout
        self._orders, self._answers = supervisor.stdin, supervisor.stdout
        self.folder = Path(self._answer())

    def start(self, name: str, command: Sequence[str]) -> None:
        self._order("start", name, *command)

    def stop(self, name: str) -> None:
        self._order("stop", name)

    def check(self) -> None:
        """Raise ServerError, with the end of its log, if a program has ended by itself."""
        for name in self._order("check"):
            lines = (self.folder / f"{name}.log").read_text(errors="replace").splitlines()
            raise ServerError(f"{name} has stopped: {' | '.join(lines[-_LOG_LINES:])}")

    def _order(self, *words: str) -> Any:
        print(json.dumps(words), file=self._orders, flush=True)
        return self._answer()

    def _answer(self) -> Any:
        if not (line := self._answers.readline()):
            raise ServerError("the control plane's programs could not be run")
        return json.loads(line)


@contextlib.contextmanager
def supervised_processes() -> Iterator[Processes]:
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py"))]
    # In a session of its own, so that it survives what is sent to our process group.
    supervisor = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
    )
    try:
        yield Processes(supervisor)
    finally:
        supervisor.communicate()


def free_ports(count: int) -> list[int]:
    """Ports below the ephemeral range, so that no outgoing connection takes one before its server does."""
    ports: set[int] = set()
    while len(ports) < count:
        port = 20000 + secrets.randbelow(12000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((LOOPBACK, port))
            ports.add(port)
    return list(ports)
