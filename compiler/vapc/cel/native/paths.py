"""Writes what the server calls attributes: a name or another value with its selections and indexes, and `?:`.

A path costs 1, and 1 for each step taken. As a branch of `?:` or as an index it is *bare*: only its steps cost,
and `has()` of an optional gives that optional, not a bool.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from vapc.cel.native.emitter import Emitter
from vapc.cel.native.writer import Writer
from vapc.cel.syntax import Call, Has, Identifier, Index, Macro, Node, Select
from vapc.cel.types import DYN, ObjectType
from vapc.releases.cel import Cel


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


def write(emitter: Emitter, node: Node, is_bare: bool = False) -> str:
    writer, is_test = emitter.writer, type(node) is Has
    root, steps = _split(emitter, node.select if isinstance(node, Has) else node)
    cost = 0 if is_bare else int(not _is_choice(root)) - is_test
    start = _root(emitter, root)
    if not steps:
        if cost:
            writer.line(f"cost += {cost}")
        if emitter.checked.names.get(root) in emitter.scope and emitter.may_be_optional(root):
            return writer.assign(f"resolved({start.safe})")
        return start.safe if start.safe == start.quick else writer.assign(start.safe)
    *earlier, last = _runs(steps)
    for run in earlier:
        helper = "follow_partly" if emitter.may_be_optional(run[-1].node) else "follow"
        value = _follow(emitter, start, run, cost, helper)
        start, cost = _Start(value, value), 0
    return _follow(emitter, start, last, cost, ("bare_has" if is_bare else "has") if is_test else "follow")


def write_opened(emitter: Emitter, node: Call) -> str | None:
    """`hasValue()` or `orValue(constant)` at the end of optional fields, with no optional in between. Else None."""
    target, *alternative = node.children()
    root, steps = _split(emitter, target)
    is_simple = all(each in emitter.checked.constants for each in alternative) and _is_plain(emitter, steps, False)
    if not (is_simple and any(step.node.optional for step in steps)):
        return None
    writer, start, cost = emitter.writer, _root(emitter, root), int(not _is_choice(root))
    result, arguments = writer.local(), f"{start.safe}, {_constant_steps(writer, steps)}, cost + {cost}"
    if alternative:
        default = emitter.value(alternative[0])
        _write_optional_steps(writer, result, start.quick, steps, cost, default, result)
        writer.line(f"except MISSED: {result}, cost = or_value({arguments}, {default})")
    else:
        _write_optional_steps(writer, result, start.quick, steps, cost + 1, "False", "True")
        writer.line(f"except MISSED: {result}, cost = has_value({arguments})")
    return result


def _split(emitter: Emitter, node: Node) -> tuple[Node, list[_Step]]:
    checked, steps = emitter.checked, []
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


def _root(emitter: Emitter, node: Node) -> _Start:
    name = emitter.checked.names.get(node)
    if node in emitter.checked.constants or not (name or _is_choice(node)):
        value = emitter.value(node)
    elif name is None:
        value = _optional_macro(emitter, node) if isinstance(node, Macro) else _conditional(emitter, node)
    elif name in emitter.scope:
        value, accumulator = emitter.scope[name]
        if accumulator:
            emitter.writer.line(f"cost += {accumulator}.unpaid; {accumulator}.unpaid = 0")
    else:
        key = emitter.writer.constant(name)
        return _Start(f"read(activation, {key})", f"activation[{key}]")
    return _Start(value, value)


def _follow(emitter: Emitter, start: _Start, run: Sequence[_Step], cost: int, helper: str) -> str:
    """`helper` names the function of the runtime that takes these steps from any value."""
    writer, result = emitter.writer, emitter.writer.local()
    steps = _constant_steps(writer, run)
    before = f"cost + {cost}" if cost else "cost"

    def general(value: str, steps: str) -> str:
        return f"{result}, cost = {helper}({value}, {steps}, {before})"

    if run[0].computed:
        value = writer.assign(start.safe)
        writer.line(f"if {value} is NONE or isinstance({value}, EvalError): {result} = {value}; cost = {before}")
        with writer.block("else:"):
            key = _key(emitter, run[0].computed)
            writer.line(general(value, f"(({key}, {run[0].node.optional}), *{steps}[1:])"))
    elif helper != "follow_partly" and _is_plain(emitter, run, is_test := helper != "follow"):
        if any(step.node.optional for step in run):
            _write_optional_steps(writer, result, start.quick, run, cost, "NONE", f"Optional({result})")
        else:
            *keys, last = (writer.constant(step.key) for step in run)
            holder = start.quick + "".join(f"[{key}]" for key in keys)
            value = f"has_key({holder}, {last})" if is_test else f"{holder}[{last}]"
            writer.line(f"try: {result} = {value}; cost += {cost + len(run)}")
        writer.line(f"except MISSED: {general(start.safe, steps)}")
    else:
        writer.line(general(start.safe, steps))
    return result


def _constant_steps(writer: Writer, run: Sequence[_Step]) -> str:
    return writer.constant(tuple((step.key, step.node.optional) for step in run))


def _write_optional_steps(
    writer: Writer, result: str, start: str, run: Sequence[_Step], cost: int, if_absent: str, if_present: str
) -> None:
    """A `try` that raises for anything but maps. `if_present` may read what was found from `result`."""
    required = list(takewhile(lambda step: not step.node.optional, run))
    holder, keyword = start + "".join(f"[{writer.constant(step.key)}]" for step in required), "if"
    with writer.block("try:"):
        for taken, step in enumerate(run[len(required) :], start=len(required)):
            found = f"({result} := {holder}.get({writer.constant(step.key)}, ABSENT))"
            writer.line(f"{keyword} {found} is ABSENT: {result} = {if_absent}; cost += {cost + taken}")
            holder, keyword = result, "elif"
        writer.line(f"else: {result} = {if_present}; cost += {cost + len(run)}")


def _is_plain(emitter: Emitter, run: Sequence[_Step], is_test: bool) -> bool:
    """Whether Python's subscripts do the same, or else raise. They cannot test a LazyMap."""
    if is_test:
        holder = run[-1].node.operand
        may_be_lazy = type(holder) is Call or type(emitter.checked.types[holder]) is ObjectType
        if may_be_lazy or any(step.node.optional for step in run):
            return False
    return all(type(step.key) is str for step in run)


