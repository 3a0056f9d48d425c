"""What a Policy and its Exceptions mean: docs/policy.md."""

from tests.language.changes import changes
from tests.language.conditions import (
    CONTAINER,
    REPLICAS,
    Judge,
    is_seen_at_scale,
    lends_items,
    mixes_loops,
    needs_more_than_ephemeral,
    node_at,
    pairable_loops,
    scopes_for,
)
from tests.language.expressions import read_by_cel
from tests.language.items import Node, has_copies, pairs
from tests.language.operators import OPERATORS, is_like
from tests.language.readings import UnspecifiedError
from tests.language.shapes import ALL, LOOPING_ROOTS, loops_of, paths_in
from tests.language.writes import at, concerns, is_among, is_selected

# Under `when`, any one of these brings in a rule that is not about them.
MEMBERS = [(root, ALL) for root in LOOPING_ROOTS]


def refuses(spec, rule, write, reading, exceptions=()):
    """Whether the rule fails the request. `exceptions` are those that name it."""
    match = spec.get("match", {})
    if not concerns(spec, write) or not is_among(match.get("callers"), write.user):
        return False
    if write.operation not in match.get("operations", ("CREATE", "UPDATE")):
        return False
    if mixes_loops(rule) or lends_items(rule) or (write.subresource and "onUpdate" in rule):
        raise UnspecifiedError
    if "allOf" in rule and reading.says("parts"):
        shared = {name: each for name, each in rule.items() if name != "allOf"}
        return any(refuses(spec, shared | part, write, reading, exceptions) for part in rule["allOf"])
    if write.subresource == "scale":
        paths = paths_in(rule) + read_by_cel(rule)
        if REPLICAS not in paths:
            return False
        if any(each.keys() & {"selector", "serviceAccountNames", "containers", "images"} for each in exceptions):
            raise UnspecifiedError("an exception that /scale cannot see")
        is_blind = "selector" in match or not all(map(is_seen_at_scale, paths))
        if is_blind and match.get("blindScale") == "skip":
            return False
    meaning = _Rule(rule, match, exceptions, write, reading)
    new, old = write.roots()
    if new is None or old is None:
        return bool(meaning.faults(new or old))
    older = [] if rule.get("onUpdate") == "always" else meaning.faults(old)
    if any(not fault.is_among(older, reading) for fault in meaning.faults(new)):
        return True
    if "immutable" not in rule:
        return False
    path = rule["field"]
    holder = new.shape.at(path[:-1])
    if rule.get("optional") and holder.type == "list" and holder.item.is_scalar:
        raise UnspecifiedError("a string that replaces another has changed, or else appears as that vanishes")
    if path[-1] == ALL and not rule.keys() & {"when", "unless", "optional"} and reading.says("whole"):
        path = path[:-1]
    return meaning.is_changed(path, loops_of(path), {(): new}, {(): old})


class _Rule:
    def __init__(self, rule, match, exceptions, write, reading):
        self.rule, self.exceptions, self.write, self.reading = rule, exceptions, write, reading
        self.selector = match.get("selector", {})
        self.is_scale = write.subresource == "scale"
        # What /scale does not show counts against the request.
        self.lenient, self.strict = (Judge(reading, holds if self.is_scale else None) for holds in (True, False))
        self.when, self.unless = rule.get("when", []), rule.get("unless", [])

    def faults(self, root):
        rule = self.rule
        if "field" in rule and not rule.keys() & OPERATORS:
            return []
        paired = {loop for each in self.when + self.unless for loop in pairable_loops(each)} | {CONTAINER}
        loops = [loop for loop in pairable_loops(rule) if loop in paired]
        if self.is_scale and loops:
            raise UnspecifiedError("items that /scale does not show")
        return [
            fault
            for scope in scopes_for(loops, {(): root})
            if all(self._tests(scope))
            for fault in self.strict.faults(rule, scope)
        ]

    def _tests(self, scope):
        """All that must be so for the rule to apply."""
        labels = at(scope[()].value, ("metadata", "labels"))
        return [
            self.is_scale or is_selected(self.selector, labels),
            self._meets_when(scope),
            not (self.unless and all(self.strict.holds(each, scope) for each in self.unless)),
            not any(self._is_waived(each, scope) for each in self.exceptions),
            not self._skips(scope),
        ]

    def _meets_when(self, scope):
        members = [loop for each in self.when for loop in pairable_loops(each) if loop in MEMBERS]
        return any(
            all(self.lenient.holds(each, inner) for each in self.when) and (inner is scope or not self._skips(inner))
            for inner in scopes_for([] if self.is_scale else members, scope)
        )

    def _skips(self, scope):
        if CONTAINER not in scope or scope[CONTAINER].value["name"] != "debug":
            return False
        if needs_more_than_ephemeral(self.rule.get("field", ())):
            return True
        return any(map(needs_more_than_ephemeral, paths_in(self.rule))) and self.reading.says("ephemeral")

    def _is_waived(self, exception, scope):
        obj = scope[()].value
        container = scope[CONTAINER].value if CONTAINER in scope else {}
        found = {
            "namespaces": self.write.namespace,
            "names": obj["metadata"]["name"],
            "serviceAccountNames": at(obj, ("pod", "spec", "serviceAccountName")),
            "containers": container.get("name"),
            "images": container.get("image"),
        }
        labels = at(obj.get("pod", obj), ("metadata", "labels"))
        return is_selected(exception.get("selector", {}), labels) and all(
            found[limit] is not None and is_like(found[limit], exception[limit])
            for limit in found
            if limit in exception
        )

    def is_changed(self, path, loops, new, old):
        """For `immutable`. A scope has None for an item that its object lacks."""
        if loops:
            holders = [_reach(loops[0][:-1], scope) for scope in (new, old)]
            if any(isinstance(each.value, list) and has_copies(each.value) for each in holders):
                raise UnspecifiedError("equal items cannot be told apart")
            return any(
                self.is_changed(path, loops[1:], new | {loops[0]: now}, old | {loops[0]: before})
                for now, before in pairs(*holders, loops[0][-1])
            )
        now, before = _reach(path, new), _reach(path, old)
        if self.rule.get("optional") and None in (now.value, before.value):
            return False
        if not any(changes(now, before, (), [()], self.reading)):
            return False
        sides = [self._tests_or_borrows(new, old), self._tests_or_borrows(old, new)]
        if any(map(all, sides)):
            return True
        return all(map(any, zip(*sides, strict=True))) and not self.reading.says("either")

    def _tests_or_borrows(self, scope, other):
        missing = {loop for loop, item in scope.items() if item is None}
        tests = self._tests(scope | {loop: other[loop] for loop in missing})
        is_about_item = any(loop in missing for path in paths_in(self.when + self.unless) for loop in loops_of(path))
        return [False] * len(tests) if is_about_item and not self.reading.says("borrowed") else tests


def _reach(path, scope):
    if any(scope[loop] is None for loop in loops_of(path)):
        return Node(None, scope[()].shape.at(path))
    return node_at(path, scope)
