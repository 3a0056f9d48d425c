"""What the compiled policies do to which requests. tests/live asks a real server about the same cases."""

from typing import NamedTuple

import pytest

from tests.lowering.mutation.specs import RELEASE, admission_of, admit, compiled, mutation
from tests.support.admission import config_map, crd, deployment, manifest, namespace, pod, request
from vapc.admission import User
from vapc.releases import Release, target_release
from vapc.testing.admitted import differences

CLUSTER = [
    namespace("default", team="shop", size="3", many="lots"),
    manifest("scheduling.k8s.io/v1", "PriorityClass", "high", value=1000, preemptionPolicy="Never"),
    crd("Widget", "widgets", versions=("v1", "v2")),
]
OWNER = {"apiVersion": "v1", "kind": "Owner", "name": "a", "uid": "1", "controller": True}
HOSTNAME, LABEL = "{field: pod.spec.hostname, default: h}", "{field: metadata.labels.a, set: b}"
WORKING_DIR = "{name: dir, field: container.workingDir, default: /a}"
TWO = [{"name": "a", "image": "a:1"}, {"name": "b", "image": "b:1"}]


class Case(NamedTuple):
    specs: list
    request: object
    expected: dict


def case(kinds, rules, obj, expected, old=None, exception=None, spec=None, **fields):
    specs = [mutation(kinds, *([rules] if isinstance(rules, str) else rules), **spec or {})]
    if exception:
        waiver = {"reason": "a", "rules": ["m/*"], "namespaces": ["*"]} | exception
        specs.append({"apiVersion": "vapc/v1", "kind": "Exception", "metadata": {"name": "e"}, "spec": waiver})
    return Case(specs, request(obj, old, **fields), expected)


def a_pod(metadata=None, **spec):
    return pod("a") | {"metadata": metadata or {"name": "a"}, "spec": pod("a")["spec"] | spec}


def workload(kind="Deployment", metadata=None, replicas=1, **pod_spec):
    obj = deployment("a", replicas) | {"kind": kind}
    obj["metadata"] |= metadata or {}
    obj["spec"]["template"]["spec"] |= pod_spec
    return obj


def job(metadata=None, suspend=False, **pod_spec):
    spec = {"suspend": suspend, "template": {"spec": pod("a")["spec"] | {"restartPolicy": "Never"} | pod_spec}}
    return manifest("batch/v1", "Job", "a", metadata=metadata or {}, spec=spec)


def claim(**spec):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}} | spec
    return manifest("v1", "PersistentVolumeClaim", "a", spec=spec)


def autoscaler(version):
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}, "maxReplicas": 9}
    return manifest(f"autoscaling/{version}", "HorizontalPodAutoscaler", "a", spec=spec)


def devices(*requests, version="v1"):
    return manifest(f"resource.k8s.io/{version}", "ResourceClaim", "a", spec={"devices": {"requests": list(requests)}})


def template(**spec):
    return {"spec": {"template": {"spec": spec}}}


def labels(**values):
    return {"metadata": {"labels": values}}


def from_namespace(field, label):
    return {"field": field, "set": {"$field": f"namespaceObject.metadata.labels.{label}"}}


BY_IMAGE = "{field: container.image, replacePrefix: {a: c, 'a:': 'd:'}}"
CLASS = "{field: deviceRequest.deviceClassName, replacePrefix: {old: new}}"
SCALE = manifest("autoscaling/v1", "Scale", "a", spec={"replicas": 9})
DELETED = {"deletionTimestamp": "2025-01-02T00:00:00Z", "finalizers": ["a/a"]}
PROBE = "{field: container.readinessProbe, default: {tcpSocket: {port: 80}}}"
INIT = [{"name": "i", "image": "i"}, {"name": "s", "image": "s", "restartPolicy": "Always"}]
CRON_JOB = manifest("batch/v1", "CronJob", "a", spec={"schedule": "@daily", "jobTemplate": {"spec": job()["spec"]}})

