"""Under the real controllers, a workload that an Exception admits also gets its pods."""

import pytest

from tests.support.specs import spec
from vapc.live.errors import wait_for
from vapc.source import dump_yaml

pytestmark = pytest.mark.live

CONTROLLERS = "--controllers=daemonset-controller,cronjob-controller,job-controller"
NAMESPACE = "namespaces/monitoring"


def waiver(name, **limits):
    fields = {"reason": "A test.", "rules": ["restricted/host-namespaces"], "namespaces": ["monitoring"]}
    return spec("Exception", fields | limits, name)


SPECS = [
    spec("PodSecurity", {"level": "restricted"}, "restricted"),
    waiver("by-account", serviceAccountNames=["exporter"]),
    waiver("by-name", names=["named*"]),
    waiver("by-label", selector={"matchLabels": {"app": "labelled"}}),
]


def template(name, restart):
    context = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    pod = {
        "serviceAccountName": "exporter" if name == "exporter" else "default",
        "hostNetwork": True,
        "restartPolicy": restart,
        "tolerations": [{"operator": "Exists"}],
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [{"name": "app", "image": "app", "securityContext": context}],
    }
    return {"metadata": {"labels": {"app": name}}, "spec": pod}


def workloads(name):
    """Each with its path."""
    daemons = {"selector": {"matchLabels": {"app": name}}, "template": template(name, "Always")}
    jobs = {"schedule": "@yearly", "jobTemplate": {"spec": {"template": template(name, "Never")}}}
    return [
        (f"/apis/apps/v1/{NAMESPACE}/daemonsets", {"metadata": {"name": name}, "spec": daemons}),
        (f"/apis/batch/v1/{NAMESPACE}/cronjobs", {"metadata": {"name": name}, "spec": jobs}),
    ]


def test_an_excepted_daemon_set_and_cron_job_get_their_pods(fresh_server, vapc, tmp_path):
    (tmp_path / "specs.yaml").write_text("---\n".join(map(dump_yaml, SPECS)))
    assert vapc("compile", tmp_path / "specs.yaml", "-o", tmp_path / "out").exit_code == 0
    server = fresh_server(stock=True)
    assert server.call("POST", "/api/v1/nodes", {"metadata": {"name": "node-1"}}).ok
    server.kubectl("create", "namespace", "monitoring")
    for account in ("default", "exporter"):
        server.kubectl("create", "serviceaccount", account, "-n", "monitoring")
    server.kubectl("apply", "-f", tmp_path / "out")
    for path, body in [*workloads("other"), (f"/api/v1/{NAMESPACE}/pods", template("other", "Never"))]:
        probe = ("POST", path + "?dryRun=All", body | {"metadata": {"name": "other"}})
        wait_for(lambda probe=probe: "hostNetwork" in server.call(*probe).message, "the policies to load")

    names = ("exporter", "named", "labelled")
    for name in names:
        for path, body in workloads(name):
            reply = server.call("POST", path, body)
            assert reply.ok, reply.message
        # The controller then makes up for a run that was missed, so nobody waits for the clock.
        status = '{"status": {"lastScheduleTime": "2020-06-01T00:00:00Z"}}'
        server.kubectl("patch", "cronjob", name, "-n", "monitoring", "--subresource=status", "-p", status)

    def owners():
        pods = [each["metadata"] for each in server.call("GET", f"/api/v1/{NAMESPACE}/pods").body["items"]]
        return {(each["labels"]["app"], each["ownerReferences"][0]["kind"]) for each in pods}

    with server.component("kube-controller-manager", CONTROLLERS):
        wanted = {(name, kind) for name in names for kind in ("DaemonSet", "Job")}
        wait_for(lambda: owners() == wanted, "each workload to get a pod", seconds=90)
