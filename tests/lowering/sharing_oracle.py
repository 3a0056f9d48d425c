"""Requests for DeviceSharing, random or very large, with the verdicts that plain Python gives them."""

import copy
import random
from fnmatch import fnmatchcase
from typing import NamedTuple

from tests.support.specs import manifests_of, spec
from vapc.admission import Request
from vapc.releases import DEFAULT
from vapc.source import Document

LIMITED, OTHER = "nic", "gpu"
LIMITED_DRIVER = "nic.example.com"
SOURCES = ("resourceClaimName", "resourceClaimTemplateName")


class Scenario(NamedTuple):
    policies: list
    cluster: list
    requests: list
    verdicts: list


def scenario(fields, stored, changes, release=DEFAULT):
    """`stored` maps (source field, name) to requests. Each change is an object and its old version, or None."""
    fields = {"deviceClasses": [LIMITED], **fields}
    cluster = [_stored_object(source, name, requests) for (source, name), requests in stored.items()]
    return Scenario(
        [Document.of(manifest) for manifest in manifests_of(spec("DeviceSharing", fields), release=release)],
        [Document.of(each) for each in cluster],
        [_request(new, old) for new, old in changes],
        ["deny" if _is_refused(fields, stored, new, old) else "allow" for new, old in changes],
    )


def _request(new, old):
    subresource = "status" if new["kind"] == "ResourceClaim" else ""
    return Request("UPDATE" if old else "CREATE", Document.of(new), old and Document.of(old), subresource=subresource)


def _stored_object(source, name, requests):
    stored = claim(requests) | {"metadata": {"name": name, "namespace": "default"}}
    if source == "resourceClaimName":
        return stored
    return stored | {"kind": "ResourceClaimTemplate", "spec": {"spec": stored["spec"]}}


def claim(requests, results=None, pods=()):
    """`requests` maps a name to a class, or to a list of classes. `results` maps a request to its driver."""
    items = [
        {"name": name, "exactly": {"deviceClassName": classes}}
        if isinstance(classes, str)
        else {"name": name, "firstAvailable": [{"name": f"o{i}", "deviceClassName": c} for i, c in enumerate(classes)]}
        for name, classes in requests.items()
    ]
    whole = {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "metadata": {"name": "subject"}}
    whole["spec"] = {"devices": {"requests": items}}
    if results is not None:
        devices = [{"request": name, "driver": results[name], "pool": "p", "device": "d"} for name in results]
        consumers = [{"resource": "pods", "name": pod, "uid": pod} for pod in pods]
        whole["status"] = {"allocation": {"devices": {"results": devices}}, "reservedFor": consumers}
    return whole


def workload(entries, containers, inits=()):
    """`entries` maps a name to (source field, name). `containers` maps a name to [(entry, request or None)]."""
    pod = {"resourceClaims": [{"name": entry, source: name} for entry, (source, name) in entries.items()]}
    for name, uses in containers.items():
        claims = [{"name": entry} | ({"request": request} if request else {}) for entry, request in uses]
        container = {"name": name, "image": "app", "resources": {"claims": claims}}
        pod.setdefault("initContainers" if name in inits else "containers", []).append(container)
    return {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "subject"}, "template": {"spec": pod}}


def _is_refused(fields, stored, new, old):
    if new["kind"] == "ResourceClaim":
        pods, old_pods = ({each["uid"] for each in c.get("status", {}).get("reservedFor", [])} for c in (new, old))
        return _is_limited(fields, new) and len(pods) > fields["maxPodsPerClaim"] and bool(pods - old_pods)
    users, old_users = _users(fields, stored, new), _users(fields, stored, old) if old else {}
    limit = fields["maxContainersPerRequest"]
    return any(len(names) > limit and names - old_users.get(key, set()) for key, names in users.items())


def _is_limited(fields, subject):
    classes = {}
    for item in subject["spec"]["devices"]["requests"]:
        classes[item["name"]] = item.get("exactly", {}).get("deviceClassName")
        classes |= {f"{item['name']}/{o['name']}": o["deviceClassName"] for o in item.get("firstAvailable", [])}
    results = subject["status"]["allocation"]["devices"]["results"]
    return any(classes[r["request"]] == LIMITED or r["driver"] in fields.get("drivers", []) for r in results)


def _users(fields, stored, subject):
    """The containers that use each limited request of each claim."""
    pod, users = subject["template"]["spec"], {}
    entries = {entry["name"]: entry for entry in pod["resourceClaims"]}
    for container in pod["containers"] + pod.get("initContainers", []):
        for use in container["resources"]["claims"]:
            [source] = entries[use["name"]].keys() & SOURCES
            name = entries[use["name"]][source]
            identity = name if source == "resourceClaimName" else (name, use["name"])
            for request in _limited_requests(fields, stored.get((source, name), {}), name):
                if use.get("request", request) == request:
                    users.setdefault((identity, request), set()).add(container["name"])
    return users


