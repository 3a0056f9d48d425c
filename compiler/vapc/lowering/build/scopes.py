"""Which CEL variable stands for which part of an object, at one point in an expression."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, NO_ENTRIES, TRUE
from vapc.cel.lexer import RESERVED_WORDS
from vapc.cel.syntax import Node
from vapc.lowering.emit.globs import fits_any
from vapc.lowering.emit.templating import snippet
from vapc.lowering.fields.paths import Field, Glob, Key, Step
from vapc.lowering.fields.places import Place
from vapc.lowering.rules import Comparison, Condition, Group

# The policy's own names, those that the templates bind, and CEL's types and namespaces.
_TAKEN = RESERVED_WORDS | {
    *("object", "oldObject", "request", "variables", "authorizer"),
    *("found", "field", "each", "part", "start", "clue", "pattern", "range", "half", "exception"),
    *("bool", "double", "int", "list", "map", "optional", "string", "type", "uint", "format", "ip", "cidr"),
}


class Scope(NamedTuple):
    """`bound` has a place for each root that the request shows, and for each `[*]` that a loop has entered."""

    bound: Mapping[Key, Place]
    is_old: bool = False
    taken: frozenset[str] = frozenset()
    """The names of the loops' variables."""
    define: Callable[[str, Node], Node] | None = None
    """Gives a variable to a list that is not inside another."""

    def sees(self, field: Field) -> bool:
        return field.key[:1] in self.bound or field.key in self.bound

    def place(self, field: Field) -> Place:
        """Each `[*]` in the field must be bound."""
        place = self.bound.get(field.key) or self.place(field.parent).child(field.steps[-1])
        if field.key_shape is None:
            return place
        label = cel.joined("a key of ", self.place(field.parent).label)
        return Place(place.key or place.value, field.key_shape, label, guard=TRUE if place.key else FALSE)

    def bind(self, key: Key, place: Place, variable: str = "") -> Scope:
        return self._replace(bound={**self.bound, key: place}, taken=self.taken | {variable})

    def unbound(self, loops: Iterable[Field]) -> list[Field]:
        return [loop for loop in loops if loop.key not in self.bound and self.sees(loop)]

    def loops(self, prefix: Field, old: Scope | None = None) -> list[Loop]:
        """Two for an untyped value, which may be a map or a list."""
        form = prefix.parent.shape.form
        is_map = form in ("map", "struct") and not _is_way(prefix)
        return [Loop(prefix, self, old or self, is_map=each) for each in ([True, False] if form == "any" else [is_map])]

    def next_loop(self, condition: Condition) -> Field | None:
        """The `[*]` that a condition must enter next. Alternatives share one, so that they are about the same item."""
        if not isinstance(condition, Group):
            return next(iter(self._pending(condition)), None)
        pending = [{each.key: each for leaf in part.leaves for each in self._pending(leaf)} for part in condition.parts]
        users = Counter(key for loops in pending for key in loops)
        shared = (each for loops in pending for key, each in loops.items() if users[key] > 1)
        return next(shared, None) if condition.is_any else None

    def _pending(self, leaf: Condition) -> list[Field]:
        references = leaf.references if isinstance(leaf, Comparison) and not leaf.some else ()
        chains = [leaf.loops, *(other.field.loops for operator, other in references if not operator.takes_choices)]
        return [loop for chain in chains for loop in self.unbound(chain)[:1]]

    def quantified(
        self, loops: Sequence[Field], macro: Literal["all", "exists"], test: Callable[[Scope], Node]
    ) -> Node:
        """Whether `test` holds in all or some of the items of those loops that are not yet entered."""
        if not (unbound := self.unbound(loops)):
            return test(self)
        parts = [each.macro(macro, each.new.quantified(loops, macro, test)) for each in self.loops(unbound[0])]
        return cel.all_of(*parts) if macro == "all" else cel.any_of(*parts)


