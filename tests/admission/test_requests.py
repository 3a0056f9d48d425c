"""Which resource a request is for, and the requests that cannot be decided."""

import pytest

from tests.support.admission import (
    admission,
    bound,
    config_map,
    crd,
    deployment,
    manifest,
    pod,
    request,
    rule,
    shows,
)
from vapc.diagnostics import InputError

SCALE = manifest("autoscaling/v1", "Scale", "a", spec={"replicas": 2})
EXEC = {"apiVersion": "v1", "kind": "PodExecOptions", "command": ["sh"]}
TARGET = shows("request.operation", "request.resource.resource", "request.?subResource.orValue('-')", "request.name")

IMPLIED = {
    "an Eviction": (request(manifest("policy/v1", "Eviction", "a")), "CREATE pods eviction a"),
    "the options of an exec": (request(EXEC, name="a"), "CONNECT pods exec a"),
    "a Scale with the old Deployment": (request(SCALE, deployment("a")), "UPDATE deployments scale a"),
    "a Scale with a resource": (request(SCALE, SCALE, resource="apps/v1/statefulsets"), "UPDATE statefulsets scale a"),
    "two Deployments": (
        request(deployment("a", 2), deployment("a"), subresource="scale"),
        "UPDATE deployments scale a",
    ),
    "a Binding alone": (request(manifest("v1", "Binding", "a", target={"name": "n"})), "CREATE bindings - a"),
}
UNUSABLE = {
    "no kind": (request({"apiVersion": "v1"}), "needs an apiVersion and a kind"),
    "a removed version": (request(manifest("extensions/v1beta1", "Ingress", "a")), "does not serve extensions/v1beta1"),
    "a misspelt kind": (request(manifest("apps/v1", "Deploymnet", "a")), "does not serve apps/v1 Deploymnet"),
    "a version that the CRD lacks": (request(manifest("example.com/v9", "Widget", "a")), "the CRD of Widget"),
    "a Scale of nothing": (request(SCALE, SCALE), "several resources take a Scale"),
    "an unknown resource": (request(SCALE, SCALE, resource="apps/v1/deployment"), 'no resource "apps/v1/deployment"'),
    "an unknown subresource": (request(pod("a"), pod("a"), subresource="state"), 'no subresource "state"'),
    "a CREATE of status": (request(pod("a"), subresource="status"), "sees no CREATE of v1/pods/status"),
    "the wrong body": (request(pod("a"), subresource="eviction"), "is policy/v1 Eviction"),
    "an UPDATE of nothing": (request(pod("a"), operation="UPDATE"), "UPDATE takes an object and an oldObject"),
    "a change of kind": (request(pod("a"), config_map("a")), "oldObject must be a Pod"),
}
PLURALS = {
    "Widget": "widgets",
    "Policy": "policies",
    "Gateway": "gateways",
    "Prometheus": "prometheuses",
    "Index": "indices",
    "Redis": "redis",
    "Analysis": "analyses",
    "Endpoints": "endpoints",
}


@pytest.mark.parametrize(("asked", "target"), IMPLIED.values(), ids=IMPLIED.keys())
def test_the_body_implies_the_target(asked, target):
    assert admission(bound("p", TARGET, rules=[rule()])).decide(asked).violations[0].message == target


@pytest.mark.parametrize(("asked", "message"), UNUSABLE.values(), ids=UNUSABLE.keys())
def test_a_request_that_no_server_takes_is_unusable(asked, message):
    with pytest.raises(InputError, match=message):
        admission(bound("p", "true"), [crd("Widget", "widgets")]).decide(asked)


@pytest.mark.parametrize(("kind", "plural"), PLURALS.items())
def test_a_kind_with_no_crd_meets_the_policies_that_name_it(kind, plural):
    policies = bound("p", "object.spec.size < 2", rules=[rule(f"others,{plural}", "example.com")])
    decision = admission(policies).decide(request(manifest("example.com/v1", kind, "a", spec={"size": 2})))
    assert decision.message.startswith(f'{plural}.example.com "a" is forbidden')
    assert [(each.code, each.severity) for each in decision.diagnostics] == [("missing-crd", "note")]


def test_warns_of_an_update_that_renames():
    decision = admission(bound("p", "true")).decide(request(pod("a"), pod("b")))
    assert [each.code for each in decision.diagnostics] == ["renamed-object"]


def test_the_options_of_an_exec_may_name_their_pod():
    body = EXEC | {"metadata": {"name": "a", "namespace": "shop"}}
    decision = admission(bound("p", "!has(object.metadata)", rules=[rule("pods/exec")])).decide(request(body))
    assert (decision.namespace, decision.name, decision.verdict, decision.matched) == ("shop", "a", "allow", ["p"])
    assert not decision.diagnostics


@pytest.mark.parametrize(
    ("doubtful", "text"),
    [(rule("mice", "example.com"), "policies on mice do not apply"), (rule("*", "example.com", "v2"), "all of v2")],
)
def test_warns_when_a_policy_on_the_group_might_have_meant_the_kind(doubtful, text):
    decision = admission(bound("p", "false", rules=[doubtful])).decide(
        request(manifest("example.com/v1", "Mouse", "a"))
    )
    (warning,) = decision.diagnostics
    assert (decision.verdict, warning.severity) == ("allow", "warning")
    assert text in warning.message


@pytest.mark.parametrize(
    ("kind", "scope", "namespace"), [("Issuer", "*", "default"), ("ClusterIssuer", "*", ""), ("Issuer", "Cluster", "")]
)
def test_guesses_the_scope_of_a_kind_with_no_crd(kind, scope, namespace):
    policies = bound("p", "has(object.metadata.namespace)", rules=[rule(f"{kind.lower()}s", scope=scope)])
    decision = admission(policies).decide(request(manifest("example.com/v1", kind, "a")))
    assert (decision.namespace, decision.verdict) == (namespace, "allow" if namespace else "deny")


def with_webhook(definition):
    return definition | {"spec": definition["spec"] | {"conversion": {"strategy": "Webhook"}}}


@pytest.mark.parametrize("cluster", [[], [with_webhook(crd("Widget", "widgets", versions=("v1", "v2")))]])
def test_a_conversion_that_is_needed_and_not_known_is_unusable(cluster):
    decider = admission(bound("p", "true", rules=[rule("widgets", "example.com", "v1", resourceNames=["a"])]), cluster)
    assert decider.decide(request(manifest("example.com/v2", "Widget", "b"))).verdict == "allow"
    with pytest.raises(InputError, match="unknown-conversion"):
        decider.decide(request(manifest("example.com/v2", "Widget", "a")))


def test_parameters_beside_the_policies_need_no_crd():
    reference = {"paramRef": {"name": "l", "parameterNotFoundAction": "Deny"}}
    kind = {"apiVersion": "example.com/v1", "kind": "Limit"}
    policies = bound("p", shows("params.most"), paramKind=kind, binding_fields=reference)
    decider = admission([*policies, manifest("example.com/v1", "Limit", "l", most=3)])
    assert decider.decide(request(config_map("p"))).violations[0].message == "3"
    assert [each.code for each in decider.diagnostics] == ["missing-crd"]


def test_variables_that_read_each_other_without_end_are_unusable():
    policies = bound("p", "variables.a == 1", variables={"a": "1"})
    policies[0]["spec"]["variables"].append({"name": "a", "expression": "variables.a"})
    with pytest.raises(InputError, match="too-deep"):
        admission(policies).decide(request(config_map("p")))
