"""What a user's CEL reads, as fields of the kinds that it is for."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from vapc.lowering.fields.expressions import Expression, Read
from vapc.lowering.fields.paths import Field, Segment, resolve
from vapc.lowering.fields.shapes import Shape
from vapc.lowering.fields.targets import NotInTemplateError, Target, is_in_template
from vapc.spec import SpecError


def check_read(read: Read, expression: Expression, targets: Sequence[Target]) -> SpecError | None:
    """Raises SpecError for a field that none of the kinds has. Returns one if some lack a field that is counted on."""
    starts = [start for target in targets for start in _starts(read, target)]
    errors = []
    for start in starts:
        try:
            _resolve(read, start)
        except SpecError as error:
            errors.append(error)
    # A computed key has no place in the source, and says nothing about the fields after it.
    names = {segment.offset: segment.name for segment in read.segments if segment.name is not None}
    named = [(error, name) for error in errors if (name := names.get(error.offset or 0))]
    named.sort(key=lambda each: -(each[0].offset or 0))
    if named and len(named) == len(starts):
        raise named[0][0]
    for mistake, name in named:
        if not expression.expects_to_lack(name):
            mistake.hint = f"the rule fails on that kind: test the field with has(){_or_pod(targets)}"
            return mistake
    return None


def _or_pod(targets: Sequence[Target]) -> str:
    return ", or write pod for the pod or its template" if all(target.pod_paths for target in targets) else ""


def _starts(read: Read, target: Target) -> list[Field]:
    if read.variable in ("object", "oldObject"):
        return [Field("object", kind.shape) for kind in target.kinds]
    return [] if _is_only_in_pods(read, target) else [_start(read, target)]


def fields_read(expression: Expression, target: Target) -> list[Field]:
    """The fewest fields that hold all that the expression can reach. Raises NotInTemplateError."""
    by_key = {field.key: field for read in expression.reads for field in _holder_of(read, target)}
    return [field for key, field in by_key.items() if not any(key[:length] in by_key for length in range(len(key)))]


def unguarded_reads(expression: Expression, target: Target) -> frozenset[int]:
    """The offsets of the names that an object of the target may lack, and that the expression never tests for."""
    return frozenset(
        segment.offset
        for read in expression.reads
        for segment in _optional_segments(read, _start(read, target))
        if not expression.tests_for(str(segment.name))
    )


def _optional_segments(read: Read, start: Field) -> Iterator[Segment]:
    shape: Shape | None = start.shape
    for segment in read.segments[len(start.steps) :]:
        shape = shape and shape.child(segment.name)
        if shape and shape.optional:
            yield segment


def _holder_of(read: Read, target: Target) -> Iterator[Field]:
    if _is_only_in_pods(read, target):
        raise NotInTemplateError
    whole = read._replace(segments=tuple(itertools.takewhile(lambda each: each.name is not None, read.segments)))
    # A field that this kind lacks is absent for good.
    with contextlib.suppress(SpecError):
        field = _resolve(whole, _start(whole, target))
        is_constant = read.presence_only and whole == read and not field.can_be_absent
        yield from () if is_constant else [field]


def _is_only_in_pods(read: Read, target: Target) -> bool:
    known = tuple(itertools.takewhile(lambda name: name is not None, read.names))
    return read.variable == "pod" and not (target.is_pod or is_in_template(known))


def _start(read: Read, target: Target) -> Field:
    if read.variable == "containers":
        return target.container if read.segments else target.container.parent
    return target.pod if read.variable == "pod" else target.object


def _resolve(read: Read, start: Field) -> Field:
    return resolve(start, read.segments[len(start.steps) :])
