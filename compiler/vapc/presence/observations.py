"""What the walk through an expression notices. The linter turns these into findings, and the compiler into guards."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from vapc.cel.syntax import Index, Node, Select
from vapc.presence.knowledge import Facts, Identity, Known, Place, Steps
from vapc.source import FieldPath

Use = Literal["value", "presence", "items"]


class ParsedExpression(NamedTuple):
    """An expression, and where its policy or spec keeps it."""

    path: FieldPath
    source: str
    root: Node


class Site(NamedTuple):
    expression: ParsedExpression
    node: Node

    @property
    def text(self) -> str:
        return " ".join(self.expression.source[self.node.span.start : self.node.span.end].split())

    @property
    def span(self) -> tuple[int, int]:
        """The offset and length of the field's name or key, or else of the whole node."""
        node = self.node
        if isinstance(node, Select):
            return node.span.end - len(node.field), len(node.field)
        start, end, _ = (node.key if isinstance(node, Index) else node).span
        return start, end - start

    def at(self, node: Node) -> Site:
        return Site(self.expression, node)

    @property
    def holder(self) -> Site:
        """What the field is read from."""
        return self.at(self.node.operand) if isinstance(self.node, Select | Index) else self


class Lookup(NamedTuple):
    """A field was read or tested for on `holder`. `found` is None if the holder's schema rules it out."""

    site: Site
    holder: Place
    field: str
    found: Place | None


class Read(NamedTuple):
    """The result can depend on `path` below `variable`. A step that is None is each item, or a computed key.

    `use` says on how much of it: the whole `value`, only its `presence`, or which `items` (or keys) it has, as for
    the target of `all()`. What the loop then reads of an item is a read of its own.
    """

    site: Site
    variable: str
    path: Steps
    use: Use


class Test(NamedTuple):
    """`has()`, `in`, `hasValue()` or a comparison with null asked whether the field at `site` is there."""

    site: Site
    places: tuple[Place, ...]
    is_foregone: bool
    """It is there in every object."""


@dataclass(frozen=True, eq=False)
class Construction:
    """`Object{...}`, `JSONPatch{...}` or a map was built. `present` is what the guards around it have shown."""

    site: Site
    values: Mapping[Node, Known]
    """What is known of each key and value."""
    present: frozenset[Steps]


class Hazard(NamedTuple):
    """Evaluation fails at `site` unless the fact `unless` holds."""

    site: Site
    cause: Literal["no-such-field", "optional-field", "computed-key", "empty-optional", "null-object", "null-list"]
    unless: Identity = ()
    is_certain: bool = True
    """No condition that depends on the request stands in the way."""


class Comparison(NamedTuple):
    """A field was compared, whole, with the same field of the old object."""

    site: Site
    path: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Application:
    """A function or an operator was applied."""

    site: Site
    function: str
    operands: Sequence[tuple[Node, Known]]


Observation = Lookup | Read | Test | Construction | Hazard | Comparison | Application


def taken_for_granted(observations: Sequence[Observation]) -> Facts:
    """What an expression fails without. It is no guard for these: `has(a.b.c)` fails, not answers, without `a.b`."""
    return frozenset(each.unless for each in observations if isinstance(each, Hazard))


def without_hazards(observations: Sequence[Observation]) -> list[Observation]:
    return [each for each in observations if not isinstance(each, Hazard)]


def uncured(observations: Sequence[Observation], facts: Facts) -> list[Observation]:
    return [each for each in observations if not (isinstance(each, Hazard) and each.unless in facts)]


def doubtful(observations: Sequence[Observation]) -> list[Observation]:
    return [each._replace(is_certain=False) if isinstance(each, Hazard) else each for each in observations]