def _limited_requests(fields, requests, name):
    if any(fnmatchcase(name, glob) for glob in fields.get("claimNames", [])):
        return ["one that no container names", *(f"r{index}" for index in range(32))]
    return [request for request, classes in requests.items() if fields.get("lookup") and LIMITED in classes]


def random_scenario(seed, count, release=DEFAULT):
    rng = random.Random(seed)
    fields = {"maxPodsPerClaim": 1 + seed % 3, "maxContainersPerRequest": 1 + seed // 2 % 2}
    fields |= {"lookup": True} if seed % 2 else {"claimNames": ["nic-*"], "drivers": [LIMITED_DRIVER]}
    targets = [(source, name) for source in SOURCES for name in ("nic-a", "nic-b", "gpu")]
    stored = {target: _random_requests(rng) for target in rng.sample(targets, 5)}
    changes = [_random_workloads(rng, targets) if index % 4 else _random_claims(rng) for index in range(count)]
    return scenario(fields, stored, changes, release)


def _random_requests(rng):
    choices = [LIMITED, LIMITED, OTHER, [LIMITED, OTHER], [OTHER, LIMITED], [OTHER]]
    return {f"r{index}": rng.choice(choices) for index in range(rng.randint(1, 3))}


def _random_claims(rng):
    requests, results = _random_requests(rng), {}
    for name, classes in requests.items():
        allocated = name if isinstance(classes, str) else f"{name}/o{rng.randrange(len(classes))}"
        results[allocated] = rng.choice([LIMITED_DRIVER, "a.example.com", "b.example.com"])
    new, old = (claim(requests, results, rng.sample("abcde", rng.randint(0, 5))) for _ in range(2))
    return new, old if rng.random() < 0.8 else claim(requests)


def _random_workloads(rng, targets):
    def random_uses():
        chosen = rng.sample(sorted(entries), rng.randint(0, len(entries)))
        requests = ([None], [None], ["r0"], ["r1"], ["r2"], ["r0", "r1"])
        return [(entry, request) for entry in chosen for request in rng.choice(requests)]

    entries = {f"e{index}": rng.choice(targets) for index in range(rng.randint(1, 3))}
    containers = {f"c{index}": random_uses() for index in range(rng.randint(2, 5))}
    old = copy.deepcopy(workload(entries, containers, inits=["c1"]))
    if rng.random() < 0.3:
        return old, None
    if rng.random() < 0.3:
        entries[rng.choice(sorted(entries))] = rng.choice(targets)
    else:
        containers[f"c{rng.randrange(6)}"] = random_uses()
    return workload(entries, containers, inits=[rng.choice(["c1", "c2"])]), old


def large_scenario(fields):
    """32 requests of 8 alternatives each, 256 consumers and 50 containers."""
    requests = {f"r{index}": [OTHER] * 7 + [LIMITED] for index in range(32)}
    stored = {(source, "nic-0"): requests for source in SOURCES}
    pods, names = [f"pod-{index}" for index in range(256)], [f"c{index}" for index in range(50)]
    changes = []
    for last in ("o6", "o7"):
        results = {f"{name}/{last if name == 'r31' else 'o0'}": "a.example.com" for name in requests}
        full, nearly = claim(requests, results, pods), claim(requests, results, pods[:-1])
        changes += [(full, nearly), (nearly, full)]

    one = {"e": (SOURCES[1], "nic-0")}
    many = [{f"e{index}": (source, "nic-0") for index in range(50)} for source in SOURCES]
    thirty_two = dict(list(many[1].items())[:32])
    one_claim = dict(list(many[0].items())[:32])
    layouts = [
        (one, {name: [("e", f"r{index % 32}")] for index, name in enumerate(names)}),
        (one, {name: [("e", request) for request in requests] for name in names}),
        *((entries, {name: [(f"e{index}", None)] for index, name in enumerate(names)}) for entries in many),
        (thirty_two, {name: [(entry, None) for entry in thirty_two] for name in names}),
        (one_claim, {name: [(entry, None) for entry in one_claim] for name in names}),
    ]
    for entries, containers in layouts:
        whole, smaller = workload(entries, containers), workload(entries, dict(list(containers.items())[:-1]))
        changes += [(whole, None), (whole, whole), (smaller, whole), (whole, smaller)]
    # Every request must be counted to admit these: a container gives one up, and each container has its own.
    every = layouts[1][1]
    changes.append((workload(one, every | {names[-1]: every[names[-1]][1:]}), workload(one, every)))
    changes.append((workload(thirty_two, {name: [(entry, name) for entry in thirty_two] for name in names}), None))
    return scenario({"maxPodsPerClaim": 1, **fields}, stored, changes)
