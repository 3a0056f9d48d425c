"""What a user is told about a bad spec."""

import re

import pytest

from vapc.loading import SPEC_KINDS
from vapc.spec import KINDS

HEAD = "apiVersion: vapc/v1\nkind: {kind}\nmetadata: {{name: example}}\nspec:\n"
ADMIN = HEAD.format(kind="AdminAccess") + "  labelEditors: {groups: [admins]}\n"
SHARING = HEAD.format(kind="DeviceSharing") + "  deviceClasses: [nic]\n"
ACCESS = HEAD.format(kind="DeviceAccess") + "  deviceClasses: [h100]\n"
PUBLISHED = HEAD.format(kind="ClusterTemplate") + "  publishers: {users: [pat]}\n"
TEMPLATE = PUBLISHED + "  namespaces: {names: [a]}\n  template: "
ONE = "exactly: {deviceClassName: gpu}"


def with_request(text):
    return TEMPLATE + "{spec: {devices: {requests: [" + text + "]}}}"


# `^` marks where the error must point, and is not part of the spec.
MISTAKES = {
    "a misspelt field": (ADMIN + "  ^requestors: {users: [a]}", "unknown-field", 'did you mean "requesters"?'),
    "a misspelt required field is one mistake": (
        ADMIN.replace("labelEditors", "^labelEditor"),
        "unknown-field",
        'did you mean "labelEditors"?',
    ),
    "a field in snake case": (ADMIN + "  ^device_classes: [a]", "unknown-field", 'did you mean "deviceClasses"?'),
    "a misspelt field in a list": (
        ADMIN + "  namespaces: {selector: {matchExpressions: [{key: a, operator: Exists, ^value: [b]}]}}",
        "unknown-field",
        'did you mean "values"?',
    ),
    "a field that is near its opposite": (ADMIN + "  namespaces: {^include: [a]}", "unknown-field", "fields are names"),
    "a field like no other": (ADMIN + "  exempt: {^zzz: 1}", "unknown-field", "its fields are users, groups"),
    "a missing field": (
        HEAD.format(kind="AdminAccess").replace("spec:", "^spec:") + "  description: a",
        "missing-field",
        'needs the field "labelEditors"',
    ),
    "a misspelt kind": (ADMIN.replace("AdminAccess", "^AdminAcess"), "unknown-kind", 'did you mean "AdminAccess"?'),
    "another version": (ADMIN.replace("vapc/v1", "^vapc/v2"), "invalid-value", "must be vapc/v1"),
    "a version without its group": (ADMIN.replace("vapc/v1", "^v1"), "invalid-value", "must be vapc/v1"),
    "a string for a list": (ADMIN + "  deviceClasses: ^gpu", "wrong-type", 'write ["gpu"]'),
    "a string that YAML reads as false": (ADMIN + "  exempt: {users: [^no]}", "wrong-type", "put it in quotes"),
    "a string for a boolean": (SHARING + '  adminAccess: ^"false"', "wrong-type", "must be true or false"),
    "a boolean for a number": (SHARING + "  maxPodsPerClaim: ^true", "wrong-type", "must be a whole number"),
    "a limit of zero": (SHARING + "  maxPodsPerClaim: ^0", "invalid-value", "greater than or equal to 1"),
    "an empty list": (ADMIN + "  deviceClasses: ^[]", "invalid-value", "must not be empty"),
    "a misspelt choice": (ADMIN + "  enforcement: ^Deny", "invalid-value", 'did you mean "deny"?'),
    "a misspelt choice in a list": (ADMIN + "  enforcement: [deny, ^audti]", "invalid-value", 'mean "audit"?'),
    "no enforcement": (ADMIN + "  enforcement: ^[]", "invalid-value", "must not be empty"),
    "deny with warn": (ADMIN + "  enforcement: ^[deny, warn]", "invalid-value", "refuses deny together with warn"),
    "Subjects with no entry": (ADMIN + "  requesters: ^{}", "invalid-value", "names nobody"),
    "an account without a namespace": (ADMIN + "  exempt: {serviceAccounts: [^a]}", "invalid-value", "namespace/name"),
    "a pattern of namespaces": (ADMIN + "  namespaces: {names: [^team-.*]}", "invalid-value", "for any text"),
    "a selector without values": (
        ADMIN + "  namespaces: {selector: {matchExpressions: [^{key: a, operator: In}]}}",
        "invalid-value",
        "In needs values",
    ),
    "a bad label key": (ADMIN.replace("example", "a, labels: {^a b: c}"), "invalid-value", "not a valid label"),
    "a name that is a path": (ADMIN.replace("example", "^../a"), "invalid-value", "not a valid name"),
    "a name too long for its suffixes": (ADMIN.replace("example", "^" + "a" * 242), "name-too-long", "at most 241"),
    "more than an expression can hold": (
        ADMIN.replace("spec:", "^spec:") + f"  exempt: {{users: {['u' * 1000] * 100}}}",
        "too-large",
        "100,000 characters",
    ),
    "a spec that limits nothing": (SHARING.replace("  device", "  ^device"), "no-effect", "limits nothing"),
    "no way to tell the claims": (SHARING + "  maxContainersPerRequest: ^1", "no-effect", "claimNames or lookup"),
    "drivers without their limit": (SHARING + "  drivers: ^[a]", "no-effect", "without maxPodsPerClaim"),
    "safe waiting for no limit": (SHARING + "  lookup: true\n  safeWaiting: ^true", "no-effect", "maxPodsPerClaim"),
    "safe waiting for no claims": (
        SHARING + "  maxPodsPerClaim: 1\n  safeWaiting: ^true",
        "no-effect",
        "claimNames or",
    ),
    "access with no allow": (ACCESS.replace("spec:", "^spec:"), "missing-field", 'needs the field "allow"'),
    "a misspelt limit": (ACCESS + "  allow: [{^maxDevice: 1}]", "unknown-field", 'did you mean "maxDevices"?'),
    "namespaces that lost their value": (ACCESS + "  allow: [{namespaces: ^null}]", "invalid-value", "has no value"),
    "a resource without a domain": (ACCESS + "  allow: []\n  extendedResources: [^gpu]", "invalid-value", "domain"),
    "a quota's name for a resource": (
        ACCESS + "  allow: []\n  extendedResources: [^requests.example.com/gpu]",
        "invalid-value",
        "not a valid extended resource",
    ),
    "a misspelt verb field": (TEMPLATE + "{spec: {}}\n  requireUse: {^verbs: use}", "unknown-field", 'mean "verb"?'),
    "a verb by itself": (TEMPLATE + "{spec: {}}\n  requireUse: ^use", "wrong-type", "true or false or a mapping"),
    "an unknown way to change": (TEMPLATE + "{spec: {}}\n  onChange: ^recreate", "invalid-value", "must be replace"),
    "a glob that no name fits": (SHARING + "  claimNames: [^NIC-*]", "invalid-value", "'*' for any text"),
    "a selector without a cluster": (
        PUBLISHED + "  ^namespaces: {selector: {matchLabels: {a: b}}}\n  template: {spec: {}}",
        "needs-cluster",
        "pass --cluster",
    ),
    "every namespace excluded": (ADMIN + "  namespaces: {names: [a], exclude: ^[a]}", "no-effect", "no namespace is"),
    "a restriction that lost its value": (ADMIN + "  ^requesters:\n  # users: [a]", "invalid-value", "has no value"),
    "a null list": (ADMIN + "  deviceClasses: ^null", "invalid-value", "has no value"),
    "a template without its spec": (TEMPLATE + "^{}", "missing-field", 'needs the field "spec"'),
    "a name in a template": (TEMPLATE + "{metadata: {^name: a}, spec: {}}", "unknown-field", "labels, annotations"),
    "a misspelt field in a template": (
        with_request("{name: a, exactly: {^deviceClass: b}}"),
        "unknown-field",
        'did you mean "deviceClassName"?',
    ),
    "a template in v1beta1 form": (with_request("{name: a, ^deviceClassName: b}"), "unknown-field", "in v1 form"),
    "a request for nothing": (with_request("^{name: a}"), "invalid-value", "one of exactly and firstAvailable"),
    "a request name in capitals": (with_request(f"{{name: ^GPU, {ONE}}}"), "invalid-value", "not a valid request"),
    "one name for two requests": (
        with_request(f"{{name: a, {ONE}}}, {{name: ^a, {ONE}}}"),
        "duplicate-name",
        "another",
    ),
    "a misspelt mode": (
        with_request("{name: a, firstAvailable: [{name: b, deviceClassName: c, allocationMode: ^all}]}"),
        "invalid-value",
        'did you mean "All"?',
    ),
    "a count of all devices": (
        with_request("{name: a, exactly: {deviceClassName: b, allocationMode: All, count: ^2}}"),
        "invalid-value",
        "takes no count",
    ),
    "a constraint on no request": (
        TEMPLATE + f"{{spec: {{devices: {{requests: [{{name: gpu, {ONE}}}], constraints: [{{requests: [^gpus]}}]}}}}}}",
        "invalid-value",
        'did you mean "gpu"?',
    ),
    "a wrong type in a template": (
        with_request("{name: a, exactly: {deviceClassName: b, count: ^two}}"),
        "wrong-type",
        "must be a whole number",
    ),
    "a path with [*] inside braces": (ADMIN + "  x: {field: spec.drivers^[*].name}", "syntax", "quote"),
}


