"""What `vapc replay` makes of each event. tests/live/test_audit_log.py compares it with a real server."""

import json
import tracemalloc

import pytest

from tests.replay.events import GONE, config, event, outcomes, policy, thing
from vapc.admission.enforcement import FAILURE_ANNOTATION
from vapc.checking import workers

NOT_BAD = policy("object.data.v != 'bad'", operations=["CREATE", "UPDATE"])
FROZEN = policy("object.data == oldObject.data", operations=["UPDATE"])
KEPT = policy("oldObject.data.v != 'keep'", operations=["DELETE"])
IN_PROD = policy("false", match={"namespaceSelector": {"matchLabels": {"env": "prod"}}})
NO_GROWTH = policy("object.spec.replicas <= oldObject.spec.replicas", ["deployments", "deployments/scale"], ["UPDATE"])
NO_OLD, NO_NAMESPACE = "the old object is not known", "its Namespace is not known"
DENIAL = "configmaps \"c\" is forbidden: ValidatingAdmissionPolicy 'x' with binding 'x' denied request: no"
ONLY_METADATA = thing("PartialObjectMetadata", "c", 2, "meta.k8s.io/v1")
DELETING = {"deletionTimestamp": "2026-01-01T00:00:00Z", "deletionGracePeriodSeconds": 0}


def namespace(env, name="shop"):
    return thing("Namespace", name, namespace="", metadata={"labels": {"env": env}})


def deployment(replicas):
    return thing("Deployment", "web", api_version="apps/v1", spec={"replicas": replicas})


def scale(replicas):
    body = thing("Scale", "web", api_version="autoscaling/v1", spec={"replicas": replicas})
    return event("patch", deployment(0), subresource="scale", responseObject=body)


def widget(size, **others):
    return thing("Widget", "w", api_version="example.com/v1", spec={"size": size}, **others)


def collection(*items, **fields):
    listed = {"apiVersion": "v1", "kind": "ConfigMapList", "metadata": {}, "items": list(items)}
    return event("deletecollection", config("", name=""), **{"responseObject": listed} | fields)


