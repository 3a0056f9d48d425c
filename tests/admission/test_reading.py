"""Policies that the server would refuse are unusable input, and the error points at the mistake."""

import pytest

from tests.admission.refusal_cases import EDGES
from tests.support.admission import API, admission, binding, bound, config_map, manifest, policy, request
from vapc.admission import reading
from vapc.diagnostics import InputError
from vapc.kube.catalog import Catalog
from vapc.releases import DEFAULT, Release
from vapc.source import Document, parse_documents

POLICY = """\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  validations:
    - expression: |
        object.spec.hostNetwork == false &&
        request.name != ''
"""
MISTAKES = {
    "inside an expression": ("request.name", "request.nmae", "invalid-cel", 11, ".nmae"),
    "in a list": ("[CREATE]", "[CREATE, PATCH]", "invalid-value", 7, "PATCH"),
    "a value of the wrong type": ("[pods]", "pods", "wrong-type", 7, "pods"),
    "a misspelt field": ("  validations:", "  failurPolicy: Fail\n  validations:", "unknown-field", 8, "failurPolicy"),
    "a version that is gone": ("k8s.io/v1", "k8s.io/v1beta1", "unserved-version", 1, "admissionregistration"),
    "a misspelt kind": ("AdmissionPolicy", "AdmisionPolicy", "unserved-kind", 2, "ValidatingAdmisionPolicy"),
    "a misspelt group": ("admissionregistration", "admission", "unserved-version", 1, "admission"),
}


def diagnostics_of(manifest, release=DEFAULT):
    return reading.read(Document.of(manifest), Catalog(release)).diagnostics


@pytest.mark.parametrize(("manifest", "code"), EDGES.values(), ids=EDGES.keys())
def test_refuses_what_the_server_refuses(manifest, code):
    assert {each.code for each in diagnostics_of(manifest) if each.severity == "error"} == ({code} if code else set())


@pytest.mark.parametrize(("right", "wrong", "code", "line", "text"), MISTAKES.values(), ids=MISTAKES.keys())
def test_points_at_the_mistake(right, wrong, code, line, text):
    documents = parse_documents(POLICY.replace(right, wrong), "p.yaml")
    found = reading.read_all(documents, Catalog(DEFAULT)).diagnostics[0]
    assert (found.code, found.position.line) == (code, line)
    assert found.position.line_text[found.position.column - 1 :].startswith(text)


def test_cel_that_is_too_new_names_the_first_release():
    (found,) = diagnostics_of(policy("p", "isSemver('1.0.0')"), Release(1, 33))
    assert "1.34" in found.hint


def test_every_error_is_reported_at_once():
    with pytest.raises(InputError) as failure:
        admission([policy("p", "1", failurePolicy="Open"), binding("p", "Deny,Warn")])
    assert [each.code for each in failure.value.diagnostics] == ["invalid-value", "invalid-cel", "invalid-value"]


def test_warns_of_a_policy_and_a_binding_that_miss_each_other():
    found = admission([policy("replicas", "false"), binding("replica")]).diagnostics
    assert [(each.code, each.severity) for each in found] == [
        ("missing-policy", "warning"),
        ("unbound-policy", "warning"),
    ]
    assert found[0].hint == 'did you mean "replicas"?'


def test_two_policies_of_one_name_are_an_error():
    with pytest.raises(InputError, match="duplicate-name"):
        admission([*bound("p", "true"), policy("p", "false")])


def test_the_same_policy_given_twice_counts_once():
    decision = admission(bound("p", "false") * 2).decide(request(config_map("p")))
    assert len(decision.violations) == 1


@pytest.mark.parametrize(
    ("obj", "code"),
    [
        (manifest("v1", "NameSpace", "a"), "unserved-kind"),
        (manifest("rbac.authorization.k8s.io/v1beta1", "Role", "a"), "unserved-kind"),
        (manifest("rbac.authorization.k8s.io/v1", "RoleBindng", "a"), "unserved-kind"),
        (manifest(API, "MutatingWebhookConfiguration", "a"), "ignored-object"),
    ],
)
def test_warns_of_a_cluster_object_that_plays_no_part(obj, code):
    assert [(each.code, each.severity) for each in admission(bound("p", "true"), [obj]).diagnostics] == [
        (code, "warning")
    ]


def test_a_misspelt_field_is_shown_with_the_error_that_it_causes():
    with pytest.raises(InputError) as failure:
        admission([policy("p", validation=[{"expression": "true"}])])
    assert [each.code for each in failure.value.diagnostics] == ["unknown-field", "missing-field"]


def test_warns_of_an_unknown_field_in_a_parameter():
    policies = bound("p", "true", paramKind={"apiVersion": "v1", "kind": "ConfigMap"})
    found = admission(policies, [manifest("v1", "ConfigMap", "a", date={})]).diagnostics
    assert [each.code for each in found] == ["unknown-field"]
