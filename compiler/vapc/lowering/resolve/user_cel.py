"""A user's own CEL: its check, and the fields that it reads, by `vapc.presence`."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vapc.cel import syntax
from vapc.cel.checker import check
from vapc.cel.engine import Environment
from vapc.cel.errors import CompileError, Problem
from vapc.cel.types import BOOL, DOUBLE, DYN, INT, STRING, ListOf, Type
from vapc.diagnostics import did_you_mean
from vapc.kube.environments import environment
from vapc.lowering.context import Context
from vapc.lowering.fields.paths import Field, follow
from vapc.lowering.resolve.targets import NotInTemplateError, Target, is_in_template
from vapc.lowering.rules import UserCel
from vapc.presence import ParsedExpression, Read, Scenario, UnknownField, Usage, scenario_of, unknown_fields, usage
from vapc.source import FieldPath
from vapc.spec import Spec, SpecError

_ROOTS = ("object", "oldObject", "pod", "containers", "container", "request.kind")
_VALUE_TYPES = {bool: BOOL, int: INT, float: DOUBLE, str: STRING}
_VALUE = re.compile(r"values\.(\w+)")
_MOST_COMPARED = 16


def read_cel(
    context: Context[Spec],
    source: str,
    at: FieldPath,
    target: Target,
    targets: Sequence[Target],
    operations: Sequence[str],
    *,
    has_container: bool = False,
    is_of_each: bool = False,
) -> UserCel | None:
    """None after a mistake. With `is_of_each` it is asked of each container. Raises NotInTemplateError."""
    has_pod = all(each.pod_paths for each in targets)
    if is_of_each and not has_pod:
        message = "each: container is for kinds that have a pod"
        context.error("never-applies", message, (*at[:-1], "each"), "put this rule in a Policy for AnyPod")
        return None
    roots = {"pod": DYN, "containers": ListOf(DYN), **({"container": DYN} if has_container else {})} if has_pod else {}
    roots |= {f"values.{name}": type_of_value(value) for name, value in context.values.items()}
    try:
        expression = ParsedExpression(at, source, _checked(source, context, roots))
    except CompileError as error:
        for message, offset, length, hint in error.problems:
            named = _VALUE.match(source, offset)
            if "reference to 'container'" in message and has_pod:
                hint = "add each: container to the rule, or write containers.all(container, ...)"
            elif "reference to 'values'" in message and named and named[1] not in context.values:
                hint = did_you_mean(named[1], context.values) or f"add {named[1]} under `values` in vapc.yaml"
                context.error(
                    "unknown-value", f'there is no value "{named[1]}"', at, hint, offset=offset, length=len(named[0])
                )
                continue
            elif "reference to 'values'" in message:
                hint = "write values.name, for one of the project's values; it is a constant, so has() cannot test it"
            context.error("invalid-cel", message, at, hint, offset=offset, length=length)
        return None
    with syntax.room_to_recurse():
        mentions = dict(_mentions(expression.root, {*_ROOTS, "request", *roots}))
    read = set(mentions.values())
    # Each kind and operation costs a walk, so only those that the expression can tell apart get one.
    operations = operations if read & {"oldObject", "request"} else ()
    is_of_kind = bool(read & {"object", "oldObject", "request", "request.kind"})
    scenarios = {
        each: _scenarios(each, operations)[: None if is_of_kind else 1]
        for each in (targets if target is targets[0] else [target])
    }
    unknown = (
        unknown_fields(expression, [*itertools.chain(*scenarios.values())], context.catalog)
        if target is targets[0]
        else []
    )
    _report(context, [each for each in unknown if not each.is_in_another_kind], expression)
    used = usage(expression, scenarios[target])
    if not context.errors:
        _warn_of_other_kinds(context, used, targets)
    loops = [target.container] if is_of_each or "container" in mentions.values() else []
    return UserCel(expression, mentions, used, _fields_read(used.reads, target), loops)


def type_of_value(value: Any) -> Type:
    is_texts = isinstance(value, list) and value and all(isinstance(item, str) for item in value)
    return ListOf(STRING) if is_texts else _VALUE_TYPES.get(type(value), DYN)


def _checked(source: str, context: Context[Spec], roots: Mapping[str, Type]) -> syntax.Node:
    variables = {**environment(context.release, params=False).variables, **roots}
    checked = check(source, Environment(context.release, variables))
    if checked.result_type not in (BOOL, DYN):
        message = f"a rule must be true or false, and this is of type {checked.result_type}"
        raise CompileError(message, [Problem(message, 0, len(source.rstrip()))])
    return checked.root


def _scenarios(target: Target, operations: Sequence[str]) -> list[Scenario]:
    """On DELETE a rule's `object` is the object that is to be deleted, so there it reads what it does in an UPDATE."""
    kinds = {"CONNECT"} if target.connect else {"UPDATE", *operations} - {"CONNECT"}
    scenarios = []
    for resource in (resource for kind in target.kinds for resource in kind.resources):
        for operation in sorted(kinds):
            scenario = scenario_of(
                resource, operation, target.catalogs[0], subresource=target.connect or None, is_wary=True
            )
            if target.is_every_kind:
                scenario = scenario._replace(constants={("request", "operation"): operation}, facts=frozenset())
            if operation == "DELETE":
                whole = scenario_of(resource, "UPDATE", target.catalogs[0])
                scenario = scenario._replace(roots={**scenario.roots, "object": whole.roots["object"]})
            if target.pod_paths:
                containers = target.container.shape.schemas
                scenario = scenario.with_root("pod", *target.pod.shape.schemas).with_root("container", *containers)
                scenario = scenario.with_root("containers", *containers, is_list=True)
            scenarios.append(scenario)
    return scenarios


