"""Policies that the server accepts, and that quietly do something else than they say."""

import copy

import pytest

from tests.lint.policies import WIDGET_CRD, findings, marked, policy, rule
from vapc.releases import Release

ELSEWHERE = ("unchecked-containers", "unmatched-subresource")
EACH = "object.spec.containers.all(c, {})".format
USER, GROUPS = "request.userInfo.username", "request.userInfo.groups"
NAMED = "object.metadata.name != 'a'"
TRIAL = {"matchLabels": {"stage": "trial"}}
NOT_SYSTEM = {
    "matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system"]}]
}

EXPRESSIONS = {
    "a struct that is always there": ("has(object.spec.securityContext)", "always-set", "a field under it"),
    "and never null": ("object.spec.securityContext != null", "always-set", "a field under it"),
    "forbidding it": (EACH("!has(c.resources)"), "always-set", "a field under it"),
    "as an optional": (EACH("c.?resources.hasValue()"), "always-set", "a field under it"),
    "a default, beside a real test": (EACH("has(c.tty) && has(c.imagePullPolicy)"), "always-set", "its value"),
    "a false that is dropped": (
        "has(object.spec.hostPID) && object.spec.hostPID == false",
        "never-holds",
        "orValue(false)",
    ),
    "forbidding an empty string": (
        "!has(object.spec.nodeName) || object.spec.nodeName != ''",
        "never-holds",
        "orValue('')",
    ),
    "with another default": ("object.spec.?hostPID.orValue(true) == false", "never-holds", "orValue(false)"),
    "an optional and null": (
        "object.metadata.?labels.a != null",
        "optional-compared",
        "write object.metadata.?labels.a.hasValue()",
    ),
    "the other way round": ("null == object.spec.?nodeName", "optional-compared", "!object.spec.?nodeName.hasValue()"),
    "an optional and a field": ("object.spec.?nodeName != object.metadata.name", "optional-compared", "orValue"),
    "not one or not the other": ("object.metadata.name != 'a' || object.metadata.name != 'b'", "constant-test", "&&"),
    "both one and the other": ("object.metadata.name == 'a' && object.metadata.name == 'b'", "constant-test", "||"),
    "a value and itself": ("object.spec.containers == object.spec.containers", "constant-test", "oldObject"),
    "a size": ("size(object.spec.containers) >= 0", "constant-test", "> 0"),
    "a pattern with no anchors": ("object.metadata.name.matches('[a-z]*')", "constant-test", "^"),
    "a backspace in a pattern": (EACH(r"!c.image.matches('\blatest\b')"), "pattern-escape", "double"),
    "a lost escape in a joined one": (EACH(r"c.image.find(c.name + 'a\?') == ''"), "pattern-escape", "double"),
    "an empty prefix": ("object.metadata.name.startsWith('')", "constant-test", "text"),
    "a kind that is not matched": (f"object.kind != 'Job' || {NAMED}", "never-fails", "CREATE of pods"),
    "an operation that is not matched": (f"request.operation != 'UPDATE' || {NAMED}", "never-fails", "CREATE of pods"),
    "an escaped label": ("!object.metadata.?labels.?a__dot__io__slash__b.hasValue()", "escaped-key", "'a.io/b' in"),
    "an escaped key in quotes": ("!('a__dash__b' in object.metadata.?labels.orValue({}))", "escaped-key", "'a-b' in"),
    "a group in the singular": (
        f"'system:serviceaccount:ci' in {GROUPS}",
        "unknown-subject",
        '"system:serviceaccounts:ci"',
    ),
    "in a loop": (f"{GROUPS}.exists(g, g in ['a', 'system:master'])", "unknown-subject", '"system:masters"'),
    "a user in the plural": (
        f"{USER} == 'system:serviceaccounts:ci:a'",
        "unknown-subject",
        '"system:serviceaccount:ci:a"',
    ),
    "with a slash": (f"{USER} in ['system:serviceaccount:ci/a']", "unknown-subject", '"system:serviceaccount:ci:a"'),
    "a prefix": (f"{USER}.startsWith('system:serviceaccounts:ci:')", "unknown-subject", '"system:serviceaccount:ci:"'),
    "a user for a group": (f"'system:serviceaccount:ci:a' in {GROUPS}", "unknown-subject", "the user"),
    "a group for a user": (f"{USER} != 'system:nodes'", "unknown-subject", "the group"),
    "a glob of users": (f"{USER} == 'system:serviceaccount:ci:*'", "literal-wildcard", '"system:serviceaccounts:ci"'),
    "a glob of images": (EACH("c.image != '*:latest'"), "literal-wildcard", "endsWith"),
}


