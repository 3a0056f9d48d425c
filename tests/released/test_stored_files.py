"""What users stored with the first release (commit cbd6e02) keeps its meaning.

`stored/` has that commit's policies/ and the files of its `vapc init`, the decision snapshots that its pytest plugin
wrote for their cases, and the names of the objects that it compiled them to. Nothing in it is ever brought up to date.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.suites import failures, report_of
from vapc.source import dump_yaml, parse_documents, read_documents

STORED = Path(__file__).parent / "stored"
NAMES = json.loads((STORED / "names.json").read_text())
CASES = {"policies": 50, "starter": 4}


def without_expectations(folder):
    """The plugin compares a case with its snapshot only if it expects nothing."""
    for path in folder.rglob("*.test.yaml"):
        [suite] = (document.value for document in read_documents(path))
        cases = [{key: value for key, value in case.items() if key != "expect"} for case in suite["cases"]]
        path.write_text(dump_yaml(suite | {"cases": cases}))


@pytest.mark.parametrize("folder", CASES)
def test_suites_pass_and_cover_every_rule(vapc, folder):
    report = report_of(vapc, STORED / folder, "--coverage")
    assert failures(report) == {}
    assert (len(report["cases"]), report["coverage"]["percent"]) == (CASES[folder], 100)


def test_decision_snapshots_still_match(pytester, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    shutil.copytree(STORED, pytester.path, dirs_exist_ok=True)
    without_expectations(pytester.path)
    pytester.runpytest_subprocess().assert_outcomes(passed=sum(CASES.values()))


@pytest.mark.parametrize(("folder", "release"), [(folder, release) for folder in NAMES for release in NAMES[folder]])
def test_generated_objects_keep_their_names(vapc, folder, release):
    result = vapc("compile", STORED / folder, "--kubernetes", release, "-o", "-")
    assert result.exit_code == 0, result.stderr
    objects = [document.value for document in parse_documents(result.stdout, "out")]
    assert set(NAMES[folder][release]) - {f"{each['kind']}/{each['metadata']['name']}" for each in objects} == set()
