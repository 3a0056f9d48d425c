"""The flags and files of etcd and kube-apiserver."""

from __future__ import annotations

import base64
import json
import secrets
from pathlib import Path
from typing import Any

from vapc.admission.policies import GROUP, MUTATING_POLICY
from vapc.admission.reading import without_mutation
from vapc.kube.catalog import Catalog
from vapc.live.processes import LOOPBACK
from vapc.releases import Release

AUDIT_LOG = "audit.log"
CERTIFICATE = "certs/apiserver.crt"
KUBECONFIG = "kubeconfig"
# No webhook takes part in an offline decision, and a suite must never make the server call out.
NO_WEBHOOKS = "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook"

_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived", "ResponseStarted"],
    "rules": [
        {
            "level": "Metadata",
            "users": ["admin"],
            "verbs": ["create", "update", "patch", "delete", "deletecollection"],
        }
    ],
}


def feature_flags(release: Release) -> list[str]:
    """The gates that vapc counts as on, the user's own, and the API versions that go with them."""
    asked = [*release.profile.assumed_gates, *dict(release.feature_gates)]
    gates = {name: release.has(name) for name in asked if (stock := release.stock_gate(name)) and not stock.is_locked}
    # A gate's kinds are served only in a version that is switched on too, and some gates stall the server without.
    versions = ["api/all"] if any(is_on for _, is_on in release.feature_gates) else release.profile.extra_versions
    if not without_mutation(release):
        gates |= {"MutatingAdmissionPolicy": True} if not release.has("MutatingAdmissionPolicy") else {}
        served = Catalog(release).versions(GROUP, MUTATING_POLICY)
        versions = [*versions, *(each.api_version for each in served if not each.served_by_default)]
    return [
        *(f"--feature-gates={name}={str(is_on).lower()}" for name, is_on in gates.items()),
        *(f"--runtime-config={version}=true" for version in versions),
    ]


def etcd_flags(client_port: int, peer_port: int) -> list[str]:
    client, peer = f"http://{LOOPBACK}:{client_port}", f"http://{LOOPBACK}:{peer_port}"
    return [
        f"--listen-client-urls={client}",
        f"--advertise-client-urls={client}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
        "--heartbeat-interval=20",
        "--election-timeout=100",
    ]


def apiserver_flags(port: int, etcd_port: int) -> list[str]:
    """Paths are those of `write_files`, relative to the folder that the server runs in."""
    return [
        f"--etcd-servers=http://{LOOPBACK}:{etcd_port}",
        f"--secure-port={port}",
        f"--bind-address={LOOPBACK}",
        f"--advertise-address={LOOPBACK}",
        "--endpoint-reconciler-type=none",
        "--cert-dir=certs",
        "--service-account-key-file=signing.key",
        "--service-account-signing-key-file=signing.key",
        "--service-account-issuer=https://localhost",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=Webhook,RBAC",
        "--authorization-webhook-config-file=webhook.json",
        "--authorization-webhook-version=v1",
        "--authorization-webhook-cache-authorized-ttl=1ns",
        "--authorization-webhook-cache-unauthorized-ttl=1ns",
        "--allow-privileged",
        "--audit-policy-file=audit.json",
        f"--audit-log-path={AUDIT_LOG}",
        "--audit-log-maxsize=100000",
    ]


def write_files(folder: Path, port: int, token: str, webhook_url: str) -> None:
    cluster = {"server": f"https://{LOOPBACK}:{port}", "certificate-authority": str(folder / CERTIFICATE)}
    (folder / KUBECONFIG).write_text(_kubeconfig(cluster, {"token": token}))
    (folder / "webhook.json").write_text(_kubeconfig({"server": webhook_url}, {}))
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    (folder / "audit.json").write_text(json.dumps(_AUDIT_POLICY))
    (folder / "signing.key").write_text(_signing_key())


def _kubeconfig(cluster: dict[str, Any], user: dict[str, Any]) -> str:
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "vapc", "cluster": cluster}],
        "users": [{"name": "admin", "user": user}],
        "contexts": [{"name": "vapc", "context": {"cluster": "vapc", "user": "admin"}}],
        "current-context": "vapc",
    }
    return json.dumps(config)


def _signing_key() -> str:
    """A P-256 key for service account tokens. In RFC 5915 that is a random number between two fixed parts."""
    version_and_length, curve_name = bytes.fromhex("3031 020101 0420"), bytes.fromhex("a00a 0608 2a8648ce3d030107")
    number = (1 + secrets.randbits(255)).to_bytes(32)
    text = base64.encodebytes(version_and_length + number + curve_name).decode()
    return f"-----BEGIN EC PRIVATE KEY-----\n{text}-----END EC PRIVATE KEY-----\n"
