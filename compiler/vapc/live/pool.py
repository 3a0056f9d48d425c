"""Servers for a run of many suites: one for each release, kept for as long as it will do."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from vapc.kube.catalog import Catalog
from vapc.live.replaying import parameter_kinds
from vapc.live.server import Server, control_plane
from vapc.releases import Release
from vapc.source import Document

# For each custom parameter kind, its plural and whether it is namespaced, or None if it has no CRD.
_CustomKinds = dict[tuple[str, str], tuple[str, bool] | None]


class ServerPool:
    def __init__(self) -> None:
        self._running: dict[Release, tuple[Server, contextlib.ExitStack]] = {}
        self._kinds_seen: dict[Release, _CustomKinds] = {}

    def server_for(self, release: Release, policies: Sequence[Document], cluster: Sequence[Document]) -> Server:
        """From the first parameter kind on, a server takes half a minute to notice a CRD. A new server is quicker."""
        if kinds := parameter_kinds(policies):
            catalog = Catalog(release, [*cluster, *policies])
            found = {kind: catalog.find(*kind) for kind in kinds if not Catalog(release).find(*kind)}
            custom = {kind: (each.plural, each.namespaced) if each else None for kind, each in found.items()}
            if not custom.items() <= self._kinds_seen.setdefault(release, custom).items():
                self._running.pop(release)[1].close()
                self._kinds_seen[release] = custom
        if release not in self._running:
            stack = contextlib.ExitStack()
            self._running[release] = stack.enter_context(control_plane(release)), stack
        return self._running[release][0]

    def close(self) -> None:
        with contextlib.ExitStack() as all_servers:
            while self._running:
                all_servers.push(self._running.popitem()[1][1])
