"""A change as a CEL list of JSON patches, which is empty where there is nothing to change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, NO_ITEMS, NO_TEXT, NULL, TRUE
from vapc.cel.libraries.patches import escape_key
from vapc.cel.syntax import Node
from vapc.kube.workloads import ONLY_IN_SIDECARS
from vapc.lowering.build.conditions import applies_to_item, applies_to_object
from vapc.lowering.build.scopes import Loop, Scope
from vapc.lowering.build.views import View
from vapc.lowering.build.waivers import Waived
from vapc.lowering.emit.globs import fits_any
from vapc.lowering.emit.templating import snippet
from vapc.lowering.fields.paths import Field, Step
from vapc.lowering.fields.places import Place
from vapc.lowering.mutation.changes import Change

cel_of = partial(snippet, "mutation.cel.j2")

_SCALARS = ("string", "int", "double", "bool")
_LONGEST_REPEATED = 60


class Patches:
    def __init__(self, change: Change, view: View, waived: Waived, only_fills: Node = FALSE) -> None:
        """Where `only_fills` is true, a value that is there stays."""
        self._change, self._view, self._waived, self._only_fills = change, view, waived, only_fills
        self._field = field = change.field
        self._removes_items = change.action == "remove" and field.is_each and field.parent.shape.form == "list"
        self._more_tests: Node = TRUE

    def of(self, scope: Scope) -> Node:
        """For the object that `scope` shows."""
        change, field, target = self._change, self._field, self._view.target
        holder = _pointer(target.pod_holder.steps) if field.root in ("pod", "container") else NO_TEXT
        if field.root == "container":
            lists = []
            for each in target.container_lists[:2]:  # Ephemeral containers come later, through their subresource.
                needs_sidecar = each.names[-1] == "initContainers" and set(field.names[:1]) & ONLY_IN_SIDECARS
                narrowed = scope.bind(("container",), scope.place(each)._replace(shape=field.root_shape))
                [loop] = narrowed.loops(field.loops[0])
                loop.outer = scope
                self._more_tests = cel_of("is_sidecar", container=loop.variable) if needs_sidecar else TRUE
                lists.append(self._outermost([loop], cel.joined(holder, _pointer(each.steps))))
            patches = cel.joined(*lists)
        elif field.loops:
            start = target.device_requests.steps if field.root == "deviceRequest" else field.loops[0].steps[:-1]
            patches = self._outermost(scope.loops(field.loops[0]), cel.joined(holder, _pointer(start)))
        else:
            test, patch = self._patch(scope, holder)
            patches = cel.choice(test, cel.list_of([patch, *self._companions()]), NO_ITEMS)
        return only_if(applies_to_object(change, scope, self._view), patches)

    def at_scale(self, scope: Scope) -> Node:
        """For a rule that sets replicas, which every Scale keeps in one place."""
        test, value = self._new_value(scope, scope.place(self._field))
        applies = cel.all_of(applies_to_object(self._change, scope, self._view), self._applies(scope), test)
        return only_if(applies, cel.list_of([cel_of("add", path=cel.constant("/spec/replicas"), value=value)]))

    def _outermost(self, loops: Sequence[Loop], pointer: Node) -> Node:
        if self._removes_items and len(self._field.loops) == 1:
            [loop] = loops
            indexes = self._over(loop, "for_each", self._applies(loop.new), patch=_index_of(loop))
            return cel_of("remove_items", path=pointer, indexes=indexes)
        is_nested = len(self._field.loops) - self._removes_items > 1
        patches = self._through(loops, pointer, by_path=is_nested)
        return cel_of("as_list", patches=patches) if is_nested else patches

    def _through(self, loops: Sequence[Loop], pointer: Node, *, by_path: bool) -> Node:
        """`pointer` leads to what holds the items. There are two `loops` if that may be a map or a list."""
        found = []
        for loop in loops:
            here, prefix = cel.joined(pointer, _step_into(loop)), loop.prefix
            inner = self._field.loops[len(prefix.loops) : -1 if self._removes_items else None]
            if inner:
                holder = cel.joined(here, _pointer(inner[0].steps[len(prefix.steps) : -1]))
                patches = self._through(loop.new.loops(inner[0]), holder, by_path=True)
                found.append(self._over(loop, "by_path", TRUE, patches=patches))
                continue
            test, patch = self._patch(loop.new, here)
            if by_path:
                found.append(self._over(loop, "by_path", test, patches=cel.map_of([(here, patch)])))
            else:
                found.append(self._over(loop, "for_each", test, patch=patch))
        return cel.choice(loops[0].holder.has_type("map"), *found) if found[1:] else found[0]

    def _over(self, loop: Loop, macro: str, test: Node, **body: Node) -> Node:
        if not loop.is_map:
            return cel_of(macro, items=loop.items, key=_index_of(loop), item=loop.variable, test=test, **body)
        test = cel.all_of(fits_any(loop.variable, [loop.prefix.steps[-1].glob or "*"]), test)
        unread = cel.name(f"value{len(loop.prefix.loops)}")
        return cel_of(macro, items=loop.items, key=loop.variable, item=unread, test=test, **body)

    def _applies(self, scope: Scope) -> Node:
        change = self._change
        is_waived = self._waived.test(change, scope)
        return cel.all_of(self._more_tests, applies_to_item(change, scope, self._view), cel.negated(is_waived))

    def _patch(self, scope: Scope, pointer: Node) -> tuple[Node, Node]:
        """Whether there is something to change, and the patch. `pointer` leads to the innermost item in the scope."""
        change, field = self._change, self._field
        entered = [loop for loop in field.loops if loop.key in scope.bound]
        rest = field.prefixes[len(entered[-1].steps) if entered else 0 :]
        if self._removes_items:
            [loop] = scope.loops(field)
            goes, path = self._applies(loop.new), cel.joined(pointer, _pointer([each.steps[-1] for each in rest[:-1]]))
            kept = loop.macro("filter", cel.negated(goes))
            return loop.macro("exists", goes), cel_of("replace", path=path, value=kept)
        place, path = scope.place(field), cel.joined(pointer, _pointer([each.steps[-1] for each in rest]))
        test, value = self._new_value(scope, place)
        test = cel.all_of(test, cel.negated(cel.all_of(self._only_fills, place.present)))
        if change.action == "remove":
            patch = cel_of("remove", path=path)
        elif change.action == "replacePrefix" or field.is_each:
            patch = cel_of("replace", path=path, value=value)
        else:
            test = cel.all_of(*(_can_hold(scope.place(each.parent)) for each in rest), test)
            patch = self._with_parents(scope, pointer, rest, value)
        return cel.all_of(test, self._applies(scope)), patch

    def _new_value(self, scope: Scope, place: Place) -> tuple[Node, Node]:
        """Whether the field needs it, and the value, or for `add` the item."""
        change = self._change
        if change.action == "remove":
            return place.present, NULL
        if change.action == "replacePrefix":
            return _replaced(place, change.operand)
        if change.action == "add":
            is_list = cel.any_of(cel.negated(place.present), place.is_a("list"))
            return cel.all_of(is_list, cel.negated(self._has_item(scope, place))), self._constant(change.operand)
        has_value, value, stored = TRUE, NULL, NULL
        if reference := change.reference:
            has_value, value = _copied(scope.place(reference.field), place)
            if reference.default is not None:
                choices = (cel.call("dyn", each) for each in (value, self._constant(reference.default)))
                has_value, value = TRUE, cel.choice(has_value, *choices)
            stored = value
        else:
            value, stored = self._constant(change.operand), self._constant(change.stored)
        # From 1.37 `==` fails on a list, map or struct and another type. `in` never does.
        is_same = (
            cel.relation(place.value, "==", stored)
            if place.shape.is_scalar
            else cel.relation(place.value, "in", cel.list_of([stored]))
        )
        is_done = place.present if change.action == "default" else cel.all_of(place.present, is_same)
        return cel.all_of(has_value, cel.negated(is_done)), value

    def _has_item(self, scope: Scope, place: Place) -> Node:
        stored = self._change.stored
        if not place.shape.list_keys:
            return cel.relation(self._constant(stored), "in", place.as_list)
        [loop] = scope.loops(self._field.child(None))
        same = (cel.relation(loop.item.child(key).or_null, "==", cel.constant(stored[key.name])) for key in loop.keys)
        return loop.macro("exists", cel.all_of(*same))

    def _with_parents(self, scope: Scope, pointer: Node, rest: Sequence[Field], value: Node) -> Node:
        """Adds at the first field on the way that is absent."""
        steps = [each.steps[-1] for each in rest]
        path = cel.joined(pointer, _pointer(steps))
        if self._change.action == "add":
            appended, value = cel_of("add", path=cel.joined(path, "/-"), value=value), cel.list_of([value])
            patch = cel.choice(scope.place(rest[-1]).present, appended, cel_of("add", path=path, value=value))
        else:
            patch = cel_of("add", path=path, value=value)
        for length in reversed(range(1, len(rest))):
            value = cel.map_of([(cel.constant(steps[length].name), value)])
            if rest[length - 1].shape.optional or rest[length - 1].shape.nullable:
                made = cel_of("add", path=cel.joined(pointer, _pointer(steps[:length])), value=value)
                patch = cel.choice(scope.place(rest[length - 1]).present, patch, made)
        return patch

    def _constant(self, value: object) -> Node:
        is_long = isinstance(value, dict | list) and len(str(value)) > _LONGEST_REPEATED
        return (
            self._view.expressions.define(f"{self._change.title} value", cel.constant(value))
            if is_long
            else cel.constant(value)
        )

    def _companions(self) -> Iterator[Node]:
        """The server has derived these from the field, and would refuse them or restore the field from them."""
        target, field = self._view.target, self._field
        [path] = target.paths_in(target.resources[0], field)
        pod = target.pod_paths.get(target.resources[0].kind)
        names: Sequence[str] = ()
        if target.is_pod and path == ("spec", "priorityClassName"):
            names = ("priority", "preemptionPolicy")
        elif pod is not None and path == (*pod, "spec", "serviceAccountName") and self._change.action == "remove":
            names = () if target.pod.shape.custom else ("serviceAccount",)
        for name in names:
            yield cel_of("add", path=cel.constant("/".join(["", *(pod or ()), "spec", name])), value=NULL)


def only_if(test: Node, patches: Node) -> Node:
    """One choice in place of two, where `patches` is one."""
    match cel.operands(patches, cel.CHOICE):
        case [inner, chosen, other] if other is NO_ITEMS:
            return cel.choice(cel.all_of(test, inner), chosen, NO_ITEMS)
    return cel.choice(test, patches, NO_ITEMS)


def _pointer(steps: Sequence[Step]) -> Node:
    return cel.constant("".join(f"/{escape_key(str(step.name))}" for step in steps))


def _index_of(loop: Loop) -> Node:
    depth = len(loop.prefix.loops)
    return cel.name("ijk"[depth - 1] if depth <= 3 else f"i{depth}")


def _step_into(loop: Loop) -> Node:
    if loop.is_map:
        return cel.joined("/", cel.method(cel.name("jsonpatch"), "escapeKey", loop.variable))
    index = cel.joined("/", cel.call("string", _index_of(loop)))
    if loop.prefix.root != "deviceRequest" or len(loop.prefix.steps) != 2:
        return index
    # The only way to meet a request, or one of its alternatives.
    names, request = loop.holder.shape.field_names, loop.holder.value
    has_alternatives = cel.has(cel.select(request, "firstAvailable")) if "firstAvailable" in names else FALSE
    only = cel.choice(cel.has(cel.select(request, "exactly")), cel.constant("/exactly"), NO_TEXT)
    return cel.choice(has_alternatives, cel.joined("/firstAvailable", index), only if "exactly" in names else NO_TEXT)


def _can_hold(parent: Place) -> Node:
    """An untyped value that is no map has no fields, and is left alone."""
    return cel.any_of(cel.negated(parent.present), parent.is_a("map"))


def _replaced(place: Place, replacements: dict[str, str]) -> tuple[Node, Node]:
    text = place.value
    tests, value = list[Node](), None
    for old, new in reversed(replacements.items()):
        if old != new:
            starts = cel.method(text, "startsWith", cel.constant(old)) if old else TRUE
            longer = [key for key, its in replacements.items() if key == its and key.startswith(old)]
            stays = cel.any_of(*(cel.method(text, "startsWith", cel.constant(key)) for key in longer))
            tests.insert(0, cel.all_of(starts, cel.negated(stays)))
            changed = cel_of("new_prefix", text=text, length=cel.constant(len(old)), prefix=cel.constant(new))
            value = cel.choice(starts, changed, value) if value else changed
    is_text = place.has_type("string") if place.shape.form != "string" else place.present
    return cel.all_of(is_text, cel.any_of(*tests)), value or text


def _copied(source: Place, goal: Place) -> tuple[Node, Node]:
    """Whether `source` has a value that fits `goal`, and that value."""
    form = goal.shape.form
    if form in (source.shape.form, "any", "number", "int-or-string"):
        return source.present, source.value
    fits = cel_of(f"is_{form}", text=source.text)
    return cel.all_of(source.present, source.is_a(*_SCALARS), fits), cel_of(f"as_{form}", text=source.text)
