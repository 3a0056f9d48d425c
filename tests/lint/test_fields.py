import pytest

from tests.lint.policies import WIDGET_CRD, findings, marked, policy, rule
from vapc.releases import Release

ELSEWHERE = ("unchecked-containers", "unmatched-subresource", "blocks-finalizers", "blocks-namespace-deletion")
POD = """object.kind == 'Pod' ? object.spec :
    object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec"""
EACH = "object.spec.containers.all(c, {})".format
WORKLOADS = "pods deployments cronjobs"
CONFIG_MAP = {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}
PARAM_REF = {"binding": {"paramRef": {"name": "limits", "parameterNotFoundAction": "Deny"}}}

MISSPELT = {
    "in has() in a macro": (
        policy("pods", "object.spec.containers.all(c, !has(c.securityContext) || !has(c.securityContext.priviliged))"),
        "priviliged",
        "privileged",
    ),
    "after .?": (policy("pods", "!object.spec.?hostNetwrk.orValue(false)"), "hostNetwrk", "hostNetwork"),
    "through a variable that branches on the kind": (
        policy(WORKLOADS, "!has(variables.pod.hostPid)", variables={"pod": POD}),
        "hostPid",
        "hostPID",
    ),
    "in a variable that nothing reads": (
        policy("pods", "true", variables={"v": "has(object.spec.volume)"}),
        "volume",
        "volumes",
    ),
    "in a sum of lists, filtered and mapped": (
        policy(
            "pods",
            "(object.spec.containers + object.spec.?initContainers.orValue([]))"
            ".filter(c, has(c.securityContext)).map(c, c.securityContext).all(s, !has(s.runAsUsr))",
        ),
        "runAsUsr",
        "runAsUser",
    ),
    "in a macro with two variables": (policy("pods", "object.spec.containers.all(i, c, has(c.imag))"), "imag", "image"),
    "in optMap": (
        policy("pods", "object.spec.?affinity.optMap(a, has(a.nodeAfinity)).orValue(true)"),
        "nodeAfinity",
        "nodeAffinity",
    ),
    "as a key": (policy("pods", "!('hostIpc' in object.spec)"), "'hostIpc'", "hostIPC"),
    "in one kind's branch": (
        policy(WORKLOADS, "object.kind != 'CronJob' || has(object.spec.timezone)"),
        "timezone",
        "timeZone",
    ),
    "in a match condition": (policy("pods", "false", when="has(object.spec.nodename)"), "nodename", "nodeName"),
    "in a message": (
        policy("pods", validations=[{"expression": "false", "messageExpression": "string(object.metadata.nmae)"}]),
        "nmae",
        "name",
    ),
    "of the old object": (policy("pods", "has(oldObject.spec.priorty)", operations="DELETE"), "priorty", "priority"),
    "of parameters": (policy("pods", "has(params.dta)", **CONFIG_MAP, **PARAM_REF), "dta", "data"),
    "of a custom resource": ([*policy("widgets", "has(object.spec.color)"), WIDGET_CRD], "color", "colour"),
    "in the metadata of any kind": (policy("*", "has(object.metadata.lables)"), "lables", "labels"),
    "of a kind that a rule for everything names": (
        policy("*", "object.kind != 'Service' || !has(object.spec.externalIps)"),
        "externalIps",
        "externalIPs",
    ),
    "through a map that the expression builds": (
        policy("pods", "variables.v.spec.containers.all(c, has(c.imag))", variables={"v": "{'spec': object.spec}"}),
        "imag",
        "image",
    ),
    "after first()": (policy("pods", "object.spec.containers.first().?imag.hasValue()"), "imag", "image"),
    "after unwrapOpt()": (
        policy("pods", "object.spec.containers.map(c, c.?securityContext).unwrapOpt().all(s, has(s.runAsUsr))"),
        "runAsUsr",
        "runAsUser",
    ),
    "of the kind to which a binding narrows everything": (
        policy("*", "has(object.spec.replica)", binding={"matchResources": {"resourceRules": [rule("deployments")]}}),
        "replica",
        "replicas",
    ),
    "a pod's field on a workload": (
        policy("deployments", "!has(object.spec.hostNetwork)"),
        "hostNetwork",
        "template.spec.hostNetwork",
    ),
}


@pytest.mark.parametrize(("objects", "written", "meant"), MISSPELT.values(), ids=MISSPELT.keys())
def test_an_unknown_field_is_an_error_that_names_the_nearest(objects, written, meant):
    [finding] = findings(objects, ignoring=ELSEWHERE)
    assert (finding.severity, finding.code, finding.hint) == ("error", "unknown-field", f'did you mean "{meant}"?')
    assert written.strip("'") in marked(finding)


