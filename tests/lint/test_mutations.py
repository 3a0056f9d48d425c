import pytest

from tests.lint.policies import WIDGET_CRD, findings, rule
from vapc.lowering import compile_specs
from vapc.releases import Release
from vapc.source import Document

RELEASE = Release(1, 36)


def mutating(on, *expressions, again=False, when=None, operations="CREATE", **spec):
    spec["matchConstraints"] = {"resourceRules": [rule(resource, operations) for resource in on.split()]}
    spec["reinvocationPolicy"] = "IfNeeded" if again else "Never"
    spec["mutations"] = [
        {"patchType": "JSONPatch", "jsonPatch": {"expression": each}}
        if "JSONPatch" in each
        else {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": each}}
        for each in expressions
    ]
    spec |= {"matchConditions": [{"name": "when", "expression": when}]} if when else {}
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "p"}}
    return [
        head | {"kind": "MutatingAdmissionPolicy", "spec": spec},
        head | {"kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "p"}},
    ]


def patch(path, value="'a'", op="add"):
    path = path if "'" in path else f"'{path}'"
    return f"JSONPatch{{op: '{op}', path: {path}" + (f", value: {value}}}" if value else "}")


def patches(*arguments, **more):
    return f"[{patch(*arguments, **more)}]"


IN_SPEC = "Object{{spec: Object.spec{{{}}}}}".format
LABELS = "Object{{metadata: Object.metadata{{labels: {}}}}}".format
EACH = IN_SPEC("containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, %s})")
AT = "'/spec/containers/' + string(i) + '/{}'".format
TOLERATE = patches("/spec/tolerations/-", "{'key': 'gpu'}")
RUN_AS = patch(AT("securityContext/runAsUser"), "1")
IN_TEMPLATE = patches("/spec/template/spec/hostname")
PREFIX = patch("'/spec/containers/' + string(object.spec.containers.indexOf(c)) + '/image'", "'m/' + c.image")
INDEXES = "object.spec.containers.transformList(i, c, i)"
MAKE_LABELS = patches("/metadata/labels", "{}")

FAULTY = {
    "what the server refuses": (mutating("pods", "Object{}", operations="DELETE"), "error invalid-value", ""),
    "a read of an unknown field": (
        mutating("pods", LABELS("{'a': object.spec.schedulrName}")),
        "error unknown-field",
        '"schedulerName"',
    ),
    "a name that is yet to be generated": (
        mutating("pods", LABELS("{'a': object.metadata.name}")),
        "warning unguarded-field",
        "has(",
    ),
    "a default that never applies": (
        mutating("pods", IN_SPEC("dnsPolicy: 'None'"), when="!has(object.spec.dnsPolicy)"),
        "warning always-set",
        "value",
    ),
    "a field of an initializer": (mutating("deployments", IN_SPEC("replica: 2")), "error unknown-field", '"replicas"'),
    "inside a loop": (mutating("pods", EACH % "imag: 'a'"), "error unknown-field", '"image"'),
    "of a custom resource": (
        [*mutating("widgets", IN_SPEC("color: 'a'")), WIDGET_CRD],
        "error unknown-field",
        '"colour"',
    ),
    "that one kind lacks": (
        mutating("pods deployments", IN_SPEC("hostname: 'a'")),
        "warning unknown-field",
        "object.kind",
    ),
    "a step of a path": (mutating("deployments", patches("/spec/replica", "2")), "error unknown-field", '"replicas"'),
    "after a computed index": (
        mutating("pods", f"object.spec.containers.transformList(i, c, {patch(AT('imag'))})"),
        "error unknown-field",
        '"image"',
    ),
    "in a patch's value": (
        mutating("pods", patches("/spec/tolerations/-", "{'kye': 'a'}")),
        "error unknown-field",
        '"key"',
    ),
    "a slash in a key": (
        mutating("pods", patches("/metadata/labels/a.io/b"), when="has(object.metadata.labels)"),
        "error unknown-field",
        "escapeKey('a.io/b')",
    ),
    "a path with dots": (mutating("pods", patches("spec.hostname")), "error impossible-value", "/spec/hostname"),
    "an unknown operation": (
        mutating("pods", patches("/spec/hostname", op="replce")),
        "error impossible-value",
        '"replace"',
    ),
    "a number for a label": (mutating("pods", LABELS("{'a': 1}")), "error type-mismatch", "quotes"),
    "an initializer's name": (
        mutating("deployments", "Object{spec: Object.metadata{replicas: 2}}"),
        "error misnamed-initializer",
        "Object.spec{",
    ),
    "an atomic list": (
        mutating("pods", IN_SPEC("tolerations: [Object.spec.tolerations{key: 'a'}]")),
        "warning atomic-field",
        "JSONPatch",
    ),
    "in each container": (mutating("pods", EACH % "args: ['a']"), "warning atomic-field", "JSONPatch"),
    "an atomic map": (mutating("pods", IN_SPEC("nodeSelector: {'a': 'b'}")), "warning atomic-field", "JSONPatch"),
    "initializers in a patch's list": (
        mutating("pods", patches("/spec/tolerations", "[Object.spec.tolerations{key: 'a'}]")),
        "error unconverted-value",
        "map",
    ),
    "maps in an initializer's list": (
        mutating("pods", IN_SPEC("containers: [{'name': 'a'}]")),
        "error unconverted-value",
        "Object.spec.containers{",
    ),
    "a missing map": (mutating("pods", patches("/metadata/labels/a")), "warning missing-parent", "add it first"),
    "a missing list": (
        mutating("pods", patches("/spec/volumes/-", "{'name': 'a'}")),
        "warning missing-parent",
        "add it first",
    ),
    "a test that also passes without it": (
        mutating("pods", patches("/metadata/labels/a"), when="!object.metadata.?labels.?a.hasValue()"),
        "warning missing-parent",
        "",
    ),
    "in an item": (
        mutating("pods", f"object.spec.containers.transformList(i, c, {RUN_AS})"),
        "warning missing-parent",
        "",
    ),
    "removing what may be absent": (
        mutating("pods", patches("/spec/hostname", "", "remove")),
        "warning missing-parent",
        "test for it",
    ),
    "appending again": (mutating("pods", TOLERATE, again=True), "warning not-idempotent", "Never"),
    "though the list is tested for": (
        mutating("pods", patches("/spec/volumes/-", "{'name': 'a'}"), again=True, when="has(object.spec.volumes)"),
        "warning not-idempotent",
        "",
    ),
    "a prefix again": (mutating("pods", EACH % "image: 'mirror/' + c.image", again=True), "warning not-idempotent", ""),
    "at an index that is looked up": (
        mutating("pods", f"object.spec.containers.map(c, {PREFIX})", again=True),
        "warning not-idempotent",
        "",
    ),
    "counting again": (
        mutating("deployments", patches("/spec/replicas", "object.spec.replicas + 1"), again=True),
        "warning not-idempotent",
        "",
    ),
    "one version of two": (mutating("horizontalpodautoscalers", LABELS("{'a': 'b'}")), "warning pinned-version", "v2"),
    "a new class": (mutating("pods", IN_SPEC("priorityClassName: 'a'")), "warning stale-priority", "/spec/priority"),
    "an owned template": (
        mutating("deployments replicasets", IN_TEMPLATE),
        "warning owned-template",
        "ownerReferences",
    ),
    "through an initializer": (
        mutating("replicasets", IN_SPEC("template: Object.spec.template{}")),
        "warning owned-template",
        "",
    ),
}


@pytest.mark.parametrize(("objects", "kind", "hint"), FAULTY.values(), ids=FAULTY.keys())
def test_a_faulty_mutation(objects, kind, hint):
    [finding] = findings(objects, RELEASE)
    assert f"{finding.severity} {finding.code}" == kind
    assert hint in (finding.hint or "")


SOUND = {
    "a label": mutating("pods", LABELS("{'a.io/b': 'c'}"), again=True),
    "a list with keys": mutating("pods", EACH % "env: [Object.spec.containers.env{name: 'a', value: 'b'}]", again=True),
    "a branch on the kind": mutating(
        "pods deployments", f"object.kind == 'Pod' ? {patches('/spec/hostname')} : {IN_TEMPLATE}"
    ),
    "a path in a variable": mutating(
        "pods deployments",
        patches("variables.pod + '/hostname'"),
        variables=[{"name": "pod", "expression": "object.kind == 'Pod' ? '/spec' : '/spec/template/spec'"}],
    ),
    "a guarded parent": mutating(
        "pods", patches("'/metadata/labels/' + jsonpatch.escapeKey('a/b')"), when="has(object.metadata.labels)"
    ),
    "a parent that is made": mutating(
        "pods", f"(has(object.metadata.labels) ? [] : {MAKE_LABELS}) + {patches('/metadata/labels/a')}"
    ),
    "by an earlier mutation": mutating(
        "pods", LABELS("{'a': 'b'}"), patches("/metadata/labels/c", "object.metadata.labels.a")
    ),
    "a guarded item": mutating("pods", f"object.spec.containers.transformList(i, c, has(c.securityContext), {RUN_AS})"),
    "by its index": mutating(
        "pods", f"{INDEXES}.filter(i, has(object.spec.containers[i].securityContext)).map(i, {RUN_AS})"
    ),
    "a map's own keys": mutating(
        "pods",
        "object.metadata.?labels.orValue({}).map(k, "
        + patch("'/metadata/labels/' + jsonpatch.escapeKey(k)", "", "remove")
        + ")",
    ),
    "a class and no priority": mutating(
        "pods", IN_SPEC("priorityClassName: 'a'"), patches("/spec/priority", "", "remove")
    ),
    "appending to a new list": mutating("pods", patches("/spec/tolerations", "[]"), TOLERATE, again=True),
    "appending once": mutating("pods", TOLERATE),
    "appending unless it is there": mutating(
        "pods", TOLERATE, again=True, when="!object.spec.tolerations.exists(t, t.?key.orValue('') == 'gpu')"
    ),
    "leaving a mark": mutating(
        "pods", TOLERATE, LABELS("{'done': 'yes'}"), again=True, when="!object.metadata.?labels.?done.hasValue()"
    ),
    "a prefix unless it is there": mutating(
        "pods", EACH % "image: c.image.startsWith('mirror/') ? c.image : 'mirror/' + c.image", again=True
    ),
    "a ReplicaSet that nobody owns": mutating("replicasets", IN_TEMPLATE, when="!has(object.metadata.ownerReferences)"),
    "a ReplicaSet's own labels": mutating("replicasets", LABELS("{'a': 'b'}")),
    "a kind with no CRD": mutating("widgets", patches("/spec/anything/0/a")),
    "a quantity as a number": mutating(
        "pods", EACH % "resources: Object.spec.containers.resources{limits: {'cpu': 1}}"
    ),
}


@pytest.mark.parametrize("objects", SOUND.values(), ids=SOUND.keys())
def test_no_false_alarm(objects):
    assert findings(objects, RELEASE) == []


def test_silent_on_what_a_mutation_compiles_to():
    rules = [
        {"field": "container.securityContext.capabilities.drop", "add": "ALL"},
        {"field": "container.image", "replacePrefix": {"docker.io/": "mirror.example.com/"}},
        {"field": "pod.spec.tolerations", "add": {"key": "gpu", "operator": "Exists"}},
        {"field": "pod.spec.priorityClassName", "default": "low"},
        {"field": 'metadata.annotations["example.com/debug"]', "remove": True},
    ]
    fields = {"match": {"kinds": ["AnyPod"]}, "rules": rules}
    written = {"apiVersion": "vapc/v1", "kind": "Mutation", "metadata": {"name": "m"}, "spec": fields}
    [compiled] = compile_specs([Document.of(written)], RELEASE)
    assert findings([written], RELEASE) == findings(compiled.manifests, RELEASE) == []


def test_nested_values_are_converted_on_a_later_release():
    assert findings(FAULTY["initializers in a patch's list"][0], Release(1, 37)) == []
