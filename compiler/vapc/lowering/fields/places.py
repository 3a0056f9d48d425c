"""The CEL that reaches one value, whatever is absent, null or of another type on the way."""

from __future__ import annotations

import re
from typing import NamedTuple

from vapc.lowering.fields.paths import Step, spell
from vapc.lowering.fields.shapes import Shape
from vapc.lowering.templating import cel_literal

RESERVED_WORDS = frozenset(
    "as break const continue else false for function if import in let loop namespace null package return true var "  # noqa: SIM905
    "void while".split()
)


class Place(NamedTuple):
    """Every expression is ready to be an operand. Parentheses that turn out needless are dropped at layout."""

    value: str
    """Fails unless the value is present."""
    shape: Shape
    label: str = ""
    """The path with the names of its items, for a message."""
    lookup: str = ""
    """The value as a CEL optional, if it can be absent."""
    guard: str = "true"
    """What must hold before `lookup` is safe."""
    hollow: bool = False
    """Whether it may be `{}` standing in for an object that is not there."""

    def child(self, step: Step) -> Place:
        """A field, or the entry of a map with a known key."""
        name = str(step.name)
        label = f"{self.label} + {cel_literal(spell(name))}" if self.label else cel_literal(spell(name).lstrip("."))
        # The server lets `namespace` follow a dot, and everyone writes it so.
        is_word = re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name) and name not in RESERVED_WORDS - {"namespace"}
        is_selected = is_word and self.shape.form != "map"
        sure, unsure = (f".{mark}{name}" if is_selected else f"[{mark}{cel_literal(name)}]" for mark in ("", "?"))
        if self.shape.form == "any":
            return Place(self.value + sure, step.shape, label, self.value + unsure, self.has_type("map"))
        optional = step.shape.optional or self.hollow or self.shape.nullable or bool(self.lookup)
        lookup = (self.lookup or self.value) + unsure if optional else ""
        return Place(self.value + sure, step.shape, label, lookup, self.guard)

    @property
    def present(self) -> str:
        if self.shape.nullable:
            return f"({self.guard} && {self._or('null')} != null)"
        if not self.lookup:
            return self.guard
        holder, _, field = self.value.rpartition(".")
        test = f"has({self.value})" if self.lookup == f"{holder}.?{field}" else f"{self.lookup}.hasValue()"
        return f"({self.guard} && {test})"

    @property
    def or_null(self) -> str:
        return f"({self.guard} ? {self._or('null')} : null)"

    @property
    def as_list(self) -> str:
        """The items of a list, or of whatever an untyped value holds. Absent is empty."""
        if self.shape.form != "any":
            return self._or_empty("[]")
        values = f"{self.value}.map(each, {self.value}[each])"
        return f"({self.has_type('list')} ? {self.value} : {self.has_type('map')} ? {values} : [])"

    @property
    def as_map(self) -> str:
        """A map, or an object as the map of its fields. Absent is empty."""
        return f"({self.has_type('map')} ? {self.value} : {{}})" if self.shape.form == "any" else self._or_empty("{}")

    @property
    def items(self) -> str:
        return self.as_map if self.shape.form in ("map", "struct") else self.as_list

    def has_type(self, name: str) -> str:
        return f"({self.guard} && type({self._or('null')}) == {name})"

    def same_as(self, other: Place) -> str:
        """Whether both have one value, or both are absent."""
        if self.lookup and other.lookup and self.guard == other.guard == "true" and not self.shape.nullable:
            return f"({self.lookup} == {other.lookup})"
        return f"({self.or_null} == {other.or_null})"

    def _or(self, default: str) -> str:
        return f"{self.lookup}.orValue({default})" if self.lookup else self.value

    def _or_empty(self, empty: str) -> str:
        if self.shape.nullable or self.guard != "true":
            return f"({self.present} ? {self.value} : {empty})"
        return self._or(empty)