MISPLACED = {
    "inside a list": ("pods", "has(object.spec.hostPath)", '"volumes[*].hostPath"'),
    "a container's, on the pod": (
        "pods",
        "has(object.spec.securityContext.privileged)",
        '"object.spec.containers[*].securityContext.privileged"',
    ),
    "the pod's, on a container": (
        "pods",
        EACH("c.?securityContext.?fsGroup.hasValue()"),
        '"object.spec.securityContext.fsGroup"',
    ),
    "metadata, in the spec": ("deployments", "has(object.spec.labels)", '"object.metadata.labels"'),
    "misspelt as well": ("pods", EACH("has(c.priviliged)"), '"securityContext.privileged"'),
    "cut short": ("pods", "has(object.spec.node)", '"nodeName"'),
    "of another workload": ("deployments", "has(object.spec.jobTemplate)", "a field of cronjobs"),
    "of another version": ("horizontalpodautoscalers", "has(object.spec.metrics)", "autoscaling/v2"),
    "of a later release": ("pods", "has(object.spec.resources)", "Kubernetes 1.32"),
    "never sent to a policy": ("secrets", "!has(object.stringData)", "moves it into data"),
    "like nothing at all": ("configmaps", "has(object.spec)", "it has apiVersion, binaryData"),
}


@pytest.mark.parametrize(("resource", "expression", "hint"), MISPLACED.values(), ids=MISPLACED.keys())
def test_the_hint_says_where_a_field_is(resource, expression, hint):
    [finding] = findings(policy(resource, expression), Release(1, 31), ignoring=ELSEWHERE)
    assert (finding.severity, finding.code) == ("error", "unknown-field")
    assert hint in finding.hint


def test_a_request_has_one_of_its_two_forms():
    either = "has(r.firstAvailable) ? size(r.firstAvailable) < 3 : r.exactly.deviceClassName != 'a'"
    requests = "object.spec.devices.requests"
    assert findings(policy("resourceclaims", f"{requests} == null || {requests}.all(r, {either})")) == []


def test_one_misspelling_does_not_hide_the_next():
    objects = policy("pods", "has(object.spec.hostNetwrk) && has(object.spec.hostPid)")
    assert [marked(finding) for finding in findings(objects)] == ["hostNetwrk", "hostPid"]


FAILING = {
    "an optional field": (policy("pods", "!object.spec.hostNetwork"), "warning unguarded-field", "hostNetwork"),
    "the parent in has()": (
        policy("pods", "object.spec.containers.all(c, !has(c.securityContext.privileged))"),
        "warning unguarded-field",
        "c.securityContext is optional",
    ),
    "a test that needs what it would guard": (
        policy("pods", EACH("!has(c.securityContext.privileged) || !c.securityContext.privileged")),
        "warning unguarded-field",
        "c.securityContext is optional",
    ),
    "the same with in": (
        policy("pods", "'a' in object.metadata.labels && object.metadata.labels.a == 'b'"),
        "warning unguarded-field",
        "labels is optional",
    ),
    "the same in a match condition": (
        policy("pods", "false", when="'a' in object.metadata.labels"),
        "warning unguarded-field",
        "labels is optional",
    ),
    "!= null, which is no guard": (
        policy("pods", "object.spec.nodeName != null && object.spec.nodeName != 'a'"),
        "warning unguarded-field",
        "nodeName",
    ),
    "value()": (policy("pods", "object.spec.?nodeName.value() != 'a'"), "warning unguarded-field", "value() fails"),
    "a user's extra": (policy("pods", "size(request.userInfo.extra) == 0"), "warning unguarded-field", "extra"),
    "the namespace of everything": (
        policy("*", "object.metadata.namespace != 'a'"),
        "warning unguarded-field",
        "absent for cluster-scoped resources",
    ),
    "a key of a map": (
        policy("pods", "has(object.metadata.labels) && object.metadata.labels['team'] != ''"),
        "warning unguarded-field",
        "labels['team']",
    ),
    "a guard the wrong way round": (
        policy("pods", "has(object.spec.nodeName) || object.spec.nodeName == 'a'"),
        "warning unguarded-field",
        "nodeName",
    ),
    "a guard of another item": (
        policy("pods", "object.spec.containers.exists(c, has(c.tty)) && object.spec.containers.all(c, c.tty)"),
        "warning unguarded-field",
        "c.tty",
    ),
    "a variable read outside its guard": (
        policy("pods", "variables.node != ''", variables={"node": "object.spec.nodeName"}),
        "warning unguarded-field",
        "nodeName",
    ),
    "an empty subresource": (policy("pods", "request.subResource == ''"), "error unguarded-field", "absent for pods"),
    "the namespace of a cluster-scoped kind": (
        policy("nodes", "request.namespace != 'a'"),
        "error unguarded-field",
        "absent for nodes",
    ),
    "a field that one kind lacks": (
        policy("deployments cronjobs", "size(object.spec.template.spec.containers) > 0"),
        "warning unknown-field",
        "fails for cronjobs",
    ),
    "a failure that a condition may prevent": (
        policy("pods", "!has(object.metadata.labels) || oldObject.spec == object.spec"),
        "warning null-object",
        "oldObject is null on CREATE",
    ),
    "the old object of a CREATE": (
        policy("pods", "object.spec == oldObject.spec", operations="CREATE UPDATE"),
        "warning null-object",
        "oldObject is null on CREATE",
    ),
    "the object of a DELETE": (
        policy("pods", "object.metadata.name != 'a'", operations="DELETE"),
        "error null-object",
        "object is null on DELETE",
    ),
    "parameters that no binding gives": (
        policy("pods", "params.data.a == 'b'", **CONFIG_MAP),
        "error null-object",
        "paramRef",
    ),
    "a list that arrives as null": (
        policy("csinodes", "object.spec.?drivers.orValue([]).all(d, d.name != '')"),
        "warning null-list",
        "drivers",
    ),
    "the namespace in a match condition": (
        policy("pods", "false", when="has(namespaceObject.metadata.annotations)"),
        "error namespace-in-condition",
        "always null",
    ),
}


