"""The variables that each kind of expression may use, typed as the API server types them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from vapc.cel import types
from vapc.cel.engine import Environment
from vapc.cel.libraries.authorizer import AUTHORIZER_TYPES
from vapc.cel.types import BOOL, DYN, INT, STRING, TIMESTAMP, ListOf, MapOf, ObjectType, Type
from vapc.releases import Release


def _object(name: str, strings: str = "", **fields: Type) -> ObjectType:
    return ObjectType(f"kubernetes.{name}", dict.fromkeys(strings.split(), STRING) | fields)


_STRINGS = ListOf(STRING)
_KIND = _object("GroupVersionKind", "group version kind")
_RESOURCE = _object("GroupVersionResource", "group version resource")

REQUEST = _object(
    "AdmissionRequest",
    "name namespace operation subResource requestSubResource",
    kind=_KIND,
    resource=_RESOURCE,
    requestKind=_KIND,
    requestResource=_RESOURCE,
    userInfo=_object("UserInfo", "username uid", groups=_STRINGS, extra=MapOf(STRING, _STRINGS)),
    dryRun=BOOL,
    options=DYN,
)
NAMESPACE = _object(
    "Namespace",
    # The server declares `UID`, though the value has `uid`.
    metadata=_object(
        "NamespaceMetadata",
        "name generateName namespace UID resourceVersion",
        labels=MapOf(STRING, STRING),
        annotations=MapOf(STRING, STRING),
        creationTimestamp=TIMESTAMP,
        deletionTimestamp=TIMESTAMP,
        deletionGracePeriodSeconds=INT,
        generation=INT,
        finalizers=_STRINGS,
    ),
    spec=_object("NamespaceSpec", finalizers=_STRINGS),
    status=_object(
        "NamespaceStatus",
        "phase",
        conditions=ListOf(_object("NamespaceCondition", "type status reason message", lastTransitionTime=TIMESTAMP)),
    ),
)

_KEPT_TYPES = (BOOL, INT, STRING, TIMESTAMP, types.UINT, types.DOUBLE, types.BYTES, types.DURATION, types.NULL)


def environment(
    release: Release,
    *,
    params: bool,
    authorizer: bool = True,
    variables: Mapping[str, Type] | None = None,
    patch_types: bool = False,
) -> Environment:
    """Equal arguments give the same object, so that policies share the programs of equal expressions."""
    return _environment(
        release, params, authorizer, None if variables is None else tuple(variables.items()), patch_types
    )


@cache
def _environment(
    release: Release, params: bool, authorizer: bool, variables: tuple[tuple[str, Type], ...] | None, patch_types: bool
) -> Environment:
    declared = {"object": DYN, "oldObject": DYN, "request": REQUEST, "namespaceObject": NAMESPACE}
    if params:
        declared["params"] = DYN
    if authorizer:
        declared |= AUTHORIZER_TYPES
    if variables is not None:
        declared["variables"] = ObjectType("kubernetes.variables", dict(variables))
    return Environment(release, declared, patch_types, name=repr((release, params, authorizer, variables, patch_types)))


def variable_type(result: Type) -> Type:
    """A variable keeps the type of a scalar, a list or a map. Any other, such as an optional, becomes dyn."""
    if isinstance(result, ListOf):
        return ListOf(variable_type(result.item))
    if isinstance(result, MapOf):
        return MapOf(variable_type(result.key), variable_type(result.value))
    return result if result in _KEPT_TYPES else DYN