@pytest.mark.parametrize(("expression", "code", "hint"), EXPRESSIONS.values(), ids=EXPRESSIONS.keys())
def test_an_expression(expression, code, hint):
    [finding] = findings(policy("pods", expression), ignoring=ELSEWHERE)
    assert (finding.severity, finding.code) == ("warning", code)
    assert hint in finding.hint


@pytest.mark.parametrize("pattern", [r"r'\ba\?'", r"'\\ba\\?'", r"'a\tb'"])
def test_an_escape_that_reaches_the_pattern_is_no_mistake(pattern):
    assert findings(policy("pods", EACH(f"c.image.matches({pattern})")), ignoring=ELSEWHERE) == []


def spec(*rules, kind="Pod", **fields):
    fields |= {"match": {"kinds": [kind]}, "rules": list(rules) or [{"field": "metadata.labels.a", "required": True}]}
    return [{"apiVersion": "vapc/v1", "kind": "Policy", "metadata": {"name": "s"}, "spec": fields}]


IN_SPECS = {name: case[:2] for name, case in EXPRESSIONS.items() if name != "an operation that is not matched"}


@pytest.mark.parametrize(("expression", "code"), IN_SPECS.values(), ids=IN_SPECS.keys())
def test_the_same_in_a_spec(expression, code):
    [finding] = findings(spec({"cel": expression}), ignoring=(*ELSEWHERE, "never-refuses", "old-fault-admits-more"))
    assert finding.code == code
    assert "cel:" in finding.position.line_text


def saying(on, expression, **message):
    return policy(on, validations=[{"expression": expression, **message}])


def selecting(on, operations="CREATE", **selectors):
    return policy(on, "false", operations=operations, binding={"matchResources": selectors})


def with_params(on, kind, action="Deny", operations="CREATE UPDATE", **fields):
    api_version = "v1" if kind == "ConfigMap" else "example.com/v1"
    binding = {"paramRef": {"name": "a", "parameterNotFoundAction": action, **fields.pop("reference", {})}}
    fields |= {"paramKind": {"apiVersion": api_version, "kind": kind}, "binding": binding}
    return policy(on, NAMED, operations=operations, when="!has(object.metadata.deletionTimestamp)", **fields)


def crd_with(scope="Namespaced", **options):
    crd = copy.deepcopy(WIDGET_CRD)
    crd["spec"]["scope"] = scope
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    schema["properties"]["options"] = {"type": "array", "items": {"type": "object", **options}}
    return crd


OPEN_CRD = crd_with(additionalProperties=True)
ASKS = {"may": "authorizer.group('').resource('pods').check('get')"}

