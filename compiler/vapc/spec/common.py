"""What every kind of spec has: metadata, enforcement, namespaces and Subjects."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from vapc.spec.model import Model, SpecError
from vapc.spec.names import LabelKey, LabelValue, NamespaceGlob, ObjectName, ServiceAccountName, Text

Enforcement = Literal["deny", "warn", "audit"]

_MOST_LISTED = 5


def actions_of(enforcement: str | Sequence[str]) -> list[str]:
    return [enforcement] if isinstance(enforcement, str) else list(dict.fromkeys(enforcement))


def _not_deny_with_warn(enforcement: Enforcement | list[Enforcement]) -> Enforcement | list[Enforcement]:
    if {"deny", "warn"} <= set(actions_of(enforcement)):
        raise SpecError("the API server refuses deny together with warn", hint="keep one of the two")
    return enforcement


Enforcements = Annotated[
    Enforcement | Annotated[list[Enforcement], Field(min_length=1)], AfterValidator(_not_deny_with_warn)
]
Environments = Annotated[list[str], Field(min_length=1)]


def listed(choices: list[str]) -> str:
    """Alternatives in words, few enough for a message."""
    if len(choices) > _MOST_LISTED:
        choices = [*choices[: _MOST_LISTED - 1], f"one of {len(choices) - _MOST_LISTED + 1} others"]
    return " or ".join(filter(None, [", ".join(choices[:-1]), choices[-1]]))


class Metadata(Model):
    """A spec's name, and what is copied to the objects that it generates."""

    name: ObjectName
    """Starts the name of each generated policy."""
    labels: dict[LabelKey, LabelValue] = Field(default_factory=dict)
    """Copied to every generated object."""
    annotations: dict[LabelKey, str] = Field(default_factory=dict)
    """Copied to every generated object."""


class LabelRequirement(Model):
    """One test of a label."""

    key: LabelKey
    """The label to test."""
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    """How to test it."""
    values: list[LabelValue] = Field(default_factory=list)
    """The values for `In` and `NotIn`."""

    @model_validator(mode="after")
    def _values_fit_operator(self) -> Self:
        if bool(self.values) != (self.operator in ("In", "NotIn")):
            raise SpecError(f"{self.operator} {'takes no' if self.values else 'needs'} values", "values")
        return self


class LabelSelector(Model):
    """A Kubernetes label selector. All of its parts must hold."""

    match_labels: dict[LabelKey, LabelValue] = Field(default_factory=dict)
    """Labels that must have exactly these values."""
    match_expressions: list[LabelRequirement] = Field(default_factory=list)
    """Tests that the labels must pass."""


class Namespaces(Model):
    """Which namespaces. `names` and `selector` must both hold, and `exclude` wins."""

    names: Annotated[list[NamespaceGlob], Field(min_length=1)] | None = None
    """Only these namespaces. In a name, `*` is any text."""
    selector: LabelSelector | None = None
    """Only namespaces with these labels."""
    exclude: list[NamespaceGlob] = Field(default_factory=list)
    """Never these namespaces, which may be globs too."""

    @model_validator(mode="after")
    def _leaves_a_namespace(self) -> Self:
        if all(any(fnmatchcase(name, glob) for glob in self.exclude) for name in self.names or ["*"]):
            hint = "take one out of `exclude`, or remove `names` for every other namespace"
            raise SpecError(
                "this excludes all of `names`, so no namespace is left", "exclude", hint=hint, code="no-effect"
            )
        return self


class Permission(Model):
    """Something that RBAC may allow, cluster-wide."""

    verb: Text
    """The verb, which may be one of your own such as `use`."""
    group: str = ""
    """The resource's API group. The default is the core group."""
    resource: Text
    """The resource, in the plural."""
    subresource: Text | None = None
    """The subresource, if the permission is for one."""
    name: Text | None = None
    """The object's name, if the permission is for one object."""


class Subjects(Model):
    """Who. A request matches if any entry does."""

    users: list[Text] = Field(default_factory=list)
    """User names."""
    groups: list[Text] = Field(default_factory=list)
    """Groups, of which the user must be in one."""
    service_accounts: list[ServiceAccountName] = Field(default_factory=list)
    """Service accounts, each as `namespace/name`."""
    node: Literal["self"] | None = None
    """`self` is the user `system:node:<the object's name>`, in the group `system:nodes`."""
    can: Permission | None = None
    """Whoever RBAC allows this, cluster-wide."""

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.usernames or self.groups or self.node or self.can):
            raise SpecError("this names nobody", hint="give users, groups, serviceAccounts, node or can")
        return self

    @property
    def usernames(self) -> list[str]:
        """The users and service accounts, as a request names them."""
        accounts = [f"system:serviceaccount:{account.replace('/', ':')}" for account in self.service_accounts]
        return [*self.users, *accounts]

    def describe(self, in_full: bool = False) -> str:
        """Who they are, in words. A denial message has room for only a few."""
        parts = [f"user {user}" for user in self.users]
        parts += [f"group {group}" for group in self.groups]
        parts += [f"service account {account}" for account in self.service_accounts]
        if self.node:
            parts.append("the node itself")
        if can := self.can:
            resource = ".".join(filter(None, [can.resource, can.group]))
            target = "/".join(filter(None, [resource, can.subresource]))
            parts.append(" ".join(filter(None, ["whoever may", can.verb, target, can.name])))
        return " or ".join(parts) if in_full else listed(parts)

    @property
    def title(self) -> str:
        """Words for a variable that says whether the requester is one of them."""
        return f"is {who}" if len(who := self.describe()) <= 40 else "is permitted"


class CommonFields(Model):
    """The fields under `spec` that every kind has."""

    description: str | None = None
    """One line, shown in reports and kept as an annotation."""
    help: Text | None = None
    """A sentence or URL that is added to each denial."""
    enforcement: Enforcements = "deny"
    """What a violation leads to: `deny`, `warn`, `audit`, or a list such as `[deny, audit]`."""
    namespaces: Namespaces | None = None
    """Where the spec applies. The default is everywhere. It has no effect on cluster-scoped kinds."""
    exempt: Subjects | None = None
    """Whom the spec never stops. This covers the caller, not the controllers that act later."""
    environments: Environments | None = None
    """The spec exists only in these environments of the project. The default is everywhere."""


class Header(Model):
    """What every document of the language starts with. Each kind narrows `kind`."""

    api_version: Literal["vapc/v1"]
    """The version of the spec language."""
    kind: str
    """The kind of spec."""
    metadata: Metadata
    """The spec's name, labels and annotations."""


class Spec(Header):
    """A document that generates policies. Each kind narrows `spec`."""

    spec: CommonFields
    """What to enforce."""
