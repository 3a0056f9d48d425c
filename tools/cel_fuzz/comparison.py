"""Finds and names the differences between an engine and the server."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from vapc.cel.engine import EXPRESSION_COST_LIMIT
from vapc.live import Server

from .expressions import Case, random_case
from .judges import Bench, Outcome, ask_engine

CASES_TO_A_POLICY = 200
# The server walks a map in random order, so it has several answers to some cases. Ours must be one of them.
REPEATS = 60


def difference(case: Case, ours: Outcome, theirs: Outcome) -> str | None:
    """A wrong `value` is the worst: a true for a false, or another value in the error of a case that reveals it."""
    if ours == theirs or (ours.kind, theirs.text) == ("refused", "no reply"):
        return None
    if ours.kind in ("unsupported", "disagreement"):
        return ours.kind
    if {ours.kind, theirs.kind} == {"true", "false"}:
        return "value"
    shown = [_shows_value(case, ours), _shows_value(case, theirs)]
    if all(shown):
        return "value"
    return "outcome" if ours.kind != theirs.kind or any(shown) else f"{ours.kind} text"


def _shows_value(case: Case, outcome: Outcome) -> bool:
    return case.reveals and re.match(r"no such key: [a-zA-Z_.]+ ", outcome.text) is not None


def compare(bench: Bench, case: Case, refusal: Outcome | None, engine: str) -> tuple[Outcome, str | None, str]:
    """The server's outcome, the kind of difference, and what differs."""
    ours, cost = ask_engine(engine, case, bench.release)
    theirs = refusal or bench.ask(case)
    if kind := difference(case, ours, theirs):
        if refusal or all(bench.ask(case) != ours for _ in range(REPEATS)):
            return theirs, kind, f"  vapc:   {' '.join(ours)}\n  server: {' '.join(theirs)}"
    elif ours.text.startswith("internal error"):
        pass  # The server's evaluator has crashed, and nothing is charged.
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
        outcomes["revealed value" if _shows_value(case, theirs) else theirs.kind] += 1
        if kind:
            differences[kind] += 1
            print(f"{kind} ({case.family}): {case.expression}\n  spec:   {json.dumps(case.spec)}\n{detail}", flush=True)
    print(f"{count} cases: {_listed(outcomes)}\ndifferences: {_listed(differences) or 'none'}")
    return differences.total() - differences["unsupported"]


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())
