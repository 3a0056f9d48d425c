"""Mutating policies with a request for each. answers.json holds what a 1.34 server made of them.

Record again with `python -m tests.admission.mutating.cases`.
"""

import json
import re
from pathlib import Path

from tests.admission.mutating.policies import apply, mutating, patch
from tests.support.admission import (
    admission,
    bound,
    config_map,
    crd,
    deployment,
    documents,
    manifest,
    namespace,
    pod,
    request,
    rule,
    shows,
)
from vapc.live import ask_server, control_plane
from vapc.releases import DEFAULT
from vapc.testing.live_objects import comparable_text, without_server_choices

ANSWERS = Path(__file__).with_name("answers.json")

PORT = {"port": {"type": "integer"}, "protocol": {"type": "string", "default": "TCP"}, "note": {"type": "string"}}
WIDGET_SPEC = {
    "size": {"type": "integer"},
    "colour": {"type": "string", "default": "grey"},
    "maybe": {"type": "string", "nullable": True},
    "any": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    "whole": {"type": "object", "x-kubernetes-map-type": "atomic", "additionalProperties": {"type": "string"}},
    "lists": {"type": "object", "additionalProperties": {"type": "array", "items": {"type": "string"}}},
    "tags": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}},
    "ports": {
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["port", "protocol"],
        "items": {"type": "object", "required": ["port"], "properties": PORT},
    },
}
WIDGET_SCHEMA = {"type": "object", "properties": {"spec": {"type": "object", "properties": WIDGET_SPEC}}}
COUNTER = {"type": "object", "properties": {"count": {"type": "integer"}}}
GAUGE_SCHEMA = {"type": "object", "properties": {"spec": COUNTER, "status": COUNTER}}
CLUSTER = [
    crd("Gauge", "gauges", schema={"openAPIV3Schema": GAUGE_SCHEMA}, subresources={"status": {}}),
    crd("Widget", "widgets", versions=("v1", "v2"), schema={"openAPIV3Schema": WIDGET_SCHEMA}),
    namespace("shop", env="prod"),
    manifest("scheduling.k8s.io/v1", "PriorityClass", "high", value=1000),
    manifest("v1", "LimitRange", "limits", "limited", spec={"limits": [{"type": "Container", "default": {"cpu": 1}}]}),
    config_map("settings", "shop", {"settings": "yes"}, team="a"),
]


def a_pod(name):
    container = {"name": "app", "image": "a:1", "args": ["x", "y"], "resources": {"limits": {"cpu": "1"}}}
    container["env"] = [{"name": each} for each in "ABCD"]
    return pod(name, labels={"a": "b"}) | {"spec": {"automountServiceAccountToken": False, "containers": [container]}}


def a_widget(name):
    spec = {"size": 1, "any": {"l": [1], "n": None}, "tags": ["a", "b"], "lists": {"a": ["1"]}, "ports": [{"port": 1}]}
    return manifest("example.com/v1", "Widget", name, spec=spec)


def spec(fields):
    return apply(f"Object{{spec: Object.spec{{{fields}}}}}")


def container(fields):
    return spec(f"containers: [Object.spec.containers{{name: 'app', {fields}}}]")


def env(names):
    return container(f"env: {list(names)}.map(n, Object.spec.containers.env{{name: n, value: 'v'}})")


def metadata(fields):
    return apply(f"Object{{metadata: Object.metadata{{{fields}}}}}")


def label(key, value="'1'"):
    return metadata(f"labels: {{'{key}': {value}}}")


def op(name, path, value=None, source=None):
    parts = [f"op: '{name}', path: '{path}'", value and f"value: {value}", source and f"from: '{source}'"]
    return f"JSONPatch{{{', '.join(filter(None, parts))}}}"


def add(path, value):
    return patch(op("add", path, value))


ARGS, MARK = "/spec/containers/0/args", op("add", "/metadata/labels/mark", "'1'")
NEW_CONTAINER = "Object.spec.containers{{name: 'b', image: 'b:1', {}}}".format

