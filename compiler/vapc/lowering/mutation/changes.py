"""What a Mutation's rule means for one target, as data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vapc.lowering.fields.paths import Field
from vapc.lowering.rules import Check, Reference
from vapc.spec.mutation import Action

Path = tuple[str | None, ...]


@dataclass(frozen=True, kw_only=True)
class Change(Check):
    """What becomes one mutation of a policy."""

    field: Field
    action: Action
    operand: Any = None
    """A value, an item, a Reference, or for replacePrefix the replacements, longest key first."""
    stored: Any = None
    """A value or an item as the server would hold it."""

    @property
    def subjects(self) -> Sequence[Field]:
        return [self.field]

    @property
    def loops(self) -> Sequence[Field]:
        return self.field.loops

    @property
    def reference(self) -> Reference | None:
        return self.operand if isinstance(self.operand, Reference) else None


def overlap(one: Path, other: Path) -> bool:
    """Whether one path may be the other, or lead into it. A glob is taken to fit any key."""
    return all(a == b or a is None or b is None or "*" in a + b for a, b in zip(one, other, strict=False))
