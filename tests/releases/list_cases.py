"""Expressions with the list functions, and the outcome and cost that kube-apiserver 1.36 gives each."""

import json

from tests.cel.libraries.cases import Row, case_of
from tests.support.paths import RECORDED
from tools.cel_fuzz.judges import Outcome

_TABLE = json.loads((RECORDED / "releases/list-costs.json").read_bytes())
ROWS = [
    Row(case_of(row["expr"], **_TABLE["spec"]), Outcome(row["want"], row.get("error", "")), row.get("cost"))
    for row in _TABLE["rows"]
]
