"""The format of a test suite."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from vapc.releases import target_release
from vapc.spec import Model, SpecError
from vapc.spec.names import NamespaceName, Text, syntax

Verdict = Literal["allow", "deny"]
Operation = Literal["CREATE", "UPDATE", "DELETE", "CONNECT"]

# Whether each operation has an `object` and an `oldObject`.
_OBJECTS: dict[Operation, tuple[bool, bool]] = {
    "CREATE": (True, False),
    "UPDATE": (True, True),
    "DELETE": (False, True),
    "CONNECT": (True, False),
}


def _has_type(value: dict[str, Any]) -> dict[str, Any]:
    for name in ("apiVersion", "kind"):
        if not (isinstance(value.get(name), str) and value[name]):
            raise SpecError(f'an object needs the field "{name}", a string', code="not-an-object")
    return value


def _is_release(text: str) -> str:
    target_release(text)
    return text


PathOrObject = Text | Annotated[dict[str, Any], AfterValidator(_has_type)]
# These travel as HTTP headers in a live run, as they do with `kubectl --as`.
HeaderText = Annotated[str, syntax("name", lambda text: not (text and text.isprintable()), "write it on one line")]
ResourceName = Annotated[
    str, syntax("resource", lambda text: text.count("/") not in (1, 2), "write it as apps/v1/deployments or v1/pods")
]


class Requester(Model):
    """Who makes a request."""

    username: HeaderText = "user"
    """The user's name. A service account's is `system:serviceaccount:NAMESPACE:NAME`."""
    groups: list[HeaderText] = Field(default_factory=list)
    """Only `system:authenticated` is added, so list a service account's own groups if a policy reads them."""
    uid: HeaderText | None = None
    """The user's unique id."""
    extra: dict[HeaderText, list[HeaderText]] = Field(default_factory=dict)
    """What else the authenticator says of the user."""


class Options(Model):
    """What a client adds to `request.options`."""

    grace_period_seconds: int | None = None
    """Of a DELETE. For a pod the server fills it in: 0 if the pod is on no node or has ended, else the pod's own."""
    propagation_policy: Literal["Orphan", "Background", "Foreground"] | None = None
    """Of a DELETE. kubectl sends `Background`."""
    orphan_dependents: bool | None = None
    """Of a DELETE, from an old client."""
    preconditions: dict[Literal["uid", "resourceVersion"], str] | None = None
    """Of a DELETE."""
    ignore_store_read_error_with_cluster_breaking_potential: bool | None = None
    """Of a DELETE."""
    field_manager: Text | None = None
    """Of a CREATE or an UPDATE."""
    field_validation: Literal["Ignore", "Warn", "Strict"] | None = None
    """Of a CREATE or an UPDATE. kubectl sends `Strict`."""


class Expectation(Model):
    """What a request must get. Each field is checked only if it is present."""

    verdict: Verdict | None = None
    """Whether the request is admitted. It may be left out beside `rules`, `ran` or `object`."""
    rules: list[Text] | None = None
    """Exactly the rules that fail, each as `spec/rule`, whether they deny, warn or audit."""
    ran: list[Text] | None = None
    """Specs or policies that must each have matched the request and been evaluated."""
    reason: (
        Literal["Invalid", "Forbidden", "Unauthorized", "RequestEntityTooLarge", "InternalError", "BadRequest"] | None
    ) = None
    """The denial's reason."""
    policy: Text | None = None
    """The name of the spec or policy that denies."""
    message: Text | None = None
    """Part of the message of the denial, or else of one of `rules`. Without it, an evaluation error fails the case."""
    warnings: list[str] | None = None
    """One entry for each warning, in any order, each a part of its text."""
    audit_annotations: dict[str, str] | None = None
    """All the audit annotations, with their exact values."""
    object: Annotated[dict[str, Any], Field(min_length=1)] | None = None
    """Part of the admitted object: a map has at least these keys, null means absent, and a list has as many items."""

    @property
    def names(self) -> set[str]:
        """The specs and policies that it counts on."""
        return {*filter(None, [self.policy]), *(self.ran or ()), *(rule.partition("/")[0] for rule in self.rules or ())}

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.verdict is None and self.rules is None and not self.ran and not self.object:
            raise SpecError('expect needs the field "verdict", "rules", "ran" or "object"', code="missing-field")
        if self.verdict == "deny" and self.object:
            raise SpecError("a denied request has no admitted object", "object")
        for name in ("reason", "policy", *(() if self.rules else ("message",))):
            if self.verdict != "deny" and getattr(self, name) is not None:
                hint = "to check a warning, write `warnings: [part of its text]`"
                message = f"only a denial has a {name}, and the verdict is {self.verdict or 'left out'}"
                raise SpecError(message, name, hint=hint if self.verdict else "add `verdict: deny`")
        return self


