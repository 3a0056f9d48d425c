"""Conditions in a scope: whether they hold, whether they let a check apply, and whether their faults are old."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, TRUE
from vapc.cel.syntax import Node
from vapc.lowering.build.scopes import Scope
from vapc.lowering.build.views import Role, View, unseen
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.places import Place
from vapc.lowering.operators import Operator
from vapc.lowering.operators.predicates import Other, is_unchanged
from vapc.lowering.rules import Check, Comparison, Condition, Group, Reference, UserCel

_STAND_INS: dict[str, list[Any]] = {"string": [""], "boolean": [False, True], "list": [[]], "map": [{}]}


def holds(condition: Condition, scope: Scope, view: View, role: Role = "rule") -> Node:
    if prefix := scope.next_loop(condition):
        return scope.quantified([prefix], "all", lambda inner: holds(condition, inner, view, role))
    if isinstance(condition, Group):
        parts = [holds(part, scope, view, "alternative" if role == "rule" else role) for part in condition.parts]
        return cel.any_of(*parts) if condition.is_any else cel.all_of(*parts)
    if isinstance(condition, UserCel):
        return view.said(condition, scope, role)
    if not all(map(scope.sees, condition.fields)):
        return unseen(role)
    return scope.quantified(condition.field.loops, "exists", lambda inner: _passes(condition, inner))


def _passes(comparison: Comparison, scope: Scope) -> Node:
    place = scope.place(comparison.field)
    if standing_in := _with_stand_in(comparison, place):
        return standing_in
    tests = [
        _against(operator, place, operand, scope) if isinstance(operand, Reference) else operator.test(place, operand)
        for operator, operand in comparison.operators
    ]
    if comparison.holds_if_absent:
        return cel.any_of(cel.negated(place.present), cel.all_of(*tests))
    return cel.all_of(place.present, *tests)


def _with_stand_in(comparison: Comparison, place: Place) -> Node | None:
    """One look-up in place of two, if some value fares as an absent one does."""
    (operator, operand), *others = comparison.operators
    is_read_once = not (operator.forms and operator.takes_choices and len(operand) > 1)
    if others or not (operator.accepts and is_read_once and place.lookup) or isinstance(operand, Reference):
        return None
    for value in _STAND_INS.get(place.shape.form, ()) if place.guard is TRUE and not place.shape.nullable else ():
        if operator.accepts(value, operand) == comparison.holds_if_absent:
            return operator.test(Place(place.or_else(cel.constant(value)), place.shape), operand)
    return None


def _against(operator: Operator, place: Place, reference: Reference, scope: Scope) -> Node:
    """Without a default, an absent operand is like no value at all."""
    field, default, times = reference

    def meets(inner: Scope) -> Node:
        other = inner.place(field)
        test = operator.test(place, Other(other, times))
        if default is None or operator.takes_choices:
            return (
                cel.any_of(cel.negated(other.present), test)
                if operator.is_negative
                else cel.all_of(other.present, test)
            )
        given = Other(Place(cel.constant(default), place.shape.of_value(default)), times)
        return cel.choice(other.present, test, operator.test(place, given if times > 1 else default))

    found = scope.quantified(
        field.loops, "exists" if operator.takes_choices and not operator.is_negative else "all", meets
    )
    if default is None or not operator.takes_choices:
        return found
    is_there = scope.quantified(field.loops, "exists", lambda inner: inner.place(field).present)
    return cel.choice(is_there, found, operator.test(place, default))


def all_hold(conditions: Sequence[Condition], scope: Scope, view: View, role: Role) -> Node:
    """In a rule that is not about containers or device requests, conditions on those ask for any one."""
    loops = (loop for condition in conditions for leaf in condition.leaves for loop in leaf.loops)
    members = [loop for loop in loops if not (loop.own_steps or loop.steps[-1].owner)]
    return scope.quantified(
        members, "exists", lambda inner: cel.all_of(*(holds(each, inner, view, role) for each in conditions))
    )


def applies_to_object(check: Check, scope: Scope, view: View, selector: Sequence[Condition] = ()) -> Node:
    """The part of `when` and `unless` that is the same for all of the check's items."""
    when = [condition for condition in check.when if not check.depth_of(condition)]
    is_excused = FALSE
    if check.unless and not any(map(check.depth_of, check.unless)):
        is_excused = all_hold(check.unless, scope, view, "excuse")
    define = view.expressions.define
    is_selected = define("was selected" if scope.is_old else "is selected", all_hold(selector, scope, view, "when"))
    applies = cel.all_of(is_selected, all_hold(when, scope, view, "when"), cel.negated(is_excused))
    return define(f"{check.title} {'applied before' if scope.is_old else 'applies'}", applies)


