"""kind: PodSecurity. Its rules are in templates/pod-security.yaml.j2."""

from __future__ import annotations

import re
from typing import Annotated, Literal

from pydantic import Field

from vapc.spec.common import CommonFields, Spec
from vapc.spec.names import syntax

_VERSION = r"latest|v?1\.(19|[2-9][0-9])"

Control = Literal[
    "host-process",
    "host-namespaces",
    "privileged",
    "capabilities",
    "volumes",
    "host-ports",
    "host-probes",
    "apparmor",
    "selinux",
    "proc-mount",
    "seccomp",
    "sysctls",
    "privilege-escalation",
    "run-as-non-root",
    "run-as-user",
]
Version = Annotated[
    str,
    syntax(
        "version of the standards",
        lambda text: not re.fullmatch(_VERSION, text),
        'write a Kubernetes release from "1.19" on, such as "1.34"',
    ),
    Field(json_schema_extra={"pattern": f"^({_VERSION})$"}),
]


class PodSecurityFields(CommonFields):
    """Which of the Pod Security Standards to enforce."""

    level: Literal["baseline", "restricted"]
    """`baseline` stops known ways to gain privilege, and `restricted` also demands hardened pods."""
    version: Version = "latest"
    """The version of the standards, in quotes, such as `"1.34"`. `latest` is that of the target release."""
    skip: list[Control] = Field(default_factory=list)
    """Rules to leave out."""


class PodSecurity(Spec):
    """The Pod Security Standards, for pods and every workload."""

    kind: Literal["PodSecurity"]
    """The kind of spec."""
    spec: PodSecurityFields
    """What to enforce."""
