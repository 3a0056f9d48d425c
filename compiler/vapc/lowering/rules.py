"""What a spec means for one target, as data: checks, made of conditions on paths that the schemas have."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from vapc.cel.syntax import Node
from vapc.kube.workloads import CONTAINER_LISTS, NOT_IN_EPHEMERAL
from vapc.lowering.fields.paths import Field, Key
from vapc.lowering.operators import OPERATORS, Operator
from vapc.presence import ParsedExpression, Usage
from vapc.source import FieldPath
from vapc.spec.common import Subjects

_CONTAINERS = ("container", None)
_ON_SIZE = frozenset({"minItems", "maxItems", "required"})
# The server drops a message expression's result beyond 5,120 bytes.
_LONGEST_QUOTED = 400


class Reference(NamedTuple):
    """An operand that is another field. `default` stands in for it when it is absent."""

    field: Field
    default: Any = None
    times: int = 1

    def __str__(self) -> str:
        text = f"{self.times} times {self.field}" if self.times > 1 else str(self.field)
        return text if self.default is None else f"{text} ({json.dumps(self.default, ensure_ascii=False)} if unset)"


@dataclass(frozen=True)
class Comparison:
    """A field with operators. With `some`, one item of its last `[*]` must meet them, and not each."""

    field: Field
    operands: Mapping[str, Any]
    """By operator, as the server would store them."""
    optional: bool = False
    some: bool = False
    written: Mapping[str, Any] | None = None
    """The operands as a message quotes them, if that is otherwise."""
    is_part: bool = False
    """Whether it is under an `allOf`, which can fail while this holds."""

    @cached_property
    def operators(self) -> list[tuple[Operator, Any]]:
        return [(OPERATORS[name], operand) for name, operand in self.operands.items()]

    @property
    def leaves(self) -> list[Leaf]:
        return [self]

    @cached_property
    def references(self) -> list[tuple[Operator, Reference]]:
        return [(operator, operand) for operator, operand in self.operators if isinstance(operand, Reference)]

    @cached_property
    def fields(self) -> list[Field]:
        return [self.field, *(reference.field for _, reference in self.references)]

    @cached_property
    def loops(self) -> list[Field]:
        """Those for each of whose items it must hold."""
        return [loop for loop in self.field.loops if not (self.some and loop.steps[-1].owner)]

    @cached_property
    def holds_if_absent(self) -> bool:
        return self.optional or all(operator.holds_if_absent for operator, _ in self.operators)

    @property
    def is_about_size(self) -> bool:
        return self.field.shape.form in ("list", "map") and self.operands.keys() <= _ON_SIZE

    @property
    def hides_value(self) -> bool:
        """A forbidden value of an environment variable is most likely a password."""
        is_secret = self.field.secret and not self.field.key_shape
        return is_secret or ("forbidden" in self.operands and self.field.names[-2:] == ("env", "value"))

    def demand(self) -> str:
        """Such as `spec.replicas must be at most 5`."""
        is_of_each = self.field.loops and not any(operator.is_negative for operator, _ in self.operators)
        phrases = " and must ".join(OPERATORS[name].demand.format(self._quoted(name)) for name in self.operands)
        quantifier = "some " if self.some else "each " if is_of_each else ""
        return f"{quantifier}{self.field} must {phrases.replace(' and must be at most', ' and at most')}"

    def statement(self, paired: Sequence[Field] = ()) -> str:
        """Such as `metadata.labels.env is "prod"`. The loops in `paired` are the rule's own."""
        unpaired = [loop for loop in self.field.loops if all(loop.key != each.key for each in paired)]
        is_any_member = unpaired and not any(loop.own_steps or loop.steps[-1].owner for loop in unpaired)
        quantifier = "some " if self.some or is_any_member else "each " if unpaired else ""
        is_lenient = self.optional and not all(operator.holds_if_absent for operator, _ in self.operators)
        phrases = " and ".join(OPERATORS[name].statement.format(self._quoted(name)) for name in self.operands)
        return f"{quantifier}{self.field} {phrases}{' or is not set' * is_lenient}"

    def _quoted(self, name: str) -> str:
        operand = (self.written or self.operands)[name]
        if isinstance(operand, Reference):
            has_many = {loop.key for loop in operand.field.loops} - {loop.key for loop in self.field.loops}
            return f"one of {operand}" if OPERATORS[name].takes_choices and has_many else str(operand)
        if self.hides_value and self.field.secret and name in ("equals", "oneOf", "noneOf"):
            return "what the policy lists"
        is_quantity = name in ("min", "max") or self.field.shape.form == "quantity"
        choices = operand if OPERATORS[name].takes_choices else [operand]
        text = " or ".join(str(each) if is_quantity else json.dumps(each, ensure_ascii=False) for each in choices)
        return text if len(text) <= _LONGEST_QUOTED else f"{text[:_LONGEST_QUOTED]}..."