@pytest.mark.parametrize(("objects", "kind", "text"), FAILING.values(), ids=FAILING.keys())
def test_a_read_that_can_fail_is_found(objects, kind, text):
    [finding] = findings(objects, ignoring=ELSEWHERE)
    assert f"{finding.severity} {finding.code}" == kind
    assert text in finding.message
    assert finding.hint


SOUND = {
    "has() first": policy("pods", "!has(object.spec.hostNetwork) || !object.spec.hostNetwork"),
    "has() last, which absorbs the error": policy("pods", "object.spec.hostNetwork && has(object.spec.hostNetwork)"),
    "has() as a condition": policy("pods", "has(object.spec.nodeName) ? object.spec.nodeName == 'a' : true"),
    "a negated conjunction": policy("pods", "!(has(object.spec.nodeName) && object.spec.nodeName == 'a')"),
    "in": policy(
        "pods", "has(object.metadata.labels) && 'a' in object.metadata.labels && object.metadata.labels.a != ''"
    ),
    "hasValue()": policy("pods", "object.metadata.?labels.?team.hasValue() && object.metadata.labels.team != ''"),
    "a default that fails the test": policy(
        "pods", "size(object.spec.?volumes.orValue([])) == 0 || object.spec.volumes[0].name == 'a'"
    ),
    "a match condition": policy("pods", "object.spec.nodeName != 'a'", when="has(object.spec.nodeName)"),
    "an earlier validation": policy("pods", "has(object.spec.nodeName)", "object.spec.nodeName != 'a'"),
    "a guard in a variable": policy(
        "pods",
        "!variables.bound || variables.node != 'a'",
        variables={"bound": "has(object.spec.nodeName)", "node": "object.spec.nodeName"},
    ),
    "filter()": policy("pods", "object.spec.containers.filter(c, has(c.args)).all(c, size(c.args) < 3)"),
    "map() with a condition": policy("pods", "object.spec.containers.map(c, has(c.args), c.args).size() < 3"),
    "all()": policy("pods", "object.spec.containers.all(c, has(c.tty)) && object.spec.containers.all(c, c.tty)"),
    "a search of the keys": policy(
        "pods", "object.metadata.?labels.orValue({}).exists(k, k == 'a') && object.metadata.labels['a'] != ''"
    ),
    "a filter that lets nothing through without the field": policy(
        "pods", "object.spec.containers.filter(c, has(object.spec.nodeName)).all(c, c.name != object.spec.nodeName)"
    ),
    "a defaulted field": policy("deployments", "object.spec.replicas < 5 && object.metadata.namespace != 'a'"),
    "a test for null": policy("csinodes", "object.spec.drivers == null || size(object.spec.drivers) < 3"),
    "a branch on the kind": policy(WORKLOADS, "size(variables.pod.containers) < 3", variables={"pod": POD}),
    "a branch for a kind that is not matched": policy(
        "pods", "size(variables.pod.containers) < 3", variables={"pod": POD}
    ),
    "a loop over kinds": policy(
        WORKLOADS, "['Deployment'].all(k, object.kind != k) || size(object.spec.template.spec.containers) < 3"
    ),
    "a list of kinds in a variable": policy(
        WORKLOADS,
        "!variables.isWorkload || size(object.spec.template.spec.containers) < 3",
        variables={"isWorkload": "request.kind.kind in ['Deployment', 'Job']"},
    ),
    "a branch on the resource": policy(
        WORKLOADS, "request.resource.resource != 'pods' || size(object.spec.containers) < 3"
    ),
    "a branch on the shape": policy(
        "pods deployments", "size((has(object.spec.template) ? object.spec.template.spec : object.spec).containers) < 3"
    ),
    "a test of the operation": policy(
        "pods", "request.operation == 'CREATE' || object.spec == oldObject.spec", operations="CREATE UPDATE"
    ),
    "a test of the old object": policy(
        "pods", "oldObject == null || object.spec == oldObject.spec", operations="CREATE UPDATE"
    ),
    "an old object that is named by a loop": policy(
        "pods",
        "[oldObject != null ? oldObject.spec : dyn({})].map(old,"
        " object.spec.containers.all(c, c in old.?containers.orValue([]) && oldObject.spec.dnsPolicy == 'None'))[0]"
        " == true",
        operations="CREATE UPDATE",
    ),
    "whichever object there is": policy(
        "pods", "(object != null ? object : oldObject).metadata.name != 'a'", operations="*"
    ),
    "a custom resource whose schema is not at hand": policy("widgets", "object.spec.anything == 1"),
    "a rule for everything": policy("*", "!has(object.spec) || !has(object.spec.anything)"),
    "the body of a subresource": policy("pods/exec", "!has(object.tty)", operations="CONNECT"),
    "has() compared with false": policy("pods", "has(object.spec.nodeName) == false || object.spec.nodeName != 'a'"),
    "present in both or in neither": policy(
        "configmaps",
        "has(object.data) == has(oldObject.data) && (!has(object.data) || object.data == oldObject.data)",
        operations="UPDATE",
    ),
    "a guard after a test that needs it": policy(
        "pods", "has(object.metadata.labels.a) && has(object.metadata.labels)"
    ),
    "value() after hasValue()": policy(
        "pods", "object.spec.?nodeName.hasValue() && object.spec.?nodeName.value() != 'a'"
    ),
    "value() of what is always there": policy("pods", "size(object.?spec.value().containers) < 3"),
    "a guard with a computed key": policy(
        "pods",
        "object.spec.containers.all(i, c,"
        " !object.spec.containers[?i].?tty.hasValue() || object.spec.containers[i].tty)",
    ),
    "what the server sets": policy("deployments", "object.metadata.generation < 9"),
    "an earlier validation that refuses the kind": policy(
        WORKLOADS, "object.kind == 'Pod'", "size(object.spec.containers) < 3"
    ),
    "the namespace of everything namespaced": policy(
        [rule("*", scope="Namespaced")], "object.metadata.namespace != 'a'"
    ),
    "a long chain": policy("pods", " + ".join(["size(object.spec.containers)"] * 200) + " > 0"),
}


@pytest.mark.parametrize("objects", SOUND.values(), ids=SOUND.keys())
def test_no_false_alarm(objects):
    assert findings(objects, ignoring=ELSEWHERE) == []


IS_POD = [
    "object.apiVersion + '/' + object.kind == 'v1/Pod'",
    "object.kind in {'Pod': true}",
    "{'Pod': 1, 'Deployment': 2, 'CronJob': 3}[object.kind] == 1",
    "string(object.kind) in ['Job'] + ['Pod']",
    "['Pod'].exists_one(k, k == object.kind)",
    "size(['Pod'].filter(k, k == object.kind)) > 0",
    "['Pod'].indexOf(object.kind) >= 0",
    "request.requestKind.group == ''",
    "object.apiVersion.split('/')[0] == 'v1'",
]


@pytest.mark.parametrize("test", IS_POD)
def test_any_way_to_branch_on_the_kind(test):
    right, wrong = (
        policy(WORKLOADS, f"!({test}) || object.spec.{field} != 'a'") for field in ("schedulerName", "schedule")
    )
    assert findings(right) == []
    assert [(each.severity, marked(each)) for each in findings(wrong)] == [("error", "schedule")]
