import json

import pytest

POD = """\
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - {name: app, image: nginx, resources: {limits: {cpu: 0.5}}}
"""
FILES = {
    "pod.yaml": POD,
    "wrong.yaml": POD.replace("name: app", "name: [app]"),
    "two.yaml": f"{POD}---\n{POD}",
    "data.json": '{"spec": {"replicas": 3}}',
    "limits.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}, data: {most: '5'}}",
    "namespace.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}",
}
CPU = "object.spec.containers[0].resources.limits.cpu"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


PRINTED = {
    "false is a value like any other": (["1 > 2"], False),
    "a leading minus is no option": (["-7 / 2", "--kubernetes", "1.30"], -3),
    "what JSON lacks": (
        ["{1: dyn(b'a'), 2: dyn(0.0 / 0.0), 3: dyn(duration('1m'))}"],
        {"1": "YQ==", "2": "NaN", "3": "60s"},
    ),
    "the cost": (["object.spec.replicas > 1", "--object", "data.json", "--cost"], {"value": True, "cost": 4}),
    "an object as a policy sees it": ([CPU, "--object", "pod.yaml"], "500m"),
    "an object as written": ([CPU, "--object", "pod.yaml", "--as-written"], 0.5),
    "both objects make an UPDATE": (
        ["request.operation", "--object", "pod.yaml", "--old-object", "pod.yaml"],
        "UPDATE",
    ),
    "the old one makes a DELETE": (["object == null ? request.operation : ''", "--old-object", "pod.yaml"], "DELETE"),
    "parameters": (["int(params.data.most)", "--params", "limits.yaml"], 5),
    "the user": (["request.userInfo.groups[0]", "--object", "pod.yaml", "--user", "ann", "--group", "dev"], "dev"),
    "the cluster": (
        ["namespaceObject.metadata.labels.env", "--object", "pod.yaml", "-n", "shop", "--cluster", "namespace.yaml"],
        "prod",
    ),
    "the other engine": (["object.?spec.replicas.orValue(1)", "--object", "data.json", "--engine", "cel-python"], 3),
}


@pytest.mark.parametrize(("arguments", "value"), PRINTED.values(), ids=PRINTED)
def test_prints_the_value_as_json(vapc, arguments, value):
    result = vapc("eval", *arguments)
    assert (result.exit_code, json.loads(result.stdout)) == (0, value)


def test_a_misspelt_field_in_the_cluster_gets_a_warning(vapc):
    misspelt = FILES["namespace.yaml"].replace("labels", "lables")
    result = vapc("eval", "1", "--object", "pod.yaml", "--cluster", "-", stdin=misspelt)
    assert (result.stdout, result.stderr.count('did you mean "labels"?')) == ("1\n", 1)


def test_reads_standard_input(vapc):
    assert vapc("eval", "-", stdin="1 +\n2").stdout == "3\n"
    assert vapc("eval", "object.kind", "--object", "-", stdin=POD).stdout == '"Pod"\n'


FAILURES = {
    "an error at run time": (["object.spec.x", "--object", "data.json"], 1, "no such key: x"),
    "a refusal has a position": (["1 +\n 'a'.frist()"], 2, "<expression>:2:11: error[invalid-cel]"),
    "too new": (["[1].first()", "--kubernetes", "1.32"], 2, "needs Kubernetes 1.33"),
    "no parameters": (["params.x"], 2, "undeclared reference to 'params'"),
    "a missing file": (["1", "--object", "absent.yaml"], 2, "absent.yaml"),
    "several documents": (["1", "--object", "two.yaml"], 2, "expected one document, found 2"),
    "a wrong type": (["1", "--object", "wrong.yaml"], 2, "wrong.yaml:6:"),
    "input read twice": (["-", "--object", "-"], 2, "only once"),
}


@pytest.mark.parametrize(("arguments", "status", "message"), FAILURES.values(), ids=FAILURES)
def test_a_failure_goes_to_standard_error(vapc, arguments, status, message):
    result = vapc("eval", *arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
