"""Authorizes a case's request without changing what `authorizer` answers.

A role that allowed the request would show in a policy's own authorizer checks. So the API server asks this webhook
before RBAC, and the webhook allows only the first question about the user, which is the request itself, and the
first of each question that the server then adds before admission. It has no opinion on anything else.
"""

from __future__ import annotations

import contextlib
import json
import socketserver
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

from vapc.live.processes import LOOPBACK

# By the resource that is written: the verbs that the server itself goes on to check.
_FURTHER_VERBS = {
    "roles": {"escalate"},
    "clusterroles": {"escalate"},
    "rolebindings": {"bind"},
    "clusterrolebindings": {"bind"},
    "certificatesigningrequests/approval": {"approve"},
    "certificatesigningrequests/status": {"sign"},
    "clustertrustbundles": {"attest"},
    "validatingadmissionpolicies": {"get"},
    "validatingadmissionpolicybindings": {"get"},
}
# From 1.36 a write of a claim's status needs rights on these too: one for the allocation, and one for each driver.
_CLAIM_RIGHTS = ("resourceclaims/binding", "resourceclaims/driver")


class Permits:
    def __init__(self) -> None:
        self._username: str | None = None
        self._written: str | None = None
        self._asked: set[tuple[str, ...]] = set()

    @contextlib.contextmanager
    def one_request(self, username: str | None) -> Iterator[None]:
        self._username, self._written, self._asked = username, None, set()
        try:
            yield
        finally:
            self._username = None

    def allows(self, question: dict[str, Any]) -> bool:
        if self._username is None or question.get("user") != self._username:
            return False
        attributes = question.get("resourceAttributes", {})
        resource = "/".join(filter(None, [attributes.get("resource"), attributes.get("subresource")]))
        if self._written is None:
            self._written = resource
            return True
        if self._written == "resourceclaims/status" and resource in _CLAIM_RIGHTS:
            return self._is_first(resource, attributes.get("name", ""))
        return attributes.get("verb") in _FURTHER_VERBS.get(self._written, ()) and self._is_first(attributes["verb"])

    def _is_first(self, *question: str) -> bool:
        is_first = question not in self._asked
        self._asked.add(question)
        return is_first


class _Webhook(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, permits: Permits) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.permits = permits


class _Handler(BaseHTTPRequestHandler):
    server: _Webhook
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # The API server is killed, not asked to hang up.
            super().handle()

    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = json.dumps(review | {"status": {"allowed": self.server.permits.allows(review["spec"])}}).encode()
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


@contextlib.contextmanager
def authorization_webhook(permits: Permits) -> Iterator[str]:
    """Serve `permits`, and give the webhook's address."""
    with _Webhook(permits) as webhook:
        threading.Thread(target=webhook.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{webhook.server_address[1]}"
        finally:
            webhook.shutdown()
