"""Objects that the server could not read are unusable input, and what it would drop gets a warning."""

import contextlib
import copy
import random

import pytest

from tests.kube.objects import deployment, document, kind, pod, preparer, widget
from tests.kube.sample_requests import kind_samples, life_cycle, read_samples, special_requests
from vapc.diagnostics import InputError
from vapc.kube.catalog import Catalog
from vapc.kube.conversion import UnknownConversionError, convert
from vapc.kube.prepare import Preparer
from vapc.releases import DEFAULT, OLDEST
from vapc.source import Document

WRONG = {
    "a quoted number": (deployment("replicas: '3'"), 'spec.replicas must be a whole number, not "3"'),
    "a boolean for a number": (deployment("replicas: true"), "spec.replicas must be a whole number, not true"),
    "a fraction": (deployment("replicas: 1.5"), "spec.replicas must be a whole number, not 1.5"),
    "too large": (
        deployment("replicas: 3000000000"),
        "spec.replicas must be a whole number that fits 32 bits, not 3000000000",
    ),
    "a number for a label": (
        pod(metadata="name: a, labels: {example.com/v: 1}"),
        'metadata.labels["example.com/v"] must be a string, not 1',
    ),
    "a mapping for a list": (pod(container="env: {a: b}"), "spec.containers[0].env must be a list, not a mapping"),
    "a quantity": (pod("overhead: {cpu: 1GB}"), 'spec.overhead.cpu must be a quantity such as 500m or 1Gi, not "1GB"'),
    "base64": (kind("v1", "Secret", "data: {a: hunter2}"), "data.a must be base64"),
    "a time": (
        kind("v1", "Event", "lastTimestamp: '2020-02-30T00:00:00Z'"),
        'lastTimestamp must be a time such as 2025-01-31T12:00:00Z, not "2020-02-30T00:00:00Z"',
    ),
    "in a custom resource": (widget("spec: {size: big}"), 'spec.size must be a whole number, not "big"'),
    "metadata with no CRD": ("{apiVersion: a.b/v1, kind: C, metadata: []}", "metadata must be a mapping, not a list"),
    "no kind": ("{apiVersion: v1}", "an object needs an apiVersion and a kind"),
}


@pytest.mark.parametrize(("text", "message"), WRONG.values(), ids=WRONG.keys())
def test_a_wrong_value_is_an_error(text, message):
    with pytest.raises(InputError) as refusal:
        preparer().prepare(document(text))
    assert [each.message for each in refusal.value.diagnostics] == [message]


def test_every_error_has_its_position_and_a_hint():
    text = "apiVersion: v1\nkind: ConfigMap\nimmutable: 'true'\ndata:\n  port: 80\n"
    with pytest.raises(InputError) as refusal:
        preparer().prepare(document(text))
    assert [(str(each.position), each.hint) for each in refusal.value.diagnostics] == [
        ("object.yaml:3:12", "write it without quotes"),
        ("object.yaml:5:9", "put the value in quotes"),
    ]


def test_a_secret_is_never_quoted_in_an_error():
    with pytest.raises(InputError) as refusal:
        preparer().prepare(document(kind("v1", "Secret", "stringData: {pin: 918273}")))
    assert refusal.value.diagnostics[0].message == "stringData.pin must be a string"


WARNED = {
    "a misspelt field": (pod(container="securityContext: {priviliged: true}"), "unknown-field", '"privileged"'),
    "a pruned field": (widget("spec: {sise: 1}"), "unknown-field", '"size"'),
    "a gated field": (pod("hostnameOverride: a"), "gated-field", "HostnameOverride"),
    "a class that is not at hand": (pod("priorityClassName: high"), "unknown-class", "--cluster"),
}


@pytest.mark.parametrize(("text", "code", "part"), WARNED.values(), ids=WARNED.keys())
def test_what_is_lost_is_reported(text, code, part):
    (warning,) = preparer().prepare(document(text)).diagnostics
    assert warning.code == code
    assert part in f"{warning.message} {warning.hint}"


ROUNDS = 6
JUNK = (None, "", "x", "{", "[{}]", "1e999999999", "\ud800", -1, 2**62, 0.5, True, [], [None], [{}], {}, {"a": None})


def damaged(value, chance):
    """A copy with one part removed or replaced."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.2:
        return chance.choice(JUNK)
    result = copy.copy(value)
    key = chance.choice(range(len(value)) if isinstance(value, list) else sorted(value))
    if key in ("apiVersion", "kind") or chance.random() < 0.85:
        result[key] = damaged(value[key], chance)
    else:
        del result[key]
    return result


def decide(case, steps):
    new, old, target = (Document.of(case[side]) if side in case else None for side in ("object", "oldObject", "of"))
    resource = steps.catalog.find(target.value["apiVersion"], target.value["kind"])
    prepared = steps.prepare(new, old, resource=resource, subresource=case.get("subresource", ""))
    for obj in filter(None, prepared[:2]):
        for other in steps.catalog.equivalents(resource) if obj["kind"] == resource.kind else ():
            with contextlib.suppress(UnknownConversionError):
                convert(obj, other.api_version, steps.catalog)


@pytest.mark.parametrize("release", [OLDEST, DEFAULT], ids=str)
def test_no_object_causes_a_traceback_or_is_changed(release):
    catalog, chance = preparer(release).catalog, random.Random(release.minor)
    requests = [
        *special_requests(release),
        *(each for sample in kind_samples(catalog) for each in life_cycle(sample, catalog)),
    ]
    for _, request in requests:
        whole = request | {"of": request.get("target") or request.get("oldObject") or request["object"]}
        sides = sorted(whole.keys() & {"object", "oldObject"})
        for case in [whole, *(whole | {side: damaged(whole[side], chance)} for side in sides * ROUNDS)]:
            before = repr(case)
            with contextlib.suppress(InputError) if case is not whole else contextlib.nullcontext():
                decide(case, preparer(release, with_cluster=True))
            assert repr(case) == before


def test_no_cluster_causes_a_traceback():
    cluster, chance = read_samples("cluster"), random.Random(1)
    texts = [
        pod("runtimeClassName: sandbox", metadata="namespace: limited"),
        widget("spec: {parts: [null], rows: [{}]}"),
    ]
    objects = [document(text).value for text in texts]
    for index in [*range(len(cluster))] * ROUNDS + [-1] * 50 * ROUNDS:
        documents = [Document.of(damaged(each, chance) if each is cluster[index] else each) for each in cluster]
        with contextlib.suppress(InputError):
            steps = Preparer(Catalog(DEFAULT, documents), documents)
            for obj in objects:
                if steps.catalog.find(obj["apiVersion"], obj["kind"]):
                    decide({"object": obj, "oldObject": obj | {"status": {"size": 1}}, "of": obj}, steps)
