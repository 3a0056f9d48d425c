"""DeviceAccess: a policy for each way to a device (claim, extended resource, allocation), and one for the labels."""

from __future__ import annotations

from vapc.lowering.context import Context
from vapc.lowering.devices.api import device_apis, label_policy, pod_spec_rules
from vapc.lowering.emit.builder import PolicyBuilder
from vapc.lowering.emit.selectors import NAMESPACE_NAME_LABEL
from vapc.source import FieldPath, Object
from vapc.spec.device_access import DeviceAccess

# Every class can be asked for as an extended resource of this name, whether or not it has one of its own.
_IMPLICIT_RESOURCE = "deviceclass.resource.kubernetes.io/{}"


def lower(context: Context[DeviceAccess]) -> list[Object]:
    apis = device_apis(context)
    if apis is None:
        return []
    spec = context.model.spec
    resources = list(dict.fromkeys([*spec.extended_resources, *map(_IMPLICIT_RESOURCE.format, spec.device_classes)]))
    has_taints = any(release.stock_gate("DRADeviceTaints") for release in apis.by_release)

    claims = PolicyBuilder(context, "claims", [apis.new_claims])
    claims.render("device-access/claims.cel.j2", apis=apis, has_taints=has_taints)
    pods = PolicyBuilder(context, "pods", pod_spec_rules()).render("device-access/pods.cel.j2", resources=resources)
    allocations = PolicyBuilder(context, "allocations", [apis.claim_status])
    if spec.drivers:
        allocations.render("device-access/allocations.cel.j2")
    return [*claims.manifests(), *pods.manifests(), *allocations.manifests(), *_label_guard(context)]


def _label_guard(context: Context[DeviceAccess]) -> list[Object]:
    editors, labels = context.model.spec.label_editors, _selected_labels(context)
    if editors and labels:
        what, effect = "a label that gives access to devices", "decides which devices the namespace may use"
        return label_policy(context, labels, editors, what=what, effect=effect).manifests()
    if editors:
        message, hint = "no entry of allow selects on a label, so there is none to guard", "remove labelEditors"
        context.warn("no-effect", message, ("spec", "labelEditors"), hint)
    elif labels:
        label, path = next(iter(labels.items()))
        message = f"whoever can label a namespace can let it in, because nothing guards the label {label}"
        context.warn("unguarded-label", message, path, "add labelEditors, such as {groups: [platform-admins]}")
    return []


def _selected_labels(context: Context[DeviceAccess]) -> dict[str, FieldPath]:
    """The labels that `allow` depends on, each with its first selector. The server keeps the name label true."""
    labels: dict[str, FieldPath] = {}
    for index, entry in enumerate(context.model.spec.allow):
        if selector := entry.namespaces.selector:
            for label in (*selector.match_labels, *(each.key for each in selector.match_expressions)):
                labels.setdefault(label, ("spec", "allow", index, "namespaces", "selector"))
    return {label: path for label, path in labels.items() if label != NAMESPACE_NAME_LABEL}
