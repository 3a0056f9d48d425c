"""`vapc check --baseline` and `--write-baseline`."""

import json
from pathlib import Path

import pytest

from tests.checking.objects import NO_HOST, ON_HOST, REGISTRY, spec, workload

OLD = workload("web", app="bad/app", side="good/side")
ACCEPT = ("check", "--baseline", "known.yaml", "deploy")
RECORD = ("check", "--write-baseline", "known.yaml", "deploy")


@pytest.fixture
def known(vapc, write):
    write("policies/web.yaml", spec(REGISTRY, NO_HOST))
    write("deploy/a.yaml", OLD)
    assert vapc(*RECORD).exit_code == 0
    return Path("known.yaml")


# name: (the objects now, exit status, entries that no longer occur)
EDITS = {
    "nothing": ([OLD], 0, 0),
    "another line": ([workload("first", app="good/app"), OLD], 0, 0),
    "another order of containers": ([workload("web", side="good/side", app="bad/app")], 0, 0),
    "a mend": ([workload("web", app="good/app")], 0, 1),
    "a later container, which the denial does not name": ([workload("web", app="bad/app", side="bad/side")], 1, 0),
    "another container in its place": ([workload("web", other="bad/app")], 1, 1),
    "another faulty value": ([workload("web", app="bad/worse")], 1, 1),
    "another rule": ([workload("web", pod=ON_HOST, app="bad/app")], 1, 0),
    "another name": ([workload("api", app="bad/app")], 1, 1),
    "another namespace": ([workload("web", namespace="bank", app="bad/app")], 1, 1),
    "another kind": ([workload("web", "Deployment", app="bad/app")], 1, 1),
    "a second copy": ([OLD, OLD], 1, 0),
}


@pytest.mark.parametrize(("objects", "status", "stale"), EDITS.values(), ids=EDITS)
def test_only_a_new_fault_fails(vapc, write, known, objects, status, stale):
    Path("deploy/a.yaml").unlink()
    write("deploy/moved/b.yaml", *objects)
    done = vapc(*ACCEPT, "--format", "json")
    assert (done.exit_code, json.loads(done.stdout)["summary"]["stale"]) == (status, stale)


def test_reports_show_only_what_is_new(vapc, write, known):
    write("deploy/a.yaml", workload("web", pod=ON_HOST, app="bad/app"))
    [result] = json.loads(vapc(*ACCEPT, "--format", "json").stdout)["results"]
    assert {each["rule"]: each.get("baseline") for each in result["violations"]} == {"registry": True, "no-host": None}
    for name in ("text", "sarif", "github"):
        report = vapc(*ACCEPT, "--format", name).stdout
        assert ("web/no-host" in report, "web/registry" in report) == (True, False)
    write("deploy/a.yaml", OLD)
    assert 'failures="0"' in vapc(*ACCEPT, "--format", "junit").stdout
    assert "0 denied, 1 accepted by the baseline, 0 passed" in vapc(*ACCEPT).stdout


def test_a_new_fault_behind_an_old_one_is_named(vapc, write, known):
    write("deploy/a.yaml", workload("web", app="bad/app", side="bad/side"))
    assert "bad/side" in vapc(*ACCEPT).stdout.partition("not in the baseline: ")[2]


def test_it_outlasts_a_rollout_and_a_new_message(vapc, write):
    write("policies/web.yaml", spec(REGISTRY, enforcement="audit"))
    write("deploy/a.yaml", OLD)
    vapc(*RECORD)
    write("policies/web.yaml", spec(NO_HOST, REGISTRY | {"message": "Use ours."}, enforcement="deny"))
    assert vapc(*ACCEPT).exit_code == 0
    write("deploy/a.yaml", workload("web", app="bad/worse"))
    assert vapc(*ACCEPT).exit_code == 1


