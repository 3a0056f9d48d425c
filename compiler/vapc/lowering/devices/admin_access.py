"""AdminAccess: a policy for new claims, one for allocation results, and one for the labels of Namespaces."""

from __future__ import annotations

from vapc.lowering.context import Context
from vapc.lowering.devices.api import device_apis, label_policy
from vapc.lowering.devices.controllers import controller_users
from vapc.lowering.emit.builder import PolicyBuilder
from vapc.releases.profiles import ADMIN_LABEL, OLD_ADMIN_LABEL
from vapc.source import Object
from vapc.spec.admin_access import AdminAccess


def lower(context: Context[AdminAccess]) -> list[Object]:
    apis = device_apis(context)
    if apis is None:
        return []
    spec = context.model.spec
    # Across an upgrade either release's label will do: from 1.33 the server itself insists on its own.
    opening = list(dict.fromkeys(spec.namespace_label or api.admin_label for api in apis.by_release.values()))

    # These two see exempt requests, in order to audit them.
    claims = PolicyBuilder(context, "claims", [apis.new_claims], skip_exempt=False)
    controller = controller_users("resource-claim-controller")
    claims.render("admin-access/claims.cel.j2", apis=apis, labels=opening, controller=controller)
    allocations = PolicyBuilder(context, "allocations", [apis.claim_status], skip_exempt=False)
    if apis.in_any("has_admin_results"):
        allocations.render("admin-access/allocations.cel.j2", apis=apis)

    # Both releases' labels are guarded, or a tenant could set one ahead of an upgrade.
    guarded = {*opening, ADMIN_LABEL, OLD_ADMIN_LABEL}
    effect = "grants admin access to devices"
    labels = label_policy(context, guarded, spec.label_editors, what="an admin-access label", effect=effect)
    return [*claims.manifests(), *allocations.manifests(), *labels.manifests()]
