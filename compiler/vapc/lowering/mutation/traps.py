"""Changes that do less, or more, than they read, because of what the server does before and after a mutation."""

from __future__ import annotations

import re

from vapc.lowering.context import Context
from vapc.lowering.fields.paths import Field
from vapc.lowering.mutation import operands
from vapc.lowering.mutation.changes import Change
from vapc.lowering.resolve.targets import Target
from vapc.lowering.rules import Check
from vapc.source import FieldPath
from vapc.spec.mutation import Mutation

_SELECTING_LABELS = re.compile(
    r"(k8s-)?app|app\.kubernetes\.io/(name|instance|component)|.*(-hash|controller-uid)|.*\*.*"
)


def check_defaults(context: Context[Mutation], changes: dict[Target, list[Check]]) -> None:
    """A rule that can apply to some of its kinds gets only a warning about the others."""
    filled: dict[FieldPath, list[tuple[Target, Change, bool]]] = {}
    for target, its_changes in changes.items():
        for change in its_changes:
            if isinstance(change, Change) and change.action == "default":
                filled.setdefault(change.origin, []).append((target, change, operands.is_filled(target, change.field)))
    for origin, cases in filled.items():
        kinds, field = [target.resources[0].kind for target, _, is_filled in cases if is_filled], cases[0][1].field
        hint = f"write a rule for each field of {field}" if field.shape.form == "struct" else "use set, with when"
        if len(kinds) == len(cases):
            message = f"the server fills in {field} before any policy runs, so it is never absent"
            context.error("always-set", message, (*origin, "default"), hint)
        elif kinds:
            message = f"the server fills in {field} of a {kinds[0]} before any policy runs, so that is left as it is"
            context.warn("always-set", message, (*origin, "default"), f"to change a {kinds[0]} too, {hint}")


def warn_of_traps(context: Context[Mutation], target: Target, change: Change) -> None:
    field, at = change.field, (*change.origin, "field")
    if change.action == "default" and change.stored is True and field.shape.schema.drops_zero:
        message = f"the server drops false from {field}, so this overrides a false that was written too"
        context.warn("dropped-zero", message, at, "if that is meant, write set")
    if target.is_pod and field.names == ("spec", "automountServiceAccountToken") and change.stored is False:
        message = "a Pod has its token volume before any policy runs, so this keeps the token only out of templates"
        context.warn("no-effect", message, at, "turn it off in the ServiceAccount, or refuse such pods with a Policy")
    if target.is_pod and not change.when and _replaces_stock_tolerations(change):
        message = "this also changes the two tolerations that the server gives a Pod, which it then adds again"
        context.error("rule-order", message, at, "single tolerations out with when")
    if target.is_pod and _may_orphan_pods(target, change):
        message = "a pod that no longer fits its controller's selector is replaced, and so is the next one, for ever"
        hint = "add unless: [{field: metadata.ownerReferences, required: true}], or use default"
        context.warn("selector-label", message, at, hint)
    if target.is_set_later(field):
        context.warn("set-later", f"the server clears {field} in a new object, after this rule has run", at)
    tested = [each for condition in change.when for each in condition.fields]
    for made, inner in zip(field.prefixes, field.steps[1:], strict=False):
        is_made = change.action in ("default", "set", "add") and made.shape.optional and not made.shape.custom
        is_last = not any(made.holds(loop) for loop in field.loops)
        if is_made and is_last and not any(map(made.holds, tested)) and _is_incomplete(made, inner.name):
            message = f"where {made} is absent this makes one with only {inner.name}, which the server refuses"
            context.warn("incomplete-parent", message, at, f"add when: [{{field: {made}, required: true}}]")
            break


def _may_orphan_pods(target: Target, change: Change) -> bool:
    """Any label may be in a selector. These are the ones that usually are."""
    path = target.paths_in(target.resources[0], change.field)[0]
    tested = [field for condition in (*change.when, *change.unless) for field in condition.fields]
    if path[:2] != ("metadata", "labels") or change.action == "default":
        return False
    is_usual = _SELECTING_LABELS.fullmatch((path[2:] and path[2]) or "*")
    return bool(is_usual) and not any("ownerReferences" in each.names for each in tested)


def _replaces_stock_tolerations(change: Change) -> bool:
    """The server knows them by key and effect."""
    field = change.field
    if not field.loops or field.names not in [("spec", "tolerations", *last) for last in ((), ("key",), ("effect",))]:
        return False
    if change.action == "replacePrefix":
        return any("node.kubernetes.io/".startswith(old) and old != new for old, new in change.operand.items())
    return change.action == "set" or (change.action == "remove" and field.names[-1] == "key")


def _is_incomplete(made: Field, name: str | None) -> bool:
    """A probe needs a handler, and a volume can have only one source."""
    schema = made.shape.schema
    needs_more = bool(schema.required - {name}) or (schema.name == "Probe" and not made.child(name).shape.field_names)
    return needs_more or made.parent.shape.schema.name == "Volume"
