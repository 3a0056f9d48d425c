"""Where the API server keeps each kind. It is asked, so that a live run owes nothing to vapc's own tables."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import quote

from vapc.live.errors import RefusalError
from vapc.live.server import Server


class Endpoint(NamedTuple):
    api_version: str
    kind: str
    plural: str
    namespaced: bool
    subresources: frozenset[str]

    def path(self, namespace: str, name: str = "", subresource: str = "") -> str:
        scope = ["namespaces", namespace] if self.namespaced else []
        parts = [quote(part, safe="") for part in (*scope, self.plural, name, subresource) if part]
        return "/".join([_root(self.api_version), *parts])


class Discovery:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._endpoints: dict[str, list[Endpoint]] = {}

    def find(self, api_version: str, kind_or_plural: str) -> Endpoint | None:
        """None if the server does not serve it now; a later call asks again."""
        if not self._known(api_version, kind_or_plural):
            self._endpoints[api_version] = self._list(api_version)
        return self._known(api_version, kind_or_plural)

    def require(self, api_version: str, kind_or_plural: str) -> Endpoint:
        if endpoint := self.find(api_version, kind_or_plural):
            return endpoint
        raise RefusalError(f"{api_version} {kind_or_plural} is not served; a custom kind needs its CRD in `cluster`")

    def _known(self, api_version: str, name: str) -> Endpoint | None:
        return next(
            (known for known in self._endpoints.get(api_version, ()) if name in (known.kind, known.plural)), None
        )

    def _list(self, api_version: str) -> list[Endpoint]:
        reply = self._server.call("GET", _root(api_version))
        entries = reply.body.get("resources", []) if reply.ok else []
        names = [entry["name"].partition("/") for entry in entries]
        return [
            Endpoint(
                api_version,
                entry["kind"],
                entry["name"],
                entry["namespaced"],
                frozenset(subresource for plural, _, subresource in names if plural == entry["name"] and subresource),
            )
            for entry in entries
            if "/" not in entry["name"]
        ]


def _root(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{quote(api_version)}"
