"""PodSecurity beside the server's own plugin."""

import os
import re

import pytest

from tests.pod_security.pods import admission_of, as_deployment, failed_rules, random_pod, safe_pod
from tests.support.specs import manifests_of, spec
from vapc.admission import Request
from vapc.live import ask_server
from vapc.source import Document

pytestmark = pytest.mark.live

PODS = int(os.environ.get("VAPC_PODS", "120"))
# What the plugin calls each control.
REASONS = {
    "hostProcess": "host-process",
    "host namespaces": "host-namespaces",
    "privileged": "privileged",
    "non-default capabilities": "capabilities",
    "unrestricted capabilities": "capabilities",
    "hostPath volumes": "volumes",
    "restricted volume types": "volumes",
    "hostPort": "host-ports",
    "probe or lifecycle host": "host-probes",
    "forbidden AppArmor profile": "apparmor",
    "forbidden AppArmor profiles": "apparmor",
    "seLinuxOptions": "selinux",
    "procMount": "proc-mount",
    "seccompProfile": "seccomp",
    "forbidden sysctls": "sysctls",
    "allowPrivilegeEscalation != false": "privilege-escalation",
    "runAsNonRoot != true": "run-as-non-root",
    "runAsUser=0": "run-as-user",
}


def pods_of_namespace(server, name, labels):
    server.call("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
    server.call("POST", f"/api/v1/namespaces/{name}/serviceaccounts", {"metadata": {"name": "default"}})
    return f"/api/v1/namespaces/{name}/pods?dryRun=All"


def failed_controls(reply):
    if reply.ok:
        return []
    reasons = re.sub(r" \([^()]*\)", "", re.split(r'violates PodSecurity "[^"]*": ', reply.message)[1])
    return sorted({REASONS[reason] for reason in reasons.split(", ")})


@pytest.mark.parametrize("release", os.environ.get("VAPC_RELEASES", "1.34").split(","))
def test_random_pods_fail_the_controls_that_the_plugin_names(server_for, release):
    server = server_for(release)
    anywhere = pods_of_namespace(server, "standards", {})
    pods = [pod for pod in map(random_pod, range(PODS)) if server.call("POST", anywhere, pod).ok]
    assert len(pods) > PODS / 2
    seen = set()
    for level in ("baseline", "restricted"):
        for version in ("1.21", "1.24", "1.30", release):
            labels = {
                "pod-security.kubernetes.io/enforce": level,
                "pod-security.kubernetes.io/enforce-version": f"v{version}",
            }
            path = pods_of_namespace(server, f"{level}-{version.replace('.', '-')}", labels)
            admission = admission_of(level=level, version=version, release=server.release)
            for pod in pods:
                expected = failed_controls(server.call("POST", path, pod))
                ours = [failed_rules(admission, each) for each in (pod, as_deployment(pod))]
                assert ours == [expected, expected], (level, version, pod)
                seen.update(expected)
    assert seen >= set(REASONS.values()) - {"host-probes", "proc-mount"}


def test_the_server_decides_as_the_evaluator_does(server):
    """The last pods have 50 containers, which must be within the cost limit whether or not they pass."""
    careless = safe_pod(50)
    for container in careless["spec"]["containers"]:
        container["securityContext"] = {"privileged": True}
    pods = [*map(random_pod, range(15)), careless, safe_pod(50)]
    requests = [Request(object=Document.of(each)) for pod in pods for each in (pod, as_deployment(pod))]
    policies = [Document.of(each) for each in manifests_of(spec("PodSecurity", {"level": "restricted"}, "standards"))]
    answers = ask_server(server, policies, [], requests)
    decisions = map(admission_of(level="restricted").decide, requests)
    pairs = [pair for pair in zip(answers, decisions, strict=True) if pair[0].verdict != "invalid"]
    assert [(answer.verdict, answer.message) for answer, _ in pairs] == [
        (ours.verdict, ours.message) for _, ours in pairs
    ]
    assert [answer.verdict for answer in answers[-4:]] == ["deny", "deny", "allow", "allow"]