def applies_to_item(check: Check, scope: Scope, view: View) -> Node:
    """The rest of them, in a scope that has entered the check's loops."""
    when = all_hold([condition for condition in check.when if check.depth_of(condition)], scope, view, "when")
    is_excused = all_hold(check.unless, scope, view, "excuse") if any(map(check.depth_of, check.unless)) else FALSE
    return cel.all_of(when, cel.negated(is_excused))


def failed_before(condition: Condition, new: Scope, old: Scope, view: View, title: str) -> Node:
    """Given that the condition fails in `new`: whether it had each of the same faults in `old`."""
    if prefix := new.next_loop(condition):
        tests = []
        for loop in new.loops(prefix, old):
            is_old = loop.had(lambda before, inner=loop.new: failed_before(condition, inner, before, view, title))  # type: ignore[misc]
            tests.append(loop.macro("all", cel.any_of(holds(condition, loop.new, view, "alternative"), is_old)))
        return cel.all_of(*tests)
    if isinstance(condition, Group):
        return cel.all_of(
            *(
                cel.any_of(
                    FALSE if condition.is_any else holds(part, new, view, "alternative"),
                    failed_before(part, new, old, view, title),
                )
                for part in condition.parts
            )
        )
    if isinstance(condition, UserCel):
        return _cel_failed_before(condition, new, old, view, title)
    if not all(map(new.sees, condition.fields)):
        return TRUE
    values = [_same_values(field, new, old) for field in condition.fields]
    if condition.some and condition.holds_if_absent:
        # An item without the field adds no value, and yet meets the condition.
        values.append(cel.negated(holds(condition, old, view, "alternative")))
    if condition.is_about_size and list(condition.operands) != ["required"] and not condition.some:
        # Editing an item does not make a list any longer.
        now, before = new.place(condition.field), old.place(condition.field)
        was_set = before.present if condition.holds_if_absent else cel.relation(before.present, "==", now.present)
        values = [was_set, cel.relation(cel.call("size", before.items), "==", cel.call("size", now.items))]
    elif (
        condition.field.shape.form == "any"
        and condition.operands.keys() <= {"minItems", "maxItems"}
        and not condition.some
    ):
        now, before = new.place(condition.field), old.place(condition.field)
        are_sized = (cel.any_of(each.has_type("list"), each.has_type("map")) for each in (now, before))
        has_same_size = cel.relation(cel.call("size", before.value), "==", cel.call("size", now.value))
        values = [cel.any_of(*values, cel.all_of(*are_sized, has_same_size))]
    return cel.all_of(*values)


def _cel_failed_before(rule: UserCel, new: Scope, old: Scope, view: View, title: str) -> Node:
    """Comparing what it reads also lets through an untouched object on which it cannot be evaluated."""
    if rule.compares_objects:
        return FALSE
    held = view.said(rule, old, "rule")
    is_untouched = cel.all_of(*(old.place(field).same_as(new.place(field)) for field in view.changeable(rule)))
    return cel.any_of(
        is_untouched, cel.negated(held if rule.loops else view.expressions.define(f"{title} held before", held))
    )


def _same_values(field: Field, new: Scope, old: Scope) -> Node:
    """Through a `[*]` that is not entered, that is the set of its values."""
    if field.root in ("namespaceObject", "request"):  # There is only one of these.
        return TRUE
    if not (unbound := new.unbound(field.loops)):
        return same_value(old.place(field), new.place(field))

    def all_are_in(one: Scope, other: Scope) -> Node:
        def is_there(inner: Scope) -> Node:
            place, among = inner.place(field), other._replace(taken=other.taken | inner.taken)
            found = among.quantified(field.loops, "exists", lambda each: same_value(each.place(field), place))
            return cel.any_of(cel.negated(place.present), found)

        return one.quantified(field.loops, "all", is_there)

    def in_order(scope: Scope) -> Node:
        if not (rest := scope.unbound(field.loops)):
            return scope.place(field).or_null
        return cel.joined(*(loop.macro("map", in_order(loop.new)) for loop in scope.loops(rest[0])))

    # The search costs the square of the size, which is past the server's limit in a large pod. Most edits need none.
    is_untouched = old.place(unbound[0].parent).same_as(new.place(unbound[0].parent))
    is_whole_item = field.key == unbound[0].key and not field.key_shape
    in_same_order = FALSE if is_whole_item else cel.relation(in_order(old), "==", in_order(new))
    is_same = cel.any_of(is_untouched, in_same_order, cel.all_of(all_are_in(new, old), all_are_in(old, new)))
    return new.define(f"{field} unchanged", is_same) if new.define and unbound == field.loops else is_same


def same_value(one: Place, other: Place) -> Node:
    return is_unchanged(one, other) if one.shape.custom else one.same_as(other)
