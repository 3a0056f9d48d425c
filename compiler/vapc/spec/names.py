"""Strings with a syntax that the API server insists on, so that a mistake shows here and not in `kubectl apply`."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from vapc.spec.model import SpecError, show

MAX_NAME_LENGTH = 253

_DNS_LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DNS_SUBDOMAIN = rf"{_DNS_LABEL}(?:\.{_DNS_LABEL})*"
_SHORT_DNS_LABEL = "[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?"
_WORD = "[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_WORD_HINT = "up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"


def syntax(what: str, pattern: str, hint: str) -> AfterValidator:
    """A validator of strings that must fit the whole of `pattern`."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise SpecError(f"{show(text)} is not a valid {what}", hint=hint)
        return text

    return AfterValidator(check)


Text = Annotated[str, Field(min_length=1)]
ObjectName = Annotated[
    str,
    syntax(
        "name",
        rf"(?=.{{1,{MAX_NAME_LENGTH}}}$){_DNS_SUBDOMAIN}",
        f"use up to {MAX_NAME_LENGTH} lower-case letters, digits, '-' and '.', with a letter or digit at each end",
    ),
]
NamespaceName = Annotated[
    str,
    syntax(
        "namespace name",
        _SHORT_DNS_LABEL,
        "use up to 63 lower-case letters, digits and '-'; to match many namespaces, use a selector",
    ),
]
LabelKey = Annotated[
    str,
    syntax(
        "label or annotation key",
        rf"(?:(?=[^/]{{1,{MAX_NAME_LENGTH}}}/){_DNS_SUBDOMAIN}/)?{_WORD}",
        f"use an optional prefix such as example.com/, then {_WORD_HINT}",
    ),
]
LabelValue = Annotated[str, syntax("label value", f"(?:{_WORD})?", f"use {_WORD_HINT}")]
ServiceAccountName = Annotated[
    str,
    syntax("service account", f"{_SHORT_DNS_LABEL}/{_DNS_SUBDOMAIN}", "write namespace/name, such as ci/deployer"),
]