CASES = {
    "a CronJob": case("AnyPod", HOSTNAME, CRON_JOB, {"spec": {"jobTemplate": template(hostname="h")}}),
    "a Pod is not changed in an update": case("AnyPod", LABEL, a_pod(), labels(a=None), a_pod()),
    "a scale-up keeps the template, and gets the label": case(
        "AnyPod", [HOSTNAME, LABEL], workload(replicas=2), template(hostname=None) | labels(a="b"), workload()
    ),
    "a new template gets both": case(
        "AnyPod", [HOSTNAME, LABEL], workload(subdomain="a"), template(hostname="h") | labels(a="b"), workload()
    ),
    "a path that spells the template out": case(
        "Deployment",
        "{field: spec.template.spec.hostname, set: h}",
        workload(replicas=2),
        template(hostname=None),
        workload(),
    ),
    "an owned ReplicaSet": case(
        "AnyPod",
        [HOSTNAME, LABEL],
        workload("ReplicaSet", {"ownerReferences": [OWNER]}),
        template(hostname=None) | labels(a="b"),
    ),
    **{
        f"an owned ReplicaSet keeps the labels that it has, under {kinds}": case(
            kinds,
            [LABEL, "{field: metadata.labels.c, set: d}", "{field: metadata.labels.e, remove: true}"],
            workload("ReplicaSet", {"ownerReferences": [OWNER], "labels": {"a": "a", "e": "e"}}),
            labels(a="a", c="d", e="e"),
        )
        for kinds in ("AnyPod", "*")
    },
    "an owned ReplicaSet can be scaled down": case(
        "ReplicaSet",
        "{field: spec.replicas, set: 2}",
        workload("ReplicaSet", {"ownerReferences": [OWNER]}, replicas=0),
        {"spec": {"replicas": 0}},
        workload("ReplicaSet", {"ownerReferences": [OWNER]}, replicas=2),
    ),
    "a ReplicaSet whose owner is no controller": case(
        "AnyPod",
        HOSTNAME,
        workload("ReplicaSet", {"ownerReferences": [OWNER | {"controller": False}]}),
        template(hostname="h"),
    ),
    "an owned Deployment": case(
        "AnyPod", HOSTNAME, workload(metadata={"ownerReferences": [OWNER]}), template(hostname="h")
    ),
    "a Job's generated labels are no change to its template": case(
        "Job",
        "{field: pod.metadata.labels.a, set: b}",
        job() | {"spec": job()["spec"] | {"parallelism": 2}},
        {"spec": {"template": labels(a=None), "completions": 1}},
        job(),
    ),
    "an owned Job": case("Job", HOSTNAME, job({"ownerReferences": [OWNER]}), template(hostname=None)),
    "a suspended Job gets only what it may": case(
        "AnyPod",
        [HOSTNAME, "{field: pod.spec.nodeSelector.b, default: b}"],
        job(suspend=True, nodeSelector={"a": "a"}),
        template(hostname=None, nodeSelector={"a": "a", "b": "b"}),
        job(suspend=True),
    ),
    "an immutable field is not changed in an update": case(
        "PersistentVolumeClaim",
        "{field: spec.volumeMode, set: Block}",
        claim(),
        {"spec": {"volumeMode": "Filesystem"}},
        claim(),
    ),
    "but is put back as it is stored": case(
        "Job",
        BY_IMAGE,
        job(containers=TWO[:1]),
        template(containers=[{"image": "d:1"}]),
        job(containers=[TWO[0] | {"image": "d:1"}]),
    ),
    "an immutable ConfigMap": case(
        "ConfigMap",
        "{field: data.b, default: b}",
        config_map("a") | {"immutable": True},
        {"data": None},
        config_map("a") | {"immutable": True},
    ),
    "an object that is being deleted": case(
        "ConfigMap",
        "{field: metadata.finalizers, add: b/b}",
        manifest("v1", "ConfigMap", "a", metadata=DELETED),
        {"metadata": {"finalizers": ["a/a"]}},
        manifest("v1", "ConfigMap", "a", metadata=DELETED),
    ),
    "a label through /status": case(
        "Job", LABEL, job({"labels": {"a": "c"}}), labels(a="b"), job(), subresource="status"
    ),
    "replicas through /scale": case(
        "Deployment",
        "{field: spec.replicas, set: 3, when: [{field: spec.replicas, min: 4}]}",
        SCALE,
        {"spec": {"replicas": 3}},
        workload(),
    ),
    "a selector": case(
        "ConfigMap", LABEL, config_map("a"), labels(a=None), spec={"match": {"selector": {"matchLabels": {"x": "y"}}}}
    ),
    "an update that leaves the selector": case(
        "ConfigMap",
        LABEL,
        config_map("a"),
        labels(a=None),
        config_map("a", labels={"x": "y"}),
        spec={"match": {"selector": {"matchLabels": {"x": "y"}}}},
    ),
    "an exempt user": case(
        "ConfigMap", LABEL, config_map("a"), labels(a=None), spec={"exempt": {"users": ["ann"]}}, user=User("ann")
    ),
    "another caller": case(
        "ConfigMap", LABEL, config_map("a"), labels(a=None), spec={"match": {"callers": {"users": ["ann"]}}}
    ),
    "an excluded namespace": case(
        "ConfigMap", LABEL, config_map("a"), labels(a=None), spec={"namespaces": {"exclude": ["def*"]}}
    ),
    "every kind": case("*", LABEL, manifest("v1", "ServiceAccount", "a"), labels(a="b")),
    "every kind, but for leases": case("*", LABEL, manifest("coordination.k8s.io/v1", "Lease", "a"), labels(a=None)),
    "the preferred version": case(
        "HorizontalPodAutoscaler", "{field: spec.maxReplicas, set: 3}", autoscaler("v2"), {"spec": {"maxReplicas": 3}}
    ),
    "another version": case(
        "HorizontalPodAutoscaler", "{field: spec.maxReplicas, set: 3}", autoscaler("v1"), {"spec": {"maxReplicas": 3}}
    ),
    "a version that a rule does not fit": case(
        "HorizontalPodAutoscaler",
        ["{field: spec.behavior.scaleDown.selectPolicy, set: Min}", LABEL],
        autoscaler("v1"),
        labels(a="b"),
    ),
    "a custom resource in its second version": case(
        "Widget", "{field: spec.a.b, default: 1}", manifest("example.com/v2", "Widget", "a"), {"spec": {"a": {"b": 1}}}
    ),
    "each way to meet a device request": case(
        "AnyClaim",
        CLASS,
        devices(
            {"name": "a", "exactly": {"deviceClassName": "old"}},
            {"name": "b", "firstAvailable": [{"name": "c", "deviceClassName": "old2"}]},
        ),
        {
            "spec": {
                "devices": {
                    "requests": [
                        {"exactly": {"deviceClassName": "new"}},
                        {"firstAvailable": [{"deviceClassName": "new2"}]},
                    ]
                }
            }
        },
    ),
    "a device request in the older shape": case(
        "AnyClaim",
        CLASS,
        devices({"name": "a", "deviceClassName": "old"}, version="v1beta1"),
        {"spec": {"devices": {"requests": [{"deviceClassName": "new"}]}}},
    ),
    "a probe goes only to the init containers that are sidecars": case(
        "Pod",
        PROBE,
        a_pod(initContainers=INIT),
        {"spec": {"initContainers": [{"readinessProbe": None}, {"readinessProbe": {"periodSeconds": 10}}]}},
    ),
    "a priority class brings its value": case(
        "AnyPod",
        "{field: pod.spec.priorityClassName, default: high}",
        a_pod(),
        {"spec": {"priority": 1000, "preemptionPolicy": "Never"}},
    ),
    "a service account's older name goes with it": case(
        "Deployment",
        "{field: pod.spec.serviceAccountName, remove: true}",
        workload(serviceAccountName="a"),
        template(serviceAccountName=None),
    ),
    "false, which the server drops": case(
        "Pod", "{field: spec.hostPID, set: false}", a_pod(hostPID=True), {"spec": {"hostPID": None}}
    ),
    "several items": case(
        "Pod", "{field: container.args, add: [a, b, a]}", a_pod(), {"spec": {"containers": [{"args": ["a", "b"]}]}}
    ),
    "items far apart": case(
        "Deployment",
        "{field: 'pod.spec.tolerations[*]', remove: true, when: [{field: 'pod.spec.tolerations[*].key', like: 'x*'}]}",
        workload(
            tolerations=[
                {"key": key, "effect": "NoExecute", "tolerationSeconds": 2**62} for key in ("x1", "a", "x2", "x3", "b")
            ]
        ),
        template(tolerations=[{"key": "a", "tolerationSeconds": 2**62}, {"key": "b"}]),
    ),
    "labels by a glob": case(
        "ConfigMap",
        """{field: 'metadata.labels["a.b/*"]', remove: true}""",
        config_map("a", labels={"a.b/c": "", "a.b/d": "", "e": ""}),
        labels(**{"a.b/c": None, "a.b/d": None, "e": ""}),
    ),
    "a number from a label": case(
        "Deployment", [from_namespace("spec.replicas", "size")], workload(), {"spec": {"replicas": 3}}
    ),
    "a label that is no number": case(
        "Deployment", [from_namespace("spec.replicas", "many")], workload(), {"spec": {"replicas": 1}}
    ),
    "a quantity from a label": case(
        "Pod",
        [
            from_namespace("container.resources.requests.cpu", "size"),
            from_namespace("container.resources.limits.memory", "many"),
        ],
        a_pod(),
        {"spec": {"containers": [{"resources": {"requests": {"cpu": "3"}, "limits": None}}]}},
    ),
    "a label from a number": case(
        "Deployment", "{field: metadata.labels.a, set: {$field: spec.replicas}}", workload(replicas=7), labels(a="7")
    ),
    "a pod with a generated name has none yet": case(
        "Pod",
        [
            "{field: metadata.labels.name, set: {$field: metadata.name}}",
            "{field: metadata.labels.a, set: b, unless: [{field: metadata.name, like: 'a*'}]}",
        ],
        a_pod({"generateName": "a-"}),
        labels(name=None, a="b"),
    ),
    "a condition in CEL": case(
        "Pod",
        "{field: container.workingDir, set: /a, when: [{cel: \"container.name == 'b'\"}]}",
        a_pod(containers=TWO),
        {"spec": {"containers": [{"workingDir": None}, {"workingDir": "/a"}]}},
    ),
    "an exception for a container": case(
        "AnyPod",
        [WORKING_DIR, LABEL],
        workload(containers=TWO),
        template(containers=[{"workingDir": None}, {"workingDir": "/a"}]) | labels(a="b"),
        exception={"containers": ["a"]},
    ),
    "an exception by generateName": case(
        "AnyPod", LABEL, a_pod({"generateName": "a-"}), labels(a=None), exception={"names": ["a-*"]}
    ),
    "an exception by another generateName": case(
        "AnyPod", LABEL, a_pod({"generateName": "b-"}), labels(a="b"), exception={"names": ["a-*"]}
    ),
    "an exception for one rule": case(
        "Pod",
        [WORKING_DIR, LABEL],
        a_pod(),
        {"spec": {"containers": [{"workingDir": None}]}} | labels(a="b"),
        exception={"rules": ["m/dir"]},
    ),
    "a later rule's container gets an earlier rule": case(
        "Pod",
        [WORKING_DIR, "{field: spec.containers, add: {name: b, image: b}}"],
        a_pod(),
        {"spec": {"containers": [{"workingDir": "/a"}] * 2}},
    ),
    "a move": case(
        "ConfigMap",
        ["{field: data.b, set: {$field: data.a}}", "{field: data.a, remove: true}"],
        config_map("a", a="1"),
        {"data": {"a": None, "b": "1"}},
    ),
}


