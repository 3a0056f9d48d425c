"""The API server's data, reached behind its back through etcd's JSON gateway.

No policy, finalizer or missing controller stands in the way here. So an old object can be put in place while the
policies are in force, and a suite can be undone completely.
"""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
from collections.abc import Iterator, Mapping
from typing import Any

from vapc.live.errors import ServerError
from vapc.live.processes import LOOPBACK

# The value of each key, or None for no such key.
Entries = Mapping[bytes, bytes | None]

PERMANENT_NAME = "vapc-permanent-"
"""Objects whose names start so are never rolled back."""

_UNTRACKED = (f"/{PERMANENT_NAME}".encode(), b"/leases/kube-system/apiserver-", b"/masterleases/")
_EVERYTHING = {"key": b"/registry/", "range_end": b"/registry0"}


class Storage:
    def __init__(self, port: int) -> None:
        self._port = port

    def key_of(self, resource_version: str) -> bytes | None:
        """The key of the object that has this resourceVersion, unless it has been written again since."""
        found = self._range(**_EVERYTHING, min_mod_revision=resource_version, max_mod_revision=resource_version)
        return next(iter(found), None)

    def snapshot(self) -> Entries:
        """Every entry, in the order written."""
        entries = self._range(**_EVERYTHING, sort_target="MOD", sort_order="ASCEND")
        return {key: value for key, value in entries.items() if not any(part in key for part in _UNTRACKED)}

    def write(self, entries: Entries) -> None:
        for key, value in entries.items():
            if value is None:
                self._call("deleterange", key=key)
            else:
                self._call("put", key=key, value=value)

    def roll_back(self, snapshot: Entries) -> Entries:
        """Undo, in the order written, all that has changed since the snapshot, and give those changes."""
        now = self.snapshot()
        changes = {key: now.get(key) for key in {**now, **snapshot} if now.get(key) != snapshot.get(key)}
        self.write({key: snapshot.get(key) for key in changes})
        return changes

    @contextlib.contextmanager
    def temporarily(self, entries: Entries) -> Iterator[None]:
        before = {key: self._range(key=key).get(key) for key in entries}
        self.write(entries)
        try:
            yield
        finally:
            self.write(before)

    def _range(self, **fields: str | bytes) -> dict[bytes, bytes]:
        found = self._call("range", **fields).get("kvs", [])
        return {base64.b64decode(entry["key"]): base64.b64decode(entry["value"]) for entry in found}

    def _call(self, method: str, **fields: str | bytes) -> Any:
        body = json.dumps(fields, default=lambda data: base64.b64encode(data).decode())
        try:
            with contextlib.closing(http.client.HTTPConnection(LOOPBACK, self._port, timeout=120)) as connection:
                connection.request("POST", f"/v3/kv/{method}", body.encode())
                response = connection.getresponse()
                answer = response.read().decode()
        except (OSError, http.client.HTTPException) as error:
            raise ServerError(f"etcd did not answer: {error}") from error
        if response.status != 200:
            raise ServerError(f"etcd refused a {method}: {answer}")
        return json.loads(answer)
