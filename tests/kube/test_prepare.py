"""What a policy sees of a request. tests/live/test_objects.py compares whole objects with a real server's."""

import pytest

from tests.kube.objects import ABSENT, at, deployment, document, kind, pod, preparer, widget
from vapc.admission import User

APP = "spec.containers.0"
TEMPLATE_APP = f"spec.template.{APP}"
JOB = kind("batch/v1", "Job", "spec: {template: {metadata: {labels: {app: a}}}}")
CLAIM = kind("v1", "PersistentVolumeClaim")

CREATED = {
    "false is dropped": (pod("hostNetwork: false"), "spec.hostNetwork", ABSENT),
    "false stays in a pointer": (pod("hostUsers: false"), "spec.hostUsers", False),
    "an empty list is dropped": (pod(container="env: []"), f"{APP}.env", ABSENT),
    "null is dropped": (pod("nodeSelector: null"), "spec.nodeSelector", ABSENT),
    "null in a map is the zero value": (pod(metadata="name: a, labels: {a: null}"), "metadata.labels", {"a": ""}),
    "a struct appears empty": (pod(), f"{APP}.resources", {}),
    "a list appears as null": (kind("rbac.authorization.k8s.io/v1", "Role"), "rules", None),
    "that list stays empty if sent so": (kind("rbac.authorization.k8s.io/v1", "Role", "rules: []"), "rules", []),
    "a zero value gets the default": (pod("dnsPolicy: ''"), "spec.dnsPolicy", "ClusterFirst"),
    "zero in a pointer gets no default": (deployment("replicas: 0"), "spec.replicas", 0),
    "an absent struct gets its defaults": (deployment(), "spec.strategy.rollingUpdate.maxSurge", "25%"),
    "a number is a quantity": (pod(container="resources: {limits: {cpu: 0.5}}"), f"{APP}.resources.limits.cpu", "500m"),
    "a resource is rounded up": (pod("overhead: {cpu: 0.00001}"), "spec.overhead.cpu", "1m"),
    "another quantity is not": (
        pod("volumes: [{name: v, emptyDir: {sizeLimit: 0.00001}}]"),
        "spec.volumes.0.emptyDir.sizeLimit",
        "10u",
    ),
    "a time is in UTC": (
        kind("v1", "Event", "firstTimestamp: '2020-01-01T02:00:00.7+02:00'"),
        "firstTimestamp",
        "2020-01-01T00:00:00Z",
    ),
    "stringData joins data": (kind("v1", "Secret", "stringData: {a: hi}, data: {a: ''}"), "data", {"a": "aGk="}),
    "a Pod's requests follow its limits": (
        pod(container="resources: {limits: {cpu: 1}}"),
        f"{APP}.resources.requests",
        {"cpu": "1"},
    ),
    "a template's do not": (
        deployment(container="resources: {limits: {cpu: 1}}"),
        f"{TEMPLATE_APP}.resources.requests",
        ABSENT,
    ),
    "a pod's own requests are its containers'": (
        pod("resources: {limits: {memory: 2Gi}}", "resources: {requests: {memory: 1536Mi}}"),
        "spec.resources.requests",
        {"memory": "1536Mi"},
    ),
    "a gated volume goes with its mounts": (
        deployment(container="volumeMounts: [{name: v}]").replace(
            "containers:", "volumes: [{name: v, image: {}}], containers:"
        ),
        f"{TEMPLATE_APP}.volumeMounts",
        ABSENT,
    ),
    "a status is reset": (deployment(rest="status: {replicas: 3}"), "status", {}),
    "a Pod's status has its class": (
        pod(container="resources: {limits: {cpu: 1, memory: 1Gi}}"),
        "status",
        {"phase": "Pending", "qosClass": "Guaranteed"},
    ),
    "a Node keeps its status": (kind("v1", "Node", "status: {capacity: {cpu: 2}}"), "status.allocatable.cpu", "2"),
    "a name is generated": (pod(metadata="generateName: web-"), "metadata.name", "web-x7k2p"),
    "a resourceVersion is wiped": (pod(metadata="name: a, resourceVersion: '5'"), "metadata.resourceVersion", ABSENT),
    "a Node has no namespace": (kind("v1", "Node", metadata="name: a, namespace: b"), "metadata.namespace", ABSENT),
    "a Namespace has its name as a label": (
        kind("v1", "Namespace"),
        "metadata.labels",
        {"kubernetes.io/metadata.name": "a"},
    ),
    "a Job shares its template's new labels": (JOB, "metadata.labels.job-name", "a"),
    "a Service has its families": (
        kind("v1", "Service", "spec: {clusterIP: None}"),
        "spec.ipFamilies",
        ["IPv4", "IPv6"],
    ),
    "a Pod has a service account": (pod(), "spec.serviceAccountName", "default"),
    "a Pod has a token": (pod(), f"{APP}.volumeMounts.0.name", "kube-api-access-x7k2p"),
    "a Pod tolerates a lost node": (pod(), "spec.tolerations.1.tolerationSeconds", 300),
    "a claim is protected": (CLAIM, "metadata.finalizers", ["kubernetes.io/pvc-protection"]),
    "a custom resource keeps zero values": (widget("spec: {note: ''}"), "spec.note", ""),
    "its null gets the default": (widget("spec: {size: null}"), "spec.size", 3),
    "unless it is nullable": (widget("spec: {maybe: null}"), "spec.maybe", None),
    "its defaults nest": (widget("spec: {}"), "spec.nested", {"depth": 2}),
    "it is pruned where the schema resumes": (
        widget("spec: {open: {a: 1, closed: {b: 2}}}"),
        "spec.open",
        {"a": 1, "closed": {}},
    ),
    "its status is dropped": (widget("status: {size: 1}"), "status", ABSENT),
    "a kind with no CRD is left as it is": (kind("example.org/v1", "Thing", "spec: {a: null}"), "spec", {"a": None}),
}


