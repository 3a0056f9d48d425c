"""HorizontalPodAutoscaler: its defaults, and its two versions. v1 keeps in annotations what only v2 has fields for."""

from __future__ import annotations

import json
from typing import Any

from vapc.releases import Release
from vapc.source import Object

_PREFIX = "autoscaling.alpha.kubernetes.io/"
_CARRIERS = tuple(_PREFIX + name for name in ("metrics", "behavior", "current-metrics", "conditions"))
_DEFAULT_UTILIZATION = 80
_SCALE_UP = {
    "stabilizationWindowSeconds": 0,
    "selectPolicy": "Max",
    "policies": [
        {"type": "Pods", "value": 4, "periodSeconds": 15},
        {"type": "Percent", "value": 100, "periodSeconds": 15},
    ],
}
_SCALE_DOWN = {"selectPolicy": "Max", "policies": [{"type": "Percent", "value": 100, "periodSeconds": 15}]}


def default_autoscaler(autoscaler: Object, release: Release) -> None:
    spec, metadata = autoscaler["spec"], autoscaler["metadata"]
    if autoscaler.get("apiVersion") == "autoscaling/v1":
        try:
            autoscaler |= to_v1(to_v2(autoscaler), release)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            # The server, too, ignores an annotation that it cannot read.
            _set_annotations(metadata, {})
            autoscaler |= to_v1(to_v2(autoscaler), release)
        return
    _set_annotations(metadata, {})
    spec.setdefault("metrics", [_cpu_metric("target", {"type": "Utilization"}, _DEFAULT_UTILIZATION)])
    if "behavior" in spec:
        behavior = spec["behavior"]
        behavior["scaleUp"] = _SCALE_UP | behavior.get("scaleUp", {})
        behavior["scaleDown"] = _SCALE_DOWN | behavior.get("scaleDown", {})


def restore_annotations(autoscaler: Object, old: Object | None, part: str) -> None:
    """Where a write leaves `part` (spec or status) as it was, so it does the annotations that stand for it."""
    keys = _CARRIERS[:2] if part == "spec" else _CARRIERS[2:]
    new = autoscaler["metadata"].get("annotations", {})
    kept = old["metadata"].get("annotations", {}) if old else {}
    sources = {key: kept if key in keys else new for key in _CARRIERS}
    _set_annotations(autoscaler["metadata"], {key: source[key] for key, source in sources.items() if key in source})


def to_v2(autoscaler: Object) -> Object:
    metadata, spec, status = (dict(autoscaler[part]) for part in ("metadata", "spec", "status"))
    carried = {key: json.loads(text) for key, text in metadata.get("annotations", {}).items() if key in _CARRIERS}
    metrics, behavior, current, conditions = map(carried.get, _CARRIERS)
    _set_annotations(metadata, {})
    spec["metrics"] = [_metric_to_v2(metric, "target") for metric in metrics or ()]
    if (target := spec.pop("targetCPUUtilizationPercentage", None if metrics else _DEFAULT_UTILIZATION)) is not None:
        spec["metrics"].append(_cpu_metric("target", {"type": "Utilization"}, target))
    if behavior:
        spec["behavior"] = _from_go_names(behavior)
    utilization = status.pop("currentCPUUtilizationPercentage", None)
    status["currentMetrics"] = None if utilization is None else [_cpu_metric("current", {}, utilization)]
    if current is not None:
        status["currentMetrics"] = [_metric_to_v2(metric, "current") for metric in current]
    if conditions:
        status["conditions"] = conditions
    if not status["currentReplicas"]:
        del status["currentReplicas"]
    return autoscaler | {"metadata": metadata, "spec": spec, "status": status}


def to_v1(autoscaler: Object, release: Release) -> Object:
    metadata, spec, status = (dict(autoscaler[part]) for part in ("metadata", "spec", "status"))
    metrics, current = spec.pop("metrics", []), status.pop("currentMetrics") or []
    if targets := [value for metric in metrics if (value := _cpu_utilization(metric, "target")) is not None]:
        spec["targetCPUUtilizationPercentage"] = targets[0]
    if levels := [value for metric in current if (value := _cpu_utilization(metric, "current")) is not None]:
        status["currentCPUUtilizationPercentage"] = levels[-1]
    status.setdefault("currentReplicas", 0)
    carried = (
        [_metric_to_v1(metric, "target") for metric in metrics if _cpu_utilization(metric, "target") is None],
        _to_go_names(spec.pop("behavior"), release) if "behavior" in spec else None,
        [_metric_to_v1(metric, "current") for metric in current],
        [_ordered(condition, _CONDITION_ORDER) for condition in status.pop("conditions", ())],
    )
    _set_annotations(metadata, {key: _go_json(value) for key, value in zip(_CARRIERS, carried, strict=True) if value})
    return autoscaler | {"metadata": metadata, "spec": spec, "status": status}


