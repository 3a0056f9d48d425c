"""What each release has. Its stock feature gates are in feature_gates.txt, and its schemas in kube/schemas/."""

from __future__ import annotations

from typing import NamedTuple

OLD_ADMIN_LABEL = "resource.k8s.io/admin-access"
ADMIN_LABEL = "resource.kubernetes.io/admin-access"


class DeviceApi(NamedTuple):
    """Dynamic resource allocation, in the version that the scheduler uses and so every cluster with devices serves."""

    version: str
    admin_label: str
    has_admin_results: bool
    has_alternatives: bool
    has_exactly: bool

    @property
    def api_version(self) -> str:
        return f"resource.k8s.io/{self.version}"


class Profile(NamedTuple):
    """One release. What a feature gate decides has no field here: ask `Release.has`."""

    assumed_gates: tuple[str, ...]
    """Off on a stock server, but counted as on and given to a live one: device and storage policies need them."""
    extra_versions: tuple[str, ...]
    """The API versions that a live server is told to serve, for the same reason."""
    devices: DeviceApi | None
    """None for 1.30's earlier design, which has no device classes, requests or admin access."""
    mutating_policy_version: str | None
    """The newest version of MutatingAdmissionPolicy. It is served only with the gate of that name."""
    cel: frozenset[str]
    """The additions to CEL since 1.30 that a new policy may use, and the changes to how it is evaluated."""
    traits: frozenset[str]
    """The changes since 1.30 to how objects and requests are treated that no gate decides."""


def _after(previous: Profile, *, cel: str = "", traits: str = "", **changes: object) -> Profile:
    grown = {"cel": previous.cel | set(cel.split()), "traits": previous.traits | set(traits.split())}
    return previous._replace(**grown, **changes)  # type: ignore[arg-type]


_BETA_DEVICES = ("resource.k8s.io/v1beta1", "resource.k8s.io/v1beta2")

_1_30 = Profile(
    assumed_gates=("DynamicResourceAllocation",),
    extra_versions=("resource.k8s.io/v1alpha2",),
    devices=None,
    mutating_policy_version=None,
    cel=frozenset(),
    traits=frozenset(),
)
_1_31 = _after(
    _1_30,
    extra_versions=("resource.k8s.io/v1alpha3",),
    devices=DeviceApi("v1alpha3", OLD_ADMIN_LABEL, has_admin_results=False, has_alternatives=False, has_exactly=False),
)
_1_32 = _after(
    _1_31,
    assumed_gates=("DynamicResourceAllocation", "DRAAdminAccess"),
    extra_versions=("resource.k8s.io/v1beta1",),
    devices=DeviceApi("v1beta1", OLD_ADMIN_LABEL, has_admin_results=True, has_alternatives=False, has_exactly=False),
    mutating_policy_version="v1alpha1",
)
_1_33 = _after(
    _1_32,
    assumed_gates=(*_1_32.assumed_gates, "DRAPrioritizedList", "MutableCSINodeAllocatableCount"),
    extra_versions=_BETA_DEVICES,
    devices=DeviceApi("v1beta1", OLD_ADMIN_LABEL, has_admin_results=True, has_alternatives=True, has_exactly=False),
)
_1_34 = _after(
    _1_33,
    assumed_gates=("MutableCSINodeAllocatableCount",),
    devices=DeviceApi("v1", ADMIN_LABEL, has_admin_results=True, has_alternatives=True, has_exactly=True),
    mutating_policy_version="v1beta1",
)
_1_35 = _after(_1_34, assumed_gates=(), cel="list-extension", traits="duplicate-keys-merge")
_1_36 = _after(_1_35, mutating_policy_version="v1")
_1_37 = _after(_1_36, cel="strict-comparisons", traits="nested-patch-values all-audit-failures")

PROFILES = {
    (1, 30): _1_30,
    (1, 31): _1_31,
    (1, 32): _1_32,
    (1, 33): _1_33,
    (1, 34): _1_34,
    (1, 35): _1_35,
    (1, 36): _1_36,
    (1, 37): _1_37,
}
