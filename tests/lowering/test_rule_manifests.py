"""What Policy and FieldMutability compile to."""

import json
import subprocess
import sys

import pytest

from tests.lowering.rule_scenarios import CRDS, SCENARIOS
from tests.support.paths import ROOT, SHARED, needs_shared
from tests.support.specs import manifests_of, spec
from vapc.source import dump_yaml

TWELVE_RULES = ROOT / "docs/examples/twelve-rules.yaml"
IMAGE = {"field": "container.image", "like": "ok/*"}


def policy(kinds, *rules, **match):
    return spec("Policy", {"match": {"kinds": kinds.split(), **match}, "rules": list(rules)})


def policies_of(document):
    return [each for each in manifests_of(document, cluster=CRDS) if each["kind"] == "ValidatingAdmissionPolicy"]


# The names of policies may never change. Each has the resources that it matches.
MATCHES = {
    "AnyPod": (
        policy("AnyPod Deployment", IMAGE),
        {
            "example-pods": "pods pods/ephemeralcontainers",
            "example-workloads": "podtemplates replicationcontrollers daemonsets deployments replicasets statefulsets "
            "cronjobs jobs",
        },
    ),
    "subresources follow from the paths": (
        policy(
            "Pod Job",
            {"field": "container.resources.limits.cpu", "max": 1},
            {"field": "metadata.labels.a", "required": True},
        ),
        {
            "example-pods": "pods pods/ephemeralcontainers pods/resize pods/status",
            "example-jobs.batch": "jobs jobs/status",
        },
    ),
    "scale and DELETE": (
        policy("Deployment", {"field": "spec.replicas", "max": 1}, operations=["UPDATE", "DELETE"]),
        {
            "example-deployments.apps": "deployments",
            "example-deployments.apps-scale": "deployments/scale",
            "example-deployments.apps-delete": "deployments",
        },
    ),
    "CREATE has no subresources": (policy("Pod", IMAGE, operations=["CREATE"]), {"example-pods": "pods"}),
    "FieldMutability": (
        spec("FieldMutability", {"kind": "Gadget", "frozen": ["spec"]}),
        {"example": "gadgets", "example-scale": "gadgets/scale", "example-scale-v1": "gadgets/scale"},
    ),
}


@pytest.mark.parametrize(("document", "expected"), MATCHES.values(), ids=MATCHES.keys())
def test_names_and_resources(document, expected):
    rules = {
        each["metadata"]["name"]: each["spec"]["matchConstraints"]["resourceRules"] for each in policies_of(document)
    }
    assert {
        name: " ".join(each for rule in its for each in rule["resources"]) for name, its in rules.items()
    } == expected


LABEL = {"field": "metadata.labels.a", "required": True}
LABELS_CHANGED = "oldObject == null || object.metadata.?labels != oldObject.metadata.?labels"


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ([LABEL], [LABELS_CHANGED]),
        ([LABEL, IMAGE], [f"{LABELS_CHANGED} || object.spec != oldObject.spec"]),
        ([IMAGE], []),
        ([LABEL, {**IMAGE, "onUpdate": "always"}], []),
        ([LABEL, {"cel": "request.userInfo.username != 'a'"}], []),
        ([LABEL, {"field": "status.message", "forbidden": True}], []),
    ],
)
def test_a_write_of_the_status_skips_a_policy_only_if_it_can_break_no_rule(rules, expected):
    [generated] = policies_of(policy("Pod", *rules))
    assert [each["expression"] for each in generated["spec"].get("matchConditions", [])] == expected


def test_rule_that_can_never_apply_compiles_to_true():
    never = [{"field": "container.env[*]", "forbidden": True}]
    [generated] = policies_of(
        policy("Deployment", {"field": "container.env[*].name", "immutable": True, "when": never})
    )
    assert [each["expression"] for each in generated["spec"]["validations"]] == ["true"]


def test_default_rule_names_come_from_the_rules():
    rules = [IMAGE, {"field": "container.image", "notLike": "*:latest"}, {"field": "container.args", "forbidden": True}]
    names = ["container-image-like", "container-image-notLike", "container-args"]
    for step in (1, -1):
        [generated] = policies_of(policy("Pod", *rules[::step]))
        assert generated["metadata"]["annotations"]["vapc/rules"] == ",".join(names[::step])


def test_lint_finds_nothing_in_the_output(vapc, tmp_path):
    # These have careless CEL of their own, or would hold up a namespace's deletion.
    noisy = ("CEL and older objects", "CEL that counts on", "CEL of which a part", "DELETE")
    quiet = [each.spec for each in SCENARIOS if not each.title.startswith(noisy)]
    (tmp_path / "crds.yaml").write_text("---\n".join(map(dump_yaml, CRDS)))
    output = "---\n".join(map(dump_yaml, manifests_of(*quiet, cluster=CRDS)))
    result = vapc("lint", "-", "--cluster", tmp_path, "--format", "json", stdin=output)
    assert [(each["code"], each["message"]) for each in json.loads(result.stdout)["findings"]] == []


@needs_shared
def test_twelve_rules_deny_what_the_plain_policies_deny_in_a_third_of_the_lines(vapc, tmp_path):
    plain = SHARED / "bench/policies.yaml"
    subprocess.run([sys.executable, SHARED / "bench/workload.py", "1000", tmp_path], check=True, capture_output=True)

    def denied(policies):
        report = json.loads(vapc("check", "-p", policies, "--format", "json", tmp_path / "manifests.json").stdout)
        return [each["name"] for each in report["results"] if each["decision"]["verdict"] == "deny"]

    expected = denied(plain)
    assert denied(TWELVE_RULES) == expected
    assert len(expected) > 150
    assert 3 * len(TWELVE_RULES.read_text().splitlines()) <= len(plain.read_text().splitlines())


SNAPSHOTS = {
    "FieldMutability": spec(
        "FieldMutability",
        {
            "kind": "CSINode",
            "creators": {"node": "self"},
            "frozen": ["spec.drivers"],
            "items": [{"field": "spec.drivers", "by": {"node": "self"}}],
            "mutable": [{"field": "spec.drivers[*].allocatable.count", "by": {"groups": ["storage"]}, "max": 256}],
        },
    ),
    "Policy": policy(
        "Deployment",
        IMAGE,
        {"field": "spec.replicas", "max": 5},
        {
            "field": "metadata.labels.team",
            "required": True,
            "when": [{"field": "metadata.labels.env", "equals": "prod"}],
        },
        {"cel": "!object.metadata.name.startsWith('tmp-')", "message": "Name it for what it does."},
    ),
}


@pytest.mark.parametrize("document", SNAPSHOTS.values(), ids=SNAPSHOTS.keys())
def test_manifests(document, snapshot):
    assert "---\n".join(map(dump_yaml, manifests_of(document))) == snapshot
