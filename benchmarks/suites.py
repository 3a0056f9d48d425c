"""Time `vapc test` on a project, and on one with ten times the specs and suites.

    python benchmarks/suites.py [--specs 10] [--runs 3]

Each spec has a suite, which names the whole folder as its policies and has a Namespace of its own.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

import yaml
from measuring import VAPC, in_turns, time_once, write_bytecode, write_specs, write_workload

CASES = 3


def write_project(count: int, folder: Path) -> Path:
    """The cases are the workload's objects. They expect nothing, and so are all decided, explained and shown."""
    objects = json.loads(write_workload(count * CASES, folder).with_suffix(".json").read_text())["items"]
    project = folder / f"project-{count}"
    for number, spec in enumerate(write_specs(count, project)):
        name, own = spec["metadata"]["name"], objects[number * CASES : (number + 1) * CASES]
        suite = {
            "apiVersion": "vapc/v1",
            "kind": "TestSuite",
            "policies": ["."],
            "cluster": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}],
            "cases": [{"name": each["metadata"]["name"], "object": each} for each in own],
        }
        (project / f"{name}.test.yaml").write_text(yaml.safe_dump(suite, sort_keys=False))
    return project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--specs", type=int, default=10, help="in the smaller project")
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of this many runs")
    options = parser.parse_args()
    write_bytecode()
    counts = (options.specs, 10 * options.specs)
    print(f"| Cache | {counts[0]} specs and suites | {counts[1]} | Times the cost, wall | Times the cost, CPU |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = [[*VAPC, "test", write_project(count, folder)] for count in counts]
        for title, cache in (("None", ""), ("Filled", str(folder / "cache"))):
            runs = [partial(time_once, command, folder / "report", {"VAPC_CACHE_DIR": cache}) for command in commands]
            if cache:
                in_turns(runs, 1)
            small, large = in_turns(runs, options.runs)
            print(f"| {title} | {small} | {large} | {large.over(small)} |", flush=True)


if __name__ == "__main__":
    main()
