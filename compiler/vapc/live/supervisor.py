"""The program that owns a control plane's processes and its folder.

It takes orders on standard input, one JSON list a line. When that closes, which happens however its parent ends,
SIGKILL included, it ends every process and removes the folder. It runs as a script, with the standard library only.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile


def _start(name: str, command: list[str], folder: str) -> subprocess.Popen[bytes]:
    with open(os.path.join(folder, f"{name}.log"), "wb") as log:
        # Nothing of the user's gets in: no kubeconfig, no proxy, no ETCD_* setting.
        environment = {"HOME": folder, "TMPDIR": folder, "PATH": os.environ.get("PATH", os.defpath)}
        return subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


def _obey(folder: str, processes: dict[str, subprocess.Popen[bytes]]) -> None:
    """Answer the opening with the folder, and each order with the names of the processes that have ended."""
    print(json.dumps(folder), flush=True)
    for line in sys.stdin:
        match json.loads(line):
            case ["start", name, *command]:
                processes[name] = _start(name, command, folder)
            case ["stop", name]:
                _stop(processes.pop(name))
        print(json.dumps([name for name, process in processes.items() if process.poll() is not None]), flush=True)


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Whoever signals a whole tree of processes also ends the parent, and that is the cue to clean up.
        signal.signal(number, lambda *_: None)
    processes: dict[str, subprocess.Popen[bytes]] = {}
    with tempfile.TemporaryDirectory(prefix="vapc-live-") as folder:
        try:
            with contextlib.suppress(BrokenPipeError):
                _obey(folder, processes)
        finally:
            for process in processes.values():
                _stop(process)
    os._exit(0)  # An ordinary exit would complain if it could not flush an answer to a parent that is gone.


if __name__ == "__main__":
    main()
