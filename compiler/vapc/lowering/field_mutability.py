"""FieldMutability: each path is guarded by the entry that names it most narrowly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vapc.lowering.context import Context
from vapc.lowering.fields.checks import Check, Creators, Guard, Requirement
from vapc.lowering.fields.emit import Matching, policies
from vapc.lowering.fields.kinds import choose_versions
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.reading import can_be_watched, read_comparison, read_field, read_kind, slug
from vapc.lowering.fields.targets import Target
from vapc.lowering.fields.watches import Exceptions, appearances_of, changes_under, items_of, whole
from vapc.source import FieldPath, Object
from vapc.spec.common import Subjects
from vapc.spec.field_mutability import FieldMutability


class _Entry(NamedTuple):
    """One path of `frozen`, `items` or `mutable`."""

    field: Field
    origin: FieldPath
    by: Subjects | None = None


def lower(context: Context[FieldMutability]) -> list[Object]:
    spec = context.model.spec
    named = read_kind(context, spec.kind, ("spec", "kind"))
    if not named:
        return []
    paths = [*spec.frozen, *(entry.field for entry in spec.items), *(entry.field for entry in spec.mutable)]
    target = Target("", [choose_versions(named, context.catalog, paths)], context.catalog)
    checks = [*_creators(context, target), *_guards(context, target), *_bounds(context, target)]
    return [] if context.errors else list(policies(context, target, checks, Matching(["CREATE", "UPDATE"])))


def _creators(context: Context[FieldMutability], target: Target) -> Iterator[Check]:
    if creators := context.model.spec.creators:
        demand = f"only {creators.describe()} may create this {target.resources[0].kind}"
        yield Creators(name="creators", origin=("spec", "creators"), demand=demand, by=creators)


def _bounds(context: Context[FieldMutability], target: Target) -> Iterator[Check]:
    for index, entry in enumerate(context.model.spec.mutable):
        at = ("spec", "mutable", index)
        field = read_field(context, target, entry.field, (*at, "field")) if entry.bounds else None
        if field and (bounds := read_comparison(context, field, entry.bounds, at, optional=True)):
            yield Requirement(name=f"bounds-{slug(entry.field)}", origin=at, demand=bounds.demand(), condition=bounds)


def _guards(context: Context[FieldMutability], target: Target) -> Iterator[Check]:
    spec = context.model.spec
    frozen = _entries(context, target, [(path, ("spec", "frozen", n), None) for n, path in enumerate(spec.frozen)])
    items, mutable = (
        _entries(context, target, [(each.field, ("spec", key, n, "field"), each.by) for n, each in enumerate(entries)])
        for key, entries in (("items", spec.items), ("mutable", spec.mutable))
    )
    items = [entry for each in items if (entry := _as_list(context, each))]
    lists = [entry.field.key for entry in items]
    frozen = [entry._replace(field=whole(entry.field)) for entry in frozen]
    mutable = [entry._replace(field=_changeable(entry.field, Exceptions(lists=lists))) for entry in mutable]
    for entries in (items, mutable):
        _report_repeats(context, [entry for entry in entries if entry.by])

    def exceptions_to(field: Field) -> Exceptions:
        keys = [entry.field.key for entry in (*frozen, *mutable)]
        return Exceptions([key for key in keys if key != field.key and len(key) >= len(field.key)], lists)

    opened = {entry.field.key for entry in mutable}
    for field, origin, _ in {entry.field.key: entry for entry in frozen if entry.field.key not in opened}.values():
        exceptions = exceptions_to(field)
        watches = [*appearances_of(field, exceptions), *changes_under(field, exceptions)]
        demand = f"{field} is frozen"
        yield Guard(
            name=f"frozen-{slug(str(field))}",
            origin=origin,
            demand=demand,
            field=field,
            watches=watches,
            exceptions=exceptions,
        )
    for field, origin, by in items:
        if by:
            demand = f"only {by.describe()} may add to or remove from {field}"
            watches = [items_of(field, exceptions_to(field))]
            yield Guard(
                name=f"items-{slug(str(field))}", origin=origin, demand=demand, field=field, watches=watches, by=by
            )
    for field, origin, by in mutable:
        if by:
            exceptions = exceptions_to(field)
            watches = list(changes_under(field, exceptions))
            demand = f"only {by.describe()} may change {field}"
            yield Guard(
                name=f"mutable-{slug(str(field))}",
                origin=origin,
                demand=demand,
                field=field,
                watches=watches,
                exceptions=exceptions,
                by=by,
            )


def _entries(
    context: Context[FieldMutability], target: Target, written: Sequence[tuple[str, FieldPath, Subjects | None]]
) -> list[_Entry]:
    fields = [(read_field(context, target, path, origin), origin, by) for path, origin, by in written]
    return [
        _Entry(field, origin, by) for field, origin, by in fields if field and can_be_watched(context, field, origin)
    ]


def _as_list(context: Context[FieldMutability], entry: _Entry) -> _Entry | None:
    field = entry.field if entry.field.shape.form in ("list", "map") else whole(entry.field)
    if field.shape.form not in ("list", "map"):
        message = f"{field} is {field.shape.noun}, so it has no items"
        context.error("wrong-type", message, entry.origin, "list it under mutable")
        return None
    return entry._replace(field=field)


def _changeable(field: Field, exceptions: Exceptions) -> Field:
    """`list[*]` is the items that stay, if there is a way to tell which do. Otherwise it is the whole list or map."""
    if field.key[-1] is not None:
        return field
    holder = field.parent
    return field if holder.shape.list_keys or (holder.shape.form == "map" and exceptions.free_items(holder)) else holder


def _report_repeats(context: Context[FieldMutability], entries: Sequence[_Entry]) -> None:
    first = {entry.field.key: entry for entry in reversed(entries)}
    for entry in entries:
        if first[entry.field.key] is not entry:
            message = f"an earlier entry already says who may change {entry.field}"
            context.error("duplicate-field", message, entry.origin, "name all of them in one `by`")
