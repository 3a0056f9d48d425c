"""kind: AdminAccess."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from vapc.spec.common import CommonFields, Spec, Subjects
from vapc.spec.names import LabelKey, ObjectName


class AdminAccessFields(CommonFields):
    """Who may ask for admin access to devices, where, and for which classes."""

    label_editors: Subjects
    """Who may add, change or remove the admin-access labels of any Namespace."""
    namespace_label: LabelKey | None = None
    """The label that a namespace needs, set to `"true"`. The default is the target release's own."""
    device_classes: Annotated[list[ObjectName], Field(min_length=1)] | None = None
    """The only classes for which admin access may be asked. The default is any class."""
    requesters: Subjects | None = None
    """Who may create a claim or template with admin access. The default is anyone."""


class AdminAccess(Spec):
    """Guards privileged access to devices that other pods are using."""

    kind: Literal["AdminAccess"]
    """The kind of spec."""
    spec: AdminAccessFields
    """What to enforce."""
