"""The four things that become a validation, with their paths resolved for one target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from vapc.lowering.fields.conditions import Condition, depth_shared
from vapc.lowering.fields.expressions import Expression
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.watches import Exceptions, Watch
from vapc.source import FieldPath
from vapc.spec.common import Subjects

# What the server refuses in an ephemeral container.
_NOT_EPHEMERAL = frozenset(
    "lifecycle livenessProbe ports readinessProbe resizePolicy resources restartPolicy restartPolicyRules "  # noqa: SIM905
    "startupProbe".split()
)


@dataclass(frozen=True, kw_only=True)
class Check:
    """`origin` is where the spec says it. `message` replaces the denial that would say what was found."""

    macro: ClassVar[str]
    name: str
    origin: FieldPath
    demand: str
    message: str | None = None
    when: Sequence[Condition] = ()

    @property
    def demand_after_finding(self) -> str:
        return self.demand

    @property
    def subjects(self) -> Sequence[Field]:
        """The fields that it is about, as against those that decide whether it applies."""
        return ()

    @property
    def fields(self) -> list[Field]:
        return [*self.subjects, *(field for condition in self.when for field in condition.fields)]

    @property
    def reads_pod(self) -> bool:
        return any(field.root != "object" for field in self.fields)

    @property
    def loops(self) -> list[Field]:
        """The nested `[*]` of whose items it is made, one at a time."""
        chains = [field.loops for field in self.subjects]
        return max(chains, key=lambda chain: (any(each.root == "containers" for each in chain), len(chain)), default=[])

    @property
    def object_conditions(self) -> list[Condition]:
        return [condition for condition in self.when if not depth_shared(condition, self.loops)]

    @property
    def item_conditions(self) -> list[Condition]:
        return [condition for condition in self.when if depth_shared(condition, self.loops)]

    @property
    def skips_ephemeral_containers(self) -> bool:
        names = [field.names[:1] for field in self.subjects if field.root == "containers"]
        return bool(names) and all(name and name[0] in _NOT_EPHEMERAL for name in names)

    def for_scale(self, replicas: Field) -> Check | None:
        """What is left to check when only `replicas` changes, if anything is."""
        return self if any(field.key == replicas.key for field in self.fields) else None


@dataclass(frozen=True, kw_only=True)
class Creators(Check):
    """Only `by` may create the object."""

    macro = "creators"
    by: Subjects


@dataclass(frozen=True, kw_only=True)
class Requirement(Check):
    """A condition holds, unless it already failed on the same value."""

    macro = "requirement"
    condition: Condition

    @property
    def demand_after_finding(self) -> str:
        """The finding has just named the field, though not with its `[*]`."""
        is_named = not (self.loops or self.condition.alternatives)
        return f"it{self.demand.removeprefix(str(self.subjects[0]))}" if is_named else self.demand

    @property
    def subjects(self) -> Sequence[Field]:
        return self.condition.fields


@dataclass(frozen=True, kw_only=True)
class Guard(Check):
    """No watch finds a change, unless `by` makes it. If it is `optional`, the field may appear and vanish."""

    macro = "guard"
    field: Field
    watches: Sequence[Watch]
    exceptions: Exceptions = Exceptions()  # noqa: RUF009
    by: Subjects | None = None
    optional: bool = False

    @property
    def subjects(self) -> Sequence[Field]:
        return [self.field]

    def for_scale(self, replicas: Field) -> Check | None:
        is_excepted = any(map(self.exceptions.cover, replicas.prefixes))
        if is_excepted or not holds_replicas(self.field, replicas) or all(w.aspect == "items" for w in self.watches):
            return None
        return replace(self, field=replicas, watches=[Watch(replicas, "value")])


@dataclass(frozen=True, kw_only=True)
class CelRule(Check):
    """A user's expression holds. `reads` are the fields whose values it can depend on.

    `risks` are the offsets in its source of the names that can be absent, and that it never tests for.
    """

    macro = "cel_rule"
    expression: Expression
    reads: Sequence[Field]
    risks: frozenset[int]

    @property
    def subjects(self) -> Sequence[Field]:
        return self.reads

    @property
    def reads_pod(self) -> bool:
        return self.expression.mentions("pod", "containers") or super().reads_pod

    def for_scale(self, replicas: Field) -> Check | None:
        touched = any(holds_replicas(field, replicas) for field in self.reads) or super().for_scale(replicas)
        return self if touched else None


def holds_replicas(field: Field, replicas: Field) -> bool:
    return replicas.key[: len(field.key)] == field.key
