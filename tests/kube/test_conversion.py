import pytest

from tests.kube.objects import ABSENT, at, document, kind, preparer, widget
from tests.kube.sample_requests import kind_samples, patched, read_samples
from vapc.kube.catalog import Catalog
from vapc.kube.conversion import UnknownConversionError, convert
from vapc.releases import DEFAULT, SUPPORTED
from vapc.source import Document

REQUEST = "spec.devices.requests.0"
FLAT = kind("resource.k8s.io/v1beta1", "ResourceClaim", "spec: {devices: {requests: [{name: a, deviceClassName: b}]}}")
CHOICE = kind("resource.k8s.io/v1", "ResourceClaim", "spec: {devices: {requests: [{name: a, firstAvailable: [{}]}]}}")
SLICE = kind("resource.k8s.io/v1", "ResourceSlice", "spec: {devices: [{name: a, capacity: {m: {value: 1}}}]}")
AUTOSCALER = kind("autoscaling/v1", "HorizontalPodAutoscaler", "spec: {targetCPUUtilizationPercentage: 90}")

CONVERTED = {
    "a request gains exactly": (
        FLAT,
        "resource.k8s.io/v1",
        REQUEST,
        {"name": "a", "exactly": {"deviceClassName": "b", "allocationMode": "ExactCount", "count": 1}},
    ),
    "a flat request always has a class": (CHOICE, "resource.k8s.io/v1beta1", f"{REQUEST}.deviceClassName", ""),
    "a device gains basic": (SLICE, "resource.k8s.io/v1beta1", "spec.devices.0.basic.capacity.m.value", "1"),
    "a CPU target is a metric": (AUTOSCALER, "autoscaling/v2", "spec.metrics.0.resource.target.averageUtilization", 90),
    "an event's message is a note": (kind("v1", "Event", "message: hi"), "events.k8s.io/v1", "note", "hi"),
    "a custom resource is not pruned": (widget("spec: {note: a}"), "example.com/v2", "spec.note", "a"),
    "and not defaulted": (widget("spec: {}"), "example.com/v2", "spec.colour", ABSENT),
}


@pytest.mark.parametrize(("text", "api_version", "path", "expected"), CONVERTED.values(), ids=CONVERTED.keys())
def test_converts(text, api_version, path, expected):
    converted = convert(preparer().prepare(document(text)).object, api_version, preparer().catalog)
    assert (converted["apiVersion"], at(converted, path)) == (api_version, expected)


@pytest.mark.parametrize("release", SUPPORTED, ids=str)
def test_a_built_in_kind_comes_back_from_each_of_its_versions(release):
    catalog = preparer(release).catalog
    objects = [preparer(release).prepare(Document.of(sample["object"])).object for sample in kind_samples(catalog)]
    pairs = [
        (obj, other.api_version)
        for obj in objects
        for other in catalog.equivalents(catalog.find(obj["apiVersion"], obj["kind"]))
        if not other.crd
    ]
    assert len(pairs) >= 4
    for obj, api_version in pairs:
        assert convert(convert(obj, api_version, catalog), obj["apiVersion"], catalog) == obj


def test_a_webhook_conversion_is_not_guessed():
    crd = patched(read_samples("cluster")[-1], {"spec": {"conversion": {"strategy": "Webhook"}}})
    with pytest.raises(UnknownConversionError, match="converts through a webhook"):
        convert(document(widget()).value, "example.com/v2", Catalog(DEFAULT, [Document.of(crd)]))


def test_a_version_that_the_release_lacks_is_an_error():
    with pytest.raises(UnknownConversionError, match="not two versions of one kind"):
        convert(document(FLAT).value, "resource.k8s.io/v1alpha2", preparer().catalog)
