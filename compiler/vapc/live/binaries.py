"""Finds etcd and the Kubernetes programs of one release."""

from __future__ import annotations

import functools
import os
import shutil
import signal
import subprocess
from pathlib import Path

from vapc.diagnostics import Diagnostic, InputError
from vapc.releases import Release


class MissingBinariesError(InputError):
    """A program that a live run needs is not installed."""


def find_binaries(release: Release) -> Path:
    """The first folder that holds kube-apiserver of exactly this release."""
    if not hasattr(signal, "SIGHUP"):  # The supervisor needs POSIX signals and sessions to leave nothing running.
        message = "a live server needs SIGHUP and the other POSIX signals, which this system lacks"
        raise MissingBinariesError(Diagnostic("live-unsupported", message, hint="use Linux, macOS or WSL"))
    others = []
    for folder in _candidate_folders(release):
        if program := shutil.which("kube-apiserver", path=folder):
            found = _release_of(program)
            if found == Release(release.major, release.minor):
                return folder
            others.append(f"{program} is {found}" if found else f"{program} does not run")
    problem = f"no kube-apiserver {release} was found"
    raise _missing(f"{problem} ({'; '.join(others)})" if others else problem, release)


def find_program(name: str, binaries: Path, release: Release) -> str:
    """A program that lies beside kube-apiserver, or else on PATH."""
    if program := shutil.which(name, path=binaries) or shutil.which(name):
        return os.path.abspath(program)
    raise _missing(f"{name} is neither in {binaries} nor on PATH", release)


def _candidate_folders(release: Release) -> list[Path]:
    names = [os.environ.get("KUBEBUILDER_ASSETS"), str(_cached_prefix(release) / "bin"), *os.get_exec_path()]
    return list(dict.fromkeys(Path(name).absolute() for name in names if name))


def _cached_prefix(release: Release) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "vapc", "kubernetes", str(release))


@functools.cache
def _release_of(program: str) -> Release | None:
    try:
        output = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=60).stdout
        return Release.parse(output.removeprefix("Kubernetes").strip())
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None


def _missing(problem: str, release: Release) -> MissingBinariesError:
    hint = (
        "set KUBEBUILDER_ASSETS to a folder that holds etcd and kube-apiserver, "
        f"such as the one that `setup-envtest use -p path {release}.x` prints"
    )
    if release.profile.is_on_conda_forge:
        packages = f"etcd kubernetes-server={release} kubernetes-client={release}"
        hint = f"run `micromamba create -y -p {_cached_prefix(release)} -c conda-forge {packages}`, or {hint}"
    return MissingBinariesError(Diagnostic("missing-binaries", problem, hint=hint))
