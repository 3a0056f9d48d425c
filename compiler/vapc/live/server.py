"""Starts etcd and kube-apiserver, and talks to them as the administrator."""

from __future__ import annotations

import contextlib
import functools
import http.client
import json
import os
import secrets
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vapc.live import configuration
from vapc.live.binaries import find_binaries, find_program
from vapc.live.client import Client, Reply, UserInfo
from vapc.live.errors import ServerError, wait_for
from vapc.live.permits import Permits, authorization_webhook
from vapc.live.processes import Processes, free_ports, supervised_processes
from vapc.live.storage import Storage
from vapc.releases import DEFAULT, Release


class Server:
    """A running API server with the stock admission plugins, RBAC and no controllers."""

    def __init__(
        self, release: Release, binaries: Path, processes: Processes, client: Client, permits: Permits, storage: Storage
    ) -> None:
        self.release = release
        self.binaries = binaries
        self.folder = processes.folder
        self.kubeconfig = self.folder / configuration.KUBECONFIG
        self.storage = storage
        self._processes = processes
        self._client = client
        self._permits = permits
        self._audit_offset = 0
        self._audit_annotations: dict[str, dict[str, str]] = {}

    @functools.cached_property
    def version(self) -> str:
        """What the server calls itself, such as `v1.34.3`."""
        return str(self.call("GET", "/version").body["gitVersion"])

    def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        user: UserInfo | None = None,
        *,
        content_type: str = "application/json",
        authorized: bool = True,
    ) -> Reply:
        """Send a request as the administrator or as `user`, who needs no role for it unless `authorized` is false."""
        try:
            with self._permits.one_request(user["username"] if user and authorized else None):
                return self._client.send(method, path, body, user, content_type)
        except (OSError, http.client.HTTPException) as error:
            self._processes.check()
            raise ServerError(f"the API server did not answer {method} {path}: {error}") from error

    def audit_annotations(self, reply: Reply) -> dict[str, str]:
        """The annotations of a write's audit event, the server's own included."""

        def is_logged() -> bool:
            self._read_audit_log()
            return reply.audit_id in self._audit_annotations

        wait_for(is_logged, "a request's audit event", seconds=20)
        return self._audit_annotations[reply.audit_id]

    def kubectl(
        self, *arguments: str | Path, stdin: str | None = None, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Run kubectl as the administrator. It sees nothing of the user's own configuration."""
        command = [find_program("kubectl", self.binaries, self.release), *map(str, arguments)]
        environment = {"HOME": str(self.folder), "KUBECONFIG": str(self.kubeconfig), "PATH": os.defpath}
        result = subprocess.run(command, input=stdin or "", env=environment, capture_output=True, text=True)
        if check and result.returncode:
            raise ServerError(f"kubectl {' '.join(command[1:])}: {result.stderr.strip()}")
        return result

    @contextlib.contextmanager
    def component(self, name: str, *flags: str) -> Iterator[Path]:
        """Run kube-scheduler or kube-controller-manager as the administrator, and give the path of its log."""
        program = find_program(name, self.binaries, self.release)
        own_flags = [f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
        self._processes.start(name, [program, *own_flags, *flags])
        try:
            yield self.folder / f"{name}.log"
        finally:
            self._processes.stop(name)

    def _read_audit_log(self) -> None:
        with open(self.folder / configuration.AUDIT_LOG, "rb") as log:
            log.seek(self._audit_offset)
            for line in log:
                if line.endswith(b"\n"):
                    self._audit_offset += len(line)
                    event = json.loads(line)
                    self._audit_annotations[event["auditID"]] = event.get("annotations", {})


@contextlib.contextmanager
def control_plane(
    release: Release = DEFAULT, *, stock: bool = False, webhooks: bool = False, flags: Sequence[str] = ()
) -> Iterator[Server]:
    """A new server, of which nothing is left afterwards.

    Dynamic resource allocation is enabled in all its versions, unless `stock` is set. Admission webhooks are called
    only if `webhooks` is. `flags` go to kube-apiserver.
    """
    binaries = find_binaries(release)
    etcd, apiserver = (find_program(name, binaries, release) for name in ("etcd", "kube-apiserver"))
    features = [] if stock else configuration.feature_flags(release)
    features += [] if webhooks else [configuration.NO_WEBHOOKS]
    port, etcd_port, peer_port = free_ports(3)
    token, permits = secrets.token_hex(16), Permits()
    with authorization_webhook(permits) as webhook_url, supervised_processes() as processes:
        configuration.write_files(processes.folder, port, token, webhook_url)
        processes.start("etcd", [etcd, *configuration.etcd_flags(etcd_port, peer_port)])
        own_flags = configuration.apiserver_flags(port, etcd_port)
        processes.start("kube-apiserver", [apiserver, *own_flags, *features, *flags])
        client = wait_for(lambda: _connect(processes, port, token), "kube-apiserver to start", seconds=180)
        with contextlib.closing(client):
            yield Server(release, binaries, processes, client, permits, Storage(etcd_port))


def _connect(processes: Processes, port: int, token: str) -> Client | None:
    processes.check()
    with contextlib.suppress(OSError, http.client.HTTPException):
        client = Client(port, token, processes.folder / configuration.CERTIFICATE)
        with contextlib.closing(client):
            paths = ("/readyz", "/api/v1/namespaces/default")
            if all(client.send("GET", path, None, None, "application/json").ok for path in paths):
                return client
    return None