@dataclass(frozen=True)
class UserCel:
    """A user's own expression, with what it reads of one target."""

    expression: ParsedExpression
    mentions: Mapping[Node, str]
    """The nodes that name an object, such as `oldObject` or `pod`, or a value of the project."""
    usage: Usage
    fields: Sequence[Field]
    """The fewest that hold all that it can reach."""
    loops: Sequence[Field] = ()
    """That over the containers, if it is asked of each."""

    @property
    def leaves(self) -> list[Leaf]:
        return [self]

    @property
    def compares_objects(self) -> bool:
        return "oldObject" in self.mentions.values()

    def demand(self) -> str:
        return f"this must hold: {self.expression.source[:_LONGEST_QUOTED]}"

    def statement(self, paired: Sequence[Field] = ()) -> str:
        return self.expression.source[:_LONGEST_QUOTED]


@dataclass(frozen=True)
class Group:
    """`anyOf`, or else `allOf`."""

    parts: Sequence[Condition]
    is_any: bool = True

    @property
    def leaves(self) -> list[Leaf]:
        return [leaf for part in self.parts for leaf in part.leaves]

    @property
    def fields(self) -> list[Field]:
        return [field for leaf in self.leaves for field in leaf.fields]

    @property
    def loops(self) -> list[Field]:
        """The longest chain over whose empty list it holds. For `allOf` that is one which all the parts go through."""
        chains = [list(part.loops) for part in self.parts]
        if self.is_any or not chains:
            return max(
                chains, key=lambda chain: (any(each.root == "container" for each in chain), len(chain)), default=[]
            )
        return [loop for loop in chains[0] if all(loop.key in (each.key for each in chain) for chain in chains)]

    def demand(self) -> str:
        return (", or " if self.is_any else " and ").join(part.demand() for part in self.parts)

    def statement(self, paired: Sequence[Field] = ()) -> str:
        return f"({(' or ' if self.is_any else ' and ').join(part.statement(paired) for part in self.parts)})"


Leaf = Comparison | UserCel
Condition = Comparison | UserCel | Group
NEVER = Group(())


@dataclass(frozen=True, eq=False)
class Waiver:
    """What an Exception covers of one target. With `container_conditions` it is only those containers."""

    name: str
    conditions: Sequence[Condition]
    container_conditions: Sequence[Condition] = ()


