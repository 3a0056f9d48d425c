"""The native CEL engine beside stock cel-python and hand-written Python, on one check of a three-container pod.

    python benchmarks/cel.py

It prints the CPU time of one evaluation, the least of several interleaved rounds, and fails if the native engine is
not 200 times as fast as cel-python. Compiling the expression and converting the pod are not timed for either;
`vapc.cel.evaluate` also looks up the program and inspects what it can read of the pod on each call.
"""

from __future__ import annotations

import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

import celpy

from vapc import cel
from vapc.cel.engine import Environment, Meter, load_engine
from vapc.cel.types import BOOL, DYN
from vapc.releases import DEFAULT

REQUIRED_RATIO = 200
ROUNDS = 7
EXPRESSION = (
    "object.spec.containers.all(c, has(c.securityContext) && has(c.securityContext.readOnlyRootFilesystem)"
    " && c.securityContext.readOnlyRootFilesystem == true)"
)
POD: dict[str, Any] = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "web", "namespace": "shop"},
    "spec": {
        "containers": [
            {"name": name, "image": f"example.com/{name}:1", "securityContext": {"readOnlyRootFilesystem": True}}
            for name in ("app", "proxy", "logs")
        ]
    },
}


def stock_cel_python() -> Callable[[], object]:
    environment = celpy.Environment()
    program = environment.program(environment.compile(EXPRESSION))
    activation = {"object": celpy.json_to_cel(POD)}
    return lambda: program.evaluate(activation)


def native() -> Callable[[], object]:
    program = load_engine("native").compile(EXPRESSION, Environment(DEFAULT, {"object": DYN}), [BOOL])
    activation, meter = {"object": POD}, Meter()
    return lambda: program.evaluate(activation, meter)


def by_hand() -> bool:
    containers = POD["spec"]["containers"]
    return all(each.get("securityContext", {}).get("readOnlyRootFilesystem") is True for each in containers)


def main() -> int:
    # Each with the number of evaluations in a round.
    contenders = {
        "stock cel-python": (stock_cel_python(), 100),
        "native, counting cost": (native(), 50_000),
        "vapc.cel.evaluate": (lambda: cel.evaluate(EXPRESSION, {"object": POD}), 20_000),
        "hand-written Python": (by_hand, 100_000),
    }
    seconds = dict.fromkeys(contenders, float("inf"))
    for _ in range(ROUNDS):
        for name, (run, count) in contenders.items():
            if not run():
                raise SystemExit(f"{name} gives the wrong answer")
            seconds[name] = min(seconds[name], timeit.timeit(run, timer=time.process_time, number=count) / count)
    ratios = {name: seconds["stock cel-python"] / taken for name, taken in seconds.items()}
    for name, taken in seconds.items():
        print(f"{name:22} {taken * 1e6:9.2f} µs {ratios[name]:7.0f}x")
    return int(ratios["native, counting cost"] < REQUIRED_RATIO)


if __name__ == "__main__":
    sys.exit(main())