class Loop:
    """One `[*]`, in the new object and the old. `variable` stands for an item of a list, or for a map's key."""

    def __init__(self, prefix: Field, new: Scope, old: Scope, *, is_map: bool, partner: str = "old") -> None:
        self.prefix, self.outer, self.old_outer, self.is_map = prefix, new, old, is_map
        self.holder, self.old_holder = new.place(prefix.parent), old.place(prefix.parent)
        self.plural = "deviceRequests" if _is_way(prefix) else (f"{prefix.root}s", *prefix.names)[-1]
        self._name = _variable_for(
            "claimRequests" if prefix.key[0] == "deviceRequest" and len(prefix.steps) == 1 else self.plural,
            is_map,
            new.taken | old.taken,
        )
        self.variable = cel.name(self._name)
        self.old_variable = cel.name(f"{partner}{self._name[0].upper()}{self._name[1:]}")
        self.items, self.old_items = self._items(new, self.holder), self._items(old, self.old_holder)
        keys = () if _is_way(prefix) else self.holder.shape.list_keys
        self.keys = [Step(key, shape) for key in keys if (shape := prefix.shape.child(key))]
        self.item = self._item(self.variable, self.items)
        self.old_item = self._item(self.variable if is_map else self.old_variable, self.old_items)

    @property
    def new(self) -> Scope:
        return self.outer.bind(self.prefix.key, self.item, self._name)

    def old(self, item: Place | None = None) -> Scope:
        """The old object, at the item's old self or at `item`."""
        return self.old_outer.bind(self.prefix.key, item or self.old_item, self._name)

    @property
    def both_ways(self) -> tuple[Loop, Loop]:
        """The same loop over the new object's items and over the old one's, each looking among the others."""
        new, old = self.outer, self.old_outer
        return Loop(self.prefix, new, old, is_map=self.is_map, partner="other"), Loop(
            self.prefix, old, new, is_map=self.is_map, partner="other"
        )

    @property
    def pair(self) -> tuple[Scope, Scope]:
        """The scopes in which `variable` is a pair of a `new` and an `old` item, or a key that both maps have."""
        if self.is_map:
            return self.new, self.old()
        new, old = (
            self._item(cel.select(self.variable, side), items)
            for side, items in (("new", self.items), ("old", self.old_items))
        )
        return self.outer.bind(self.prefix.key, new, self._name), self.old(old)

    def macro(self, name: str, body: Node, condition: Node | None = None) -> Node:
        """A macro over the items. Of a map's keys it has only those that the path means."""
        step, keys = self.prefix.steps[-1], self.items
        if self.is_map and (step.glob or step.skipped):
            is_meant = cel.all_of(
                fits_any(self.variable, [step.glob or "*"]), cel.negated(is_among(self.variable, step.skipped))
            )
            keys = cel.macro(keys, "filter", self.variable, is_meant)
        return cel.macro(keys, name, self.variable, body, condition)

    @property
    def is_in_old(self) -> Node:
        """Whether the old object has this key, or an item equal to this one. That costs almost nothing."""
        return cel.relation(self.variable, "in", self.old_items)

    @property
    def candidates(self) -> Node:
        """The old items of a list among which to look for this one's old self, if it differs from that."""
        if self.keys:
            return self.old_items
        return snippet(
            "items.cel.j2", "in_same_position", item=self.variable, items=self.items, old_items=self.old_items
        )

    @property
    def is_partner(self) -> Node:
        """Whether a candidate is it. Without keys, it is unless that one is still there."""
        if self.keys:
            return cel.all_of(*(self.old_item.child(key).same_as(self.item.child(key)) for key in self.keys))
        return cel.negated(cel.relation(self.old_variable, "in", self.items))

    @property
    def partners(self) -> Node:
        return cel.macro(self.candidates, "filter", self.old_variable, self.is_partner)

    def had(self, test: Callable[[Scope], Node]) -> Node:
        """Whether the old object has the same item, and `test` holds there."""
        if self.is_map:
            return cel.all_of(self.is_in_old, test(self.old()))
        # In lists within lists, a search for each item would cost too much.
        is_worth_trying = len(self.prefix.loops) > 1 or not self.keys
        untouched = cel.all_of(self.is_in_old, test(self.old(self.item))) if is_worth_trying else FALSE
        if self.item.shape.is_scalar:
            return untouched
        edited = cel.all_of(self.is_partner, test(self.old()))
        return cel.any_of(untouched, cel.macro(self.candidates, "exists", self.old_variable, edited))

    def beside_old_self(self, has_old: Node, inner: Callable[[Scope], Node]) -> Node:
        """The value of `inner`, in which the old item is this one's old self, or else `{}`."""
        if self.is_map:
            entry = self.old_item._replace(lookup=cel.index(self.old_items, self.variable, optional=True))
            found = cel.choice(entry.present, entry.value, NO_ENTRIES)
        else:
            found = cel.method(cel.index(self.partners, cel.constant(0), optional=True), "orValue", NO_ENTRIES)
            found = found if self.has_unique_keys else cel.choice(self.is_in_old, self.variable, found)
        old_self = cel.list_of([cel.choice(has_old, found, cel.call("dyn", NO_ENTRIES))])
        shape = self.prefix.shape
        # `{}` stands in for a list or a map too, since a loop over it finds nothing either.
        scope = self.old(Place(self.old_variable, shape, may_be_empty=True, key=self.item.key))
        return cel.index(cel.macro(old_self, "map", self.old_variable, inner(scope)), cel.constant(0))

    @property
    def has_unique_keys(self) -> bool:
        """Most built-in lists may hold a key twice. The server refuses that in these, before any policy runs."""
        shape = self.prefix.shape
        return (
            bool(self.keys)
            and not shape.custom
            and shape.schema.name in ("Container", "EphemeralContainer", "Volume", "CSINodeDriver")
        )

    def _items(self, scope: Scope, holder: Place) -> Node:
        if not _is_way(self.prefix):
            items = holder.as_map if self.is_map else holder.as_list
            is_outermost = len(self.prefix.loops) == 1 and self.prefix.root != "container"
            return (
                scope.define(f"{'old ' * scope.is_old}{self.plural}", items) if scope.define and is_outermost else items
            )
        names, request = holder.shape.field_names, holder.value
        only = cel.method(cel.select(request, "exactly", True), "orValue", request) if "exactly" in names else request
        alternatives = cel.select(request, "firstAvailable")
        # `{}` stands for a request that the old object lacks.
        is_missing = cel.relation(cel.call("size", request), "==", cel.constant(0)) if holder.may_be_empty else FALSE
        ways = cel.choice(is_missing, cel.NO_ITEMS, cel.list_of([only]))
        return cel.choice(cel.has(alternatives) if "firstAvailable" in names else FALSE, alternatives, ways)

    def _item(self, variable: Node, items: Node) -> Place:
        item, label = Place(variable, self.prefix.shape), self.holder.label
        if self.is_map:
            label = (
                cel.joined(label, "[*]") if self.holder.shape.form == "any" else cel.joined(label, '["', variable, '"]')
            )
            return Place(cel.index(items, variable), item.shape, label, key=variable)
        if _is_way(self.prefix):
            is_one_of_several = cel.has(cel.select(self.holder.value, "firstAvailable"))
            name = cel.choice(is_one_of_several, cel.joined("[", cel.select(variable, "name"), "]"), cel.NO_TEXT)
            return item._replace(
                label=cel.joined(label, name) if "firstAvailable" in self.holder.shape.field_names else label
            )
        if item.shape.is_scalar or self.holder.shape.form == "any":
            return item._replace(label=cel.joined(label, "[*]"))
        names = [item.child(key) for key in self.keys if key.shape.is_scalar or self.prefix.root == "container"]
        if not names and (shape := item.shape.child("name")) and shape.is_scalar and not shape.optional:
            names = [item.child(Step("name", shape))]
        texts = [
            part for name in names for part in (cel.constant("/"), cel.choice(name.present, name.text, cel.NO_TEXT))
        ]
        identity = texts[1:] or [snippet("items.cel.j2", "position", item=variable, items=items)]
        return item._replace(label=cel.joined(label, "[", *identity, "]"))


def _is_way(prefix: Field) -> bool:
    """Whether it goes through the ways to meet one device request: the only one, or each alternative."""
    return prefix.root == "deviceRequest" and len(prefix.steps) == 2 and prefix.is_each


def _variable_for(plural: str, is_map: bool, in_use: frozenset[str]) -> str:
    singular = re.sub("(?<=ss)es$|(?<=us)es$|(?<=[^s])s$", "", re.sub("ies$", "y", plural))
    usable = singular != plural and re.fullmatch("(?!old|other)[a-z][A-Za-z0-9]*", singular)
    base = "key" if is_map else singular if usable and singular not in _TAKEN else "item"
    candidates = (f"{base}{number if number > 1 else ''}" for number in itertools.count(1))
    return next(name for name in candidates if name not in in_use)


def is_among(key: Node, names: Sequence[str]) -> Node:
    exact = [name for name in dict.fromkeys(names) if not isinstance(name, Glob)]
    globs = [name for name in names if isinstance(name, Glob)]
    return cel.any_of(cel.relation(key, "in", cel.constant(exact)), fits_any(key, globs))
