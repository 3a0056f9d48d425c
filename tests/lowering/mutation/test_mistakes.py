"""What the compiler says of a Mutation that cannot do what it reads as."""

import pytest

from tests.lowering.mutation.specs import findings, mutation
from vapc.releases import DEFAULT, Release

A, B = "metadata.labels.a", "metadata.labels.b"
TOLERATION = "{field: spec.tolerations, add: {key: a}}"


def copy_of(field, source):
    return {"field": field, "set": {"$field": source}}


# Each with its kinds, its rules, and the severity, code and part of the message of its one finding.
FINDINGS = {
    "no change": ("Pod", [f"{{field: {A}}}"], "error missing-field exactly one of"),
    "two changes": ("Pod", [f"{{field: {A}, set: a, remove: true}}"], "error missing-field exactly one of"),
    "null": ("Pod", [f"{{field: {A}, set: null}}"], "error invalid-value null is not a value"),
    "a selector's label": ("AnyPod", ["{field: pod.metadata.labels.app, set: a}"], "warning selector-label for ever"),
    "every label": ("Pod", ["{field: metadata.labels, remove: true}"], "warning selector-label for ever"),
    "a misspelt field": ("Pod", ["{field: container.imagee, set: a}"], "error unknown-field imagee"),
    "a wrong type": ("Pod", [f"{{field: {A}, set: 1}}"], "error wrong-type is a string"),
    "a number too large": ("Deployment", ["{field: spec.replicas, set: 3000000000}"], "error wrong-type must be"),
    "data that is not base64": ("Secret", ["{field: data.a, set: 'a b'}"], "error wrong-type base64"),
    "a default for what has one": (
        "AnyPod",
        ["{field: container.imagePullPolicy, default: Never}"],
        "error always-set never absent",
    ),
    "a default for replicas": ("Deployment", ["{field: spec.replicas, default: 2}"], "error always-set never absent"),
    "a default under a default": (
        "Deployment",
        ["{field: spec.strategy.rollingUpdate.maxSurge, default: 2}"],
        "error always-set never absent",
    ),
    "a default for a struct that is always there": (
        "AnyPod",
        ["{field: container.resources, default: {limits: {cpu: 1}}}"],
        "error always-set never absent",
    ),
    "a default that a plugin fills": (
        "Pod",
        ["{field: spec.serviceAccountName, default: a}"],
        "error always-set never absent",
    ),
    "a default that only a Pod gets": (
        "AnyPod",
        ["{field: pod.spec.serviceAccountName, default: a}"],
        "warning always-set of a Pod",
    ),
    "a default that is dropped": (
        "Pod",
        ["{field: spec.hostPID, default: false}", TOLERATION],
        "warning no-effect drops false",
    ),
    "a default over a dropped false": (
        "Pod",
        ["{field: spec.hostPID, default: true}"],
        "warning dropped-zero overrides",
    ),
    "a field behind a gate": ("Pod", ["{field: spec.hostnameOverride, set: a}"], "error gated-field HostnameOverride"),
    "the token of a Pod": (
        "AnyPod",
        ["{field: pod.spec.automountServiceAccountToken, default: false}"],
        "warning no-effect token volume",
    ),
    "a probe with no handler": (
        "Pod",
        ["{field: container.livenessProbe.timeoutSeconds, set: 5}"],
        "warning incomplete-parent livenessProbe",
    ),
    "a second source for a volume": (
        "Pod",
        ["{field: 'spec.volumes[*].emptyDir.sizeLimit', default: 1Gi}"],
        "warning incomplete-parent emptyDir",
    ),
    "add to a map": ("Pod", ["{field: spec.nodeSelector, add: {a: b}}"], "error never-applies add is for a list"),
    "an item with no key": (
        "Pod",
        ["{field: container.env, add: {value: a}}"],
        "error missing-field known by its name",
    ),
    "a field inside an item": (
        "Pod",
        ["{field: container.env, add: {name: a, value: {$field: spec.hostname}}}"],
        "error invalid-value whole value",
    ),
    "a prefix of a number": (
        "Deployment",
        ["{field: spec.replicas, replacePrefix: {a: b}}"],
        "error wrong-operator no prefix",
    ),
    "a chain of prefixes": (
        "Pod",
        ["{field: container.image, replacePrefix: {a: b, b: c}}"],
        "error rule-order replaced again",
    ),
    "the name": ("Pod", ["{field: metadata.name, set: a}"], "error never-applies not for a mutation"),
    "the namespace's label": ("Pod", [f"{{field: namespaceObject.{A}, set: a}}"], "error never-applies own namespace"),
    "a key": ("Pod", ["{field: keys(metadata.labels), set: a}"], "error never-applies a key cannot"),
    "a value from many": ("Pod", [copy_of(A, "container.name")], "error invalid-value not one value"),
    "a value of another type": ("Pod", [copy_of(A, "spec.tolerations")], "error wrong-type cannot be copied"),
    "an exec": ("Pod/exec", [f"{{field: {A}, set: a}}"], "error never-applies no object to change"),
    "a version without the field": (
        "HorizontalPodAutoscaler",
        ["{field: spec.behavior.scaleUp.selectPolicy, set: Min}"],
        "warning unmatched-version autoscaling/v1",
    ),
    "replicas by a label": (
        "Deployment",
        [f"{{field: spec.replicas, set: 1, when: [{{field: {A}, equals: a}}]}}"],
        "warning blind-scale gets past",
    ),
    "a value that a later rule sets": (
        "Pod",
        [copy_of(A, B), f"{{field: {B}, default: b}}"],
        "warning rule-order runs it again",
    ),
    "a condition that a later rule meets": (
        "Pod",
        [f"{{field: {A}, set: a, when: [{{field: {B}, equals: b}}]}}", f"{{field: {B}, set: b}}"],
        "warning rule-order runs it again",
    ),
    "an item that a later rule changes": (
        "Pod",
        [TOLERATION, "{field: 'spec.tolerations[*].value', default: a}"],
        "error rule-order each time",
    ),
    "the server's own tolerations": (
        "Pod",
        ["{field: 'spec.tolerations[*].key', set: a}"],
        "error rule-order adds again",
    ),
}
SOUND = {
    "a selector's label where no controller is": [
        "{field: metadata.labels.app, set: a, unless: [{field: metadata.ownerReferences, required: true}]}"
    ],
    "a required field of an optional parent": [
        "{field: pod.spec.securityContext.seccompProfile.type, default: RuntimeDefault}"
    ],
    "a mark that ends a rule": [
        f"{{field: {A}, set: a, unless: [{{field: {B}, required: true}}]}}",
        f"{{field: {B}, set: b}}",
    ],
    "a list that is made anew": [
        "{field: pod.spec.tolerations, remove: true}",
        "{field: pod.spec.tolerations, add: {key: a}}",
    ],
    "a move": [copy_of(A, B), f"{{field: {B}, remove: true}}"],
    "a rule for images that then move": [
        "{field: container.imagePullPolicy, set: Always, when: [{field: container.image, like: 'docker.io/*'}]}",
        "{field: container.image, replacePrefix: {docker.io/: mirror.example.com/}}",
    ],
    "an item, and a rule for other items": [
        "{field: pod.spec.tolerations, add: {key: a}}",
        "{field: 'pod.spec.tolerations[*].value', set: a, when: [{field: 'pod.spec.tolerations[*].key', equals: b}]}",
    ],
    "an item, and then its value": [
        "{field: container.env, add: {name: A}}",
        "{field: 'container.env[*].value', default: {$field: metadata.namespace}}",
    ],
    "a part of a probe that is there": [
        "{field: container.livenessProbe.timeoutSeconds, set: 5,"
        " when: [{field: container.livenessProbe, required: true}]}"
    ],
}


