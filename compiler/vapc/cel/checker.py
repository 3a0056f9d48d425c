"""Everything that the server does to an expression before it accepts a policy, in the server's order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from vapc.cel.engine import Environment
from vapc.cel.errors import CompileError, Problem
from vapc.cel.folding import Folding
from vapc.cel.inference import Inference
from vapc.cel.library import Implementation, Overload
from vapc.cel.parser import parse
from vapc.cel.syntax import Call, ListLiteral, MapLiteral, Node, room_to_recurse
from vapc.cel.types import OptionalOf, Type
from vapc.cel.values import Value


class Checked:
    """An expression and what is known of its nodes."""

    def __init__(self, source: str, environment: Environment) -> None:
        self.source = source
        self.environment = environment
        self.root = parse(source, environment.release)
        inference = Inference(source, environment)
        inference.infer(self.root, {})
        resolve = inference.unifier.resolve
        # The `sets` of `sets.contains(a, b)`, and the parts of a dotted name, have no type.
        self.types: Mapping[Node, Type] = {node: resolve(each, finally_=True) for node, each in inference.types.items()}
        self.result_type = self.types[self.root]
        # The nodes that name a variable or a constant: identifiers, and selections such as `net.IP`.
        self.names: Mapping[Node, str] = inference.names
        # The overloads that fit each call. Where there are several, the values choose at run time.
        self.overloads: Mapping[Node, Sequence[Overload]] = inference.overloads
        # What the server works out once: the values of constant nodes, and calls specialised to constant arguments.
        self.constants: dict[Node, Value] = {}
        self.prepared: dict[Node, Implementation] = {}
        self.problems = inference.problems

    def operands(self, call: Call) -> Sequence[Node]:
        """The arguments, after the target if that is a value and not a part of the function's name."""
        return call.children() if call.target in self.types else call.arguments


def check(source: str, environment: Environment) -> Checked:
    """Raises CompileError with every problem that the server would report."""
    with room_to_recurse():
        checked = Checked(source, environment)
        if problems := checked.problems or list(_literal_problems(checked, checked.root, may_mix=False)):
            raise CompileError.at(source, problems)
        Folding(checked).fold(checked.root)
    return checked


def _literal_problems(checked: Checked, node: Node, may_mix: bool) -> Iterator[Problem]:
    if type(node) is Call:
        may_mix = may_mix or node.function == "format"
        validators = [overload.validate for overload in checked.overloads.get(node, ()) if overload.validate]
        if validators:
            yield from validators[0](node, checked.types)
    elif isinstance(node, ListLiteral | MapLiteral) and not may_mix:
        yield from _mixed_types(node, checked.types)
    for child in node.children():
        yield from _literal_problems(checked, child, may_mix)


def _mixed_types(node: ListLiteral | MapLiteral, types: Mapping[Node, Type]) -> Iterator[Problem]:
    keys = [(entry.key, types[entry.key]) for entry in node.entries if entry.key]
    values = []
    for entry in node.entries:
        found = types[entry.value]
        if entry.optional and not isinstance(found, OptionalOf):
            # The server's compiler panics here, and the request gets no reply.
            yield entry.value.problem(f"expected type '{OptionalOf(found)}' but found '{found}'")
            return
        values.append((entry.value, found.parameters[0] if entry.optional else found))
    for column in (keys, values):
        for item, found in column:
            if found != column[0][1]:
                hint = "give all items one type, with a conversion such as string(...) or with dyn(...)"
                yield item.problem(f"expected type '{column[0][1]}' but found '{found}'", hint)
                break
