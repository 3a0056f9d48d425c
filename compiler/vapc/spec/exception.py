"""Exception: a waiver of some rules for some objects, in a file with its own reviewers."""

from __future__ import annotations

import datetime
import re
from typing import Annotated, Literal

from pydantic import Field

from vapc.spec.common import Environments, Header, LabelSelector
from vapc.spec.model import Model
from vapc.spec.names import NameGlob, NamespaceGlob, ObjectName, Text, syntax


def _is_no_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text).isoformat() != text
    except ValueError:
        return True


RuleReference = Annotated[
    str,
    syntax("rule", lambda text: not re.fullmatch("[^/*]+/.+", text), "write spec/rule, or spec/* for all its rules"),
]
Date = Annotated[str, syntax("date", _is_no_date, 'write one such as "2027-06-01"')]


class ExceptionFields(Model):
    """Which rules are waived, for what, and why. All the limits that are given must hold."""

    reason: Text
    """Why the rules cannot be met."""
    rules: Annotated[list[RuleReference], Field(min_length=1)]
    """The rules that are waived, each as `spec/rule` or `spec/*`."""
    namespaces: Annotated[list[NamespaceGlob], Field(min_length=1)] | None = None
    """Globs of the namespaces where it holds. Required unless the kinds are cluster-scoped."""
    service_account_names: Annotated[list[ObjectName], Field(min_length=1)] | None = None
    """What the pod runs as, which is `default` if it names nothing."""
    names: Annotated[list[Text], Field(min_length=1)] | None = None
    """Globs of the object's name or generateName."""
    selector: LabelSelector | None = None
    """The pod's labels, or the object's if it has no pod."""
    containers: Annotated[list[NameGlob], Field(min_length=1)] | None = None
    """Globs of container names. Only these containers' faults are waived, and none of the pod's own."""
    images: Annotated[list[Text], Field(min_length=1)] | None = None
    """Globs of images, which limit it to containers in the same way."""
    owner: Text | None = None
    """Whom to ask about it."""
    review_by: Date | None = None
    """`vapc lint` warns in the 14 days before this date, and fails after it. The cluster does not look at it."""
    environments: Environments | None = None
    """It exists only in these environments of the project. The default is everywhere."""

    @property
    def needs_pod(self) -> bool:
        return bool(self.service_account_names or self.containers or self.images)

    @property
    def named_rules(self) -> list[tuple[str, str]]:
        """The names of a spec and of its rule."""
        return [(spec, rule) for spec, _, rule in (each.partition("/") for each in self.rules)]


class ExceptionSpec(Header):
    """A waiver of some rules for some objects. It generates no object of its own."""

    kind: Literal["Exception"]
    """The kind of spec."""
    spec: ExceptionFields
    """What is waived."""
