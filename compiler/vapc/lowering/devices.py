"""What each release has of dynamic resource allocation, and the requests that the device policies match."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from vapc.kube.workloads import WORKLOADS
from vapc.lowering.builder import resource_rule
from vapc.lowering.context import Context
from vapc.releases import Release
from vapc.source import Object
from vapc.spec import Spec

GROUP = "resource.k8s.io"
OLD_ADMIN_LABEL = "resource.k8s.io/admin-access"
ADMIN_LABEL = "resource.kubernetes.io/admin-access"


class DeviceApi(NamedTuple):
    """The version that a release's scheduler uses, which every cluster that allocates devices therefore serves."""

    version: str
    admin_label: str = OLD_ADMIN_LABEL
    has_admin_results: bool = True
    has_alternatives: bool = True
    has_exactly: bool = False

    @property
    def api_version(self) -> str:
        return f"{GROUP}/{self.version}"

    def rule(self, resources: Iterable[str], operations: Iterable[str]) -> Object:
        return resource_rule(GROUP, self.version, resources, operations)

    @property
    def new_claims(self) -> Object:
        """The spec of a claim or template is immutable, so an UPDATE cannot bring a fault into it."""
        return self.rule(["resourceclaims", "resourceclaimtemplates"], ["CREATE"])

    @property
    def claim_status(self) -> Object:
        """The only way to write an allocation or a reservation."""
        return self.rule(["resourceclaims/status"], ["UPDATE"])


# 1.30 has an earlier design, without device classes, requests or admin access.
DEVICE_APIS = {
    Release(1, 31): DeviceApi("v1alpha3", has_admin_results=False, has_alternatives=False),
    Release(1, 32): DeviceApi("v1beta1", has_alternatives=False),
    Release(1, 33): DeviceApi("v1beta1"),
    Release(1, 34): DeviceApi("v1", ADMIN_LABEL, has_exactly=True),
}


def device_api(context: Context[Spec]) -> DeviceApi | None:
    """The target release's API. If it has none, that is recorded as a mistake."""
    context.require_release(min(DEVICE_APIS), context.model.kind, ("kind",))
    return DEVICE_APIS.get(context.release)


def pod_spec_rules() -> list[Object]:
    """New pods, and every write of a pod template. An UPDATE of a pod cannot change its claims or service account."""
    templates: dict[str, list[str]] = {}
    for workload in WORKLOADS:
        if workload.pod_path:
            templates.setdefault(workload.group, []).append(workload.plural)
    return [
        resource_rule("", "v1", ["pods"], ["CREATE"]),
        *(resource_rule(group, "v1", plurals, ["CREATE", "UPDATE"]) for group, plurals in templates.items()),
    ]