ON_A_POD = {
    "a map as an item": spec("containers: [{'name': 'x', 'image': 'y'}]"),
    "a map in a map": container("resources: {'limits': {'cpu': '2'}}"),
    "a map of the object's": container("resources: object.spec.containers[0].resources"),
    "a list of the object's": spec("containers: object.spec.containers"),
    "a list that split gives": metadata("finalizers: 'a/b c/d'.split(' ')"),
    "an optional as a value": spec("hostname: optional.of('a')"),
    **{f"{value} for a string": spec(f"hostname: {value}") for value in ("null", "1", "true", "1.5", "['a']", "[]")},
    **{f"{value} for a boolean": spec(f"hostNetwork: {value}") for value in ("'a'", "null")},
    **{
        f"{value} for a number": spec(f"activeDeadlineSeconds: {value}") for value in ("'1'", "1.5", "2.0", "2u", "[1]")
    },
    **{f"{value} for a list": spec(f"volumes: {value}") for value in ("'a'", "null", "[]", "['a']", "{'a': 1}")},
    **{f"{value} for a struct": spec(f"securityContext: {value}") for value in ("'a'", "[1]", "{}", "{'fsGroup': 1}")},
    **{
        f"{value} for a quantity": container(
            f"resources: Object.spec.containers.resources{{limits: {{'cpu': {value}}}}}"
        )
        for value in ("'x'", "2", "'1500m'", "['a']")
    },
    "an empty atomic list": spec("tolerations: []"),
    "an atomic map": spec("nodeSelector: {'a': 'b'}"),
    "an atomic struct": container(
        "env: [Object.spec.containers.env{name: 'E', valueFrom: Object.spec.containers.env.valueFrom{"
        "fieldRef: {'fieldPath': 'metadata.name'}}}]"
    ),
    "an item with no key": container("env: [Object.spec.containers.env{value: 'a'}, Object.spec.containers.env{}]"),
    "a port's protocol has a default": container(
        "ports: [Object.spec.containers.ports{containerPort: 1},"
        " Object.spec.containers.ports{containerPort: 1, protocol: 'TCP'}]"
    ),
    "an item twice in a set": metadata("finalizers: ['a/b', 'a/b']"),
    "two wrong type names": spec("containers: [Object.spec.a{name: 'b'}, Object.spec.a{name: 'c'}]"),
    **{f"the order of {names}": env(names) for names in ("X", "XB", "BX", "CXA", "DXBY", "XDYCZ", "AXD")},
    "another kind": apply("Object{kind: 'Secret'}"),
    "another name": metadata("name: 'other'"),
    "another namespace": metadata("namespace: 'other'"),
    "what the server owns": metadata("uid: 'u', generation: 5"),
    "a status": apply("Object{status: Object.status{phase: 'Running'}}"),
    "a priority class alone": spec("priorityClassName: 'high'"),
    "a priority class that is not there": spec("priorityClassName: 'none'"),
    "a priority class with its value removed": patch(
        op("add", "/spec/priorityClassName", "'high'"), op("remove", "/spec/priority")
    ),
    "another preemption policy": spec("preemptionPolicy: 'Never'"),
    "the default tolerations come back": add("/spec/tolerations", "[{'key': 'a'}]"),
    "an initializer in a list": add("/spec/tolerations", "[Object.spec.tolerations{key: 'a'}]"),
    "an initializer in a map": add("/spec/securityContext", "{'seccompProfile': Object.a{type: 'RuntimeDefault'}}"),
    "an initializer of any name": add("/spec/tolerations/-", "Object.any{key: 'a'}"),
    **{
        f"{fields} in an initializer": add("/spec/containers/-", NEW_CONTAINER(fields))
        for fields in (
            "env: [{'name': 'a'}]",
            "env: [Object.spec.containers.env{name: 'a'}]",
            "env: [Object.spec.env{name: 'a'}]",
            "env: object.spec.containers[0].env.filter(e, e.name != 'A')",
            "args: null",
            "args: 'a b'.split(' ')",
            "args: 'a b'.split(' ') + ['c']",
            "args: 'a b'.split(' ').map(a, a)",
            "args: []",
            "workingDir: b'a'",
            "workingDir: duration('1s')",
            "workingDir: quantity('1')",
        )
    },
    **{
        f"{value} as JSON": add("/metadata/annotations", f"{{'a': {value}}}")
        for value in (
            *("b'a'", "duration('90s')", "timestamp('2020-01-01T00:00:00.5Z')", "quantity('1')", "optional.of('a')"),
            *("optional.none()", "9007199254740993", "1", "null", "double('NaN')", "int", "JSONPatch{}"),
        )
    },
    "a key that is no string": add("/metadata/annotations", "{1: 'a'}"),
    **{
        f"{value} at {path}": add(path, value)
        for path, value in (
            *(("/spec/activeDeadlineSeconds", each) for each in ("'a'", "1.5", "2.0")),
            *(("/spec/volumes", each) for each in ("{'a': 1}", "[1]")),
            *((ARGS, each) for each in ("'a'", "[1]", "null")),
            ("/spec/priority", "3000000000"),
            ("/spec/containers/0/resources/limits/cpu", "'x'"),
            ("/spec/containers/0/resources/limits", "'x'"),
            ("/spec/containers/0/livenessProbe", "{'tcpSocket': {'port': true}}"),
            ("/spec/containers/0/Image", "'x'"),
            ("/metadata/labels", "[1]"),
        )
    },
    "several unknown fields": patch(*(op("add", path, "1") for path in ("/spec/z", "/spec/containers/0/y", "/b"))),
    **{
        f"{name} at {index}": patch(op(name, f"{ARGS}/{index}", "'y'"), MARK)
        for name in ("add", "remove", "replace", "test")
        for index in ("-", "-1", "-3", "+1", "2", "3", "a")
    },
    **{
        f"{name} at {path or 'the root'}": patch(op(name, path, "'1'"), MARK)
        for name in ("add", "remove", "replace", "test")
        for path in ("/spec/hostname", "/spec/os/name", "spec", "x/metadata/labels/a", "/metadata/name/a")
    },
    **{
        f"{name} from {source} to {path}": patch(op(name, path, source=source))
        for name in ("move", "copy")
        for source, path in (
            (None, "/spec/hostname"),
            ("/spec/subdomain", "/spec/hostname"),
            ("/spec/os/name", "/spec/hostname"),
            (f"{ARGS}/0", f"{ARGS}/-"),
            (f"{ARGS}/5", f"{ARGS}/0"),
            (f"{ARGS}/0", f"{ARGS}/5"),
            ("/metadata/labels", "/spec/os/labels"),
        )
    },
    "a copy is its own": patch(
        MARK, op("copy", "/metadata/annotations", source="/metadata/labels"), op("remove", "/metadata/labels/a")
    ),
    "a test with no value of what is absent": patch(op("test", "/spec/hostname"), MARK),
    "a test for null of what is absent": patch(op("test", "/spec/hostname", "null"), MARK),
    "a test of a list": patch(op("test", ARGS, "['x', 'y']"), MARK),
    "a test that takes 0 for false": patch(op("test", "/spec/automountServiceAccountToken", "0"), MARK),
    "no operation": patch("JSONPatch{}"),
    "a control character in a path": add("/spec/\\x01", "1"),
    "the kind removed": patch(op("remove", "/kind"), MARK),
    "the metadata removed": patch(op("remove", "/metadata")),
    "what a mutation sees": metadata(
        "annotations: {'a': '%s %s %s %s'.format([dyn(object.metadata).map(k, k).size(), request.name,"
        " dyn(request.resource), has(dyn(namespaceObject).metadata.managedFields)]),"
        " 'b': string(authorizer.path('/a').check('get').allowed())}"
    ),
    "too costly": label("a", f"string({'object.spec.containers[0].env.all(e, ' * 10}true{')' * 10})"),
}
ON_A_WIDGET = {
    "a list in a map in an open struct": spec("any: {'l': [2]}"),
    "an open struct": spec("any: Object.spec.any{l: [2], m: {'a': 1}, z: 2.0}"),
    "null in an open struct": spec("any: Object.spec.any{z: null}"),
    "an open struct of the object's": spec("any: object.spec.any"),
    "a fraction for an integer": spec("size: 1.5"),
    "an atomic map": spec("whole: {'a': 'b'}"),
    "an atomic list in a map": spec("lists: Object.spec.lists{a: ['2']}"),
    "a set": spec("tags: ['c', 'a']"),
    "a key with a default": spec("ports: [Object.spec.ports{port: 1, note: 'a'}, Object.spec.ports{port: 2}]"),
    "a string for an integer": add("/spec/size", "'a'"),
    "null for an integer": add("/spec/size", "null"),
    "null for a default": add("/spec/colour", "null"),
    "null where it may be": add("/spec/maybe", "null"),
    "unknown metadata": add("/metadata/unknown", "1"),
    "labels of the wrong type": add("/metadata/labels", "{'a': 1}"),
    "another kind": add("/kind", "'Other'"),
    "large numbers": add("/spec/any/x", "Object.x{a: 9007199254740993, b: 1e30, c: 2.0}"),
}


