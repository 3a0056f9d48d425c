"""The CEL that reaches one value, whatever is absent, null or of another type on the way."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from vapc.cel import builders as cel
from vapc.cel.builders import NO_ENTRIES, NO_ITEMS, NO_TEXT, NULL, TRUE
from vapc.cel.lexer import RESERVED_WORDS
from vapc.cel.syntax import Node, Select
from vapc.lowering.fields.paths import Step
from vapc.lowering.fields.shapes import Shape
from vapc.spec.paths import spell

# The server lets `namespace` follow a dot, and everyone writes it so.
_NOT_AFTER_A_DOT = RESERVED_WORDS - {"namespace"}


class Place(NamedTuple):
    value: Node
    """Fails unless the value is present."""
    shape: Shape
    label: Node = NO_TEXT
    """The path with the names of its items, for a message."""
    lookup: Node | None = None
    """The value as a CEL optional, if it can be absent."""
    guard: Node = TRUE
    """What must hold before `lookup` is safe."""
    may_be_empty: bool = False
    """Whether it may be `{}`, standing in for an object that is not there."""
    key: Node | None = None
    """If it is each entry of a map: that entry's key."""

    @cache  # noqa: B019 (a place lives as long as its trees do)
    def child(self, step: Step) -> Place:
        """A field, or the entry of a map with a known key."""
        name = str(step.name)
        label = cel.constant(spell(name).lstrip(".")) if self.label is NO_TEXT else cel.joined(self.label, spell(name))
        value = _entry(self.value, name, optional=False)
        if self.shape.form == "any":
            return Place(value, step.shape, label, _entry(self.value, name, optional=True), self.has_type("map"))
        is_sure = not (step.shape.optional or self.may_be_empty or self.shape.nullable or self.lookup)
        lookup = None if is_sure else _entry(self.lookup or self.value, name, optional=True)
        return Place(value, step.shape, label, lookup, self.guard)

    @property
    def present(self) -> Node:
        if self.shape.nullable:
            return cel.all_of(self.guard, cel.relation(self.or_else(NULL), "!=", NULL))
        if self.lookup is None:
            return self.guard
        value = self.value
        is_one_step = isinstance(value, Select) and self.lookup is cel.select(value.operand, value.field, True)
        test = cel.has(value) if isinstance(value, Select) and is_one_step else cel.method(self.lookup, "hasValue")
        return cel.all_of(self.guard, test)

    @property
    def or_null(self) -> Node:
        return self.or_else(NULL) if self.guard is TRUE else cel.choice(self.guard, self.or_else(NULL), NULL)

    @property
    def as_list(self) -> Node:
        """Absent is empty, and so is an untyped value that is no list."""
        return (
            cel.choice(self.has_type("list"), self.value, NO_ITEMS)
            if self.shape.form == "any"
            else self.or_empty(NO_ITEMS)
        )

    @property
    def as_map(self) -> Node:
        """A map, or an object as the map of its fields. Absent is empty."""
        return (
            cel.choice(self.has_type("map"), self.value, NO_ENTRIES)
            if self.shape.form == "any"
            else self.or_empty(NO_ENTRIES)
        )

    @property
    def items(self) -> Node:
        return self.as_map if self.shape.form in ("map", "struct") else self.as_list

    @property
    def text(self) -> Node:
        """A present scalar as a string. A custom resource's quantity arrives as written, perhaps as a number."""
        form = self.shape.form
        is_text = form == "string" or (form == "quantity" and not self.shape.custom)
        return self.value if is_text else cel.call("string", self.value)

    def has_type(self, name: str) -> Node:
        return cel.all_of(self.guard, cel.relation(cel.call("type", self.or_else(NULL)), "==", cel.name(name)))

    def is_a(self, *names: str) -> Node:
        """Whether a present value has one of these types. Only what the schema leaves untyped needs the test."""
        tests = [cel.relation(cel.call("type", self.value), "==", cel.name(name)) for name in names]
        return cel.any_of(*tests) if self.shape.form == "any" else TRUE

    def same_as(self, other: Place) -> Node:
        """Whether both have one value, or both are absent."""
        if self.lookup and other.lookup and self.guard is other.guard is TRUE and not self.shape.nullable:
            return cel.relation(self.lookup, "==", other.lookup)
        return cel.relation(self.or_null, "==", other.or_null)

    def or_else(self, default: Node) -> Node:
        """Given `guard`."""
        return cel.method(self.lookup, "orValue", default) if self.lookup else self.value

    def or_empty(self, empty: Node) -> Node:
        if self.shape.nullable or self.guard is not TRUE:
            return cel.choice(self.present, self.value, empty)
        return self.or_else(empty)


def _entry(holder: Node, name: str, *, optional: bool) -> Node:
    is_word = re.fullmatch("[A-Za-z_](?!.*__)[A-Za-z0-9_]*", name) and name not in _NOT_AFTER_A_DOT
    return cel.select(holder, name, optional) if is_word else cel.index(holder, cel.constant(name), optional)
