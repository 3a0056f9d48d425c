import pytest

from tests.lint.policies import findings, policy, rule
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
    "a group that sounds official": (
        rule("deployments", apiGroups=["apps.k8s.io"]),
        "warning unserved-resource",
        '"apps"',
    ),
    "a short name": (rule("pvc"), "error unserved-resource", "kubectl api-resources"),
    "a subresource of anything": (rule("*/scal", "UPDATE", apiGroups=["apps"]), "error unserved-resource", '"scale"'),
    "a removed version in any group": (
        rule("cronjobs", apiGroups=["*"], apiVersions=["v1beta1"]),
        "warning unserved-version",
        '"v1"',
    ),
    "what no policy is asked about": (
        rule("validatingadmissionpolicies", apiGroups=["admissionregistration.k8s.io"]),
        "error never-matched",
        "RBAC",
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


def test_what_a_later_release_serves():
    [finding] = findings(policy("pods/resize", "true", operations="UPDATE"), Release(1, 31))
    assert finding.hint == "it comes with Kubernetes 1.32"


def with_params(on, kind, **reference):
    binding = {"paramRef": {"name": "a", "parameterNotFoundAction": "Deny", **reference}}
    return policy(on, "true", paramKind={"apiVersion": "v1", "kind": kind}, binding=binding)


def bound_to(*rules):
    return {"matchResources": {"resourceRules": list(rules)}}


WARN = {"validationActions": ["Warn"]}
ILL_SUITED = {
    "nothing in common": (policy("pods", "true", binding=bound_to(rule("deployments"))), "error never-matched"),
    "a namespace for parameters that have none": (with_params("pods", "Node", namespace="a"), "error unusable-params"),
    "no namespace to look in": (with_params("nodes", "ConfigMap"), "error unusable-params"),
    "none for one of the kinds": (with_params("pods nodes", "ConfigMap"), "warning unusable-params"),
    "a warning with a line break": (policy("pods", "true &&\nfalse", binding=WARN), "warning lost-warning"),
}


@pytest.mark.parametrize(("objects", "kind"), ILL_SUITED.values(), ids=ILL_SUITED.keys())
def test_a_binding_that_does_not_suit_its_policy(objects, kind):
    assert [f"{each.severity} {each.code}" for each in findings(objects)] == [kind]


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
NOT_ADMIN = "!object.spec.devices.?config.hasValue()"

WAYS_ROUND = {
    "scale": (policy("deployments", SMALL), "unmatched-subresource", "deployments/scale"),
    "scale, matched and skipped": (
        policy([rule("deployments"), rule("deployments/scale", "UPDATE")], f"object.kind != 'Deployment' || {SMALL}"),
        "unmatched-subresource",
        "deployments/scale",
    ),
    "another field of init containers": (
        policy(
            "deployments",
            f"object.spec.template.spec.containers.{PRIVILEGED}",
            "object.spec.template.spec.?initContainers.orValue([]).all(c, has(c.securityContext))",
        ),
        "unchecked-containers",
        "not initContainers",
    ),
    "a rule on the old object alone": (
        policy("configmaps", "!oldObject.metadata.?labels.?frozen.hasValue()", operations="UPDATE"),
        "blocks-finalizers",
        "finalizer",
    ),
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
    "the same with an optional": policy(
        "configmaps", f"object.metadata.?deletionTimestamp.orValue(null) != null || {LABELLED}", operations="UPDATE"
    ),
    "asking for a sidecar": policy("pods", "object.spec.containers.exists(c, c.image == 'proxy')"),
    "the label that holds a namespace's name": policy(
        "namespaces", "object.metadata.labels['kubernetes.io/metadata.name'] != 'a'"
    ),
    "a custom resource with a name like a stock one": policy([rule("adminnetworkpolicies", apiGroups=["*"])], "true"),
    "parameters in the namespace that is being made": with_params("namespaces", "ConfigMap"),
    "a binding that narrows": policy("pods secrets", "true", binding=bound_to(rule("pods"))),
    "a warning of one line": policy("pods", "false\n", binding=WARN),
    "only warning": policy("configmaps", LABELLED, operations="UPDATE", binding={"validationActions": ["Warn"]}),
    "letting controllers through": policy(
        "secrets", "false", operations="DELETE", when="!request.userInfo.username.startsWith('system:')"
    ),
    "protecting what no namespace holds": policy("nodes", "false", operations="DELETE"),
}


@pytest.mark.parametrize("objects", SOUND.values(), ids=SOUND.keys())
def test_no_false_alarm(objects):
    assert findings(objects) == []