def _set_annotations(metadata: Object, carriers: Object) -> None:
    own = {key: text for key, text in metadata.pop("annotations", {}).items() if key not in _CARRIERS}
    if own or carriers:
        metadata["annotations"] = own | carriers


def _cpu_metric(side: str, amounts: Object, utilization: int) -> Object:
    return {"type": "Resource", "resource": {"name": "cpu", side: amounts | {"averageUtilization": utilization}}}


def _cpu_utilization(metric: Object, side: str) -> int | None:
    source = metric.get("resource", {})
    is_cpu = metric["type"] == "Resource" and source.get("name") == "cpu"
    return source[side].get("averageUtilization") if is_cpu else None


# For each source of a metric, v1's fields in order, each with its path in v2. `*` is "target" or "current".
_RESOURCE = {"name": "name", "*AverageUtilization": "*.averageUtilization", "*AverageValue": "*.averageValue"}
_SOURCES = {
    "object": {
        "target": "describedObject",
        "metricName": "metric.name",
        "*Value": "*.value",
        "selector": "metric.selector",
        "averageValue": "*.averageValue",
    },
    "pods": {"metricName": "metric.name", "*AverageValue": "*.averageValue", "selector": "metric.selector"},
    "resource": _RESOURCE,
    "containerResource": _RESOURCE | {"container": "container"},
    "external": {
        "metricName": "metric.name",
        "metricSelector": "metric.selector",
        "*Value": "*.value",
        "*AverageValue": "*.averageValue",
    },
}
# These are not pointers in v1, so they are there even when v2 has none.
_ALWAYS_IN_V1 = {
    "object": ("targetValue", "currentValue"),
    "pods": ("targetAverageValue", "currentAverageValue"),
    "resource": ("currentAverageValue",),
    "containerResource": ("currentAverageValue",),
    "external": ("currentValue",),
}
_CONDITION_ORDER = ("type", "status", "lastTransitionTime", "reason", "message", "observedGeneration")
_NESTED_ORDER = ("kind", "name", "apiVersion", "matchLabels", "matchExpressions")


def _fields(source: str, side: str) -> list[tuple[str, str, str]]:
    """v1's name, then v2's field and the field inside that, if any."""
    named = ((old.replace("*", side), new.replace("*", side).partition(".")) for old, new in _SOURCES[source].items())
    return [(old, outer, inner) for old, (outer, _, inner) in named]


def _metric_to_v1(metric: Object, side: str) -> Object:
    result = {"type": metric["type"]}
    for source in filter(metric.__contains__, _SOURCES):
        result[source] = {}
        for name, outer, inner in _fields(source, side):
            value = metric[source][outer].get(inner) if inner else metric[source][outer]
            if value is not None:
                result[source][name] = _ordered(value, _NESTED_ORDER) if isinstance(value, dict) else value
            elif name in _ALWAYS_IN_V1[source]:
                result[source][name] = "0"
    return result


def _metric_to_v2(metric: Object, side: str) -> Object:
    result = {"type": metric["type"]}
    for source in filter(metric.__contains__, _SOURCES):
        converted: Object = {side: {}}
        for name, outer, inner in _fields(source, side):
            if name in metric[source]:
                (converted.setdefault(outer, {}) if inner else converted)[inner or outer] = metric[source][name]
        if side == "target":
            amounts = converted[side]
            is_total = "value" in amounts and (source == "external" or "averageValue" not in amounts)
            amounts["type"] = (
                "Utilization" if "averageUtilization" in amounts else "Value" if is_total else "AverageValue"
            )
        result[source] = converted
    return result


def _to_go_names(behavior: Object, release: Release) -> Object:
    """The server writes the behavior from its internal type, which has no JSON names."""

    def rules(side: Object | None) -> Object | None:
        if side is None:
            return None
        policies = [
            {"Type": policy["type"], "Value": policy["value"], "PeriodSeconds": policy["periodSeconds"]}
            for policy in side["policies"]
        ]
        window = side.get("stabilizationWindowSeconds")
        named = {"StabilizationWindowSeconds": window, "SelectPolicy": side["selectPolicy"], "Policies": policies}
        return named | {"Tolerance": side.get("tolerance")} if release.stock_gate("HPAConfigurableTolerance") else named

    return {"ScaleUp": rules(behavior.get("scaleUp")), "ScaleDown": rules(behavior.get("scaleDown"))}


def _from_go_names(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_go_names(item) for item in value]
    if isinstance(value, dict):
        return {key[:1].lower() + key[1:]: _from_go_names(item) for key, item in value.items() if item is not None}
    return value


def _ordered(struct: Object, order: tuple[str, ...]) -> Object:
    return {name: struct[name] for name in order if name in struct}


def _go_json(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return text.translate({ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"})
