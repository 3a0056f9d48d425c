"""A Requirement: a request passes unless it has a fault that the old object lacks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, NO_ITEMS, NO_TEXT, TRUE
from vapc.cel.syntax import Literal, Node
from vapc.lowering.build.conditions import applies_to_item, applies_to_object, failed_before, holds
from vapc.lowering.build.findings import finding, further_findings
from vapc.lowering.build.scopes import Loop, Scope
from vapc.lowering.build.views import View
from vapc.lowering.build.waivers import Waived
from vapc.lowering.emit.builder import Validation
from vapc.lowering.emit.simplification import simplified
from vapc.lowering.emit.templating import one_line, snippet
from vapc.lowering.fields.paths import Field
from vapc.lowering.rules import Comparison, Condition, Requirement, UserCel


class Faults:
    def __init__(
        self, check: Requirement, view: View, waived: Waived, selector: Sequence[Condition], is_lenient: Node
    ) -> None:
        """`is_lenient` is whether the request is one that even `onUpdate: always` lets keep an old fault."""
        self._check, self._view, self._waived, self._selector = check, view, waived, selector
        self._new, self._old = view.scopes(check)
        # The server runs the policy if either object has the selector's labels, which suits a comparison of the two.
        is_transition = isinstance(check.condition, UserCel) and check.condition.compares_objects
        self._applies = applies_to_object(check, self._new, view, () if is_transition else selector)
        self._applied = FALSE
        if check.on_update == "never":
            self._applies = cel.all_of(cel.negated(view.has_old), self._applies)
        elif view.has_old is not FALSE and not is_transition:
            may_keep = is_lenient if check.on_update == "always" else TRUE
            self._applied = cel.all_of(view.has_old, may_keep, applies_to_object(check, self._old, view, selector))

    def validation(self) -> Validation:
        check, new = self._check, self._new
        loops = new.unbound(check.loops)
        if loops:
            return self._listing(
                cel.choice(self._applies, self._faults_in(loops, new, self._old, self._applied), NO_ITEMS)
            )
        had_it = cel.all_of(self._applied, self._was_faulty(new, self._old))
        passes = cel.any_of(
            *map(cel.negated, cel.operands(cel.all_of(self._applies, self._fails(new)), cel.AND)), had_it
        )
        found, further = (
            simplified(finding(check.condition, new, self._view)),
            simplified(further_findings(check.condition, new, self._view)),
        )
        if further is not NO_TEXT or (check.message and not isinstance(found, Literal)):
            listing = self._listing(cel.choice(passes, NO_ITEMS, cel.list_of([cel.joined(found, further)])))
            return listing if found is not NO_TEXT else listing._replace(denial=None)
        is_short = all(field.shape.is_short for field in check.subjects) and not any(
            isinstance(each, Comparison) and each.some for each in check.condition.leaves
        )
        text = found if is_short or isinstance(found, Literal) else snippet("items.cel.j2", "cut_short", text=found)
        return Validation(passes, None if found is NO_TEXT else self._denial(text))

    def _listing(self, faults: Node) -> Validation:
        """`faults` is a list of texts. Each line of those is one fault."""
        shortcut = self._view.leaves_alone([self._check], self._selector) if self._is_light() else None
        variable = self._view.expressions.define(
            f"{self._check.title} faults", faults, keep=True, shortcut=shortcut, is_shared=False
        )
        # The least is the same one every time, which the first is not: the server walks a map in no fixed order.
        least = snippet("items.cel.j2", "cut_short", text=cel.method(variable, "min"))
        return Validation(
            cel.relation(cel.call("size", variable), "==", cel.constant(0)), self._denial(least), variable
        )

    def _is_light(self) -> bool:
        """Whether it asks little of a pod's containers or volumes, and cannot fail."""
        leaves = [leaf for condition in self._check.all_conditions for leaf in condition.leaves]
        if not all(isinstance(leaf, Comparison) and _is_cheap(leaf) for leaf in leaves):
            return False
        return all(loop.root in ("pod", "container") and loop.parent.shape.list_keys for loop in self._check.loops[:1])

    def _denial(self, found: Node) -> Node | None:
        check = self._check
        if check.message and isinstance(check.condition, UserCel) and check.condition.loops:
            return cel.joined(found, one_line(f"; {check.message}"))
        if check.message:
            return None
        # The finding has just named the field, though not with its `[*]`.
        condition = check.condition
        is_named = isinstance(condition, Comparison) and not (condition.field.loops or condition.references)
        demand = (
            f"it{check.demand.removeprefix(str(check.subjects[0]))}"
            if is_named and check.demand.startswith(str(check.subjects[0]))
            else check.demand
        )
        return cel.joined(found, one_line(f"; {demand}"))

    def _fails(self, scope: Scope) -> Node:
        check, view = self._check, self._view
        fails = cel.negated(holds(check.condition, scope, view))
        return cel.all_of(applies_to_item(check, scope, view), fails, cel.negated(self._waived.test(check, scope)))

    def _was_faulty(self, new: Scope, old: Scope) -> Node:
        """Given a fault in `new`, and that the check applied to the old object."""
        check, view = self._check, self._view
        if self._applied is FALSE:
            return FALSE
        is_same = failed_before(check.condition, new, old, view, check.title)
        return cel.all_of(applies_to_item(check, old, view), is_same, cel.negated(self._waived.test(check, old)))

    def _faults_in(self, loops: Sequence[Field], new: Scope, old: Scope, applied: Node) -> Node:
        return cel.joined(*(self._faults_of(loop, loops[1:], applied) for loop in new.loops(loops[0], old)))

    def _faults_of(self, loop: Loop, inner: Sequence[Field], applied: Node) -> Node:
        condition, scope = self._check.condition, loop.new
        if not inner:
            is_old = FALSE if applied is FALSE else cel.all_of(applied, loop.had(partial(self._was_faulty, scope)))
            text = cel.joined(finding(condition, scope, self._view), further_findings(condition, scope, self._view))
            return loop.macro("map", text, cel.all_of(self._fails(scope), cel.negated(is_old)))
        if applied is FALSE:
            faults = self._faults_in(inner, scope, loop.old(), FALSE)
        else:
            # The `{}` that stands for a new item's old self empties only the lists inside it.
            is_inside = loop.prefix.holds(inner[0])
            had_item = TRUE if is_inside else cel.relation(loop.old_variable, "!=", cel.NO_ENTRIES)
            # That keeps CREATE from the rest of the old object too, but not so that a reader or `vapc lint` can tell.
            if not all(map(loop.prefix.holds, self._check.fields)):
                had_item = cel.all_of(self._view.has_old, had_item)
            faults = loop.beside_old_self(applied, lambda old: self._faults_in(inner, scope, old, had_item))
        has_items = scope.place(inner[0].parent).present
        return snippet("items.cel.j2", "lines_of_each", lists=loop.macro("map", faults, has_items))


def _is_cheap(comparison: Comparison) -> bool:
    """In a list within a list, only an equality of strings or numbers is."""
    loops = comparison.field.loops
    is_equality = comparison.operands.keys() <= {"equals", "oneOf", "noneOf"} and not comparison.references
    return len(loops) < 2 or (
        len(loops) == 2 and is_equality and loops[1].shape.is_scalar and loops[1].parent.shape.form == "list"
    )