def dispatching():
    """Each is named for its request's object, and its policies match that name."""
    count = metadata("labels: {'n': object.metadata.?labels.n.orValue('') + 'x'}")
    sidecar = spec("containers: [Object.spec.containers{name: 'b', image: 'b'}]")
    has_mark = {"unmarked": "!has(object.metadata.labels) || object.metadata.labels.missing == 'a'"}
    selects_mark = {"objectSelector": {"matchLabels": {"mark": "1"}}}
    settings = {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}
    by_label = {"paramRef": {"selector": {"matchLabels": {"settings": "yes"}}, "parameterNotFoundAction": "Allow"}}
    twice = {"name": "app", "image": "a:1", "env": [{"name": "A"}, {"name": "A"}]}
    in_v2 = {"rules": [rule("widgets", "example.com", "v2", "CREATE", resourceNames=["other-version"])]}
    scale = manifest("autoscaling/v1", "Scale", "scaled", spec={"replicas": 9})
    running = pod("status") | {"status": {"phase": "Running"}}
    autoscaler = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}, "maxReplicas": 2}
    pinned = {"rules": [rule("horizontalpodautoscalers", "autoscaling", "v2", "CREATE")]}
    nothing = {"patchType": "JSONPatch", "jsonPatch": {"expression": "false ? [JSONPatch{}] : []"}}
    failed_test = patch("JSONPatch{op: 'test', path: '/kind', value: 'Pod'}")
    template = {"metadata": {"labels": {"a": "b"}}, "spec": pod("a")["spec"] | {"restartPolicy": "Never"}}
    return {
        "job-labels": (
            [*mutating("job-labels", failed_test), *bound("job-labels", shows("object.metadata.labels.size()"))],
            request(manifest("batch/v1", "Job", "job-labels", spec={"template": template})),
        ),
        "job-unpatched": (
            [*mutating("job-unpatched", nothing), *bound("job-unpatched", shows("object.metadata.labels.size()"))],
            request(manifest("batch/v1", "Job", "job-unpatched", spec={"template": template})),
        ),
        "if-needed": (mutating("if-needed", count, reinvocationPolicy="IfNeeded"), request(config_map("if-needed"))),
        "second-conditions": (
            mutating("second-conditions", count, conditions=has_mark),
            request(config_map("second-conditions")),
        ),
        "selected-too-late": (
            [
                *mutating("selected-too-late", label("mark")),
                *mutating(
                    "late",
                    count,
                    match=selects_mark,
                    reinvocationPolicy="IfNeeded",
                    rules=[rule(resourceNames=["selected-too-late"])],
                ),
            ],
            request(config_map("selected-too-late")),
        ),
        "ignored-decoding": (
            mutating("ignored-decoding", add("/a", "1"), failurePolicy="Ignore"),
            request(config_map("ignored-decoding")),
        ),
        "ignored-condition": (
            mutating("ignored-condition", count, conditions={"a": "object.data.a == 'a'"}, failurePolicy="Ignore"),
            request(config_map("ignored-condition")),
        ),
        "limited": (mutating("limited", sidecar), request(pod("limited", "limited"))),
        "selected-parameter": (
            mutating("selected-parameter", label("a", "params.data.team"), binding_fields=by_label, **settings),
            request(config_map("selected-parameter", "shop")),
        ),
        "unserved-parameter": (
            mutating("unserved-parameter", count, paramKind={"apiVersion": "example.org/v1", "kind": "None"}),
            request(config_map("unserved-parameter")),
        ),
        "duplicates": (mutating("duplicates", count), request(pod("duplicates") | {"spec": {"containers": [twice]}})),
        "unknown-then-merged": (
            mutating("unknown-then-merged", add("/spec/new", "1"), count),
            request(a_widget("unknown-then-merged")),
        ),
        "unknown-is-validated": (
            [
                *mutating("unknown-is-validated", add("/spec/new", "1")),
                *bound("unknown-is-validated", shows("object.spec.new")),
            ],
            request(a_widget("unknown-is-validated")),
        ),
        "other-version": (
            mutating("other-version", label("a", "request.kind.version"), **in_v2),
            request(a_widget("other-version")),
        ),
        "unknown-in-other-version": (
            mutating(
                "unknown-in-other-version",
                count,
                add("/spec/new", "1"),
                reinvocationPolicy="IfNeeded",
                rules=[rule("widgets", "example.com", "v2", "CREATE", resourceNames=["unknown-in-other-version"])],
            ),
            request(a_widget("unknown-in-other-version")),
        ),
        "pinned": (
            mutating("pinned", count, **pinned),
            request(manifest("autoscaling/v1", "HorizontalPodAutoscaler", "pinned", spec=autoscaler)),
        ),
        "scaled": (mutating("scaled", spec("replicas: 3")), request(scale, deployment("scaled"))),
        "scale-patched": (
            mutating("scale-patched", add("/spec/replicas", "3")),
            request(scale | {"metadata": {"name": "scale-patched"}}, deployment("scale-patched")),
        ),
        **{
            name: (mutating(name, mutation, apply("Object{}")), request(body | {"metadata": {"name": name}}, **fields))
            for name, mutation, body, fields in (
                ("evicted", add("/a", "1"), {"apiVersion": "policy/v1", "kind": "Eviction"}, {}),
                ("eviction", apply("Object{}"), {"apiVersion": "policy/v1", "kind": "Eviction"}, {}),
                ("bound", apply("Object{}"), {"apiVersion": "v1", "kind": "Binding", "target": {"name": "a"}}, {}),
                (
                    "exec",
                    add("/tty", "true"),
                    {"apiVersion": "v1", "kind": "PodExecOptions", "command": ["a"], "stdout": True},
                    {},
                ),
                (
                    "token",
                    apply("Object{}"),
                    {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}},
                    {},
                ),
            )
        },
        "status": (
            mutating("status", apply("Object{status: Object.status{message: 'a'}, spec: Object.spec{hostname: 'a'}}")),
            request(running, pod("status"), subresource="status"),
        ),
        **{
            (name := f"wrong-{part}-through-{subresource or 'itself'}"): (
                mutating(name, add(f"/{part}", "{'count': 'a'}")),
                request(gauge := manifest("example.com/v1", "Gauge", name, spec={}), gauge, subresource=subresource),
            )
            for part in ("spec", "status")
            for subresource in ("", "status")
        },
        "deleted": (mutating("deleted", label("a", "object.metadata.name")), request(None, config_map("deleted"))),
        "deletion-conditions": (
            mutating("deletion-conditions", count, conditions={"a": "object.metadata.name == 'a'"}),
            request(None, config_map("deletion-conditions")),
        ),
        "renamed": (mutating("renamed", metadata("name: 'a'")), request(config_map("renamed"), config_map("renamed"))),
        "generation": (
            mutating("generation", spec("replicas: 3")),
            request(deployment("generation"), deployment("generation")),
        ),
        "a-namespace": (
            mutating("a-namespace", label("a", "string(namespaceObject == null)")),
            request(namespace("a-namespace")),
        ),
        "generated": (
            mutating("generated", label("a", "string(has(request.name))"), rules=[rule("secrets")]),
            request(
                {"apiVersion": "v1", "kind": "Secret", "metadata": {"generateName": "a-"}, "stringData": {"a": "b"}}
            ),
        ),
    }