# Only the form that was written is tried, so that a mistake in it is the only one reported.
VerdictOrExpectation = Annotated[
    Annotated[Verdict, Tag("short form")] | Annotated[Expectation, Tag("long form")],
    Discriminator(lambda value: "long form" if isinstance(value, dict) else "short form"),
]


class Case(Model):
    """One request, and what it must get."""

    name: Text
    """What the case shows. No two in a suite are the same."""
    user: Requester = Requester()
    """Who asks. The request itself counts as authorised."""
    object: PathOrObject | None = None
    """The request's body: the path of a file that holds one object, `file#Kind/name`, or the object."""
    objects: Text | Annotated[list[Text], Field(min_length=1)] | None = None
    """In place of `object`: files, folders or globs. Each object in them makes a case of its own."""
    old_object: PathOrObject | None = None
    """The object as it is before an UPDATE or a DELETE: a path, or the object."""
    changes: Annotated[dict[str, Any], Field(min_length=1)] | None = Field(None, alias="set")
    """Values by path, to change in `object`. With only `oldObject`, the case is its UPDATE. Null removes a field."""
    operation: Operation | None = None
    """By default `object` alone is CREATE (CONNECT for exec and the like), both UPDATE, `oldObject` alone DELETE."""
    subresource: Text | None = None
    """The subresource that is written, such as `status`, `scale`, `eviction` or `exec`."""
    resource: ResourceName | None = None
    """The target where the body is of another kind, such as `apps/v1/deployments` or `v1/pods`."""
    resource_name: Text | None = None
    """The target's name where the body has none, as with exec. The default is `unnamed`."""
    namespace: NamespaceName = "default"
    """The namespace of a namespaced object that names none."""
    dry_run: bool = False
    """Whether the request is a dry run."""
    options: Options | None = None
    """What the client adds to `request.options`."""
    expect: VerdictOrExpectation | None = None
    """The verdict, or more of the decision. Without it the case is decided and shown, and neither passes nor fails."""

    @property
    def effective_operation(self) -> Operation:
        if self.operation:
            return self.operation
        if self.old_object is not None:
            return "UPDATE" if self._has_object or self.changes else "DELETE"
        return "CREATE"

    @property
    def _has_object(self) -> bool:
        return self.object is not None or self.objects is not None

    @property
    def expectation(self) -> Expectation | None:
        return Expectation(verdict=self.expect) if isinstance(self.expect, str) else self.expect

    @model_validator(mode="after")
    def _has_the_objects_of_its_operation(self) -> Self:
        if self.object is not None and self.objects is not None:
            raise SpecError('a case has "object" or "objects", not both', "objects")
        operation = self.effective_operation
        given = (
            self._has_object or bool(self.changes and self.old_object and operation == "UPDATE"),
            self.old_object is not None,
        )
        if not any(given):
            raise SpecError('a case needs "object", "oldObject" or both', code="missing-field")
        if given != _OBJECTS[operation]:
            names = zip(("object", "oldObject"), _OBJECTS[operation], strict=True)
            wanted = " and ".join(f'"{name}"' if is_wanted else f'no "{name}"' for name, is_wanted in names)
            raise SpecError(f"{operation} takes {wanted}", "operation")
        for name in self.options.model_dump(by_alias=True, exclude_unset=True) if self.options else ():
            if operation not in (("CREATE", "UPDATE") if name.startswith("field") else ("DELETE",)):
                raise SpecError(f"{operation} has no option {name}", "options", name)
        return self


class Suite(Model):
    """Requests, and the decisions that some policies must give them."""

    api_version: Literal["vapc/v1"]
    """The version of this format."""
    kind: Literal["TestSuite"]
    """Marks the file as a suite."""
    kubernetes: Annotated[str, AfterValidator(_is_release)] | None = None
    """The release that the suite is for, in quotes. It wins over `--kubernetes`."""
    environment: str | None = None
    """The environment of the project that the suite is for. It wins over `--env`."""
    feature_gates: dict[str, bool] | str = Field(default_factory=dict[str, bool])
    """Where the cluster departs from a stock one, such as `{ImageVolume: true}`. Each wins over `--feature-gates`."""
    policies: Annotated[list[PathOrObject], Field(min_length=1)]
    """Specs, or plain policies with their bindings: files and folders relative to this file, or objects."""
    cluster: list[PathOrObject] = Field(default_factory=list)
    """What exists already, such as Namespaces, CRDs, parameters and RBAC: files, folders or objects."""
    anchors: list[Any] | dict[str, Any] = Field(default_factory=list)
    """Not read. A place to define YAML anchors for the cases to use."""
    cases: Annotated[list[Case], Field(min_length=1)]
    """The requests. They do not affect each other."""
