"""What differs from one release, or one setting of a gate, to another."""

import json

import pytest

from tests.support.admission import admission, bound, deployment, manifest, pod, request, rule, shows
from vapc.admission.enforcement import FAILURE_ANNOTATION
from vapc.kube.catalog import Catalog
from vapc.kube.subresources import writers
from vapc.releases import Release


def release_of(text):
    number, *gates = text.split()
    return Release.parse(number).with_gates({gate.lstrip("-"): not gate.startswith("-") for gate in gates})


def pod_with(container=None, **fields):
    spec = pod("p")["spec"]
    return pod("p") | {"spec": spec | {"containers": [spec["containers"][0] | (container or {})], **fields}}


def seen(release, expression, obj, old=None, cluster=()):
    policies = bound("p", shows(expression), rules=[rule()])
    [violation] = admission(policies, cluster, release_of(release)).decide(request(obj, old)).violations
    return violation.message


STATEFUL = manifest("apps/v1", "StatefulSet", "s", spec=deployment("s")["spec"])
DRIVER = manifest("storage.k8s.io/v1", "CSIDriver", "d", spec={})
SCALER = manifest("autoscaling/v2", "HorizontalPodAutoscaler", "h", spec={"maxReplicas": 2})
SEEN = {
    "a gated field": (
        pod_with(hostnameOverride="db"),
        "object.spec.?hostnameOverride",
        {"1.34": "-", "1.34 HostnameOverride": "db", "1.35": "db", "1.36 -HostnameOverride": "-"},
    ),
    "a field of the newest release": (
        pod_with(volumes=[{"name": "v", "emptyDir": {"mode": 448}}]),
        "object.spec.volumes[0].emptyDir.?mode",
        {"1.36": "-", "1.37": "-", "1.37 EmptyDirVolumeMode": "448"},
    ),
    "a field that no release has": (
        pod_with({"securityContext": {"future": {"power": "all"}}}),
        "object.spec.containers[0].securityContext.?future.power",
        {"1.37": "-", "1.38": "all"},
    ),
    "a default behind a gate": (
        STATEFUL,
        "object.spec.updateStrategy.rollingUpdate.?maxUnavailable",
        {"1.36": "-", "1.36 MaxUnavailableStatefulSet": "1", "1.37": "1"},
    ),
    "a driver's default": (DRIVER, "object.spec.?preventPodSchedulingIfMissing", {"1.36": "-", "1.37": "false"}),
    "a default that a gate takes away": (
        DRIVER,
        "object.spec.?seLinuxMount",
        {"1.34": "false", "1.34 -SELinuxMountReadWriteOncePod": "-"},
    ),
    "an autoscaler's generation": (SCALER, "object.metadata.?generation", {"1.36": "-", "1.37": "1"}),
    "a pod's own requests": (
        pod_with(resources={"limits": {"cpu": "2"}}),
        "object.spec.?resources.requests.cpu",
        {"1.33": "-", "1.36": "2", "1.37": "2"},
    ),
}


@pytest.mark.parametrize(("obj", "expression", "values"), SEEN.values(), ids=SEEN.keys())
def test_what_a_policy_sees(obj, expression, values):
    assert {release: seen(release, f"{expression}.orValue('-')", obj) for release in values} == values


def test_a_kept_field_still_gets_a_warning():
    decision = admission(bound("p", "true"), release=Release(1, 38)).decide(request(pod_with(hostNetwrk=True)))
    assert [(each.code, each.hint) for each in decision.diagnostics] == [
        ("unknown-field", 'did you mean "hostNetwork"?')
    ]
    assert "kept as written" in decision.diagnostics[0].message


@pytest.mark.parametrize(
    ("release", "path", "subresources"),
    [
        ("1.34", ("metadata", "labels"), ["status"]),
        ("1.34 PodTopologyLabelsAdmission", ("metadata", "labels"), ["binding", "status"]),
        ("1.35", ("metadata", "labels"), ["binding", "status"]),
        ("1.35", ("spec", "resources"), []),
        ("1.36", ("spec", "resources"), ["resize"]),
    ],
)
def test_the_subresources_that_write_a_pods_field(release, path, subresources):
    assert writers(Catalog(release_of(release)).find("v1", "Pod"), path) == subresources


@pytest.mark.parametrize(("release", "rules", "recorded"), [("1.36", 3, 1), ("1.37", 3, 3), ("1.37", 60, 50)])
def test_the_failures_in_the_audit_annotation(release, rules, recorded):
    policies = bound("p", *["false"] * rules, actions="Audit")
    decision = admission(policies, release=release_of(release)).decide(request(pod("p")))
    failures = json.loads(decision.audit_annotations[FAILURE_ANNOTATION])
    assert [each["expressionIndex"] for each in failures] == list(range(recorded))
