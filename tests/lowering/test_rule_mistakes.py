"""What a user is told about a Policy or FieldMutability that does not fit its kind."""

import copy
import re

import pytest

from tests.lowering.case_objects import GADGET_CRD, INTEGER
from tests.lowering.rule_scenarios import CRDS
from vapc.source import dump_yaml

HEAD = "apiVersion: vapc/v1\nkind: {}\nmetadata: {{name: example}}\nspec:\n"


def rule(text, kinds="AnyPod", match=""):
    return HEAD.format("Policy") + f"  match: {{kinds: [{kinds}]{match}}}\n  rules:\n    - {text}\n"


def kind(name):
    return rule("{field: metadata.name, like: a*}", name)


def mutability(text, of="Deployment"):
    return HEAD.format("FieldMutability") + f"  kind: {of}\n  {text}\n"


# `§` marks where the diagnostic must point, and is not part of the spec.
ERRORS = {
    "a misspelt kind": (kind("§Deploymnet"), "unknown-kind", 'did you mean "Deployment"?'),
    "a plural": (kind("§pods"), "unknown-kind", 'did you mean "Pod"?'),
    "a kind in another group": (kind("§batch/Deployment"), "unknown-kind", "did you mean apps/v1/Deployment?"),
    "a kind without its CRD": (kind("§example.org/Zzz"), "unknown-kind", "--cluster"),
    "a kind that policies never see": (kind("§ValidatingAdmissionPolicy"), "unguarded-kind", "does not run"),
    "a misspelt field": (
        rule("{field: container.securityContext.§priviliged, noneOf: [true]}"),
        "unknown-field",
        'did you mean "privileged"?',
    ),
    "a missing step": (
        rule("{field: pod.§hostPID, forbidden: true}"),
        "unknown-field",
        "did you mean pod.spec.hostPID?",
    ),
    "a list without [*]": (
        rule("{field: container.ports.§hostPort, forbidden: true}"),
        "unknown-field",
        "ports[*].hostPort",
    ),
    "[*] on an object": (rule("{field: 'pod.spec§[*]', required: true}"), "unknown-field", "leave out [*]"),
    "an index": (rule("{field: 'container.args§[0]', equals: a}"), "invalid-path", "write [*]"),
    "a leading dot": (rule("{field: §.metadata.name, equals: a}"), "invalid-path", "write metadata.name"),
    "a key with dots": (
        rule("{field: metadata.labels.example.§com/team, required: true}"),
        "unknown-field",
        'metadata.labels["example.com/team"]',
    ),
    "a key without quotes": (rule("{field: 'metadata.labels§[team]', required: true}"), "invalid-path", '["team"]'),
    "a field of only one of the kinds": (
        rule("{field: spec.§replicas, max: 1}", "Deployment, DaemonSet"),
        "unknown-field",
        'DaemonSetSpec has no field "replicas"',
    ),
    "a container of a Service": (rule("{field: §container.image, like: a}", "Service"), "unknown-field", "AnyPod"),
    "a field that only a pod has": (rule("§{field: pod.metadata.name, like: a}", "Job"), "never-applies", "add Pod"),
    "stringData": (rule("{field: §stringData.a, required: true}", "Secret"), "invalid-value", "write data"),
    "a glob on a number": (rule("{field: spec.replicas, like: §a}", "Deployment"), "wrong-operator", "use min, max"),
    "max on a list": (rule("{field: container.args, max: §1}"), "wrong-operator", "maxItems"),
    "contains on a map": (rule("{field: metadata.labels, contains: §a}"), "wrong-operator", "required: true"),
    "a number for a string": (rule("{field: metadata.labels.a, oneOf: [a, §1]}"), "wrong-type", 'in quotes: "1"'),
    "true for a number": (rule("{field: spec.replicas, equals: §true}", "Deployment"), "wrong-type", "a whole number"),
    "an item for a list": (rule("{field: container.args, noneOf: [§a]}"), "wrong-type", "container.args[*]"),
    "a bad quantity": (rule("{field: container.resources.limits.memory, max: §4GB}"), "wrong-type", "4Gi"),
    "a value outside an enum": (
        rule("{field: spec.type, noneOf: [§Nodeport]}", "Service"),
        "invalid-value",
        '"NodePort"',
    ),
    "a bad pattern": (rule("{field: container.image, matches: §'a)|(b'}"), "invalid-value", "not an RE2 pattern"),
    "null": (rule("{field: container.image, §equals: }"), "invalid-value", "forbidden: true"),
    "a dropped false": (rule("{field: pod.spec.hostNetwork, equals: §false}"), "never-holds", "noneOf: [true]"),
    "a dropped zero under when": (
        rule("{cel: 'false', when: [{field: spec.minReadySeconds, equals: §0}]}", "Deployment"),
        "never-holds",
        "forbidden: true",
    ),
    "an empty range": (rule("{field: container.resources.limits.cpu, min: §2, max: 1500m}"), "never-holds", "swap"),
    "required and optional": (
        rule("{field: container.args, required: true, optional: §true}"),
        "invalid-value",
        "both",
    ),
    "no operator": (rule("{field: §container.args, required: false}"), "missing-field", "has no operator"),
    "a field and CEL": (rule("{field: container.args, cel: §'true'}"), "missing-field", "exactly one"),
    "immutable without UPDATE": (
        rule("{field: container.image, immutable: §true}", match=", operations: [CREATE]"),
        "never-applies",
        "UPDATE",
    ),
    "CEL that does not parse": (rule("cel: object.kind §= 'a'"), "invalid-cel", "=="),
    "CEL that is not a test": (rule("cel: §size(object.kind)"), "invalid-cel", "true or false"),
    "CEL with a misspelt field": (
        rule("cel: containers.all(c, !has(c.securityContext.§priviliged))"),
        "unknown-field",
        '"privileged"',
    ),
    "more values than an expression holds": (
        rule(f"{{field: container.image, oneOf: [{'a-long-name, ' * 8000}]}}").replace("spec:", "§spec:"),
        "too-large",
        "split",
    ),
    "CEL about `container`": (rule("cel: has(§container.args)"), "invalid-cel", "containers.all("),
    "a frozen path that is misspelt": (mutability("frozen: [spec.§selecter]"), "unknown-field", '"selector"'),
    "items of a number": (mutability("items: [{field: §spec.replicas, by: {users: [a]}}]"), "wrong-type", "mutable"),
    "bounds on a string": (mutability("mutable: [{field: metadata.name, min: §1}]"), "wrong-operator", "matches"),
    "one field twice": (
        mutability("mutable: [{field: spec, by: {users: [a]}}, {field: §spec, by: {users: [b]}}]"),
        "duplicate-field",
        "one `by`",
    ),
    "items that cannot be paired": (
        mutability("frozen: [§'spec.extra[*].a']", "Widget"),
        "untyped-items",
        "as a whole",
    ),
    "a template's name": (mutability("frozen: [§pod.metadata.name]"), "never-applies", "only a Pod"),
    "a misspelt other field": (
        rule("{field: container.name, equals: {$field: container.§imag}}"),
        "unknown-field",
        '"image"',
    ),
    "a misspelt default": (
        rule("{field: container.name, equals: {$field: container.image, defualt: §a}}"),
        "unknown-field",
        '"default"',
    ),
    "a list for a bound": (
        rule("{field: pod.spec.priority, max: {$field: §container.args}}"),
        "wrong-type",
        "cannot be compared",
    ),
    "times without a bound": (
        rule("{field: container.name, equals: {$field: container.image, times: §2}}"),
        "invalid-value",
        "min or max",
    ),
    "a default of another type": (
        rule("{field: pod.spec.priority, max: {$field: metadata.labels.a, default: §a}}"),
        "wrong-type",
        "whole number",
    ),
    "a misspelt field under keys()": (rule("{field: keys(metadata.§lables), like: a*}"), "unknown-field", '"labels"'),
    "the keys of a list": (rule("{field: §keys(container.args), like: a*}"), "wrong-type", "for a map"),
    "no namespace": (
        rule("{field: §namespaceObject.metadata.name, like: a*}", "Node"),
        "never-applies",
        "in no namespace",
    ),
    "some without a list": (rule("{field: metadata.name, like: a*, some: §true}"), "invalid-value", "has no [*]"),
    "an address for a range": (
        rule("{field: 'spec.externalIPs[*]', within: [§192.0.2.1]}", "Service"),
        "invalid-value",
        "/32",
    ),
    "any container as an excuse": (
        rule("{field: pod.spec.hostPID, noneOf: [true], unless: [§{field: container.name, equals: a}]}"),
        "unpaired-items",
        "some: true",
    ),
    "each without a pod": (rule("{cel: 'true', each: §container}", "Service"), "never-applies", "AnyPod"),
    "a spec of every kind": (rule("{field: §spec.replicas, max: 1}", "'*'"), "unknown-field", "every kind"),
    "a selector for exec": (
        rule("{field: tty, noneOf: [true]}", "Pod/exec", ", selector: §{matchLabels: {a: b}}"),
        "never-applies",
        "no labels",
    ),
    "onCreate without by": (
        mutability("mutable: [{field: spec.replicas, max: 1, onCreate: §true}]"),
        "invalid-value",
        "add by",
    ),
    "no restriction": (mutability("mutable: [{field: spec}]", "§Deployment"), "invalid-value", "restricts nothing"),
}
WARNINGS = {
    "all that is frozen is mutable": (
        mutability("frozen: [spec]\n  mutable: [{field: spec}]").replace("example", "§example"),
        "never-applies",
        "no request",
    ),
    "/scale and a selector": (
        rule("§{field: spec.replicas, max: 1}", "Deployment", ", selector: {matchLabels: {a: b}}"),
        "blind-scale",
        "match.blindScale",
    ),
    "/scale and CEL": (
        rule("§cel: object.spec.replicas < size(containers)", "Deployment"),
        "blind-scale",
        "other fields",
    ),
    "a zero that fails a bound": (
        rule("{field: spec.minReadySeconds, max: §5}", "Deployment"),
        "dropped-zero",
        "optional",
    ),
    "a zero that passes noneOf": (rule("{field: pod.spec.hostPID, noneOf: §[false]}"), "dropped-zero", "required"),
    "an object that is always there": (rule("{field: container.resources, required: §true}"), "always-set", "under it"),
    "a field that is always set": (
        rule("{field: container.imagePullPolicy, forbidden: §true}"),
        "always-set",
        "never holds",
    ),
    "a limit on the length of names": (rule("§cel: size(object.metadata.name) < 9"), "generated-names", "Deployment"),
    "a fixed end of names": (rule("§{field: metadata.name, like: '*-prod'}"), "generated-names", "suffix"),
    "a status that no new object has": (
        rule("§{field: status.phase, equals: Active}", "Namespace"),
        "set-later",
        "UPDATE",
    ),
    "a misspelt field that the first release let through": (
        rule("cel: §size(containers.filter(c, c.name != 'a').filter(c, has(c.imag))) == 0"),
        "unknown-field",
        '"image"',
    ),
    "frozen finalizers": (mutability("frozen: [§metadata]"), "frozen-finalizers", "to mutable"),
    "CEL that would fail on every Deployment": (
        rule("cel: §size(object.spec.containers) < 3"),
        "not-in-every-kind",
        "write pod",
    ),
    "required items": (rule("{field: 'container.args[*]', required: §true}"), "always-set", "minItems: 1"),
    "a version that is off": (kind("§resource.k8s.io/v1beta1/DeviceClass"), "not-served", "where it is enabled"),
    "a field that the scheduler sets": (rule("{field: §pod.spec.nodeName, forbidden: true}"), "binding", "scheduler"),
}


