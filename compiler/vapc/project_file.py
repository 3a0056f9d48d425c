"""Finds and reads vapc.yaml."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from vapc.diagnostics import Diagnostic, InputError, Position, nearest
from vapc.kube.workloads import POD_PATHS
from vapc.project import FILE_NAME, VALUE_NAME
from vapc.releases import parse_feature_gates, target_release
from vapc.source import Document, FieldPath, read_documents
from vapc.source.misreadings import misreadings

Test = Callable[[Any], bool]


def find_project_file(start: str = os.curdir) -> str | None:
    """The nearest vapc.yaml in this folder or above it, up to the root of the repository."""
    folder = os.path.realpath(start)
    while True:
        file = os.path.relpath(os.path.join(folder, FILE_NAME))
        if os.path.lexists(file) and not _holds_objects(file):
            return file
        parent = os.path.dirname(folder)
        is_top = parent == folder or os.path.exists(os.path.join(folder, ".git"))
        # Anyone could have put a file in a folder such as /tmp.
        if is_top or os.stat(parent).st_mode & 0o1002 == 0o1002:
            return None
        folder = parent


def _holds_objects(file: str) -> bool:
    """A file of specs or manifests may have the same name."""
    values = [document.value for document in read_documents(file)]
    return bool(values) and all(map(_is_another_object, values))


def _is_another_object(value: Any) -> bool:
    has_a_body = isinstance(value, dict) and value.keys() & {"metadata", "items", "cases"}
    return bool(has_a_body) and not nearest(str(value.get("kind", "Project")), ["Project"], 0.75)


def read_project_file(file: str) -> tuple[Document, list[Diagnostic]]:
    """The valid project, and warnings. Raises InputError with every mistake in it."""
    document, *others = list(read_documents(file)) or [Document.of({}, file)]
    if others:
        hint = "put specs in a folder that `policies` names"
        raise InputError(Diagnostic("invalid-project", "a project file holds one document", others[0].position(), hint))
    if not is_well_typed(document.value):
        from vapc.spec import validate  # Only a file with a mistake pays for pydantic.
        from vapc.spec.project import ProjectFields

        validate(document, ProjectFields)
    duplicates = [warning._replace(severity="error") for warning in document.warnings]
    found = [*duplicates, *misreadings(document), *_mistakes(document)]
    if errors := [each for each in found if each.severity == "error"]:
        raise InputError(*errors)
    return document, found


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value != ""


def _list_of(test: Test) -> Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _map_of(test: Test) -> Test:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def _fields(tests: Mapping[str, Test]) -> Test:
    return lambda value: isinstance(value, dict) and all(key in tests and tests[key](value[key]) for key in value)


_IN_AN_ENVIRONMENT: dict[str, Test] = {
    "kubernetes": _is_text,
    "featureGates": lambda value: _is_text(value) or _map_of(lambda state: isinstance(state, bool))(value),
    "cluster": _list_of(_is_text),
    "values": _map_of(lambda _: True),
    "out": _is_text,
}
is_well_typed = _fields(
    {
        **_IN_AN_ENVIRONMENT,
        "apiVersion": lambda value: value == "vapc/v1",
        "kind": lambda value: value == "Project",
        "policies": lambda value: value and _list_of(_is_text)(value),
        "podTemplates": _map_of(_is_text),
        "environments": _map_of(_fields(_IN_AN_ENVIRONMENT)),
    }
)
"""Whether `ProjectFields` is sure to accept the value."""


def feature_gates_in(settings: Mapping[str, Any]) -> dict[str, bool]:
    """Raises ValueError."""
    gates = settings.get("featureGates", {})
    return parse_feature_gates(gates if isinstance(gates, str) else ",".join(f"{k}={v}" for k, v in gates.items()))


def _mistakes(project: Document) -> Iterator[Diagnostic]:
    yield from _mistakes_in_settings(project)
    for name in project.value.get("environments", {}):
        if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9._-]{0,62}", name):
            position, hint = project.position(("environments", name), key=True), "use letters, digits, ., _ and -"
            yield _invalid(f'"{name}" cannot name an environment, since it must name a folder too', position, hint)
        yield from _mistakes_in_settings(project.child("environments", name))
    for name, path in project.value.get("podTemplates", {}).items():
        at, (group, _, kind) = ("podTemplates", name), name.partition("/")
        if not re.fullmatch(r"[a-z0-9.-]+/[A-Za-z][A-Za-z0-9-]*", name):
            hint = "write the group and the kind, with no version, such as argoproj.io/Rollout"
            yield _invalid(f'"{name}" does not name a custom kind', project.position(at, key=True), hint)
        elif (group, kind) in POD_PATHS:
            yield _invalid(f"{kind} is built in, and covered already", project.position(at, key=True), "remove it")
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", path):
            hint = "write field names with dots between, such as spec.template; a list cannot be on the way"
            yield _invalid(f'"{path}" is not the path of one pod template', project.position(at), hint)


def _mistakes_in_settings(settings: Document) -> Iterator[Diagnostic]:
    readers: dict[str, Callable[[], object]] = {
        "kubernetes": lambda: target_release(settings.value["kubernetes"]),
        "featureGates": lambda: feature_gates_in(settings.value),
    }
    for field in (field for field in readers if field in settings.value):
        try:
            readers[field]()
        except ValueError as error:
            yield _invalid(str(error), settings.position((field,)))
    if "\0" in settings.value.get("out", ""):
        yield _invalid("no folder can have this name", settings.position(("out",)))
    for name, value in settings.value.get("values", {}).items():
        at = ("values", name)
        if not re.fullmatch(VALUE_NAME, name):
            hint = "start with a letter, and use letters, digits, _ and -"
            yield _invalid(f'"{name}" cannot name a value', settings.position(at, key=True), hint)
        if value is None:
            yield _invalid(f"{name} has no value", settings.position(at), 'give it one, such as "" or [], or remove it')
        for path in _operands_in(value, at):
            hint = "write the `$field` in the spec"
            yield _invalid("a value is only data, and cannot read a field", settings.position(path, key=True), hint)


def _operands_in(value: Any, path: FieldPath) -> Iterator[FieldPath]:
    if path[-1] == "$field":
        yield path
    for step, part in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from _operands_in(part, (*path, step))


def _invalid(message: str, position: Position, hint: str | None = None) -> Diagnostic:
    return Diagnostic("invalid-value", message, position, hint)
