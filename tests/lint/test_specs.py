"""A finding in a spec speaks of what its author wrote, and following the hint ends it."""

from datetime import date, timedelta

import pytest
from hypothesis import given

from tests.language import cases
from tests.lint.policies import as_text, findings, marked
from vapc.lint import lint
from vapc.lowering import compile_specs
from vapc.releases import DEFAULT
from vapc.source import Document


def spec(kind, *rules, match=None, **fields):
    fields |= {"match": {"kinds": [kind], **(match or {})}, "rules": list(rules)}
    return {"apiVersion": "vapc/v1", "kind": "Policy", "metadata": {"name": "s"}, "spec": fields}


KEPT = {"field": "metadata.labels.keep", "forbidden": True}
ON_DELETE = {"operations": ["DELETE"]}

MENDED = {
    "a misspelt path": (
        spec("Pod", {"field": "spec.hostNetwrk", "forbidden": True}),
        ("unknown-field", "hostNetwrk", '"hostNetwork"'),
        spec("Pod", {"field": "spec.hostNetwork", "forbidden": True}),
    ),
    "an optional field of every kind of pod": (
        spec("AnyPod", {"cel": "pod.spec.nodeName != 'a'"}),
        ("unguarded-field", "nodeName", "write pod.spec.?nodeName"),
        spec("AnyPod", {"cel": "pod.spec.?nodeName.orValue('') != 'a'"}),
    ),
    "the object of a DELETE": (
        spec("Node", {"cel": "object.spec.podCIDR != 'a'"}, match=ON_DELETE),
        ("unguarded-field", "podCIDR", "has(object.spec.podCIDR)"),
        spec("Node", {"cel": "!has(object.spec.podCIDR) || object.spec.podCIDR != 'a'"}, match=ON_DELETE),
    ),
    "a path through one list of containers": (
        spec("Pod", {"field": "spec.containers[*].image", "like": "a*"}),
        ("unchecked-containers", "spec.containers[*].image", '"container."'),
        spec("Pod", {"field": "container.image", "like": "a*"}),
    ),
    "the same in CEL": (
        spec("Pod", {"cel": "object.spec.containers.all(c, c.image != 'a')", "onUpdate": "always"}),
        ("unchecked-containers", "containers", "containers.all("),
        spec("Pod", {"cel": "containers.all(c, c.image != 'a')", "onUpdate": "always"}),
    ),
    "refusing every update of some objects": (
        spec("Secret", {"cel": "oldObject == null || !has(oldObject.data)"}),
        ("blocks-finalizers", "oldObject == null || !has(oldObject.data)", "deletionTimestamp"),
        spec("Secret", {"cel": "oldObject == null || !has(oldObject.data) || has(object.metadata.deletionTimestamp)"}),
    ),
    "refusing a deletion": (
        spec("Secret", KEPT, match=ON_DELETE),
        ("blocks-namespace-deletion", "DELETE", "exempt: {serviceAccounts: [kube-system/namespace-controller]}"),
        spec("Secret", KEPT, match=ON_DELETE, exempt={"serviceAccounts": ["kube-system/namespace-controller"]}),
    ),
}


@pytest.mark.parametrize(("written", "expected", "mended"), MENDED.values(), ids=MENDED.keys())
def test_one_finding_that_its_hint_ends(written, expected, mended):
    code, text, hint = expected
    [finding] = findings([written])
    assert (finding.code, marked(finding)) == (code, text)
    assert hint in finding.hint
    assert findings([mended]) == []


def test_every_kind_can_be_kept_to_namespaces():
    def hints(rule):
        found = findings([spec("*", rule, namespaces={"names": ["shop"]})])
        return [each.hint for each in found if each.severity != "note"]

    [hint] = hints(KEPT)
    assert "when: [{field: metadata.namespace, required: true}]" in hint
    assert hints(KEPT | {"when": [{"field": "metadata.namespace", "required": True}]}) == []


def test_versions_for_an_upgrade_are_not_idle(vapc):
    text = as_text([spec("AnyClaim", {"field": "deviceRequest.deviceClassName", "equals": "gpu"})])
    result = vapc("lint", "-", "--kubernetes", "1.33,1.34", stdin=text)
    assert result.exit_code == 0
    assert "unserved-version" not in result.output


