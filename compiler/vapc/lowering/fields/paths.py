"""Paths such as `spec.drivers[*].allocatable.count`, checked against a schema."""

from __future__ import annotations

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Literal, NamedTuple

from vapc.diagnostics import did_you_mean
from vapc.lowering.fields.shapes import Shape
from vapc.spec import SpecError
from vapc.spec.paths import Segment, spell

# `container` starts at a list that the policy makes of the pod's lists, and `deviceRequest` at a claim's requests.
Root = Literal["object", "pod", "container", "deviceRequest", "namespaceObject", "request"]
Key = tuple[Hashable, ...]

_IMPLIED_STEPS = {"container": 1, "deviceRequest": 2}
_MOST_FIELDS_LISTED = 12


class Glob(str):
    """A key of a label or an annotation in which `*` is any text. In any other key it is itself."""


class Step(NamedTuple):
    """A field or a map's entry by name. Without a name it is each item, or each entry whose key fits `glob`."""

    name: str | None
    shape: Shape
    glob: str | None = None
    skipped: tuple[str, ...] = ()
    """The keys that it leaves out."""
    owner: Hashable = None
    """The one condition that these items are for, if other paths are not to be paired with them."""

    @property
    def key(self) -> Hashable:
        part = self.glob or self.name
        return (part, self.owner) if self.owner else part


@dataclass(frozen=True)
class Field:
    """A path that the schema has. Messages do not show the value of a `secret` one."""

    root: Root
    root_shape: Shape
    steps: tuple[Step, ...] = ()
    secret: bool = False
    key_shape: Shape | None = None
    """Set for `keys(PATH)`, which is the key of each entry and not its value."""

    @property
    def shape(self) -> Shape:
        return self.key_shape or (self.steps[-1].shape if self.steps else self.root_shape)

    @cached_property
    def key(self) -> Key:
        """Paths with one key are about the same place."""
        return (self.root, *(step.key for step in self.steps))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.steps if step.name is not None)

    @property
    def is_each(self) -> bool:
        return bool(self.steps) and self.steps[-1].name is None

    @cached_property
    def parent(self) -> Field:
        return Field(self.root, self.root_shape, self.steps[:-1], self.secret)

    @cached_property
    def prefixes(self) -> list[Field]:
        """The path cut after each step, the shortest first."""
        return [*self.parent.prefixes, replace(self, key_shape=None)] if self.steps else []

    @cached_property
    def loops(self) -> list[Field]:
        """The path cut after each `[*]`, the shortest first."""
        return [prefix for prefix in self.prefixes if prefix.is_each]

    @property
    def own_steps(self) -> tuple[Step, ...]:
        """Those that were written, and not implied by the root."""
        return self.steps[_IMPLIED_STEPS.get(self.root, 0) :]

    @property
    def can_be_absent(self) -> bool:
        """Any list can be empty, except a pod's containers."""
        return any(step.name is None or step.shape.optional or step.shape.nullable for step in self.own_steps)

    def holds(self, other: Field) -> bool:
        """Whether the other is this field, or under it."""
        return other.key[: len(self.key)] == self.key

    def child(self, name: str | None, *, glob: str | None = None, skipped: tuple[str, ...] = ()) -> Field:
        shape = self.shape.child(name)
        assert shape is not None, f"{self} has no {name}"
        step = Step(name, shape, glob, skipped)
        if step not in self._children:
            self._children[step] = Field(self.root, self.root_shape, (*self.steps, step), self.secret)
        return self._children[step]

    @cached_property
    def _children(self) -> dict[Step, Field]:
        return {}

    def with_step(self, position: int, step: Step) -> Field:
        return replace(self, steps=(*self.steps[:position], step, *self.steps[position + 1 :]))

    def __str__(self) -> str:
        steps = self.own_steps[:-1] if self.key_shape and not self.steps[-1].glob else self.own_steps
        head = "" if self.root == "object" else self.root
        path = (head + "".join(spell(step.glob or step.name) for step in steps)).removeprefix(".")
        return f"keys({path})" if self.key_shape else path


@cache
def root_field(root: Root, shape: Shape) -> Field:
    """One object for each, so that all specs share what is worked out below it."""
    return Field(root, shape)


def fits(pattern: Key, key: Key) -> bool:
    """Whether `pattern` is `key`, if each `[*]` or glob in it may stand for a name."""
    return len(pattern) == len(key) and all(map(_stands_for, pattern, key))


def _stands_for(part: Hashable, name: Hashable) -> bool:
    is_glob = isinstance(part, Glob) and isinstance(name, str)
    return part in (None, name) or (is_glob and fnmatchcase(str(name), str(part)))


def resolve(start: Field, segments: Sequence[Segment]) -> Field:
    """The field that `segments` lead to from `start`. Raises SpecError at the first that the schema lacks."""
    field = start
    for index, segment in enumerate(segments):
        if field.shape.child(segment.name) is None:
            message, hint = _why_not(field, segments[index:])
            raise SpecError(message, hint=hint, code="unknown-field", offset=segment.offset, length=segment.length)
        is_glob = "*" in (segment.name or "") and field.names[-1:] in (("labels",), ("annotations",))
        may_be_map = field.shape.form in ("map", "any")
        field = field.child(None, glob=Glob(segment.name)) if is_glob and may_be_map else field.child(segment.name)
    return field


def follow(start: Field, *names: str | None) -> Field:
    return resolve(start, [*map(Segment, names)])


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
