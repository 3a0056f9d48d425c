"""Tells when the server has loaded or dropped policies, which it does in the background about once a second.

Policies load and go in the order written, so marker policies written last act only once all the others do.
"""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Iterable

from vapc.kube.catalog import Catalog
from vapc.live.errors import wait_for
from vapc.live.objects import Objects
from vapc.live.roles import CLUSTER_ROLES
from vapc.live.server import Server
from vapc.live.storage import PERMANENT_NAME
from vapc.source import Object

_PROBE = "vapc-probe"


def await_loading(
    server: Server, objects: Objects, parameter_kinds: Iterable[tuple[str, str]], mutating: bool = False
) -> str:
    """Wait until the policies are in force and their parameter kinds known. Gives a marker for `await_dropping`.

    Mutating policies are loaded apart from the others, so with `mutating` each marker has a twin of that kind.
    """
    names = []
    for api_version, kind in parameter_kinds:
        if not objects.discovery.find(api_version, kind):
            continue
        # Once no bound policy uses a built-in kind, the server never follows it again (kubernetes/kubernetes#130887).
        prefix = PERMANENT_NAME if Catalog(server.release).find(api_version, kind) else "vapc-marker-"
        names.append(prefix + hashlib.sha256(f"{api_version}/{kind}".encode()).hexdigest()[:12])
        _install(server, names[-1], {"paramKind": {"apiVersion": api_version, "kind": kind}}, mutating)
    names.append(f"vapc-marker-{secrets.token_hex(6)}")
    _install(server, names[-1], {}, mutating)
    wait_for(
        lambda: all(name in seen for seen in _signs(server)[: 1 + mutating] for name in names), "the policies to load"
    )
    return names[-1]


def await_dropping(server: Server, marker: str) -> None:
    wait_for(lambda: marker not in "".join(_signs(server)), "the policies to be dropped")


def _install(server: Server, name: str, spec: Object, mutating: bool) -> None:
    rule = {"apiGroups": ["rbac.authorization.k8s.io"], "apiVersions": ["v1"], "resources": ["clusterroles"]}
    constraints = {"resourceRules": [rule | {"operations": ["CREATE"], "resourceNames": [_PROBE]}]}
    specs = {
        "v1/validatingadmissionpolicies": spec
        | {"matchConstraints": constraints, "validations": [{"expression": "false"}]},
        "v1/validatingadmissionpolicybindings": {"policyName": name, "validationActions": ["Warn"]},
    }
    if mutating:
        version = server.release.profile.mutating_policy_version
        labelling = {"expression": f"Object{{metadata: Object.metadata{{labels: {{'{name}': ''}}}}}}"}
        mutations = [{"patchType": "ApplyConfiguration", "applyConfiguration": labelling}]
        specs[f"{version}/mutatingadmissionpolicies"] = spec | {
            "matchConstraints": constraints,
            "mutations": mutations,
            "reinvocationPolicy": "Never",
        }
        specs[f"{version}/mutatingadmissionpolicybindings"] = {"policyName": name}
    for resource, body in specs.items():
        server.call(
            "POST", f"/apis/admissionregistration.k8s.io/{resource}", {"metadata": {"name": name}, "spec": body}
        )


def _signs(server: Server) -> tuple[str, str]:
    """The warnings of the validating markers, and the labels of the mutating ones."""
    reply = server.call("POST", f"{CLUSTER_ROLES}?dryRun=All", {"metadata": {"name": _PROBE}})
    return "\n".join(reply.warnings), "\n".join(reply.body["metadata"].get("labels", ()) if reply.ok else ())