def marks_in(marked):
    """The line and column of each `^`, once all are taken out."""
    pieces = marked.split("^")
    befores = ["".join(pieces[:count]).split("\n") for count in range(1, len(pieces))]
    return [(len(lines), len(lines[-1]) + 1) for lines in befores]


def errors_in(result):
    assert result.exit_code == 2
    found = re.findall(r"^(\S+):(\d+):(\d+): error\[([-a-z]+)\]", result.stderr, re.MULTILINE)
    return [(file.rpartition("/")[2], int(line), int(column), code) for file, line, column, code in found]


@pytest.mark.parametrize(("marked", "code", "advice"), MISTAKES.values(), ids=MISTAKES.keys())
def test_mistake_is_shown_where_it_is(vapc, marked, code, advice):
    result = vapc("compile", "-", "-o", "-", stdin=marked.replace("^", ""))
    assert errors_in(result) == [("<stdin>", *marks_in(marked)[0], code)]
    assert advice in result.stderr
    assert result.stdout == ""


def test_all_mistakes_in_all_files_come_at_once(vapc, tmp_path):
    (tmp_path / "a.yaml").write_text(ADMIN + "  exmpt: {}\n  enforcement: block\n---\n" + with_request("{name: a}"))
    (tmp_path / "b.yaml").write_text("apiVersion: vapc/v1\nkind: [\n")
    found = errors_in(vapc("compile", tmp_path, "-o", "-"))
    assert sorted((file, code) for file, _, _, code in found) == [
        ("a.yaml", "invalid-value"),
        ("a.yaml", "invalid-value"),
        ("a.yaml", "unknown-field"),
        ("b.yaml", "syntax"),
    ]