POLICIES = {
    "a test for null on DELETE": (
        policy("nodes", f"object == null || {NAMED}", operations="DELETE"),
        "never-fails",
        "object == null",
    ),
    "the same for a kind with no CRD": (
        policy([rule("widgets", "DELETE", scope="Cluster")], f"object == null || {NAMED}"),
        "never-fails",
        "object == null",
    ),
    "a condition for another kind": (policy("pods", NAMED, when="object.kind == 'Job'"), "never-matched", "name: when"),
    "CEL in a message": (saying("pods", NAMED, message="'bad ' + object.metadata.name"), "cel-in-message", "bad"),
    "with no outer quotes": (saying("pods", NAMED, message="bad ' + object.kind + ' here"), "cel-in-message", "bad"),
    "a template in a message": (saying("pods", NAMED, message="bad {{ object.kind }}"), "cel-in-message", "bad"),
    "CEL in a spec's message": (spec({"cel": NAMED, "message": "'bad ' + object.kind"}), "cel-in-message", "bad"),
    "a message reads what is never there": (
        saying("nodes", NAMED, messageExpression="'in ' + request.namespace"),
        "failing-message",
        "namespace",
    ),
    "or a null object": (
        saying("pods", NAMED, messageExpression="'was ' + oldObject.metadata.name"),
        "failing-message",
        "oldObject",
    ),
    "or what the rule missed": (
        saying("pods", "has(object.spec.nodeName)", messageExpression="'on ' + object.spec.nodeName"),
        "failing-message",
        "nodeName",
    ),
    "a message of two lines": (saying("pods", NAMED, messageExpression=r"'a\n' + object.kind"), "failing-message", "a"),
    "a message that asks the authorizer": (
        policy(
            "pods",
            variables=ASKS,
            validations=[{"expression": "variables.may.allowed()", "messageExpression": "variables.may.reason()"}],
        ),
        "failing-message",
        "variables.may",
    ),
    "exec by the pod's labels": (
        selecting("pods/exec", "CONNECT", objectSelector=TRIAL),
        "never-matched",
        "objectSelector",
    ),
    "scale by the workload's": (
        selecting("deployments/scale", "UPDATE", objectSelector=TRIAL),
        "never-matched",
        "objectSelector",
    ),
    "exec through a wildcard": (policy([rule("*", "CONNECT")], "false"), "never-matched", "*"),
    "exec in the CEL alone": (
        policy([rule("*", "*")], "request.?subResource.orValue('') != 'exec'"),
        "never-matched",
        "*",
    ),
    "nodes outside kube-system in a spec": (
        spec(kind="Node", namespaces={"exclude": ["a"]}),
        "idle-selector",
        "namespaces",
    ),
    "exec through its pod": (policy("pods", "false", operations="CREATE CONNECT"), "never-matched", "pods"),
    "a wildcard among the names": (
        policy([rule("pods", resourceNames=["web-*"])], "false"),
        "literal-wildcard",
        "web-*",
    ),
    "nodes by their namespace": (selecting("nodes", namespaceSelector=TRIAL), "idle-selector", "namespaceSelector"),
    "nodes among pods": (selecting("pods nodes", namespaceSelector=TRIAL), "idle-selector", "namespaceSelector"),
    "nodes outside kube-system": (
        selecting("nodes", namespaceSelector=NOT_SYSTEM),
        "idle-selector",
        "namespaceSelector",
    ),
    "nodes by namespace in a spec": (spec(kind="Node", namespaces={"names": ["a"]}), "idle-selector", "namespaces"),
    "two values of one label": (
        policy(
            "pods",
            "false",
            matchConstraints={"namespaceSelector": TRIAL},
            binding={"matchResources": {"namespaceSelector": {"matchLabels": {"stage": "live"}}}},
        ),
        "never-matched",
        "namespaceSelector",
    ),
    "a spec's group": (
        spec(exempt={"groups": ["system:serviceaccount:ci"]}),
        "unknown-subject",
        "system:serviceaccount:ci",
    ),
    "a spec's glob of users": (spec(exempt={"users": ["oidc:*"]}), "literal-wildcard", "oidc:*"),
    "everything, with custom parameters": (with_params("*", "Widget", "Allow"), "wildcard-with-params", "*"),
    "a parameter that goes with its namespace": (with_params("secrets", "ConfigMap"), "blocks-finalizers", "Deny"),
    "a CRD with an open map": ([*policy("widgets", NAMED), OPEN_CRD], "crashes-controller-manager", "widgets"),
    "as parameters": ([*with_params("pods", "Widget", "Allow"), OPEN_CRD], "crashes-controller-manager", "apiVersion"),
    "a DELETE of unknown scope": (policy("widgets", "false", operations="DELETE"), "missing-crd", "widgets"),
    "and once it is known": (
        [*policy("widgets", "false", operations="DELETE"), WIDGET_CRD],
        "blocks-namespace-deletion",
        "DELETE",
    ),
}


@pytest.mark.parametrize(("objects", "code", "line"), POLICIES.values(), ids=POLICIES.keys())
def test_a_policy(objects, code, line):
    [finding] = findings(objects, ignoring=ELSEWHERE)
    assert (finding.severity, finding.code) == ("warning", code)
    assert line in finding.position.line_text


def test_a_spec_on_a_crd_with_an_open_map():
    [finding] = findings(spec(kind="example.com/Widget"), cluster=[OPEN_CRD])
    assert (finding.code, marked(finding)) == ("crashes-controller-manager", "example.com/Widget")


