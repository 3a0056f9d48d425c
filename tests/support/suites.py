"""Small policies, objects and suites for tests of the runner."""

import json

from vapc.source import dump_yaml

ADMISSION = "admissionregistration.k8s.io/v1"


def policy(name, *validations, resources=("configmaps",), actions=("Deny",), binding=None, **spec):
    """A policy on every operation, and its binding. A validation is an expression or a mapping."""
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": list(resources)}
    checks = [{"expression": each} if isinstance(each, str) else each for each in validations]
    specs = {
        "ValidatingAdmissionPolicy": {"matchConstraints": {"resourceRules": [rule]}, "validations": checks} | spec,
        "ValidatingAdmissionPolicyBinding": {"policyName": name, "validationActions": list(actions)} | (binding or {}),
    }
    return [manifest(ADMISSION, kind, name, spec=spec) for kind, spec in specs.items()]


def manifest(api_version, kind, name, metadata=None, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name} | (metadata or {})} | fields


def config_map(name="settings", **data):
    return manifest("v1", "ConfigMap", name, data=data)


def suite(policies, *cases, **fields):
    named = [{"name": f"case {number}"} | case for number, case in enumerate(cases, start=1)]
    return {"apiVersion": "vapc/v1", "kind": "TestSuite", "policies": policies} | fields | {"cases": named}


def write(path, *documents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("---\n".join(each if isinstance(each, str) else dump_yaml(each) for each in documents))
    return path


def report_of(vapc, *arguments):
    """What `vapc test` prints as JSON, once it has found its input usable."""
    result = vapc("test", "--format", "json", *arguments)
    assert result.exit_code in (0, 1), result.stderr
    return json.loads(result.stdout)


def failures(report):
    return {case["name"]: (case["problems"], case["decision"]) for case in report["cases"] if case["passed"] is False}


OWNER_POLICY = policy("owner", {"expression": "object.data.owner != ''", "message": "name an owner"})
OWNED, UNOWNED, NO_OWNER_KEY = config_map(owner="ann"), config_map(owner=""), config_map(other="")
