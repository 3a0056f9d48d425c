"""Pods to put to a PodSecurity spec, and the rules that they fail."""

import copy
import random

from tests.support.specs import manifests_of, spec
from vapc.admission import Admission, Cluster, Request
from vapc.releases import DEFAULT
from vapc.source import Document

SAFE = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
_PROFILES = [{"type": "RuntimeDefault"}, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "p"}]
_SELINUX = [{"type": name} for name in ("container_t", "container_kvm_t", "container_engine_t", "spc_t", "")]
_SYSCTLS = (
    "kernel.shm_rmid_forced kernel.msgmax net.ipv4.ip_local_reserved_ports net.ipv4.tcp_fin_timeout net.ipv4.tcp_rmem"
)
# For each field, values on both sides of what the standards allow. None leaves the field out.
_OF_EITHER = {
    "runAsNonRoot": [True, False, None],
    "runAsUser": [0, 1000],
    "seccompProfile": [*_PROFILES, None],
    "appArmorProfile": _PROFILES,
    "seLinuxOptions": [*_SELINUX, {"user": "root"}, {"role": "r"}, {"level": "s0", "user": ""}],
    "windowsOptions": [{"hostProcess": False}, {"runAsUserName": "app"}],
}
_OF_CONTAINER = {
    "privileged": [True, False],
    "allowPrivilegeEscalation": [True, None],
    "procMount": ["Default", "Unmasked"],
    "capabilities": [
        None,
        {"drop": ["all"]},
        {"drop": ["NET_RAW", "ALL"], "add": ["NET_BIND_SERVICE"]},
        {"drop": ["ALL"], "add": ["CHOWN", "KILL"]},
        {"add": ["NET_ADMIN"]},
    ],
}
_VOLUMES = [
    {},
    {"hostPath": {"path": "/proc"}},
    {"nfs": {"server": "nfs.example.com", "path": "/"}},
    {"configMap": {"name": "c"}},
    {"secret": {"secretName": "s"}},
    {"csi": {"driver": "csi.example.com"}},
    {"persistentVolumeClaim": {"claimName": "c"}},
    {"downwardAPI": {}},
    {"image": {"reference": "example.com/data:1"}},
]


def safe_pod(containers=1):
    """One that meets the restricted level."""
    context = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    each = {"image": "example.com/app:1", "securityContext": SAFE}
    listed = [{"name": f"c{number}", **copy.deepcopy(each)} for number in range(containers)]
    body = {"securityContext": context, "containers": listed}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": body}


def random_pod(seed):
    """A safe pod with a few changes. A server finds some of them invalid."""
    chance, pod = random.Random(seed), safe_pod(3)
    body, containers = pod["spec"], pod["spec"]["containers"]

    def now_and_then(holder, choices, odds=0.07):
        for field, values in choices.items():
            if chance.random() < odds:
                holder[field] = chance.choice(values)
                if holder[field] is None:
                    del holder[field]

    sysctls = [[{"name": name, "value": "1"}] for name in _SYSCTLS.split()]
    now_and_then(body["securityContext"], _OF_EITHER | {"sysctls": sysctls}, 0.15)
    now_and_then(body, {name: [True, False] for name in ("hostNetwork", "hostPID", "hostIPC")}, 0.1)
    now_and_then(body, {"hostUsers": [False], "volumes": [[{"name": "v", **each}] for each in _VOLUMES]}, 0.3)
    handlers = [{kind: {"port": 80, "host": host}} for kind in ("httpGet", "tcpSocket") for host in ("", "192.0.2.1")]
    hooks = [{when: handler} for when in ("postStart", "preStop") for handler in handlers]
    for number, container in enumerate(containers):
        now_and_then(container["securityContext"], _OF_EITHER | _OF_CONTAINER)
        if container["securityContext"].get("privileged"):
            container["securityContext"].pop("allowPrivilegeEscalation", None)
        port = 8000 + number
        now_and_then(container, {"ports": [[{"containerPort": port, "hostPort": each}] for each in (0, 0, port)]}, 0.2)
        now_and_then(container, dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe"), handlers), 0.04)
        now_and_then(container, {"lifecycle": hooks})
    profiles = ["", "runtime/default", "localhost/p", "unconfined"]
    annotations = [{"container.apparmor.security.beta.kubernetes.io/c0": each} for each in profiles]
    now_and_then(pod["metadata"], {"annotations": annotations}, 0.15)
    if chance.random() < 0.15:
        _make_windows(body, is_host_process=chance.random() < 0.4)
    if chance.random() < 0.5:
        body["initContainers"] = [{**containers.pop(), "restartPolicy": "Always"}]
    return pod


def _make_windows(body, is_host_process):
    body["os"] = {"name": "windows"}
    for holder in (body, *body["containers"]):
        holder["securityContext"] = {
            key: value for key, value in holder["securityContext"].items() if key == "runAsNonRoot"
        }
    if is_host_process:
        body["hostNetwork"] = True
        body["securityContext"]["windowsOptions"] = {"hostProcess": True}


def as_deployment(pod):
    labels = {"app": "web"}
    template = {
        "metadata": {"labels": labels, "annotations": pod["metadata"].get("annotations", {})},
        "spec": pod["spec"],
    }
    body = {"selector": {"matchLabels": labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": body}


def admission_of(*others, release=DEFAULT, engine="native", cluster=(), **fields):
    manifests = manifests_of(spec("PodSecurity", fields, "standards"), *others, release=release, cluster=cluster)
    return Admission(list(map(Document.of, manifests)), Cluster(release, map(Document.of, cluster)), engine)


def failed_rules(admission, obj, old=None, **request):
    operation = "UPDATE" if old else "CREATE"
    decision = admission.decide(Request(operation, Document.of(obj), old and Document.of(old), **request))
    assert not any(each.is_error for each in decision.violations), decision.message
    return sorted({each.rule.name for each in decision.violations})
