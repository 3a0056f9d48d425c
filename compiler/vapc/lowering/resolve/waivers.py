"""Exceptions: each is checked against the rules that it names, and becomes conditions on their targets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import get_args

from vapc.diagnostics import did_you_mean
from vapc.kube.selectors import Selector
from vapc.lowering.context import Context
from vapc.lowering.fields.paths import Field, follow
from vapc.lowering.resolve.targets import Target
from vapc.lowering.rules import Comparison, Condition, Group, Waiver
from vapc.source import Object
from vapc.spec import Spec
from vapc.spec.common import LabelSelector
from vapc.spec.exception import ExceptionSpec
from vapc.spec.pod_security import Control

_WAIVABLE = ("Policy", "PodSecurity", "Mutation")
_SELECTOR_OPERATORS = {"In": "oneOf", "NotIn": "noneOf", "Exists": "required", "DoesNotExist": "forbidden"}
_ADDED_BY_CONTROLLERS = (
    "pod-template-hash",
    "controller-revision-hash",
    "pod-template-generation",
    "job-name",
    "controller-uid",
    "pod-name",
    "pod-index",
    "job-completion-index",
)


def lower(context: Context[ExceptionSpec]) -> list[Object]:
    """It generates no object. The specs that it names have by now reported what it gets wrong about their rules."""
    for index, (spec, _) in enumerate(context.model.spec.named_rules):
        at, kind = ("spec", "rules", index), context.spec_kinds.get(spec)
        if kind is None:
            hint = (
                did_you_mean(spec, context.spec_kinds) or "write spec/rule, and compile that spec along with this one"
            )
            context.error("unknown-rule", f'there is no spec named "{spec}"', at, hint)
        elif kind not in _WAIVABLE:
            message = f"{spec} is of the kind {kind}, and an Exception is only for {', '.join(_WAIVABLE)}"
            context.error("unknown-rule", message, at, "use that spec's own exempt or namespaces")
    return []


def label_conditions(selector: LabelSelector | None, holder: Field) -> list[Condition]:
    """A selector as conditions on the labels of `holder`, which is an object or a pod."""
    requirements = Selector.parse(selector.model_dump(by_alias=True)).requirements if selector else ()
    return [
        Comparison(follow(holder, "metadata", "labels", key), {_SELECTOR_OPERATORS[operator]: list(values) or True})
        for key, operator, values in requirements
    ]


class Waivers:
    """Those for one spec. `rules` says of each of its rules, by name, whether it is about containers."""

    def __init__(self, context: Context[Spec], targets: Sequence[Target], rules: Mapping[str, bool]) -> None:
        self._by_rule: dict[str, list[Context[ExceptionSpec]]] = {name: [] for name in rules}
        self._waiver = cache(_waiver)
        for exception in context.exceptions:
            _check_against(exception, context.name, targets)
            for name in dict.fromkeys(_rules_named(exception, context.name, rules)):
                self._by_rule[name].append(exception)

    def of(self, rule: str, target: Target, *, is_about_containers: bool) -> list[Waiver]:
        waivers = (self._waiver(exception, target) for exception in self._by_rule.get(rule, ()))
        return [each for each in waivers if each and (is_about_containers or not each.container_conditions)]


def _rules_named(exception: Context[ExceptionSpec], spec: str, rules: Mapping[str, bool]) -> Iterator[str]:
    fields = exception.model.spec
    for index, (its_spec, name) in enumerate(fields.named_rules):
        at = ("spec", "rules", index)
        if its_spec != spec:
            continue
        if name != "*" and name not in rules:
            names = [f"{spec}/{each}" for each in rules]
            hint = did_you_mean(f"{spec}/{name}", names) or f"its rules are {', '.join(rules)}"
            if exception.spec_kinds.get(spec) == "PodSecurity" and name in get_args(Control):
                hint = "its level, version or skip leaves that out: remove it, or give this exception environments"
            exception.error("unknown-rule", f'{spec} has no rule named "{name}"', at, hint)
        elif (fields.containers or fields.images) and not (any(rules.values()) if name == "*" else rules[name]):
            message = f"{spec}/{name} is not about containers, and this exception is only for some containers"
            exception.error("never-applies", message, at, "waive it in another Exception, without containers or images")
        else:
            yield from rules if name == "*" else [name]


def _check_against(exception: Context[ExceptionSpec], spec: str, targets: Sequence[Target]) -> None:
    fields = exception.model.spec
    is_namespaced = [target.resources[0].namespaced for target in targets]
    if any(is_namespaced) and not fields.namespaces and (all(is_namespaced) or fields.needs_pod):
        message = f"{spec} is about objects in namespaces, so this exception must say in which it holds"
        exception.error("missing-field", message, ("spec",), 'add namespaces; ["*"] is all of them', key=True)
    elif not fields.namespaces and any(is_namespaced):
        message = f"without namespaces, this covers only those kinds of {spec} that are cluster-scoped"
        at = ("metadata", "name")
        if fields.names or fields.selector:
            exception.note("no-effect", message, at, "for the others, write an Exception with namespaces")
        else:
            exception.warn("no-effect", message, at, "give names or a selector for those, or namespaces for the others")
    if targets and fields.namespaces and not any(is_namespaced):
        message = f"the kinds of {spec} are in no namespace"
        exception.error("never-applies", message, ("spec", "namespaces"), "remove it, and give names or a selector")
    if targets and fields.service_account_names and not any(target.pod_paths for target in targets):
        message = f"the kinds of {spec} have no pod, so they run as no service account"
        exception.error("never-applies", message, ("spec", "serviceAccountNames"), "give names or a selector")
    is_of_every_kind = fields.namespaces and any(target.is_every_kind for target in targets)
    if is_of_every_kind or sum(len(target.pod_paths) for target in targets) > 1:
        _warn_of_lost_pods(exception)


def _warn_of_lost_pods(exception: Context[ExceptionSpec]) -> None:
    fields = exception.model.spec
    for index, name in enumerate(fields.names or ()):
        if not any(each.endswith("*") and f"{name}-".startswith(each.rstrip("*")) for each in fields.names or ()):
            message = (
                f'controllers add a suffix to "{name}", so this admits a workload and not the pods that it leads to'
            )
            exception.warn(
                "generated-names", message, ("spec", "names", index), f'add "{name}-*", or use serviceAccountNames'
            )
    for index, test in enumerate(fields.selector.match_expressions if fields.selector else ()):
        if test.operator in ("DoesNotExist", "NotIn") and test.key.rpartition("/")[2] in _ADDED_BY_CONTROLLERS:
            message = f"controllers add the label {test.key}, so this can admit a workload and not its pods"
            exception.warn(
                "generated-names", message, ("spec", "selector", "matchExpressions", index), "select on another label"
            )


def _runs_as(accounts: list[str], target: Target) -> Condition:
    name, alias = (follow(target.pod, "spec", each) for each in ("serviceAccountName", "serviceAccount"))
    has_default = "default" in accounts
    if not target.pod.shape.custom:
        return Comparison(name, {"oneOf": accounts}, has_default)
    # In a custom kind the server neither drops an empty name nor fills it in from the deprecated alias.
    by_alias = Comparison(alias, {"oneOf": accounts + [""] * has_default}, has_default)
    unnamed = [Comparison(target.pod_holder, {"required": True}), Comparison(name, {"equals": ""}, optional=True)]
    return Group([Comparison(name, {"oneOf": accounts}), Group([*unnamed, by_alias], is_any=False)])


def _waiver(exception: Context[ExceptionSpec], target: Target) -> Waiver | None:
    """None if it can cover nothing of the target."""
    fields = exception.model.spec
    is_elsewhere = bool(fields.namespaces) != target.resources[0].namespaced and not target.is_every_kind
    if is_elsewhere or (fields.needs_pod and not target.pod_paths) or (fields.selector and target.connect):
        return None
    conditions: list[Condition] = []
    if target.resources[0].namespaced:
        where = {"like": fields.namespaces} if fields.namespaces else {"forbidden": True}
        conditions.append(Comparison(target.request.child("namespace"), where))
    if fields.names:
        metadata = (
            [] if target.connect else [follow(target.object, "metadata", name) for name in ("name", "generateName")]
        )
        conditions.append(
            Group([Comparison(name, {"like": fields.names}) for name in metadata or [target.request.child("name")]])
        )
    if fields.service_account_names:
        conditions.append(_runs_as(fields.service_account_names, target))
    conditions += label_conditions(fields.selector, target.pod if target.pod_paths else target.object)
    limits = (("name", fields.containers), ("image", fields.images))
    of_container = [Comparison(target.container.child(name), {"like": globs}) for name, globs in limits if globs]
    return Waiver(exception.name, conditions, of_container)
