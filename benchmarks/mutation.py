"""Time `vapc check` with three Mutation rules beside the twelve rules alone, on the same objects.

    python benchmarks/mutation.py [--objects 10000] [--runs 3] [--format json]

It prints the table of docs/performance.md.
"""

from __future__ import annotations

import argparse
import tempfile
from functools import partial
from pathlib import Path

import yaml
from check import peak_memory
from measuring import HERE, SPECS, VAPC, in_turns, time_once, write_bytecode, write_workload

MUTATION = HERE.parent / "docs/examples/mutation/defaults.yaml"


def write_inputs(folder: Path) -> dict[str, list[Path]]:
    """Each row's title, with its specs. The rules are made to change every workload, which is the slowest case."""
    spec = yaml.safe_load(MUTATION.read_text())
    _, team, mirror = spec["spec"]["rules"]
    team["set"]["default"] = "none"
    mirror["replacePrefix"] = {"registry.example.com/": "mirror.example.com:5000/"}
    apart = [
        spec | {"metadata": {"name": rule["name"]}, "spec": spec["spec"] | {"rules": [rule]}}
        for rule in spec["spec"]["rules"]
    ]
    (folder / "one.yaml").write_text(yaml.safe_dump(spec))
    (folder / "three.yaml").write_text(yaml.safe_dump_all(apart))
    return {
        "The twelve rules": [SPECS],
        "With a Mutation of three rules": [SPECS, folder / "one.yaml"],
        "With three Mutations of one rule": [SPECS, folder / "three.yaml"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--objects", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of this many runs")
    parser.add_argument("--format", default="json", help="json includes each admitted object, and text does not")
    options = parser.parse_args()
    write_bytecode()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        manifests, rows = write_workload(options.objects, folder), write_inputs(folder)
        variables = {"VAPC_CACHE_DIR": str(folder / "cache")}
        commands = [
            [*VAPC, "check", *(f"--policy={each}" for each in specs), "--format", options.format, str(manifests)]
            for specs in rows.values()
        ]
        memory = [peak_memory(command, variables) for command in commands]  # This fills the cache too.
        contenders = [partial(time_once, command, folder / "report", variables, worst=1) for command in commands]
        times = in_turns(contenders, options.runs)
    print("| Policies | vapc | Times as long, wall | Times as long, CPU |\n|---|---|---|---|")
    for title, own, peak in zip(rows, times, memory, strict=True):
        print(f"| {title} | {own}{peak} | {own.over(times[0])} |")


if __name__ == "__main__":
    main()