@pytest.mark.parametrize(("specs", "asked", "expected"), CASES.values(), ids=CASES.keys())
def test_changes(specs, asked, expected):
    decision = admission_of(*specs, cluster=CLUSTER).decide(asked)
    assert (decision.message, list(differences(expected, decision.object or {}))) == ("", [])


@pytest.mark.parametrize(("release", "version"), [("1.34", "v1beta1"), ("1.35,1.36", "v1beta1"), ("1.36", "v1")])
def test_the_version_is_the_one_that_the_release_serves(release, version):
    [spec] = compiled(mutation("Pod", LABEL), release=target_release(release)[0])
    assert {each["apiVersion"] for each in spec.manifests} == {f"admissionregistration.k8s.io/{version}"}
    assert [each.code for each in spec.warnings] == ([] if version == "v1" else ["not-served"])


def test_the_names_of_the_policies():
    [spec] = compiled(mutation("AnyPod HorizontalPodAutoscaler", LABEL))
    assert [each["metadata"]["name"] for each in spec.manifests[::2]] == [
        *("m-pods", "m-podtemplates", "m-workloads", "m-cronjobs.batch", "m-jobs.batch"),
        "m-horizontalpodautoscalers.autoscaling",
    ]


@pytest.mark.parametrize("release", [RELEASE, Release(1, 37)], ids=str)
def test_a_pod_with_50_containers_of_100_variables_is_within_the_cost_limit(release):
    variables = [{"name": f"V{index}", "value": "http://a"} for index in range(100)]
    large = workload(containers=[{"name": f"c{index}", "image": "a", "env": variables} for index in range(50)])
    rule = "{field: 'container.env[*].value', replacePrefix: {'http://': 'https://'}}"
    admitted = admit(admission_of(mutation("Deployment", rule), release=release), large)
    containers = admitted["spec"]["template"]["spec"]["containers"]
    assert {each["value"] for container in containers for each in container["env"]} == {"https://a"}
