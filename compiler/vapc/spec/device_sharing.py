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
    """Drivers for whose devices `maxPodsPerClaim` also holds, under any class."""
    admin_access: bool = True
    """`false` refuses admin access to these classes, which shares a device across namespaces."""
    max_pods_per_claim: Limit | None = None
    """How many pods may use one claim. The default is no limit."""
    max_containers_per_request: Limit | None = None
    """How many containers of a pod may use one request. It needs `claimNames` or `lookup`. The default is no limit."""
    claim_names: list[NameGlob] = Field(default_factory=list)
    """Globs (`*` is any text) of the claims and templates whose requests `maxContainersPerRequest` limits."""
    lookup: bool = False
    """Read the namespace's claims and templates, and limit the requests that list one of the classes."""


class DeviceSharing(Spec):
    """Limits how devices are shared across namespaces, between pods and between containers."""

    kind: Literal["DeviceSharing"]
    """The kind of spec."""
    spec: DeviceSharingFields
    """What to enforce."""
