"""Rewrites the columns of compiler/vapc/releases/feature_gates.txt from real servers, or adds new ones.

python tools/snapshot_gates.py RELEASE...
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

from vapc.live import Server, control_plane
from vapc.releases import Release
from vapc.releases.gates import ABSENT, TABLE

HEADER = """\
# Each release's feature gates on a stock server. Written by tools/snapshot_gates.py.
# A gate with ! is locked to that state, and - is one that the release does not have.
# The column of 1.37 is from its flag reference and changelog, not from a server.
"""
# Two that stand for many, and those of OpenShift, whose copy of Kubernetes a server may be built from.
NOT_GATES = (
    "AllAlpha",
    "AllBeta",
    "MinimumKubeletVersion",
    "RouteExternalCertificate",
    "StoragePerformantSecurityPolicy",
)
METRIC = re.compile(r'^kubernetes_feature_enabled\{name="(\w+)",stage="(\w*)"\} ([01])$', re.MULTILINE)


def stock_gates(server: Server) -> dict[str, tuple[str, bool]]:
    """The stage of each gate, and whether it is on."""
    metrics = METRIC.findall(server.call("GET", "/metrics").body)
    return {name: (stage, state == "1") for name, stage, state in metrics if name not in NOT_GATES}


def is_locked(server: Server, name: str, is_on: bool) -> bool:
    """With no other flags the program stops at once, and says what it refuses first."""
    command = [server.binaries / "kube-apiserver", f"--feature-gates={name}={not is_on}", "--version"]
    return "is locked" in subprocess.run(command, capture_output=True, text=True).stderr


def column(release: Release) -> dict[str, str]:
    with control_plane(release, stock=True) as server:
        gates = stock_gates(server)
    return {
        name: ("on" if is_on else "off") + "!" * (stage not in ("ALPHA", "BETA") and is_locked(server, name, is_on))
        for name, (stage, is_on) in gates.items()
    }


def main(releases: list[Release]) -> None:
    titles, *rows = (line.split() for line in Path(TABLE).read_text().splitlines() if not line.startswith("#"))
    columns = {title: {row[0]: row[index] for row in rows} for index, title in enumerate(titles) if index}
    columns |= {str(release): column(release) for release in releases}
    names = sorted({name for cells in columns.values() for name, cell in cells.items() if cell != ABSENT})
    rows = [["gate", *columns], *([name, *(cells.get(name, ABSENT) for cells in columns.values())] for name in names)]
    width = max(map(len, names))
    lines = (" ".join([name.ljust(width), *(cell.ljust(4) for cell in cells)]).rstrip() for name, *cells in rows)
    Path(TABLE).write_text(HEADER + "\n".join(lines) + "\n")


if __name__ == "__main__":
    main([Release.parse(text) for text in sys.argv[1:]])
