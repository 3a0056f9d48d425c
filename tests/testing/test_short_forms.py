"""`set`, `objects`, `file#Kind/name`, `options`, `expect.rules` and `expect.ran`."""

import pytest

from tests.support.suites import (
    OWNED,
    OWNER_POLICY,
    UNOWNED,
    config_map,
    failures,
    manifest,
    policy,
    report_of,
    suite,
    write,
)
from vapc.testing.suites import read_suite

POD_SPEC = {"containers": [{"name": "a", "image": "x"}], "initContainers": [{"name": "b", "image": "y"}]}
POD = manifest("v1", "Pod", "p", {"labels": {"a.b/c": "d"}}, spec=POD_SPEC)
JOB = manifest("batch/v1", "CronJob", "j", spec={"jobTemplate": {"spec": {"template": {"spec": POD_SPEC}}}})
WIDGET = manifest("example.com/v1", "Widget", "w", spec={"parts": [{"size": 1}, {"size": 2}]})


@pytest.fixture
def requests_of(here):
    def read(*cases):
        return [
            case.request for case in read_suite(str(write(here / "a.test.yaml", suite(OWNER_POLICY, *cases)))).cases
        ]

    return read


def at(value, *path):
    return at(value[path[0]], *path[1:]) if path else value


EDITS = {
    "a field": (POD, {"spec.hostNetwork": True}, ["spec", "hostNetwork"], True),
    "absent parents": (POD, {"pod.spec.securityContext.runAsUser": 0}, ["spec", "securityContext"], {"runAsUser": 0}),
    "a template": (
        JOB,
        {"pod.metadata.name": "t"},
        ["spec", "jobTemplate", "spec", "template", "metadata"],
        {"name": "t"},
    ),
    "each container": (POD, {"container.image": "z"}, ["spec", "initContainers", 0, "image"], "z"),
    "only where it may be": (POD, {"container.lifecycle": {}}, ["spec", "initContainers"], POD_SPEC["initContainers"]),
    "a removal": (POD, {'metadata.labels["a.b/c"]': None}, ["metadata", "labels"], {}),
    "a glob of keys": (POD, {'metadata.labels["a.b/*"]': "e"}, ["metadata", "labels"], {"a.b/c": "e"}),
    "a removal of nothing": (POD, {"container.securityContext.runAsUser": None}, ["spec"], POD_SPEC),
    "each item, with no schema": (WIDGET, {"spec.parts[*].size": 3}, ["spec", "parts"], [{"size": 3}] * 2),
    "the removal of each item": (WIDGET, {"spec.parts[*]": None}, ["spec", "parts"], []),
    "one after another": (OWNED, {"data": {"a": "1"}, "data.b": "2"}, ["data"], {"a": "1", "b": "2"}),
}


@pytest.mark.parametrize(("obj", "changes", "path", "value"), EDITS.values(), ids=EDITS.keys())
def test_set_changes_a_copy(here, requests_of, obj, changes, path, value):
    write(here / "o.yaml", obj)
    changed, untouched = requests_of({"object": "o.yaml", "set": changes}, {"object": "o.yaml"})
    assert (at(changed.object.value, *path), untouched.object.value) == (value, obj)


def test_set_with_only_an_old_object(requests_of):
    case = {"oldObject": OWNED, "set": {"data.owner": ""}}
    update, deletion = requests_of(case, case | {"operation": "DELETE"})
    assert (update.operation, update.old_object.value, update.object.value) == ("UPDATE", OWNED, UNOWNED)
    assert (deletion.old_object.value, deletion.object) == (UNOWNED, None)


MISTAKES = {
    "a misspelt path": ({"object": POD, "set": {"pod.spec.hostNetwrk": True}}, 'did you mean "hostNetwork"?'),
    "a misspelt removal": ({"object": POD, "set": {"container.imgae": None}}, 'did you mean "image"?'),
    "a list without [*]": ({"object": POD, "set": {"spec.containers.image": "z"}}, "containers[*].image"),
    "an index": ({"object": POD, "set": {"spec.containers[0].image": "z"}}, "error[invalid-path]"),
    "a key with dots": ({"object": POD, "set": {"metadata.labels.a.b": "z"}}, "needs quotes"),
    "no pod": ({"object": OWNED, "set": {"pod.spec.hostNetwork": True}}, "with a pod template"),
    "no item": ({"object": POD, "set": {"spec.volumes[*].name": "v"}}, "error[nothing-to-set]"),
    "the kind": ({"object": POD, "set": {"kind": None}}, "needs its kind"),
    "a wrong type": ({"object": "two.yaml#ConfigMap/a", "set": {"data.owner": 1}}, "|     data.owner: 1"),
    "a glob that finds nothing": ({"objects": "*.json"}, "*.json finds no object"),
    "a glob that finds only suites": ({"objects": "a.*.yaml"}, "finds no object"),
    "both forms": ({"objects": "two.yaml", "object": POD}, "not both"),
    "a misspelt name": ({"object": "two.yaml#ConfigMap/aa"}, 'did you mean "ConfigMap/a"?'),
    "no name": ({"object": "two.yaml"}, "pick one with #ConfigMap/a"),
    "another operation's option": ({"object": POD, "options": {"gracePeriodSeconds": 0}}, "CREATE has no option"),
    "a misspelt option": ({"oldObject": POD, "options": {"gracePeriod": 0}}, 'did you mean "gracePeriodSeconds"?'),
    "nothing expected": ({"object": POD, "expect": {"ran": []}}, 'needs the field "verdict"'),
    "a reason with no verdict": ({"object": POD, "expect": {"rules": [], "reason": "Invalid"}}, "verdict: deny"),
}


