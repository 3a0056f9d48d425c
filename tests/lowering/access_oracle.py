"""Random requests for DeviceAccess, with the verdicts that plain Python gives them."""

import math
import random
from fnmatch import fnmatchcase

from tests.lowering.sharing_oracle import Scenario
from tests.support.specs import manifests_of, spec
from vapc.admission import Request
from vapc.releases import DEFAULT
from vapc.source import Document

CLASSES = ["h100", "h200"]
IMPLICIT = "deviceclass.resource.kubernetes.io/h200"
RESOURCES = ["example.com/h100", IMPLICIT]
TIERS = {"lab": "research", "shop": "sales", "ops": "research", "bare": None}
SCOPES = [
    {"names": ["lab", "shop"]},
    {"selector": {"matchLabels": {"tier": "research"}}},
    {"selector": {"matchLabels": {"tier": "research"}}, "exclude": ["ops"]},
    {"names": ["*op*"], "exclude": ["s*"]},
    {"selector": {"matchExpressions": [{"key": "tier", "operator": "In", "values": ["sales", "legal"]}]}},
    {"selector": {"matchExpressions": [{"key": "tier", "operator": "NotIn", "values": ["research"]}]}},
    {"selector": {"matchExpressions": [{"key": "tier", "operator": "Exists"}]}, "names": ["*a*"]},
    {"selector": {"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]}},
]


def random_scenario(seed, count, release=DEFAULT):
    rng = random.Random(seed)
    allow = [
        {"namespaces": scope, "tolerations": rng.random() < 0.5}
        | rng.choice([{}, *({"maxDevices": n} for n in (2, 4, 7))])
        for scope in (SCOPES[(seed * 3 + index) % len(SCOPES)] for index in range(3))
    ]
    changes = [_random_workloads(rng) if index % 2 else (_random_claim(rng), None) for index in range(count)]
    for change in changes:
        namespace = rng.choice(list(TIERS))
        for each in filter(None, change):
            each["metadata"] = {"name": "subject", "namespace": namespace}
    return _scenario(allow, changes, release)


def large_scenario():
    """32 requests of 8 alternatives each, and 60 containers of which 20 are sidecars."""
    alternatives = [{"name": f"o{index}", "deviceClassName": CLASSES[index % 2]} for index in range(8)]
    claim = _claim([{"name": f"r{index}", "firstAvailable": alternatives} for index in range(32)])
    asks = {"limits": dict.fromkeys(RESOURCES, 1)}
    containers = [{"name": f"container-{index}", "image": "app", "resources": asks} for index in range(60)]
    inits = [each | {"restartPolicy": "Always"} if index % 2 else each for index, each in enumerate(containers[:40])]
    whole, smaller = (_workload(inits, containers[first:]) for first in (40, 41))
    changes = [
        tuple(each and each | {"metadata": {"name": "subject", "namespace": namespace}} for each in change)
        for namespace in ("lab", "ops")
        for change in [(claim, None), (whole, None), (whole, smaller), (smaller, whole)]
    ]
    allow = [{"namespaces": {"names": [name]}, "maxDevices": limit} for name, limit in [("lab", 80), ("ops", 31)]]
    return _scenario(allow, changes, DEFAULT)


def _scenario(allow, changes, release):
    fields = {"deviceClasses": CLASSES, "extendedResources": RESOURCES[:1], "allow": allow}
    namespaces = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"tier": tier} if tier else {}}}
        for name, tier in TIERS.items()
    ]
    return Scenario(
        [Document.of(manifest) for manifest in manifests_of(spec("DeviceAccess", fields), release=release)],
        [Document.of(each) for each in namespaces],
        [Request("UPDATE" if old else "CREATE", Document.of(new), old and Document.of(old)) for new, old in changes],
        ["allow" if _is_admitted(allow, new, old) else "deny" for new, old in changes],
    )


