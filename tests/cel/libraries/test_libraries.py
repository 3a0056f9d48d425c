import subprocess
import sys

import pytest

from tests.cel.libraries.cases import FREE, ROWS
from tests.support.paths import ROOT
from tools.cel_fuzz.expressions import random_case
from tools.cel_fuzz.judges import ask_engine
from tools.document_libraries import DOCUMENTED, PAGE, page
from vapc import cel
from vapc.releases import NEWEST


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS.keys())
def test_gives_the_servers_outcome_and_cost(row):
    outcome, cost = ask_engine("native", row.case)
    assert outcome == row.outcome
    assert row.cost is None or cost - ask_engine("native", FREE)[1] == row.cost


FIRST_RELEASES = {
    "isIP('::')": ("1.30", "1.31"),
    "isCIDR('::/0')": ("1.30", "1.31"),
    "format.named('uuid').hasValue()": ("1.31", "1.32"),
    "true || authorizer.group('').resource('pods').fieldSelector('a=b').check('list').allowed()": ("1.31", "1.32"),
    "isSemver('1.2.3')": ("1.33", "1.34"),
    r"'a'.matches(r'\p{latin}')": ("1.33", "1.34"),
    "('%d' + '').format([1]) == '1'": ("1.31", "1.32"),
}


@pytest.mark.parametrize(("source", "releases"), FIRST_RELEASES.items())
def test_is_refused_before_its_first_release(source, releases):
    with pytest.raises(cel.CompileError):
        cel.evaluate(source, kubernetes=releases[0])
    assert cel.evaluate(source, kubernetes=releases[1]) is True


def test_the_oldest_release_does_not_check_a_format():
    assert cel.evaluate("'%d'.format([1, 2])", kubernetes="1.30") == "1"


ONCE_AN_ERROR = {
    "''.indexOf('a')": ("1.31", "1.32"),
    "'a'.indexOf('a', 1)": ("1.31", "1.32"),
    "'a'.lastIndexOf('a', 1)": ("1.31", "1.32"),
    "''.lastIndexOf('a')": ("1.33", "1.34"),
}


@pytest.mark.parametrize(("source", "releases"), ONCE_AN_ERROR.items())
def test_a_search_past_the_end_fails_on_older_releases(source, releases):
    with pytest.raises(cel.EvalError, match="index out of range"):
        cel.evaluate(source, kubernetes=releases[0])
    assert cel.evaluate(source, kubernetes=releases[1]) == -1


DOUBLED = "[text]" + ".map(x, [x, x])" * 60
RUNAWAYS = {
    "replace": "text.replace('', text)",
    "join": "items.join(text)",
    "format": f"'%s'.format({DOUBLED})",
    "a sum of quantities": "quantity('1e999999999').add(1)",
    "a chain of sums": "quantity('1e5900').add(quantity('1e3900')).add(quantity('1e1900')).add(1)",
    "sets": "sets.intersects(items, items)",
    "a search": f"{DOUBLED}.indexOf({DOUBLED}[0])",
}


@pytest.mark.parametrize("source", RUNAWAYS.values(), ids=RUNAWAYS.keys())
def test_does_not_run_away(source):
    with pytest.raises(cel.EvalError, match="operation cancelled"):
        cel.evaluate(source, {"text": "x" * 100_000, "items": ["x"] * 10_000})


def test_shows_a_quantity_in_its_own_units():
    shown = cel.evaluate("[quantity('1.5Gi'), quantity('0.5').add(1), quantity('1000E')]")
    assert shown == ["1536Mi", "1500m", "1e21"]


@pytest.mark.parametrize("function", ["isQuantity", "isSemver", "isIP", "isCIDR", "isURL"])
def test_takes_more_digits_than_python_converts(function):
    assert cel.evaluate(f"{function}('1.1.' + digits) || {function}('::/' + digits)", {"digits": "9" * 5000}) is False


@pytest.mark.parametrize("family", DOCUMENTED)
def test_random_calls_fail_only_as_cel_does(family):
    cases = [random_case(f"{family}/{seed}", [family]) for seed in range(25)]
    kinds = {ask_engine("native", case, NEWEST)[0].kind for case in cases}
    assert {"error"} <= kinds <= {"true", "false", "error", "refused"}


def test_loading_the_libraries_loads_no_slow_module():
    script = "import sys, vapc.cel.registry as registry; registry.libraries(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "vapc.cel.libraries.regex" in loaded
    assert not {"re2", "decimal", "ipaddress", "urllib.parse", "celpy"} & set(loaded)


def test_the_reference_is_current():
    assert (ROOT / PAGE).read_text(encoding="utf-8") == page(), "run python tools/document_libraries.py"
