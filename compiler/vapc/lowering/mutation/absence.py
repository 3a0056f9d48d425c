"""A mutation sees an object before it is validated, so fields that a Policy can count on may be absent."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vapc.kube.constant_defaults import constant_defaults
from vapc.lowering.fields.paths import Field, Step
from vapc.lowering.fields.shapes import Shape
from vapc.lowering.mutation.changes import Change
from vapc.lowering.rules import Check, Comparison, Condition, Group, Reference


def as_mutation_sees(change: Check) -> Change:
    """A mutation runs before validation and the strategy. So even a name may be absent, as with generateName."""
    assert isinstance(change, Change)
    waivers = [
        replace(each, conditions=_unsure(each.conditions), container_conditions=_unsure(each.container_conditions))
        for each in change.waivers
    ]
    return replace(
        change,
        field=_unsure_field(change.field),
        operand=_unsure_operand(change.operand),
        when=_unsure(change.when),
        unless=_unsure(change.unless),
        waivers=waivers,
    )


def _unsure(conditions: Sequence[Condition]) -> list[Condition]:
    def changed(each: Condition) -> Condition:
        if isinstance(each, Comparison):
            given = {name: _unsure_operand(operand) for name, operand in each.operands.items()}
            return replace(each, field=_unsure_field(each.field), operands=given)
        return replace(each, parts=_unsure(each.parts)) if isinstance(each, Group) else each

    return [*map(changed, conditions)]


def _unsure_operand(operand: Any) -> Any:
    return operand._replace(field=_unsure_field(operand.field)) if isinstance(operand, Reference) else operand


def _unsure_field(field: Field) -> Field:
    steps = zip(field.prefixes, field.steps, strict=True)
    return replace(field, steps=tuple(_unsure_step(prefix.parent.shape, step) for prefix, step in steps))


def _unsure_step(holder: Shape, step: Step) -> Step:
    """Decoding gives a value to a plain Go field and to one with a default. An invalid object fails anyway."""
    schema = holder.schema
    has_default = step.name in constant_defaults(schema.type_name, schema.unversioned_name)
    if step.shape.optional or has_default or step.shape.schema.raw.get("empty") not in ("kept", "dropped"):
        return step
    shape = copy.copy(step.shape)
    shape.optional = True
    return step._replace(shape=shape)
