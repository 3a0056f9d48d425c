"""What the benchmarks share: their inputs, and how a command is timed."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import yaml

HERE = Path(__file__).resolve().parent
RULES = HERE / "rules"
SPECS = HERE.parent / "docs/examples/twelve-rules.yaml"
VAPC = [sys.executable, "-m", "vapc"]


class Times(NamedTuple):
    """In seconds. The CPU time includes that of a command's workers."""

    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} s CPU)"

    def over(self, other: Times) -> str:
        """The two ratios, as cells of a table."""
        return f"{self.wall / other.wall:.2f} | {self.cpu / other.cpu:.2f}"


def time_once(command: Sequence[str | Path], output: Path, variables: Mapping[str, str], worst: int = 0) -> Times:
    """`variables` are added to the environment. An exit status above `worst` ends the benchmark."""
    with output.open("wb") as stream:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=stream, stderr=subprocess.DEVNULL, env={**os.environ, **variables})
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if not 0 <= process.returncode <= worst:
        sys.exit(f"exit status {process.returncode}: {' '.join(map(str, command))}")
    return Times(wall, usage.ru_utime + usage.ru_stime)


def peak_memory(command: list[str], variables: dict[str, str]) -> str:
    """The most resident memory seen in the command and its workers together. Shared pages count in each."""
    peak, environment = 0, {**os.environ, **variables}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment) as process:
        while process.poll() is None:
            table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True, check=True)
            rows = [list(map(int, row.split())) for row in table.stdout.splitlines()]
            peak = max(peak, sum(kibibytes for *ids, kibibytes in rows if process.pid in ids))
            time.sleep(0.05)
    return f", {peak / 1024:,.0f} MiB"


def in_turns(contenders: Sequence[Callable[[], Times]], runs: int) -> list[Times]:
    """The median of each. They take turns, so that a busy spell on the machine slows them alike."""
    rounds = [[run() for run in contenders] for _ in range(runs)]
    return [Times(*map(median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]


def write_bytecode(folder: Path = HERE.parent / "compiler") -> None:
    """An installed vapc has it, and a checkout may not."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)


def write_workload(count: int, folder: Path) -> Path:
    out = folder / str(count)
    subprocess.run([sys.executable, HERE / "workload.py", str(count), out], check=True, stdout=subprocess.DEVNULL)
    return out / "manifests.yaml"


def write_specs(count: int, folder: Path) -> list[dict[str, Any]]:
    """Copies of the four specs in SPECS, a file each. Their rules differ in names, globs and bounds, as teams' do."""
    originals = list(yaml.safe_load_all(SPECS.read_text()))
    folder.mkdir(parents=True)
    specs = []
    for number in range(count):
        original = originals[number % len(originals)]
        rules = [_varied(rule, number) for rule in original["spec"]["rules"]]
        name = f"{original['metadata']['name']}-{number}"
        specs.append({**original, "metadata": {"name": name}, "spec": {**original["spec"], "rules": rules}})
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(specs[-1], sort_keys=False))
    return specs


def _varied(rule: dict[str, Any], number: int) -> dict[str, Any]:
    varied = {**rule, "name": f"{rule['name']}-{number}"}
    if "like" in rule:
        varied["like"] = [*rule["like"], f"team-{number}.example.com/*"]
    if isinstance(rule.get("max"), int):
        varied["max"] = rule["max"] + number
    return varied
