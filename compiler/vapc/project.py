"""What a project gives its specs: values, an environment to exist in, and the custom kinds that hold a pod."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from vapc.diagnostics import Diagnostic, InputError, Position, Severity, did_you_mean
from vapc.kube.workloads import PodTemplate
from vapc.source import Document, FieldPath
from vapc.source.substituted import Origin, SubstitutedDocument

FILE_NAME = "vapc.yaml"
VALUE_NAME = "[A-Za-z_][A-Za-z0-9_-]*"

_REFERENCE = re.compile(rf"\$(\$?)({VALUE_NAME})")
_IN_TEXT = re.compile(rf"(?<!\$)\$\{{?({VALUE_NAME})")
_CONDITION_LISTS = ("rules", "when", "unless", "anyOf", "allOf")
_ENVIRONMENTS = ("spec", "environments")


class Project(NamedTuple):
    """As one environment has it. The default stands for no project at all."""

    file: str | None = None
    values: Mapping[str, Document] = {}
    pod_templates: Sequence[PodTemplate] = ()
    environment: str | None = None
    """None for the top-level settings."""
    environments: Mapping[str, Sequence[str]] = {}
    """Each, with the names of the values that it sets."""

    def includes(self, spec: Document) -> bool:
        """Whether the spec exists in this environment. One with a mistake in its `environments` does, to be told so."""
        names = _Substitution(self, spec).environments()
        is_clear = isinstance(names, list) and names and all(str(name) in self.environments for name in names)
        return not is_clear or self.environment in names

    def left_out(self, specs: Iterable[Document]) -> Iterator[Diagnostic]:
        """A note for each spec that is passed over only because no environment was chosen."""
        for spec in specs if self.environment is None else ():
            if not self.includes(spec):
                names = _Substitution(self, spec).environments()
                message = f"this spec is left out, since it exists only in {' and '.join(names)}"
                hint = f"pass --env {names[0]}, or say `environment: {names[0]}` in a suite"
                yield Diagnostic("other-environment", message, spec.position(_ENVIRONMENTS), hint, "note")

    def resolve(self, spec: Document) -> Resolved:
        """The spec with each `$name` replaced by its value. Raises InputError."""
        return _Substitution(self, spec).resolved()

    def unknown_environment(self, name: str, position: Position | None) -> Diagnostic:
        if self.file is None:
            message = f'there is no {FILE_NAME} to define the environment "{name}"'
            hint = "run vapc in the project's folder, or name the file with --project"
        else:
            message, known = f'{self.file} has no environment "{name}"', ", ".join(self.environments)
            otherwise = f"it has {known}" if known else "add it under `environments`"
            hint = did_you_mean(name, self.environments) or otherwise
        return Diagnostic("unknown-environment", message, position, hint)


NO_PROJECT = Project()


class Resolved(NamedTuple):
    document: Document
    warnings: list[Diagnostic]
    written: Document
    references: Mapping[FieldPath, tuple[str, Document]]
    """The name and the value that each `$name` in `written` stands for."""

    def explained(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Those that point at a `$name` also say where its value is set."""
        if not (diagnostics := list(diagnostics)):
            return []
        notes: dict[Position | None, str] = {
            self.written.position(path): f"${name} is set at {value.position()._replace(column=0)}"
            for path, (name, value) in self.references.items()
        }
        return [
            each._replace(hint="; ".join(filter(None, [each.hint, notes.get(each.position)])) or None)
            for each in diagnostics
        ]


