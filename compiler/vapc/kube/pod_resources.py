"""What the server works out from a pod's requests and limits."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from vapc.cel.quantities import MILLI, canonical_quantity, parse_quantity
from vapc.kube.maps import fill
from vapc.source import Object

_QOS_RESOURCES = ("cpu", "memory")
# Far above any real amount, and small enough that `1e999999999` is never written out.
_LARGEST_POWER = 40


def qos_class(spec: Object) -> str:
    holders = [spec] if "resources" in spec else [*(spec["containers"] or ()), *spec.get("initContainers", ())]
    requests, limits = dict.fromkeys(_QOS_RESOURCES, 0), dict.fromkeys(_QOS_RESOURCES, 0)
    has_every_limit = True
    for holder in holders:
        resources = holder["resources"]
        for name in _QOS_RESOURCES:
            limit = _millis(resources.get("limits", {}).get(name, "0"))
            has_every_limit = has_every_limit and limit > 0
            limits[name] += limit
            requests[name] += _millis(resources.get("requests", {}).get(name, "0"))
    if not any(requests.values()) and not any(limits.values()):
        return "BestEffort"
    return "Guaranteed" if has_every_limit and requests == limits else "Burstable"


def default_pod_resources(spec: Object) -> None:
    """A pod with limits of its own gets requests: what its containers ask for, or else those limits."""
    resources = spec["resources"]
    if resources.keys() & {"limits", "requests"}:
        huge_pages = _totals(spec, "limits", lambda name: name.startswith("hugepages-"))
        requested = resources.get("requests", {})
        fill(resources, "limits", {name: total for name, total in huge_pages.items() if name not in requested})
    if "limits" in resources:
        fill(resources, "requests", _totals(spec, "requests", lambda name: name in _QOS_RESOURCES))
        fill(resources, "requests", resources["limits"])


def _totals(spec: Object, side: str, wanted: Callable[[str], bool]) -> dict[str, str]:
    containers = [*(spec["containers"] or ()), *spec.get("initContainers", ())]
    names = dict.fromkeys(name for container in containers for name in container["resources"].get(side, ()))
    return {name: _peak(spec, side, name) for name in names if wanted(name)}


def _peak(spec: Object, side: str, name: str) -> str:
    """The most that the containers need at once. Sidecars run beside all that start after them."""

    def amounts(containers: Iterable[Object]) -> list[str]:
        return [each["resources"][side][name] for each in containers if name in each["resources"].get(side, ())]

    sidecars: list[Object] = []
    phases = []
    for container in spec.get("initContainers", ()):
        phases.append(amounts([container, *sidecars]))
        if container.get("restartPolicy") == "Always":
            sidecars.append(container)
    running = amounts([*(spec["containers"] or ()), *sidecars])
    return max(map(_sum, [running, *phases]), key=_millis)


def _sum(quantities: list[str]) -> str:
    """In the notation of the first that is not zero."""
    total = sum(map(_millis, quantities))
    first = next(filter(_millis, quantities), "")
    if first.endswith("i"):
        # 1 / 1024 is 0.0009765625, so this is exact, and the binary suffix selects the notation.
        return canonical_quantity(f"{total * 9765625 // 10**13}.{total * 9765625 % 10**13:013}Ki")
    return canonical_quantity(f"{total}e-3" if re.search(r"[eE][-+0-9]", first) else f"{total}m")


def _millis(quantity: str) -> int:
    amount = parse_quantity(quantity).rounded_up(MILLI)
    return int(amount.digits * 10 ** min(amount.exponent - MILLI, _LARGEST_POWER))
