"""An expression with all that the checker has found out about it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from vapc.cel.environment import Environment
from vapc.cel.inference import Inference
from vapc.cel.library import Implementation, Overload
from vapc.cel.parser import parse
from vapc.cel.syntax import Call, Index, Node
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
        types, resolve = inference.types, inference.unifier.resolve
        types |= {node: resolve(each, unknown_as_dyn=True) for node, each in types.items() if not each.is_concrete}
        # The `sets` of `sets.contains(a, b)`, and the parts of a dotted name, have no type.
        self.types: dict[Node, Type] = types
        self.result_type = self.types[self.root]
        # The nodes that name a variable or a constant: identifiers, and selections such as `net.IP`.
        self.names: Mapping[Node, str] = inference.names
        # The overloads that fit each call. Where there are several, the values choose at run time.
        self.overloads: Mapping[Node, Sequence[Overload]] = inference.overloads
        # What the server works out once: the values of constant nodes, and calls specialised to constant arguments.
        self.constants: dict[Node, Value] = {}
        self.prepared: dict[Node, Implementation] = {}
        self.problems = inference.problems

    @cached_property
    def uses_optionals(self) -> bool:
        """A node's type does not always tell: that of `object.list[?0]` is dyn."""
        return any(
            type(found) is OptionalOf or (type(node) is Index and node.optional) for node, found in self.types.items()
        )

    def operands(self, call: Call) -> Sequence[Node]:
        """The arguments, after the target if that is a value and not a part of the function's name."""
        return call.children() if call.target in self.types else call.arguments
