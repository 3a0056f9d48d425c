"""Specs written inline, and what they compile to."""

import copy

from vapc.lowering import compile_specs
from vapc.releases import DEFAULT
from vapc.source import Document

TEMPLATE = {"spec": {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu.example.com"}}]}}}

# Between them, these use every field of the device kinds that all releases have.
FULL_FIELDS = {
    "AdminAccess": {
        "labelEditors": {"groups": ["platform-admins"]},
        "deviceClasses": ["gpu.example.com"],
        "requesters": {"users": ["mona"], "serviceAccounts": ["ops/probe"], "node": "self"},
        "exempt": {"can": {"verb": "override", "group": "example.com", "resource": "guards", "name": "gpu"}},
    },
    "DeviceSharing": {
        "deviceClasses": ["nic.example.com"],
        "drivers": ["nic.example.com"],
        "adminAccess": False,
        "maxPodsPerClaim": 1,
        "maxContainersPerRequest": 1,
        "claimNames": ["nic-*"],
        "lookup": True,
    },
    "ClusterTemplate": {
        "namespaces": {"names": ["default"]},
        "publishers": {"users": ["pat"]},
        "requireUse": True,
        "template": TEMPLATE,
    },
}


def spec(kind, fields, name="example", **metadata):
    return {"apiVersion": "vapc/v1", "kind": kind, "metadata": {"name": name, **metadata}, "spec": fields}


def manifests_of(*specs, release=DEFAULT, cluster=()):
    compiled = compile_specs([Document.of(each) for each in specs], release, [Document.of(each) for each in cluster])
    return [manifest for each in compiled for manifest in each.manifests]


def in_version(document, version):
    """A claim or template written in v1, as a version from before `exactly` has it. Anything else is left alone."""
    if document is None or document.value["apiVersion"] != "resource.k8s.io/v1":
        return document
    value = copy.deepcopy(document.value) | {"apiVersion": f"resource.k8s.io/{version}"}
    claim = value["spec"].get("spec", value["spec"])
    for request in claim.get("devices", {}).get("requests", []):
        request.update(request.pop("exactly", {}))
    return document.with_value(value)


def request_in_version(request, version):
    objects = {"object": in_version(request.object, version), "old_object": in_version(request.old_object, version)}
    return request._replace(**objects)
