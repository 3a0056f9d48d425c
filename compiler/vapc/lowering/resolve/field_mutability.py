"""FieldMutability: each field is guarded by the entry that names it most narrowly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from vapc.lowering.context import Context
from vapc.lowering.fields.paths import Field, fits
from vapc.lowering.resolve.reading import ConditionReader, can_be_watched, read_field, read_kind, slug
from vapc.lowering.resolve.targets import NotInTemplateError, RuleSet, Target
from vapc.lowering.resolve.watches import Narrower, appearances_of, changes_under, edits_of, items_of, whole
from vapc.lowering.rules import NEVER, Check, Comparison, Guard, Requirement, Watch
from vapc.source import FieldPath
from vapc.spec.common import Subjects
from vapc.spec.field_mutability import FieldMutability, Items, Mutable

_LABELS = (("metadata", "labels"), ("metadata", "annotations"))
_FINALIZERS = [("object", "metadata"), ("object", "metadata", "finalizers")]


class _Entry(NamedTuple):
    """One path of `frozen`, `items` or `mutable`."""

    field: Field
    origin: FieldPath
    by: Subjects | None = None

    def guard(self, demand: str, watches: Sequence[Watch], narrower: Narrower) -> Guard:
        name = f"{self.origin[1]}-{slug(str(self.field))}"
        return Guard(
            name=name,
            title=_title(str(self.origin[1]), self.field),
            origin=self.origin,
            demand=demand,
            field=self.field,
            watches=watches,
            left_to_others=narrower.fields,
            by=self.by,
        )


def resolve_field_mutability(context: Context[FieldMutability]) -> RuleSet:
    spec = context.model.spec
    paths = [*spec.frozen, *(entry.field for entry in spec.items), *(entry.field for entry in spec.mutable)]
    versions = read_kind(context, spec.kind, ("spec", "kind"), paths)
    if versions is None:
        return RuleSet({}, ())
    target = Target("", [versions], context.catalogs)
    frozen, items = list(_frozen(context, target)), list(_items(context, target))
    mutable = list(_mutable(context, target, frozen, items))
    for entries in (items, mutable):
        _report_repeats(context, [entry for entry in entries if entry.by])
    _warn_of_frozen_finalizers(context, frozen, [*items, *mutable])
    _warn_of_mutable_keys(context, mutable)
    checks = [*_creators(context, target), *_guards(frozen, items, mutable), *_values(context, target)]
    in_create = any(isinstance(check, Requirement) for check in checks)
    in_update = any(not isinstance(check, Requirement) or check.on_update != "never" for check in checks)
    return RuleSet({target: checks}, ["CREATE"] * in_create + ["UPDATE"] * in_update)


def _title(word: str, field: Field) -> str:
    return f"{word} {' '.join(field.names[-1:])}"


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
        field = read_field(context, target, path, origin)
        if field and field.key_shape:
            context.error("invalid-path", "keys() is for a Policy", origin, f"list {field.parent} under items")
            return None
        return field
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


def _warn_of_mutable_keys(context: Context[FieldMutability], mutable: Sequence[_Entry]) -> None:
    for field, origin, _ in mutable:
        if (
            field.parent.is_each
            and not field.is_each
            and field.names[-1] in (items := field.parent.parent).shape.list_keys
        ):
            message = (
                f"{field.names[-1]} tells the items of {items} apart, so to change it is to remove one and add another"
            )
            context.warn("mutable-key", message, origin, f"say who may do that under items, with field: {items}")


def _creators(context: Context[FieldMutability], target: Target) -> Iterator[Check]:
    if creators := context.model.spec.creators:
        demand = f"only {creators.describe()} may create this {target.resources[0].kind}"
        at = ("spec", "creators")
        yield Requirement(
            name="creators",
            title="creators",
            origin=at,
            demand=demand,
            condition=NEVER,
            by=creators,
            on_update="never",
            reason="Forbidden",
        )


def _guards(frozen: Sequence[_Entry], items: Sequence[_Entry], mutable: Sequence[_Entry]) -> Iterator[Check]:
    def narrower_than(field: Field) -> Narrower:
        keys = [entry.field.key for entry in (*frozen, *mutable) if not fits(entry.field.key, field.key)]
        return Narrower([key for key in keys if len(key) >= len(field.key)], [entry.field.key for entry in items])

    opened = {entry.field.key for entry in mutable}
    for entry in {each.field.key: each for each in frozen if each.field.key not in opened}.values():
        field, narrower = entry.field, narrower_than(entry.field)
        watches = [
            watch
            for part, inner in _parts(field, narrower)
            for watch in (*appearances_of(part, inner), *changes_under(part, inner))
        ]
        yield entry.guard(f"{field} is frozen", watches, narrower)
    for entry in items:
        field, narrower = entry.field, narrower_than(entry.field)
        if entry.by:
            demand = f"only {entry.by.describe()} may add to or remove from {field}"
            others = Narrower([key for key in narrower.lists if key != field.key and fits(field.key, key)])
            watches = [items_of(part, narrower) for part, _ in _parts(field, others) if not others.cover(part)]
            yield entry.guard(demand, watches, narrower)
    for entry in mutable:
        field, narrower = entry.field, narrower_than(entry.field)
        if entry.by:
            demand, watches = f"only {entry.by.describe()} may change {field}", []
            for part, inner in _parts(field, narrower):
                if part.key != field.key and inner.cover(part):
                    continue
                is_glob = part.is_each and part.steps[-1].glob
                watches += [items_of(part.parent, Narrower(), holding=part)] if is_glob else []
                watches += edits_of(part, inner)
            yield entry.guard(demand, watches, narrower)


def _parts(field: Field, narrower: Narrower, start: int = 0) -> Iterator[tuple[Field, Narrower]]:
    """The field for each map's entry that a narrower path names, and for all the other entries."""
    fields, lists = ([key for key in keys if fits(field.key[: len(key)], key[: len(field.key)])] for keys in narrower)
    for position, prefix in list(enumerate(field.prefixes))[start:]:
        if prefix.is_each and prefix.parent.shape.form == "map":
            step = prefix.steps[-1]
            steps = dict.fromkeys(key[position + 1] for key in (*fields, *lists) if key[position + 1 :])
            names = [name for name in steps if isinstance(name, str) and name != step.key]
            for name in names:
                named = field.with_step(position, prefix.parent.child(name).steps[-1])
                yield from _parts(named, Narrower(fields, narrower.lists), position + 1)
            field = field.with_step(position, step._replace(skipped=tuple(names)))
    yield field, narrower


