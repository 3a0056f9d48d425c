"""Paths such as `spec.drivers[*].allocatable.count`: their syntax, and their check against a schema."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from vapc.diagnostics import did_you_mean
from vapc.lowering.fields.shapes import Shape
from vapc.spec import SpecError

# `containers` is a list that the policy makes of the pod's lists of containers.
Root = Literal["object", "pod", "containers"]
Key = tuple[str | None, ...]

_NAME = r"""[^.\[\]\s"'*]+"""
_SEGMENT = re.compile(
    rf"""(?:^|(?<=.)\.)(?P<name>{_NAME})|\[(?:\*|(?P<json>"(?:[^"\\]|\\.)*")|'(?P<quoted>[^']*)')\]"""
)
_MOST_SEGMENTS = 32
_MOST_FIELDS_LISTED = 12


class Segment(NamedTuple):
    """A field name or map key, or None for `[*]`, and where it stands in the path."""

    name: str | None
    offset: int = 0
    length: int = 1


class Step(NamedTuple):
    """A segment with the shape that it leads to. A `[*]` over a map leaves out the keys in `skipped`."""

    name: str | None
    shape: Shape
    skipped: tuple[str, ...] = ()


class Field(NamedTuple):
    """A path that the schema has. Messages do not show the value of a `secret` one."""

    root: Root
    root_shape: Shape
    steps: tuple[Step, ...] = ()
    secret: bool = False

    @property
    def shape(self) -> Shape:
        return self.steps[-1].shape if self.steps else self.root_shape

    @property
    def key(self) -> Key:
        return (self.root, *(step.name for step in self.steps))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.steps if step.name is not None)

    @property
    def parent(self) -> Field:
        return self._replace(steps=self.steps[:-1])

    @property
    def prefixes(self) -> list[Field]:
        """The path cut after each step, the shortest first."""
        return [self._replace(steps=self.steps[: index + 1]) for index in range(len(self.steps))]

    @property
    def loops(self) -> list[Field]:
        """The path cut after each `[*]`, the shortest first."""
        return [prefix for prefix in self.prefixes if prefix.steps[-1].name is None]

    @property
    def can_be_absent(self) -> bool:
        """Any list can be empty, except a pod's containers."""
        steps = self.steps[self.root == "containers" :]
        return any(step.name is None or step.shape.optional or step.shape.nullable for step in steps)

    def child(self, name: str | None, skipped: tuple[str, ...] = ()) -> Field:
        shape = self.shape.child(name)
        assert shape is not None, f"{self} has no {name}"
        return self._replace(steps=(*self.steps, Step(name, shape, skipped)))

    def __str__(self) -> str:
        steps = self.steps[1:] if self.root == "containers" else self.steps
        head = {"object": "", "pod": "pod", "containers": "container"}[self.root]
        return (head + "".join(spell(step.name) for step in steps)).removeprefix(".")


def fits(pattern: Key, key: Key) -> bool:
    """Whether `pattern` is `key`, if each `[*]` in it may stand for a name."""
    return len(pattern) == len(key) and all(part in (None, name) for part, name in zip(pattern, key, strict=True))


def spell(name: str | None) -> str:
    """One segment as it is written after another."""
    if name is None:
        return "[*]"
    return f".{name}" if re.fullmatch(r"[A-Za-z_][-\w]*", name) else f"[{json.dumps(name, ensure_ascii=False)}]"


def parse_path(text: str) -> list[Segment]:
    """Raises SpecError at the first character that makes no sense."""
    segments: list[Segment] = []
    position = 0
    while position < len(text):
        found = _SEGMENT.match(text, position)
        if not found:
            raise _syntax_error(text, position)
        start, end = found.span(found.lastgroup or 0)
        try:
            name = json.loads(found["json"]) if found["json"] else found["name"] or found["quoted"]
        except ValueError:
            raise _syntax_error(text, position) from None
        segments.append(Segment(name, start, end - start))
        position = found.end()
    if len(segments) > _MOST_SEGMENTS:
        raise SpecError(f"a path may have at most {_MOST_SEGMENTS} parts", code="invalid-path")
    return segments


def _syntax_error(text: str, position: int) -> SpecError:
    rest = text[position:]
    hint = 'write names with dots between them, [*] for every item, and ["..."] for a key with other characters'
    if re.match(r"\[-?[0-9]*\]|\.?\*", rest):
        hint = "write [*] for every item; to single one out, add a condition on it under `when`"
    elif position == 0 and rest.startswith("."):
        hint = f"write {rest.lstrip('.')}"
    elif unquoted := re.match(r"""\[([^\]"']+)\]""", rest):
        hint = f'write ["{unquoted[1]}"]'
    message = f"{json.dumps(text)} is not a valid path"
    return SpecError(message, hint=hint, code="invalid-path", offset=position, length=len(rest))


def resolve(start: Field, segments: Sequence[Segment]) -> Field:
    """The field that `segments` lead to from `start`. Raises SpecError at the first that the schema lacks."""
    field = start
    for index, segment in enumerate(segments):
        if field.shape.child(segment.name) is None:
            message, hint = _why_not(field, segments[index:])
            raise SpecError(message, hint=hint, code="unknown-field", offset=segment.offset, length=segment.length)
        field = field.child(segment.name)
    return field


def _why_not(field: Field, rest: Sequence[Segment]) -> tuple[str, str | None]:
    shape, name = field.shape, rest[0].name
    if name is None:
        return f"{str(field) or shape.schema.name} is {shape.noun}, so it has no items", "leave out [*]"
    if shape.form == "list":
        return f"{field} is a list, so it has no field {json.dumps(name)}", f"write {field}[*]{spell(name)}"
    if shape.is_scalar:
        hint = None
        if field.parent.shape.form == "map":
            key = ".".join([field.names[-1], *(str(segment.name) for segment in rest)])
            hint = f"a key with dots needs quotes: {field.parent}{spell(key)}"
        return f"{field} is {shape.noun}, so it has no field {json.dumps(name)}", hint
    names = shape.field_names
    hint = _one_level_down(field, name) or did_you_mean(name, names)
    if hint is None and 0 < len(names) <= _MOST_FIELDS_LISTED:
        hint = f"its fields are {', '.join(names)}"
    return f"{shape.schema.name} has no field {json.dumps(name)}", hint


def _one_level_down(field: Field, name: str) -> str | None:
    """A hint for a path that leaves out one step, as `pod.hostNetwork` does."""
    for between in field.shape.field_names:
        if name in field.child(between).shape.field_names:
            return f"did you mean {field.child(between).child(name)}?"
    return None