class _Substitution:
    def __init__(self, project: Project, spec: Document) -> None:
        self._project, self._spec = project, spec
        self._origins: dict[FieldPath, Origin] = {}
        self._references: dict[FieldPath, tuple[str, Document]] = {}
        self._diagnostics: list[Diagnostic] = []

    def environments(self) -> Any:
        fields = self._spec.value.get("spec")
        written = fields.get("environments") if isinstance(fields, dict) else None
        return self._substituted(written, _ENVIRONMENTS, _ENVIRONMENTS)

    def resolved(self) -> Resolved:
        document, fields = self._spec, self._spec.value.get("spec")
        if self._project.file is not None and fields is not None:
            fields = self._substituted(fields, ("spec",), ("spec",))
        if self._origins:
            document = SubstitutedDocument(document.value | {"spec": fields}, document, self._origins)
        names = fields.get("environments") if isinstance(fields, dict) else None
        for index, name in enumerate(names if isinstance(names, list) else ()):
            if isinstance(name, str) and name not in self._project.environments:
                position = document.position((*_ENVIRONMENTS, index))
                self._diagnostics.append(self._project.unknown_environment(name, position))
        if errors := [each for each in self._diagnostics if each.severity == "error"]:
            raise InputError(*errors)
        return Resolved(document, self._diagnostics, self._spec, self._references)

    def _substituted(self, value: Any, was_at: FieldPath, is_at: FieldPath) -> Any:
        if isinstance(value, dict):
            return {key: self._substituted(each, (*was_at, key), (*is_at, key)) for key, each in value.items()}
        if isinstance(value, list):
            return self._spliced(value, was_at, is_at)
        if not isinstance(value, str) or "$" not in value:
            return value
        if not (found := _REFERENCE.fullmatch(value)):
            self._warn_of_names_in(value, was_at)
            return value
        self._origins[is_at] = Origin(was_at, is_replaced=True)
        is_escaped, name = found.groups()
        return f"${name}" if is_escaped else self._value_of(name, was_at)

    def _spliced(self, written: list[Any], was_at: FieldPath, is_at: FieldPath) -> list[Any]:
        items: list[Any] = []
        for index, item in enumerate(written):
            source, start = (*was_at, index), len(items)
            value = self._substituted(item, source, (*is_at, start))
            is_replaced = isinstance(item, str) and value is not item
            items += value if is_replaced and isinstance(value, list) else [value]
            if is_replaced or start != index:
                self._origins |= {(*is_at, at): Origin(source, is_replaced) for at in range(start, len(items))}
        return items

    def _value_of(self, name: str, path: FieldPath) -> Any:
        if (defined := self._project.values.get(name)) is None:
            self._report("unknown-value", f'{self._project.file} has no value "{name}"', path, self._hint_for(name))
            return []
        self._references[path] = name, defined
        if _becomes_cel(defined.value, path):
            hint = "write the expression in the spec, where it can read a value as values.name"
            self._report("value-as-cel", f"${name} would become CEL, and a value is only data", path, hint)
        return defined.value

    def _hint_for(self, name: str) -> str:
        if setters := [each for each, names in self._project.environments.items() if name in names]:
            return f"only {' and '.join(setters)} set{'s' * (len(setters) == 1)} it: add it to the top-level `values`"
        return did_you_mean(name, self._project.values) or f"add it under `values`, or write $${name} for the text"

    def _warn_of_names_in(self, text: str, path: FieldPath) -> None:
        if names := [name for name in _IN_TEXT.findall(text) if name in self._project.values]:
            message = f"${names[0]} is only text here, since nothing is replaced inside a longer string"
            hint = f"in CEL, write values.{names[0]}" if path[-1] == "cel" else "make the whole string a value"
            self._report("value-in-text", message, path, hint, "warning")

    def _report(self, code: str, message: str, path: FieldPath, hint: str, severity: Severity = "error") -> None:
        self._diagnostics.append(Diagnostic(code, message, self._spec.position(path), hint, severity))


def _becomes_cel(value: Any, path: FieldPath) -> bool:
    """Whether the value, put at this path of a spec, would be or hold the `cel` of a rule or a condition."""
    names = [step for step in path[1:] if isinstance(step, str)]
    if not all(name in _CONDITION_LISTS for name in names):
        return names[-1] == "cel" and all(name in _CONDITION_LISTS for name in names[:-1])
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return any(_becomes_cel(part, (*path, step)) for step, part in parts)
