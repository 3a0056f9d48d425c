"""What a command is to work with: its options, over one environment of the project file, over the defaults."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.kube.workloads import PodTemplate
from vapc.project import FILE_NAME, NO_PROJECT, Project
from vapc.project_file import feature_gates_in, find_project_file, read_project_file
from vapc.releases import DEFAULT, Release, target_release
from vapc.source import Document, read_objects


class Options(NamedTuple):
    """As the user gave them."""

    environment: str | None = None
    release: Release | None = None
    feature_gates: Mapping[str, bool] = {}
    cluster_paths: Sequence[str] = ()


class Settings:
    """Paths are relative to the current folder. Each part raises InputError if the project file is wrong about it."""

    def __init__(self, options: Options, file: Document | None = None, warnings: Sequence[Diagnostic] = ()) -> None:
        self.options = options
        self._file, self._warnings = file, warnings
        self._layers = [file] if file else []
        """The top-level settings, and then the environment's."""
        self._environments: dict[str, Settings] = {}
        if (name := options.environment) is not None:
            if not file or name not in file.value.get("environments", {}):
                raise InputError(self.project.unknown_environment(name, None))
            self._layers.append(file.child("environments", name))

    @staticmethod
    def read(options: Options, file: str | None = None) -> Settings:
        """With the project in `file`, which may be its folder, or else with the nearest one, if there is one."""
        if file is None:
            file = find_project_file()
        elif os.path.isdir(file):
            file = os.path.join(file, FILE_NAME)
        return Settings(options) if file is None else Settings(options, *read_project_file(file))

    def in_environment(self, name: str) -> Settings:
        """The same options, in that environment."""
        if name not in self._environments:
            self._environments[name] = Settings(self.options._replace(environment=name), self._file, self._warnings)
        return self._environments[name]

    @cached_property
    def project(self) -> Project:
        if not (file := self._file):
            return NO_PROJECT
        values = {name: each.child("values", name) for each in self._layers for name in each.value.get("values", ())}
        templates = []
        for name, path in file.value.get("podTemplates", {}).items():
            group, kind = name.split("/")
            templates.append(PodTemplate(group, kind, tuple(path.split(".")), file.child("podTemplates", name)))
        environments = {name: list(each.get("values", ())) for name, each in file.value.get("environments", {}).items()}
        return Project(file.file, values, templates, self.options.environment, environments)

    @property
    def stock_release(self) -> Release:
        """Without its feature gates."""
        written = self._last("kubernetes")
        return self.options.release or (target_release(written.value)[0] if written else DEFAULT)

    @property
    def feature_gates(self) -> dict[str, bool]:
        written = {name: is_on for layer in self._layers for name, is_on in feature_gates_in(layer.value).items()}
        return written | dict(self.options.feature_gates)

    @cached_property
    def release(self) -> Release:
        release = self.stock_release
        for name, is_on in self.feature_gates.items():
            try:
                release = release.with_gates({name: is_on})
            except ValueError as error:
                raise InputError(Diagnostic("invalid-value", str(error), self.position_of_gate(name))) from None
        return release

    def position_of_gate(self, name: str) -> Position:
        if name in self.options.feature_gates:
            return Position("--feature-gates")
        layer = next(layer for layer in reversed(self._layers) if name in feature_gates_in(layer.value))
        return layer.position(("featureGates", name), key=True)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Notes and warnings about the project file."""
        written = None if self.options.release else self._last("kubernetes")
        if written and (note := target_release(written.value)[1]):
            return [*self._warnings, Diagnostic("newer-release", note, written.position(), severity="note")]
        return list(self._warnings)

    @property
    def policy_locations(self) -> list[str]:
        """Where the policies belong. The default folder may not exist."""
        return list(self._existing("policies")) or [self._path("policies")]

    @property
    def policy_paths(self) -> list[str]:
        """For a command that is given none."""
        paths = self.policy_locations
        if not os.path.lexists(paths[0]):
            hint = "name the policies on the command line, or start a repository with `vapc init`"
            raise InputError(Diagnostic("unreadable", "there is no such folder", Position(paths[0]), hint))
        return paths

    @property
    def cluster_paths(self) -> list[str]:
        """Of two objects with one name the later counts, so the options come last."""
        return [*self._existing("cluster"), *self.options.cluster_paths]

    @cached_property
    def cluster(self) -> list[Document]:
        objects = read_objects(self.cluster_paths)
        return [each for each in objects if (each.value["apiVersion"], each.value["kind"]) != ("vapc/v1", "Project")]

    @property
    def out(self) -> str:
        folder = self._file.value.get("out", "out") if self._file else "out"
        if name := self.options.environment:
            folder = self._layers[-1].value.get("out", os.path.join(folder, name))
        return self._path(folder)

    @property
    def position_of_out(self) -> Position:
        return self._layers[-1].position(("out",))

    def _last(self, field: str) -> Document | None:
        return next((layer.child(field) for layer in reversed(self._layers) if field in layer.value), None)

    def _path(self, written: str) -> str:
        path = os.path.normpath(os.path.join(os.path.dirname(self._file.file) if self._file else "", written))
        return "./-" if path == "-" else path

    def _existing(self, field: str) -> Iterator[str]:
        for layer in self._layers:
            for index, path in enumerate(map(self._path, layer.value.get(field, ()))):
                if not os.path.lexists(path):
                    position, hint = layer.position((field, index)), "a path here is relative to this file"
                    raise InputError(Diagnostic("unreadable", f"there is no file or folder {path}", position, hint))
                yield path


NO_SETTINGS = Settings(Options())
"""No options, and no project."""
