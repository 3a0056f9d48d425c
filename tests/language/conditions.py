"""The faults that a condition finds in one object. It holds if it finds none.

A scope has the object under `()`, and the item that is being looked at under each path that ends in a loop.
"""

from collections import Counter
from typing import NamedTuple

from tests.language.expressions import EXPRESSIONS, ON_A_CONTAINER
from tests.language.items import is_equal
from tests.language.kinds import INTEGER, NOT_IN_EPHEMERAL, UNTYPED
from tests.language.operators import HOLD_IF_ABSENT, OPERATORS, passes
from tests.language.readings import UnspecifiedError
from tests.language.shapes import ALL, amount, is_loop, list_of, loops_of, paths_in

CONTAINER = ("container", ALL)
REPLICAS = ("spec", "replicas")


class Fault(NamedTuple):
    condition: int
    place: tuple
    values: tuple = ()
    """Each with its shape."""

    def is_among(self, others, reading):
        return any(
            self[:2] == other[:2]
            and all(
                is_equal(mine, theirs, shape, reading)
                for (mine, shape), (theirs, _) in zip(self.values, other.values, strict=True)
            )
            for other in others
        )


def node_at(path, scope):
    path = tuple(path)
    return scope[path] if path in scope else node_at(path[:-1], scope).field(path[-1])


def scopes_for(loops, scope):
    """The scope with each combination of the loops' items. An outer loop comes before its inner ones."""
    if not loops:
        yield scope
    elif loops[0] in scope:
        yield from scopes_for(loops[1:], scope)
    else:
        for item in node_at(loops[0][:-1], scope).items(loops[0][-1]):
            yield from scopes_for(loops[1:], scope | {loops[0]: item})


def values_at(path, scope):
    return [node_at(path, inner).value for inner in scopes_for(loops_of(path), scope)]


def pairable_loops(condition):
    """The loops in which it is about the same item as another path that goes through them."""
    if "cel" in condition:
        return [CONTAINER] if condition["cel"] in ON_A_CONTAINER else []
    if "field" in condition:
        loops = loops_of(condition["field"])
        return loops[:-1] if condition.keys() & {"some", "every"} else loops
    parts = condition.get("anyOf") or condition["allOf"]
    return list(dict.fromkeys(loop for part in parts for loop in pairable_loops(part)))


def is_seen_at_scale(path):
    return path in (REPLICAS, ("metadata", "name")) or path[0] == "namespaceObject"


def needs_more_than_ephemeral(path):
    return path[:2] == CONTAINER and path[2] in NOT_IN_EPHEMERAL


