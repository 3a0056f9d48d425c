"""kind: DeviceSharing."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from vapc.spec.common import CommonFields, Spec
from vapc.spec.names import DriverName, NameGlob, ObjectName

Limit = Annotated[int, Field(ge=1)]


class DeviceSharingFields(CommonFields):
    """The ways in which the devices of some classes may not be shared."""

    device_classes: Annotated[list[ObjectName], Field(min_length=1)]
    """The classes whose devices are limited."""
    drivers: list[DriverName] = Field(default_factory=list)
    """Drivers for whose devices `adminAccess`, `sharedCapacity` and `maxPodsPerClaim` also hold, under any class."""
    admin_access: bool = True
    """`false` refuses admin access to these classes, which shares a device across namespaces."""
    shared_capacity: bool = True
    """`false` refuses requests for part of a device's capacity, and allocations that share a device."""
    max_pods_per_claim: Limit | None = None
    """How many pods may use one claim. The default is no limit."""
    safe_waiting: bool | None = None
    """`true` refuses what would do harm while it waits under `maxPodsPerClaim`. It needs `claimNames` or `lookup`."""
    max_containers_per_request: Limit | None = None
    """How many containers of a pod may use one request. It needs `claimNames` or `lookup`. The default is no limit."""
    claim_names: list[NameGlob] = Field(default_factory=list)
    """Globs (`*` is any text) of the claims and templates that `maxContainersPerRequest` and `safeWaiting` cover."""
    lookup: bool = False
    """Read the namespace's claims and templates, and limit the requests that list one of the classes."""


class DeviceSharing(Spec):
    """Limits how devices are shared across namespaces, and between claims, pods and containers."""

    kind: Literal["DeviceSharing"]
    """The kind of spec."""
    spec: DeviceSharingFields
    """What to enforce."""
