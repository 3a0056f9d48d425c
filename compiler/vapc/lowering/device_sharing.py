"""DeviceSharing: a policy for each way of sharing that the spec limits."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.lowering.builder import PolicyBuilder, resource_rule
from vapc.lowering.context import Context
from vapc.lowering.devices import DeviceApi, device_api, pod_spec_rules
from vapc.source import Object
from vapc.spec.device_sharing import DeviceSharing

_CONTAINERS = "device-sharing/containers.cel.j2"
# A policy has one kind of parameter. For each: the policy's suffix, and the field in which a pod names one.
_LOOKUPS = {
    "ResourceClaim": ("containers-by-claim", "resourceClaimName"),
    "ResourceClaimTemplate": ("containers-by-template", "resourceClaimTemplateName"),
}
# Every one in the request's namespace. Denying where there is none would refuse every pod there.
_ALL_IN_NAMESPACE = {"selector": {}, "parameterNotFoundAction": "Allow"}


def lower(context: Context[DeviceSharing]) -> list[Object]:
    _report_idle_fields(context)
    api = device_api(context)
    if api is None or context.errors:
        return []
    return [manifest for policy in _policies(context, api) for manifest in policy.manifests()]


def _report_idle_fields(context: Context[DeviceSharing]) -> None:
    spec = context.model.spec
    if spec.max_containers_per_request and not (spec.claim_names or spec.lookup):
        message = "maxContainersPerRequest needs claimNames or lookup, because a pod never names a device class"
        hint = 'add claimNames: ["nic-*"] with the names of your claims and templates, or lookup: true'
        context.error("no-effect", message, ("spec", "maxContainersPerRequest"), hint)
    for field, value, needed, limit in (
        ("claimNames", spec.claim_names, "maxContainersPerRequest", spec.max_containers_per_request),
        ("lookup", spec.lookup, "maxContainersPerRequest", spec.max_containers_per_request),
        ("drivers", spec.drivers, "maxPodsPerClaim", spec.max_pods_per_claim),
    ):
        if value and not limit:
            hint = f"add {needed}: 1, or remove {field}"
            context.error("no-effect", f"{field} has no effect without {needed}", ("spec", field), hint)
    if spec.admin_access and not (context.errors or spec.max_pods_per_claim or spec.max_containers_per_request):
        hint = "set adminAccess: false, maxPodsPerClaim or maxContainersPerRequest"
        context.error("no-effect", "this spec limits nothing", ("spec",), hint)


def _policies(context: Context[DeviceSharing], api: DeviceApi) -> Iterator[PolicyBuilder]:
    spec = context.model.spec
    if not spec.admin_access:
        policy = PolicyBuilder(context, "admin-access", [api.new_claims])
        yield policy.render("device-sharing/admin-access.cel.j2", api=api)
    if spec.max_pods_per_claim:
        yield PolicyBuilder(context, "pods", [api.claim_status]).render("device-sharing/pods.cel.j2", api=api)
    if spec.claim_names:
        policy = PolicyBuilder(context, "containers", _container_rules(context))
        yield policy.render(_CONTAINERS, api=api, pattern=_pattern(spec.claim_names), lookup=None)
    if spec.lookup:
        for kind, (suffix, field) in _LOOKUPS.items():
            policy = PolicyBuilder(context, suffix, _container_rules(context))
            policy.read_parameters(api.api_version, kind, _ALL_IN_NAMESPACE)
            yield policy.render(_CONTAINERS, api=api, lookup=field)


def _container_rules(context: Context[DeviceSharing]) -> list[Object]:
    """The server lets a resize give claims to containers that had none."""
    pods = context.catalog.find("v1", "Pod")
    can_resize = pods is not None and "resize" in pods.subresources
    return pod_spec_rules() + ([resource_rule("", "v1", ["pods/resize"], ["UPDATE"])] if can_resize else [])


def _pattern(globs: list[str]) -> str:
    return "^(" + "|".join(glob.replace(".", "[.]").replace("*", ".*") for glob in globs) + ")$"
