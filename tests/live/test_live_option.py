"""`vapc test --live`."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.checking.objects import workload
from tests.support.suites import OWNED, OWNER_POLICY, UNOWNED, config_map, failures, policy, report_of, suite, write
from vapc.live.errors import wait_for

pytestmark = pytest.mark.live


@pytest.fixture(autouse=True)
def _binaries(require_binaries):
    require_binaries()


def test_only_real_differences_fail(vapc, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(write(tmp_path / "kubeconfig", "not: [yaml")))
    several = [each for name in "abcdef" for each in policy(name, "object.data.owner != ''", actions=["Deny", "Audit"])]
    # A uid is made by the server, and is random.
    shows_uid = {"expression": "object.data.owner != 'uid'", "messageExpression": "string(object.metadata.uid)"}
    cases = {
        "any of several policies may be the one reported": {"object": UNOWNED, "expect": "deny"},
        "a generated name": {"object": UNOWNED | {"metadata": {"generateName": "map-"}}, "expect": "deny"},
        "a difference, with no expectation": {"object": config_map(owner="uid")},
        "an invalid object": {"object": config_map("Not_A_Name", owner=""), "expect": "deny"},
    }
    named = [case | {"name": name} for name, case in cases.items()]
    path = write(tmp_path / "a.test.yaml", suite(several + policy("uid", shows_uid), *named))
    report = report_of(vapc, path, "--live")
    assert [case["passed"] for case in report["cases"]] == [True, True, False, False], failures(report)
    assert report["cases"][2]["problems"] == ["the server's denial differs from the offline one"]
    assert report["cases"][3]["decision"]["verdict"] == "invalid"


def test_a_workload_stands_for_its_scale(vapc, tmp_path):
    spec = {"match": {"kinds": ["Deployment"]}, "rules": [{"field": "spec.replicas", "max": 5}]}
    limit = {"apiVersion": "vapc/v1", "kind": "Policy", "metadata": {"name": "limit"}, "spec": spec}
    scaling = {"subresource": "scale", "oldObject": workload("web", "Deployment", app="app")}
    cases = [
        scaling | {"set": {"spec.replicas": count}, "expect": verdict} for count, verdict in [(0, "allow"), (6, "deny")]
    ]
    assert failures(report_of(vapc, write(tmp_path / "a.test.yaml", suite([limit], *cases)), "--live")) == {}


def programs_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "cwd").startswith(str(folder)):
                found.append(process)
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
def test_nothing_outlives_the_run(tmp_path, ending):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [
        sys.executable,
        "-m",
        "vapc",
        "test",
        "--live",
        write(tmp_path / "a.test.yaml", suite(OWNER_POLICY, {"object": OWNED})),
    ]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, start_new_session=True) as run:
        wait_for(lambda: len(programs_in(scratch)) == 2, "etcd and kube-apiserver")
        os.killpg(run.pid, ending)
        run.wait()
        if ending == signal.SIGKILL:
            wait_for(lambda: not any(scratch.iterdir()), "the supervisor to clean up")
        assert (programs_in(scratch), list(scratch.iterdir())) == ([], [])
        assert run.stderr.read() == b""
    assert run.returncode in (-ending, 128 + ending)
