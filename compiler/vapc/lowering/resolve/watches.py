"""The comparisons of a new object with the old that together find any change under a field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from vapc.lowering.fields.paths import Field, Key, fits
from vapc.lowering.fields.shapes import Shape
from vapc.lowering.rules import Watch

# The server writes these itself, so they differ in updates that change nothing.
_SERVER_METADATA = ("deletionGracePeriodSeconds", "deletionTimestamp", "generation", "managedFields", "resourceVersion")
# By type, each field that the server fills from another, with that other. Whoever decides the source decides both.
_COPIES = {
    "core.v1.PodSpec": {"serviceAccount": "serviceAccountName", "serviceAccountName": "serviceAccount"},
    "core.v1.PodStatus": {"podIP": "podIPs"},
    "core.v1.NodeSpec": {"podCIDR": "podCIDRs"},
}


class Narrower(NamedTuple):
    """What other rules decide: the `fields` with all that is under them, and adding to or removing from `lists`."""

    fields: Sequence[Key] = ()
    lists: Sequence[Key] = ()

    def cover(self, field: Field) -> bool:
        return any(fits(key, field.key) for key in self.fields)

    def free_items(self, field: Field) -> bool:
        return any(fits(key, field.key) for key in self.lists)

    def below(self, field: Field) -> list[Any]:
        """The next step of each of them that lies under the field."""
        length = len(field.key)
        keys = [key for key in (*self.fields, *self.lists) if len(key) > length and fits(key[:length], field.key)]
        return list(dict.fromkeys(key[length] for key in keys))

    def touch(self, field: Field) -> bool:
        return self.cover(field) or self.free_items(field) or bool(self.below(field))


def whole(field: Field) -> Field:
    """To hold still all the items of a list or map is to hold still the list or map."""
    if field.key[-1] is not None:
        return field
    holder = field.parent
    if not (holder.shape.custom and holder.shape.form == "list"):
        return holder
    # An absent list has the same items as an empty one, and that is how a list that can be null is compared.
    last = holder.steps[-1]
    return holder.with_step(len(holder.steps) - 1, last._replace(shape=last.shape.with_null(is_possible=True)))


def changes_under(field: Field, narrower: Narrower) -> Iterator[Watch]:
    """Watches for a change to the field in the items that stay."""
    if narrower.cover(field):
        return
    form = field.shape.form
    if field.shape.is_scalar or (form in ("list", "any") and not (narrower.touch(field) or _needs_care(field.shape))):
        yield Watch(field, "value")
    elif form == "list":
        yield from _in_list(field, narrower)
    elif form == "map" and (narrower.free_items(field) or None in narrower.below(field) or _needs_care(field.shape)):
        yield from _in_map(field, narrower)
    else:
        yield from _in_object(field, narrower)


def edits_of(field: Field, narrower: Narrower) -> list[Watch]:
    """As `changes_under`, for a field that may be each item of a list whose length another rule looks after."""
    if field.key[-1] is None and _has_plain_items(field.parent):
        return [Watch(field.parent, "contents")]
    return list(changes_under(field, narrower))


def items_of(field: Field, narrower: Narrower, holding: Field | None = None) -> Watch:
    """The watch for items that are added to a list or map, or removed."""
    if field.shape.form != "list":
        named = [name for name in narrower.below(field) if name and narrower.cover(field.child(name))]
        return Watch(field, "items", skipped=named, holding=holding)
    if _has_plain_items(field):
        return Watch(field, "length") if narrower.cover(field.child(None)) else Watch(field, "items", holding=holding)
    return Watch(
        field, "items", editable=bool(field.shape.list_keys or narrower.below(field) or holding), holding=holding
    )


def _has_plain_items(field: Field) -> bool:
    """Whether it is a list of numbers or strings, in which a changed item cannot be told from a new one."""
    return field.shape.form == "list" and field.child(None).shape.is_scalar


def appearances_of(field: Field, narrower: Narrower) -> Iterator[Watch]:
    """Watches for the field appearing or vanishing along with an item that holds it."""
    for loop in field.loops:
        if not narrower.free_items(loop.parent):
            yield items_of(loop.parent, narrower, holding=field)


def _in_list(field: Field, narrower: Narrower) -> Iterator[Watch]:
    if not (field.shape.is_unordered or narrower.touch(field)):
        yield Watch(field, "value")
        return
    items = items_of(field, narrower)
    if not narrower.free_items(field):
        yield items
    if items.editable:
        yield from changes_under(field.child(None), narrower)


def _in_map(field: Field, narrower: Narrower) -> Iterator[Watch]:
    named = tuple(name for name in narrower.below(field) if name is not None)
    if not narrower.free_items(field):
        # An entry that a narrower path names is like a field: what counts is what it holds, and not that it appears.
        items = items_of(field, narrower)
        yield items if None in narrower.below(field) else items._replace(skipped=named)
    yield from changes_under(field.child(None, skipped=named), narrower)
    for name in named:
        yield from changes_under(field.child(name), narrower)


def _in_object(field: Field, narrower: Narrower) -> Iterator[Watch]:
    shape = field.shape
    excepted = [name for name in narrower.below(field) if name is not None]
    ignored: tuple[str, ...] = _SERVER_METADATA if field.key[1:] == ("metadata",) and field.root != "container" else ()
    copies = _COPIES.get(shape.schema.type_name, {})
    ignored += tuple(name for name, source in copies.items() if narrower.cover(field.child(source)))
    children = [field.child(name) for name in dict.fromkeys([*shape.field_names, *excepted]) if name not in ignored]
    careful = [child for child in children if narrower.touch(child) or _needs_care(child.shape, _lineage(child))]
    unordered = [child.names[-1] for child in careful if not narrower.touch(child) and _is_plain_set(child.shape)]
    separate = [child for child in careful if child.names[-1] not in unordered]
    if shape.optional and shape.form != "any" and not (excepted or shape.schema.drops_zero):
        yield Watch(field, "presence")
    yield Watch(field, "fields", [*ignored, *(child.names[-1] for child in separate)], unordered)
    for child in separate:
        yield from changes_under(child, narrower)


def _lineage(field: Field) -> tuple[str, ...]:
    return tuple(prefix.shape.schema.type_name for prefix in field.prefixes[:-1])


def _needs_care(shape: Shape, lineage: tuple[str, ...] = ()) -> bool:
    """Whether `==` could find a difference that is no change: in order, in spelling, or between null and absent."""
    name = shape.schema.type_name
    if (name and name in lineage) or all(schema.closed_gate for schema in shape.schemas):
        return False
    if shape.form == "quantity":
        return shape.custom
    if shape.form == "list":
        return shape.is_unordered or shape.nullable
    names: Sequence[str | None] = [None] if shape.form == "map" else shape.field_names
    children = [child for name in names if (child := shape.child(name)) and child.form != "any"]
    return any((child.nullable and shape.custom) or _needs_care(child, (*lineage, name)) for child in children)


def _is_plain_set(shape: Shape) -> bool:
    item = shape.child(None) if shape.is_unordered else None
    return item is not None and not shape.nullable and not _needs_care(item)
