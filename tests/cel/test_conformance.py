"""The answers recorded from a real API server."""

import json

import pytest

from tests.support.paths import recorded_cel
from vapc import cel
from vapc.releases import DEFAULT, SUPPORTED


def outcome(row, release=DEFAULT):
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
    """The answers were recorded up to 1.34. What came later is in tests/releases."""
    recorded_on = [str(release) for release in SUPPORTED if release <= DEFAULT]
    for row in recorded_cel("versions"):
        accepting = [release for release in recorded_on if outcome(row, release)[0] != "refused"]
        assert accepting == [each for each in recorded_on if row["since"] and each >= row["since"]], row["expr"]
