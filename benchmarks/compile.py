"""Time `vapc compile` beside the first release, on specs that neither has seen before.

    python benchmarks/compile.py [--specs 100] [--runs 3]

The first release comes from this repository's history, and runs with the same Python and libraries.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from measuring import HERE, VAPC, Times, in_turns, time_once, write_bytecode, write_specs

FIRST_RELEASE = "cbd6e02"


def check_out(commit: str, folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "compiler", "templates"], cwd=HERE.parent)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder / "compiler"


def compile_once(source: Path, specs: Path) -> Times:
    """With an empty cache and an empty output folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        variables = {"PYTHONPATH": str(source), "VAPC_CACHE_DIR": str(folder / "cache")}
        return time_once([*VAPC, "compile", specs, "--output", folder / "out"], folder / "report", variables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--specs", type=int, default=100)
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of this many runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_specs(options.specs, folder / "specs")
        sources = [HERE.parent / "compiler", check_out(FIRST_RELEASE, folder / "released")]
        for source in sources:
            write_bytecode(source)
        ours, first = in_turns([partial(compile_once, source, folder / "specs") for source in sources], options.runs)
    print("| Specs | vapc | The first release | Times faster, wall | Times faster, CPU |\n|---|---|---|---|---|")
    print(f"| {options.specs} | {ours} | {first} | {first.over(ours)} |")


if __name__ == "__main__":
    main()
