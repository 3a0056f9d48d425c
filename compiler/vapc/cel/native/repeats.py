"""Finds the calls whose result and cost follow from one input, such as `quantity(limit).compareTo(quantity('4'))`.

The same few images and amounts come up in object after object, so such a call remembers what it gave for each text.
"""

from __future__ import annotations

from typing import NamedTuple

from vapc.cel.checked import Checked
from vapc.cel.syntax import Call, Node

LONGEST_REMEMBERED = 256
# These do not evaluate all their operands.
_LAZY = ("_&&_", "_||_", "_?_:_", "or", "orValue", "hasValue")
_QUICKER_THAN_RECALL = ("size", "startsWith", "endsWith", "string", "dyn")


class _Inputs(NamedTuple):
    """The operands of a tree of calls that are neither calls nor constants, as far as the first two."""

    nodes: tuple[Node, ...]
    is_slow: bool


class Repeats:
    def __init__(self, checked: Checked) -> None:
        self._checked = checked
        self._known: dict[Node, _Inputs] = {}

    def sole_input(self, node: Call) -> Node | None:
        """The input, if it is the first thing that the call evaluates and there is time to be saved."""
        inputs, is_slow = self._inputs(node)
        return inputs[0] if is_slow and len(inputs) == 1 and inputs[0] is not node else None

    def _inputs(self, node: Node) -> _Inputs:
        if node in self._checked.constants:
            return _Inputs((), is_slow=False)
        if type(node) is not Call or node.function in _LAZY:
            return _Inputs((node,), is_slow=False)
        if node not in self._known:
            operands = [each for each in self._checked.operands(node) if each not in self._checked.constants]
            first, *later = [self._inputs(each) for each in operands] or [_Inputs((), is_slow=False)]
            is_function = node.function[0].isalpha() and node.function not in _QUICKER_THAN_RECALL
            nodes = (node, node) if any(each.nodes for each in later) else first.nodes
            self._known[node] = _Inputs(nodes, is_function or first.is_slow)
        return self._known[node]
