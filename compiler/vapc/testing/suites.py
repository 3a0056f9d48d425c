"""Reads a suite, and the files that it names."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vapc.admission import Request, User
from vapc.admission.reading import is_policy_or_binding
from vapc.diagnostics import Diagnostic, InputError, Position, did_you_mean
from vapc.loading import is_spec, read_policy_files
from vapc.releases import DEFAULT, Release, parse_feature_gates, target_release
from vapc.source import Document, read_documents, read_objects
from vapc.spec import validate
from vapc.testing import model

_UNNAMED = "unnamed"
ReadFiles = Callable[[tuple[str, ...]], Sequence[Document]]


class Case(NamedTuple):
    name: str
    position: Position
    request: Request
    expectation: model.Expectation | None


class Suite(NamedTuple):
    document: Document
    release: Release
    policies: Sequence[Document]
    """As written: specs are not yet compiled."""
    cluster: Sequence[Document]
    cases: Sequence[Case]
    diagnostics: Sequence[Diagnostic]
    """Notes and warnings."""

    def on_each_release(self) -> list[Suite]:
        """The suite itself, or for an upgrade one for each release, with its cases named for it."""
        if not self.release.upgrade:
            return [self]
        return [
            self._replace(release=each, cases=[case._replace(name=f"{case.name} ({each})") for case in self.cases])
            for each in self.release.in_turn
        ]


def read_suite(
    file: str,
    release: Release | None = None,
    cluster: Sequence[Document] = (),
    gates: Mapping[str, bool] = {},
    read_policies: ReadFiles = read_policy_files,
) -> Suite:
    """`release` holds unless the suite names its own; `cluster` and `gates` add to the suite's. Raises InputError."""
    document = _only_document(file)
    written = validate(document, model.Suite)
    reader = _Reader(os.path.dirname(file))
    release = reader.release(document, written.kubernetes, release)
    release = reader.with_gates(document, release, gates, written.feature_gates)
    policies = reader.objects_of(document, "policies", read_policies)
    own_cluster = reader.objects_of(document, "cluster", read_objects)
    cluster = [each for each in (*cluster, *own_cluster) if reader.belongs_in_cluster(each)]
    cases = [reader.case(document.child("cases", index), case) for index, case in enumerate(written.cases)]
    diagnostics = list(dict.fromkeys(reader.diagnostics))
    if errors := [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]:
        raise InputError(*errors)
    return Suite(document, release, policies, cluster, cases, diagnostics)


def _only_document(file: str) -> Document:
    documents = list(read_documents(file))
    if not documents:
        raise InputError(Diagnostic("not-a-suite", "the file is empty", Position(file)))
    first, *others = documents
    kind = first.value.get("kind") if isinstance(first.value, dict) else None
    if isinstance(kind, str) and not did_you_mean(kind, ["TestSuite"]):
        hint = "name a *.test.yaml file, or a folder that has some"
        raise InputError(
            Diagnostic("not-a-suite", f"the kind is {kind}, not TestSuite", first.position(("kind",)), hint)
        )
    if others:
        hint = "give each suite a file of its own, and list objects under `policies` or `cluster`"
        raise InputError(Diagnostic("not-a-suite", "a suite's file holds one document", others[0].position(), hint))
    return first


