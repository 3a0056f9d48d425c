"""Hypothesis strategies for Mutations and the objects that they meet. Few words are used, so that rules collide."""

import json

from hypothesis import strategies as st

from tests.lowering.mutation.meaning import EACH
from tests.support.admission import crd, manifest, namespace

WORDS = st.sampled_from(["a", "b", "a", "b", "a-b", "a-a-b", "b/a'\\"])
FLAGS = st.booleans()
PREFIXES = st.sampled_from([{"a": "b"}, {"a": "a-"}, {"": "b-"}, {"a-": ""}, {"a": "c", "a-": "d-"}, {"b": "a"}])


def some_of(**fields):
    return st.fixed_dictionaries({}, optional=fields)


def named(names, **fields):
    items = st.fixed_dictionaries({"name": st.sampled_from(names)}, optional=fields)
    return st.lists(items, max_size=3, unique_by=lambda item: item["name"])


def containers(names):
    context = some_of(runAsNonRoot=FLAGS, capabilities=some_of(drop=st.lists(WORDS, max_size=2)))
    drawn = named(names, env=VARIABLES, args=st.lists(WORDS, max_size=3), securityContext=context, image=WORDS)
    return drawn.map(lambda items: [{"image": "a:1"} | item for item in items])


LABELS = some_of(**{"a": WORDS, "b.c/d": WORDS})
VARIABLES = named("ab", value=WORDS)
TOLERATION = st.fixed_dictionaries({"key": WORDS}, optional={"value": WORDS})
PORT = st.fixed_dictionaries({"port": st.integers(1, 2)}, optional={"note": WORDS, "protocol": st.just("UDP")})
ANYTHING = st.sampled_from([1, True, "a", ["a", "b"], {"x": "a"}, {"x": ["a"], "y": "a/b"}])
PODS = st.fixed_dictionaries(
    {
        "metadata": some_of(labels=LABELS),
        "spec": st.fixed_dictionaries(
            {"containers": containers("ab").filter(bool)},
            optional={
                "initContainers": containers("ij"),
                "tolerations": st.lists(TOLERATION, max_size=2),
                "nodeSelector": LABELS,
                "hostname": WORDS,
            },
        ),
    }
)
WIDGETS = some_of(
    colour=WORDS | st.none(),
    inner=st.none() | some_of(flag=FLAGS),
    ports=st.lists(PORT, max_size=2, unique_by=lambda port: port["port"]),
    pools=some_of(a=some_of(tags=st.lists(WORDS, max_size=2)), b=some_of(note=WORDS)),
    extra=ANYTHING,
)

_TEXT, _NULLABLE = {"type": "string"}, {"nullable": True}
_PORT = {"port": {"type": "integer"}, "protocol": _TEXT | {"default": "TCP"}, "note": _TEXT}
_POOL = {"type": "object", "properties": {"note": _TEXT, "tags": {"type": "array", "items": _TEXT}}}
_WIDGET_SPEC = {
    "colour": _TEXT | _NULLABLE,
    "inner": {"type": "object", "properties": {"flag": {"type": "boolean"}}} | _NULLABLE,
    "ports": {
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["port", "protocol"],
        "items": {"type": "object", "required": ["port"], "properties": _PORT},
    },
    "pools": {"type": "object", "additionalProperties": _POOL},
    "extra": {"x-kubernetes-preserve-unknown-fields": True},
}
_SCHEMA = {"type": "object", "properties": {"spec": {"type": "object", "properties": _WIDGET_SPEC}}}
NAMESPACE = namespace("default", team="a")
CLUSTER = [NAMESPACE, crd("Widget", "widgets", schema={"openAPIV3Schema": _SCHEMA})]

# Each path with the values that it takes, and for a list the items that can be added.
_OF_ANY_KIND = {("metadata", "labels", "a"): (WORDS, None), ("metadata", "labels", "b.c/d"): (WORDS, None)}
_DROP = ("container", "securityContext", "capabilities", "drop")
FIELDS = {
    "AnyPod": _OF_ANY_KIND
    | {
        ("pod", "metadata", "labels", "a"): (WORDS, None),
        ("pod", "spec", "hostname"): (WORDS, None),
        ("pod", "spec", "nodeSelector"): (LABELS.filter(bool), None),
        ("pod", "spec", "nodeSelector", "a"): (WORDS, None),
        ("pod", "spec", "nodeSelector", EACH): (WORDS, None),
        ("pod", "spec", "tolerations"): (None, TOLERATION),
        ("pod", "spec", "tolerations", EACH): (None, None),
        ("pod", "spec", "tolerations", EACH, "value"): (WORDS, None),
        ("pod", "spec", "initContainers"): (None, st.just({"name": "i", "image": "a"})),
        ("container", "workingDir"): (WORDS, None),
        ("container", "securityContext", "runAsNonRoot"): (FLAGS, None),
        _DROP: (st.lists(WORDS, min_size=1, max_size=2), WORDS),
        (*_DROP, EACH): (WORDS, None),
        ("container", "args", EACH): (WORDS, None),
        ("container", "env"): (None, VARIABLES.filter(bool).map(lambda items: items[0])),
        ("container", "env", EACH): (None, None),
        ("container", "env", EACH, "value"): (WORDS, None),
    },
    "Widget": _OF_ANY_KIND
    | {
        ("spec", "colour"): (WORDS, None),
        ("spec", "inner", "flag"): (FLAGS, None),
        ("spec", "ports"): (None, PORT),
        ("spec", "ports", EACH): (None, None),
        ("spec", "ports", EACH, "note"): (WORDS, None),
        ("spec", "pools", EACH): (some_of(note=WORDS), None),
        ("spec", "pools", "a/~", "note"): (WORDS, None),
        ("spec", "pools", EACH, "note"): (WORDS, None),
        ("spec", "pools", EACH, "tags"): (None, WORDS),
        ("spec", "pools", EACH, "tags", EACH): (WORDS, None),
        ("spec", "extra"): (ANYTHING, None),
        ("spec", "extra", "x"): (ANYTHING, WORDS),
    },
}
_ONLY_READ = [("namespaceObject", "metadata", "labels", name) for name in ("team", "none")]


