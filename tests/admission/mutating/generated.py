"""Random mutating policies, each with a request that it matches."""

import json
import random

from tests.admission.mutating.cases import CLUSTER, UNMUTATED, a_pod, a_widget
from tests.admission.mutating.policies import apply, mutating, patch
from tests.support.admission import config_map, deployment, manifest, request

WORDS = ("a", "b", "app", "A", "C")
BY_NAME = {"image": ("a:1", "a"), "mountPath": ("/a", "/b"), "protocol": ("TCP", "UDP"), "finalizers": ("a/b", "c/d")}
# These reach for other objects, or are the server's to choose.
LEFT_ALONE = {"managedFields", "ownerReferences", "status", "apiVersion", "kind", "namespace", "uid", "resourceVersion"}
LEFT_ALONE |= {"priorityClassName", "runtimeClassName", "serviceAccountName", "serviceAccount", "creationTimestamp"}
LEFT_ALONE |= {"generation"}
COMMON = {
    "spec",
    "template",
    "metadata",
    "labels",
    "containers",
    "initContainers",
    "env",
    "ports",
    "resources",
    "limits",
}
# Fails with the object in its text, which shows what a mutation left even if the server would find that invalid.
REVEAL = apply(
    "Object{a: {'': 1}['%s'.format([[object.?spec.orValue(''), object.?data.orValue(''),"
    " dyn(object.metadata.?labels.orValue(''))]])]}"
)


def a_service(name):
    ports = [{"name": "a", "port": 1}, {"name": "b", "port": 2, "protocol": "UDP"}]
    return manifest("v1", "Service", name, spec={"selector": {"a": "b"}, "ports": ports})


KINDS = (a_pod, a_pod, deployment, a_service, a_widget, a_widget, lambda name: config_map(name, a="1", b="2"))


def generate(seed, count):
    """The policies, the cluster, and the requests by name."""
    choose, policies, requests = random.Random(seed), [], {}
    for name in (f"case-{index}" for index in range(count)):
        writer = Writer(choose, name)
        requests[name] = writer.request
        mutations = [writer.mutation() for _ in range(choose.randint(1, 3))]
        options = {"reinvocationPolicy": choose.choice(("Never", "IfNeeded"))}
        if choose.random() < 0.3:
            options["failurePolicy"] = "Ignore"
        elif choose.random() < 0.5:
            mutations.append(REVEAL)
        policies += mutating(name, *mutations, **options)
    return policies, CLUSTER, requests


class Writer:
    """Makes a request, and then mutations that are mostly right for its object."""

    def __init__(self, choose, name):
        obj = choose.choice(KINDS)(name)
        self.choose = choose
        self.request = request(obj, obj if obj["kind"] != "Pod" and choose.random() < 0.2 else None)
        self.schema = UNMUTATED.cluster.catalog.find(obj["apiVersion"], obj["kind"]).schema
        self.places = list(self._places(UNMUTATED.decide(self.request).object, self.schema, ""))

    def _places(self, value, schema, path):
        yield path, value, schema
        children = value.items() if type(value) is dict else enumerate(value) if type(value) is list else ()
        for step, item in children:
            below = schema.items if type(step) is int else schema.properties.get(step, schema.values)
            if below and step not in LEFT_ALONE and (path, step) != ("/metadata", "name"):
                yield from self._places(item, below, f"{path}/{str(step).replace('/', '~1')}")

    def mutation(self):
        if self.choose.random() < 0.5:
            return apply(self.struct(self.schema, "Object", depth=7))
        return patch(*(self.operation() for _ in range(self.choose.randint(1, 3))))

    def operation(self):
        choose = self.choose
        op = choose.choice(("add", "add", "add", "replace", "remove", "test", "copy", "move"))
        path, value, schema = choose.choice([each for each in self.places if each[0].count("/") > 1])
        if op != "remove" and choose.random() < 0.6 and type(value) in (list, dict):
            step = choose.choice(("-", 0, 1, -1)) if type(value) is list else self.field(schema, path)
            path, value = f"{path}/{step}", None
            schema = schema.items or schema.properties.get(step, schema.values) or schema
        fields = f"op: '{op}', path: '{path}'"
        if op in ("copy", "move"):
            alike = [each for each, _, other in self.places[1:] if other.raw == schema.raw and each.count("/") > 1]
            return f"JSONPatch{{{fields}, from: '{choose.choice(alike or [path])}'}}"
        if op == "test" and type(value) in (str, int, bool):
            return f"JSONPatch{{{fields}, value: {json.dumps(value)}}}"
        # The server fails on an initializer in a list or a map, so they are used only for the value itself.
        name = "Object.x" if schema.properties and choose.random() < 0.5 else None
        return f"JSONPatch{{{fields}, value: {self.value(schema, name, 3)}}}"

    def field(self, schema, place):
        names = [
            name for name in schema.properties if name not in LEFT_ALONE and not schema.properties[name].closed_gate
        ]
        if place.endswith("metadata"):
            names = ["labels", "annotations", "finalizers"]
        common = [name for name in names if name in COMMON]
        return self.choose.choice(common if common and self.choose.random() < 0.7 else names or WORDS)

    def struct(self, schema, name, depth, keys=()):
        fields = dict.fromkeys(
            [*keys, *(self.field(schema, name or schema.field) for _ in range(self.choose.randint(1, 2)))]
        )
        values = {
            field: self.value(schema.properties[field], name and f"{name}.{field}", depth - 1)
            for field in fields
            if field in schema.properties and field != "namespace" and (depth > 0 or field in keys)
        }
        if name:
            return f"{name}{{{', '.join(f'{field}: {value}' for field, value in values.items())}}}"
        return f"{{{', '.join(f'{field!r}: dyn({value})' for field, value in values.items())}}}"

    def value(self, schema, name, depth, keys=()):
        choose = self.choose
        if choose.random() < 0.01:
            return choose.choice(("dyn(1)", "dyn('a')", "dyn(true)"))
        if schema.properties:
            return self.struct(schema, name, depth, keys)
        if schema.items:
            items = [self.value(schema.items, name, depth, schema.list_keys) for _ in range(choose.randint(0, 3))]
            return f"[{', '.join(f'dyn({item})' for item in items)}]"
        if schema.values:
            words = ("cpu", "memory") if schema.values.is_quantity else WORDS
            entries = {
                choose.choice(words): self.value(schema.values, name, depth) for _ in range(choose.randint(0, 2))
            }
            return f"{{{', '.join(f'{key!r}: dyn({value})' for key, value in entries.items())}}}"
        if schema.is_quantity:
            return choose.choice(("'500m'", "1", "'0.5'", "'1Gi'"))
        choices = {"boolean": (True, False), "integer": (0, 1, 2, 80), "string": schema.enum or WORDS}.get(schema.type)
        return json.dumps(choose.choice(BY_NAME.get(schema.field) or choices or (1, "a")))
