"""What the server does to a new Pod after the admission plugins have run."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.kube.metadata import NOW
from vapc.kube.pod_resources import qos_class
from vapc.kube.workloads import CONTAINER_LISTS
from vapc.releases import Release
from vapc.source import Object

_APPARMOR = "container.apparmor.security.beta.kubernetes.io/"
_PROFILE_TYPES = {"runtime/default": "RuntimeDefault", "unconfined": "Unconfined"}
_GATED = {
    "type": "PodScheduled",
    "status": "False",
    "reason": "SchedulingGated",
    "message": "Scheduling is blocked due to non-empty scheduling gates",
    "lastProbeTime": None,
}


def initial_status(spec: Object, release: Release) -> Object:
    status: Object = {"phase": "Pending", "qosClass": qos_class(spec)}
    if "schedulingGates" in spec:
        status["conditions"] = [
            _GATED | {"lastTransitionTime": NOW if release.profile.dates_scheduling_gates else None}
        ]
    return status


def complete_pod(pod: Object, release: Release) -> None:
    spec, labels = pod["spec"], pod["metadata"].get("labels", {})
    if "affinity" in spec:
        for term in _affinity_terms(spec["affinity"]):
            _select_by_label_keys(term, labels)
    if release.has("MatchLabelKeysInPodTopologySpreadSelectorMerge"):
        for constraint in spec.get("topologySpreadConstraints", ()):
            _select_by_label_keys(constraint, labels)
    if spec.get("os", {}).get("name") != "windows":
        _mirror_apparmor(pod, release)


def _affinity_terms(affinity: Object) -> Iterator[Object]:
    for side in (affinity.get("podAffinity", {}), affinity.get("podAntiAffinity", {})):
        yield from side.get("requiredDuringSchedulingIgnoredDuringExecution", ())
        for weighted in side.get("preferredDuringSchedulingIgnoredDuringExecution", ()):
            yield weighted["podAffinityTerm"]


def _select_by_label_keys(term: Object, labels: Object) -> None:
    if "labelSelector" not in term:
        return
    for field, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")):
        for key in term.get(field, ()):
            if key in labels:
                requirement = {"key": key, "operator": operator, "values": [labels[key]]}
                if requirement not in term["labelSelector"].setdefault("matchExpressions", []):
                    term["labelSelector"]["matchExpressions"].append(requirement)


def _mirror_apparmor(pod: Object, release: Release) -> None:
    """A profile may be given as an annotation or as a field, and the server writes the other for older kubelets."""
    spec, metadata = pod["spec"], pod["metadata"]
    pod_profile = spec["securityContext"].get("appArmorProfile")
    for container in (each for field in CONTAINER_LISTS for each in spec.get(field) or ()):
        key = _APPARMOR + container["name"]
        own_profile = container.get("securityContext", {}).get("appArmorProfile")
        if key in metadata.get("annotations", ()):
            profile = _profile_of(metadata["annotations"][key])
            if profile and not own_profile and profile != pod_profile:
                container.setdefault("securityContext", {})["appArmorProfile"] = profile
        elif release.profile.writes_apparmor_annotations and (profile := own_profile or pod_profile):
            metadata.setdefault("annotations", {})[key] = _annotation_of(profile)


def _profile_of(annotation: str) -> Object | None:
    if annotation.startswith("localhost/"):
        return {"type": "Localhost", "localhostProfile": annotation.removeprefix("localhost/")}
    return {"type": _PROFILE_TYPES[annotation]} if annotation in _PROFILE_TYPES else None


def _annotation_of(profile: Object) -> str:
    names = {profile_type: annotation for annotation, profile_type in _PROFILE_TYPES.items()}
    return names.get(profile["type"], f"localhost/{profile.get('localhostProfile', '')}")
