"""What the policies compiled from twelve rules cost a real API server, beside the same rules written by hand.

    python benchmarks/server.py [--rounds 5] [--specs FILE]

The time is that of the server's policy plugin, by its own metrics. The floor is a policy that checks nothing.
"""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from measuring import RULES, SPECS, write_workload

from vapc.live import Server, control_plane, markers
from vapc.live.objects import Objects
from vapc.loading import load_manifests
from vapc.source import Document, Object, read_objects

OBJECTS = 400
PREFIXES = {"Pod": "api", "Deployment": "apis", "StatefulSet": "apis", "CronJob": "apis"}
CLOCK = r'(?m)^apiserver_admission_controller_admission_duration_seconds_sum\{name="ValidatingAdmissionPolicy".* (\S+)$'
Request = tuple[str, str, Object]


def batches(server: Server) -> dict[str, list[Request]]:
    """Half of the workload is to be created. The other half is stored, to be annotated or given a new status."""
    with tempfile.TemporaryDirectory() as folder:
        workload = json.loads(write_workload(OBJECTS, Path(folder)).with_suffix(".json").read_text())["items"]
    creates, updates, statuses = [], [], []
    for index, obj in enumerate(each for each in workload if each["kind"] in PREFIXES):
        namespace, kind = obj["metadata"]["namespace"], obj["kind"]
        server.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        server.call("POST", f"/api/v1/namespaces/{namespace}/serviceaccounts", {"metadata": {"name": "default"}})
        path = f"/{PREFIXES[kind]}/{obj['apiVersion']}/namespaces/{namespace}/{kind.lower()}s"
        if index % 2:
            creates.append(("POST", path, obj))
            continue
        if not (reply := server.call("POST", path, obj)).ok:
            raise SystemExit(reply.message)
        stored, path = reply.body, f"{path}/{obj['metadata']['name']}"
        updates.append(("PUT", path, stored | {"metadata": stored["metadata"] | {"annotations": {"a": "b"}}}))
        if kind == "Pod":
            statuses += [("PUT", f"{path}/status", stored | {"status": stored["status"] | {"message": "m"}})] * 5
    return {"CREATE": creates, "UPDATE that changes nothing the rules read": updates, "A pod's status": statuses}


def microseconds(server: Server, batch: Sequence[Request]) -> float:
    def clock() -> float:
        return sum(map(float, re.findall(CLOCK, server.call("GET", "/metrics").body)))

    start = clock()
    for method, path, body in batch:
        server.call(method, f"{path}?dryRun=All", body)
    return (clock() - start) * 1e6 / len(batch)


def time_under(server: Server, policies: Sequence[Document], requests: dict[str, list[Request]]) -> list[float]:
    objects, before = Objects(server), server.storage.snapshot()
    for document in policies:
        objects.store(document.value)
    marker = markers.await_loading(server, objects, ())
    times = [microseconds(server, batch) for batch in requests.values()]
    server.storage.roll_back(before)
    markers.await_dropping(server, marker)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5, help="each time is the median of this many rounds")
    parser.add_argument("--specs", default=SPECS, help="other specs or policies to put in place of the twelve rules")
    options = parser.parse_args()
    with control_plane() as server:
        files = (options.specs, RULES / "policies.yaml", RULES / "floor.yaml")
        sets = [load_manifests(read_objects([file]), server.release).manifests for file in files]
        requests = batches(server)
        rounds = [[time_under(server, policies, requests) for policies in sets] for _ in range(options.rounds)]
    print("| Request | From specs | By hand | Ratio | Ratio of the floor |\n|---|---|---|---|---|")
    for row, name in enumerate(requests):
        ours, by_hand, floor = (median(times[side][row] for times in rounds) for side in range(len(sets)))
        print(f"| {name} | {ours:,.0f} µs | {by_hand:,.0f} µs | {ours / by_hand:.2f} | {floor / by_hand:.2f} |")


if __name__ == "__main__":
    main()
