"""Strings with a syntax that the API server insists on, so that a mistake shows here and not in `kubectl apply`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import AfterValidator, Field

from vapc.cel.names import (
    dns1123_label_problems,
    dns1123_subdomain_problems,
    label_value_problems,
    qualified_name_problems,
)
from vapc.spec.model import SpecError, show

MAX_NAME_LENGTH = 253

_ENDS = "with a letter or digit at each end"
_LABEL_TEXT = f"up to 63 letters, digits, '-', '_' and '.', {_ENDS}"


def syntax(what: str, is_wrong: Callable[[str], object], hint: str) -> AfterValidator:
    """A validator that refuses a string for which `is_wrong` gives something true."""

    def check(text: str) -> str:
        if is_wrong(text):
            raise SpecError(f"{show(text)} is not a valid {what}", hint=hint)
        return text

    return AfterValidator(check)


def _service_account_problems(text: str) -> list[str]:
    namespace, _, name = text.partition("/")
    return dns1123_label_problems(namespace) + dns1123_subdomain_problems(name)


Text = Annotated[str, Field(min_length=1)]
ObjectName = Annotated[
    str,
    syntax(
        "name",
        dns1123_subdomain_problems,
        f"use up to {MAX_NAME_LENGTH} lower-case letters, digits, '-' and '.', {_ENDS}",
    ),
]
NameGlob = Annotated[
    str,
    syntax(
        "glob of names",
        lambda text: not re.fullmatch("[-a-z0-9.*]+", text),
        "use lower-case letters, digits, '-' and '.', and '*' for any text",
    ),
]
NamespaceName = Annotated[
    str,
    syntax(
        "namespace name",
        dns1123_label_problems,
        "use up to 63 lower-case letters, digits and '-'",
    ),
]
NamespaceGlob = Annotated[
    str,
    syntax(
        "namespace name",
        lambda text: dns1123_label_problems(re.sub(r"\*+", "a", text)),
        "use up to 63 lower-case letters, digits and '-', and '*' for any text",
    ),
]
DriverName = Annotated[
    str,
    syntax("driver name", lambda text: dns1123_subdomain_problems(text.lower()), "write one such as gpu.example.com"),
]
LabelKey = Annotated[
    str,
    syntax(
        "label or annotation key",
        qualified_name_problems,
        f"use an optional prefix such as example.com/, then {_LABEL_TEXT}",
    ),
]
LabelValue = Annotated[str, syntax("label value", label_value_problems, f"use {_LABEL_TEXT}")]
ServiceAccountName = Annotated[
    str, syntax("service account", _service_account_problems, "write namespace/name, such as ci/deployer")
]
