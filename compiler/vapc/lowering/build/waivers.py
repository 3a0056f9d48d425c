"""The Exceptions that one policy has, as variables that are read only once a fault has been found."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, NO_ITEMS
from vapc.cel.syntax import Node
from vapc.lowering.build.conditions import all_hold
from vapc.lowering.build.scopes import Scope
from vapc.lowering.build.views import View
from vapc.lowering.fields.paths import Field, Step
from vapc.lowering.rules import Check, Waiver

# So that no variable comes near the server's limit on the length of an expression.
_MOST_IN_ONE_VARIABLE = 100
_MOST_SPELT_OUT = 3


class Waived:
    """`exceptions` says of each whether it covers the object, and `exceptedContainers` which containers it does."""

    def __init__(self, view: View, waivers: Sequence[Waiver]) -> None:
        self._view = view
        self._tables: dict[tuple[Waiver, bool], Node] = {}
        self._tests: dict[tuple[tuple[Waiver, ...], bool], tuple[Node, Node]] = {}
        self.variables: list[Node] = []
        """Those about the new object."""
        for of_containers in (False, True):
            alike = [each for each in dict.fromkeys(waivers) if bool(each.container_conditions) == of_containers]
            alike = alike if not of_containers or ("container",) in view.new.bound else []
            for start in range(0, len(alike), _MOST_IN_ONE_VARIABLE):
                self._define(
                    alike[start : start + _MOST_IN_ONE_VARIABLE],
                    "excepted containers" if of_containers else "exceptions",
                )

    def _define(self, waivers: Sequence[Waiver], words: str) -> None:
        view = self._view
        for scope in (view.new, view.old):
            table = cel.map_of((cel.constant(each.name), self._covered(each, scope)) for each in waivers)
            variable = view.expressions.define(f"old {words}" if scope.is_old else words, table, keep=True)
            self._tables |= {(each, scope.is_old): variable for each in waivers}
            self.variables += [] if scope.is_old else [variable]

    def _covered(self, waiver: Waiver, scope: Scope) -> Node:
        covers_object = all_hold(waiver.conditions, scope, self._view, "excuse")
        if not waiver.container_conditions:
            return covers_object
        [loop] = scope.loops(self._view.target.container)
        fits = all_hold(waiver.container_conditions, loop.new, self._view, "excuse")
        return cel.choice(
            covers_object, loop.macro("map", cel.call("string", _name_in(loop.new, loop.prefix)), fits), NO_ITEMS
        )

    def test(self, check: Check, scope: Scope) -> Node:
        """Whether the check is waived, in a scope that has entered its loops."""
        if not check.waivers:
            return FALSE
        key = (tuple(check.waivers), scope.is_old)
        if key not in self._tests:
            self._tests[key] = self._define_tests(check, self._view.old if scope.is_old else self._view.new)
        is_waived, containers = self._tests[key]
        loop = check.container_loop
        if containers is NO_ITEMS or loop is None or loop.key not in scope.bound:
            return is_waived
        return cel.any_of(is_waived, cel.relation(_name_in(scope, loop), "in", containers))

    def _define_tests(self, check: Check, scope: Scope) -> tuple[Node, Node]:
        define, before = self._view.expressions.define, " before" * scope.is_old
        whole = self._any([each for each in check.waivers if not each.container_conditions], scope, None)
        is_waived = define(f"{check.title} waived{before}", whole)
        limited = [each for each in check.waivers if each.container_conditions and (each, scope.is_old) in self._tables]
        if len(limited) <= _MOST_SPELT_OUT:
            names = cel.joined(
                NO_ITEMS, *(cel.index(self._tables[each, scope.is_old], cel.constant(each.name)) for each in limited)
            )
            return is_waived, define(f"{check.title} waived{before} for", names) if limited else NO_ITEMS
        [loop] = scope.loops(self._view.target.container)
        name = _name_in(loop.new, loop.prefix)
        return is_waived, define(
            f"{check.title} waived{before} for", loop.macro("map", name, self._any(limited, scope, name))
        )

    def _any(self, waivers: Sequence[Waiver], scope: Scope, container: Node | None) -> Node:
        names: dict[Node, list[str]] = {}
        for waiver in waivers:
            names.setdefault(self._tables[waiver, scope.is_old], []).append(waiver.name)
        if len(waivers) <= _MOST_SPELT_OUT:
            return cel.any_of(*(cel.index(table, cel.constant(name)) for table, its in names.items() for name in its))
        source = (
            "names.exists(exception, container in table[exception])"
            if container
            else "names.exists(exception, table[exception])"
        )
        return cel.any_of(
            *(
                cel.quoted(source, names=cel.constant(its), table=table, container=container or FALSE)
                for table, its in names.items()
            )
        )


def _name_in(scope: Scope, loop: Field) -> Node:
    container = scope.place(loop)
    name = container.child(Step("name", loop.child("name").shape))
    return cel.choice(name.present, name.value, cel.NO_TEXT)