@pytest.mark.parametrize(("case", "said"), MISTAKES.values(), ids=MISTAKES.keys())
def test_a_mistake_is_an_error(vapc, here, case, said):
    write(here / "two.yaml", config_map("a"), config_map("b"))
    run = vapc("test", write(here / "a.test.yaml", suite(OWNER_POLICY, case)))
    assert (run.exit_code, said in run.stderr) == (2, True), run.stderr


def test_removing_a_key_that_is_not_there_gets_a_warning(vapc, here):
    run = vapc("test", write(here / "a.test.yaml", suite(OWNER_POLICY, {"object": OWNED, "set": {"data.onwer": None}})))
    assert (run.exit_code, "warning[nothing-to-set]" in run.stderr) == (0, True)


def test_objects_makes_a_case_of_each(vapc, here):
    write(here / "[x]/bad/a.yaml", UNOWNED, UNOWNED)
    write(here / "[x]/bad/deep/b.yaml", config_map("good", owner="ann"))
    path = write(here / "[x]/a.test.yaml", suite(OWNER_POLICY, {"objects": "bad/**/*.yaml", "expect": "deny"}))
    assert [(case["name"], case["passed"]) for case in report_of(vapc, path)["cases"]] == [
        ("case 1: bad/a.yaml#ConfigMap/settings", True),
        ("case 1: bad/a.yaml#ConfigMap/settings (2)", True),
        ("case 1: bad/deep/b.yaml#ConfigMap/good", False),
    ]


def test_one_object_is_picked_from_a_file(here, requests_of):
    twins = [manifest("v1", "ConfigMap", "a", {"namespace": name}) for name in "xy"]
    write(here / "all.yaml", POD, *twins)
    write(here / "odd#name.yaml", OWNED)
    picked = requests_of(*({"object": path} for path in ("all.yaml#Pod/p", "all.yaml#ConfigMap/y/a", "odd#name.yaml")))
    assert [request.object.value for request in picked] == [POD, twins[1], OWNED]


@pytest.mark.parametrize("enforcement", ["audit", "warn", "deny"])
def test_one_suite_serves_a_whole_rollout(vapc, here, enforcement):
    rules = [{"name": name, "field": f"data.{name}", "required": True} for name in ("owner", "team")]
    fields = {"enforcement": enforcement, "match": {"kinds": ["ConfigMap"]}, "rules": rules}
    cases = [
        {"object": OWNED, "expect": {"rules": ["tidy/team"], "message": "data.team"}},
        {"object": OWNED, "set": {"data.team": "a"}, "expect": {"rules": [], "ran": ["tidy"]}},
        {"object": OWNED, "expect": {"rules": ["tidy/ownr"]}},
        {"object": POD, "expect": {"ran": ["tidy"]}},
    ]
    path = write(here / "a.test.yaml", suite([manifest("vapc/v1", "Policy", "tidy", spec=fields)], *cases))
    assert {name: problems for name, (problems, _) in failures(report_of(vapc, path)).items()} == {
        "case 3": [
            "tidy/ownr did not fail",
            "tidy/team failed, which is not expected",
            'no rule of this suite is named "tidy/ownr"; did you mean "tidy/owner"?',
        ],
        "case 4": ["tidy did not run"],
    }


def test_an_evaluation_error_is_no_working_rule(vapc, here):
    expectations = [{"rules": ["owner/validations[0]"]}, {"ran": ["owner"]}]
    cases = [{"object": config_map(other=""), "expect": each} for each in expectations]
    report = report_of(vapc, write(here / "a.test.yaml", suite(OWNER_POLICY, *cases)))
    assert [case["passed"] for case in report["cases"]] == [False, False]


def test_a_failure_shows_only_the_near_misses(vapc, here):
    near = policy("near", "false", matchConditions=[{"name": "never", "expression": "false"}])
    policies = [*near, *policy("far", "false", resources=["secrets"])]
    cases = [{"object": OWNED, "expect": "deny"}, {"object": POD, "expect": "deny"}]
    shown = vapc("test", write(here / "a.test.yaml", suite(policies, *cases))).stdout
    assert ("no match  near" in shown, "far" in shown, "no policy is about pods" in shown) == (True, False, True)


def test_a_suite_needs_a_bound_policy(vapc, here):
    run = vapc("test", write(here / "a.test.yaml", suite(OWNER_POLICY[:1], {"object": UNOWNED, "expect": "allow"})))
    assert (run.exit_code, "error[unbound-policy]" in run.stderr) == (2, True)