@pytest.mark.parametrize(("kinds", "rules", "expected"), FINDINGS.values(), ids=FINDINGS.keys())
def test_finds(kinds, rules, expected):
    severity, code, text = expected.split(maxsplit=2)
    [found] = findings(mutation(kinds, *rules))
    assert (found.severity, found.code, text in found.message) == (severity, code, True), found.message


@pytest.mark.parametrize("rules", SOUND.values(), ids=SOUND.keys())
def test_is_silent(rules):
    assert findings(mutation("AnyPod", *rules)) == []


@pytest.mark.parametrize(
    ("fields", "release", "code"),
    [
        ({}, Release(1, 33), "release-too-old"),
        ({}, DEFAULT.with_gates({"MutatingAdmissionPolicy": False}), "not-served"),
        ({"enforcement": "warn"}, DEFAULT, "invalid-value"),
        ({"match": {"operations": ["DELETE"]}}, Release(1, 36), "invalid-value"),
        ({"match": {"operations": ["UPDATE"]}}, Release(1, 36), "never-applies"),
    ],
)
def test_what_no_cluster_could_do_is_an_error(fields, release, code):
    found = findings(mutation("Pod", TOLERATION, **fields), release=release)
    assert [each.code for each in found if each.severity == "error"] == [code]


def test_a_mistake_is_reported_at_its_place(vapc, tmp_path):
    rules = "    - {field: pod.spec.tolerations, add: [{key: a}, {kee: b}]}\n"
    head = "apiVersion: vapc/v1\nkind: Mutation\nmetadata: {name: m}\nspec:\n  match: {kinds: [AnyPod]}\n  rules:\n"
    (tmp_path / "m.yaml").write_text(head + rules)
    result = vapc("compile", tmp_path / "m.yaml", "-o", "-", "--kubernetes", "1.36")
    assert (result.exit_code, result.stderr.count("error[")) == (2, 1)
    assert "m.yaml:7:59: error[unknown-field]" in result.stderr


@pytest.mark.parametrize(("kinds", "codes"), [("Namespace", ["no-effect"]), ("Pod", [])])
def test_namespaces_that_limit_nothing_get_a_warning(kinds, codes):
    spec = mutation(kinds, f"{{field: {A}, set: a}}", namespaces={"exclude": ["kube-system"]})
    assert [each.code for each in findings(spec)] == codes
