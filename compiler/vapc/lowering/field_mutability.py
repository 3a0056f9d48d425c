"""FieldMutability: each field is guarded by the entry that names it most narrowly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vapc.lowering.context import Context
from vapc.lowering.fields.checks import Check, Creators, Guard, Requirement
from vapc.lowering.fields.emit import Matching, manifests
from vapc.lowering.fields.kinds import choose_versions
from vapc.lowering.fields.paths import Field, fits
from vapc.lowering.fields.reading import can_be_watched, read_comparison, read_field, read_kind, slug
from vapc.lowering.fields.targets import NotInTemplateError, Target
from vapc.lowering.fields.watches import Exceptions, Watch, appearances_of, changes_under, edits_of, items_of, whole
from vapc.source import FieldPath, Object
from vapc.spec.common import Subjects
from vapc.spec.field_mutability import FieldMutability, Items, Mutable

_FINALIZERS = [("object", "metadata"), ("object", "metadata", "finalizers")]


class _Entry(NamedTuple):
    """One path of `frozen`, `items` or `mutable`."""

    field: Field
    origin: FieldPath
    by: Subjects | None = None

    def guard(self, demand: str, watches: Sequence[Watch], exceptions: Exceptions) -> Guard:
        name = f"{self.origin[1]}-{slug(str(self.field))}"
        return Guard(
            name=name,
            origin=self.origin,
            demand=demand,
            field=self.field,
            watches=watches,
            exceptions=exceptions,
            by=self.by,
        )


def lower(context: Context[FieldMutability]) -> list[Object]:
    spec = context.model.spec
    named = read_kind(context, spec.kind, ("spec", "kind"))
    if not named:
        return []
    paths = [*spec.frozen, *(entry.field for entry in spec.items), *(entry.field for entry in spec.mutable)]
    target = Target("", [choose_versions(named, context.catalog, paths)], context.catalog)
    frozen, items = list(_frozen(context, target)), list(_items(context, target))
    mutable = list(_mutable(context, target, frozen, items))
    for entries in (items, mutable):
        _report_repeats(context, [entry for entry in entries if entry.by])
    _warn_of_frozen_finalizers(context, frozen, [*items, *mutable])
    checks = [*_creators(context, target), *_guards(frozen, items, mutable), *_bounds(context, target)]
    idle_in = {"CREATE": Guard, "UPDATE": Creators}
    operations = [name for name, idle in idle_in.items() if not all(isinstance(check, idle) for check in checks)]
    return manifests(context, [(target, checks)], Matching(operations))


def _frozen(context: Context[FieldMutability], target: Target) -> Iterator[_Entry]:
    for index, path in enumerate(context.model.spec.frozen):
        origin = ("spec", "frozen", index)
        yield from (_Entry(whole(field), origin) for field in _watched(context, target, path, origin))


def _items(context: Context[FieldMutability], target: Target) -> Iterator[_Entry]:
    for entry in _entries(context, target, "items", context.model.spec.items):
        field = entry.field if entry.field.shape.form in ("list", "map") else whole(entry.field)
        if field.shape.form in ("list", "map"):
            yield entry._replace(field=field)
        else:
            message = f"{field} is {field.shape.noun}, so it has no items"
            context.error("wrong-type", message, entry.origin, "list it under mutable")


def _mutable(
    context: Context[FieldMutability], target: Target, frozen: Sequence[_Entry], items: Sequence[_Entry]
) -> Iterator[_Entry]:
    """A last `[*]` is the items that stay, if they have keys or another entry decides which do. Else it is them all."""
    for entry in _entries(context, target, "mutable", context.model.spec.mutable):
        holder = whole(entry.field)
        is_frozen = any(fits(each.field.key, holder.key[: len(each.field.key)]) for each in frozen)
        has_items = any(each.field.key == holder.key for each in items)
        is_of_items = holder.shape.list_keys or has_items or (is_frozen and holder.shape.form == "list")
        yield entry if is_of_items else entry._replace(field=holder)


def _entries(
    context: Context[FieldMutability], target: Target, key: str, written: Sequence[Items | Mutable]
) -> Iterator[_Entry]:
    for index, entry in enumerate(written):
        origin = ("spec", key, index, "field")
        yield from (_Entry(field, origin, entry.by) for field in _watched(context, target, entry.field, origin))


def _watched(context: Context[FieldMutability], target: Target, path: str, origin: FieldPath) -> list[Field]:
    """Spelt out, so that `container.image` is seen to be under `spec.template`."""
    field = _field(context, target, path, origin)
    return list(target.spelt_out(field)) if field and can_be_watched(context, field, origin) else []


def _field(context: Context[FieldMutability], target: Target, path: str, origin: FieldPath) -> Field | None:
    try:
        return read_field(context, target, path, origin)
    except NotInTemplateError:
        context.error("never-applies", f"only a Pod has {path}, not a pod template", origin)
        return None


def _report_repeats(context: Context[FieldMutability], entries: Sequence[_Entry]) -> None:
    first = {entry.field.key: entry for entry in reversed(entries)}
    for entry in entries:
        if first[entry.field.key] is not entry:
            message = f"an earlier entry already says who may change {entry.field}"
            context.error("duplicate-field", message, entry.origin, "name all of them in one `by`")


def _warn_of_frozen_finalizers(
    context: Context[FieldMutability], frozen: Sequence[_Entry], opened: Sequence[_Entry]
) -> None:
    if context.model.spec.exempt or any(entry.field.key in _FINALIZERS for entry in opened):
        return
    for entry in frozen:
        if entry.field.key in _FINALIZERS:
            message = "nobody could remove a finalizer, so a deletion that waits for one would never finish"
            context.warn("frozen-finalizers", message, entry.origin, "add {field: metadata.finalizers} to mutable")


def _creators(context: Context[FieldMutability], target: Target) -> Iterator[Check]:
    if creators := context.model.spec.creators:
        demand = f"only {creators.describe()} may create this {target.resources[0].kind}"
        yield Creators(name="creators", origin=("spec", "creators"), demand=demand, by=creators)


def _guards(frozen: Sequence[_Entry], items: Sequence[_Entry], mutable: Sequence[_Entry]) -> Iterator[Check]:
    def exceptions_to(field: Field) -> Exceptions:
        keys = [entry.field.key for entry in (*frozen, *mutable) if entry.field.key != field.key]
        return Exceptions([key for key in keys if len(key) >= len(field.key)], [entry.field.key for entry in items])

    opened = {entry.field.key for entry in mutable}
    for entry in {each.field.key: each for each in frozen if each.field.key not in opened}.values():
        field, exceptions = entry.field, exceptions_to(entry.field)
        watches = [*appearances_of(field, exceptions), *changes_under(field, exceptions)]
        yield entry.guard(f"{field} is frozen", watches, exceptions)
    for entry in items:
        field, exceptions = entry.field, exceptions_to(entry.field)
        if entry.by:
            demand = f"only {entry.by.describe()} may add to or remove from {field}"
            yield entry.guard(demand, [items_of(field, exceptions)], exceptions)
    for entry in mutable:
        field, exceptions = entry.field, exceptions_to(entry.field)
        if entry.by:
            demand = f"only {entry.by.describe()} may change {field}"
            yield entry.guard(demand, edits_of(field, exceptions), exceptions)


def _bounds(context: Context[FieldMutability], target: Target) -> Iterator[Check]:
    for index, entry in enumerate(context.model.spec.mutable):
        at = ("spec", "mutable", index)
        field = _field(context, target, entry.field, (*at, "field")) if entry.bounds else None
        if field and (bounds := read_comparison(context, field, entry.bounds, at, optional=True)):
            yield Requirement(name=f"bounds-{slug(entry.field)}", origin=at, demand=bounds.demand(), condition=bounds)
