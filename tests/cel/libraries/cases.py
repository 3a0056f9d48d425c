"""The tables in tests/cel/libraries: expressions with the outcome and the cost that kube-apiserver 1.34 gives them."""

from typing import NamedTuple

import yaml

from tests.support.paths import ROOT
from tools.cel_fuzz.expressions import Case
from tools.cel_fuzz.judges import Outcome


class Row(NamedTuple):
    case: Case
    outcome: Outcome
    cost: int | None


def case_of(expression, **spec):
    return Case("", expression, spec, reveals=False)


# The harness wraps each expression in another, and this one shows what that costs.
FREE = case_of("true")


def _row(entry):
    kind = next(key for key in ("value", "error", "refused") if key in entry)
    outcome = Outcome(str(entry[kind]).lower()) if kind == "value" else Outcome(kind, entry[kind])
    return Row(case_of(entry["expression"]), outcome, entry.get("cost"))


ROWS = {
    f"{path.stem}: {name}": _row(entry)
    for path in sorted((ROOT / "tests/cel/libraries").glob("*.yaml"))
    for name, entry in yaml.safe_load(path.read_text(encoding="utf-8")).items()
}