@pytest.mark.parametrize(("text", "path", "expected"), CREATED.values(), ids=CREATED.keys())
def test_a_new_object(text, path, expected):
    assert at(preparer().prepare(document(text)).object, path) == expected


IN_A_CLUSTER = {
    "LimitRange": (
        pod(metadata="name: a, namespace: limited"),
        f"{APP}.resources",
        {"limits": {"cpu": "500m", "memory": "1Gi"}, "requests": {"cpu": "100m", "memory": "1Gi"}},
    ),
    "a LimitRange elsewhere": (pod(), f"{APP}.resources", {}),
    "an account's pull secrets": (pod("serviceAccount: puller"), "spec.imagePullSecrets", [{"name": "registry"}]),
    "an account with no token": (pod("serviceAccount: puller"), "spec.volumes", ABSENT),
    "the default priority": (pod(), "spec.priorityClassName", "usual"),
    "a priority class": (pod("priorityClassName: patient"), "spec.priority", 5000),
    "a runtime class": (pod("runtimeClassName: sandbox"), "spec.overhead", {"cpu": "250m", "memory": "1Mi"}),
    "the default storage class": (CLAIM, "spec.storageClassName", "standard"),
    "the default ingress class": (kind("networking.k8s.io/v1", "Ingress"), "spec.ingressClassName", "edge"),
}


@pytest.mark.parametrize(("text", "path", "expected"), IN_A_CLUSTER.values(), ids=IN_A_CLUSTER.keys())
def test_the_plugins_read_the_cluster(text, path, expected):
    assert at(preparer(with_cluster=True).prepare(document(text)).object, path) == expected


@pytest.mark.parametrize(
    ("image", "policy"),
    [
        ("nginx", "Always"),
        ("nginx:latest", "Always"),
        ("host:5000/nginx", "Always"),
        ("nginx:1", "IfNotPresent"),
        ("nginx@sha256:" + "0" * 64, "IfNotPresent"),
        ("${IMAGE}", "IfNotPresent"),
    ],
)
def test_the_pull_policy_follows_the_tag(image, policy):
    prepared = preparer().prepare(document(pod().replace("nginx:1", image)))
    assert at(prepared.object, f"{APP}.imagePullPolicy") == policy


BY_RELEASE = {
    "a Pod's generation": (pod(), "metadata.generation", "1.32", ABSENT, 1),
    "a gated field": (pod("hostUsers: false"), "spec.hostUsers", "1.32", ABSENT, False),
    "a template's creation time": (deployment(), "spec.template.metadata.creationTimestamp", "1.33", None, ABSENT),
}


