"""A decision says which rules failed, and with `explain` why, or why no policy applied."""

import pytest

from tests.support.admission import admission, binding, bound, config_map, namespace, policy, request, rule

CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap"}
PROD = {"matchLabels": {"env": "prod"}}
MISMATCHES = {
    "another resource": (
        bound("p", "false", rules=[rule("pods"), rule("jobs,pods")]),
        ("", "resourceRules", 'the rules name [pods, jobs], and the request is for "configmaps"'),
    ),
    "the nearest rule is named": (
        bound("p", "false", rules=[rule("pods"), rule("configmaps", operations="UPDATE")]),
        ("", "resourceRules", 'resourceRules[1].operations is [UPDATE], and the request has "CREATE"'),
    ),
    "another scope": (
        bound("p", "false", rules=[rule(scope="Cluster")]),
        ("", "resourceRules", 'resourceRules[0].scope is Cluster, and the request has "Namespaced"'),
    ),
    "another name": (
        bound("q", "false"),
        ("", "resourceRules", 'resourceNames is [q], and the request has "p"'),
    ),
    "an exclusion": (
        bound("p", "false", match={"excludeResourceRules": [rule("pods"), rule("configmaps")]}),
        ("", "excludeResourceRules", "excludeResourceRules[1] covers the request"),
    ),
    "the namespace": (
        bound("p", "false", match={"namespaceSelector": PROD}),
        ("", "namespaceSelector", 'namespace "default" has the labels env=test'),
    ),
    "the binding's selector": (
        bound("p", "false", binding_fields={"matchResources": {"objectSelector": PROD}}),
        ("p", "objectSelector", "the object has no labels, which env=prod leaves out"),
    ),
    "a condition": (
        bound("p", "false", conditions={"yes": "true", "big": "size(request.name) > 1"}),
        ("p", "matchConditions", '"big" is false: size(request.name) > 1'),
    ),
    "no binding": ([policy("p", "false")], ("", "bindings", "no binding names the policy")),
    "no parameter": (
        [
            policy("p", "false", paramKind=CONFIG_MAP),
            binding("p", paramRef={"name": "a", "parameterNotFoundAction": "Allow"}),
        ],
        ("p", "paramRef", "no parameter is found"),
    ),
    "an ignored paramKind": (
        bound("p", "false", paramKind={"apiVersion": "v1", "kind": "Nothing"}, failurePolicy="Ignore"),
        ("", "paramKind", "failed to find resource referenced by paramKind: '/v1, Kind=Nothing'"),
    ),
}


def explained(policies, **data):
    return admission(policies, [namespace("default", env="test")]).decide(
        request(config_map("p", **data)), explain=True
    )


@pytest.mark.parametrize(("policies", "expected"), MISMATCHES.values(), ids=MISMATCHES.keys())
def test_says_which_test_of_the_match_failed(policies, expected):
    decision = explained(policies)
    (mismatch,) = decision.trace.mismatches
    assert (decision.verdict, decision.matched) == ("allow", [])
    assert (mismatch.binding, mismatch.test, mismatch.detail[: len(expected[2])]) == expected


def test_traces_every_rule_even_an_ignored_error():
    decision = explained(bound("p", "true", "false", "object.missing == 1", failurePolicy="Ignore"))
    assert [(each.rule.name, each.result) for each in decision.trace.outcomes] == [
        ("validations[0]", "held"),
        ("validations[1]", "failed"),
        ("validations[2]", "error"),
    ]
    assert [each.rule.name for each in decision.violations] == ["validations[1]"]


def test_shows_the_values_behind_a_false_variable():
    (violation,) = explained(bound("p", "variables.ok", variables={"ok": "object.data.a == 'x'"}), a="y").violations
    assert ("object.data.a", '"y"') in violation.values


def test_a_compiled_policy_names_its_spec_and_rules():
    compiled = policy("p", "true", "false")
    compiled["metadata"]["annotations"] = {"vapc/spec": "limits", "vapc/rules": "first,second"}
    (violation,) = explained([compiled, binding("p", "Warn")]).violations
    assert violation.to_json() == {
        "policy": "p",
        "spec": "limits",
        "rule": "second",
        "actions": ["Warn"],
        "message": "failed expression: false",
    }


def test_a_server_may_report_the_first_failure_under_any_binding():
    decision = explained([*bound("p", "1 == 2", "false"), binding("p", name="other")])
    texts = [text for _, text in decision.reportable_denials]
    assert len(decision.violations) == 4
    assert texts == [decision.message, decision.message.replace("binding 'p'", "binding 'other'")]
