"""DeviceSharing: a policy for each way of sharing that the spec limits."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.kube.workloads import WORKLOADS
from vapc.lowering.context import Context
from vapc.lowering.devices.api import DeviceApis, common_api, device_apis, pod_spec_rules, require
from vapc.lowering.devices.controllers import controller_users
from vapc.lowering.emit.builder import PolicyBuilder, resource_rule
from vapc.source import Object
from vapc.spec.device_sharing import DeviceSharing

# A policy has one kind of parameter. For each: the end of the policy's name, and the field in which a pod names one.
_LOOKUPS = {
    "ResourceClaim": ("by-claim", "resourceClaimName"),
    "ResourceClaimTemplate": ("by-template", "resourceClaimTemplateName"),
}
# Every one in the request's namespace. Denying where there is none would refuse every pod there.
_ALL_IN_NAMESPACE = {"selector": {}, "parameterNotFoundAction": "Allow"}
_REPLICATED = [each for each in WORKLOADS if each.kind in ("Deployment", "ReplicaSet", "StatefulSet")]


def lower(context: Context[DeviceSharing]) -> list[Object]:
    spec = context.model.spec
    _report_idle_fields(context)
    apis = device_apis(context)
    if apis and not spec.shared_capacity:
        path = ("spec", "sharedCapacity")
        require(context, lambda release: release.stock_gate("DRAConsumableCapacity"), "sharedCapacity", path)
    if apis is None or context.errors:
        return []
    if spec.max_pods_per_claim and spec.safe_waiting is None:
        message = "a pod that waits for a limited claim can have other pods evicted, and a rollout can wait for itself"
        hint = "add safeWaiting: true to refuse both, or safeWaiting: false to accept the risk"
        context.warn("unsafe-waiting", message, ("spec", "maxPodsPerClaim"), hint)
    policies = [*_claim_policies(context, apis), *_pod_policies(context, apis)]
    return [manifest for policy in policies for manifest in policy.manifests()]


def _report_idle_fields(context: Context[DeviceSharing]) -> None:
    spec = context.model.spec
    on_pods = {"maxContainersPerRequest": spec.max_containers_per_request, "safeWaiting": spec.safe_waiting}
    on_claims = {
        "maxPodsPerClaim": spec.max_pods_per_claim,
        "adminAccess: false": not spec.admin_access,
        "sharedCapacity: false": not spec.shared_capacity,
    }
    for field, is_set in on_pods.items():
        if is_set and not (spec.claim_names or spec.lookup):
            message = f"{field} needs claimNames or lookup, because a pod never names a device class"
            hint = 'add claimNames: ["nic-*"] with the names of your claims and templates, or lookup: true'
            context.error("no-effect", message, ("spec", field), hint)
    for field, value, needed in (
        ("claimNames", spec.claim_names, on_pods),
        ("lookup", spec.lookup, on_pods),
        ("drivers", spec.drivers, on_claims),
        ("safeWaiting", spec.safe_waiting, {"maxPodsPerClaim": spec.max_pods_per_claim}),
    ):
        if value and not any(needed.values()):
            hint = f"add {next(iter(needed))}: 1, or remove {field}"
            context.error("no-effect", f"{field} has no effect without {' or '.join(needed)}", ("spec", field), hint)
    if not (context.errors or any((on_claims | on_pods).values())):
        hint = "set adminAccess: false, sharedCapacity: false, maxPodsPerClaim or maxContainersPerRequest"
        context.error("no-effect", "this spec limits nothing", ("spec",), hint)


def _claim_policies(context: Context[DeviceSharing], apis: DeviceApis) -> Iterator[PolicyBuilder]:
    spec = context.model.spec
    for name, rule, is_wanted in (
        ("admin-access", apis.new_claims, not spec.admin_access),
        ("admin-allocations", apis.claim_status, not spec.admin_access and spec.drivers),
        ("capacity", apis.new_claims, not spec.shared_capacity),
        ("capacity-allocations", apis.claim_status, not spec.shared_capacity),
        ("pods", apis.claim_status, spec.max_pods_per_claim),
    ):
        if is_wanted:
            yield PolicyBuilder(context, name, [rule]).render(f"device-sharing/{name}.cel.j2", apis=apis)


def _pod_policies(context: Context[DeviceSharing], apis: DeviceApis) -> Iterator[PolicyBuilder]:
    """Each rule on pods has a policy for `claimNames`, and with `lookup` one for each kind that it must read."""
    spec = context.model.spec
    pattern = "^(" + "|".join(glob.replace(".", "[.]").replace("*", ".*") for glob in spec.claim_names) + ")$"
    values = {"apis": apis, "pattern": pattern, "controller": controller_users("deployment-controller")}
    for name, rules, kinds, is_wanted in (
        ("containers", _container_rules(context), list(_LOOKUPS), spec.max_containers_per_request),
        ("waiting", pod_spec_rules(_REPLICATED), ["ResourceClaim"], spec.safe_waiting),
    ):
        template = f"device-sharing/{name}.cel.j2"
        if is_wanted and spec.claim_names:
            yield PolicyBuilder(context, name, rules).render(template, lookup=None, **values)
        for kind in kinds if is_wanted and spec.lookup else ():
            suffix, field = _LOOKUPS[kind]
            policy = PolicyBuilder(context, f"{name}-{suffix}", rules)
            policy.read_parameters(_parameter_version(context, apis), kind, _ALL_IN_NAMESPACE)
            yield policy.render(template, lookup=field, **values)


def _parameter_version(context: Context[DeviceSharing], apis: DeviceApis) -> str:
    hint = "use claimNames until the upgrade is over: where that version is not served, every pod would be refused"
    return common_api(context, apis, "lookup reads claims in", ("spec", "lookup"), hint).api_version


def _container_rules(context: Context[DeviceSharing]) -> list[Object]:
    """The server lets a resize give claims to containers that had none."""
    can_resize = any("resize" in pods.subresources for each in context.catalogs if (pods := each.find("v1", "Pod")))
    return pod_spec_rules() + ([resource_rule("", "v1", ["pods/resize"], ["UPDATE"])] if can_resize else [])
