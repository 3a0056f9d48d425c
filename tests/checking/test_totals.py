"""`vapc check --summary`."""

import json

import pytest

from tests.checking.objects import NO_HOST, ON_HOST, REGISTRY, exception, spec, workload


@pytest.fixture
def totals(vapc, write):
    write("policies/a.yaml", spec(REGISTRY), spec(NO_HOST, name="host", enforcement="warn"))

    def run(by, *objects):
        write("objects.yaml", *objects)
        report = json.loads(vapc("check", "--summary", by, "--format", "json", "objects.yaml").stdout)
        return {row.pop(by): row for row in report["totals"]}

    return run


PODS = [workload(f"web-1-{n}", owner="ReplicaSet/web-1", app="bad/app") for n in range(3)]
REPLICA_SET = workload("web-1", "ReplicaSet", owner="Deployment/web", app="bad/app")
DEPLOYMENT = workload("web", "Deployment", app="bad/app")
FAMILIES = {
    "a whole family, in any order": ([*PODS, REPLICA_SET, DEPLOYMENT], 1),
    "with no Deployment": ([REPLICA_SET, *PODS], 1),
    "with no owner in the input": (PODS, 3),
    "an owner that has been mended": ([workload("web", "Deployment", app="good/app"), REPLICA_SET, *PODS], 1),
    "an owner's name in another namespace": ([workload("web-1", "ReplicaSet", "bank", app="good/app"), *PODS], 3),
    "one name twice": ([DEPLOYMENT, DEPLOYMENT], 2),
    "an object that owns itself": ([workload("a", owner="Pod/a", app="bad/app")], 1),
    "pods of one name with no owner in the input": ([PODS[0], PODS[0]], 2),
}


@pytest.mark.parametrize(("objects", "count"), FAMILIES.values(), ids=FAMILIES)
def test_what_is_owned_counts_under_its_owner(totals, objects, count):
    assert totals("rule", *objects)["web/registry"]["objects"] == count


def test_by_rule_and_by_namespace(totals, vapc):
    objects = [
        DEPLOYMENT,
        workload("a", pod=ON_HOST, app="bad/a"),
        workload("b", "Pod", "bank", None, ON_HOST, a="good/a"),
    ]
    objects.append(workload("c", app="good/a"))
    counts = {name: (row["denied"], row["warned"]) for name, row in totals("rule", *objects).items()}
    assert counts == {"host/no-host": (0, 2), "web/registry": (2, 0)}
    assert totals("namespace", *objects)["bank"] == {"objects": 1, "failed": 1, "denied": 0, "warned": 1, "accepted": 0}
    done = vapc("check", "--summary", "namespace", "objects.yaml")
    assert done.exit_code == 1
    assert done.stdout.splitlines()[:3] == [
        "NAMESPACE  OBJECTS  FAILED  DENIED  WARNED",
        "shop             3       2       2       0",
        "bank             1       1       0       1",
    ]


def test_other_formats_are_refused(totals, vapc):
    assert vapc("check", "--summary", "rule", "--format", "sarif", "policies").exit_code == 2


def test_an_exception_that_waives_nothing_is_unused(totals, vapc, write):
    write(
        "policies/exceptions.yaml",
        exception("web-once", "web/registry", names=["web*"]),
        exception("web-again", "web/*", names=["web*"]),
        exception("covers-no-fault", "host/no-host", names=["web*"]),
        exception("elsewhere", "web/registry", namespaces=["bank"]),
        exception("second-container", "web/registry", containers=["side"]),
        exception("clean-container", "web/registry", containers=["clean"]),
        exception("warned", "host/no-host", names=["a"]),
    )
    objects = [DEPLOYMENT, REPLICA_SET, *PODS, workload("a", pod=ON_HOST, app="bad/a", side="bad/b", clean="good/c")]
    rows = totals("exception", *objects)
    assert {name: row["objects"] for name, row in rows.items() if not row["unused"]} == dict.fromkeys(
        ["second-container", "warned", "web-once", "web-again"], 1
    )
    assert [name for name, row in rows.items() if row["unused"]] == ["clean-container", "covers-no-fault", "elsewhere"]
    text = vapc("check", "--summary", "exception", "objects.yaml").stdout
    assert text.splitlines()[7].split() == ["elsewhere", "0", "unused"]
    vapc("compile")
    assert vapc("check", "-p", "out", "--summary", "exception", "objects.yaml").stdout == text


def test_an_exception_from_a_mutation_is_used_where_it_holds_a_change_back(totals, write):
    rule = {"name": "directory", "field": "container.workingDir", "default": "/app"}
    write(
        "policies/a.yaml",
        spec(rule) | {"kind": "Mutation"},
        exception("held-back", "web/directory", containers=["app"]),
        exception("has-its-own", "web/directory", containers=["side"]),
    )
    pod = workload("a", app="a", side="a", third="a")
    pod["spec"]["containers"][1]["workingDir"] = "/side"
    assert {name: row["objects"] for name, row in totals("exception", pod).items()} == {
        "held-back": 1,
        "has-its-own": 0,
    }
