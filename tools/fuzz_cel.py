"""Compare vapc's CEL engines with a real API server on random expressions.

    python tools/fuzz_cel.py --seed 1 --count 5000 [--family strings] [--engine cel-python]

It prints each difference in outcome, value, error text or run-time cost, then the totals, and fails if there is any.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from cel_fuzz.expressions import FAMILIES, Case, random_case
from cel_fuzz.judges import Bench, Outcome, ask_engine

from vapc.cel.engine import EXPRESSION_COST_LIMIT
from vapc.live import Server, control_plane

CASES_TO_A_POLICY = 200
# The server walks a map in random order, so it has several answers to some cases. Ours must be one of them.
REPEATS = 60


def difference(case: Case, ours: Outcome, theirs: Outcome) -> str | None:
    """A wrong `value` is the worst: a true for a false, or another value in the error of a case that reveals it."""
    if ours == theirs or (ours.kind, theirs.text) == ("refused", "no reply"):
        return None
    if ours.kind == "unsupported":
        return ours.kind
    if {ours.kind, theirs.kind} == {"true", "false"}:
        return "value"
    shown = [
        case.reveals and each.text.startswith("no such key: ") and " " in each.text[13:] for each in (ours, theirs)
    ]
    if all(shown):
        return "value"
    return "outcome" if ours.kind != theirs.kind or any(shown) else f"{ours.kind} text"


def compare(bench: Bench, case: Case, refusal: Outcome | None, engine: str) -> tuple[Outcome, str | None, str]:
    """The server's outcome, the kind of difference, and what differs."""
    ours, cost = ask_engine(engine, case)
    theirs = refusal or bench.ask(case)
    if kind := difference(case, ours, theirs):
        if refusal or all(bench.ask(case) != ours for _ in range(REPEATS)):
            return theirs, kind, f"  vapc:   {' '.join(ours)}\n  server: {' '.join(theirs)}"
    elif not refusal and cost <= EXPRESSION_COST_LIMIT and (actual := bench.cost(case, cost)) != cost:
        within = EXPRESSION_COST_LIMIT - cost
        if not any(bench.ask(case, within) == ours != bench.ask(case, within + 1) for _ in range(REPEATS)):
            return theirs, "cost", f"  vapc:   {cost}\n  server: {actual}"
    return theirs, None, ""


def compare_all(bench: Bench, cases: Sequence[Case], engine: str) -> Iterator[tuple[Case, Outcome, str | None, str]]:
    for start in range(0, len(cases), CASES_TO_A_POLICY):
        batch = cases[start : start + CASES_TO_A_POLICY]
        refusals = bench.refusals(batch)
        with bench.holding([case for case in batch if case.expression not in refusals]):
            for case in batch:
                yield case, *compare(bench, case, refusals.get(case.expression), engine)


def run(server: Server, seed: int, count: int, families: Sequence[str], engine: str) -> int:
    """Print the report, and return the number of differences."""
    cases = [random_case(f"{seed}/{number}", families) for number in range(count)]
    outcomes: Counter[str] = Counter()
    differences: Counter[str] = Counter()
    for case, theirs, kind, detail in compare_all(Bench(server), cases, engine):
        outcomes["revealed value" if case.reveals and theirs.text.startswith("no such key") else theirs.kind] += 1
        if kind:
            differences[kind] += 1
            print(f"{kind} ({case.family}): {case.expression}\n  spec:   {json.dumps(case.spec)}\n{detail}", flush=True)
    print(f"{count} cases: {_listed(outcomes)}\ndifferences: {_listed(differences) or 'none'}")
    return differences.total() - differences["unsupported"]


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--family", action="append", choices=FAMILIES, help="repeatable; all by default")
    parser.add_argument("--engine", choices=["native", "cel-python"], default="native")
    options = parser.parse_args()
    with control_plane() as server:
        return int(run(server, options.seed, options.count, options.family or FAMILIES, options.engine) > 0)


if __name__ == "__main__":
    sys.exit(main())
