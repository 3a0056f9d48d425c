"""A Guard: a request passes unless one of the watches finds a change. The snippets are in templates/changes.cel.j2."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, NO_ITEMS, NULL, TRUE
from vapc.cel.syntax import Identifier, Index, Node, Select
from vapc.lowering.build.conditions import applies_to_item, applies_to_object
from vapc.lowering.build.findings import shown
from vapc.lowering.build.scopes import Loop, Scope, is_among
from vapc.lowering.build.views import View
from vapc.lowering.build.waivers import Waived
from vapc.lowering.emit.builder import Validation
from vapc.lowering.emit.templating import one_line, snippet
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.places import Place
from vapc.lowering.operators.predicates import is_unchanged
from vapc.lowering.rules import Guard, Watch

_change = partial(snippet, "changes.cel.j2")
_FIELD, _PART = cel.name("field"), cel.name("part")
_LENGTH_OF = "the length of "
_TITLES = {"value": "change", "fields": "field changes", "items": "added or removed"}


class Changes:
    def __init__(self, check: Guard, view: View, waived: Waived) -> None:
        self._check, self._view, self._waived = check, view, waived
        self._define = view.expressions.define
        self._new, self._old = (scope._replace(define=partial(self._define, keep=True)) for scope in view.scopes(check))
        self._applies = {scope.is_old: applies_to_object(check, scope, view) for scope in (self._new, self._old)}

    def validation(self) -> Validation:
        check = self._check
        alike = [watch for watch in check.watches if _compares_fields(watch)]
        apart = [watch for watch in check.watches if len(alike) < 2 or watch not in alike]
        lists = [
            self._define(_title(watch), self._changes(watch))
            if watch.field.loops[1:] or len(apart) > 3
            else self._changes(watch)
            for watch in apart
        ]
        lists += [self._changed_parts(alike)] if len(alike) > 1 else []
        changes = self._define(f"{check.title} changes", cel.joined(NO_ITEMS, *lists), keep=True, is_shared=False)
        has_none = cel.relation(cel.call("size", changes), "==", cel.constant(0))
        least = snippet("items.cel.j2", "cut_short", text=cel.method(changes, "min"))
        denial = None if check.message else cel.joined(least, one_line(f"; {check.demand}"))
        return Validation(cel.any_of(cel.negated(self._view.has_old), has_none), denial)

    def _applies_in(self, *scopes: Scope) -> Node:
        """Whether either object meets the conditions. One that lacks the item which they are about does not."""
        check, view = self._check, self._view
        entered = check.loops[: max(map(check.depth_of, (*check.when, *check.unless)), default=0)]
        usable = [scope for scope in scopes if not scope.unbound(entered)]
        is_met = cel.any_of(
            *(cel.all_of(self._applies[each.is_old], applies_to_item(check, each, view)) for each in usable)
        )
        showing = [each for each in scopes if not (check.container_loop and each.unbound([check.container_loop]))]
        return cel.all_of(is_met, cel.negated(cel.all_of(*(self._waived.test(check, each) for each in showing))))

    def _is_in_force(self, new: Scope, old: Scope) -> Node:
        is_in_both = [scope.place(self._check.field).present for scope in (new, old) if self._check.optional]
        return cel.all_of(*is_in_both, self._applies_in(new, old))

    def _in_edited(
        self, loops: Sequence[Field], new: Scope, old: Scope, innermost: Callable[[Loop, Node], Node]
    ) -> Node:
        """Looks only into the items that are in both objects and differ."""
        [loop] = new.loops(loops[0], old)
        if loop.is_map:
            edited = loop.macro(
                "filter", cel.all_of(loop.is_in_old, cel.relation(loop.item.value, "!=", loop.old_item.value))
            )
        else:
            names = {"item": loop.variable, "old_item": loop.old_variable, "partners": loop.partners}
            edited = _change("edited", items=loop.items, old_items=loop.old_items, **names)
        if len(loop.prefix.loops) == 1:
            edited = self._define(f"edited {loop.plural}", edited, keep=True)
        if len(loops) == 1:
            return innermost(loop, edited)
        inner = self._in_edited(loops[1:], *loop.pair, innermost)
        return snippet("items.cel.j2", "one_from_each", lists=cel.macro(edited, "map", loop.variable, inner))

    def _changes(self, watch: Watch) -> Node:
        """A list that says what changed."""
        is_single = watch.aspect not in ("fields", "items")

        def in_each(loop: Loop, edited: Node) -> Node:
            if is_single:
                return cel.macro(
                    edited, "map", loop.variable, _difference(watch, *loop.pair), self._differs(watch, *loop.pair)
                )
            return snippet(
                "items.cel.j2",
                "one_from_each",
                lists=cel.macro(edited, "map", loop.variable, self._several(watch, *loop.pair)),
            )

        if watch.field.loops:
            return self._in_edited(watch.field.loops, self._new, self._old, in_each)
        if is_single:
            return cel.choice(
                self._differs(watch, self._new, self._old),
                cel.list_of([_difference(watch, self._new, self._old)]),
                NO_ITEMS,
            )
        return self._several(watch, self._new, self._old)

    def _differs(self, watch: Watch, new: Scope, old: Scope) -> Node:
        now, before = new.place(watch.field), old.place(watch.field)
        has_same_size = cel.relation(cel.call("size", now.as_list), "==", cel.call("size", before.as_list))
        if watch.aspect == "presence":
            differs = cel.relation(now.present, "!=", before.present)
        elif watch.aspect == "length":
            differs = cel.negated(has_same_size)
        elif watch.aspect == "contents":
            is_same = (
                _change("same_items", new=now.as_list, old=before.as_list)
                if now.shape.is_unordered
                else cel.relation(now.as_list, "==", before.as_list)
            )
            differs = cel.all_of(has_same_size, cel.negated(is_same))
        elif now.shape.form == "list" and now.shape.nullable:
            differs = cel.relation(now.as_list, "!=", before.as_list)
        else:
            differs = cel.negated(is_unchanged(now, before))
        return cel.all_of(differs, self._is_in_force(new, old))

    def _several(self, watch: Watch, new: Scope, old: Scope) -> Node:
        if watch.holding:
            return self._added_or_removed(watch, new, old)
        found = (
            _changed_fields(watch, new, old) if watch.aspect == "fields" else self._added_or_removed(watch, new, old)
        )
        return cel.choice(self._is_in_force(new, old), found, NO_ITEMS)

    def _changed_parts(self, watches: Sequence[Watch]) -> Node:
        """One comparison for all the objects whose fields are watched, with a list of those."""

        def in_each(watch: Watch, loop: Loop, edited: Node) -> Node:
            return cel.macro(edited, "map", loop.variable, _part(watch, *loop.pair), self._is_in_force(*loop.pair))

        new, old = self._new, self._old
        lists = [
            self._in_edited(watch.field.loops, new, old, partial(in_each, watch))
            if watch.field.loops
            else cel.choice(self._is_in_force(new, old), cel.list_of([_part(watch, new, old)]), NO_ITEMS)
            for watch in watches
        ]
        parts = self._define(f"{self._check.title} parts", cel.joined(*lists), keep=True)
        now, before, path = (cel.select(_PART, name) for name in ("new", "old", "path"))
        skipped, unordered = cel.tree_of("part.?except.orValue([])"), cel.tree_of("part.?anyOrder.orValue([])")
        is_unordered = cel.relation(_FIELD, "in", unordered) if any(watch.unordered for watch in watches) else FALSE
        changes = _fields_that_differ(
            now, before, cel.relation(_FIELD, "in", skipped), is_unordered, cel.joined(path, ".", _FIELD)
        )
        return snippet("items.cel.j2", "one_from_each", lists=cel.macro(parts, "map", _PART, changes))

    def _added_or_removed(self, watch: Watch, new: Scope, old: Scope) -> Node:
        held = watch.holding.loops if watch.holding else ()
        prefix = next((each for each in held if each.parent.key == watch.field.key), watch.field.child(None))
        [loop] = new.loops(prefix, old)
        forward, backward = loop.both_ways
        found = [self._only_in(watch, forward, " would be added"), self._only_in(watch, backward, " would be removed")]
        # Only its length gives away a second copy of an item. Where there can be none, it can still be the least text.
        has_no_copies = loop.is_map or (prefix.shape.custom and loop.holder.shape.is_unordered)
        if not (has_no_copies or watch.holding or (loop.has_unique_keys and str(prefix) < _LENGTH_OF)):
            has_same_size = cel.relation(cel.call("size", loop.items), "==", cel.call("size", loop.old_items))
            found.append(
                cel.choice(
                    has_same_size, NO_ITEMS, cel.list_of([cel.joined(_LENGTH_OF, loop.holder.label, " would change")])
                )
            )
        if len(loop.keys) != 1 or not watch.field.loops:
            return cel.joined(*found)
        key = loop.item.child(loop.keys[0]).or_null
        has_same_keys = _change("same_keys", items=loop.items, old_items=loop.old_items, item=loop.variable, key=key)
        return cel.choice(has_same_keys, NO_ITEMS, cel.joined(*found))

    def _only_in(self, watch: Watch, loop: Loop, verb: str) -> Node:
        """The items that the other object lacks."""
        if watch.editable and loop.has_unique_keys:
            stays = cel.macro(loop.old_items, "exists", loop.old_variable, loop.is_partner)
        else:
            stays = cel.any_of(
                loop.is_in_old, is_among(loop.variable, watch.skipped), _is_edited(loop) if watch.editable else FALSE
            )
        counts = TRUE
        if field := watch.holding:
            counts = loop.new.quantified(
                field.loops,
                "exists",
                lambda inner: cel.all_of(inner.place(field).present, self._applies_in(inner, loop.old_outer)),
            )
        is_shown = loop.item.shape.is_scalar and not (loop.is_map or watch.field.secret)
        text = cel.joined(loop.item.label, cel.joined(" ", shown(loop.item)) if is_shown else "", verb)
        return loop.macro("map", text, cel.all_of(cel.negated(stays), counts))


def _is_edited(loop: Loop) -> Node:
    """Where a key is there twice, an edited item counts as a new one.

    Without keys, an old item stays only if it is the one that its partner is compared with.
    """
    is_partner = loop.is_partner
    if loop.keys:
        return cel.all_of(
            *(cel.macro(items, "exists_one", loop.old_variable, is_partner) for items in (loop.old_items, loop.items))
        )
    if loop.outer.is_old:
        in_its_place = cel.index(loop.items, cel.method(loop.old_items, "indexOf", loop.old_variable))
        is_partner = cel.all_of(is_partner, cel.relation(in_its_place, "==", loop.variable))
    return cel.macro(loop.candidates, "exists_one", loop.old_variable, is_partner)


def _title(watch: Watch) -> str:
    return f"{' '.join(watch.field.names[-2:]) or watch.field.root} {_TITLES.get(watch.aspect, watch.aspect)}"


def _compares_fields(watch: Watch) -> bool:
    return watch.aspect == "fields" and watch.field.shape.form == "struct" and len(watch.field.loops) < 2


def _difference(watch: Watch, new: Scope, old: Scope) -> Node:
    now, before = new.place(watch.field), old.place(watch.field)
    text = cel.joined(_LENGTH_OF * (watch.aspect == "length"), now.label, " would change")
    if not now.shape.is_scalar or watch.field.secret:
        return text
    was, becomes = (cel.choice(place.present, shown(place), cel.constant("unset")) for place in (before, now))
    return cel.joined(text, " from ", was, " to ", becomes)


def _part(watch: Watch, new: Scope, old: Scope) -> Node:
    now, before = new.place(watch.field), old.place(watch.field)
    lists = {
        key: cel.constant(names) for key, names in (("except", watch.skipped), ("anyOrder", watch.unordered)) if names
    }
    values = {"path": now.label, "new": now.as_map, "old": before.as_map, **lists}
    return cel.map_of(
        (cel.constant(key), value if isinstance(value, Select | Index | Identifier) else cel.call("dyn", value))
        for key, value in values.items()
    )


def _changed_fields(watch: Watch, new: Scope, old: Scope) -> Node:
    now, before = new.place(watch.field), old.place(watch.field)
    path = cel.joined(now.label, '["', _FIELD, '"]') if now.shape.form == "map" else cel.joined(now.label, ".", _FIELD)
    is_unordered = cel.relation(_FIELD, "in", cel.constant(list(watch.unordered)))
    changes = _fields_that_differ(now.as_map, before.as_map, is_among(_FIELD, watch.skipped), is_unordered, path)
    if now.shape.form != "any":
        return changes
    is_same = cel.relation(_unless_map(now), "==", _unless_map(before))
    return cel.joined(changes, cel.choice(is_same, NO_ITEMS, cel.list_of([cel.joined(now.label, " would change")])))


def _unless_map(place: Place) -> Node:
    return cel.choice(place.has_type("map"), NULL, place.or_null)


def _fields_that_differ(now: Node, before: Node, is_left_out: Node, is_unordered: Node, path: Node) -> Node:
    items, old_items = (cel.quoted("holder[?field].orValue([])", holder=holder) for holder in (now, before))
    is_reordered = cel.all_of(is_unordered, _change("same_items", new=items, old=old_items))
    text = cel.joined(path, " would change")
    return _change("changed_fields", new=now, old=before, is_left_out=is_left_out, is_reordered=is_reordered, text=text)
