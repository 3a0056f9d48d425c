"""`vapc replay` on a real server's audit log, with real controllers and the shipped audit policy."""

import json
from importlib.resources import files

import pytest

from vapc.admission.enforcement import FAILURE_ANNOTATION
from vapc.live.errors import wait_for

pytestmark = pytest.mark.live

SPECS = """
apiVersion: vapc/v1
kind: Policy
metadata: {name: images}
spec:
  enforcement: audit
  namespaces: {selector: {matchLabels: {checked: "yes"}}}
  exempt: {users: [trusted]}
  match: {kinds: [AnyPod]}
  rules: [{field: container.image, like: "good/*"}]
---
apiVersion: vapc/v1
kind: Policy
metadata: {name: replicas}
spec:
  enforcement: audit
  match: {kinds: [Deployment]}
  rules: [{field: spec.replicas, max: 2}, {field: metadata.labels.team, immutable: true}]
"""
# A server logs only the first failure, but every annotation: these say what it showed the policies.
WITNESSED = {
    "request": "[request.operation, request.?name.orValue('-'), request.?namespace.orValue('-'), request.kind.kind,"
    " request.?subResource.orValue('-'), string(request.dryRun)].map(each, string(each)).join(' ')",
    "user": "request.userInfo.username + ' in ' + request.userInfo.groups.join(',')",
    "options": "request.options == null ? 'none' : 'manager ' + string(request.options.?fieldManager.orValue('-'))"
    " + ', grace ' + string(request.options.?gracePeriodSeconds.orValue(-1))"
    " + ', ' + string(request.options.?propagationPolicy.orValue('-'))",
    "exec": "request.operation != 'CONNECT' ? '' : object.?command.orValue([]).join(' ')"
    " + object.?ports.orValue([]).map(port, string(port)).join(',') + object.?path.orValue('')"
    " + ' out ' + string(object.?stdout.orValue(false)) + ' err ' + string(object.?stderr.orValue(false))",
    "old": "oldObject == null || request.operation == 'DELETE' && !has(request.name) ? '' :"
    " 'step ' + oldObject.metadata.?labels.?step.orValue('-') + ' on ' + oldObject.?spec.?nodeName.orValue('-')"
    " + ', deleting ' + string(has(oldObject.metadata.deletionTimestamp))"
    " + ', replicas ' + string(oldObject.?spec.?replicas.orValue(0))",
}
EVERYTHING = {"apiGroups": ["", "apps"], "apiVersions": ["v1"], "operations": ["*"]}
PLAIN = {
    "witness": {
        "matchConstraints": {
            "resourceRules": [EVERYTHING | {"resources": ["pods/*", "deployments/*", "configmaps"]}],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "shop"}},
        },
        "matchConditions": [{"name": "people", "expression": "!request.userInfo.username.startsWith('system:')"}],
        "auditAnnotations": [{"key": key, "valueExpression": f"string({text})"} for key, text in WITNESSED.items()],
    },
    "keep": {
        "matchConstraints": {
            "resourceRules": [EVERYTHING | {"operations": ["DELETE"], "resources": ["pods", "configmaps"]}]
        },
        "validations": [{"expression": "!oldObject.metadata.?labels.?keep.hasValue()"}],
    },
    "secrets": {
        "matchConstraints": {"resourceRules": [EVERYTHING | {"operations": ["CREATE"], "resources": ["secrets"]}]},
        "validations": [{"expression": "request.userInfo.username != 'mallory'"}],
    },
}
CONTROLLERS = "deployment,replicaset,garbagecollector,namespace,serviceaccount"
CORE, DEPLOYMENTS = "/api/v1/namespaces/shop", "/apis/apps/v1/namespaces/shop/deployments"
MERGE, APPLY = "application/merge-patch+json", "application/apply-patch+yaml"
MALLORY = {"username": "mallory", "groups": ["interns"]}


def plain_policies():
    for name, spec in PLAIN.items():
        head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
        yield head | {"kind": "ValidatingAdmissionPolicy", "spec": spec}
        binding = {"policyName": name, "validationActions": ["Audit"]}
        yield head | {"kind": "ValidatingAdmissionPolicyBinding", "spec": binding}


