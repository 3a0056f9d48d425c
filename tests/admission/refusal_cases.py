"""Policies and bindings at the edge of what the API server accepts, each with the code of our error, if any."""

from tests.support.admission import binding, policy, rule

CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap"}
ALLOW = {"parameterNotFoundAction": "Allow"}


def with_rule(*arguments, **fields):
    return policy("p", "true", rules=[rule(*arguments, **fields)])


def with_selector(**selector):
    return policy("p", "true", match={"objectSelector": selector})


def with_requirement(key, operator, *values):
    return with_selector(matchExpressions=[{"key": key, "operator": operator, "values": list(values)}])


def with_metadata(**fields):
    return policy("p", "true") | {"metadata": {"name": "p"} | fields}


def with_validation(**fields):
    return policy("p", {"expression": "true"} | fields)


def numbered(count, expression):
    return {f"n{index}": expression for index in range(count)}


_BY_CODE = {
    None: {
        "only audit annotations": policy("p", audit={"k": "null"}),
        "a namespace, which is dropped": with_metadata(namespace="a"),
        "an annotation in upper case": with_metadata(annotations={"Example.com/A": "b"}),
        "a wildcard after a name": with_rule("pods,*"),
        "a wildcard with subresources": with_rule("*,pods/status,*/scale"),
        "a subresource before its wildcard": with_rule("pods/status,pods/*"),
        "a resource twice": with_rule("pods,pods"),
        "an empty resource name": with_rule(resourceNames=[""]),
        "64 match conditions": policy("p", "true", conditions=numbered(64, "true")),
        "20 audit annotations": policy("p", audit=numbered(20, "'a'")),
        "a message that ends in a line break": with_validation(message="a\n"),
        "an expression of several lines with no message": policy("p", "true &&\ntrue"),
        "params in a condition": policy("p", "true", conditions={"a": "params == null"}, paramKind=CONFIG_MAP),
        "a typed variable": policy("p", "variables.a[0]", variables={"a": "[true]"}),
        "a variable that is null": policy("p", "true", variables={"a": "null"}, audit={"k": "variables.a"}),
        "an optional variable, which is dyn": policy("p", "variables.a == 1", variables={"a": "optional.of('a')"}),
        "the authorizer in an annotation": policy("p", audit={"k": "authorizer.path('/').check('get').reason()"}),
        "an empty selector for parameters": binding("p", paramRef={"selector": {}} | ALLOW),
        "any namespace for parameters": binding("p", paramRef={"name": "a", "namespace": "Not A Name"} | ALLOW),
        "Warn with Audit": binding("p", "Warn,Audit"),
        "empty matchResources": binding("p", matchResources={}),
    },
    "missing-field": {
        "no name": with_metadata(name=""),
        "no spec": policy("p") | {"spec": {}},
        "no rules": policy("p", "true", match={"resourceRules": []}),
        "no validations": policy("p"),
        "a blank expression": policy("p", " "),
        "a blank messageExpression": with_validation(messageExpression=" "),
        "no apiGroups": with_rule(apiGroups=[]),
        "an empty version": with_rule(versions=""),
        "an empty resource": with_rule(""),
        "a paramKind with no kind": policy("p", "true", paramKind={"apiVersion": "v1"}),
        "a variable with no name": policy("p", "true", variables={"": "1"}),
        "a condition with no name": policy("p", "true", conditions={"": "true"}),
        "no policyName": binding("", name="b"),
        "no actions": binding("p", validationActions=[]),
        "no parameterNotFoundAction": binding("p", paramRef={"name": "a"}),
        "neither a name nor a selector": binding("p", paramRef=ALLOW),
    },
    "invalid-value": {
        "an unknown failurePolicy": policy("p", "true", failurePolicy="fail"),
        "an empty failurePolicy": policy("p", "true", failurePolicy=""),
        "an unknown matchPolicy": policy("p", "true", match={"matchPolicy": "Equal"}),
        "an unknown scope": with_rule(scope="Namespace"),
        "an unknown operation": with_rule(operations="PATCH"),
        "a wildcard among groups": with_rule(groups="*,apps"),
        "a wildcard among operations": with_rule(operations="CREATE,*"),
        "a name after a wildcard": with_rule("*,pods"),
        "anything beside */*": with_rule("pods,*/*"),
        "a subresource after its wildcard": with_rule("pods/*,pods/status"),
        "a resource after its wildcard": with_rule("*/status,pods/status"),
        "a blank message": with_validation(message=" "),
        "a message of two lines": with_validation(message="a\nb"),
        "the reason Unauthorized": with_validation(reason="Unauthorized"),
        "Deny with Warn": binding("p", "Deny,Warn"),
        "an unknown action": binding("p", "deny"),
        "a name and a selector": binding("p", paramRef={"name": "a", "selector": {}} | ALLOW),
        "a bad exclusion": binding("p", matchResources={"excludeResourceRules": [rule(operations="GET")]}),
    },
    "invalid-name": {
        "a name in upper case": policy("P", "true"),
        "a bad label": with_metadata(labels={"a": "b c"}),
        "a bad annotation": with_metadata(annotations={"a b": "c"}),
        "a bad finalizer": with_metadata(finalizers=["a b"]),
        "a bad generateName": with_metadata(generateName="A"),
        "a slash in a resource name": with_rule(resourceNames=["a/b"]),
        "a paramKind of three parts": policy("p", "true", paramKind={"apiVersion": "a/b/c", "kind": "K"}),
        "a variable with a dash": policy("p", "true", variables={"a-b": "1"}),
        "a variable that is a reserved word": policy("p", "true", variables={"namespace": "1"}),
        "a condition with a space": policy("p", "true", conditions={"a b": "true"}),
        "a slash in an annotation's key": policy("p", audit={"a/b": "'a'"}),
        "a bad policyName": binding("P", name="b"),
    },
    "invalid-selector": {
        "In with no values": with_requirement("a", "In"),
        "Exists with values": with_requirement("a", "Exists", "b"),
        "an unknown operator": with_requirement("a", "Equals", "b"),
        "a bad key": with_requirement("a/b/c", "Exists"),
        "a bad value": with_selector(matchLabels={"a": "*"}),
        "a bad selector for parameters": binding("p", paramRef={"selector": {"matchLabels": {"": "a"}}} | ALLOW),
    },
    "duplicate-item": {
        "a resource name twice": with_rule(resourceNames=["a", "a"]),
        "a condition twice": policy("p", "true", matchConditions=[{"name": "a", "expression": "true"}] * 2),
        "an annotation twice": policy("p", auditAnnotations=[{"key": "a", "valueExpression": "'a'"}] * 2),
        "an action twice": binding("p", "Deny,Deny"),
    },
    "over-limit": {
        "65 match conditions": policy("p", "true", conditions=numbered(65, "true")),
        "21 audit annotations": policy("p", audit=numbered(21, "'a'")),
        "a long valueExpression": policy("p", audit={"k": f"'{'é' * 2560}'"}),
        "large annotations": with_metadata(annotations={"a": "x" * 256 * 1024}),
    },
    "invalid-cel": {
        "a dyn result": policy("p", "object.spec.enabled"),
        "a dyn message": with_validation(messageExpression="object.metadata.name"),
        "a dyn annotation": policy("p", audit={"k": "object.metadata.name"}),
        "has() of an index": policy("p", "has(object.data['a'])"),
        "params with no paramKind": policy("p", "params == null"),
        "variables with none defined": policy("p", "variables == variables"),
        "a variable in a condition": policy("p", "true", variables={"a": "true"}, conditions={"c": "variables.a"}),
        "a later variable": policy("p", "true", variables={"a": "variables.b", "b": "1"}),
        "a variable of the wrong type": policy("p", "variables.a == 'a'", variables={"a": "1"}),
        "an unused variable that is wrong": policy("p", "true", variables={"a": "1 + 'a'"}),
        "the authorizer in a message": with_validation(messageExpression="authorizer.path('/').check('get').reason()"),
        "request.uid": policy("p", "request.uid == ''"),
        "a field of request of the wrong type": policy("p", "request.name == 1"),
        "the uid of namespaceObject": policy("p", "namespaceObject.metadata.uid == ''"),
        "the kind of namespaceObject": policy("p", "namespaceObject.kind == ''"),
    },
}

EDGES = {name: (manifest, code) for code, manifests in _BY_CODE.items() for name, manifest in manifests.items()}