@pytest.mark.parametrize(("text", "path", "release", "then", "now"), BY_RELEASE.values(), ids=BY_RELEASE.keys())
def test_releases_differ(text, path, release, then, now):
    assert [at(each.prepare(document(text)).object, path) for each in (preparer(release), preparer())] == [then, now]


LABELLED = "name: a, labels: {a: b}"
BALANCER = kind("v1", "Service", "spec: {type: LoadBalancer, ports: [{port: 80}]}")
UPDATED = {
    "a new spec counts": (deployment(), deployment("paused: true"), "", "metadata.generation", 2),
    "a new label does not": (deployment(), deployment(metadata=LABELLED), "", "metadata.generation", 1),
    "counting goes on from the old object": (
        widget(metadata="name: a, generation: 7"),
        widget("spec: {}"),
        "",
        "metadata.generation",
        8,
    ),
    "the status stays": (deployment(rest="status: {replicas: 2}"), deployment(), "", "status.replicas", 2),
    "a deletion stays": (
        pod(metadata="name: a, deletionTimestamp: '2020-01-01T00:00:00Z'"),
        pod(),
        "",
        "metadata.deletionTimestamp",
        "2020-01-01T00:00:00Z",
    ),
    "a finalizer can be removed": (CLAIM, CLAIM, "", "metadata.finalizers", ABSENT),
    "a node port stays": (BALANCER, BALANCER, "", "spec.ports.0.nodePort", 30100),
    "or goes with the type": (
        BALANCER,
        BALANCER.replace("LoadBalancer", "ClusterIP"),
        "",
        "spec.ports.0.nodePort",
        ABSENT,
    ),
    "/status keeps the spec": (deployment(), deployment("replicas: 5"), "status", "spec.replicas", 1),
    "/status writes a Pod's labels": (pod(), pod(metadata=LABELLED), "status", "metadata.labels", {"a": "b"}),
    "but not a Deployment's": (deployment(), deployment(metadata=LABELLED), "status", "metadata.labels", ABSENT),
    "/resize writes resources": (
        pod(),
        pod(container="resources: {limits: {cpu: 1}}"),
        "resize",
        f"{APP}.resources.limits.cpu",
        "1",
    ),
    "/resize writes nothing else": (pod(), pod(container="tty: true"), "resize", f"{APP}.tty", ABSENT),
}


@pytest.mark.parametrize(("old", "new", "subresource", "path", "expected"), UPDATED.values(), ids=UPDATED.keys())
def test_an_updated_object(old, new, subresource, path, expected):
    assert at(preparer().prepare(document(new), document(old), subresource=subresource).object, path) == expected


@pytest.mark.parametrize("text", [pod("priorityClassName: patient"), JOB, CLAIM, BALANCER, deployment()])
def test_an_update_that_changes_nothing_leaves_the_spec_as_stored(text):
    new, old, _ = preparer(with_cluster=True).prepare(document(text), document(text))
    assert new["spec"] == old["spec"]


def test_a_stored_object_has_been_through_storage():
    assert preparer().stored(document(kind("rbac.authorization.k8s.io/v1", "Role", "rules: []")))["rules"] is None
    assert preparer().stored(document(CLAIM))["status"] == {"phase": "Pending"}


def test_a_scale_shows_its_parent_and_omits_zero():
    scale = document(kind("autoscaling/v1", "Scale", "spec: {replicas: 0}"))
    resource = preparer().catalog.find("apps/v1", "Deployment")
    new, old, _ = preparer().prepare(scale, document(deployment("replicas: 3")), resource=resource, subresource="scale")
    assert (old["spec"], new["spec"], new["status"]) == ({"replicas": 3}, {}, {"replicas": 0, "selector": "app=a"})


def test_a_signing_request_names_who_sent_it():
    request = document(kind("certificates.k8s.io/v1", "CertificateSigningRequest", "spec: {username: root, uid: '0'}"))
    spec = preparer().prepare(request, user=User("alice", ("dev",))).object["spec"]
    assert (spec["username"], spec["groups"], "uid" in spec) == ("alice", ["dev"], False)