class Judge(NamedTuple):
    reading: object
    unseen_holds: bool | None = None
    """At /scale, what to make of a condition on a field that the request does not show."""

    def holds(self, condition, scope):
        return not self.faults(condition, scope)

    def faults(self, condition, scope):
        if "allOf" in condition:
            return [fault for part in condition["allOf"] for fault in self.faults(part, scope)]
        if "anyOf" in condition:
            uses = Counter(loop for part in condition["anyOf"] for loop in pairable_loops(part))
            shared = [loop for loop, count in uses.items() if count > 1 and self.unseen_holds is None]
            found = ([self.faults(part, inner) for part in condition["anyOf"]] for inner in scopes_for(shared, scope))
            return [fault for alternatives in found if all(alternatives) for each in alternatives for fault in each]
        if self.unseen_holds is not None and ("cel" in condition or not is_seen_at_scale(condition["field"])):
            return [] if self.unseen_holds else [Fault(id(condition), ())]
        if "cel" in condition:
            return self._cel_faults(condition, scope)
        return [
            fault for inner in scopes_for(pairable_loops(condition), scope) for fault in self._items(condition, inner)
        ]

    def _cel_faults(self, condition, scope):
        expression, loops = EXPRESSIONS[condition["cel"]], pairable_loops(condition)
        return [
            Fault(id(condition), tuple(inner[loop].place for loop in loops))
            for inner in (scopes_for(loops, scope) if loops else [{(): scope[()]}])
            if not expression.holds(values_at(expression.reads, inner))
        ]

    def _items(self, condition, scope):
        if not condition.keys() & {"some", "every"}:
            return self._compare(condition, scope)
        last = loops_of(condition["field"])[-1]
        unpaired = {loop: item for loop, item in scope.items() if loop[: len(last)] != last}
        found = [self._compare(condition, inner) for inner in scopes_for([last], unpaired)]
        faults = [fault for each in found for fault in each]
        if "every" in condition or not all(found):
            return faults if "every" in condition else []
        if faults and self.reading.says("some"):
            return faults
        holder = node_at(last[:-1], unpaired)
        values = self._together(values_at(condition["field"], unpaired), scope[()].shape.at(condition["field"]))
        return [Fault(id(condition), holder.place, (values,))]

    def _together(self, values, shape):
        distinct = [
            value
            for index, value in enumerate(values)
            if value is not None and not any(is_equal(value, each, shape, self.reading) for each in values[:index])
        ]
        counts = len(distinct) < len(values) and self.reading.says("copies")
        return values if counts else distinct, list_of(shape, is_set=True)

    def _compare(self, condition, scope):
        node = node_at(condition["field"], scope)
        operators = condition.keys() & OPERATORS
        operands = {name: self._operand(name, condition[name], scope) for name in sorted(operators)}
        if node.value is None:
            holds = condition.get("optional") or operators <= HOLD_IF_ABSENT
        else:
            holds = all(passes(name, operand, node, self.reading) for name, (operand, _) in operands.items())
        if holds:
            return []
        is_sized = operators & {"minItems", "maxItems"} and isinstance(node.value, list | dict)
        own = (len(node.value), INTEGER) if is_sized else (node.value, node.shape)
        is_own = all(condition["field"][: len(loop)] == loop for loop in scope)
        around = () if is_own or not self.reading.says("place") else frozenset(each.place for each in scope.values())
        return [Fault(id(condition), (node.place, around), (own, *(found for _, found in operands.values())))]

    def _operand(self, operator, written, scope):
        """What to compare with, and what of that was found in the object."""
        is_bound = operator in ("min", "max")
        if not (isinstance(written, dict) and "$field" in written):
            return amount(written) if is_bound else written, (None, UNTYPED)
        path = written["$field"]
        if self.unseen_holds is not None and not is_seen_at_scale(path):
            raise UnspecifiedError("an operand that /scale does not show")
        found = [value for value in values_at(path, scope) if value is not None]
        given, found = found, [written["default"]] if not found and "default" in written else found
        is_told_apart = given != found and self.reading.says("default")
        values = self._together(given if is_told_apart else found, scope[()].shape.at(path))
        if operator in ("oneOf", "noneOf"):
            return found, values
        value = next(iter(found), None)
        if is_bound and amount(value) is not None:
            return amount(value) * written.get("times", 1), values
        return (None if is_bound else value), values


def mixes_loops(rule):
    """Whether it enters one map in two of the ways: by [*], by a glob and by its keys."""
    ways = {tuple(path[: at + 1]) for path in paths_in(rule) for at, segment in enumerate(path) if is_loop(segment)}
    return len({way[:-1] for way in ways}) < len(ways)


def lends_items(rule):
    """Whether an operand goes through a list that its own field does not, and another field of the rule does."""
    comparisons = list(_comparisons(rule))
    entered = {loop for each in comparisons for loop in loops_of(each["field"])}
    return any(
        loop in entered and loop not in loops_of(each["field"])
        for each in comparisons
        for operator in each.keys() & OPERATORS
        for path in paths_in(each[operator])
        for loop in loops_of(path)
    )


def _comparisons(condition):
    yield from [condition] if "field" in condition else []
    for name in ("anyOf", "allOf", "when", "unless"):
        for part in condition.get(name, ()):
            yield from _comparisons(part)
