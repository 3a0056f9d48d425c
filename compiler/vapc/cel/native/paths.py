"""Writes what the server calls attributes: a name or another value with its selections and indexes, and `?:`.

A path costs 1, and 1 for each step taken. As a branch of `?:` or as an index it is *bare*: only its steps cost,
and `has()` of an optional gives that optional, not a bool.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from vapc.cel.macros import OPTIONAL_MACROS_MENDED
from vapc.cel.native.writer import Writer
from vapc.cel.syntax import Call, Has, Identifier, Index, Macro, Node, Select
from vapc.cel.types import DYN, ObjectType

if TYPE_CHECKING:
    from vapc.cel.native.generator import Generator


class _Step(NamedTuple):
    """`key` is a constant, unless the step has a `computed` one."""

    node: Select | Index
    key: object
    computed: Node | None = None


class _Start(NamedTuple):
    """Python for the value that a run of steps starts from. `quick` may raise, where `safe` gives an error."""

    safe: str
    quick: str


def is_path(node: Node) -> bool:
    return isinstance(node, Identifier | Select | Index | Has) or _is_choice(node)


def _is_choice(node: Node) -> bool:
    return (type(node) is Call and node.function == "_?_:_") or (type(node) is Macro and node.name.startswith("opt"))


def write(generator: Generator, node: Node, is_bare: bool = False) -> str:
    writer, is_test = generator.writer, type(node) is Has
    root, steps = _split(generator, node.select if isinstance(node, Has) else node)
    cost = 0 if is_bare else int(not _is_choice(root)) - is_test
    start = _root(generator, root)
    if not steps:
        if cost:
            writer.line(f"cost += {cost}")
        if generator.checked.names.get(root) in generator.scope and generator.may_be_optional(root):
            return writer.assign(f"resolved({start.safe})")
        return start.safe if start.safe == start.quick else writer.assign(start.safe)
    *earlier, last = _runs(steps)
    for run in earlier:
        helper = "follow_partly" if generator.may_be_optional(run[-1].node) else "follow"
        value = _follow(generator, start, run, cost, helper)
        start, cost = _Start(value, value), 0
    return _follow(generator, start, last, cost, ("bare_has" if is_bare else "has") if is_test else "follow")


def _split(generator: Generator, node: Node) -> tuple[Node, list[_Step]]:
    checked, steps = generator.checked, []
    while isinstance(node, Select | Index) and node not in checked.names:
        if isinstance(node, Select):
            steps.append(_Step(node, node.field))
        else:
            is_constant = node.key in checked.constants
            steps.append(_Step(node, checked.constants.get(node.key), None if is_constant else node.key))
        node = node.operand
    return node, steps[::-1]


def _runs(steps: Sequence[_Step]) -> list[list[_Step]]:
    """A computed key is evaluated only if the path gets that far, so each starts a run of its own."""
    runs: list[list[_Step]] = []
    for step in steps:
        if step.computed or not runs:
            runs.append([])
        runs[-1].append(step)
    return runs


def _root(generator: Generator, node: Node) -> _Start:
    name = generator.checked.names.get(node)
    if node in generator.checked.constants or not (name or _is_choice(node)):
        value = generator.value(node)
    elif name is None:
        value = _optional_macro(generator, node) if isinstance(node, Macro) else _conditional(generator, node)
    elif name in generator.scope:
        value, accumulator = generator.scope[name]
        if accumulator:
            generator.writer.line(f"cost += {accumulator}.unpaid; {accumulator}.unpaid = 0")
    else:
        key = generator.writer.constant(name)
        return _Start(f"read(activation, {key})", f"activation[{key}]")
    return _Start(value, value)


def _follow(generator: Generator, start: _Start, run: Sequence[_Step], cost: int, helper: str) -> str:
    """`helper` names the function of the runtime that takes these steps from any value."""
    writer, result = generator.writer, generator.writer.local()
    steps = writer.constant(tuple((step.key, step.node.optional) for step in run))
    before = f"cost + {cost}" if cost else "cost"

    def general(value: str, steps: str) -> str:
        return f"{result}, cost = {helper}({value}, {steps}, {before})"

    if run[0].computed:
        value = writer.assign(start.safe)
        writer.line(f"if {value} is NONE or isinstance({value}, EvalError): {result} = {value}; cost = {before}")
        with writer.block("else:"):
            key = _key(generator, run[0].computed)
            writer.line(general(value, f"(({key}, {run[0].node.optional}), *{steps}[1:])"))
    elif helper != "follow_partly" and _is_plain(generator, run, is_test := helper != "follow"):
        writer.line(f"try: {_subscripts(writer, result, start.quick, run, cost, is_test)}")
        writer.line(f"except MISSED: {general(start.safe, steps)}")
    else:
        writer.line(general(start.safe, steps))
    return result


def _subscripts(writer: Writer, result: str, start: str, run: Sequence[_Step], cost: int, is_test: bool) -> str:
    required = [writer.constant(step.key) for step in takewhile(lambda step: not step.node.optional, run)]
    cost += len(required)
    if optional := tuple(step.key for step in run[len(required) :]):
        holder = start + "".join(f"[{key}]" for key in required)
        return f"{result}, cost = optional_fields({holder}, {writer.constant(optional)}, cost + {cost})"
    holder = start + "".join(f"[{key}]" for key in required[:-1])
    value = f"has_key({holder}, {required[-1]})" if is_test else f"{holder}[{required[-1]}]"
    return f"{result} = {value}; cost += {cost}"


def _is_plain(generator: Generator, run: Sequence[_Step], is_test: bool) -> bool:
    """Whether Python's subscripts do the same, or else raise. They cannot test a LazyMap."""
    holder = run[-1].node.operand
    may_be_lazy = type(holder) is Call or type(generator.checked.types[holder]) is ObjectType
    if is_test and (may_be_lazy or any(step.node.optional for step in run)):
        return False
    return all(type(step.key) is str for step in run)