def pod(name, image="good/app", **labels):
    return {"metadata": {"name": name, "labels": labels}, "spec": {"containers": [{"name": "app", "image": image}]}}


def deployment(name, image, replicas=1, team="a"):
    template = pod("", image, app=name, keep="yes")
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    metadata = {"name": name, "labels": {"team": team}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}


def make_traffic(server):
    def send(method, path, body=None, user=None, content_type="application/json", code=None):
        reply = server.call(method, path, body, user, content_type=content_type)
        assert reply.code == code if code else reply.ok, reply.message
        # The next write starts from the server's cache, and a first try on a stale object is annotated too.
        if method != "DELETE" and reply.ok and (version := reply.body["metadata"].get("resourceVersion")):
            name = f"/{reply.body['metadata']['name']}" * (method == "POST")
            server.call("GET", f"{path.partition('?')[0].removesuffix('/scale')}{name}?resourceVersion={version}")

    def pods_of(app):
        return server.call("GET", f"{CORE}/pods?labelSelector=app={app}").body["items"]

    def label(path, **labels):
        send("PATCH", path, {"metadata": {"labels": labels}}, content_type=MERGE)

    send("POST", DEPLOYMENTS, deployment("good", "good/app"))
    send("POST", DEPLOYMENTS, deployment("bad", "bad/app", replicas=2))
    send("POST", DEPLOYMENTS, deployment("bad", "bad/app"), code=409)
    send("POST", DEPLOYMENTS, deployment("Invalid", "bad/app"), code=422)
    send("POST", f"{DEPLOYMENTS}?dryRun=All", deployment("tried", "bad/app"))
    for image, team in (("bad/one", "a"), ("bad/one", "a"), ("good/two", "b")):
        body = deployment("applied", image, team=team)
        send("PATCH", f"{DEPLOYMENTS}/applied?fieldManager=gitops&force=true", body, content_type=APPLY)
    label(f"{DEPLOYMENTS}/bad", step="1")
    label(f"{DEPLOYMENTS}/bad?dryRun=All", step="never", team="z")
    label(f"{DEPLOYMENTS}/bad", step="2", team="z")
    for replicas in (2, 3, 0, 3):
        send("PATCH", f"{DEPLOYMENTS}/good/scale", {"spec": {"replicas": replicas}}, content_type=MERGE)
    label(f"{DEPLOYMENTS}/good", step="scaled")
    wait_for(lambda: len(pods_of("good")) == 3 and len(pods_of("bad")) == 2, "the pods", seconds=90)

    send("POST", f"{CORE}/pods", pod("trusted", "bad/app"), {"username": "trusted"})
    send("POST", f"{CORE}/pods", pod("bound", "bad/app", keep="yes"), MALLORY)
    send("POST", f"{CORE}/pods/bound/binding", {"metadata": {"name": "bound"}, "target": {"name": "absent"}})
    for session in ("exec?command=ls&command=-l&stdout=true", "portforward?ports=80,443", "proxy/a/b"):
        server.call("GET", f"{CORE}/pods/bound/{session}")
    label(f"{CORE}/pods/bound", step="1")
    for options in (None, None, {"gracePeriodSeconds": 0}):
        send("DELETE", f"{CORE}/pods/bound", options)
    send("POST", f"{CORE}/pods/trusted/eviction", {"metadata": {"name": "trusted"}})
    for name, labels in (("a", {"keep": "yes"}), ("b", {}), ("c", {"keep": "yes"}), ("d", {"keep": "yes"})):
        send("POST", f"{CORE}/configmaps", {"metadata": {"name": name, "labels": labels | {"step": name}}})
    send("DELETE", f"{CORE}/configmaps/a", user=MALLORY)
    send("DELETE", f"{CORE}/configmaps/b")
    send("DELETE", f"{CORE}/configmaps?labelSelector=step=c")
    assert server.call("DELETE", f"{CORE}/configmaps/d", user=MALLORY, authorized=False).code == 403
    secret = {"stringData": {"password": "hunter2"}}
    for name, user in (("ours", None), ("hers", MALLORY)):
        send("POST", f"{CORE}/secrets", secret | {"metadata": {"name": name}}, user)

    # The garbage collector and the namespace controller ask for only the metadata of what they write.
    send("DELETE", f"{DEPLOYMENTS}/bad", {"propagationPolicy": "Foreground"})
    wait_for(lambda: server.call("GET", f"{DEPLOYMENTS}/bad").code == 404, "the collection of garbage", seconds=90)
    send("DELETE", CORE)
    wait_for(lambda: not server.call("GET", f"{CORE}/configmaps").body["items"], "the namespace to empty", seconds=90)


