"""The faults of an expression that does not list its own: each failing term and item, with what it found there."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress

from vapc.admission.policies import PolicyExpression
from vapc.cel.display import abbreviated
from vapc.cel.environment import Activation
from vapc.cel.errors import AbortError, EvalError
from vapc.cel.explanation import Bindings, Explainer
from vapc.cel.syntax import Call, Has, Macro, Node, Select, room_to_recurse, terms
from vapc.cel.values import Optional, Value

# A baseline is about creations, and its entries name the kind.
_OF_THE_REQUEST = re.compile(r"\(*oldObject != null|object\.kind [!=]= \S+$")
_Place = tuple[str, ...]
_Found = Iterator[tuple[_Place, list[Value]]]


def culprits(root: PolicyExpression, variables: Mapping[str, PolicyExpression], activation: Activation) -> list[str]:
    """Values are given as a digest, since any may be a password. Empty if no part is more to blame than the whole."""
    places: dict[_Place, list[Value]] = {}
    with suppress(AbortError), room_to_recurse():
        for place, values in _Blame(root, variables, activation).of(root.program.checked.root, {}, ()):
            places.setdefault(place, []).extend(values)
    holders = {place[:length] for place in places for length in range(len(place))}
    return [
        " ".join([*place, digest(sorted(set(map(digest, values))))] if values else place)
        for place, values in places.items()
        if values or (place and place not in holders)
    ]


def digest(value: object) -> str:
    return f"#{zlib.crc32(json.dumps(value, sort_keys=True, default=abbreviated).encode()):08x}"


class _Blame(Explainer):
    def __init__(
        self, expression: PolicyExpression, variables: Mapping[str, PolicyExpression], activation: Activation
    ) -> None:
        super().__init__(expression.program.checked, activation)
        self._variables = variables

    def of(self, node: Node, bindings: Bindings, place: _Place) -> _Found:
        """A term or an item that settles the result by itself is a place of its own."""
        if node in self.checked.constants or _OF_THE_REQUEST.match(self.text(node)):
            return
        value = self.value(node, bindings)
        match node:
            case Call(function="_?_:_"):
                yield from self.of(node.arguments[1 if self.value(node.arguments[0], bindings) else 2], bindings, place)
            case Call(function="_&&_" | "_||_") if type(value) is bool:
                is_settled = value is (node.function == "_||_")
                for term in self._deciding_terms(node, value, bindings):
                    inner = (*place, f"({self.text(term)})") if is_settled else place
                    yield from [(inner, []), *self.of(term, bindings, inner)]
            case Macro(name="all" | "exists") if type(value) is bool:
                is_settled = value is (node.name == "exists") and node.target not in self.checked.constants
                for _, scope in self.items(node, self.value(node.target, bindings), bindings):
                    if self.value(node.body, scope) is value:
                        inner = (*place, _label(scope[node.variables[0].name])) if is_settled else place
                        yield from [(inner, []), *self.of(node.body, scope, inner)]
            case Has(select=field) | Call(function="hasValue", target=Node() as field) if value is True:
                found = self.value(field, bindings)
                yield place, [] if self._is_guard(field) else [found.value if type(found) is Optional else found]
            case Select() if type(value) is bool and self.text(node).removeprefix("variables.") in self._variables:
                variable = self._variables[node.field]
                root = variable.program.checked.root
                yield from _Blame(variable, self._variables, self.activation).of(root, {}, place)
            case Call() | Macro() if type(value) is not list:
                yield from (found for part in self.parts(node) for found in self.of(part, bindings, place))
            case _ if type(node) is not Has:
                yield from _found(value, place)

    def _deciding_terms(self, node: Call, value: bool, bindings: Bindings) -> Iterator[Node]:
        """In `has(a) && a.b`, the fault is always that of `a.b`: it stays the same if `a` gains another field."""
        parts = terms(node, node.function)
        texts = [self._source_of(term) for term in parts]
        guards = [
            term
            for index, term in enumerate(parts)
            if type(term) is Has
            and node.function == "_&&_"
            and self._source_of(term.select) in " ".join(texts[index + 1 :])
        ]
        for term in parts:
            result = self.value(term, bindings)
            is_deciding = result is value or (guards and isinstance(result, EvalError))
            if is_deciding and term not in guards and not _OF_THE_REQUEST.match(self.text(term)):
                yield term

    def _source_of(self, node: Node) -> str:
        return self.checked.source[node.span.start : node.span.end]

    def _is_guard(self, node: Node) -> bool:
        """Whether the field is tested only so that something in it can be read."""
        field = re.escape(self._source_of(node))
        written = self.checked.source.partition("oldObject != null")[0]
        return bool(re.search(rf"{field}\s*(?!\.hasValue)[.\[]|\bin {field}", written))


def _found(value: Value, place: _Place) -> _Found:
    """A map is left out: that it lacks a key is the same fault whatever else it has."""
    value = value.value if type(value) is Optional else value
    if type(value) is list:
        yield from (((*place, _label(item)), []) for item in value)
    elif isinstance(value, str | int | float | bytes):
        yield place, [value]


def _label(item: Value) -> str:
    name = item.get("name") if type(item) is dict else None
    return f"[{name if type(name) is str else digest(item)}]"
