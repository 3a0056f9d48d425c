"""Mutating policies in `vapc test`, `vapc check` and the pytest plugin."""

import json

import pytest
import yaml

from tests.admission.mutating.cases import add, label, spec
from tests.admission.mutating.policies import apply, for_release, mutating, patch
from tests.support.admission import API, admission, bound, config_map, pod, request, rule
from tests.support.suites import report_of, suite, write
from vapc.diagnostics import InputError
from vapc.releases import DEFAULT, Release

EVERYTHING = {"rules": [rule("*")]}
TEAM = mutating("team", label("team", "'shop'"), **EVERYTHING)
NO_SECRETS = bound("no-secrets", "!('secret' in object.data)", rules=[rule("configmaps")])
SETTINGS = config_map("settings", a="1")
ADMITTED = SETTINGS | {"metadata": {"name": "settings", "namespace": "default", "labels": {"team": "shop"}}}


def problems(vapc, tmp_path, expect, policies=TEAM, obj=None, **fields):
    path = write(tmp_path / "a.test.yaml", suite(policies, {"object": obj or pod("a"), "expect": expect}, **fields))
    return report_of(vapc, path)["cases"][0].get("problems", [])


EXPECTED_OBJECTS = {
    "a map has at least these keys": ({"metadata": {"labels": {"team": "shop"}}}, []),
    "another value": ({"metadata": {"labels": {"team": "a"}}}, ['metadata.labels.team is "shop", not "a"']),
    "a key that is missing": ({"spec": {"hostname": "a"}}, ['spec.hostname is absent, not "a"']),
    "null is absent": ({"spec": {"hostname": None}, "metadata": {"annotations": {"a": None}}}, []),
    "null for what is there": ({"metadata": {"labels": None}}, ["metadata.labels is a mapping, not absent"]),
    "an empty map must be there": ({"spec": {"os": {}}}, ["spec.os is absent, not a mapping"]),
    "a list has as many items": ({"spec": {"tolerations": [{}]}}, ["spec.tolerations has 2 items, not 1"]),
    "each item in turn": ({"spec": {"containers": [{"name": "b"}]}}, ['spec.containers[0].name is "app", not "b"']),
    "false is not 0": ({"spec": {"priority": False}}, ["spec.priority is 0, not false"]),
}


@pytest.mark.parametrize(("expected", "found"), EXPECTED_OBJECTS.values(), ids=EXPECTED_OBJECTS.keys())
def test_expect_object(vapc, tmp_path, expected, found):
    assert problems(vapc, tmp_path, {"object": expected}) == found


def test_a_denied_request_has_no_object(vapc, tmp_path):
    found = problems(vapc, tmp_path, {"object": {"data": {}}}, NO_SECRETS, config_map("a", secret="1"))
    assert found == ["no object is admitted: the request is denied"]


def test_a_failed_case_shows_a_diff_and_what_changed_the_object(vapc, tmp_path):
    case = {"object": pod("a"), "expect": {"object": {"metadata": {"name": "a", "labels": {"team": "a"}}}}}
    lines = [
        line.strip() for line in vapc("test", write(tmp_path / "a.test.yaml", suite(TEAM, case))).stdout.split("\n")
    ]
    start = lines.index("+++ admitted")
    assert lines[start + 1 : start + 6] == ["metadata:", "name: a", "labels:", "-    team: a", "+    team: shop"]
    assert lines[start + 6].startswith("changed   team: mutations[0]")


def test_null_for_a_misspelt_field_gets_a_warning(vapc, tmp_path):
    case = {"object": pod("a"), "expect": {"object": {"spec": {"hostNetwrok": None}}}}
    assert 'did you mean "hostNetwork"' in vapc("test", write(tmp_path / "a.test.yaml", suite(TEAM, case))).stderr


def test_a_case_must_hold_in_every_order(vapc, tmp_path):
    policies = [*TEAM, *mutating("rival", label("team", "'a'"), **EVERYTHING)]
    assert problems(vapc, tmp_path, "allow", policies) == []
    assert problems(vapc, tmp_path, {"object": {"metadata": {"labels": {"team": "a"}}}}, policies) == [
        'if the mutating policies run in another order, metadata.labels.team is "shop", not "a"'
    ]


@pytest.mark.parametrize(("name", "percent"), [("a", 100), ("b", 50)])
def test_a_mutation_is_covered_once_it_has_changed_an_object(vapc, tmp_path, name, percent):
    policies = mutating("two", label("a"), add("/metadata/name", "'b'"), **EVERYTHING)
    path = write(tmp_path / "a.test.yaml", suite(policies, {"object": config_map(name), "expect": "allow"}))
    coverage = report_of(vapc, path, "--coverage")["coverage"]
    assert (coverage["percent"], [each["changed"] for each in coverage["rules"]]) == (percent, [True, name == "a"])


def test_a_snapshot_holds_the_admitted_object(pytester):
    write(pytester.path / "a.test.yaml", suite(TEAM, {"object": SETTINGS}))
    pytester.runpytest("--snapshot-update").assert_outcomes(passed=1)
    write(pytester.path / "a.test.yaml", suite(mutating("team", label("team"), **EVERYTHING), {"object": SETTINGS}))
    result = pytester.runpytest("-vv")
    result.assert_outcomes(failed=1)
    assert "'team': 'shop'" in result.stdout.str()


