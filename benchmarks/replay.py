"""Time `vapc replay` on a large audit log, beside `vapc check` with the same twelve rules.

    python benchmarks/replay.py [--events 1000000] [--live 2000] [--runs 1]

A tenth of the events are writes: in turn, each of `--live` objects is created, patched and deleted. The rest are
reads. It prints the table of docs/replay.md, and fails unless every write is decided, with the expected denials.
"""

from __future__ import annotations

import argparse
import itertools
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from measuring import SPECS, VAPC, Times, in_turns, peak_memory, time_once, write_bytecode, write_workload
from workload import manifest

CHECKED_OBJECTS = 10_000
READS_FOR_A_WRITE = 9
LIFE = ("create", "patch", "patch", "patch", "delete")


def event(number: int, verb: str, obj: dict[str, Any], level: str, **bodies: Any) -> str:
    """With every field that a server writes."""
    group, _, version = obj["apiVersion"].rpartition("/")
    plural, namespace, name = f"{obj['kind'].lower()}s", obj["metadata"]["namespace"], obj["metadata"]["name"]
    time = f"2026-01-01T00:00:00.{number:06d}Z"
    user = {
        "username": "system:serviceaccount:ci:deployer",
        "groups": ["system:serviceaccounts", "system:authenticated"],
    }
    fields = {
        "kind": "Event",
        "apiVersion": "audit.k8s.io/v1",
        "level": level,
        "auditID": f"{number:08x}-0000-4000-8000-000000000000",
        "stage": "ResponseComplete",
        "requestURI": f"/{'apis' if group else 'api'}/{obj['apiVersion']}/namespaces/{namespace}/{plural}/{name}",
        "verb": verb,
        "user": user,
        "sourceIPs": ["192.0.2.1"],
        "userAgent": "kubectl/v1.34.3 (linux/amd64) kubernetes/df11db1",
        "objectRef": {
            "resource": plural,
            "namespace": namespace,
            "name": name,
            "apiGroup": group,
            "apiVersion": version,
        },
        "responseStatus": {"metadata": {}, "code": 201 if verb == "create" else 200},
        **bodies,
        "requestReceivedTimestamp": time,
        "stageTimestamp": time,
        "annotations": {"authorization.k8s.io/decision": "allow", "authorization.k8s.io/reason": ""},
    }
    return json.dumps(fields, separators=(",", ":")) + "\n"


def writes(live: int) -> Iterator[tuple[str, dict[str, Any], bool]]:
    """For ever: the verb, the object, and whether the write must be denied. Each generation has new names."""
    rng = random.Random(1)
    for first in itertools.count(0, live):
        generation = [manifest(rng, index) for index in range(first, first + live)]
        for verb in LIFE:
            yield from ((verb, obj, is_faulty and verb == "create") for obj, is_faulty in generation)


def write_log(path: Path, count: int, live: int) -> int:
    """Returns how many of the `count` writes must be denied."""
    denied = 0
    with path.open("w") as log:
        for number, (verb, obj, is_denied) in zip(range(count), writes(live), strict=False):
            patch = {"metadata": {"resourceVersion": str(number + 1), "annotations": {"revision": str(number)}}}
            stored = obj | {"metadata": obj["metadata"] | patch["metadata"]}
            sent = {"create": obj, "patch": patch, "delete": {"kind": "DeleteOptions"}}[verb]
            answer = {"apiVersion": "v1", "kind": "Status", "metadata": {}} if verb == "delete" else stored
            log.write(event(number, verb, obj, "RequestResponse", requestObject=sent, responseObject=answer))
            log.write(event(number, "get", obj, "Metadata") * READS_FOR_A_WRITE)
            denied += is_denied
    return denied


def row(title: str, count: int, times: Times, memory: str, peer: Times, peer_count: int) -> str:
    ratios = (f"{count / own / (peer_count / other):.2f}" for own, other in zip(times, peer, strict=True))
    return f"| {title} | {times}{memory} | {count / times.wall:,.0f} | {' | '.join(ratios)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=1_000_000, help="another row has a quarter as many")
    parser.add_argument("--live", type=int, default=2_000, help="the most objects that exist at one time")
    parser.add_argument("--runs", type=int, default=1, help="each time is the median of this many runs")
    options = parser.parse_args()
    write_bytecode()
    print("| Run | Time and memory | Decisions a second | Of check's rate, wall | CPU |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        variables, report = {"VAPC_CACHE_DIR": str(folder / "cache")}, folder / "report"
        objects = min(CHECKED_OBJECTS, options.events // 10)
        check = [*VAPC, "check", "-p", str(SPECS), "--format", "json", str(write_workload(objects, folder))]
        memory = peak_memory(check, variables)  # Fills the cache too.
        for events in (options.events // 4, options.events):
            count, log = events // (READS_FOR_A_WRITE + 1), folder / "audit.log"
            denied = write_log(log, count, options.live)
            replay = [*VAPC, "replay", "-p", str(SPECS), "--format", "json", str(log)]
            contenders = [partial(time_once, each, report, variables, worst=1) for each in (check, replay)]
            peer, ours = in_turns(contenders, options.runs)
            summary = json.loads(report.read_text().rpartition('"summary": ')[2][:-2])
            if (summary["objects"], summary["denied"], summary["undecided"]) != (count, denied, 0):
                sys.exit(f"expected {count} writes and {denied} denials, not {summary}")
            title = f"`replay`, {events:,} events ({log.stat().st_size >> 20:,} MiB)"
            print(row(title, count, ours, peak_memory(replay, variables), peer, objects), flush=True)
        print(row(f"`check`, {objects:,} objects", objects, peer, memory, peer, objects))


if __name__ == "__main__":
    main()
