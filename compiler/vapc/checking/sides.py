"""One side of a diff: policies on disk, or the project as it is in a commit."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from vapc.admission import Admission, Cluster
from vapc.checking.intake import Intake
from vapc.checking.setup import build_admission
from vapc.diagnostics import Diagnostic, InputError
from vapc.loading import read_policy_files
from vapc.project import FILE_NAME
from vapc.project_file import find_project_file, read_project_file
from vapc.settings import Settings
from vapc.source.commits import Commit

GIT = "git:"


def build_side(
    paths: Sequence[str], other_paths: Sequence[str], settings: Settings, intake: Intake, engine: str, namespace: str
) -> tuple[Admission, list[Diagnostic]]:
    """`paths` is files and folders, or one `git:REF` or `git:REF:PATH`. `other_paths` are those of the other side."""
    if not paths[0].startswith(GIT):
        return build_admission(read_policy_files(paths), settings, intake, engine, namespace)
    ref, _, path = paths[0].removeprefix(GIT).partition(":")
    home = os.path.dirname(settings.project.file or "") or os.curdir
    with tempfile.TemporaryDirectory() as folder:
        commit = Commit(ref, home, folder)
        try:
            earlier = _settings_in(commit, settings, home)
            if path:
                copies = [commit.copy_of(path)]
            elif earlier.project.file:
                copies = _present([commit.fetch(each) for each in earlier.policy_locations])
            else:
                on_disk = (each for each in other_paths if not each.startswith(GIT))
                copies = _present([commit.copy_of(os.path.join(home, "policies"))])
                copies = copies or _present([commit.copy_of(each) for each in on_disk])
            if not (policies := read_policy_files(copies)):
                note = Diagnostic("no-policy", f"{paths[0]} has no policy, so it allows everything", severity="note")
                return Admission([], Cluster(earlier.release, earlier.cluster)), [note]
            admission, diagnostics = build_admission(policies, earlier, intake, engine, namespace)
        except InputError as error:
            raise InputError(*map(commit.renamed, error.diagnostics)) from None
    return admission, list(map(commit.renamed, diagnostics))


def _settings_in(commit: Commit, now: Settings, home: str) -> Settings:
    """The same options, over the commit's project file."""
    file = commit.copy_of(now.project.file) if now.project.file else None
    if not (file and os.path.lexists(file)):
        real = Path(os.path.realpath(home))
        copies = [
            commit.copy_of(str(each / FILE_NAME)) for each in (real, *real.parents) if each.is_relative_to(commit.root)
        ]
        nearest = next(iter(_present(copies)), None)
        file = nearest if nearest and find_project_file(os.path.dirname(nearest)) else None
    if file is None:
        # An environment is something that only a project has.
        options = now.options._replace(environment=None, release=now.stock_release, feature_gates=now.feature_gates)
        return Settings(options._replace(cluster_paths=now.cluster_paths))
    project = read_project_file(file)[0].value
    for layer in (project, project.get("environments", {}).get(now.options.environment, {})):
        for field in ("policies", "cluster"):
            for written in layer.get(field, ()):
                copy = commit.fetch(os.path.normpath(os.path.join(os.path.dirname(file), written)))
                if field == "cluster":
                    commit.borrow(copy)  # A dump of a cluster is often kept out of git.
    return Settings.read(now.options, file)


def _present(paths: list[str]) -> list[str]:
    return list(filter(os.path.lexists, paths))
