"""The answers recorded from a real API server."""

import json

import pytest

from tests.support.paths import recorded_cel
from vapc import cel
from vapc.releases import LATEST, SUPPORTED


def outcome(row, release=LATEST):
    try:
        value = cel.evaluate(row["expr"], {"object": row.get("object")}, result=bool, kubernetes=str(release))
    except cel.CompileError as error:
        return "refused", str(error).partition("\n")[0]
    except cel.EvalError as error:
        return "error", str(error)
    return json.dumps(value), None


@pytest.mark.parametrize("name", ["cel-spec", "kubernetes", "cost", "versions"])
def test_gives_the_recorded_outcome_and_text(name):
    recorded = recorded_cel(name)
    assert recorded
    assert [row["expr"] for row in recorded if outcome(row) != (row["want"], row.get("error"))] == []


def test_each_feature_is_accepted_from_its_first_release():
    for row in recorded_cel("versions"):
        accepting = [str(release) for release in SUPPORTED if outcome(row, release)[0] != "refused"]
        assert accepting == [str(each) for each in SUPPORTED if row["since"] and str(each) >= row["since"]], row["expr"]
