"""AdminAccess: a policy for new claims, one for allocation results, and one for the labels of Namespaces."""

from __future__ import annotations

from vapc.lowering.builder import PolicyBuilder, resource_rule
from vapc.lowering.context import Context
from vapc.lowering.controllers import controller_users
from vapc.lowering.devices import ADMIN_LABEL, OLD_ADMIN_LABEL, device_api
from vapc.source import Object
from vapc.spec.admin_access import AdminAccess

_LABEL_WRITERS = ("namespaces", "namespaces/status", "namespaces/finalize")


def lower(context: Context[AdminAccess]) -> list[Object]:
    api = device_api(context)
    if api is None:
        return []
    label = context.model.spec.namespace_label or api.admin_label

    # These two see exempt requests, in order to audit them.
    claims = PolicyBuilder(context, "claims", [api.new_claims], skip_exempt=False)
    controller = controller_users("resource-claim-controller")
    claims.render("admin-access/claims.cel.j2", api=api, label=label, controller=controller)
    allocations = PolicyBuilder(context, "allocations", [api.claim_status], skip_exempt=False)
    if api.has_admin_results:
        allocations.render("admin-access/allocations.cel.j2", api=api)

    # Both releases' labels are guarded, or a tenant could set one ahead of an upgrade.
    rule = resource_rule("", "v1", _LABEL_WRITERS, ["CREATE", "UPDATE"])
    labels = PolicyBuilder(context, "labels", [rule], in_every_namespace=True)
    labels.render("admin-access/labels.cel.j2", labels=sorted({label, ADMIN_LABEL, OLD_ADMIN_LABEL}))
    return [*claims.manifests(), *allocations.manifests(), *labels.manifests()]
