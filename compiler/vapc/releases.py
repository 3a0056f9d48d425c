"""The Kubernetes releases that vapc can target."""

from __future__ import annotations

import re
from typing import NamedTuple


class Release(NamedTuple):
    """A minor release. Releases compare in order."""

    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"

    @classmethod
    def parse(cls, text: str) -> Release:
        """Read `1.34`, or a server's own version such as `v1.34.3-gke.1`."""
        found = re.fullmatch(r"v?([0-9]{1,3})\.([0-9]{1,3})(\.[0-9]+([-+].*)?)?", text)
        if not found:
            raise ValueError(f'"{text}" is not a Kubernetes release; write one such as {LATEST}')
        return cls(int(found[1]), int(found[2]))


SUPPORTED = tuple(Release(1, minor) for minor in range(30, 35))
OLDEST, LATEST = SUPPORTED[0], SUPPORTED[-1]


def target_release(text: str) -> tuple[Release, str | None]:
    """The supported release that stands for `text`, and a note for the user if it is not the one asked for."""
    release = Release.parse(text)
    if release < OLDEST:
        raise ValueError(f"Kubernetes {release} is not supported: ValidatingAdmissionPolicy v1 came with {OLDEST}")
    if release > LATEST:
        return LATEST, f"Kubernetes {release} is newer than this vapc knows, so it is treated as {LATEST}"
    return release, None