POLICY = HEAD.format(kind="Policy") + "  match: {kinds: [ConfigMap]}\n"
SEVERAL = {
    "behind a faulty field and a faulty item": POLICY
    + "  enforcement: ^block\n  rules: [{field: data, maxItems: ^a}, {field: ^binaryDta, forbidden: true}]",
    "in a rule with a misspelt operator": POLICY + "  rules: [{field: ^dta, ^maxItem: 1}]",
    "under a misspelt field": POLICY + "  ^rule: [{field: data, maxItems: 1}, {field: ^dta, maxItems: 1}]",
    "behind a bad name and version": POLICY.replace("example", "^A").replace("vapc/v1", "^vapc/v2")
    + "  rules: [{field: ^dta, maxItems: 1}]",
    "when no rule is left": POLICY.replace("ConfigMap", "^ConfigMapp") + "  rules: [{field: ^data}]",
    "behind a required field": with_request("{name: ^A, " + ONE + "}").replace("{users: [pat]}", "^{}"),
    "each field that has no effect": SHARING + "  drivers: ^[a]\n  lookup: ^true",
    "but none that another causes": SHARING + "  drivers: [a]\n  maxPodsPerClaim: ^0",
}


@pytest.mark.parametrize("marked", SEVERAL.values(), ids=SEVERAL.keys())
def test_one_mistake_hides_no_other(vapc, marked):
    result = vapc("compile", "-", "-o", "-", stdin=marked.replace("^", ""))
    assert [(line, column) for _, line, column, _ in errors_in(result)] == marks_in(marked)


