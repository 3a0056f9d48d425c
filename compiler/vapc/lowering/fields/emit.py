"""From the checks on one target to its policies: for writes, for each /scale, and for deletions."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import re2

from vapc.cel.errors import CompileError
from vapc.cel.syntax import room_to_recurse
from vapc.kube.selectors import Selector
from vapc.lowering.builder import PolicyBuilder, resource_rule
from vapc.lowering.context import Context
from vapc.lowering.fields.checks import Check, Guard
from vapc.lowering.fields.conditions import Comparison
from vapc.lowering.fields.layout import lay_out
from vapc.lowering.fields.paths import fits
from vapc.lowering.fields.places import RESERVED_WORDS
from vapc.lowering.fields.targets import Target, resource_name
from vapc.lowering.fields.views import DeleteView, ScaleView, View
from vapc.lowering.templating import TEMPLATES, one_line
from vapc.source import Object
from vapc.spec import Spec
from vapc.spec.common import LabelSelector

_SELECTOR_OPERATORS = {"In": "oneOf", "NotIn": "noneOf", "Exists": "required", "DoesNotExist": "forbidden"}
_BLIND_SCALE = " (/scale cannot see all that this rule depends on: if it does not apply, edit the object itself)"
_LONGEST_INLINED = 32


class Matching(NamedTuple):
    """Which requests, beyond their kind. `blind_scale` is as in a Policy's `match`."""

    operations: Sequence[str]
    selector: LabelSelector | None = None
    blind_scale: str | None = None


def manifests(
    context: Context[Spec], checks: Sequence[tuple[Target, Sequence[Check]]], matching: Matching
) -> list[Object]:
    """Each policy with its binding. Their names depend only on the spec's name and the resource."""
    if context.errors:
        return []
    found = [each for target, its_checks in checks for each in _policies(context, target, its_checks, matching)]
    if not (found or context.errors):
        context.warn("never-applies", "there is no request that this spec could refuse", ("metadata", "name"))
    return found


def _policies(context: Context[Spec], target: Target, checks: Sequence[Check], matching: Matching) -> Iterator[Object]:
    taken = [each for each in target.resources[0].operations if each in matching.operations]
    selector = _as_conditions(matching.selector, target)
    if writes := [operation for operation in taken if operation != "DELETE"]:
        fields = [*(field for check in checks for field in check.fields), *(each.field for each in selector)]
        rules = list(_resource_rules(target, writes, target.subresources_by_kind(fields if "UPDATE" in writes else [])))
        # The server's own test of the selector is enough unless there are two objects, of which one may match.
        told = selector if "UPDATE" in writes else []
        yield from _policy(context, target.suffix, rules, View(target, writes), checks, matching.selector, told)
    if "UPDATE" in taken:
        _warn_of_other_versions(context, target)
        yield from _scale_policies(context, target, checks, matching)
    if "DELETE" in taken:
        rules = list(_resource_rules(target, ["DELETE"], {}))
        kept = [check for check in checks if not isinstance(check, Guard)]
        yield from _policy(context, f"{target.suffix}-delete", rules, DeleteView(target), kept, matching.selector)


def _warn_of_other_versions(context: Context[Spec], target: Target) -> None:
    """The server converts a request to a subresource only to a version that has that subresource too."""
    first, *_ = read = target.kinds[0].resources
    for other in context.catalog.versions(first.group, first.kind) if first.crd else ():
        for name in other.subresources.keys() - {name for resource in read for name in resource.subresources}:
            message = f"{other.api_version} has /{name} and {first.api_version} does not, so no rule holds there"
            hint = f"give {first.version} the subresource too, or write the kind as {other.api_version}/{other.kind}"
            context.warn("unmatched-subresource", message, ("metadata", "name"), hint)


def _as_conditions(selector: LabelSelector | None, target: Target) -> list[Comparison]:
    labels = target.object.child("metadata").child("labels")
    return [
        Comparison(labels.child(key), {_SELECTOR_OPERATORS[operator]: list(values) or True})
        for key, operator, values in Selector.parse(selector.model_dump(by_alias=True) if selector else {}).requirements
    ]


def _resource_rules(target: Target, operations: Sequence[str], subresources: dict[str, list[str]]) -> Iterator[Object]:
    for group, run in itertools.groupby(target.kinds, lambda kind: kind.resources[0].group):
        kinds = list(run)
        resources = [kind.resources[0] for kind in kinds]
        versions = [resource.version for resource in kinds[0].resources]
        yield resource_rule(group, versions, [resource.plural for resource in resources], operations)
        if parts := [f"{each.plural}/{name}" for each in resources for name in subresources.get(each.kind, ())]:
            yield resource_rule(group, versions, parts, ["UPDATE"])


