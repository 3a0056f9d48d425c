"""The requests in tests/kube/samples/, and those that follow from each kind's sample."""

from pathlib import Path

from vapc.releases import Release
from vapc.source import read_documents

SAMPLES = Path(__file__).parent / "samples"
RECORDED_RELEASES = (Release(1, 35), Release(1, 36))
_OWNER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": "1234"}
_METADATA = {"labels": {"new": "x"}, "annotations": {"new": "x"}, "finalizers": ["example.com/new"]}


def read_samples(name):
    """A file is a list. An entry of only `shared` holds anchors for the others."""
    (document,) = read_documents(SAMPLES / f"{name}.yaml")
    return [entry for entry in document.value if "shared" not in entry]


def recorded_file(release):
    return SAMPLES.parents[1] / "recorded" / "releases" / f"prepared-{release}.jsonl"


def patched(value, patch):
    """A JSON merge patch, except that null is kept."""
    if not (isinstance(value, dict) and isinstance(patch, dict)):
        return patch
    return value | {key: patched(value.get(key), item) for key, item in patch.items()}


def in_release(entry, release):
    """`with` and `without` name a feature gate that must be on, or must not."""
    if ("with" in entry and not release.has(entry["with"])) or ("without" in entry and release.has(entry["without"])):
        return False
    return entry.get("since", 0) <= release.minor <= entry.get("until", release.minor)


def kind_samples(catalog):
    """Each kind's sample in each version that it is written for."""
    for entry in read_samples("kinds"):
        group, _, _ = entry["object"]["apiVersion"].rpartition("/")
        for version in entry.get("versions", [None]):
            obj = entry["object"] | ({"apiVersion": f"{group}/{version}"} if version else {})
            if in_release(entry, catalog.release) and catalog.find(obj["apiVersion"], obj["kind"]):
                yield entry | {"object": patched({"metadata": {"name": "sample"}}, obj)}


def life_cycle(sample, catalog):
    """Named requests that create, change and delete an object, also through each subresource that takes it."""
    obj = sample["object"]
    for step, case in _steps(sample, catalog):
        yield f"{obj['apiVersion']} {obj['kind']}: {step}", case


def _steps(sample, catalog):
    obj = sample["object"]
    resource = catalog.find(obj["apiVersion"], obj["kind"])
    with_status = obj | {"status": sample["status"]} if "status" in sample else obj
    relabelled = patched(with_status, {"metadata": _METADATA | {"ownerReferences": [_OWNER]}})
    changed = patched(obj, sample.get("change", {}))
    yield "create", {"object": with_status}
    yield "delete", {"oldObject": obj}
    yield "update metadata", {"oldObject": obj, "object": relabelled}
    for name, subresource in resource.subresources.items():
        is_gated = name == "resize" and not catalog.release.has("InPlacePodVerticalScaling")
        if subresource.kind == resource.kind and subresource.operations == ("UPDATE",) and not is_gated:
            body = patched(relabelled, sample.get("change", {})) if name == "status" else relabelled
            yield name, {"oldObject": obj, "object": body, "subresource": name}
    yield "update", {"oldObject": with_status, "object": changed}
    if "scale" in resource.subresources:
        scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": obj["metadata"], "spec": {"replicas": 0}}
        yield "scale", {"oldObject": with_status, "object": scale, "subresource": "scale"}


def special_requests(release):
    """In these, `change` stands for an `object` that is `oldObject` with that patch."""
    for entry in read_samples("requests"):
        if in_release(entry, release):
            case = entry | ({"object": patched(entry["oldObject"], entry["change"])} if "change" in entry else {})
            yield entry["name"], case


def all_requests(catalog):
    """By name, for the kinds that a live server of the catalog's release serves."""
    extra_versions = catalog.release.profile.extra_versions
    requests = list(special_requests(catalog.release))
    for sample in kind_samples(catalog):
        resource = catalog.find(sample["object"]["apiVersion"], sample["object"]["kind"])
        if resource.served_by_default or resource.api_version in extra_versions:
            requests += life_cycle(sample, catalog)
    assert len(dict(requests)) == len(requests), "two requests have one name"
    return dict(requests)
