"""Time `vapc check` beside conftest, on the same objects and the same twelve rules.

    python benchmarks/check.py [--objects 10000] [--runs 3] [--conftest PATH] [--only ROW] [--alone]

It prints the table of docs/performance.md, and fails if the two tools do not deny the same objects.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from measuring import RULES, SPECS, VAPC, in_turns, peak_memory, time_once, write_bytecode, write_workload

# A run of one object is so short that it takes many to see past the noise.
RUNS_OF_ONE_OBJECT = 21


class Row(NamedTuple):
    title: str
    is_one_object: bool = False
    suffix: str = ".yaml"
    is_cached: bool = True


ROWS = {
    "many": Row("{:,} objects"),
    "json": Row("The same as one JSON List", suffix=".json"),
    "one": Row("One object", is_one_object=True),
    "uncached": Row("One object, with nothing cached", is_one_object=True, is_cached=False),
}


def denied_by_vapc(report: Any) -> set[str]:
    denied = (each for each in report["results"] if each["decision"]["verdict"] == "deny")
    return {f"{each['kind']}/{each['namespace']}/{each['name']}" for each in denied}


def denied_by_conftest(report: Any) -> set[str]:
    return {failure["msg"].partition(":")[0] for each in report for failure in each.get("failures", [])}


def alone(manifests: Path) -> str:
    """For an input that conftest would take minutes and many gigabytes over."""
    command = [*VAPC, "check", "-p", str(SPECS), "--format", "json", str(manifests)]
    variables = {"VAPC_CACHE_DIR": str(manifests.with_name("cache"))}
    memory = peak_memory(command, variables)
    return f"{time_once(command, manifests.with_name('vapc'), variables, worst=1)}{memory} | | |"


def compare(row: Row, manifests: Path, conftest: str, runs: int) -> str:
    """The row's cells after its title."""
    folder = manifests.parent
    commands = [
        [*VAPC, "check", "-p", str(SPECS), "--format", "json", str(manifests)],
        [conftest, "test", "-p", str(RULES), "-o", "json", str(manifests)],
    ]
    variables = {"VAPC_CACHE_DIR": str(folder / "cache") if row.is_cached else ""}
    reports = [folder / "vapc", folder / "conftest"]
    contenders = [partial(time_once, *pair, variables, worst=1) for pair in zip(commands, reports, strict=True)]
    contenders[0]()  # Fills the cache.
    ours, theirs = in_turns(contenders, runs)
    our_report, their_report = (json.loads(path.read_bytes()) for path in reports)
    if disputed := denied_by_vapc(our_report) ^ denied_by_conftest(their_report):
        sys.exit(f"the tools differ on {sorted(disputed)[:10]}")
    memory = ["" if row.is_one_object else peak_memory(command, variables) for command in commands]
    return f"{ours}{memory[0]} | {theirs}{memory[1]} | {theirs.over(ours)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--objects", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of this many runs")
    parser.add_argument("--conftest", default="conftest", help="the conftest program")
    parser.add_argument("--only", choices=ROWS, action="append", help="measure only this row; repeatable")
    parser.add_argument("--alone", action="store_true", help="measure only vapc, once")
    options = parser.parse_args()
    if not options.alone and not shutil.which(options.conftest):
        parser.error("conftest was not found; install it from conda-forge, or give --conftest")
    write_bytecode()
    print("| Input | vapc | conftest | Times faster, wall | Times faster, CPU |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        workloads: dict[int, Path] = {}
        if options.alone:
            print(f"| {options.objects:,} objects | {alone(write_workload(options.objects, Path(name)))} |")
            return
        for row in map(ROWS.__getitem__, options.only or ROWS):
            count, runs = (1, RUNS_OF_ONE_OBJECT) if row.is_one_object else (options.objects, options.runs)
            workloads[count] = workloads.get(count) or write_workload(count, Path(name))
            cells = compare(row, workloads[count].with_suffix(row.suffix), options.conftest, runs)
            print(f"| {row.title.format(count)} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