# name: (policies, events, outcomes)
LOGS = {
    "a patch counts as its result": (NOT_BAD, [event("patch", config("bad"), requestObject={})], ["deny"]),
    "the response counts, not the body": (
        NOT_BAD,
        [event("create", config("good"), requestObject=config("bad"))],
        ["allow"],
    ),
    "the body stands in at the level Request": (NOT_BAD, [event("create", config("bad"), "Request")], ["deny"]),
    "a body is remembered too": (
        FROZEN,
        [event("create", config("a"), "Request"), event("update", config("b"), "Request")],
        ["unmatched", "deny"],
    ),
    "a patch needs the response": (
        NOT_BAD,
        [event("patch", config("good"), "Request", requestObject=config("good"))],
        ["the log lacks the result of the patch"],
    ),
    "metadata is not enough": (NOT_BAD, [event("create", config("good"), "Metadata")], ["the log lacks the object"]),
    "unless no policy reads the object": (
        policy("request.userInfo.username != 'ann'"),
        [event(verb, config("a"), "Metadata") for verb in ("create", "patch", "delete")],
        ["deny"] * 3,
    ),
    "an objectSelector reads it": (
        policy("false", match={"objectSelector": {"matchLabels": {"a": "b"}}}),
        [event("create", config("a"), "Metadata")],
        ["the log lacks the object"],
    ),
    "or no policy is about the kind": (NOT_BAD, [event("create", thing("Secret", "s"), "Metadata")], ["unmatched"]),
    "the old object is the last one": (
        FROZEN,
        [event("create", config("a")), event("patch", config("b")), event("patch", config("b"))],
        ["unmatched", "deny", "allow"],
    ),
    "with none, an update is undecided": (FROZEN, [event("patch", config("a"))] * 2, ["allow", NO_OLD]),
    "a read shows it too": (FROZEN, [event("get", config("a")), event("patch", config("b"))], ["deny"]),
    "but not a stale read": (
        FROZEN,
        [event("create", config("b", 2)), event("get", config("a", 1)), event("patch", config("b", 3))],
        ["unmatched", "allow"],
    ),
    "an unseen change makes it unknown": (
        FROZEN,
        [event("create", config("a")), event("patch", config("b"), "Metadata"), event("patch", config("a"))],
        ["unmatched", "the log lacks the result of the patch", NO_OLD],
    ),
    "a dry run leaves nothing behind": (
        FROZEN,
        [event("create", config("a")), event("patch", config("b"), query="dryRun=All"), event("patch", config("a"))],
        ["unmatched", "deny", "allow"],
    ),
    "nor does a refused write, which is decided by its body": (
        FROZEN,
        [
            event("create", config("a")),
            event("update", config("b"), code=422, message=DENIAL),
            event("patch", config("a")),
        ],
        ["unmatched", "deny", "allow"],
    ),
    "a refused patch has no result": (
        NOT_BAD,
        [event("patch", config("bad"), code=422, message=DENIAL)],
        ["the server refused the patch, so no log shows its result"],
    ),
    "writes that were logged out of order": (
        FROZEN,
        [event("patch", config("a", 11)), event("create", config("a", 10)), event("patch", config("b", 12))],
        ["allow", "unmatched", "deny"],
    ),
    "an apply that creates": (
        policy("request.operation == 'CREATE'"),
        [event("patch", config("a"), code=201)],
        ["allow"],
    ),
    "a patch of metadata, answered with metadata": (
        FROZEN,
        [
            event("create", config("a", 1)),
            event("patch", config("a"), requestObject={"metadata": {}}, responseObject=ONLY_METADATA),
            event("patch", config("a"), requestObject={"data": {}}, responseObject=ONLY_METADATA),
        ],
        ["unmatched", "allow", "the client asked for only part of the result"],
    ),
    "a deletion ends the object": (
        KEPT,
        [event("create", config("keep")), event("delete", config("keep")), event("delete", config("keep"))],
        ["unmatched", "deny", NO_OLD],
    ),
    "unless it has a finalizer": (
        FROZEN,
        [
            event("delete", config("a"), responseObject=config("a", metadata=DELETING | {"finalizers": ["a/b"]})),
            event("patch", config("b", metadata=DELETING)),
            event("patch", config("b")),
        ],
        ["unmatched", "deny", NO_OLD],
    ),
    "each object of a collection": (
        KEPT,
        [collection(*({"metadata": {"name": value}, "data": {"v": value}} for value in ("keep", "other")))],
        ["deny", "allow"],
    ),
    "a collection that is not listed": (
        KEPT,
        [collection(responseObject=GONE)],
        ["the log does not list the deleted objects"],
    ),
    "a scale changes its Deployment": (
        NO_GROWTH,
        [event("create", deployment(1)), scale(5), event("patch", deployment(5)), scale(4)],
        ["unmatched", "deny", "allow", "allow"],
    ),
    "a scale follows a scale": (
        NO_GROWTH,
        [scale(1), scale(2), event("patch", deployment(2))],
        ["deny", *[NO_OLD] * 2],
    ),
    "a Namespace is as it was at the time": (
        IN_PROD,
        [
            event(verb, obj)
            for env in ("dev", "prod", "dev")
            for verb, obj in (("update", namespace(env)), ("create", config("a")))
        ],
        ["unmatched"] * 3 + ["deny"] + ["unmatched"] * 2,
    ),
    "an unknown Namespace is not taken for a bare one": (IN_PROD, [event("create", config("a"))], [NO_NAMESPACE]),
    "its name is known, though": (
        policy(
            "object.data.v == ''", match={"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "x"}}}
        ),
        [event("create", config("a"), "Metadata"), event("create", config("a", namespace="x"))],
        ["unmatched", "deny"],
    ),
    "a parameter is as it was at the time": (
        policy(
            "params.data.v == 'open'",
            ["secrets"],
            paramKind={"apiVersion": "v1", "kind": "ConfigMap"},
            binding={"paramRef": {"name": "c", "parameterNotFoundAction": "Allow"}},
        ),
        [
            each
            for verb, value in (("create", "open"), ("patch", "shut"), ("delete", "shut"))
            for each in (event(verb, config(value)), event("create", thing("Secret", "s")))
        ],
        ["unmatched", "allow", "unmatched", "deny", "unmatched", "unmatched"],
    ),
    "so is a role": (
        policy("authorizer.group('').resource('nodes').check('delete').allowed()"),
        [
            each
            for verb in ("create", "delete")
            for each in (
                event(
                    verb,
                    thing(
                        "ClusterRoleBinding",
                        "ann",
                        api_version="rbac.authorization.k8s.io/v1",
                        namespace="",
                        roleRef={"kind": "ClusterRole", "name": "cluster-admin"},
                        subjects=[{"kind": "User", "name": "ann"}],
                    ),
                ),
                event("create", config("a")),
            )
        ],
        ["unmatched", "allow", "unmatched", "deny"],
    ),
    "a kind with no CRD has the scope that the log shows": (
        policy("!has(request.namespace)", ["widgets"]),
        [event("create", widget(1, namespace="")), event("create", widget(1))],
        ["allow", "deny"],
    ),
    "an exec is in its URL": (
        policy("object.command != ['sh', '-c'] || !object.tty", ["pods/exec"]),
        [
            event(
                verb, thing("Pod", "p"), "Metadata", 101, subresource="exec", query=f"command=sh&command=-c&tty={tty}"
            )
            for verb, tty in (("get", "1"), ("create", "true"))
        ],
        ["deny", "deny"],
    ),
}


@pytest.mark.parametrize(("policies", "events", "expected"), LOGS.values(), ids=LOGS)
@pytest.mark.parametrize("cores", [1, 2])
def test_decides(replay, monkeypatch, cores, policies, events, expected):
    monkeypatch.setattr(workers, "default_jobs", lambda: cores)
    report = replay(policies, *events)
    assert outcomes(report) == expected
    assert report["status"] == ("deny" in expected)
    assert report["summary"]["undecided"] == len(expected) - len(report["results"])


REFUSALS = {
    "no rights": ("create", 403, {"annotations": {"authorization.k8s.io/decision": "forbid"}}, False),
    "invalid": ("create", 422, {"message": 'ConfigMap "c" is invalid: data'}, False),
    "an earlier plugin": ("create", 403, {"message": 'pods "c" is forbidden: violates PodSecurity'}, False),
    "a conflict": ("update", 409, {}, False),
    "not found": ("update", 404, {}, False),
    "exists already": ("create", 409, {}, True),
    "a quota": ("create", 403, {"message": 'pods "c" is forbidden: exceeded quota: q'}, True),
    "a webhook": ("create", 400, {"message": 'admission webhook "w" denied the request'}, True),
    "a timeout": ("create", 504, {}, True),
}


@pytest.mark.parametrize(("verb", "code", "fields", "is_decided"), REFUSALS.values(), ids=REFUSALS)
def test_a_refused_write_is_decided_if_it_reached_the_policies(replay, verb, code, fields, is_decided):
    report = replay(NOT_BAD, event(verb, config("bad"), code=code, **fields))
    assert (outcomes(report), report["summary"]["skipped"]) == ((["deny"], 0) if is_decided else ([], 1))


def test_a_result_names_the_request_and_the_impersonated_user(replay):
    impersonated = {"impersonatedUser": {"username": "bob", "groups": ["ops"], "extra": {"a": ["b"]}}, "auditID": "x"}
    expression = "'ops' in request.userInfo.groups && request.userInfo.extra.a == ['b']"
    report = replay(policy(expression, ["deployments/scale"]), event("get", config("a")), scale(1) | impersonated)
    assert report["results"] == [
        {
            "file": "audit.log",
            "line": 2,
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "namespace": "shop",
            "name": "web",
            "auditID": "x",
            "user": "bob",
            "operation": "UPDATE",
            "subresource": "scale",
            "matched": True,
            "decision": {"verdict": "allow", "warnings": [], "auditAnnotations": {}},
            "violations": [],
        }
    ]


def test_an_undecided_write_says_what_it_needs(replay, vapc):
    report = replay(NOT_BAD, *[event("create", config("a"), "Metadata")] * 2)
    [reason] = report["summary"]["undecidedReasons"]
    assert [reason[key] for key in ("count", "level", "resource", "line")] == [2, "RequestResponse", "configmaps", 1]
    text = vapc("replay", "-p", "policies.yaml", "audit.log").stdout
    assert "needs the audit level RequestResponse" in text
    assert text.endswith("0 writes decided: 0 denied, 0 passed, 0 matched by no policy; 2 undecided\n")


def test_the_cluster_gives_what_the_log_does_not(replay):
    assert outcomes(replay(FROZEN, *[event("patch", config("b"))] * 2, cluster=[config("a")])) == ["deny", "allow"]
    assert outcomes(replay(IN_PROD, event("create", config("a")), cluster=[namespace("prod")])) == ["deny"]
    frozen = policy("object.spec == oldObject.spec", ["widgets"])
    assert outcomes(replay(frozen, event("patch", widget(2)), cluster=[widget(1)])) == ["deny"]


def test_a_dump_from_after_a_write_is_not_its_old_object(replay):
    assert outcomes(replay(FROZEN, event("patch", config("b", 5)), cluster=[config("b", 9)])) == [NO_OLD]


def test_an_object_that_does_not_fit_its_schema_is_undecided(replay):
    report = replay(NOT_BAD, event("create", thing("ConfigMap", "c", data=[])), event("create", config("bad")))
    assert (outcomes(report)[0], report["summary"]["undecided"]) == ("deny", 1)


def test_a_warning_is_given_once(replay):
    report = replay(NOT_BAD, *[event("create", config("a", novel=1))] * 3)
    assert report["stderr"].count("audit.log:1: warning[unknown-field]") == report["stderr"].count("warning") == 1


def test_objects_that_are_gone_or_of_other_kinds_take_no_memory(replay, vapc, monkeypatch):
    monkeypatch.setattr(workers, "default_jobs", lambda: 1)  # So that the reading is traced too.
    replay(KEPT, event("create", config("a")))

    def peak(count):
        with open("long.log", "w") as log:
            for name in map(str, range(count)):
                large, other = config("x" * 4000, name=name), thing("Secret", name, type="x" * 4000)
                for verb, obj in (("create", large), ("create", other), ("delete", large)):
                    print(json.dumps(event(verb, obj)), file=log)
        tracemalloc.start()
        vapc("replay", "-p", "policies.yaml", "long.log")
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(500) - peak(200) < 300 * 4000 / 4


def test_without_policies_it_totals_what_the_cluster_flagged(replay, vapc):
    def flagged(index):
        failure = {"message": "no", "policy": "p", "expressionIndex": index, "validationActions": ["Audit"]}
        return event("create", config("a"), "Metadata", annotations={FAILURE_ANNOTATION: json.dumps([failure])})

    report = replay([], flagged(1), event("create", config("a")), flagged(0), flagged(1))
    assert [(each["line"], each["kind"]) for each in report["results"]] == [(n, "ConfigMap") for n in (1, 3, 4)]
    assert report["summary"]["failures"] == [
        {"policy": "p", "rule": "validations[1]", "count": 2},
        {"policy": "p", "rule": "validations[0]", "count": 1},
    ]
    assert vapc("replay", "audit.log").stdout.splitlines()[1].split() == ["p/validations[1]", "2", "0", "2", "no"]
