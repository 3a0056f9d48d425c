"""What is asked of the API server, and by whom."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from vapc.source import Document

OPERATIONS = ("CREATE", "UPDATE", "DELETE", "CONNECT")


class User(NamedTuple):
    """A requester. The group system:authenticated need not be listed."""

    username: str = "user"
    groups: Sequence[str] = ()
    uid: str = ""
    extra: Mapping[str, Sequence[str]] = MappingProxyType({})

    def authenticated(self) -> User:
        """The user with the group that the server adds to everyone."""
        groups = self.groups
        if "system:authenticated" in groups or "system:unauthenticated" in groups:
            return self
        last = "system:unauthenticated" if self.username == "system:anonymous" else "system:authenticated"
        return User(self.username, (*groups, last), self.uid, self.extra)


class Request(NamedTuple):
    """One request, with its objects as the user wrote them."""

    operation: str = "CREATE"
    object: Document | None = None
    old_object: Document | None = None
    user: User = User()
    subresource: str = ""
    resource: str = ""
    """The target, as `apps/v1/deployments` or `v1/pods`. Needed only if the body's kind does not tell."""
    namespace: str = "default"
    """For a namespaced object that names none."""
    name: str = ""
    """For a body that names none, as the options of an exec."""
    dry_run: bool = False
    options: Mapping[str, Any] = MappingProxyType({})
    """What the client adds to `request.options`, such as `gracePeriodSeconds` or `fieldManager`."""
    is_in_collection: bool = False
    """One of the deletions of a deletecollection, which has no `request.name`."""
