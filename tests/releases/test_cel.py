"""CEL after 1.34. The answers for 1.35 and 1.36 are recorded; those for 1.37 follow from its source."""

import json

import pytest

from tests.cel.libraries.cases import FREE
from tests.cel.test_conformance import outcome
from tests.kube.sample_requests import RECORDED_RELEASES
from tests.releases.list_cases import ROWS
from tests.support.admission import admission, bound, crd, manifest, pod, request
from tests.support.paths import RECORDED
from tools.cel_fuzz.judges import ask_engine
from vapc import cel
from vapc.releases import Release


@pytest.mark.parametrize("release", RECORDED_RELEASES, ids=str)
def test_gives_the_recorded_outcome_and_text(release):
    rows = [json.loads(line) for line in (RECORDED / "releases/cel.jsonl").read_bytes().splitlines()]
    assert [outcome(row, release) for row in rows] == [(row["want"], row.get("error")) for row in rows]


@pytest.mark.parametrize("engine", ["native", "cel-python"])
def test_the_list_functions_cost_as_on_the_server(engine):
    release = Release(1, 36)
    overhead = ask_engine(engine, FREE, release)[1]
    for case, wanted, cost in ROWS:
        found, spent = ask_engine(engine, case, release)
        assert (found, cost and spent - overhead) == (wanted, cost), case.expression


@pytest.mark.parametrize("source", ["[2, 1].sort()", "[2, 1].sortBy(x, x)", "lists.range(2)"])
def test_an_older_release_says_which_one_has_a_list_function(source):
    with pytest.raises(cel.CompileError) as refusal:
        cel.evaluate(source)
    assert "needs Kubernetes 1.35; the target is 1.34" in refusal.value.problems[0].hint


CHANGED_IN_1_37 = {
    "{'app-name': 1}.`app-name` == 1": ("refused", "true"),
    "has({'a': 1}.`b.c`)": ("refused", "false"),
    "dyn(1).orValue(2) == 1": ("true", "error"),
    "dyn(1).or(optional.none()) == dyn(1)": ("true", "error"),
    "optional.none().orValue(1) == optional.of(1).orValue(2)": ("true", "true"),
    "duration(size(string(object))) > duration('1s')": ("error", "refused"),
    "timestamp(0).getHours('+00:60') == 1": ("true", "error"),
    "timestamp(0).getHours('+01:59') == 1": ("true", "true"),
    "'ab'.indexOf('', 5) == 2": ("false", "true"),
    "'ab'.lastIndexOf('', -1) == -1": ("true", "error"),
    "[quantity('1.5Gi')].all(q, q.add(1).isGreaterThan(q))": ("false", "true"),
    "[1].includes(1)": ("refused", "refused"),
}


@pytest.mark.parametrize(("source", "outcomes"), CHANGED_IN_1_37.items())
def test_changes_in_1_37(source, outcomes):
    assert tuple(outcome({"expr": source}, release)[0] for release in ("1.36", "1.37")) == outcomes


def with_memory(amount):
    container = {"name": "app", "image": "app:1", "resources": {"limits": {"memory": amount}}}
    return pod("p", labels={"a": "b"}) | {"spec": {"containers": [container]}}


COMPARISONS = {
    "object.spec.containers == 'a'": ("failed", "error"),
    "object.metadata.labels == ['a']": ("failed", "error"),
    "object.?spec.containers == optional.of(1)": ("failed", "error"),
    "dyn(request.userInfo) == 1": ("failed", "error"),
    "object.spec.containers != 'a'": ("held", "held"),
    "object.spec.containers == null": ("failed", "failed"),
    "'a' == object.spec.containers": ("failed", "failed"),
    "dyn([1]) == object.spec": ("failed", "failed"),
    "object.spec in ['a']": ("failed", "failed"),
    "object.spec.containers == oldObject.spec.containers": ("failed", "held"),
    "object.spec != oldObject.spec": ("held", "failed"),
    "object.spec.containers[0].resources.limits == oldObject.spec.containers[0].resources.limits": ("failed", "failed"),
}


def result_of(source, release, case, cluster=()):
    violations = admission(bound("p", source), cluster, Release.parse(release)).decide(case).violations
    return "held" if not violations else "error" if violations[0].is_error else "failed"


@pytest.mark.parametrize(("source", "results"), COMPARISONS.items())
def test_comparisons_of_built_in_objects(source, results):
    case = request(with_memory("1Gi"), with_memory("1073741824"))
    assert tuple(result_of(source, release, case) for release in ("1.36", "1.37")) == results


def test_a_custom_resource_is_still_a_plain_map():
    case = request(manifest("example.com/v1", "Widget", "p", spec={"parts": [1]}))
    assert result_of("object.spec.parts == 'a'", "1.37", case, [crd("Widget", "widgets")]) == "failed"
