"""Which parts of its variables an expression can read, so that a large object need not be inspected whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from vapc.cel.plain import are_json_values
from vapc.cel.syntax import Has, Identifier, Macro, Node, Select, room_to_recurse, walk

# The macros whose result holds no item that their body has not read.
_SEE_ITEMS_THROUGH_BODY = ("all", "exists", "exists_one", "map")

Test = Callable[[Any], bool]


def json_test(root: Node, names: Iterable[str]) -> Test:
    """A test of whether all that the expression can read of its variables is a CEL value as it stands."""
    variables = _Reach()
    variables.fields = {name: _Reach() for name in names}
    # With a dot in a name, a path may not mean what it seems to.
    if any(
        "." in name for name in (*variables.fields, *(each.name for each in walk(root) if type(each) is Identifier))
    ):
        return _is_json
    with room_to_recurse():
        _follow(root, variables.fields).is_whole = True
        return variables.test()


class _Reach:
    """What is read of one value: all of it, or some of its fields, or something of each item."""

    def __init__(self) -> None:
        self.is_whole = False
        self.fields: dict[str, _Reach] = {}
        self.item: _Reach | None = None

    def test(self) -> Test:
        if self.is_whole or (self.item and self.fields):
            return _is_json
        if self.item:
            return _test_of_items(self.item.test())
        return _test_of_fields([(name, below.test()) for name, below in self.fields.items()])


def _follow(node: Node, scope: Mapping[str, _Reach]) -> _Reach:
    """The part of a variable that `node` stands for. For any other value, a reach that leads nowhere."""
    used = node.children()
    match node:
        case Identifier():
            return scope.get(node.name) or _Reach()
        case Select():
            return _follow(node.operand, scope).fields.setdefault(node.field, _Reach())
        case Has():
            _follow(node.select, scope)
            used = ()
        case Macro():
            target = _follow(node.target, scope)
            target.item = target.item or _Reach()
            target.is_whole |= node.name not in _SEE_ITEMS_THROUGH_BODY
            scope, used = {**scope, **{variable.name: target.item for variable in node.variables}}, used[1:]
    for child in used:
        _follow(child, scope).is_whole = True
    return _Reach()


def _is_json(value: Any) -> bool:
    return value is None or type(value) is bool or type(value) is str or are_json_values((value,))


def _test_of_fields(tests: list[tuple[str, Test]]) -> Test:
    def test(value: Any) -> bool:
        if type(value) is not dict:
            return _is_json(value)
        for name, test_below in tests:  # noqa: SIM110 - a loop takes half the time of all()
            if name in value and not test_below(value[name]):
                return False
        return True

    return test


def _test_of_items(test_item: Test) -> Test:
    return lambda value: all(map(test_item, value)) if type(value) is list else _is_json(value)