def _key(generator: Generator, node: Node) -> str:
    key = _bare(generator, node)
    root = _split(generator, node)[0]
    name = generator.checked.names.get(root)
    is_raw = name and name not in generator.scope and generator.checked.types[root] is DYN
    return f"raw_key({key})" if is_raw else key


def _bare(generator: Generator, node: Node) -> str:
    if generator.writer.is_deep:
        return generator.apart(lambda: _bare(generator, node))
    if is_path(node) and node not in generator.checked.constants:
        return write(generator, node, is_bare=True)
    value = generator.value(node)
    return f"resolved({value})" if generator.may_be_optional(node) else value


def _conditional(generator: Generator, node: Node) -> str:
    writer, result = generator.writer, generator.writer.local()
    condition, when_true, when_false = node.children()
    choice = generator.value(condition)
    for head, branch in ((f"if {choice} is True:", when_true), (f"elif {choice} is False:", when_false)):
        with writer.block(head):
            writer.line(f"{result} = {_bare(generator, branch)}")
    writer.line(f"else: {result} = not_boolean({choice})")
    return result


def _optional_macro(generator: Generator, node: Macro) -> str:
    """The server expands this to a `?:`, with a fold over nothing to bind the variable."""
    writer, result = generator.writer, generator.writer.local()
    start = writer.assign("cost")
    target = generator.value(node.target)
    writer.line("cost += 1")
    writer.line(f"if {target} is NONE: {result} = NONE; cost += 1")
    with writer.block(f"elif type({target}) is Optional:"):
        if generator.checked.environment.release < OPTIONAL_MACROS_MENDED:
            writer.line(f"cost += cost - {start}; {start} = cost")
        accumulator = writer.assign(f"Accumulator({target}.value, cost - {start})")
        variable = writer.assign(f"{accumulator}.value")
        body = generator.bound(node, [variable], lambda: generator.value(node.body), accumulator)
        if node.name == "optMap":
            writer.line("cost += 1")
            body = f"{body} if isinstance({body}, EvalError) else Optional({body})"
        writer.line(f"{result} = resolved({body})")
    writer.line(f"else: {result} = not_optional({target})")
    return result