def test_finds_exactly_what_the_server_flagged(fresh_server, vapc, tmp_path):
    server = fresh_server(stock=True, flags=[f"--audit-policy-file={files('vapc.replay') / 'audit-policy.yaml'}"])
    log, specs, out = server.folder / "audit.log", tmp_path / "specs.yaml", tmp_path / "out"
    specs.write_text(SPECS)
    assert vapc("compile", specs, "--output", out).exit_code == 0
    (out / "plain.yaml").write_text("\n---\n".join(map(json.dumps, plain_policies())))
    server.kubectl("apply", "-f", out)
    namespace = {"metadata": {"name": "shop", "labels": {"checked": "yes"}}}
    assert server.call("POST", "/api/v1/namespaces", namespace).ok

    def is_flagged(path, body, user=None):
        return FAILURE_ANNOTATION in server.audit_annotations(server.call("POST", f"{path}?dryRun=All", body, user))

    wait_for(lambda: is_flagged(DEPLOYMENTS, deployment("probe", "good/app", 3)), "the policies to load")
    wait_for(lambda: is_flagged(DEPLOYMENTS, deployment("probe", "bad/app")), "the namespace to be seen")
    start = log.read_text().count("\n")
    flags = [f"--controllers={CONTROLLERS}", "--use-service-account-credentials"]
    with server.component("kube-controller-manager", *flags):
        wait_for(lambda: server.call("GET", f"{CORE}/serviceaccounts/default").ok, "the controllers", seconds=90)
        make_traffic(server)
    text = log.read_text()
    (copy := tmp_path / "audit.log").write_text(text := text[: text.rindex("\n") + 1])
    events = {each["auditID"]: each for each in map(json.loads, text.splitlines()[start:])}
    logged = {key: each.get("annotations", {}) for key, each in events.items()}
    flagged = {
        key: json.loads(each[FAILURE_ANNOTATION])[0] for key, each in logged.items() if FAILURE_ANNOTATION in each
    }

    report = json.loads(vapc("replay", "-p", specs, "-p", out / "plain.yaml", "--format", "json", copy).stdout)
    results = [each for each in report["results"] if each["auditID"] in events]
    assert report["summary"]["undecidedReasons"] == []
    failures = {}
    for result in filter(lambda each: each["violations"], results):
        failures.setdefault(result["auditID"], []).extend(
            (each["policy"], each["message"]) for each in result["violations"]
        )
    assert {key: events[key]["requestURI"] for key in failures} == {key: events[key]["requestURI"] for key in flagged}
    assert all((first["policy"], first["message"]) in failures[key] for key, first in flagged.items())

    def witnessed(annotations):
        return {key: value for key, value in annotations.items() if key.startswith("witness/")}

    seen = {each["auditID"]: witnessed(each["decision"]["auditAnnotations"]) for each in results}
    for key, annotations in logged.items():
        assert seen.get(key, {}) == witnessed(annotations), events[key]["requestURI"]

    found = {
        (events[each["auditID"]]["verb"], each["operation"], each["subresource"])
        for each in results
        if each["violations"]
    }
    assert found >= {
        ("create", "CREATE", ""),
        ("patch", "CREATE", ""),
        ("patch", "UPDATE", ""),
        ("patch", "UPDATE", "scale"),
        ("delete", "DELETE", ""),
        ("deletecollection", "DELETE", ""),
    }
    controllers = (
        "deployment-controller",
        "replicaset-controller",
        "generic-garbage-collector",
        "namespace-controller",
    )
    assert {each["user"].rpartition(":")[2] for each in results if each["violations"]} == {
        "admin",
        "mallory",
        *controllers,
    }

    own = json.loads(vapc("replay", "--format", "json", copy).stdout)["results"]
    assert {each["auditID"] for each in own} & events.keys() == flagged.keys()
    assert "hunter2" not in text
    assert "aHVudGVyMg" not in text
