"""Audit events in the form that a server logs them, and policies to replay them with."""

from itertools import count

_NUMBERS = count(1)
GONE = {"apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Success"}


def policy(expression, resources=("configmaps",), operations=("*",), name="p", match=None, binding=None, **fields):
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": list(operations), "resources": list(resources)}
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    spec = {"matchConstraints": {"resourceRules": [rule], **(match or {})}, "validations": [{"expression": expression}]}
    bound = {"policyName": name, "validationActions": ["Deny"], **(binding or {})}
    return [
        head | {"kind": "ValidatingAdmissionPolicy", "spec": spec | fields},
        head | {"kind": "ValidatingAdmissionPolicyBinding", "spec": bound},
    ]


def thing(kind, name, version=None, api_version="v1", namespace="shop", metadata=None, **fields):
    head = {"name": name, "namespace": namespace, "resourceVersion": version and str(version), **(metadata or {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in head.items() if v}, **fields}


def config(value, version=None, name="c", **others):
    return thing("ConfigMap", name, version, data={"v": value}, **others)


def event(verb, obj, level="RequestResponse", code=None, message="", subresource="", query="", ref=None, **fields):
    """A request about `obj`, which is also its body and its response unless `fields` say otherwise."""
    group, _, version = obj["apiVersion"].rpartition("/")
    code = code or (201 if verb == "create" else 200)
    bodies = {"requestObject": obj} if level != "Metadata" and verb in ("create", "update") else {}
    if level == "RequestResponse":
        bodies["responseObject"] = GONE | {"status": "Failure"} if code >= 400 else GONE if verb == "delete" else obj
    names = {key: obj["metadata"][key] for key in ("name", "namespace") if key in obj["metadata"]}
    target = {"resource": f"{obj['kind'].lower()}s", "apiGroup": group, "apiVersion": version, **names}
    return {
        "kind": "Event",
        "apiVersion": "audit.k8s.io/v1",
        "level": level,
        "auditID": f"id-{next(_NUMBERS)}",
        "stage": "ResponseComplete",
        "requestURI": f"/api?{query}",
        "verb": verb,
        "user": {"username": "ann", "groups": ["system:authenticated"]},
        "objectRef": target | {"subresource": subresource} | (ref or {}),
        "responseStatus": {"code": code, "message": message},
        **bodies,
        **fields,
    }


def outcomes(report):
    """The verdicts in order, and then the reason for each undecided write."""
    reasons = [each["reason"] for each in report["summary"]["undecidedReasons"] for _ in range(each["count"])]
    return [each["decision"]["verdict"] if each["matched"] else "unmatched" for each in report["results"]] + reasons
