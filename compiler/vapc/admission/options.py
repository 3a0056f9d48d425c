"""`request.options`: what the client sent, and what the server makes of it before it asks the policies."""

from __future__ import annotations

from vapc.admission.attributes import Attributes
from vapc.source import Object

_KINDS = {"CREATE": "CreateOptions", "UPDATE": "UpdateOptions", "DELETE": "DeleteOptions"}
# These are deleted in two steps, and the server makes sure that both meet the same object.
_DELETED_BY_UID = ("namespaces", "customresourcedefinitions.apiextensions.k8s.io")


def options_of(attributes: Attributes) -> Object | None:
    """None for a CONNECT, whose options are its object."""
    request, target = attributes.request, attributes.target
    if target.operation not in _KINDS:
        return None
    options = {"kind": _KINDS[target.operation], "apiVersion": "meta.k8s.io/v1", **request.options}
    if request.dry_run:
        options["dryRun"] = ["All"]
    if target.operation == "DELETE" and (old := attributes.old_object):
        if target.qualified_name in _DELETED_BY_UID:
            options["preconditions"] = {"uid": old["metadata"].get("uid", ""), **options.get("preconditions", {})}
        elif (period := _grace_period(attributes, old)) is not None:
            options["gracePeriodSeconds"] = period
    return options


def repeats_a_deletion(attributes: Attributes) -> bool:
    """No policy is asked about the DELETE of a pod or namespace that is on its way out, unless it cuts the wait."""
    old = attributes.old_object
    if attributes.target.operation != "DELETE" or not old or "deletionTimestamp" not in old["metadata"]:
        return False
    if attributes.target.is_namespace:
        return bool(old.get("spec", {}).get("finalizers"))
    granted, asked = old["metadata"].get("deletionGracePeriodSeconds"), _asked_period(attributes)
    return attributes.target.qualified_name == "pods" and bool(granted) and (asked is None or asked >= granted)


def _asked_period(attributes: Attributes) -> int | None:
    period: int | None = attributes.request.options.get("gracePeriodSeconds")
    return 1 if period is not None and period < 0 else period


def _grace_period(attributes: Attributes, old: Object) -> int | None:
    asked = _asked_period(attributes)
    if attributes.target.qualified_name != "pods" or "deletionTimestamp" in old["metadata"]:
        return asked
    spec = old.get("spec", {})
    if not spec.get("nodeName") or old.get("status", {}).get("phase") in ("Succeeded", "Failed"):
        return 0
    return spec.get("terminationGracePeriodSeconds", 0) if asked is None else asked