def _key(emitter: Emitter, node: Node) -> str:
    key = _bare(emitter, node)
    root = _split(emitter, node)[0]
    name = emitter.checked.names.get(root)
    is_raw = name and name not in emitter.scope and emitter.checked.types[root] is DYN
    return f"raw_key({key})" if is_raw else key


def _bare(emitter: Emitter, node: Node) -> str:
    if emitter.writer.is_deep:
        return emitter.in_own_function(lambda: _bare(emitter, node))
    if is_path(node) and node not in emitter.checked.constants:
        return write(emitter, node, is_bare=True)
    value = emitter.value(node)
    return f"resolved({value})" if emitter.may_be_optional(node) else value


def _conditional(emitter: Emitter, node: Node) -> str:
    writer, result = emitter.writer, emitter.writer.local()
    condition, when_true, when_false = node.children()
    choice = emitter.value(condition)
    for head, branch in ((f"if {choice} is True:", when_true), (f"elif {choice} is False:", when_false)):
        with writer.block(head):
            writer.line(f"{result} = {_bare(emitter, branch)}")
    writer.line(f"else: {result} = not_boolean({choice})")
    return result


def _optional_macro(emitter: Emitter, node: Macro) -> str:
    """The server expands this to a `?:`, with a fold over nothing to bind the variable."""
    writer, result = emitter.writer, emitter.writer.local()
    start = writer.assign("cost")
    target = emitter.value(node.target)
    writer.line("cost += 1")
    writer.line(f"if {target} is NONE: {result} = NONE; cost += 1")
    with writer.block(f"elif type({target}) is Optional:"):
        if Cel.MENDED_OPTIONAL_MACROS not in emitter.checked.environment.release.profile.cel:
            writer.line(f"cost += cost - {start}; {start} = cost")
        accumulator = writer.assign(f"Accumulator({target}.value, cost - {start})")
        variable = writer.assign(f"{accumulator}.value")
        body = emitter.bound(node, [variable], lambda: emitter.value(node.body), accumulator)
        if node.name == "optMap":
            writer.line("cost += 1")
            body = f"{body} if isinstance({body}, EvalError) else Optional({body})"
        writer.line(f"{result} = resolved({body})")
    writer.line(f"else: {result} = not_optional({target})")
    return result