def test_nested_lists_show_that_they_read_the_old_object_only_in_an_update(vapc):
    text = as_text([spec("Ingress", {"field": "spec.tls[*].hosts[*]", "oneOf": {"$field": "spec.rules[*].host"}})])
    result = vapc("lint", "-", stdin=vapc("compile", "-", "-o", "-", stdin=text).stdout)
    assert (result.exit_code, result.output) == (0, "")


def test_of_two_reads_the_unguarded_one_is_marked():
    guarded = {"cel": "!has(object.spec.nodeName) || object.spec.nodeName != 'a'"}
    [finding] = findings([spec("Pod", guarded, {"cel": "object.spec.nodeName != 'b'"})])
    assert "'b'" in finding.position.line_text


def test_a_subresource_that_the_spec_lets_past():
    limit = {"field": "spec.replicas", "max": 5, "when": [{"field": "metadata.labels.small", "required": True}]}
    assert findings([spec("Deployment", limit, match={"blindScale": "skip"})]) == []


@cases.examples(40)
@given(cases.policies(requests=1) | cases.mutabilities(requests=1))
def test_silent_on_generated_cel(case):
    # These are about the drawn spec, which can block a deletion, ask for what never holds, or miss a subresource.
    fair = ("blocks-namespace-deletion", "constant-test", "unmatched-subresource")
    found = lint(cases.compiled(case), DEFAULT, cases.CLUSTER)
    assert [str(each) for each in found if each.code not in fair] == [], case.specs()


def test_a_rule_that_always_holds_compiles_to_no_blank_message():
    [compiled] = compile_specs([Document.of(spec("ConfigMap", {"field": "data[*]", "required": True}))], DEFAULT, [])
    assert "failing-message" not in [
        each.code for each in lint(list(map(Document.of, compiled.manifests)), DEFAULT, [])
    ]


ON_HOST = "pod.spec.hostname != 'a'"
NAMED = {"field": "pod.spec.hostname", "required": True}
BLAMED = {
    "the same read, guarded by when": ([{"when": [NAMED], "cel": ON_HOST}, {"cel": ON_HOST}], "unguarded-field"),
    "one list of containers": (
        [{"field": "spec.containers", "maxItems": 3}, {"field": "spec.containers[*].image", "like": "a*"}],
        "unchecked-containers",
    ),
    "the old object": (
        [
            {"cel": "object.spec.?os == oldObject.spec.?os"},
            {"cel": "oldObject == null || !has(oldObject.spec.hostPID)"},
        ],
        "blocks-finalizers",
    ),
    "a test that only another rule reads behind": (
        [{"cel": "!has(pod.spec.securityContext.fsGroup)"}, {"cel": "has(pod.spec.securityContext)"}],
        "always-set",
    ),
}


@pytest.mark.parametrize(("rules", "code"), BLAMED.values(), ids=BLAMED.keys())
def test_a_finding_lands_on_its_own_rule(rules, code):
    written = spec("Pod", *({"name": name, **rule} for name, rule in zip(("sound", "faulty"), rules, strict=True)))
    faulty = as_text([written]).splitlines().index("  - name: faulty") + 1
    assert [(each.code, each.position.line > faulty) for each in findings([written])] == [(code, True)]


def test_a_rule_that_is_for_one_of_the_kinds():
    assert findings([spec("AnyPod", {"cel": "object.kind != 'Job' || !has(pod.spec.hostPID)"})]) == []


@pytest.mark.parametrize(
    ("days_left", "expected"),
    [(15, []), (14, ["warning review-due"]), (0, ["warning review-due"]), (-1, ["error review-overdue"])],
)
def test_the_review_of_an_exception(days_left, expected):
    fields = {
        "reason": "r",
        "rules": ["s/*"],
        "namespaces": ["a"],
        "reviewBy": str(date.today() + timedelta(days_left)),
    }
    exception = {"apiVersion": "vapc/v1", "kind": "Exception", "metadata": {"name": "e"}, "spec": fields}
    assert [f"{each.severity} {each.code}" for each in findings([spec("Secret", KEPT), exception])] == expected
