"""Hand-written policies in a few words, for the linter's tests."""

from vapc.lint import lint
from vapc.releases import DEFAULT
from vapc.source import Document, dump_yaml, parse_documents

GROUPS = {
    "apps": {"deployments", "replicasets", "statefulsets"},
    "autoscaling": {"horizontalpodautoscalers"},
    "batch": {"cronjobs", "jobs"},
    "storage.k8s.io": {"csinodes"},
    "resource.k8s.io": {"resourceclaims"},
    "example.com": {"widgets"},
    "*": {"*"},
}
WIDGET_SPEC = {
    "type": "object",
    "required": ["size"],
    "properties": {"size": {"type": "integer"}, "colour": {"type": "string"}},
}
WIDGET_CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {
                    "openAPIV3Schema": {"type": "object", "required": ["spec"], "properties": {"spec": WIDGET_SPEC}}
                },
            }
        ],
    },
}


def rule(resource, operations="CREATE", **fields):
    group = next((group for group, names in GROUPS.items() if resource.partition("/")[0] in names), "")
    return {
        "apiGroups": [group],
        "apiVersions": ["v1"],
        "resources": [resource],
        "operations": operations.split(),
    } | fields


def policy(on, *expressions, operations="CREATE", name="p", when=None, variables=None, binding=None, **spec):
    """A policy and its binding. `on` is a list of rules, or the names of resources."""
    rules = [rule(resource, operations) for resource in on.split()] if isinstance(on, str) else on
    spec["matchConstraints"] = {"resourceRules": rules} | spec.get("matchConstraints", {})
    spec.setdefault("validations", [{"expression": expression} for expression in expressions])
    if when:
        spec["matchConditions"] = [{"name": "when", "expression": when}]
    if variables:
        spec["variables"] = [{"name": name, "expression": expression} for name, expression in variables.items()]
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    bound = {"policyName": name, "validationActions": ["Deny"]} | (binding or {})
    return [
        head | {"kind": "ValidatingAdmissionPolicy", "spec": spec},
        head | {"kind": "ValidatingAdmissionPolicyBinding", "spec": bound},
    ]


def as_text(objects):
    return "---\n".join(map(dump_yaml, objects))


def findings(objects, release=DEFAULT, ignoring=(), cluster=()):
    documents = list(parse_documents(as_text(objects), "policy.yaml"))
    found = lint(documents, release, list(map(Document.of, cluster)))
    return [finding for finding in found if finding.code not in ignoring]


def marked(finding):
    """The text that a finding points at."""
    position = finding.position
    return position.line_text[position.column - 1 :][: position.length]