@dataclass(frozen=True, kw_only=True)
class Check:
    """What becomes one validation. `origin` is where the spec says it."""

    name: str
    title: str
    """Words for its variables."""
    origin: FieldPath
    demand: str
    """What must hold, in words."""
    rule: str = ""
    """The name of the spec's rule, which can lead to several checks."""
    message: str | None = None
    """Replaces the denial that would say what was found."""
    help: str | None = None
    when: Sequence[Condition] = ()
    unless: Sequence[Condition] = ()
    by: Subjects | None = None
    """Who may break it."""
    waivers: Sequence[Waiver] = ()
    enforcement: Sequence[str] = ()
    """If it is not the spec's."""

    @property
    def subjects(self) -> Sequence[Field]:
        """The fields that it is about, as against those that decide whether it applies."""
        raise NotImplementedError

    @property
    def loops(self) -> Sequence[Field]:
        """The `[*]` of whose items it is asked, one at a time. An outer one comes before those inside it."""
        raise NotImplementedError

    @cached_property
    def all_conditions(self) -> list[Condition]:
        waived = (each for waiver in self.waivers for each in (*waiver.conditions, *waiver.container_conditions))
        return [*([self.condition] if isinstance(self, Requirement) else []), *self.when, *self.unless, *waived]

    @cached_property
    def fields(self) -> list[Field]:
        others = (field for condition in self.all_conditions for field in condition.fields)
        return list({field.key: field for field in (*self.subjects, *others)}.values())

    @property
    def container_loop(self) -> Field | None:
        """The first of `loops`, if it goes through containers."""
        first = next(iter(self.loops), None)
        is_in_pod = first and first.names[-2:-1] == ("spec",) and first.names[-1] in CONTAINER_LISTS
        return first if first and (first.root == "container" or is_in_pod) else None

    @property
    def skips_ephemeral_containers(self) -> bool:
        names = [field.names[:1] for field in self.subjects if field.root == "container"]
        return bool(names) and all(name and name[0] in NOT_IN_EPHEMERAL for name in names)

    def depth_of(self, condition: Condition) -> int:
        """How many of its loops a condition is inside. At 0 it is about the object."""
        entered = {loop.key for field in condition.fields for loop in field.loops}
        entered |= {loop.key for leaf in condition.leaves for loop in leaf.loops}
        return sum(loop.key in entered for loop in self.loops)


@dataclass(frozen=True, kw_only=True)
class Requirement(Check):
    """A condition holds, unless the old object had the same faults."""

    condition: Condition
    on_update: Literal["new faults", "always", "never"] = "new faults"
    """Which faults refuse an UPDATE."""
    reason: Literal["Invalid", "Forbidden"] = "Invalid"

    @property
    def subjects(self) -> Sequence[Field]:
        return self.condition.fields

    @cached_property
    def loops(self) -> Sequence[Field]:
        """Alternatives may go through several lists. It must enter the containers, and each that a condition shares."""
        shared = {loop.key for each in (*self.when, *self.unless) for leaf in each.leaves for loop in leaf.loops}
        entered = {loop.key: loop for leaf in self.condition.leaves for loop in leaf.loops}
        needed = [loop for key, loop in entered.items() if key in shared or key == _CONTAINERS]
        if {loop.key for loop in needed} <= {loop.key for loop in self.condition.loops}:
            return self.condition.loops
        return sorted(needed, key=lambda loop: loop.root != "container")


class Watch(NamedTuple):
    """One comparison of the two objects, made in each item that is in both if the field has a `[*]`."""

    field: Field
    aspect: Literal["value", "presence", "fields", "items", "length", "contents"]
    """`contents` is the value of a list for as long as its `length` stays."""
    skipped: Sequence[str] = ()
    """For `fields` and a map's `items`: those that other watches or other rules look after."""
    unordered: Sequence[str] = ()
    """For `fields`: lists in which only the order may differ."""
    editable: bool = False
    """For `items`: whether an item that differs may still be the same item."""
    holding: Field | None = None
    """For `items`: count only the items that have this field."""


@dataclass(frozen=True, kw_only=True)
class Guard(Check):
    """No watch finds a change. If it is `optional`, the field may appear and vanish."""

    field: Field
    watches: Sequence[Watch]
    left_to_others: Sequence[Key] = ()
    """The fields under its own that other checks decide."""
    optional: bool = False

    @property
    def subjects(self) -> Sequence[Field]:
        return [self.field]

    @property
    def loops(self) -> Sequence[Field]:
        return self.field.loops