class _Reader:
    """Goes on after a mistake, so that all of them are reported at once."""

    def __init__(self, folder: str) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._folder = folder
        self._case_lines: dict[str, int] = {}

    def release(self, suite: Document, own: str | None, asked: Release | None) -> Release:
        if own is None:
            return asked or DEFAULT
        release, note = target_release(own)
        position = suite.position(("kubernetes",))
        if note:
            self.diagnostics.append(Diagnostic("newer-release", note, position, severity="note"))
        if asked and asked != release:
            message = f"this suite names its own release, so it runs as {release.target_names} and not as "
            message += asked.target_names
            self.diagnostics.append(Diagnostic("pinned-release", message, position, severity="note"))
        return release

    def with_gates(
        self, suite: Document, release: Release, asked: Mapping[str, bool], own: Mapping[str, bool] | str
    ) -> Release:
        """A suite that names its own release goes without those of the asked gates that do not fit it."""
        try:
            own = parse_feature_gates(own) if isinstance(own, str) else own
            release = release.with_gates(own)
        except ValueError as error:
            raise InputError(Diagnostic("invalid-value", str(error), suite.position(("featureGates",)))) from None
        for name in sorted(asked.keys() - own.keys()):
            try:
                release = release.with_gates({name: asked[name]})
            except ValueError as error:
                if "kubernetes" not in suite.value:
                    raise InputError(Diagnostic("invalid-value", str(error), Position(suite.file))) from None
                message, position = f"{error}, so this suite runs without it", suite.position(("kubernetes",))
                self.diagnostics.append(Diagnostic("pinned-release", message, position, severity="note"))
        return release

    def objects_of(self, suite: Document, name: str, read: ReadFiles) -> list[Document]:
        entries = [suite.child(name, index) for index in range(len(suite.value.get(name, ())))]
        return self._objects(entries, read)

    def belongs_in_cluster(self, document: Document) -> bool:
        is_policy = is_spec(document) or is_policy_or_binding(document)
        if is_policy:
            message = f"this {document.value['kind']} is given as part of the cluster, so it is not enforced"
            hint = "list it under `policies` if it should be"
            self.diagnostics.append(Diagnostic("policy-in-cluster", message, document.position(), hint, "warning"))
        return not is_policy and document.value["kind"] != "TestSuite"

    def case(self, document: Document, case: model.Case) -> Case:
        position = document.position(("name",))
        if case.name in self._case_lines:
            message = f"the case on line {self._case_lines[case.name]} has this name too"
            self.diagnostics.append(Diagnostic("duplicate-case", message, position, "say how the two differ"))
        self._case_lines.setdefault(case.name, position.line)
        body = self._one_object(document, "object")
        request = Request(
            operation=case.effective_operation,
            object=body,
            old_object=self._one_object(document, "oldObject"),
            user=User(case.user.username, case.user.groups, case.user.uid or "", case.user.extra),
            subresource=case.subresource or "",
            resource=case.resource or "",
            namespace=case.namespace,
            name=case.resource_name or (_UNNAMED if body and body.value["kind"].endswith("Options") else ""),
            dry_run=case.dry_run,
        )
        return Case(case.name, document.position(), request, case.expectation)

    def _one_object(self, case: Document, name: str) -> Document | None:
        if name not in case.value:
            return None
        found = self._objects([case.child(name)], read_objects)
        if len(found) > 1:
            message = f"{name} must be one object, and this is {len(found)}"
            self.diagnostics.append(
                Diagnostic("not-one-object", message, case.position((name,)), "write a case for each")
            )
        return found[0] if found else None

    def _objects(self, entries: Sequence[Document], read: ReadFiles) -> list[Document]:
        """Those in files, read together so that a file named twice counts once, and then those that are inline."""
        named = [entry for entry in entries if isinstance(entry.value, str)]
        inline = [entry for entry in entries if not isinstance(entry.value, str)]
        for entry in inline:
            if entry.value["kind"].endswith("List") and "items" in entry.value:
                hint = "write its items in its place, or put it in a file"
                self.diagnostics.append(Diagnostic("invalid-list", "a List cannot be inline", entry.position(), hint))
        paths = {path: entry for entry in named if (path := self._existing_path(entry))}
        try:
            found = read(tuple(paths))
        except InputError as error:
            self.diagnostics += error.diagnostics
            return inline
        files = {document.file for document in found}
        for path, entry in paths.items():
            if path not in files and not any(_is_within(file, path) for file in files):
                message = f"there is no Kubernetes object in {path}"
                self.diagnostics.append(Diagnostic("no-objects", message, entry.position()))
        self.diagnostics += [warning for document in found for warning in document.warnings]
        return [*found, *inline]

    def _existing_path(self, entry: Document) -> str | None:
        path = _join(self._folder, entry.value)
        if os.path.exists(path):
            return path
        hint = _nearest_file(path) or "a path is relative to the suite's file"
        self.diagnostics.append(Diagnostic("missing-file", f"{path} does not exist", entry.position(), hint))
        return None


def _join(folder: str, written: str) -> str:
    """The path in its shortest form, unless a symbolic link makes that another file or it means standard input."""
    path = os.path.join(folder or os.curdir, written.replace("\0", "\\0"))
    short = os.path.normpath(path)
    return short if short != "-" and os.path.realpath(short) == os.path.realpath(path) else path


def _is_within(file: str, path: str) -> bool:
    return any(Path(form(file)).is_relative_to(form(path)) for form in (os.path.abspath, os.path.realpath))


def _nearest_file(path: str) -> str | None:
    folder, name = os.path.split(path)
    return did_you_mean(name, os.listdir(folder or os.curdir)) if os.path.isdir(folder or os.curdir) else None
