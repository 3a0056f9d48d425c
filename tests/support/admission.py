"""Short ways to write policies, objects and requests."""

from vapc.admission import Admission, Cluster, Request
from vapc.releases import DEFAULT
from vapc.source import Document

API = "admissionregistration.k8s.io/v1"
RBAC = "rbac.authorization.k8s.io"


def manifest(api_version, kind, name, namespace=None, labels=None, **fields):
    metadata = {key: value for key, value in {"name": name, "namespace": namespace, "labels": labels}.items() if value}
    return {"apiVersion": api_version, "kind": kind, **fields, "metadata": metadata | fields.get("metadata", {})}


def config_map(name, namespace=None, labels=None, **data):
    return manifest("v1", "ConfigMap", name, namespace, labels, data=data)


def namespace(name, **labels):
    return manifest("v1", "Namespace", name, labels=labels)


def pod(name, namespace=None, labels=None):
    return manifest("v1", "Pod", name, namespace, labels, spec={"containers": [{"name": "app", "image": "app:1"}]})


def deployment(name, replicas=1):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": pod(name)["spec"]}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template}
    return manifest("apps/v1", "Deployment", name, spec=spec)


def crd(kind, plural, scope="Namespaced", versions=("v1",), **version_fields):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = [
        {"name": name, "served": True, "storage": name == versions[0], "schema": schema} | version_fields
        for name in versions
    ]
    spec = {"group": "example.com", "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": served}
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.example.com", spec=spec)


def rule(resources="*/*", groups="*", versions="*", operations="*", **fields):
    """Each list is written as one string, with commas between its items."""
    lists = {"apiGroups": groups, "apiVersions": versions, "operations": operations, "resources": resources}
    return {field: text.split(",") for field, text in lists.items()} | fields


def policy(name, *validations, rules=None, match=None, variables=None, conditions=None, audit=None, **fields):
    """A validation is an expression, or the whole item. Without `rules`, it matches the objects of its own name."""
    spec = {
        "matchConstraints": {"resourceRules": rules or [rule(resourceNames=[name])]} | (match or {}),
        "validations": [{"expression": each} if isinstance(each, str) else each for each in validations],
        "variables": [{"name": key, "expression": value} for key, value in (variables or {}).items()],
        "matchConditions": [{"name": key, "expression": value} for key, value in (conditions or {}).items()],
        "auditAnnotations": [{"key": key, "valueExpression": value} for key, value in (audit or {}).items()],
    }
    return manifest(API, "ValidatingAdmissionPolicy", name, spec={k: v for k, v in spec.items() if v} | fields)


def binding(policy_name, actions="Deny", name=None, **fields):
    spec = {"policyName": policy_name, "validationActions": actions.split(",")} | fields
    return manifest(API, "ValidatingAdmissionPolicyBinding", name or policy_name, spec=spec)


def bound(name, *validations, actions="Deny", binding_fields=None, **options):
    return [policy(name, *validations, **options), binding(name, actions, **binding_fields or {})]


def shows(*expressions):
    """A validation that always fails, with the values of the expressions as its message."""
    values = ", ".join(f"dyn({expression})" for expression in expressions)
    return {"expression": "false", "messageExpression": f"'{' '.join(['%s'] * len(expressions))}'.format([{values}])"}


def request(obj=None, old=None, **fields):
    operation = "DELETE" if obj is None else "CREATE" if old is None else "UPDATE"
    documents = {"object": obj and Document.of(obj), "old_object": old and Document.of(old)}
    return Request(**{"operation": operation} | documents | fields)


def documents(objects):
    return [Document.of(obj) for obj in objects]


def admission(policies, cluster=(), release=DEFAULT):
    return Admission(documents(policies), Cluster(release, documents(cluster)))


def comparable(decision):
    """A decision or a server's answer, without the order of its warnings, which differs from run to run."""
    data = decision.to_json()
    return {key: sorted(value) if key == "warnings" else value for key, value in data.items() if value}