WARNINGS = {
    "a label of vapc's": (ADMIN.replace("example", "a, labels: {app.kubernetes.io/managed-by: helm}"), "reserved-key"),
    "an annotation of vapc's": (ADMIN.replace("example", "a, annotations: {vapc/rules: b}"), "reserved-key"),
    "a limit with no word on waiting": (SHARING + "  maxPodsPerClaim: 1", "unsafe-waiting"),
    "a label that anyone can set": (
        ACCESS + "  allow: [{namespaces: {selector: {matchExpressions: [{key: tier, operator: Exists}]}}}]",
        "unguarded-label",
    ),
    "editors of no label": (ACCESS + "  allow: []\n  labelEditors: {users: [pat]}", "no-effect"),
    "a namespace whose labels are not known": (
        PUBLISHED + "  namespaces: {names: [a, b], selector: {matchLabels: {gpus: many}}}\n  template: {spec: {}}",
        "unknown-namespace",
    ),
}


@pytest.mark.parametrize(("text", "code"), WARNINGS.values(), ids=WARNINGS.keys())
def test_what_is_left_out_gets_a_warning(vapc, tmp_path, text, code):
    (tmp_path / "a.yaml").write_text("apiVersion: v1\nkind: Namespace\nmetadata: {name: a, labels: {gpus: many}}\n")
    result = vapc("compile", "-", "-o", "-", "--cluster", tmp_path, stdin=text)
    assert (result.exit_code, re.findall(r"warning\[(.*?)\]", result.stderr)) == (0, [code])


def test_every_kind_of_spec_is_known_for_one():
    assert tuple(KINDS) == SPEC_KINDS


def test_namespace_in_the_cluster_must_be_well_formed(vapc, tmp_path):
    (tmp_path / "cluster.yaml").write_text("apiVersion: v1\nkind: Namespace\nmetadata: {name: a, labels: [b]}\n")
    result = vapc("compile", "-", "-o", "-", "--cluster", tmp_path, stdin=TEMPLATE + "{spec: {}}")
    assert errors_in(result) == [("cluster.yaml", 3, 29, "wrong-type")]


CLASHES = {
    "one name for two specs": (ADMIN, SHARING + "  maxPodsPerClaim: 1", 'the spec name "example"'),
    "one name for two policies": (
        ADMIN,
        HEAD.format(kind="FieldMutability").replace("example", "example-labels") + "  kind: Secret\n  frozen: [data]",
        'the ValidatingAdmissionPolicy name "example-labels"',
    ),
}


@pytest.mark.parametrize(("first", "second", "message"), CLASHES.values(), ids=CLASHES.keys())
def test_two_specs_may_not_generate_one_name(vapc, tmp_path, first, second, message):
    (tmp_path / "a.yaml").write_text(first)
    (tmp_path / "b.yaml").write_text(second)
    result = vapc("compile", tmp_path, "-o", "-")
    assert errors_in(result) == [("b.yaml", 3, 18, "duplicate-name")]
    assert message in result.stderr
    assert "a.yaml:3:18" in result.stderr


TOO_NEW = {
    "AdminAccess": (ADMIN, "1.30", "1.31"),
    "DeviceAccess": (ACCESS + "  allow: []", "1.30", "1.31"),
    "sharedCapacity": (SHARING + "  sharedCapacity: false", "1.33", "1.34"),
    "DeviceSharing": (SHARING + "  maxPodsPerClaim: 1", "1.30", "1.31"),
    "ClusterTemplate": (TEMPLATE + "{spec: {}}", "1.30", "1.31"),
    "firstAvailable": (with_request("{name: a, firstAvailable: [{name: b, deviceClassName: c}]}"), "1.32", "1.33"),
    "tolerations": (with_request("{name: a, exactly: {deviceClassName: c, tolerations: [{key: k}]}}"), "1.31", "1.33"),
    "capacity": (
        with_request("{name: a, exactly: {deviceClassName: c, capacity: {requests: {m: 1}}}}"),
        "1.33",
        "1.34",
    ),
}


@pytest.mark.parametrize("what", TOO_NEW)
def test_error_names_the_first_release_that_can(vapc, what):
    text, target, first = TOO_NEW[what]
    result = vapc("compile", "-", "-o", "-", "--kubernetes", target, stdin=text)
    assert [code for *_, code in errors_in(result)] == ["release-too-old"]
    assert f"{what} needs Kubernetes {first} or later" in result.stderr
    assert vapc("compile", "-", "-o", "-", "--kubernetes", first, stdin=text).exit_code == 0
