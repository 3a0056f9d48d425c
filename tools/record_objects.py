"""Records what the servers that CI cannot have hand to admission: `python -m tools.record_objects`.

A release's file holds only the requests of tests/kube/samples/ that it answers otherwise than the release before.
"""

from __future__ import annotations

import json
from typing import Any

from tests.kube.sample_requests import RECORDED_RELEASES, all_requests, read_samples, recorded_file
from tests.support.object_probe import probing
from vapc.live import control_plane
from vapc.releases import DEFAULT, Release


def answers(release: Release) -> dict[str, Any]:
    with control_plane(release, webhooks=True) as server, probing(server, read_samples("cluster")) as probe:
        return {name: probe.answer(case) for name, case in all_requests(probe.catalog).items()}


def main() -> None:
    before = answers(DEFAULT)
    for release in RECORDED_RELEASES:
        now = answers(release)
        rows = [{"request": name, "shown": shown} for name, shown in now.items() if shown != before.get(name)]
        lines = (json.dumps(row, separators=(",", ":"), sort_keys=True) + "\n" for row in rows)
        recorded_file(release).write_text("".join(lines))
        before = now


if __name__ == "__main__":
    main()
