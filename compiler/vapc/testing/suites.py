"""Reads a suite, and the files that it names."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from vapc.admission import Request, User
from vapc.admission.reading import is_policy_or_binding
from vapc.diagnostics import Diagnostic, InputError, Position, did_you_mean
from vapc.kube.catalog import Catalog
from vapc.loading import is_spec, read_policy_files
from vapc.project import NO_PROJECT, Project
from vapc.releases import Release, parse_feature_gates, target_release
from vapc.settings import NO_SETTINGS, Settings
from vapc.source import Document, read_documents
from vapc.source.parse import is_vapc_document
from vapc.spec import validate
from vapc.testing import model
from vapc.testing.edits import edited
from vapc.testing.fixtures import Fixtures, ReadFiles, label_of

_UNNAMED = "unnamed"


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
    project: Project = NO_PROJECT

    def on_each_release(self) -> list[Suite]:
        """The suite itself, or for an upgrade one for each release, with its cases named for it."""
        if not self.release.upgrade:
            return [self]
        return [
            self._replace(release=each, cases=[case._replace(name=f"{case.name} ({each})") for case in self.cases])
            for each in self.release.in_turn
        ]


def read_suite(file: str, settings: Settings = NO_SETTINGS, read_policies: ReadFiles = read_policy_files) -> Suite:
    """What the suite says wins over the settings, and its cluster is added to theirs. Raises InputError."""
    document = _only_document(file)
    written = validate(document, model.Suite)
    reader = _Reader(os.path.dirname(file))
    settings = reader.in_environment(document, written.environment, settings)
    release = reader.release(document, written.kubernetes, settings)
    release = reader.with_gates(document, release, settings, written.feature_gates)
    policies = reader.objects_of(document, "policies", read_policies)
    own_cluster = reader.objects_of(document, "cluster")
    cluster = [each for each in (*settings.cluster, *own_cluster) if reader.belongs_in_cluster(each)]
    catalog = cache(lambda: Catalog(release, [*cluster, *policies], settings.project.pod_templates))
    pairs = zip(_entries(document, "cases"), written.cases, strict=True)
    cases = [each for entry, case in pairs for each in reader.cases(entry, case, catalog)]
    diagnostics = list(dict.fromkeys(reader.diagnostics))
    if errors := [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]:
        raise InputError(*errors)
    return Suite(document, release, policies, cluster, cases, diagnostics, settings.project)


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
        self._fixtures = Fixtures(folder, self.diagnostics)
        self._case_lines: dict[str, int] = {}

    def in_environment(self, suite: Document, own: str | None, settings: Settings) -> Settings:
        if own is None:
            return settings
        asked, position = settings.options.environment, suite.position(("environment",))
        if own not in settings.project.environments:
            raise InputError(settings.project.unknown_environment(own, position))
        if asked not in (None, own):
            message = f"this suite names its own environment, so it runs in {own} and not in {asked}"
            self.diagnostics.append(Diagnostic("pinned-environment", message, position, severity="note"))
        return settings.in_environment(own)

    def release(self, suite: Document, own: str | None, settings: Settings) -> Release:
        if own is None:
            return settings.stock_release
        asked = settings.options.release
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
        self, suite: Document, release: Release, settings: Settings, own: Mapping[str, bool] | str
    ) -> Release:
        """A suite that names its own release goes without those of the asked gates that do not fit it."""
        asked = settings.feature_gates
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
                    raise InputError(Diagnostic("invalid-value", str(error), settings.position_of_gate(name))) from None
                message, position = f"{error}, so this suite runs without it", suite.position(("kubernetes",))
                self.diagnostics.append(Diagnostic("pinned-release", message, position, severity="note"))
        return release

    def objects_of(self, suite: Document, name: str, read: ReadFiles | None = None) -> list[Document]:
        return self._fixtures.objects(_entries(suite, name), read)

    def belongs_in_cluster(self, document: Document) -> bool:
        is_policy = is_spec(document) or is_policy_or_binding(document)
        if is_policy:
            message = f"this {document.value['kind']} is given as part of the cluster, so it is not enforced"
            hint = "list it under `policies` if it should be"
            self.diagnostics.append(Diagnostic("policy-in-cluster", message, document.position(), hint, "warning"))
        return not is_policy and not is_vapc_document(document.value)

    def cases(self, document: Document, case: model.Case, catalog: Callable[[], Catalog]) -> Iterator[Case]:
        """One, or one for each of its `objects`."""
        position = document.position(("name",))
        if case.name in self._case_lines:
            message = f"the case on line {self._case_lines[case.name]} has this name too"
            self.diagnostics.append(Diagnostic("duplicate-case", message, position, "say how the two differ"))
        self._case_lines.setdefault(case.name, position.line)
        old, operation = self._one_object(document, "oldObject"), case.effective_operation
        for name, body in self._bodies(document, case):
            if case.changes and (base := body or old):
                body = self._edited(base, document.child("set"), catalog())
            request = Request(
                operation=operation,
                object=None if operation == "DELETE" else body,
                old_object=body or old if operation == "DELETE" else old,
                user=User(case.user.username, case.user.groups, case.user.uid or "", case.user.extra),
                subresource=case.subresource or "",
                resource=case.resource or "",
                namespace=case.namespace,
                name=case.resource_name or (_UNNAMED if body and body.value["kind"].endswith("Options") else ""),
                dry_run=case.dry_run,
                options=document.value.get("options", {}),
            )
            yield Case(name, document.position(), request, case.expectation)

    def _bodies(self, document: Document, case: model.Case) -> Iterator[tuple[str, Document | None]]:
        if case.objects is None:
            yield case.name, self._one_object(document, "object")
        uses: Counter[str] = Counter()
        for entry in _entries(document, "objects"):
            for label, body in self._fixtures.matching(entry):
                uses[label] += 1
                yield f"{case.name}: {label}{f' ({uses[label]})' * (uses[label] > 1)}", body

    def _edited(self, base: Document, changes: Document, catalog: Catalog) -> Document:
        try:
            base, warnings = edited(base, changes, catalog)
            self.diagnostics += warnings
        except InputError as error:
            self.diagnostics += error.diagnostics
        return base

    def _one_object(self, case: Document, name: str) -> Document | None:
        if name not in case.value:
            return None
        found = self._fixtures.objects([case.child(name)])
        if len(found) > 1:
            message = f"{name} must be one object, and this is {len(found)}"
            hint = f"pick one with #{label_of(found[0], with_namespace=True)}, or get a case for each with `objects`"
            self.diagnostics.append(Diagnostic("not-one-object", message, case.position((name,)), hint))
        return found[0] if found else None


def _entries(holder: Document, name: str) -> list[Document]:
    value = holder.value.get(name, ())
    return (
        [holder.child(name)] if isinstance(value, str) else [holder.child(name, index) for index in range(len(value))]
    )
