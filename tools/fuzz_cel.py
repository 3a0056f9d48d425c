"""Compare vapc's CEL engines with a real API server on random expressions.

    python tools/fuzz_cel.py --seed 1 --count 5000 [--family strings] [--engine cel-python] [--kubernetes 1.32]

It prints each difference in outcome, value, error text or run-time cost, then the totals, and fails if there is any.
"""

from __future__ import annotations

import argparse
import sys

from cel_fuzz.comparison import run
from cel_fuzz.expressions import FAMILIES

from vapc.live import control_plane
from vapc.releases import DEFAULT, Release


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--family", action="append", choices=FAMILIES, help="repeatable; all by default")
    parser.add_argument("--engine", choices=["native", "cel-python"], default="native")
    parser.add_argument("--kubernetes", type=Release.parse, default=DEFAULT)
    options = parser.parse_args()
    with control_plane(options.kubernetes) as server:
        return int(run(server, options.seed, options.count, options.family or FAMILIES, options.engine) > 0)


if __name__ == "__main__":
    sys.exit(main())
