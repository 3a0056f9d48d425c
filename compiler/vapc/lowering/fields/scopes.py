"""Which CEL variable stands for which part of an object, at one point in an expression."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from vapc.lowering.fields.conditions import Condition
from vapc.lowering.fields.paths import Field, Key, Step
from vapc.lowering.fields.places import RESERVED_WORDS, Place

Define = Callable[[str, str], str]

_TAKEN = RESERVED_WORDS | {
    *("object", "oldObject", "request", "variables", "authorizer", "found", "field", "each"),
    *("bool", "double", "int", "list", "map", "optional", "string", "type", "uint", "format", "ip", "cidr"),
}
# Finding an item's position costs as much as the list is long, and a message is made for each faulty item.
_LONGEST_LIST_NUMBERED = 100


class Scope(NamedTuple):
    """`bound` has a place for each root that the request shows, and for each `[*]` that a loop has entered."""

    bound: Mapping[Key, Place]
    variables: frozenset[str] = frozenset()

    def sees(self, field: Field) -> bool:
        return any(field.key[: len(key)] == key for key in self.bound)

    def place(self, field: Field) -> Place:
        """Each `[*]` in the field must be bound."""
        if field.key in self.bound:
            return self.bound[field.key]
        return self.place(field.parent).child(field.steps[-1])

    def bind(self, key: Key, place: Place, variable: str = "") -> Scope:
        return Scope({**self.bound, key: place}, self.variables | {variable})

    def loop(self, prefix: Field, old: Scope | None = None, define: Define | None = None) -> Loop:
        """With `define`, a list that is not inside another is given a variable."""
        return Loop(prefix, self, old or self, define if len(prefix.loops) == 1 else None)

    def loop_for(self, condition: Condition) -> Loop | None:
        """The loop that a condition needs next. Alternatives share one, so that they are about the same item."""
        parts = condition.alternatives or [condition]
        pending = [{each.key: each for each in self._unbound(part.fields)} for part in parts]
        users = Counter(key for loops in pending for key in loops)
        shared = (each for loops in pending for key, each in loops.items() if users[key] >= min(len(parts), 2))
        return next(map(self.loop, shared), None)

    def loop_into(self, field: Field) -> Loop | None:
        return next(map(self.loop, self._unbound([field])), None)

    def loop_over_containers(self, conditions: Sequence[Condition]) -> Loop | None:
        fields = [field for condition in conditions for field in condition.fields if field.root == "containers"]
        return next((self.loop(prefix) for prefix in self._unbound(fields) if len(prefix.steps) == 1), None)

    def _unbound(self, fields: Iterable[Field]) -> Iterable[Field]:
        for field in filter(self.sees, fields):
            yield from itertools.islice((prefix for prefix in field.loops if prefix.key not in self.bound), 1)


class Loop:
    """One `[*]`, in the new object and the old. `name` is the variable for an item of a list, or a map's key."""

    def __init__(self, prefix: Field, new: Scope, old: Scope, define: Define | None, partner: str = "old") -> None:
        self._prefix, self._outer, self._old_outer = prefix, new, old
        self.holder, self.old_holder = new.place(prefix.parent), old.place(prefix.parent)
        self.is_map = self.holder.shape.form in ("map", "struct")
        self.skipped = prefix.steps[-1].skipped
        self.plural = (prefix.root, *prefix.names)[-1]
        self.name = _variable_for(self.plural, self.is_map, new.variables)
        self.old_name = f"{partner}{self.name[0].upper()}{self.name[1:]}"
        items, old_items = self.holder.items, self.old_holder.items
        self.items = define(self.plural, items) if define else items
        self.old_items = define(f"old {self.plural}", old_items) if define else old_items
        self._define = define
        self.keys = [Step(key, shape) for key in self.holder.shape.list_keys if (shape := prefix.shape.child(key))]
        if self.is_map:
            self.item, self.old_item = self._entry(self.items), self._entry(self.old_items)
        else:
            self.item, self.old_item = self._item(self.name, self.items), self._item(self.old_name, self.old_items)

    @property
    def new(self) -> Scope:
        return self._outer.bind(self._prefix.key, self.item, self.name)

    @property
    def old(self) -> Scope:
        return self._old_outer.bind(self._prefix.key, self.old_item, self.name)

    @property
    def as_before(self) -> Scope:
        """The old object, for an item that it has unchanged."""
        return self._old_outer.bind(self._prefix.key, self.item, self.name)

    @property
    def both_ways(self) -> tuple[Loop, Loop]:
        """The same loop over the new object's items and over the old one's, each looking among the others."""
        new, old = self._outer, self._old_outer
        return Loop(self._prefix, new, old, self._define, "other"), Loop(self._prefix, old, new, self._define, "other")

    def paired(self, *, hollow: bool) -> tuple[Scope, Scope]:
        """The scopes in which `name` is a pair of a `new` and an `old` item. A `hollow` pair may lack the old one."""
        if self.is_map:
            old = self.old_item._replace(lookup=f"{self.old_items}[?{self.name}]" if hollow else "")
            return self.new, self._old_outer.bind(self._prefix.key, old, self.name)
        new, old = self._item(f"{self.name}.new", self.items), self._item(f"{self.name}.old", self.old_items)
        return (
            self._outer.bind(self._prefix.key, new, self.name),
            self._old_outer.bind(self._prefix.key, old._replace(hollow=hollow), self.name),
        )

    def _entry(self, items: str) -> Place:
        label = f"""{self.holder.label} + '["' + {self.name} + '"]'"""
        return Place(f"{items}[{self.name}]", self._prefix.shape, label)

    def _item(self, variable: str, items: str) -> Place:
        item = Place(variable, self._prefix.shape)
        if item.shape.is_scalar or self.holder.shape.form == "any":
            return item._replace(label=f"{self.holder.label} + '[*]'")
        names = [item.child(key) for key in self.keys if key.shape.is_scalar]
        if not names and (shape := item.shape.child("name")) and shape.is_scalar and not shape.optional:
            names = [item.child(Step("name", shape))]
        position = f"(size({items}) > {_LONGEST_LIST_NUMBERED} ? '*' : string({items}.indexOf({variable})))"
        identity = " + '/' + ".join(map(_as_text, names)) or position
        return item._replace(label=f"{self.holder.label} + '[' + {identity} + ']'")


def _as_text(place: Place) -> str:
    text = place.value if place.shape.form == "string" else f"string({place.value})"
    return f"({place.present} ? {text} : '')"


def _variable_for(plural: str, is_map: bool, in_use: frozenset[str]) -> str:
    singular = re.sub("(?<=ss)es$|(?<=us)es$|(?<=[^s])s$", "", re.sub("ies$", "y", plural))
    usable = singular != plural and re.fullmatch("(?!old|other)[a-z][A-Za-z0-9]*", singular)
    base = "key" if is_map else singular if usable and singular not in _TAKEN else "item"
    candidates = (f"{base}{number if number > 1 else ''}" for number in itertools.count(1))
    return next(name for name in candidates if name not in in_use)
