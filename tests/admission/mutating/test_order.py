"""A result that depends on the order of the policies is never given in silence."""

import random
from itertools import permutations

import pytest

from tests.admission.mutating.cases import CLUSTER, add, container, label, op, spec
from tests.admission.mutating.generated import Writer
from tests.admission.mutating.policies import mutating, patch
from tests.support.admission import admission, bound, config_map, pod, request, rule
from vapc.admission.mutating import order

EVERYTHING = {"rules": [rule("*")]}
LABELLED = pod("a", labels={"x": "0"})


def policies(*mutations, **options):
    return [each for index, one in enumerate(mutations) for each in mutating(f"p{index}", one, **EVERYTHING | options)]


def resources(side, unless=""):
    fields = f"resources: Object.spec.containers.resources{{{side}: {{'cpu': '{len(side)}'}}}}"
    mutation = container(fields)
    if unless:
        mutation["applyConfiguration"]["expression"] = f"{unless} ? Object{{}} : " + next(
            iter(mutation["applyConfiguration"].values())
        )
    return mutation


IF_A_ALONE = "'a' in object.metadata.labels && !('b' in object.metadata.labels) ? '1' : '2'"
DEPENDENT = {
    "two values for one field": ([label("x", "'1'"), label("x", "'2'")], "metadata.labels.x"),
    "one writes what was there": ([label("x", "'0'"), label("x", "'2'")], "metadata.labels.x"),
    "one reads what the other writes": ([label("y", "object.metadata.labels.x"), label("x")], "metadata.labels.y"),
    "two items for one list": (
        [add("/spec/tolerations/-", f"{{'key': '{key}'}}") for key in "ab"],
        "spec.tolerations[*].key",
    ),
    "one order of six": ([label("a"), label("b"), label("c", IF_A_ALONE)], "metadata.labels.c"),
    "through a default": (
        [resources("requests", unless="has(object.spec.containers[0].resources.requests)"), resources("limits")],
        "spec.containers[*].resources.requests.cpu",
    ),
}
INDEPENDENT = {
    "two fields": [label("a"), spec("hostname: 'a'")],
    "one value twice": [label("a"), label("a")],
}


@pytest.mark.parametrize(("mutations", "path"), DEPENDENT.values(), ids=DEPENDENT.keys())
def test_warns_and_names_the_field(mutations, path):
    decision = admission(policies(*mutations)).decide(request(LABELLED))
    [warning] = decision.diagnostics
    assert (warning.code, warning.severity) == ("mutation-order", "warning")
    assert warning.message.endswith(f'and "p{len(mutations) - 1}" in no fixed order, and {path} depends on it')
    assert [other.object != decision.object for other in decision.alternatives] == [True]


@pytest.mark.parametrize("mutations", INDEPENDENT.values(), ids=INDEPENDENT.keys())
def test_is_silent_where_every_order_agrees(mutations):
    decision = admission(policies(*mutations)).decide(request(LABELLED))
    assert (decision.diagnostics, decision.alternatives) == ([], ())


def test_a_denial_that_only_some_order_gives_is_the_decision():
    guard = bound("guard", "object.metadata.labels.x == '2'", **EVERYTHING)
    decision = admission([*policies(label("x", "'1'"), label("x", "'2'")), *guard]).decide(request(LABELLED))
    assert (decision.verdict, [other.verdict for other in decision.alternatives]) == ("deny", ["allow"])
    assert "denied in one order and allowed in another" in decision.diagnostics[0].message


def test_a_patch_that_needs_another_policys_parent():
    needs_labels = patch(op("add", "/metadata/labels/b", "'1'"))
    assert admission(policies(label("a"), needs_labels)).decide(request(pod("a"))).verdict == "deny"


def test_the_parameters_of_one_binding_have_no_order_either():
    reference = {"paramRef": {"selector": {}, "parameterNotFoundAction": "Deny"}}
    options = {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}, "binding_fields": reference}
    decider = admission(policies(label("x", "params.metadata.name"), **options), [config_map("a"), config_map("b")])
    assert 'the bindings and parameters of "p0"' in decider.decide(request(LABELLED)).diagnostics[0].message


def test_policies_that_keep_apart_are_run_once(monkeypatch):
    monkeypatch.setattr(order, "_other_orders", lambda keys: pytest.fail("another order was tried"))
    mutations = [
        label("a", "object.metadata.labels.x"),
        label("b"),
        add("/spec/containers/0/image", "object.spec.containers[0].image + 'a'"),
    ]
    assert admission(policies(*mutations)).decide(request(LABELLED)).object["metadata"]["labels"].keys() == {*"abx"}


@pytest.mark.parametrize("seed", range(60))
def test_finds_every_result_of_three_random_policies(seed):
    writer = Writer(random.Random(seed), "a")
    mutations = [writer.mutation() for _ in range(3)]
    options = {"failurePolicy": "Ignore"}
    # One policy runs its mutations as listed, so it can stand for each order.
    in_order = [admission(mutating("p", *each, **EVERYTHING, **options), CLUSTER) for each in permutations(mutations)]
    expected = [each.decide(writer.request).object for each in in_order]
    decision = admission(policies(*mutations, **options), CLUSTER).decide(writer.request)
    found = [each.object for each in (decision, *decision.alternatives)]
    assert [each for each in expected if each not in found] == []
    assert [each for each in found if each not in expected] == []
