"""Asks the cluster's authorizer what the requesting user, or a service account, may do."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from vapc.cel import names
from vapc.cel.errors import EvalError, no_such_overload
from vapc.cel.libraries.go_strings import SPACE
from vapc.cel.library import Library, traversal_cost
from vapc.cel.types import BOOL, STRING, ObjectType, Type
from vapc.cel.values import Opaque, Value, size_of
from vapc.releases.cel import Cel

library = Library("authorizer")

AUTHORIZER = ObjectType("kubernetes.authorization.Authorizer")
PATH_CHECK = ObjectType("kubernetes.authorization.PathCheck")
GROUP_CHECK = ObjectType("kubernetes.authorization.GroupCheck")
RESOURCE_CHECK = ObjectType("kubernetes.authorization.ResourceCheck")
DECISION = ObjectType("kubernetes.authorization.Decision")

AUTHORIZER_TYPES: dict[str, Type] = {"authorizer": AUTHORIZER, "authorizer.requestResource": RESOURCE_CHECK}
CHECK_COST = 350_000


class Attributes(NamedTuple):
    """A question for the authorizer. One with a `path` is about that URL path, and not about a resource."""

    username: str
    groups: tuple[str, ...]
    verb: str = ""
    path: str | None = None
    group: str = ""
    resource: str = ""
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    field_selector: str = ""
    label_selector: str = ""


Authorize = Callable[[Attributes], tuple[bool, str]]


def authorizer_variables(request: Attributes, authorize: Authorize) -> dict[str, Value]:
    """The values of `AUTHORIZER_TYPES` for a request. `authorize` says whether something is allowed, and why."""
    return {
        "authorizer": Authorizer(Attributes(request.username, request.groups), authorize),
        "authorizer.requestResource": ResourceCheck(request, authorize),
    }


class _Incomparable(Opaque):
    __slots__ = ()

    def equals(self, other: Value) -> bool:
        raise no_such_overload()

    def unwrapped(self) -> Value:
        raise no_such_overload()


class Question(_Incomparable):
    """A question as far as it has been put."""

    __slots__ = ("attributes", "authorize")

    def __init__(self, attributes: Attributes, authorize: Authorize) -> None:
        self.attributes, self.authorize = attributes, authorize

    def plain(self) -> Value:
        return {field: value for field, value in self.attributes._asdict().items() if value and field != "groups"}


class Authorizer(Question):
    __slots__ = ()
    cel_type, go_type = AUTHORIZER, "library.authorizerVal"


class PathCheck(Question):
    __slots__ = ()
    cel_type, go_type = PATH_CHECK, "library.pathCheckVal"


class GroupCheck(Question):
    __slots__ = ()
    cel_type, go_type = GROUP_CHECK, "library.groupCheckVal"


class ResourceCheck(Question):
    __slots__ = ()
    cel_type, go_type = RESOURCE_CHECK, "library.resourceCheckVal"


class Decision(_Incomparable):
    __slots__ = ("allowed", "reason")
    cel_type, go_type = DECISION, "library.decisionVal"

    def __init__(self, allowed: bool, reason: str) -> None:
        self.allowed, self.reason = allowed, reason

    def plain(self) -> Value:
        return {"allowed": self.allowed, "reason": self.reason}


@library.function("serviceAccount", [AUTHORIZER, STRING, STRING], AUTHORIZER, member=True)
def service_account(authorizer: Authorizer, namespace: str, name: str) -> Authorizer:
    """Ask on behalf of the service account with this namespace and name. It is not in `system:authenticated`."""
    if names.dns1123_subdomain_problems(name):
        raise EvalError("Invalid service account name")
    if names.dns1123_label_problems(namespace):
        raise EvalError("Invalid service account namespace")
    groups = ("system:serviceaccounts", f"system:serviceaccounts:{namespace}")
    return Authorizer(Attributes(f"system:serviceaccount:{namespace}:{name}", groups), authorizer.authorize)


@library.function("path", [AUTHORIZER, STRING], PATH_CHECK, member=True)
def for_path(authorizer: Authorizer, path: str) -> PathCheck:
    """Ask about a URL path that is not a resource, such as `/healthz`."""
    if not path.strip(SPACE):
        raise EvalError("path must not be empty")
    return PathCheck(authorizer.attributes._replace(path=path), authorizer.authorize)


@library.function("group", [AUTHORIZER, STRING], GROUP_CHECK, member=True)
def for_group(authorizer: Authorizer, group: str) -> GroupCheck:
    """Ask about an API group; `''` is the core group."""
    return GroupCheck(authorizer.attributes._replace(group=group), authorizer.authorize)


@library.function("resource", [GROUP_CHECK, STRING], RESOURCE_CHECK, member=True)
def for_resource(check: GroupCheck, resource: str) -> ResourceCheck:
    """Ask about a resource of the group, by its plural name."""
    if not resource.strip(SPACE):
        raise EvalError("resource must not be empty")
    return ResourceCheck(check.attributes._replace(resource=resource), check.authorize)


@library.function("subresource", [RESOURCE_CHECK, STRING], RESOURCE_CHECK, member=True)
def for_subresource(check: ResourceCheck, subresource: str) -> ResourceCheck:
    """Ask about a subresource."""
    return ResourceCheck(check.attributes._replace(subresource=subresource), check.authorize)


@library.function("namespace", [RESOURCE_CHECK, STRING], RESOURCE_CHECK, member=True)
def in_namespace(check: ResourceCheck, namespace: str) -> ResourceCheck:
    """Ask about one namespace."""
    return ResourceCheck(check.attributes._replace(namespace=namespace), check.authorize)


@library.function("name", [RESOURCE_CHECK, STRING], RESOURCE_CHECK, member=True)
def for_name(check: ResourceCheck, name: str) -> ResourceCheck:
    """Ask about one object."""
    return ResourceCheck(check.attributes._replace(name=name), check.authorize)


def _selector_cost(_check: Value, selector: Value) -> int:
    """A list, the reading, and 50 for each requirement, of which there may be one to every two characters."""
    return 10 + traversal_cost(selector) + (size_of(selector) + 1) // 2 * 50


@library.function(
    "fieldSelector", [RESOURCE_CHECK, STRING], RESOURCE_CHECK, member=True, since=Cel.SELECTORS, cost=_selector_cost
)
def with_field_selector(check: ResourceCheck, selector: str) -> ResourceCheck:
    """Ask about the objects that match a field selector. RBAC takes no notice of it."""
    return ResourceCheck(check.attributes._replace(field_selector=selector), check.authorize)


@library.function(
    "labelSelector", [RESOURCE_CHECK, STRING], RESOURCE_CHECK, member=True, since=Cel.SELECTORS, cost=_selector_cost
)
def with_label_selector(check: ResourceCheck, selector: str) -> ResourceCheck:
    """Ask about the objects that match a label selector. RBAC takes no notice of it."""
    return ResourceCheck(check.attributes._replace(label_selector=selector), check.authorize)


@library.function("check", [RESOURCE_CHECK, STRING], DECISION, member=True, cost=CHECK_COST)
@library.function("check", [PATH_CHECK, STRING], DECISION, member=True, cost=CHECK_COST)
def decide(check: Question, verb: str) -> Decision:
    """The decision on a verb. Three of these exceed the cost limit of an expression."""
    return Decision(*check.authorize(check.attributes._replace(verb=verb)))


@library.function("allowed", [DECISION], BOOL, member=True)
def allowed(decision: Decision) -> bool:
    """Whether it is allowed."""
    return decision.allowed


@library.function("reason", [DECISION], STRING, member=True)
def reason(decision: Decision) -> str:
    """The authorizer's reason, which may be empty."""
    return decision.reason


@library.function("errored", [DECISION], BOOL, member=True)
def errored(_decision: Decision) -> bool:
    """Whether the authorizer failed, which RBAC never does."""
    return False


@library.function("error", [DECISION], STRING, member=True)
def error(_decision: Decision) -> str:
    """How the authorizer failed, or `''`."""
    return ""
