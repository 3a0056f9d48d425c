"""Time `vapc check` beside conftest, on the same objects and the same twelve rules.

    python benchmarks/check.py [--objects 10000] [--runs 3] [--conftest PATH]

It prints the table of docs/performance.md, and fails if the two tools do not deny the same objects.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
RULES = HERE / "rules"
VAPC = [str(Path(sys.executable).with_name("vapc")), "check", "-p", str(RULES / "policies.yaml"), "--format", "json"]
# A run of one object is so short that it takes many to see past the noise.
RUNS_OF_ONE_OBJECT = 21


class Tool(NamedTuple):
    command: list[str]
    denied: Callable[[Any], set[str]]
    """From its JSON output to `Kind/namespace/name` for each denied object."""


class Figures(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float | None

    def __str__(self) -> str:
        memory = f", {self.mebibytes:,.0f} MiB" if self.mebibytes else ""
        return f"{self.wall:.2f} s ({self.cpu:.2f} s CPU){memory}"


def denied_by_vapc(report: Any) -> set[str]:
    denied = (each for each in report["results"] if each["decision"]["verdict"] == "deny")
    return {f"{each['kind']}/{each['namespace']}/{each['name']}" for each in denied}


def denied_by_conftest(report: Any) -> set[str]:
    return {failure["msg"].partition(":")[0] for each in report for failure in each.get("failures", [])}


def time_once(command: list[str], output: Path) -> tuple[float, float]:
    """Wall and CPU seconds. The CPU time includes that of the command's workers."""
    with output.open("wb") as stream:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=stream, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"exit status {process.returncode}: {' '.join(command)}")
    return wall, usage.ru_utime + usage.ru_stime


def peak_memory(command: list[str]) -> float:
    """The most resident MiB seen in the command and its workers together. Shared pages count in each."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True, check=True)
            rows = [list(map(int, row.split())) for row in table.stdout.splitlines()]
            peak = max(peak, sum(kibibytes for *ids, kibibytes in rows if process.pid in ids))
            time.sleep(0.05)
    return peak / 1024


def compare(tools: list[Tool], manifests: Path, runs: int, with_memory: bool) -> list[Figures]:
    """The tools take turns, so that a busy spell on the machine slows them alike."""
    outputs = [manifests.with_name(f"report-{number}") for number in range(len(tools))]
    commands = [[*tool.command, str(manifests)] for tool in tools]
    rounds = [list(map(time_once, commands, outputs)) for _ in range(runs)]
    first, *others = (tool.denied(json.loads(path.read_bytes())) for tool, path in zip(tools, outputs, strict=True))
    for other in others:
        if other != first:
            sys.exit(f"the tools differ on {manifests.name}: {sorted(other ^ first)[:10]}")
    return [
        Figures(
            median(wall for wall, _ in times),
            median(cpu for _, cpu in times),
            peak_memory(command) if with_memory else None,
        )
        for command, times in zip(commands, zip(*rounds, strict=True), strict=True)
    ]


def print_row(title: str, figures: list[Figures]) -> None:
    ours, *peer = figures
    beside = f"{peer[0]} | {peer[0].wall / ours.wall:.2f} | {peer[0].cpu / ours.cpu:.2f}" if peer else "| |"
    print(f"| {title} | {ours} | {beside} |", flush=True)


def write_workload(count: int, folder: Path) -> Path:
    out = folder / str(count)
    subprocess.run([sys.executable, HERE / "workload.py", str(count), out], check=True, stdout=subprocess.DEVNULL)
    return out / "manifests.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--objects", type=int, default=10_000, help="the last row has ten times as many")
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of this many runs")
    parser.add_argument("--conftest", default="conftest", help="the conftest program")
    options = parser.parse_args()
    if not shutil.which(options.conftest):
        parser.error("conftest was not found; install it from conda-forge, or give --conftest")
    vapc = Tool(VAPC, denied_by_vapc)
    conftest = Tool([options.conftest, "test", "-p", str(RULES), "-o", "json"], denied_by_conftest)
    count, runs = options.objects, options.runs

    print("| Input | vapc | conftest | Times faster, wall | Times faster, CPU |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        manifests = write_workload(count, folder)
        print_row(f"{count:,} objects, YAML", compare([vapc, conftest], manifests, runs, with_memory=True))
        as_list = manifests.with_suffix(".json")
        print_row("The same as one JSON List", compare([vapc, conftest], as_list, runs, with_memory=True))
        one = write_workload(1, folder)
        print_row("One object", compare([vapc, conftest], one, RUNS_OF_ONE_OBJECT, with_memory=False))
        many = write_workload(10 * count, folder)
        print_row(f"{10 * count:,} objects, YAML", compare([vapc], many, runs, with_memory=True))


if __name__ == "__main__":
    main()
