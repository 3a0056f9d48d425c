"""A small HTTP client for the API server."""

from __future__ import annotations

import http.client
import json
import re
import select
import ssl
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from vapc.live.processes import LOOPBACK

# `username`, and optionally `groups`, `uid` and `extra`.
UserInfo = Mapping[str, Any]


class Reply(NamedTuple):
    code: int
    body: Any
    warnings: list[str]
    audit_id: str

    @property
    def ok(self) -> bool:
        return self.code < 300

    @property
    def message(self) -> str:
        """Why the request was refused; empty if it was not."""
        if self.ok:
            return ""
        return str(self.body.get("message", "") if isinstance(self.body, dict) else self.body)


class Client:
    """One keep-alive connection, for one thread at a time."""

    def __init__(self, port: int, token: str, certificate: Path) -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(certificate)
        self._token = token
        self._http = http.client.HTTPSConnection(LOOPBACK, port, context=context, timeout=120)

    def send(self, method: str, path: str, body: Any, user: UserInfo | None, content_type: str) -> Reply:
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        headers = [("Authorization", f"Bearer {self._token}"), ("Content-Type", content_type)]
        if self._http.sock and select.select([self._http.sock], [], [], 0)[0]:
            self.close()  # The server has hung up on an idle connection.
        try:
            self._http.putrequest(method, path)
            for name, value in [*headers, ("Content-Length", str(len(data))), *_impersonation(user)]:
                self._http.putheader(name, value.encode())
            self._http.endheaders(data)
            response = self._http.getresponse()
            text = response.read().decode(errors="replace")
        except BaseException:
            self.close()
            raise
        is_json = "json" in response.headers.get_content_type()
        warnings = [_warning_text(header) for header in response.headers.get_all("Warning") or []]
        audit_id = response.headers.get("Audit-Id", "")
        return Reply(response.status, json.loads(text) if is_json else text, warnings, audit_id)

    def close(self) -> None:
        self._http.close()


def _impersonation(user: UserInfo | None) -> Iterator[tuple[str, str]]:
    if user is None:
        return
    yield "Impersonate-User", user["username"]
    if user.get("uid"):
        yield "Impersonate-Uid", user["uid"]
    for group in user.get("groups") or ():
        yield "Impersonate-Group", group
    for key, values in (user.get("extra") or {}).items():
        # The server lowers the case of a header's name before it undoes the escapes.
        escaped = "".join(f"%{byte:02x}" for byte in key.encode())
        for value in values:
            yield f"Impersonate-Extra-{escaped}", value


def _warning_text(header: str) -> str:
    """The text of `299 - "text"`."""
    quoted = header.encode("latin-1").decode(errors="replace").split(" ", 2)[2]
    return re.sub(r"\\(.)", r"\1", quoted[1:-1])
