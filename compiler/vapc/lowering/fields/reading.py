"""Reads the kinds, paths and conditions of a spec against the schemas, and reports each mistake where it stands."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

from vapc.kube.catalog import Resource
from vapc.lowering.context import Context
from vapc.lowering.fields.conditions import Comparison
from vapc.lowering.fields.kinds import find_kind
from vapc.lowering.fields.operands import checked_operand
from vapc.lowering.fields.paths import Field, parse_path
from vapc.lowering.fields.pitfalls import contradictions, surprises
from vapc.lowering.fields.targets import Target
from vapc.source import FieldPath
from vapc.spec import Spec, SpecError


@contextlib.contextmanager
def reporting(context: Context[Spec], at: FieldPath) -> Iterator[None]:
    """Record a SpecError as a mistake in the value at `at`, and go on after the block."""
    try:
        yield
    except SpecError as error:
        context.error(error.code, str(error), (*at, *error.path), error.hint, offset=error.offset, length=error.length)


def read_kind(context: Context[Spec], name: str, at: FieldPath) -> list[Resource]:
    """The versions that a kind's name can mean, or none after a mistake."""
    with reporting(context, at):
        versions = find_kind(name, context.catalog)
        if not versions[0].served_by_default:
            message = f"Kubernetes {context.release} serves {versions[0].api_version} only where it is enabled"
            context.warn("not-served", message, at, "a server that does not serve it matches nothing to this policy")
        return versions
    return []


def read_field(context: Context[Spec], target: Target, path: str, at: FieldPath) -> Field | None:
    with reporting(context, at):
        field = target.field(parse_path(path))
        if target.is_pod and field.names == ("spec", "nodeName"):
            message = "this holds for the pod's author; the scheduler sets nodeName through pods/binding, unchecked"
            context.warn("binding", message, at, "to keep pods off nodes, use taints, or rules on nodeSelector")
        return field
    return None


def can_be_watched(context: Context[Spec], field: Field, at: FieldPath) -> bool:
    """Whether a change to the field can be found. If not, that is recorded as a mistake."""
    if untyped := [loop.parent for loop in field.loops if loop.parent.shape.form == "any"]:
        message = f"the schema does not say whether {untyped[0]} is a list or a map, so its items cannot be paired"
        context.error("untyped-items", message, at, f"name {untyped[0]} as a whole")
    return not untyped


def read_comparison(
    context: Context[Spec], field: Field, operators: Mapping[str, Any], at: FieldPath, *, optional: bool
) -> Comparison | None:
    """`at` leads to the mapping that holds the operators."""
    checked = {}
    for operator, operand in operators.items():
        with reporting(context, (*at, operator)):
            checked[operator] = checked_operand(field, operator, operand)
    if len(checked) < len(operators):
        return None
    comparison = Comparison(field, checked, optional)
    for error in contradictions(comparison):
        context.error(error.code, str(error), (*at, *error.path), error.hint)
    for warning in surprises(comparison):
        context.warn(warning.code, str(warning), (*at, *warning.path), warning.hint)
    return comparison


def slug(text: str) -> str:
    """Words from a path, for a rule's name: `container.image` gives `container-image`."""
    return "-".join(re.findall("[A-Za-z0-9]+", text))