@syntax.room_to_recurse()
def _report(context: Context[Spec], unknown: Sequence[UnknownField], expression: ParsedExpression) -> None:
    """Only a plain path is an error. Stored specs have others, such as `dyn(x).field` for a later release's field."""
    plain = set(_plain_paths(expression.root, set(_ROOTS))) if unknown else set()
    for each in unknown:
        if each.site.node in plain:
            offset, length = each.site.span
            context.error("unknown-field", each.message, expression.path, each.hint, offset=offset, length=length)
        else:
            context.warn("unknown-field", each.message, expression.path, each.hint)


def _plain_paths(node: syntax.Node, starts: set[str]) -> Iterator[syntax.Node]:
    """Those that start at an object, or at the variable of a loop over such a path."""
    if _start_of(node) in starts:
        yield node
    inner = starts
    if isinstance(node, syntax.Macro):
        is_plain = _start_of(node.target) in starts and not node.name.startswith("opt")
        inner = starts - {each.name for each in node.variables} | ({node.variables[-1].name} if is_plain else set())
    for position, child in enumerate(node.children()):
        yield from _plain_paths(child, inner if position else starts)


def _start_of(node: syntax.Node) -> str | None:
    while isinstance(node, syntax.Select | syntax.Index) or (
        isinstance(node, syntax.Call) and node.function == "orValue"
    ):
        node = node.children()[0]
    return node.name.lstrip(".") if isinstance(node, syntax.Identifier) else None


def _warn_of_other_kinds(context: Context[Spec], used: Usage, targets: Sequence[Target]) -> None:
    in_pods_only = {read.site.node for read in used.reads if read.variable == "pod"}
    for hazard in used.hazards:
        if (
            hazard.cause == "no-such-field"
            and hazard.site.node not in in_pods_only
            and not hazard.site.text.startswith("pod.")
        ):
            or_pod = ", or write pod for the pod or its template" if all(each.pod_paths for each in targets) else ""
            message = f"not every kind and version that the rule is for has {hazard.site.text}"
            hint = f"the rule fails on those: test the field with has(){or_pod}"
            context.warn("not-in-every-kind", message, hazard.site.expression.path, hint)
            return


def _mentions(node: syntax.Node, roots: set[str]) -> Iterator[tuple[syntax.Node, str]]:
    is_short = isinstance(node, syntax.Identifier) or (
        isinstance(node, syntax.Select) and isinstance(node.operand, syntax.Identifier)
    )
    name = (syntax.qualified_name(node) or "").lstrip(".") if is_short else ""
    if name in roots:
        yield node, name
        return
    inner = roots
    if isinstance(node, syntax.Macro):
        inner = {root for root in roots if all(root.partition(".")[0] != each.name for each in node.variables)}
    for position, child in enumerate(node.children()):
        yield from _mentions(child, inner if position else roots)


def _fields_read(reads: Sequence[Read], target: Target) -> list[Field]:
    by_key = {field.key: field for read in reads for field in _holder_of(read, target)}
    while True:
        fields = [
            field for key, field in by_key.items() if not any(key[:length] in by_key for length in range(len(key)))
        ]
        depth = max((len(field.own_steps) for field in fields), default=0)
        if len(fields) <= _MOST_COMPARED or depth <= 1:
            return fields
        by_key = {
            each.key: each for field in fields for each in [field.parent if len(field.own_steps) == depth else field]
        }


def _holder_of(read: Read, target: Target) -> Iterator[Field]:
    path = tuple(itertools.takewhile(lambda name: name is not None and "*" not in name, read.path))
    if read.variable == "pod" and not (target.is_pod or is_in_template(path)):
        raise NotInTemplateError
    if read.variable not in _ROOTS:
        return
    start = (
        target.object
        if read.variable in ("object", "oldObject")
        else target.pod
        if read.variable == "pod"
        else target.container
    )
    # A field that this kind lacks is absent for good.
    with contextlib.suppress(SpecError):
        field = start.parent if read.variable == "containers" else follow(start, *path)
        if not (read.use == "presence" and path == read.path and not field.can_be_absent):
            yield field