def test_the_file_is_sorted_and_the_same_for_any_order(vapc, write, known):
    objects = [workload(name, app="bad/é\n", side="bad/side") for name in "cab"]
    texts = []
    for order in (objects, objects[::-1]):
        write("deploy/a.yaml", *order)
        vapc(*RECORD)
        texts.append(known.read_text())
    lines = texts[0].splitlines()[1:]
    assert (texts[0], lines, len(lines)) == (texts[1], sorted(lines), 6)
    known.write_bytes("\r\n".join(reversed(lines)).encode("utf-8-sig"))
    assert vapc(*ACCEPT).exit_code == 0


def test_with_both_options_it_only_shrinks(vapc, write, known):
    write("deploy/a.yaml", workload("api", app="bad/app"))
    assert "1 baseline entry no longer occurs" in vapc(*ACCEPT).stdout
    assert vapc(*ACCEPT, "--write-baseline", known).exit_code == 1
    assert len(known.read_text().splitlines()) == 1


def test_it_may_lie_among_the_manifests(vapc, known):
    known.rename("deploy/known.yaml")
    assert vapc("check", "--baseline", "deploy/known.yaml", "deploy").exit_code == 0


def plain(resource, validation, **more):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [resource]}
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy"}
    body = {"matchConstraints": {"resourceRules": [rule]}, "validations": [validation], **more}
    binding = {"kind": f"{head['kind']}Binding", "spec": {"policyName": "p", "validationActions": ["Deny"]}}
    bindings = [head | binding | {"metadata": {"name": name}} for name in "ab"]
    return head | {"metadata": {"name": "p"}, "spec": body}, *bindings


@pytest.mark.parametrize(
    "expression",
    [
        "object.spec.containers.all(c, c.image.startsWith('good/'))",
        "!has(object.spec) || !object.spec.containers.exists(c, !['good/'].exists(r, c.image.startsWith(r)))",
        "object.kind == 'Pod' ? size(object.spec.containers.filter(c, c.image.startsWith('bad/'))) == 0 : true",
        "variables.isGood && 'team' in object.metadata.?labels.orValue({})",
    ],
)
def test_a_plain_rule_is_accepted_only_for_its_old_containers(vapc, write, expression):
    variables = [{"name": "isGood", "expression": ALL_GOOD}]
    write("policies/p.yaml", *plain("pods", {"expression": expression, "message": "No."}, variables=variables))
    write("deploy/a.yaml", workload("web", a="bad/a", b="bad/b"))
    vapc(*RECORD)
    statuses = []
    for containers in ({"c": "good/c", "b": "bad/b"}, {"a": "bad/a", "b": "bad/b", "c": "bad/a"}):
        pod = workload("web", **containers)
        write("deploy/a.yaml", pod | {"metadata": pod["metadata"] | {"labels": {"other": "x"}}})
        statuses.append(vapc(*ACCEPT).exit_code)
    assert statuses == [0, 1]


@pytest.mark.parametrize(
    "rule", [{"field": "spec.dnsPolicy", "equals": "None"}, {"field": "spec.os", "required": True}]
)
def test_a_rule_on_one_field_may_gain_a_message(vapc, write, rule):
    write("policies/web.yaml", spec(rule, kinds=["Pod"]))
    write("deploy/a.yaml", OLD)
    vapc(*RECORD)
    write("policies/web.yaml", spec(rule | {"message": "No."}, kinds=["Pod"]))
    assert "1 accepted" in vapc(*ACCEPT).stdout


def test_a_plain_rule_keeps_its_fault_while_the_fields_around_it_change(vapc, write):
    test = "has(c.securityContext) && has(c.securityContext.runAsUser) && c.securityContext.runAsUser > 0"
    expression = f"['Pod'].all(kind, object.kind != kind) || object.spec.containers.all(c, {test})"
    write("policies/p.yaml", *plain("pods", {"expression": expression}))
    write("deploy/a.yaml", with_container())
    assert vapc(*RECORD).stderr == "Wrote 1 fault to known.yaml.\n"
    statuses = []
    for context in ({"runAsGroup": 1}, {"runAsUser": 0}):
        write("deploy/a.yaml", with_container(securityContext=context))
        statuses.append(vapc(*ACCEPT).exit_code)
    assert statuses == [0, 1]


