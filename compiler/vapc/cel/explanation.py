"""Why an expression is false or fails: the part that decided, and the values that it looked at."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, cast

from vapc.cel.checked import Checked
from vapc.cel.display import abbreviated
from vapc.cel.environment import Activation
from vapc.cel.errors import AbortError, EvalError
from vapc.cel.libraries.authorizer import Question
from vapc.cel.native.generator import generate
from vapc.cel.native.writer import Generated
from vapc.cel.syntax import Call, Has, Identifier, Index, Macro, Node, Select, room_to_recurse, terms
from vapc.cel.values import NONE, KeyedMap, LazyMap, Optional, Value

_MAX_OBSERVATIONS = 12
_MAX_ITEMS_SHOWN = 3
_MAX_TEXT = 100

Bindings = Mapping[str, Value]


class Observation(NamedTuple):
    """A part of an expression, and its value written as CEL."""

    expression: str
    value: str


def explain(checked: Checked, activation: Activation) -> list[Observation]:
    explainer = Explainer(checked, activation)
    try:
        with room_to_recurse():
            found = list(islice(explainer.reasons(checked.root, {}), _MAX_OBSERVATIONS))
    except AbortError:
        return []  # No part is to blame for the cost of the whole.
    return found


@lru_cache(maxsize=16_384)  # One rule fails in many cases.
def _function(checked: Checked, node: Node) -> Generated:
    return generate(checked, node).load()


class Explainer:
    def __init__(self, checked: Checked, activation: Activation) -> None:
        self.checked, self.activation = checked, activation
        self.shown: dict[str, str] = {}

    def value(self, node: Node, bindings: Bindings) -> Value:
        value, _ = _function(self.checked, node)(ChainMap(dict(bindings), cast(dict[str, Value], self.activation)))
        return value

    def reasons(self, node: Node, bindings: Bindings) -> Iterator[Observation]:
        if node in self.checked.constants:
            return
        value = self.value(node, bindings)
        match node:
            case Call(function="_&&_" | "_||_"):
                yield from self.deciding_terms(node, value, bindings)
            case Call(function="!_"):
                yield from self.reasons(node.arguments[0], bindings)
            case Call(function="_?_:_"):
                condition, when_true, when_false = node.arguments
                yield from self.reasons(condition, bindings)
                if type(choice := self.value(condition, bindings)) is bool:
                    yield from self.reasons(when_true if choice else when_false, bindings)
            case Macro(name="all" | "exists"):
                yield from self.deciding_items(node, value, bindings)
            case _ if isinstance(value, EvalError):
                yield from self.failure(node, value, bindings)
            case _:
                yield from self.operands(node, value, bindings)

    def deciding_terms(self, node: Call, value: Value, bindings: Bindings) -> Iterator[Observation]:
        """The first term that settles the result, or all of them if none does."""
        parts = terms(node, node.function)
        if value is not (node.function == "_&&_"):
            parts = [next(term for term in parts if _agrees(self.value(term, bindings), value))]
        for term in parts:
            yield from self.reasons(term, bindings)

    def deciding_items(self, node: Macro, value: Value, bindings: Bindings) -> Iterator[Observation]:
        target = self.value(node.target, bindings)
        if not isinstance(target, list | dict | KeyedMap) or not target:
            yield from self.reasons(node.target, bindings)
            return
        items = self.items(node, target, bindings)
        if value is (node.name == "all"):
            chosen = list(islice(items, _MAX_ITEMS_SHOWN))
        else:
            chosen = [next(item for item in items if _agrees(self.value(node.body, item[1]), value))]
        for place, inner in chosen:
            shown = ", ".join(abbreviated(inner[variable.name], 80) for variable in node.variables)
            names = ", ".join(variable.name for variable in node.variables)
            yield Observation(f"{names} ({place} of {self.text(node.target)})", shown)
            self.shown = {variable.name: abbreviated(inner[variable.name]) for variable in node.variables}
            yield from self.reasons(node.body, inner)

    def items(self, node: Macro, target: Value, bindings: Bindings) -> Iterator[tuple[str, Bindings]]:
        names = [variable.name for variable in node.variables]
        is_list = type(target) is list
        for key in range(len(target)) if is_list else target:
            values = (target[key],) if is_list and len(names) == 1 else (key, target[key])
            yield f"item {key}" if is_list else "a key", {**bindings, **dict(zip(names, values, strict=False))}

    def failure(self, node: Node, error: EvalError, bindings: Bindings) -> Iterator[Observation]:
        """The innermost part that fails, and what it was given."""
        parts = self.parts(node)
        for part in parts:
            if isinstance(self.value(part, bindings), EvalError):
                yield from self.reasons(part, bindings)
                return
        yield from self.observe(node, error)
        for part in parts:
            yield from self.observe(part, self.value(part, bindings))

    def operands(self, node: Node, value: Value, bindings: Bindings) -> Iterator[Observation]:
        """A test speaks through its operands. Anything else shows its own value."""
        if type(node) is Call and type(value) is bool and node.function != "orValue":
            found = [each for part in self.parts(node) for each in self.operand(part, bindings)]
            if found or any(self.text(part) in self.shown for part in self.parts(node)):
                yield from found
                return
        yield from self.observe(node, value)

    def operand(self, node: Node, bindings: Bindings) -> Iterator[Observation]:
        value = self.value(node, bindings)
        is_compound = type(node) is Macro or (type(node) is Call and node.function != "orValue")
        if type(value) is bool and is_compound:
            yield from self.reasons(node, bindings)
        elif type(node) is Call and node.function in ("orValue", "size"):
            # The optional says whether the default was used, and the list what was counted.
            inner = self.checked.operands(node)[0]
            if node.function == "size" or self.value(inner, bindings) is not NONE:
                yield from self.observe(node, value)
            if node.function == "size" or self.value(inner, bindings) is NONE:
                yield from self.observe(inner, self.value(inner, bindings))
        else:
            yield from self.observe(node, value)

    def parts(self, node: Node) -> list[Node]:
        if node in self.checked.names:
            return []
        if type(node) is Has:
            node = node.select
        if type(node) is Macro:
            return [node.target]
        children = self.checked.operands(node) if type(node) is Call else node.children()
        return [child for child in children if child not in self.checked.constants]

    def observe(self, node: Node, value: Value) -> Iterator[Observation]:
        if node in self.checked.constants or isinstance(value, LazyMap | Question):
            return
        if isinstance(value, EvalError):
            shown = f"error: {value}"
        elif type(value) is Optional and isinstance(node, Select | Index | Identifier):
            shown = "absent" if value is NONE else abbreviated(value.value)
        else:
            shown = abbreviated(value)
        if self.shown.get(text := self.text(node)) != shown:
            self.shown[text] = shown
            yield Observation(text, shown)

    def text(self, node: Node) -> str:
        text = " ".join(line.strip() for line in self.checked.source[node.span.start : node.span.end].splitlines())
        return text if len(text) <= _MAX_TEXT else f"{text[: _MAX_TEXT // 2]} ... {text[-_MAX_TEXT // 2 :]}"


def _agrees(part: Value, whole: Value) -> bool:
    """Whether a term of this value gives `&&`, `||`, `all` or `exists` that result."""
    return part is whole if type(whole) is bool else type(part) is not bool
