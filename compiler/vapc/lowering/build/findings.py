"""What a denial says was found."""

from __future__ import annotations

from vapc.cel import builders as cel
from vapc.cel.builders import NO_TEXT, TRUE
from vapc.cel.syntax import Node
from vapc.lowering.build.conditions import holds
from vapc.lowering.build.scopes import Scope
from vapc.lowering.build.views import View
from vapc.lowering.emit.templating import snippet
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.places import Place
from vapc.lowering.rules import Comparison, Condition, Leaf, UserCel
from vapc.spec.paths import spell

_NOT_SET = cel.constant(" is not set")


def finding(condition: Condition, scope: Scope, view: View) -> Node:
    """What a condition that fails found in this scope. Faults in further lists are left to `further_findings`."""
    leaves = [leaf for leaf in condition.leaves if not scope.unbound(leaf.loops)]
    texts = [text for leaf in leaves if (text := _found_by(leaf, scope)) is not NO_TEXT]
    return cel.joined(NO_TEXT, *[part for text in texts for part in (", ", text)][1:])


def further_findings(condition: Condition, scope: Scope, view: View) -> Node:
    """A line for each fault in a list that only one alternative goes through. A baseline reads them; no denial does."""
    lines = []
    for leaf in condition.leaves:
        for loop in scope.loops(prefix) if (prefix := scope.next_loop(leaf)) else ():
            text = cel.joined("\n", finding(leaf, loop.new, view), further_findings(leaf, loop.new, view))
            lines.append(
                cel.method(loop.macro("map", text, cel.negated(holds(leaf, loop.new, view, "alternative"))), "join")
            )
    return cel.joined(NO_TEXT, *lines)


def _found_by(leaf: Leaf, scope: Scope) -> Node:
    if isinstance(leaf, UserCel):
        return (
            cel.joined(scope.place(leaf.loops[0]).label, " fails")
            if leaf.loops and scope.sees(leaf.loops[0])
            else NO_TEXT
        )
    if not scope.sees(leaf.field):
        return NO_TEXT
    if leaf.some:
        return _values_found(leaf, scope)
    place = scope.place(leaf.field)
    if list(leaf.operands) == ["required"] and not leaf.is_part:
        return cel.joined(place.label, _NOT_SET)
    parts = [
        place.label,
        cel.choice(TRUE if leaf.holds_if_absent and not leaf.is_part else place.present, _found(leaf, place), _NOT_SET),
    ]
    for field in {str(reference.field): reference.field for _, reference in leaf.references}.values():
        if scope.sees(field) and not scope.unbound(field.loops):
            other = scope.place(field)
            value = cel.constant(" is set") if field.secret or leaf.hides_value else cel.joined(" is ", shown(other))
            parts += [cel.constant(", "), other.label, cel.choice(other.present, value, _NOT_SET)]
    return cel.joined(*parts)


def _values_found(comparison: Comparison, scope: Scope) -> Node:
    field = comparison.field
    prefix = scope.unbound(field.loops)[0]
    holder = scope.place(prefix.parent).label
    if comparison.hides_value or not field.shape.is_scalar:
        return cel.joined(holder, " has no such item")
    steps = field.steps[len(prefix.steps) - 1 :] if prefix.own_steps else field.own_steps
    rest = "".join(spell(step.glob or step.name) for step in steps)
    label = cel.joined("keys(", holder, ")") if field.key_shape else cel.joined(holder, rest)
    return cel.joined(label, " is [", _listed(field, scope), "]")


def _listed(field: Field, scope: Scope) -> Node:
    prefix, *deeper = scope.unbound(field.loops)
    loop = scope.loops(prefix)[-1]
    is_set = loop.new.quantified(deeper, "exists", lambda inner: inner.place(field).present)
    text = _listed(field, loop.new) if deeper else shown(loop.new.place(field))
    return cel.method(loop.macro("map", text, is_set), "join", cel.constant(", "))


def _found(comparison: Comparison, place: Place) -> Node:
    item = place.shape.child(None)
    if comparison.hides_value:
        return cel.constant(" is set")
    if comparison.is_about_size:
        return cel.joined(" has ", cel.call("string", cel.call("size", place.value)), " item(s)")
    if place.shape.form == "list" and item and item.is_scalar and not item.nullable:
        return cel.joined(" is ", snippet("items.cel.j2", "listed", items=place.value))
    if (only := _only_faulty_value(comparison)) is not None:
        return cel.constant(f" is {'true' if only else 'false'}")
    return cel.joined(" is ", shown(place))


def _only_faulty_value(comparison: Comparison) -> bool | None:
    """Knowing it can make the whole denial a constant, which costs the server nothing."""
    if comparison.field.shape.form != "boolean" or comparison.references or comparison.is_part:
        return None
    operators = comparison.operators
    faulty = [
        each for each in (False, True) if not all(it.accepts and it.accepts(each, operand) for it, operand in operators)
    ]
    return faulty[0] if len(faulty) == 1 else None


def shown(place: Place) -> Node:
    """A value that is present, as text."""
    if place.shape.form == "string":
        return cel.method(cel.name("strings"), "quote", place.value)
    if place.shape.form == "any":
        return snippet("items.cel.j2", "untyped", value=place.value)
    return cel.call("string", place.value) if place.shape.is_scalar else cel.constant("set")