def test_another_request_for_a_device_is_a_new_fault(vapc, write):
    head = {"apiVersion": "vapc/v1", "kind": "DeviceAccess", "metadata": {"name": "gpu"}}
    write("policies/p.yaml", head | {"spec": {"deviceClasses": ["gpu", "tpu"], "allow": []}})
    claim = {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "metadata": {"name": "c"}}
    requests = [{"name": name, "exactly": {"deviceClassName": name}} for name in ("gpu", "tpu")]
    write("deploy/a.yaml", claim | {"spec": {"devices": {"requests": requests[:1]}}})
    vapc(*RECORD)
    assert vapc(*ACCEPT).exit_code == 0
    write("deploy/a.yaml", claim | {"spec": {"devices": {"requests": requests}}})
    assert vapc(*ACCEPT).exit_code == 1


def test_a_rule_that_reads_nothing_is_known_by_its_message_and_a_secret_by_a_hash(vapc, write):
    validation = {"expression": "false", "messageExpression": "'found ' + object.data.key"}
    write("policies/p.yaml", *plain("secrets", validation))
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}
    write("deploy/a.yaml", secret | {"data": {"key": "YWJj"}})
    assert vapc(*RECORD).stderr == "Wrote 1 fault to known.yaml.\n"
    assert "YWJj" not in Path("known.yaml").read_text()
    assert vapc(*ACCEPT).exit_code == 0
    write("deploy/a.yaml", secret | {"data": {"key": "ZGVm"}})
    assert vapc(*ACCEPT).exit_code == 1


def test_nothing_is_lost_to_a_mistake(vapc, known):
    before, manifest = known.read_text(), Path("deploy/a.yaml").read_text()
    assert vapc("check", "--write-baseline", "deploy/a.yaml", "deploy").exit_code == 2
    Path("deploy/broken.yaml").write_text("{")
    assert vapc(*RECORD).exit_code == 2
    assert (known.read_text(), Path("deploy/a.yaml").read_text()) == (before, manifest)


@pytest.mark.parametrize(("line", "hint"), [("<<<<<<< HEAD", "a merge"), ('- ["a", 1]', "each line is")])
def test_a_bad_line_is_an_error(vapc, known, line, hint):
    known.write_text(known.read_text() + line)
    done = vapc(*ACCEPT)
    assert (done.exit_code, done.stderr[:11], hint in done.stderr) == (2, "known.yaml:", True)


def test_a_formatter_may_rewrite_it(vapc, known, monkeypatch):
    monkeypatch.setattr("vapc.checking.baseline._PART", 1)
    Path("deploy/a.yaml").write_text(json.dumps(workload("web", a="bad/\N{ROCKET}\x85\x7f\t'", b="bad/b")))
    vapc(*RECORD)
    known.write_text("---\n" + known.read_text("utf-8").replace('", "', '",\n    "'), "utf-8")
    assert "1 accepted" in vapc(*ACCEPT).stdout


def test_a_missing_baseline_is_an_error(vapc, known):
    known.unlink()
    done = vapc(*ACCEPT)
    assert (done.exit_code, done.stderr.partition(":")[0]) == (2, "known.yaml")


def with_container(**fields):
    return workload("web", pod={"containers": [{"name": "app", "image": "a", **fields}]})


def config_map(kind="ConfigMap", **data):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": "c"}, "data": data}


def mounting(path):
    return workload("web", pod={"volumes": [{"name": "v", "hostPath": {"path": path}}]}, a="a")


