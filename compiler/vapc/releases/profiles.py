"""What each release has. Its stock feature gates are in feature_gates.txt, and its schemas in kube/schemas/."""

from __future__ import annotations

from typing import NamedTuple

from vapc.releases.cel import Cel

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
    is_on_conda_forge: bool
    """Whether `make servers` can fetch its binaries."""
    devices: DeviceApi | None
    """None for 1.30's earlier design, which has no device classes, requests or admin access."""
    mutating_policy_version: str | None
    """The newest version of MutatingAdmissionPolicy. It is served only with the gate of that name."""
    cel: frozenset[Cel]
    """The additions to CEL since 1.30 that a new policy may use, and the changes to how it is evaluated."""
    leaked_fields: frozenset[str]
    """Fields that the server lets through in spite of their gates."""
    dates_scheduling_gates: bool
    """A new pod's SchedulingGated condition has a time."""
    keeps_qos_class: bool
    """A pod's status that comes without a qosClass gets the old one."""
    counts_pod_generations: bool
    fills_basic_devices: bool
    """In the versions that wrap a device's fields in `basic`, every device has it."""
    writes_apparmor_annotations: bool
    """A new pod's AppArmor fields are copied to annotations."""
    merges_duplicate_keys: bool
    """An ApplyConfiguration can be merged into an object whose keyed lists repeat a key."""
    tests_for_absence: bool
    """A JSON patch's `test` with no value passes on what is absent. Before, the server fails and sends no reply."""
    converts_nested_patch_values: bool
    """The value of a JSONPatch may hold `Object{}`, lists and maps inside each other."""
    type_checks_open_maps: bool
    """kube-controller-manager survives a policy on a CRD that has a boolean for `additionalProperties`."""
    type_checks_untyped_roots: bool
    """And one on a CRD whose schema has no `type` at its root."""
    audited_failures: int
    """How many failures the audit annotation of one request holds."""


_BETA_DEVICES = ("resource.k8s.io/v1beta1", "resource.k8s.io/v1beta2")
_LEAKED_UNTIL_1_32 = frozenset({"core.ContainerStatus.allocatedResourcesStatus"})
_LEAKED_UNTIL_1_34 = frozenset(
    {
        "resource.AllocatedDeviceStatus.shareID",
        "resource.DeviceConstraint.distinctAttribute",
        "resource.DeviceRequest.tolerations",
        "resource.DeviceRequestAllocationResult.consumedCapacity",
        "resource.DeviceRequestAllocationResult.shareID",
        "resource.DeviceSubRequest.tolerations",
        "resource.ExactDeviceRequest.tolerations",
    }
)

_1_30 = Profile(
    assumed_gates=("DynamicResourceAllocation",),
    extra_versions=("resource.k8s.io/v1alpha2",),
    is_on_conda_forge=True,
    devices=None,
    mutating_policy_version=None,
    cel=frozenset(),
    leaked_fields=frozenset({"core.PersistentVolumeSpec.volumeAttributesClassName"}),
    dates_scheduling_gates=False,
    keeps_qos_class=False,
    counts_pod_generations=False,
    fills_basic_devices=False,
    writes_apparmor_annotations=True,
    merges_duplicate_keys=False,
    tests_for_absence=False,
    converts_nested_patch_values=False,
    type_checks_open_maps=False,
    type_checks_untyped_roots=False,
    audited_failures=1,
)
_1_31 = _1_30._replace(
    cel=frozenset({Cel.ADDRESSES, Cel.CHECKED_FORMAT}),
    extra_versions=("resource.k8s.io/v1alpha3",),
    devices=DeviceApi("v1alpha3", OLD_ADMIN_LABEL, has_admin_results=False, has_alternatives=False, has_exactly=False),
    leaked_fields=_LEAKED_UNTIL_1_32,
    dates_scheduling_gates=True,
)
_1_32 = _1_31._replace(
    cel=_1_31.cel
    | {Cel.COMPUTED_FORMAT, Cel.NAMED_FORMATS, Cel.SELECTORS, Cel.SEARCH_PAST_END, Cel.MENDED_OPTIONAL_MACROS},
    assumed_gates=("DynamicResourceAllocation", "DRAAdminAccess"),
    extra_versions=("resource.k8s.io/v1beta1",),
    devices=DeviceApi("v1beta1", OLD_ADMIN_LABEL, has_admin_results=True, has_alternatives=False, has_exactly=False),
    mutating_policy_version="v1alpha1",
    keeps_qos_class=True,
)
_1_33 = _1_32._replace(
    cel=_1_32.cel | {Cel.TWO_VARIABLE_MACROS, Cel.OPTIONAL_ITEMS},
    assumed_gates=(*_1_32.assumed_gates, "DRAPrioritizedList", "MutableCSINodeAllocatableCount"),
    extra_versions=_BETA_DEVICES,
    devices=DeviceApi("v1beta1", OLD_ADMIN_LABEL, has_admin_results=True, has_alternatives=True, has_exactly=False),
    leaked_fields=_LEAKED_UNTIL_1_34,
    counts_pod_generations=True,
    fills_basic_devices=True,
)
_1_34 = _1_33._replace(
    cel=_1_33.cel | {Cel.SEMVER, Cel.LOOSE_UNICODE_NAMES, Cel.SEARCH_OF_EMPTY},
    assumed_gates=("MutableCSINodeAllocatableCount",),
    devices=DeviceApi("v1", ADMIN_LABEL, has_admin_results=True, has_alternatives=True, has_exactly=True),
    mutating_policy_version="v1beta1",
    writes_apparmor_annotations=False,
)
_1_35 = _1_34._replace(
    assumed_gates=(),
    is_on_conda_forge=False,
    cel=_1_34.cel | {Cel.LIST_EXTENSION, Cel.LABELS_IN_BYTES},
    leaked_fields=frozenset(),
    merges_duplicate_keys=True,
    type_checks_open_maps=True,
    tests_for_absence=True,
)
_1_36 = _1_35._replace(mutating_policy_version="v1", type_checks_untyped_roots=True)
_1_37 = _1_36._replace(
    cel=_1_36.cel
    | {Cel.STRICT_COMPARISONS, Cel.QUOTED_FIELDS, Cel.STRICT_ALTERNATIVES, Cel.NO_DURATION_OF_INT}
    | {Cel.CHECKED_ZONE_MINUTES, Cel.BOUNDED_EMPTY_SEARCH, Cel.UNSHARED_SUMS},
    converts_nested_patch_values=True,
    audited_failures=50,
)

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