@pytest.mark.parametrize(("policies", "shown"), [(TEAM, ADMITTED), (NO_SECRETS, None)])
def test_json_has_the_object_only_with_a_mutating_policy(vapc, tmp_path, policies, shown):
    policy_file, manifests = write(tmp_path / "p.yaml", *policies), write(tmp_path / "m.yaml", SETTINGS)
    [checked] = json.loads(vapc("check", "-p", policy_file, "--format", "json", manifests).stdout)["results"]
    [tested] = report_of(vapc, write(tmp_path / "a.test.yaml", suite(policies, {"object": SETTINGS})))["cases"]
    assert checked["decision"].get("object") == tested["decision"].get("object") == shown


def test_check_writes_the_admitted_objects_and_names_the_others(vapc, tmp_path):
    manifests = write(tmp_path / "m.yaml", config_map("bad", secret="1"), SETTINGS)
    result = vapc("check", "-p", write(tmp_path / "p.yaml", *TEAM, *NO_SECRETS), "--format", "yaml", manifests)
    assert (result.exit_code, list(yaml.safe_load_all(result.stdout))) == (1, [ADMITTED])
    assert "ConfigMap default/bad" in result.stderr


def test_the_clusters_own_mutating_policies_apply_but_are_not_under_test():
    decider = admission(bound("team", "object.metadata.labels.team == 'shop'", **EVERYTHING), TEAM)
    assert (decider.decide(request(SETTINGS)).verdict, len(decider.rules)) == ("allow", 1)


def test_a_prepared_object_is_not_mutated_again():
    assert "labels" not in admission(TEAM).decide_prepared(request(SETTINGS)).object["metadata"]


@pytest.mark.parametrize("release", [Release(1, 33), DEFAULT.with_gates({"MutatingAdmissionPolicy": False})], ids=repr)
def test_a_cluster_that_applies_none_gets_a_warning(release):
    decider = admission([*TEAM, *NO_SECRETS], release=release)
    assert [each.code for each in decider.diagnostics] == ["ignored-object"]
    assert "labels" not in decider.decide(request(SETTINGS)).object["metadata"]


def test_a_version_that_the_release_lacks_is_an_error():
    with pytest.raises(InputError) as failure:
        admission([each | {"apiVersion": API} for each in TEAM])
    assert failure.value.diagnostics[0].hint == "write admissionregistration.k8s.io/v1beta1"


def test_a_validating_binding_does_not_bind_a_mutating_policy():
    codes = [each.code for each in admission([TEAM[0], *bound("team", "true")]).diagnostics]
    assert codes == ["unbound-policy"]


@pytest.mark.parametrize(("release", "verdict"), [("1.34", "deny"), ("1.37", "allow")])
def test_initializers_in_a_patchs_list_need_1_37(release, verdict):
    policies = mutating("a", add("/spec/tolerations", "[Object.spec.tolerations{key: 'a'}]"))
    target = Release.parse(release)
    assert admission(for_release(target, policies), release=target).decide(request(pod("a"))).verdict == verdict


def test_a_list_merged_with_no_crd_at_hand_gets_a_warning():
    widget = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": {"items": [1]}}
    decision = admission(mutating("a", spec("items: [2]"))).decide(request(widget))
    assert [(each.code, each.severity) for each in decision.diagnostics] == [
        ("missing-crd", "note"),
        ("missing-crd", "warning"),
    ]


DOUBLED = "[0]" + ".map(x, [x, x])" * 40
HUGE = {
    "a value": add("/data/a", DOUBLED),
    "an initializer": apply(f"Object{{a: {DOUBLED}}}"),
    "copies": patch(*(f"JSONPatch{{op: 'copy', from: '/data', path: '/data/{index}'}}" for index in range(40))),
}


@pytest.mark.parametrize("mutation", HUGE.values(), ids=HUGE.keys())
def test_a_result_that_doubles_again_and_again_is_refused(mutation):
    assert admission(mutating("a", mutation)).decide(request(config_map("a", a="1"))).verdict == "deny"


@pytest.mark.parametrize("mutation", [add("/spec/added", "1"), apply("Object{spec: Object.spec{added: 1}}")])
def test_a_newer_release_keeps_unknown_fields_through_a_mutation(vapc, tmp_path, mutation):
    obj = pod("a")
    obj["spec"]["sent"] = 2
    case = {"object": obj, "expect": {"object": {"spec": {"added": 1, "sent": 2}}}}
    policies = for_release(Release(1, 38), mutating("new", mutation, **EVERYTHING))
    result = vapc("test", write(tmp_path / "a.test.yaml", suite(policies, case, kubernetes="1.38")))
    assert result.exit_code == 0, result.output
    assert [result.stderr.count(f"so spec.{field} is kept") for field in ("added", "sent")] == [1, 1]


def test_bytes_in_an_apply_configuration_get_the_servers_error(vapc, tmp_path):
    policies = mutating("bytes", apply("Object{binaryData: {'a': b'xy'}}"), **EVERYTHING)
    expect = {"verdict": "deny", "message": "{Value:[]uint8{0x78, 0x79}}"}
    assert problems(vapc, tmp_path, expect, policies, SETTINGS) == []


def test_a_generated_name_is_not_missing_when_a_mutation_denies(vapc, tmp_path):
    policy, manifest = tmp_path / "policy.yaml", tmp_path / "pod.yaml"
    policy.write_text(yaml.safe_dump_all(mutating("broken", add("/a/b", "1"), **EVERYTHING)))
    manifest.write_text(yaml.safe_dump(pod("a") | {"metadata": {"generateName": "a-"}}))
    result = vapc("check", "-p", policy, manifest)
    assert (result.exit_code, "missing-name" in result.output) == (1, False)
