"""What a rule writes, checked against the field's schema. Each function raises SpecError."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from vapc.kube.custom_resources import decode_custom
from vapc.kube.decoding import built_in_decoder
from vapc.kube.problems import Problem
from vapc.lowering.fields.paths import Field
from vapc.lowering.operators import operands
from vapc.lowering.resolve.targets import Target
from vapc.spec import SpecError
from vapc.spec.model import show

_FROM_TEXT = ("string", "int-or-string", "quantity", "any")
# The forms that a value of each form can be copied from, besides its own.
_SOURCES = {
    "string": ("integer", "number", "boolean", *_FROM_TEXT),
    "integer": _FROM_TEXT,
    "number": ("integer",),
    "boolean": ("string", "any"),
    "quantity": ("integer", "number", *_FROM_TEXT),
    "int-or-string": ("integer", "string"),
}
# The stock plugins give these to a Pod before any policy sees it.
_FILLED_IN_A_POD = ("preemptionPolicy", "priority", "serviceAccount", "serviceAccountName", "tolerations")


def literal(target: Target, field: Field, given: Any) -> tuple[Any, Any]:
    """The value to write, and what the server would make of it. That is None if the server drops it."""
    for path in _references_in(given):
        hint = "write one rule for the item or object, and a second for this field, with when to single it out"
        raise SpecError("$field can only be the whole value of set or default", *path, hint=hint)
    value = operands.value(field, given)
    if field.shape.custom and field.shape.form == "quantity":
        value = given
    problems: list[Problem] = []
    stored = _decoded(target, field, value, problems)
    for problem in problems:
        if problem.severity == "error":
            raise SpecError(problem.message.replace("{field}", "this"), hint=problem.hint, code="wrong-type")
    return value, stored


def item(target: Target, field: Field, given: Any) -> tuple[Any, Any]:
    """As `literal`, for a new item of a list."""
    value, stored = literal(target, field.child(None), given)
    for key in field.shape.list_keys:
        if not (stored or {}).get(key):
            message = f"an item of {field} is known by its {' and '.join(field.shape.list_keys)}"
            raise SpecError(message, hint=f"give it a {key}", code="missing-field")
    return value, stored


def is_filled(target: Target, field: Field) -> bool:
    """Whether the server gives the field a value wherever its parent is there."""
    [path, *_] = target.paths_in(target.resources[0], field)
    if target.is_pod and path[0] == "spec" and path[1:] in [(name,) for name in _FILLED_IN_A_POD]:
        return True
    holder = _decoded(target, field.parent, {}, [])
    found = holder.get(path[-1]) if isinstance(holder, dict) else None
    # A plain Go field that nobody has set reads as its zero, and a required one is made only with its parent.
    is_zero = field.shape.schema.raw.get("empty") == "zero" and not found
    return found is not None and not (is_zero and field.parent.shape.optional)


def check_source(field: Field, source: Field) -> None:
    """That a value of `source` can be written to `field`, and that it is one value."""
    own = {loop.key for loop in field.loops}
    for loop in (each for each in source.loops if each.key not in own):
        hint = "it can go through only the same container. or [*] as the rule's field"
        raise SpecError(f"{loop} has many items, so {source} is not one value", "$field", hint=hint)
    if field.holds(source) or source.holds(field):
        raise SpecError(f"{field} cannot take its value from {source}", "$field", hint="name another field")
    form = field.shape.form
    if not (form == "any" or source.shape.form in _SOURCES.get(form, ()) or _are_alike(field, source)):
        message = f"{field} is {field.shape.noun}, which cannot be copied from {source}"
        raise SpecError(message, "$field", hint="name a field of the same type", code="wrong-type")


def replacements(field: Field, given: Mapping[str, str]) -> dict[str, str]:
    """With the longest key first, and a key that stays as it is for each text that could be replaced for ever."""
    if field.shape.form not in ("string", "int-or-string", "any"):
        hint = f"write {field}[*] for each item" if field.shape.form in ("list", "map") else None
        raise SpecError(f"{field} is {field.shape.noun}, so it has no prefix", hint=hint, code="wrong-operator")
    table = dict(given)
    for old, new in given.items():
        for other in given:
            if other.startswith(new) and other != old and given[other] != other and old != new:
                message = f"what starts with {show(old)} could then start with {show(other)}, and be replaced again"
                raise SpecError(message, old, hint="write the final prefix, or write two rules", code="rule-order")
        if any(new.startswith(other) for other in given):
            table.setdefault(new, new)
        if old.startswith(new) and old != new:
            table.setdefault(doubled := old + old.removeprefix(new), doubled)
    return dict(sorted(table.items(), key=lambda entry: -len(entry[0])))


def _are_alike(field: Field, source: Field) -> bool:
    one, other = field.shape, source.shape
    if one.form != other.form or one.is_scalar:
        return one.form == other.form
    if one.form == "struct":
        return one.custom or one.schema.type_name == other.schema.type_name
    return field.child(None).shape.form == "any" or _are_alike(field.child(None), source.child(None))


def _references_in(value: Any) -> Iterator[tuple[str | int, ...]]:
    if isinstance(value, dict) and "$field" in value:
        yield ()
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from ((step, *path) for path in _references_in(inner))


def _decoded(target: Target, field: Field, value: Any, problems: list[Problem]) -> Any:
    """What the field holds once the server has read an object that has only `value` there."""
    resource = target.resources[0]
    place = next(target.spelt_out(field), field)
    route = [each.steps[-1].name or (0 if each.parent.shape.form == "list" else "key") for each in place.prefixes]
    for step in reversed(route):
        value = [value] if step == 0 else {step: value}
    if resource.schema.type_name:
        value = built_in_decoder(resource.schema)(value, (), problems)
    else:
        value = decode_custom(value, resource.schema, problems)
    try:
        for step in route:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
