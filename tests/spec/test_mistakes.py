"""What a user is told about a bad spec."""

import re

import pytest

HEAD = "apiVersion: vapc/v1\nkind: {kind}\nmetadata: {{name: example}}\nspec:\n"
ADMIN = HEAD.format(kind="AdminAccess") + "  labelEditors: {groups: [admins]}\n"
SHARING = HEAD.format(kind="DeviceSharing") + "  deviceClasses: [nic]\n"
PUBLISHED = HEAD.format(kind="ClusterTemplate") + "  publishers: {users: [pat]}\n"
TEMPLATE = PUBLISHED + "  namespaces: {names: [a]}\n  template: "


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
    "a glob of namespaces": (ADMIN + "  namespaces: {names: [^team-*]}", "invalid-value", "use a selector"),
    "a selector without values": (
        ADMIN + "  namespaces: {selector: {matchExpressions: [^{key: a, operator: In}]}}",
        "invalid-value",
        "In needs values",
    ),
    "a bad label key": (ADMIN.replace("example", "a, labels: {^a b: c}"), "invalid-value", "not a valid label"),
    "a name that is a path": (ADMIN.replace("example", "^../a"), "invalid-value", "not a valid name"),
    "a name too long for its suffixes": (ADMIN.replace("example", "^" + "a" * 242), "name-too-long", "at most 241"),
    "more than an expression can hold": (
        ADMIN.replace("example", "^a") + f"  exempt: {{users: {['u' * 1000] * 100}}}",
        "too-large",
        "100,000 characters",
    ),
    "a spec that limits nothing": (SHARING.replace("  device", "  ^device"), "no-effect", "limits nothing"),
    "no way to tell the claims": (SHARING + "  maxContainersPerRequest: ^1", "missing-field", "claimNames or lookup"),
    "drivers without their limit": (SHARING + "  drivers: ^[a]", "no-effect", "without maxPodsPerClaim"),
    "a glob that no name fits": (SHARING + "  claimNames: [^NIC-*]", "invalid-value", "'*' for any text"),
    "a selector without a cluster": (
        PUBLISHED + "  ^namespaces: {selector: {matchLabels: {a: b}}}\n  template: {spec: {}}",
        "needs-cluster",
        "pass --cluster",
    ),
    "every namespace excluded": (
        PUBLISHED + "  ^namespaces: {names: [a], exclude: [a]}\n  template: {spec: {}}",
        "no-effect",
        "no namespace would get a copy",
    ),
    "a template without its spec": (TEMPLATE + "^{}", "missing-field", 'needs the field "spec"'),
    "a name in a template": (TEMPLATE + "{metadata: {^name: a}, spec: {}}", "unknown-field", "labels, annotations"),
    "a misspelt field in a template": (
        with_request("{name: a, exactly: {^deviceClass: b}}"),
        "unknown-field",
        'did you mean "deviceClassName"?',
    ),
    "a template in v1beta1 form": (with_request("{name: a, ^deviceClassName: b}"), "unknown-field", "in v1 form"),
    "a request for nothing": (with_request("^{name: a}"), "invalid-value", "one of exactly and firstAvailable"),
    "a wrong type in a template": (
        with_request("{name: a, exactly: {deviceClassName: b, count: ^two}}"),
        "wrong-type",
        "must be a whole number",
    ),
    "a path with [*] inside braces": (ADMIN + "  x: {field: spec.drivers^[*].name}", "syntax", "quote"),
}


def errors_in(result):
    assert result.exit_code == 2
    found = re.findall(r"^(\S+):(\d+):(\d+): error\[([-a-z]+)\]", result.stderr, re.MULTILINE)
    return [(file.rpartition("/")[2], int(line), int(column), code) for file, line, column, code in found]


@pytest.mark.parametrize(("marked", "code", "advice"), MISTAKES.values(), ids=MISTAKES.keys())
def test_mistake_is_shown_where_it_is(vapc, marked, code, advice):
    before = marked[: marked.index("^")].split("\n")
    result = vapc("compile", "-", "-o", "-", stdin=marked.replace("^", ""))
    assert errors_in(result) == [("<stdin>", len(before), len(before[-1]) + 1, code)]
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


def test_mistakes_against_the_schema_come_with_those_against_the_language(vapc):
    rules = ["{field: data, maxItem: 1}", "{field: data, maxItems: 1}", "{field: binaryDta, forbidden: true}"]
    text = HEAD.format(kind="Policy") + "  enforcement: block\n  match: {kinds: [ConfigMap]}\n  rules:\n"
    result = vapc("compile", "-", "-o", "-", stdin=text + "".join(f"  - {rule}\n" for rule in rules))
    assert [(line, code) for _, line, _, code in errors_in(result)] == [
        (5, "invalid-value"),
        (8, "unknown-field"),
        (10, "unknown-field"),
    ]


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