ALL_GOOD = "object.spec.containers.all(c, c.image.startsWith('good/'))"
NO_HOST_PATH = {"field": "pod.spec.volumes[*].hostPath", "forbidden": True}
LONG = "x" * 400
NON_ROOT = [{"field": f"{root}.securityContext.runAsNonRoot", "equals": True} for root in ("container", "pod.spec")]
# name: (a rule, an object with faults, the same with a new fault)
WORSE = {
    "an item": (
        {"field": "container.ports[*].hostPort", "forbidden": True},
        with_container(ports=[{"containerPort": 1, "hostPort": 1}]),
        with_container(ports=[{"containerPort": 1, "hostPort": 1}, {"containerPort": 2, "hostPort": 1}]),
    ),
    "a value in a list": (
        {"field": "container.args[*]", "noneOf": ["a", "b"]},
        with_container(args=["a"]),
        with_container(args=["a", "b"]),
    ),
    "the end of a long value": (REGISTRY, with_container(image=f"{LONG}1"), with_container(image=f"{LONG}2")),
    "a value behind a message": (
        {"field": "pod.spec.priority", "max": 1, "message": "No."},
        workload("web", "Deployment", pod={"priority": 2}, a="a"),
        workload("web", "Deployment", pod={"priority": 3}, a="a"),
    ),
    "a container under anyOf": ({"anyOf": NON_ROOT}, workload("web", a="a"), workload("web", a="a", b="a")),
    "a container under cel with each": (
        {"cel": "container.image == 'b'", "each": "container"},
        workload("web", a="a"),
        workload("web", a="a", b="a"),
    ),
    "an init container": (
        REGISTRY,
        workload("web", a="a"),
        workload("web", pod={"initContainers": [{"name": "b", "image": "a"}]}, a="a"),
    ),
    "a key": ({"field": "keys(data)", "like": "ok*"}, config_map(a=""), config_map(a="", b="")),
    "a second line": ({"field": "data[*]", "equals": "ok"}, config_map(a="1\n2"), config_map(a="2\n1")),
    "an entry of a Secret": (
        {"field": "data[*]", "equals": "YQ=="},
        config_map("Secret", a="Yg=="),
        config_map("Secret", a="Yg==", b="Yg=="),
    ),
    "another hostPath": (NO_HOST_PATH, mounting("/var/log"), mounting("/")),
    "another hostPath under cel": (
        {"cel": "object.spec.volumes.all(v, !has(v.hostPath))"},
        mounting("/var/log"),
        mounting("/"),
    ),
    "more in a forbidden list": (
        {"field": "spec.hostAliases", "forbidden": True, "message": "No."},
        workload("web", pod={"hostAliases": [{"ip": "10.0.0.1"}]}, a="a"),
        workload("web", pod={"hostAliases": [{"ip": "10.0.0.1"}, {"ip": "10.0.0.2"}]}, a="a"),
    ),
    "more tolerations": (
        {"field": "pod.spec.tolerations", "forbidden": True},
        workload("web", "Deployment", pod={"tolerations": [{"key": "a"}]}, a="a"),
        workload("web", "Deployment", pod={"tolerations": [{"key": "a"}, {"key": "b"}]}, a="a"),
    ),
    "a change in a forbidden object": (
        {"field": "pod.spec.securityContext.seLinuxOptions", "forbidden": True},
        workload("web", "Deployment", pod={"securityContext": {"seLinuxOptions": {"level": "a"}}}, a="a"),
        workload("web", "Deployment", pod={"securityContext": {"seLinuxOptions": {"type": "spc_t"}}}, a="a"),
    ),
    "a container under cel": ({"cel": ALL_GOOD}, workload("web", a="a"), workload("web", a="a", b="a")),
    "a password": (
        {"field": "container.env[*].value", "forbidden": True},
        with_container(env=[{"name": "A", "value": "hunter2"}]),
        with_container(env=[{"name": "A", "value": "hunter2"}, {"name": "B", "value": "hunter2"}]),
    ),
}


@pytest.mark.parametrize(("rule", "old", "new"), WORSE.values(), ids=WORSE)
def test_each_kind_of_new_fault_fails(vapc, write, rule, old, new):
    write("policies/web.yaml", spec(rule, kinds=[old["kind"]]))
    write("deploy/a.yaml", old)
    vapc(*RECORD)
    assert vapc(*ACCEPT).exit_code == 0
    assert "hunter2" not in Path("known.yaml").read_text()
    write("deploy/a.yaml", new)
    assert vapc(*ACCEPT).exit_code == 1
