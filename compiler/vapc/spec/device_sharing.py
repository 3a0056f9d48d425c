"""kind: DeviceSharing."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from vapc.spec.common import CommonFields, Spec
from vapc.spec.model import SpecError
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

    @model_validator(mode="after")
    def _every_field_has_an_effect(self) -> Self:
        if self.max_containers_per_request and not (self.claim_names or self.lookup):
            raise SpecError(
                "maxContainersPerRequest needs claimNames or lookup, because a pod never names a device class",
                "maxContainersPerRequest",
                hint='add claimNames: ["nic-*"] with the names of your claims and templates, or lookup: true',
                code="missing-field",
            )
        for field, value, needed, limit in (
            ("claimNames", self.claim_names, "maxContainersPerRequest", self.max_containers_per_request),
            ("lookup", self.lookup, "maxContainersPerRequest", self.max_containers_per_request),
            ("drivers", self.drivers, "maxPodsPerClaim", self.max_pods_per_claim),
        ):
            if value and not limit:
                message = f"{field} has no effect without {needed}"
                raise SpecError(message, field, hint=f"add {needed}: 1, or remove {field}", code="no-effect")
        if self.admin_access and not (self.max_pods_per_claim or self.max_containers_per_request):
            hint = "set adminAccess: false, maxPodsPerClaim or maxContainersPerRequest"
            raise SpecError("this spec limits nothing", hint=hint, code="no-effect")
        return self


class DeviceSharing(Spec):
    """Limits how devices are shared across namespaces, between pods and between containers."""

    kind: Literal["DeviceSharing"]
    """The kind of spec."""
    spec: DeviceSharingFields
    """What to enforce."""
