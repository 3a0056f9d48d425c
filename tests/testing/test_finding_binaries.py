import pytest

from tests.support.suites import OWNED, OWNER_POLICY, suite, write
from vapc.live import find_binaries
from vapc.releases import Release


@pytest.fixture
def install(here, monkeypatch):
    """Puts a program that claims to be some kube-apiserver in one of the places that are searched."""
    for variable, folder in {"KUBEBUILDER_ASSETS": "assets", "XDG_CACHE_HOME": "cache", "PATH": "path"}.items():
        monkeypatch.setenv(variable, str(here / folder))

    def put(folder, version, name="kube-apiserver"):
        write(here / folder / name, f"#!/bin/sh\necho Kubernetes v{version}\n").chmod(0o755)

    return put


CACHE = "cache/vapc/kubernetes/1.34/bin"
CHOICES = {
    "KUBEBUILDER_ASSETS first": ({"assets": "1.34.0", CACHE: "1.34.3", "path": "1.34.3"}, "assets"),
    "then the cache": ({CACHE: "1.34.3", "path": "1.34.3"}, CACHE),
    "never another release": ({"assets": "1.33.4", CACHE: "nonsense", "path": "1.34.1"}, "path"),
}


@pytest.mark.parametrize(("versions", "chosen"), CHOICES.values(), ids=CHOICES.keys())
def test_choice(here, install, versions, chosen):
    for folder, version in versions.items():
        install(folder, version)
    assert find_binaries(Release(1, 34)) == here / chosen


PROBLEMS = {
    "none": ({}, ["no kube-apiserver 1.34 was found", "micromamba create", "KUBEBUILDER_ASSETS"]),
    "another release": ({"kube-apiserver": "1.33.4"}, ["assets/kube-apiserver is 1.33"]),
    "no etcd": ({"kube-apiserver": "1.34.0"}, ["etcd is neither in"]),
    "programs that stop at once": ({"kube-apiserver": "1.34.0", "etcd": "1.34.0"}, ["has stopped: Kubernetes v1.34.0"]),
}


@pytest.mark.parametrize(("programs", "parts"), PROBLEMS.values(), ids=PROBLEMS.keys())
def test_a_live_run_says_what_is_missing(vapc, here, install, programs, parts):
    for name, version in programs.items():
        install("assets", version, name)
    result = vapc("test", "--live", write(here / "a.test.yaml", suite(OWNER_POLICY, {"object": OWNED})))
    assert result.exit_code == 2
    assert [part for part in parts if part not in result.stderr] == [], result.stderr


def test_a_system_without_sighup_is_told_so(vapc, here, monkeypatch):
    monkeypatch.delattr("signal.SIGHUP")
    result = vapc("test", "--live", write(here / "a.test.yaml", suite(OWNER_POLICY, {"object": OWNED})))
    assert (result.exit_code, "error[live-unsupported]" in result.stderr) == (2, True)