def _loops(path):
    return {path[:length] for length in range(1, len(path) + 1) if path[length - 1] in (EACH, "container")}


@st.composite
def _rules(draw, kinds):
    fields = FIELDS[kinds]
    field = draw(st.sampled_from(list(fields)))
    values, items = fields[field]
    texts = [*(path for path in fields if fields[path][0] is WORDS), *_ONLY_READ]
    paired = [path for path in texts if _loops(path) <= _loops(field)]
    actions = [st.just({"remove": True})]
    if items is not None:
        actions.append(st.fixed_dictionaries({"add": items}))
    if values is WORDS or values is ANYTHING:
        sources = st.sampled_from([path for path in paired if path != field])
        values |= st.fixed_dictionaries({"$field": sources}, optional={"default": WORDS})
        actions.append(st.fixed_dictionaries({"replacePrefix": PREFIXES}))
    if values is not None:
        actions += [st.fixed_dictionaries({name: values}) for name in ("set", "default")[: 1 + (field[-1] is not EACH)]]
    operators = st.sampled_from(
        [{"required": True}, {"forbidden": True}, {"equals": "a"}, {"noneOf": ["a"]}, {"like": "a*"}]
    )
    conditions = st.builds(lambda path, operator: {"field": path} | operator, st.sampled_from(paired), operators)
    lists = [path for path in texts if len(_loops(path)) == 1 and path[0] != "container"]
    conditions |= st.builds(lambda path: {"field": path, "equals": "a", "some": True}, st.sampled_from(lists))
    limits = st.just({}) | some_of(**dict.fromkeys(("when", "unless"), st.lists(conditions, min_size=1, max_size=2)))
    return {"field": field} | draw(st.one_of(actions)) | draw(limits)


def _workload(kind, pod, labels):
    if kind == "Pod":
        return manifest("v1", "Pod", "a", **pod)
    if kind == "Deployment":
        pod = pod | {"metadata": {"labels": pod["metadata"].get("labels", {}) | {"app": "a"}}}
        return manifest(
            "apps/v1", kind, "a", None, labels, spec={"selector": {"matchLabels": {"app": "a"}}, "template": pod}
        )
    job = {"spec": {"template": pod | {"spec": pod["spec"] | {"restartPolicy": "Never"}}}}
    return manifest("batch/v1", kind, "a", None, labels, spec={"schedule": "@daily", "jobTemplate": job})


def _writes(kinds):
    """A new object, and perhaps the old one, which often has the same template."""
    if kinds == "Widget":
        widgets = st.builds(
            lambda spec, labels: manifest("example.com/v1", "Widget", "a", None, labels, spec=spec), WIDGETS, LABELS
        )
        return st.tuples(widgets, st.none() | widgets)

    def pair(kind, pod, labels, before):
        return _workload(kind, pod, labels), None if before is None or kind == "Pod" else _workload(
            kind, before or pod, {}
        )

    return st.builds(
        pair, st.sampled_from(["Deployment", "Pod", "CronJob"]), PODS, LABELS, st.none() | st.just({}) | PODS
    )


@st.composite
def cases(draw):
    """The kinds, the rules, and some writes."""
    kinds = draw(st.sampled_from(list(FIELDS)))
    return (
        kinds,
        draw(st.lists(_rules(kinds), min_size=1, max_size=4)),
        draw(st.lists(_writes(kinds), min_size=4, max_size=4)),
    )


def as_written(part):
    if isinstance(part, tuple):
        steps = ("[*]" if step is EACH else f".{step}" if step.isalnum() else f"[{json.dumps(step)}]" for step in part)
        return "".join(steps).removeprefix(".")
    if isinstance(part, dict):
        return {key: as_written(value) for key, value in part.items()}
    return [as_written(each) for each in part] if isinstance(part, list) else part
