import pytest

from tests.support.linting import findings, policy, rule
from vapc.releases import Release

UNSERVED = {
    "a singular": (rule("deployments", resources=["deployment"]), "error unserved-resource", '"deployments"'),
    "a kind": (rule("Pod"), "error unserved-resource", '"pods"'),
    "the wrong group": (rule("deployments", apiGroups=[""]), "error unserved-resource", '"apps"'),
    "a name for the core group": (rule("pods", apiGroups=["core"]), "error unserved-resource", '""'),
    "a misspelt group": (rule("deployments", apiGroups=["app"]), "error unserved-resource", '"apps"'),
    "a removed group beside a good one": (
        rule("deployments", apiGroups=["apps", "extensions"]),
        "warning unserved-resource",
        "",
    ),
    "a subresource": (rule("pods/ephemeralContainers", "UPDATE"), "error unserved-resource", '"ephemeralcontainers"'),
    "a near miss in any group": (rule("deploymnts", apiGroups=["*"]), "warning unserved-resource", '"deployments"'),
    "a removed version": (rule("cronjobs", apiVersions=["v1beta1"]), "error unserved-version", '"v1"'),
    "a removed version beside a good one": (rule("jobs", apiVersions=["v1", "v2"]), "warning unserved-version", '"v1"'),
    "a version that must be enabled": (
        rule("resourceclaims", apiVersions=["v1beta1"]),
        "warning unserved-version",
        '"v1"',
    ),
    "an operation that it never has": (rule("pods/exec", "CREATE"), "error never-matched", "CONNECT"),
    "a scope that it does not have": (rule("nodes", scope="Namespaced"), "error never-matched", "scope"),
}


@pytest.mark.parametrize(("written", "kind", "hint"), UNSERVED.values(), ids=UNSERVED.keys())
def test_a_rule_that_matches_nothing(written, kind, hint):
    [finding] = findings(policy([written], "true"))
    assert f"{finding.severity} {finding.code}" == kind
    assert hint in finding.hint


def test_what_is_served_depends_on_the_release():
    [finding] = findings(policy("resourceclaims", "true"), Release(1, 32))
    assert (finding.severity, finding.code, finding.hint) == ("error", "unserved-version", 'did you mean "v1beta1"?')


def test_a_parameter_kind_that_is_not_served():
    [finding] = findings(policy("pods", "true", paramKind={"apiVersion": "v1", "kind": "Configmap"}))
    assert (finding.severity, finding.hint) == ("error", 'did you mean "v1 ConfigMap"?')


PRIVILEGED = "all(c, !c.?securityContext.?privileged.orValue(false))"
ALL_CONTAINERS = (
    "(object.spec.containers + object.spec.?initContainers.orValue([]) + object.spec.?ephemeralContainers.orValue([]))"
)
SMALL = "object.spec.?replicas.orValue(0) <= 5"
LABELLED = "object.metadata.?labels.?team.hasValue()"
LIMITED = "(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, has(c.resources.limits))"
NOT_ADMIN = "!object.spec.devices.?requests.hasValue()"

WAYS_ROUND = {
    "scale": (policy("deployments", SMALL), "unmatched-subresource", "deployments/scale"),
    "a namespace's labels": (
        policy("namespaces", LABELLED),
        "unmatched-subresource",
        "namespaces/finalize and namespaces/status",
    ),
    "resize": (policy("pods", LIMITED), "unmatched-subresource", "pods/resize"),
    "init containers": (
        policy("deployments", f"object.spec.template.spec.containers.{PRIVILEGED}"),
        "unchecked-containers",
        "not initContainers",
    ),
    "ephemeral containers": (
        policy("pods", f"object.spec.containers.{PRIVILEGED}"),
        "unchecked-containers",
        "not initContainers or ephemeralContainers",
    ),
    "their subresource": (
        policy("pods", f"{ALL_CONTAINERS}.{PRIVILEGED}"),
        "unchecked-containers",
        "pods/ephemeralcontainers",
    ),
    "every version": (
        policy([rule("resourceclaims", apiVersions=["*"])], NOT_ADMIN),
        "wildcard-version",
        "v1, v1beta2, v1beta1",
    ),
    "one version only": (
        policy("resourceclaims", NOT_ADMIN, matchConstraints={"matchPolicy": "Exact"}),
        "exact-version",
        "v1beta2 or v1beta1",
    ),
    "deleting a collection": (
        policy([rule("secrets", "DELETE", resourceNames=["a"])], "false"),
        "named-deletion",
        "collection",
    ),
    "refusing every update": (policy("configmaps", LABELLED, operations="UPDATE"), "blocks-finalizers", "finalizer"),
    "freezing all metadata": (
        policy("configmaps", "object.metadata == oldObject.metadata", operations="UPDATE"),
        "blocks-finalizers",
        "finalizer",
    ),
    "refusing every deletion": (
        policy("secrets", "'admins' in request.userInfo.groups", operations="DELETE"),
        "blocks-namespace-deletion",
        "Terminating",
    ),
}


@pytest.mark.parametrize(("objects", "code", "text"), WAYS_ROUND.values(), ids=WAYS_ROUND.keys())
def test_a_way_round_or_a_lockout_is_a_warning(objects, code, text):
    [finding] = findings(objects)
    assert (finding.severity, finding.code) == ("warning", code)
    assert text in finding.message


SOUND = {
    "groups and resources that pair up": policy(
        [rule("pods", apiGroups=["", "apps"], resources=["pods", "deployments"])], "true"
    ),
    "scale in the same policy": policy([rule("deployments"), rule("deployments/scale", "UPDATE")], SMALL),
    "scale in another policy": policy("deployments", SMALL)
    + policy("deployments/scale", SMALL, name="q", operations="UPDATE"),
    "every way to write a namespace": policy(
        "namespaces/*", f"{LABELLED} || has(object.metadata.deletionTimestamp)", operations="CREATE UPDATE"
    ),
    "every container": policy(
        [rule("pods"), rule("pods/ephemeralcontainers", "UPDATE")], f"{ALL_CONTAINERS}.{PRIVILEGED}"
    ),
    "probes, which other containers lack": policy("pods", "object.spec.containers.all(c, has(c.readinessProbe))"),
    "every version of a kind that has one": policy([rule("pods", apiVersions=["*"])], "!has(object.spec.hostPID)"),
    "every version, for metadata alone": policy([rule("resourceclaims", apiVersions=["*"])], LABELLED),
    "refusing only a change": policy("configmaps", "object.?data == oldObject.?data", operations="UPDATE"),
    "skipping what is being deleted": policy(
        "configmaps", LABELLED, operations="UPDATE", when="!has(object.metadata.deletionTimestamp)"
    ),
    "only warning": policy("configmaps", LABELLED, operations="UPDATE", binding={"validationActions": ["Warn"]}),
    "letting controllers through": policy(
        "secrets", "false", operations="DELETE", when="!request.userInfo.username.startsWith('system:')"
    ),
    "protecting what no namespace holds": policy("nodes", "false", operations="DELETE"),
}


@pytest.mark.parametrize("objects", SOUND.values(), ids=SOUND.keys())
def test_no_false_alarm(objects):
    assert findings(objects) == []