def test_the_hint_for_a_null_object_does_not_pass_every_delete():
    [finding] = findings(policy("nodes", NAMED, operations="DELETE"))
    assert "oldObject" in finding.hint
    assert "null" not in finding.hint


SOUND = {
    "a needless guard": policy(
        "pods", "!has(object.spec.securityContext) || !has(object.spec.securityContext.fsGroup)"
    ),
    "a guard in a variable": policy(
        "pods",
        "!variables.v || !has(object.spec.securityContext.fsGroup)",
        variables={"v": "has(object.spec.securityContext)"},
    ),
    "a field that one kind lacks": policy("pods deployments", "has(object.spec.template)"),
    "a field of a default": policy("pods", "has(object.spec.?os.orValue({}).name)"),
    "a test for the old object": policy(
        "secrets", "!has(oldObject.metadata) || has(object.metadata.deletionTimestamp)", operations="CREATE UPDATE"
    ),
    "what a CRD requires": [*policy("widgets", "has(object.spec.size)"), WIDGET_CRD],
    "absent or false": policy("pods", "!has(object.spec.hostPID) || object.spec.hostPID == false"),
    "a false that is kept": policy("pods", "has(object.spec.hostUsers) && object.spec.hostUsers == false"),
    "two optionals": policy("secrets", "object.?data == oldObject.?data", operations="UPDATE"),
    "a default of null": policy("pods", "object.spec.?nodeName.orValue(null) != null"),
    "an anchored pattern": policy("pods", "object.metadata.name.matches('^[a-z]*$')"),
    "a rule that only a binding makes idle": policy(
        "pods secrets",
        f"object.kind != 'Secret' || {NAMED}",
        binding={"matchResources": {"resourceRules": [rule("pods")]}},
    ),
    "kinds that cannot be listed": policy("*", "!object.kind.startsWith('Cluster')"),
    "names as Kubernetes spells them": policy(
        "pods",
        f"{USER} == 'system:serviceaccount:a:b' || 'system:serviceaccounts:a' in {GROUPS}"
        f" || {USER}.startsWith('system:serviceaccount')",
    ),
    "a star that is meant": policy("pods", EACH("!('*' in c.?args.orValue([]))")),
    "a message about a field": saying("pods", NAMED, message="object.metadata.name must not be 'a' + anything"),
    "a message for an update": policy(
        "secrets",
        operations="CREATE UPDATE",
        validations=[
            {
                "expression": "object.?type == oldObject.?type || !has(object.data)",
                "messageExpression": "'was ' + oldObject.type",
            }
        ],
    ),
    "leaving out kube-system": selecting("pods nodes", namespaceSelector=NOT_SYSTEM),
    "a Namespace by its own labels": selecting("namespaces", namespaceSelector=TRIAL),
    "a selector beside every subresource": policy(
        [rule("pods/*", "CREATE CONNECT")], "false", matchConstraints={"objectSelector": TRIAL}
    ),
    "everything, with stock parameters": with_params("*", "ConfigMap", reference={"namespace": "a"}),
    "everything, failing open": with_params("*", "Widget", failurePolicy="Ignore"),
    "a parameter that may be missing": with_params("secrets", "ConfigMap", "Allow"),
    "a cluster-scoped CRD": [*policy("widgets", "false", operations="DELETE"), crd_with("Cluster")],
    "a map with a schema": [*policy("widgets", NAMED), crd_with(additionalProperties={"type": "string"})],
    "an open map under a wildcard": [*policy([rule("widgets", apiVersions=["*"])], NAMED), OPEN_CRD],
}


@pytest.mark.parametrize("objects", SOUND.values(), ids=SOUND.keys())
def test_no_false_alarm(objects):
    assert findings(objects, ignoring=ELSEWHERE) == []


def test_a_crd_with_no_type():
    crd = copy.deepcopy(WIDGET_CRD)
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = {"x-kubernetes-preserve-unknown-fields": True}
    found = [findings([*policy("widgets", NAMED), crd], Release(1, minor)) for minor in (35, 36)]
    assert [[each.code for each in some] for some in found] == [["crashes-controller-manager"], []]


def test_an_open_map_is_harmless_on_a_later_release():
    assert findings([*policy("widgets", NAMED), OPEN_CRD], Release(1, 35)) == []
