import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support.suites import OWNED, OWNER_POLICY, UNOWNED, suite, write

PASSES = {"name": "an owner is enough", "object": OWNED, "expect": "allow"}
FAILS = {"name": "a blank owner is fine", "object": UNOWNED, "expect": "allow"}
SHOWN = [{"name": "a map with an owner", "object": OWNED}, {"name": "a map [without]::one", "object": UNOWNED}]


@pytest.fixture
def write_suite(pytester):
    return lambda *cases: write(pytester.path / "a.test.yaml", suite(OWNER_POLICY, *cases))


@pytest.fixture
def run(pytester, monkeypatch):
    """In a process of its own, because syrupy keeps its session in a global. It must not pass for an xdist worker."""
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    return pytester.runpytest_subprocess


def test_each_case_is_a_test(pytester, write_suite, run):
    write_suite(PASSES | {"object": OWNED | {"imutable": True}}, FAILS)
    write(pytester.path / "b.tests.yaml", suite(OWNER_POLICY, PASSES))
    result = run("--junitxml=report.xml", "--vapc-engine=cel-python")
    result.assert_outcomes(passed=1, failed=1, warnings=2)
    result.stdout.fnmatch_lines(["*b.tests.yaml:1: UserWarning: misnamed-suite: *"])
    result.stdout.fnmatch_lines(['*a.test.yaml:*: UserWarning: unknown-field: *did you mean "immutable"?'])
    result.stdout.fnmatch_lines(["*expected allow, got deny", "*a.test.yaml:*", "*object.data.owner != ''"])
    cases = ElementTree.parse(pytester.path / "report.xml").findall(".//testcase")
    assert [case.get("name") for case in cases] == [PASSES["name"], FAILS["name"]]


def test_selection_and_xdist(write_suite, run):
    write_suite(PASSES, FAILS, *SHOWN)
    run("-k", "not blank", "-n", "2", "--snapshot-update").assert_outcomes(passed=3)
    assert run("a.test.yaml::a map [without]: :one").ret == pytest.ExitCode.OK


def test_snapshots(pytester, write_suite, run):
    snapshots = pytester.path / "__snapshots__" / "a.test.ambr"
    write_suite(*SHOWN)
    run("--snapshot-update").assert_outcomes(passed=2)
    assert "name an owner" in snapshots.read_text()

    write_suite(SHOWN[0] | {"object": UNOWNED})
    result = run()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*+*'verdict': 'deny',", "*1 snapshot unused*"])

    write_suite(SHOWN[0])
    run("--snapshot-update").assert_outcomes(passed=1)
    assert "name an owner" not in snapshots.read_text()


def test_without_syrupy_a_case_with_no_expectation_is_skipped(write_suite, run):
    write_suite(PASSES, SHOWN[0])
    run("-p", "no:syrupy").assert_outcomes(passed=1, skipped=1)


def test_a_broken_suite_is_a_collection_error_with_no_traceback(write_suite, run):
    write_suite(PASSES | {"expects": "deny"})
    result = run()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*a.test.yaml:*: error[[]unknown-field[]]*", '*did you mean "expect"?'])
    assert "pytest_plugin.py" not in result.stdout.str()


def test_a_run_with_no_suites_loads_nothing_more(pytester):
    write(pytester.path / "alerts.test.yaml", "tests: {{ not ours\n")
    pytester.makepyfile(
        """
        import sys

        def test_modules():
            loaded = {name for name in sys.modules if name.startswith(("vapc", "pydantic", "yaml", "click"))}
            assert loaded == {"vapc", "vapc.pytest_plugin", "vapc.testing", "vapc.testing.finding"}
        """
    )
    result = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert "1 passed in" in result.stdout, result.stdout
