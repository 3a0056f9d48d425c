"""kind: DeviceAccess."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from vapc.cel.names import qualified_name_problems
from vapc.spec.common import CommonFields, Namespaces, Spec, Subjects
from vapc.spec.model import Model
from vapc.spec.names import DriverName, ObjectName, syntax


def _is_no_extended_resource(name: str) -> bool:
    is_native = "kubernetes.io/" in name and not name.startswith("deviceclass.resource.kubernetes.io/")
    return "/" not in name or is_native or name.startswith("requests.") or bool(qualified_name_problems(name))


ExtendedResource = Annotated[
    str,
    syntax(
        "extended resource name",
        _is_no_extended_resource,
        "write it as under a container's limits, with its domain, such as example.com/gpu",
    ),
]


class Allowance(Model):
    """Some namespaces, and what they may ask for."""

    namespaces: Namespaces = Field(default_factory=Namespaces)
    """Which namespaces, as in the common field. The default is all."""
    max_devices: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    """How many devices one claim or pod may ask for. It refuses `allocationMode: All`. The default is no limit."""
    tolerations: bool = False
    """Whether a request may tolerate device taints."""


class DeviceAccessFields(CommonFields):
    """Which devices are restricted, and who may use them."""

    device_classes: Annotated[list[ObjectName], Field(min_length=1)]
    """The classes whose devices are restricted."""
    extended_resources: list[ExtendedResource] = Field(default_factory=list)
    """The `extendedResourceName` of each class that has one."""
    drivers: list[DriverName] = Field(default_factory=list)
    """Outside `allow`, no device of these drivers is allocated, under any class."""
    label_editors: Subjects | None = None
    """Who may add, change or remove the labels that `allow` selects on, on any Namespace."""
    allow: list[Allowance]
    """A request passes if one entry allows all of it. With `[]`, none does."""


class DeviceAccess(Spec):
    """Says which namespaces may use which devices, and how many in one claim or pod."""

    kind: Literal["DeviceAccess"]
    """The kind of spec."""
    spec: DeviceAccessFields
    """What to enforce."""