def _is_admitted(allow, new, old):
    if new["kind"] == "ResourceClaim":
        count, tolerates = _claim_demand(new)
        is_asking = count > 0
    else:
        needs = {resource: _pod_need(new, resource) for resource in RESOURCES}
        count, tolerates = sum(needs.values()), False
        is_asking = any(need > (_pod_need(old, resource) if old else 0) for resource, need in needs.items())
    return not is_asking or any(
        _covers(entry["namespaces"], new["metadata"]["namespace"])
        and count <= entry.get("maxDevices", math.inf)
        and (entry.get("tolerations") or not tolerates)
        for entry in allow
    )


def _covers(scope, namespace):
    def fits(globs):
        return any(fnmatchcase(namespace, glob) for glob in globs)

    selector, tier = scope.get("selector", {}), TIERS[namespace]
    tests = [tier == value for value in selector.get("matchLabels", {}).values()]
    for each in selector.get("matchExpressions", ()):
        is_found = tier in each["values"] if "values" in each else tier is not None
        tests.append(is_found == (each["operator"] in ("In", "Exists")))
    return all(tests) and fits(scope.get("names", ["*"])) and not fits(scope.get("exclude", ()))


def _claim_demand(claim):
    count, tolerates = 0, False
    for request in claim["spec"]["devices"]["requests"]:
        choices = [
            each for each in request.get("firstAvailable") or [request["exactly"]] if each["deviceClassName"] in CLASSES
        ]
        count += max((math.inf if "allocationMode" in each else each.get("count", 1) for each in choices), default=0)
        tolerates |= any("tolerations" in each for each in choices)
    return count, tolerates


def _pod_need(workload, resource):
    def amount(container):
        resources = container["resources"]
        return (resources.get("limits", {}) | resources.get("requests", {})).get(resource, 0)

    pod, sidecars, peak = workload["template"]["spec"], 0, 0
    for container in pod["initContainers"]:
        peak = max(peak, sidecars + amount(container))
        sidecars += amount(container) if "restartPolicy" in container else 0
    return max(peak, sidecars + sum(map(amount, pod["containers"])))


def _claim(requests):
    return {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "spec": {"devices": {"requests": requests}}}


def _workload(inits, containers):
    pod = {"initContainers": inits, "containers": containers}
    return {"apiVersion": "v1", "kind": "PodTemplate", "template": {"spec": pod}}


def _random_claim(rng):
    def choice():
        amount = rng.choice([{}, {}, {"count": 2}, {"count": 3}, {"count": 5}, {"allocationMode": "All"}])
        taints = {"tolerations": [{"key": "hot", "operator": "Exists"}]} if rng.random() < 0.15 else {}
        return {"deviceClassName": rng.choice([*CLASSES, "small"])} | amount | taints

    def details():
        alternatives = [{"name": f"o{index}"} | choice() for index in range(rng.randint(0, 3))]
        return {"firstAvailable": alternatives} if alternatives else {"exactly": choice()}

    return _claim([{"name": f"r{index}"} | details() for index in range(rng.randint(1, 3))])


def _random_workloads(rng):
    def container(name, **fields):
        limits = {each: rng.randint(0, 3) for each in [*RESOURCES, "example.com/small"] if rng.random() < 0.4}
        # Unlike another extended resource, a class's own may have a request below its limit, or no limit.
        requests = {IMPLICIT: rng.randint(0, limits.get(IMPLICIT, 2))} if rng.random() < 0.2 else {}
        return {"name": name, "image": "app", "resources": {"limits": limits, "requests": requests}, **fields}

    kinds = [{}, {"restartPolicy": "Always"}]
    inits = [container(name, **rng.choice(kinds)) for name in rng.sample("abc", rng.randint(0, 3))]
    first, second, other = (container(name) for name in "xyy")
    return _workload(inits, [first, second]), rng.choice([None, None, _workload(inits[1:], [first, other])])