@pytest.mark.parametrize(
    ("severity", "marked", "code", "advice"),
    [
        pytest.param(severity, *row, id=title)
        for severity, table in (("error", ERRORS), ("warning", WARNINGS))
        for title, row in table.items()
    ],
)
def test_mistake_is_shown_where_it_is(vapc, tmp_path, severity, marked, code, advice):
    (tmp_path / "crds.yaml").write_text("---\n".join(map(dump_yaml, CRDS)))
    result = vapc("compile", "-", "-o", "-", "--cluster", tmp_path, stdin=marked.replace("§", ""))
    before = marked[: marked.index("§")].split("\n")
    found = re.findall(r"^<stdin>:(\d+):(\d+): (\w+)\[([-\w]+)\]", result.stderr, re.MULTILINE)
    assert found == [(str(len(before)), str(len(before[-1]) + 1), severity, code)], result.stderr
    assert advice in result.stderr
    assert result.exit_code == (2 if severity == "error" else 0)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (kind("DeviceClass"), "needs Kubernetes 1.31"),
        (kind("AnyClaim"), "needs Kubernetes 1.31"),
        (rule("cel: '[1].all(i, v, v > i)'"), "1.33"),
    ],
    ids=["a kind", "claims", "a macro"],
)
def test_too_new_for_the_release(vapc, text, advice):
    result = vapc("compile", "-", "-o", "-", "--kubernetes", "1.30", stdin=text)
    assert (result.exit_code, advice in result.stderr) == (2, True), result.stderr


def test_subresource_that_cannot_be_matched_is_told(vapc, tmp_path):
    crd = copy.deepcopy(GADGET_CRD)
    crd["spec"]["conversion"] = {"strategy": "Webhook"}
    old, new = crd["spec"]["versions"]
    del new["subresources"]["status"]
    new["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["pools"] = {
        "type": "object",
        "additionalProperties": INTEGER,
    }
    new["subresources"]["scale"]["specReplicasPath"] = ".spec.pools.main"
    (tmp_path / "crd.yaml").write_text(dump_yaml(crd))
    text = rule("{field: 'spec.pools[*]', max: 3}", "Gadget")
    result = vapc("compile", "-", "-o", "-", "--cluster", tmp_path, stdin=text)
    assert result.exit_code == 0
    assert f"example.com/{old['name']} has /status" in result.stderr
    assert "add the same rule for spec.pools.main" in result.stderr
