"""Servers for a run of many suites: one for each release, kept for as long as it will do."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from vapc.admission.reading import is_mutating
from vapc.kube.catalog import Catalog
from vapc.live.asking import in_force, parameter_kinds
from vapc.live.server import Server, control_plane
from vapc.releases import Release
from vapc.source import Document

# For each custom parameter kind, its plural and whether it is namespaced, or None if it has no CRD.
# Under mutating policies each CRD's versions count too: the server keeps the schemas that it merges by.
_CustomKinds = dict[tuple[str, str], object]


class ServerPool:
    def __init__(self) -> None:
        self._running: dict[Release, tuple[Server, contextlib.ExitStack]] = {}
        self._kinds_seen: dict[Release, _CustomKinds] = {}

    def server_for(self, release: Release, policies: Sequence[Document], cluster: Sequence[Document]) -> Server:
        """From the first parameter kind on, a server takes half a minute to notice a CRD. A new server is quicker."""
        enforced = in_force(release, policies, cluster)
        kinds, mutates = parameter_kinds(enforced), any(map(is_mutating, enforced))
        if kinds or mutates:
            catalog = Catalog(release, [*cluster, *policies])
            found = {kind: catalog.find(*kind) for kind in kinds if not Catalog(release).find(*kind)}
            custom: _CustomKinds = {kind: each and (each.plural, each.namespaced) for kind, each in found.items()}
            if mutates:
                custom |= {
                    (each.api_version, each.plural): each.crd_version for each in catalog.resources() if each.crd
                }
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
