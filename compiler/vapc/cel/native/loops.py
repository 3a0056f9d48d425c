"""Writes the macros that loop.

The server expands each to a fold over a hidden variable. The numbers here are what that expansion costs: 1 to read
a variable or to call, and 10 to build a list.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from vapc.cel.native import calls
from vapc.cel.native.emitter import Emitter
from vapc.cel.syntax import Macro, Node


class _Loop(NamedTuple):
    emitter: Emitter
    node: Macro
    variables: Sequence[str]
    result: str

    def line(self, text: str) -> None:
        self.emitter.writer.line(text)

    def value(self, node: Node) -> str:
        return self.emitter.bound(self.node, self.variables, lambda: self.emitter.value(node))

    def boolean(self, node: Node) -> str:
        return self.emitter.bound(self.node, self.variables, lambda: self.emitter.boolean(node))

    def when(self, condition: Node | None, write_step: Callable[[], None]) -> None:
        """A condition that fails replaces whatever was gathered, an earlier failure too."""
        if condition is None:
            write_step()
            return
        holds = self.boolean(condition)
        with self.emitter.writer.block(f"if {holds} is True:"):
            write_step()
        self.line(f"elif {holds} is not False: {self.result} = {holds}")


def write(emitter: Emitter, node: Macro) -> str:
    writer = emitter.writer
    initial, write_step, ending = _MACROS[node.name]
    target = emitter.value(node.target)
    if len(node.variables) == 1:
        items = writer.assign(f"{target} if type({target}) is list else items_of({target})")
    else:
        items = writer.assign(f"pairs_of({target})")
    loop = _Loop(emitter, node, [writer.local() for _ in node.variables], writer.local())
    with writer.block(f"if type({items}) is list or not isinstance({items}, EvalError):"):
        writer.line(f"{loop.result} = {initial}")
        with writer.block(f"for {', '.join(loop.variables)} in {items}:"):
            writer.line("if cost > mark: mark, deadline = checkpoint(cost, deadline)")
            write_step(loop)
        for line in ending:
            writer.line(line.format(loop.result))
    writer.line(f"else: {loop.result} = {items}")
    if node.name == "sortBy":
        sort = writer.constant(calls.invoker(emitter.checked, node))
        writer.line(f"{loop.result}, cost = {sort}(cost + 2, {target}, {loop.result})")
    return loop.result


def _quantify(loop: _Loop) -> None:
    decisive, neutral, test_cost = (False, True, 2) if loop.node.name == "all" else (True, False, 3)
    loop.line(f"if {loop.result} is {decisive}: cost += {test_cost}; break")
    loop.line(f"cost += {test_cost + 1}")
    holds = loop.boolean(loop.node.body)
    loop.line(f"if {loop.result} is {neutral} or {holds} is {decisive}: {loop.result} = {holds}")


def _count(loop: _Loop) -> None:
    def add_one() -> None:
        loop.line("cost += 2")
        loop.line(f"if type({loop.result}) is int: {loop.result} += 1")

    loop.when(loop.node.body, add_one)


def _gather(loop: _Loop) -> None:
    node = loop.node
    condition, item = (node.body, node.variables[0]) if node.name == "filter" else (node.condition, node.body)

    def append() -> None:
        if node.name == "filter":
            value, cost = loop.variables[0], 13
            value = loop.emitter.writer.assign(f"resolved({value})") if loop.emitter.may_be_optional(item) else value
        else:
            value, cost = loop.value(item), 2 if item in loop.emitter.checked.constants else 12
        loop.line(f"cost += {cost}")
        with loop.emitter.writer.block(f"if type({loop.result}) is list:"):
            loop.line(f"if isinstance({value}, EvalError): {loop.result} = {value}")
            loop.line(f"else: {loop.result}.append({value})")

    loop.when(condition, append)


def _insert_value(loop: _Loop) -> None:
    def insert() -> None:
        loop.line("cost += 1")
        with loop.emitter.writer.block(f"if type({loop.result}) is KeyedMap:"):
            value = loop.value(loop.node.body)
            loop.line(f"{loop.result} = insert({loop.result}, {loop.variables[0]}, {value}); cost += 2")

    loop.when(loop.node.condition, insert)


def _insert_entries(loop: _Loop) -> None:
    def insert() -> None:
        loop.line(f"{loop.result} = insert_all({loop.result}, {loop.value(loop.node.body)}); cost += 2")

    loop.when(loop.node.condition, insert)


_READ = ("cost += 1",)
_IS_ONE = ("cost += 2", "if type({0}) is int: {0} = {0} == 1")
_SIMPLIFY = (*_READ, "if type({0}) is KeyedMap: {0} = {0}.simplest()")
# The first value of the result, how to write a step, and the lines after the loop.
_MACROS: dict[str, tuple[str, Callable[[_Loop], None], Sequence[str]]] = {
    "all": ("True", _quantify, _READ),
    "exists": ("False", _quantify, _READ),
    "exists_one": ("0", _count, _IS_ONE),
    "existsOne": ("0", _count, _IS_ONE),
    "filter": ("[]", _gather, _READ),
    "map": ("[]", _gather, _READ),
    "sortBy": ("[]", _gather, _READ),
    "transformList": ("[]", _gather, _READ),
    "transformMap": ("KeyedMap()", _insert_value, _SIMPLIFY),
    "transformMapEntry": ("KeyedMap()", _insert_entries, _SIMPLIFY),
}