def _scale_policies(
    context: Context[Spec], target: Target, checks: Sequence[Check], matching: Matching
) -> Iterator[Object]:
    for kind in target.kinds:
        scalable = [resource for resource in kind.resources if "scale" in resource.subresources]
        for index, (replicas, resources) in enumerate(target.replica_fields(scalable)):
            first = resources[0]
            view = ScaleView(target, resources, replicas, is_alone=len(resources) == len(scalable))
            kept = [check for each in checks if (check := _on_scale(context, view, each, matching))]
            rule = resource_rule(
                first.group, [each.version for each in resources], [f"{first.plural}/scale"], ["UPDATE"]
            )
            # Only the versions of a CRD can keep their replicas in different fields.
            parts = [resource_name(first) if target.suffix else "", "scale", first.version if index else ""]
            yield from _policy(context, "-".join(filter(None, parts)), [rule], view, kept)


def _on_scale(context: Context[Spec], view: ScaleView, whole: Check, matching: Matching) -> Check | None:
    check = whole.for_scale(view.replicas)
    has_selector = bool(_as_conditions(matching.selector, view.target))
    if any(field.loops and fits(field.key, view.replicas.key) for field in whole.fields):
        message = f"/scale writes {view.replicas}, and is not checked through a [*]"
        context.warn("unmatched-subresource", message, whole.origin, f"add the same rule for {view.replicas}")
    if check is None or not (has_selector or view.is_blind_to(check)):
        return check
    if matching.blind_scale == "skip":
        return None
    if matching.blind_scale is None:
        unseen = "the labels that match.selector tests" if has_selector else "the other fields that this rule reads"
        message = f"/scale shows only replicas and a name, not {unseen}, so there the rule is held to every object"
        hint = "set match.blindScale to enforce to accept that, or to skip to let /scale past the rule"
        context.warn("blind-scale", message, check.origin, hint)
    return replace(check, demand=check.demand + _BLIND_SCALE, message=check.message and check.message + _BLIND_SCALE)


def _policy(
    context: Context[Spec],
    suffix: str,
    rules: Sequence[Object],
    view: View,
    checks: Sequence[Check],
    object_selector: LabelSelector | None = None,
    selector: Sequence[Comparison] = (),
) -> list[Object]:
    everywhere = not view.target.resources[0].namespaced
    policy = PolicyBuilder(context, suffix, rules, in_every_namespace=everywhere, object_selector=object_selector)
    try:
        with room_to_recurse():
            policy.render(
                "fields/policy.cel.j2", view=view, checks=checks, selector=selector, define=_Variables(policy)
            )
    except CompileError as error:
        if "limit" not in str(error) and "depth" not in str(error):
            raise
        message = "this spec needs a longer or deeper CEL expression than the API server accepts"
        context.error(
            "too-large", message, ("spec",), "split its longest list of values, or shorten its deepest path", key=True
        )
    return policy.manifests()


class _Variables:
    """A template's `define(words, expression)`: CEL for the expression's value, named if that is worth while."""

    def __init__(self, policy: PolicyBuilder) -> None:
        self._policy = policy
        self._names: dict[str, str] = {}

    def __call__(
        self, words: str, expression: str, *, verbatim: bool = False, named: bool = False, fixed: bool = False
    ) -> str:
        """A user's own CEL is `verbatim`. A `named` value gets a variable however short it is.

        A `fixed` name is one that a View counts on.
        """
        text = expression.strip() if verbatim else lay_out(expression)
        if text in ("true", "false"):
            return text
        is_short = len(text) <= _LONGEST_INLINED and not named
        if (is_short or re.fullmatch(r"variables\.\w+", text)) and not (fixed or verbatim):
            return f"({text})"
        if fixed or text not in self._names:
            name = words if fixed else self._unused(words)
            self._names[name if fixed else text] = name
            self._policy.variable(name, text)
            return f"variables.{name}"
        return f"variables.{self._names[text]}"

    def _unused(self, words: str) -> str:
        joined = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", words))
        base = joined[0].lower() + joined[1:] if joined[:1].isalpha() else f"value{joined}"
        candidates = (f"{base}{number if number > 1 else ''}" for number in itertools.count(1))
        return next(name for name in candidates if name not in {*RESERVED_WORDS, *self._names.values()})


def _glob_pattern(glob: str) -> str:
    return "(?s)^" + ".*".join(re2.escape(part) for part in glob.split("*")) + "$"


TEMPLATES.filters.update(lay_out=lay_out, one_line=one_line, glob_pattern=_glob_pattern)