def all_cases():
    cases = {f"dispatch: {name}": case for name, case in dispatching().items()}
    for kind, build, table in (("pod", a_pod, ON_A_POD), ("widget", a_widget, ON_A_WIDGET)):
        for index, (title, mutation) in enumerate(table.items()):
            cases[f"{kind}: {title}"] = mutating(f"{kind}-{index}", mutation), request(build(f"{kind}-{index}"))
    return cases


CASES = all_cases()
POLICIES = [policy for policies, _ in CASES.values() for policy in policies]
UNMUTATED = admission([], CLUSTER)


def summary(name, outcome):
    """A decision or a server's answer: its refusal, or what it changes in the object that no policy would touch."""
    if outcome.verdict != "allow":
        return re.sub(r"\b(pod|widget)-[0-9]+", "NAME", f"{outcome.reason}: {comparable_text(outcome.message)}")
    plain = UNMUTATED.decide(CASES[name][1])
    if plain.object and plain.object["kind"] in ("Eviction", "Binding", "PodExecOptions", "TokenRequest"):
        return "allowed"  # The reply does not hold these.
    return dict(_changes(plain.object, outcome.object and without_server_choices(outcome.object, plain), ""))


def _changes(before, after, path):
    if isinstance(before, dict) and isinstance(after, dict):
        for key in sorted(before | after):
            yield from _changes(before.get(key, "(absent)"), after.get(key, "(absent)"), f"{path}/{key}")
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from _changes(*pair, f"{path}/{index}")
    elif before != after:
        yield path, after


def ask(server, policies=POLICIES):
    answers = ask_server(server, documents(policies), documents(CLUSTER), [each for _, each in CASES.values()])
    return {name: summary(name, answer) for name, answer in zip(CASES, answers, strict=True)}


if __name__ == "__main__":
    with control_plane(DEFAULT) as running:
        lines = [f"{json.dumps(name)}: {json.dumps(answer, sort_keys=True)}" for name, answer in ask(running).items()]
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