def _values(context: Context[FieldMutability], target: Target) -> Iterator[Check]:
    spec, reader = context.model.spec, ConditionReader(context, target, [target], ())
    for index, entry in enumerate(spec.mutable):
        at = ("spec", "mutable", index)
        field = _field(context, target, entry.field, (*at, "field"))
        if field is None:
            continue
        demands: list[tuple[str, dict[str, Any], bool]] = [
            ("bounds", entry.bounds, True),
            ("required", {"required": True} if entry.required else {}, False),
        ]
        for word, operators, optional in demands:
            if operators and (condition := reader.comparison(field, operators, at, optional=optional)):
                name = f"{word}-{slug(entry.field)}"
                yield Requirement(
                    name=name, title=_title(word, field), origin=at, demand=condition.demand(), condition=condition
                )
        if entry.by and entry.on_create:
            if not field.can_be_absent:
                message = f"the server always sets {field}, so nobody else could create this {target.resources[0].kind}"
                context.warn("always-set", message, (*at, "onCreate"), "if that is meant, write creators")
            yield Requirement(
                name=f"on-create-{slug(entry.field)}",
                title=_title("new", field),
                origin=(*at, "onCreate"),
                demand=f"only {entry.by.describe()} may set {field}",
                condition=Comparison(field, {"forbidden": True}),
                by=entry.by,
                on_update="never",
                reason="Forbidden",
            )
        elif entry.by and entry.on_create is None and not spec.creators and field.names[:2] in _LABELS:
            message = f"by holds for existing objects, so whoever may create one can give it any {field}"
            context.warn(
                "free-at-creation", message, (*at, "by"), "add onCreate: true, or onCreate: false if that is meant"
            )
