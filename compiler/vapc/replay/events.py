"""An event of an audit log, and what it says of its request."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from vapc.admission import User
from vapc.admission.enforcement import FAILURE_ANNOTATION
from vapc.diagnostics import Position
from vapc.source import Document, Object
from vapc.source.fragment import Fragment

_OPERATIONS = {
    "create": "CREATE",
    "update": "UPDATE",
    "patch": "UPDATE",
    "delete": "DELETE",
    "deletecollection": "DELETE",
}
WRITE_VERBS = frozenset(_OPERATIONS)
CONNECT_SUBRESOURCES = ("exec", "attach", "portforward", "proxy")

# The policies themselves, and the two plugins that come after them.
_REFUSED_AT_OR_AFTER_POLICIES = re.compile(
    r"AdmissionPolicy '|admission webhook \"|is forbidden: (exceeded|failed|insufficient) quota|for quota: "
)
_REFUSED_BEFORE_POLICIES = re.compile(r" is (forbidden|invalid): ")


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True)


class _UserInfo(_Part):
    username: str = ""
    uid: str = ""
    groups: list[str] | None = None
    extra: dict[str, list[str]] | None = None


class ObjectRef(_Part):
    api_group: str = ""
    api_version: str = "v1"
    resource: str = ""
    subresource: str = ""
    namespace: str = ""
    name: str = ""


class _Status(_Part):
    code: int = 200
    message: str = ""


class Event(_Part):
    """The fields of an audit.k8s.io Event that a replay reads."""

    audit_id: str = Field("", alias="auditID")
    stage: str = "ResponseComplete"
    stage_timestamp: str | None = None
    verb: str
    request_uri: str = Field("", alias="requestURI")
    user: _UserInfo
    impersonated_user: _UserInfo | None = None
    object_ref: ObjectRef | None = None
    response_status: _Status | None = None
    request_object: Any = None
    response_object: Any = None
    annotations: dict[str, str] | None = None


class Key(NamedTuple):
    """Names a stored object, in all its versions."""

    group: str
    plural: str
    namespace: str
    name: str


class Entry:
    """An event about a resource, and where it was logged."""

    __slots__ = ("code", "event", "file", "key", "line", "operation", "ref", "response", "version")

    def __init__(self, event: Event, ref: ObjectRef, file: str, line: int) -> None:
        self.event, self.ref, self.file, self.line = event, ref, file, line
        self.code = event.response_status.code if event.response_status else 200
        self.operation = _OPERATIONS.get(event.verb, "")
        """As admission names it. Empty for a read."""
        if ref.subresource in CONNECT_SUBRESOURCES:
            self.operation = "CONNECT"
        elif self.code == 201 and self.operation == "UPDATE":
            self.operation = "CREATE"  # An apply, or a PUT, of what did not exist.
        self.response: Object | None = event.response_object if is_object(event.response_object) else None
        """The response, unless it is only a Status."""
        name = ref.name or (text_of(self.response, "name") if self.response else "")
        self.key = Key(ref.api_group, ref.resource, "" if ref.resource == "namespaces" else ref.namespace, name)
        self.version = resource_version(self.response) if self.response else 0

    @property
    def api_version(self) -> str:
        return f"{self.ref.api_group}/{self.ref.api_version}".lstrip("/")

    @property
    def kind(self) -> str:
        """That of the response, or for want of it the resource's plural."""
        is_own = self.response and self.response["apiVersion"] == self.api_version
        return self.response["kind"] if self.response and is_own else self.ref.resource

    @property
    def resource(self) -> str:
        """Such as `deployments.apps/scale`."""
        ref = self.ref
        return f"{f'{ref.resource}.{ref.api_group}'.rstrip('.')}/{ref.subresource}".rstrip("/")

    @property
    def user(self) -> User:
        user = self.event.impersonated_user or self.event.user
        return User(user.username, user.groups or (), user.uid, user.extra or {})

    @property
    def position(self) -> Position:
        return Position(self.file, self.line)

    @property
    def has_failed(self) -> bool:
        return self.code >= 400

    @property
    def reached_policies(self) -> bool:
        """False if the server refused the request before it came to validating admission. True where in doubt."""
        if not self.has_failed:
            return True
        annotations = self.event.annotations or {}
        message = self.event.response_status.message if self.event.response_status else ""
        if FAILURE_ANNOTATION in annotations or _REFUSED_AT_OR_AFTER_POLICIES.search(message):
            return True
        if self.code == 401 or annotations.get("authorization.k8s.io/decision") == "forbid":
            return False
        if self.code in (403, 422):
            return not _REFUSED_BEFORE_POLICIES.search(message)
        # Admission comes first for these, and only then does the server look for the pod.
        if self.operation == "CONNECT" or self.ref.subresource in ("binding", "eviction"):
            return True
        return self.code >= 500 or (self.code == 409 and self.operation == "CREATE")

    def document(self, value: Object) -> Document:
        return document_at(self.position, value)

    def describe(self) -> dict[str, Any]:
        """What a replay's result has beyond a check's."""
        return {
            "auditID": self.event.audit_id,
            "user": (self.event.impersonated_user or self.event.user).username,
            "operation": self.operation,
            "subresource": self.ref.subresource,
        }


def document_at(position: Position, value: Object) -> Document:
    return Document(value, Fragment(position.file, "", position.line))


def is_object(body: Any) -> bool:
    return (
        type(body) is dict
        and type(body.get("metadata")) is dict
        and type(body.get("apiVersion")) is str
        and type(body.get("kind")) is str
        and (body["apiVersion"], body["kind"]) != ("v1", "Status")
    )


def text_of(obj: Object, field: str) -> str:
    """A field of the metadata, or "" if it is no text."""
    value = obj["metadata"].get(field)
    return value if type(value) is str else ""


def resource_version(obj: Object) -> int:
    """Greater for each later state of an object, or 0 if the object does not say."""
    text = text_of(obj, "resourceVersion")
    return int(text) if text.isdecimal() and len(text) < 40 else 0
