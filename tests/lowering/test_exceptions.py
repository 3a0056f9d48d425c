"""What the compiler says of an Exception, and what one leaves in the output. suites/ has their verdicts."""

import pytest

from tests.support.specs import spec
from vapc.lowering import compile_each
from vapc.releases import DEFAULT
from vapc.source import Document, dump_yaml

RULES = [
    {"name": "no-host-network", "field": "pod.spec.hostNetwork", "noneOf": [True]},
    {"name": "trusted", "field": "container.image", "like": "ok/*"},
]
SPECS = [
    spec("Policy", {"match": {"kinds": ["AnyPod"]}, "rules": RULES}, "pods"),
    spec(
        "Policy",
        {"match": {"kinds": ["Node"]}, "rules": [{"name": "zone", "field": "metadata.labels.zone", "required": True}]},
        "nodes",
    ),
    spec(
        "Policy",
        {
            "match": {"kinds": ["Pod", "Node"]},
            "rules": [{"name": "a", "field": "metadata.labels.a", "forbidden": True}],
        },
        "both",
    ),
    spec(
        "Policy",
        {"match": {"kinds": ["Deployment"]}, "rules": [{"name": "few", "field": "spec.replicas", "max": 5}]},
        "replicas",
    ),
    spec("FieldMutability", {"kind": "ConfigMap", "frozen": ["data"]}, "maps"),
]
HERE = {"namespaces": ["shop"]}

FINDINGS = {
    "a misspelt spec": ({"rules": ["pod/trusted"], **HERE}, "error", "unknown-rule", 'did you mean "pods"?'),
    "a misspelt rule": ({"rules": ["pods/trustd"], **HERE}, "error", "unknown-rule", 'did you mean "pods/trusted"?'),
    "no rule": ({"rules": ["pods"], **HERE}, "error", "invalid-value", "spec/rule"),
    "another kind of spec": ({"rules": ["maps/*"], **HERE}, "error", "unknown-rule", "exempt"),
    "no namespaces": ({"rules": ["pods/trusted"]}, "error", "missing-field", '["*"]'),
    "namespaces of a node": ({"rules": ["nodes/zone"], **HERE}, "error", "never-applies", "names or a selector"),
    "a node's account": ({"rules": ["nodes/zone"], "serviceAccountNames": ["a"]}, "error", "never-applies", "names"),
    "containers, for the pod's own rule": (
        {"rules": ["pods/no-host-network"], "containers": ["a"], **HERE},
        "error",
        "never-applies",
        "without containers",
    ),
    "names, for some of the kinds": ({"rules": ["both/a"], "names": ["a*"]}, "note", "no-effect", "namespaces"),
    "no limit at all": ({"rules": ["both/a"]}, "warning", "no-effect", "names or a selector"),
    "an account in no namespace": ({"rules": ["both/a"], "serviceAccountNames": ["a"]}, "error", "missing-field", "*"),
    "more than /scale shows": (
        {"rules": ["replicas/few"], "serviceAccountNames": ["a"], **HERE},
        "warning",
        "blind-scale",
        "by namespaces and names",
    ),
    "no date": ({"rules": ["pods/*"], "reviewBy": "2027-02-30", **HERE}, "error", "invalid-value", "2027-06-01"),
    "an exact name": ({"rules": ["pods/*"], "names": ["web"], **HERE}, "warning", "generated-names", '"web-*"'),
    "a label that pods gain": (
        {
            "rules": ["pods/*"],
            "selector": {"matchExpressions": [{"key": "pod-template-hash", "operator": "DoesNotExist"}]},
            **HERE,
        },
        "warning",
        "generated-names",
        "another label",
    ),
}


def exception(name="waiver", **fields):
    return spec("Exception", {"reason": "It must.", **fields}, name)


def findings(*documents):
    compiled, errors = compile_each([*map(Document.of, documents)], DEFAULT)
    return [*errors, *(warning for each in compiled for warning in each.warnings)]


@pytest.mark.parametrize(("fields", "severity", "code", "hint"), FINDINGS.values(), ids=FINDINGS.keys())
def test_mistake(fields, severity, code, hint):
    [finding] = findings(exception(**fields), *SPECS)
    assert (finding.severity, finding.code) == (severity, code)
    assert hint in finding.hint


def test_a_control_of_another_level_is_not_taken_for_a_misspelling():
    baseline = spec("PodSecurity", {"level": "baseline"}, "pods")
    [finding] = findings(baseline, exception(rules=["pods/run-as-user"], **HERE))
    assert (finding.code, finding.hint.partition(":")[0]) == (
        "unknown-rule",
        "its level, version or skip leaves that out",
    )


def test_an_exact_name_loses_the_pods_under_a_rule_for_every_kind():
    rules = [{"field": "metadata.labels.owner", "required": True}]
    every = spec("Policy", {"match": {"kinds": ["*"]}, "rules": rules}, "owners")
    found = findings(every, exception(rules=["owners/*"], names=["web"], **HERE))
    assert [each.code for each in found if each.severity != "note"] == ["generated-names"]


def test_it_cannot_have_the_name_of_its_spec():
    assert [each.code for each in findings(*SPECS, exception("pods", rules=["pods/*"], **HERE))] == ["duplicate-name"]


def test_names_that_cover_the_pods_get_no_warning():
    assert findings(*SPECS, exception(rules=["pods/*"], names=["web", "web-*", "db*"], **HERE)) == []


def test_it_gets_no_file_and_its_mistake_is_in_its_own(vapc, tmp_path):
    (tmp_path / "pods.yaml").write_text(dump_yaml(SPECS[0]))
    (tmp_path / "waiver.yaml").write_text(dump_yaml(exception(rules=["pods/trusted"], **HERE)))
    out = tmp_path / ".out"
    assert vapc("compile", tmp_path / "pods.yaml", tmp_path / "waiver.yaml", "-o", out).exit_code == 0
    assert sorted(path.name for path in out.iterdir()) == ["Kustomization", "pods.yaml"]
    (tmp_path / "waiver.yaml").write_text(dump_yaml(exception(rules=["pods/trustd"], **HERE)))
    assert "waiver.yaml:8:5: error[unknown-rule]" in vapc("compile", tmp_path, "-o", out).stderr


@pytest.mark.parametrize(
    ("named", "is_covered"),
    [
        ({}, True),
        ({"serviceAccountName": ""}, True),
        ({"serviceAccount": "agent"}, True),
        ({"serviceAccount": "other"}, False),
        ({"serviceAccountName": "other", "serviceAccount": "agent"}, False),
    ],
)
def test_account_of_a_custom_workload_is_the_one_its_pods_get(vapc, tmp_path, named, is_covered):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    crd = {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Rollout", "plural": "rollouts"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    files = {
        "vapc.yaml": {"cluster": ["crd.yaml"], "podTemplates": {"example.com/Rollout": "spec.template"}},
        "crd.yaml": {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "rollouts.example.com"},
            "spec": crd,
        },
        "policies/pods.yaml": SPECS[0],
        "policies/waiver.yaml": exception(rules=["pods/*"], serviceAccountNames=["default", "agent"], **HERE),
        "web.yaml": {
            "apiVersion": "example.com/v1",
            "kind": "Rollout",
            "metadata": {"name": "web", "namespace": "shop"},
            "spec": {"template": {"spec": {"hostNetwork": True, **named}}},
        },
    }
    (tmp_path / "policies").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(dump_yaml(content))
    result = vapc("check", "--project", tmp_path / "vapc.yaml", tmp_path / "web.yaml")
    assert result.exit_code == (0 if is_covered else 1)
