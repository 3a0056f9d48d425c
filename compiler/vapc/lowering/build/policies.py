"""From the checks on each target to its policies: for writes, for /scale and /binding, and for deletions."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, TRUE
from vapc.cel.syntax import Node, room_to_recurse
from vapc.kube.subresources import writers
from vapc.lowering.build.changes import Changes
from vapc.lowering.build.faults import Faults
from vapc.lowering.build.subresources import on_binding, on_scale
from vapc.lowering.build.views import DeleteView, ScaleView, View
from vapc.lowering.build.waivers import Waived
from vapc.lowering.context import Context
from vapc.lowering.emit.builder import PolicyBuilder, resource_rule
from vapc.lowering.emit.expressions import Expressions
from vapc.lowering.emit.simplification import simplified
from vapc.lowering.emit.templating import is_one_of, snippet
from vapc.lowering.fields.paths import fits, follow
from vapc.lowering.resolve.targets import RuleSet, Target, resource_name
from vapc.lowering.resolve.waivers import label_conditions
from vapc.lowering.rules import Check, Condition, Guard, Requirement
from vapc.source import Object
from vapc.spec import Spec
from vapc.spec.common import LabelSelector

_BLIND_SCALE = " (/scale cannot see all that this rule depends on: if it does not apply, edit the object itself)"
# A cluster stops without these. The server itself keeps token and access reviews from every policy.
_NOT_AMONG_EVERY_KIND = {
    "": ["events", "bindings"],
    "coordination.k8s.io": ["*"],
    "events.k8s.io": ["*"],
    "authentication.k8s.io": ["*"],
    "authorization.k8s.io": ["*"],
}


@room_to_recurse()
def manifests(context: Context[Spec], rule_set: RuleSet) -> list[Object]:
    """Each policy with its binding. Their names depend only on the spec's name, the resource and the enforcement."""
    if context.errors:
        return []
    found = [each for target in rule_set.checks for each in _Policies(context, rule_set, target).all()]
    if not (found or context.errors):
        context.warn("never-applies", "there is no request that this spec could refuse", ("metadata", "name"))
    return found


def resource_rules(
    target: Target, operations: Sequence[str], subresources: Mapping[str, Mapping[str, bool]]
) -> Iterator[Object]:
    for group, run in itertools.groupby(target.kinds, lambda kind: kind.resources[0].group):
        kinds = list(run)
        resources = [kind.resources[0] for kind in kinds]
        versions = list(dict.fromkeys(resource.version for resource in kinds[0].resources))
        yield resource_rule(group, versions, [resource.plural for resource in resources], operations)
        parts = [
            f"{each.plural}/{name}"
            for each in resources
            for name, is_object in sorted(subresources.get(each.kind, {}).items())
            if is_object
        ]
        if parts:
            yield resource_rule(group, versions, parts, ["UPDATE"])


def left_to_other_policies(rule_set: RuleSet) -> list[Object]:
    resources = {group: list(plurals) for group, plurals in _NOT_AMONG_EVERY_KIND.items()}
    for other in (
        each for target in rule_set.checks if not (target.is_every_kind or target.connect) for each in target.resources
    ):
        if resources.get(other.group) != ["*"]:
            resources.setdefault(other.group, []).append(f"{other.plural}/*")
    return [resource_rule(group, "*", plurals, ["*"]) for group, plurals in resources.items()]


class _Policies:
    def __init__(self, context: Context[Spec], rule_set: RuleSet, target: Target) -> None:
        self._context, self._rule_set, self._target, self._checks = context, rule_set, target, rule_set.checks[target]
        self._selector = [] if target.connect else label_conditions(rule_set.selector, target.object)

    def all(self) -> Iterator[Object]:
        target, values = self._target, self._context.values
        if target.connect:
            rule = resource_rule("", "v1", [f"pods/{target.connect}"], ["CONNECT"])
            yield from self._policies(
                target.suffix, [rule], lambda it: View(target, ["CONNECT"], it, values), self._checks
            )
            return
        taken = [each for each in target.resources[0].operations if each in self._rule_set.operations]
        fields = [
            *(field for check in self._checks for field in check.fields),
            *(field for each in self._selector for field in each.fields),
        ]
        subresources = target.writers_of(fields if "UPDATE" in taken else [])
        if writes := [operation for operation in taken if operation != "DELETE"]:
            rules = list(resource_rules(target, writes, subresources))
            yield from self._policies(
                target.suffix, rules, lambda it: View(target, writes, it, values), self._checks, self._rule_set.selector
            )
        if "UPDATE" in taken:
            self._warn_of_other_versions()
            yield from self._on_scale()
            yield from self._on_binding()
        if "DELETE" in taken:
            rules, kept = (
                list(resource_rules(target, ["DELETE"], {})),
                [each for each in self._checks if isinstance(each, Requirement)],
            )
            yield from self._policies(
                f"{target.suffix}-delete",
                rules,
                lambda it: DeleteView(target, it, values),
                kept,
                self._rule_set.selector,
            )

    def _warn_of_other_versions(self) -> None:
        """The server converts a request to a subresource only to a version that has that subresource too."""
        first, *_ = read = self._target.kinds[0].resources
        for other in self._context.catalog.versions(first.group, first.kind) if first.crd else ():
            for name in sorted(
                other.subresources.keys() - {name for resource in read for name in resource.subresources}
            ):
                message = f"{other.api_version} has /{name} and {first.api_version} does not, so no rule holds there"
                hint = (
                    f"give {first.version} the subresource too, or write the kind as {other.api_version}/{other.kind}"
                )
                self._context.warn("unmatched-subresource", message, ("metadata", "name"), hint)

    def _on_scale(self) -> Iterator[Object]:
        target = self._target
        for kind in target.kinds:
            scalable = list({each.version: each for each in kind.resources if "scale" in each.subresources}.values())
            for index, (replicas, resources) in enumerate(target.replica_fields(scalable)):
                first, versions = resources[0], [each.version for each in resources]

                def view_with(expressions: Expressions) -> ScaleView:
                    return ScaleView(target, first, replicas, expressions, self._context.values)  # noqa: B023

                for check in self._checks:
                    if any(field.loops and fits(field.key, replicas.key) for field in check.fields):
                        message = f"/scale writes {replicas}, and is not checked through a [*]"
                        self._context.warn(
                            "unmatched-subresource", message, check.origin, f"add the same rule for {replicas}"
                        )
                left = filter(None, (on_scale(each, replicas) for each in self._checks))
                kept = [*filter(None, (self._if_blind(each, view_with(Expressions(self._context))) for each in left))]
                # Only the versions of a CRD can keep their replicas in different fields.
                suffix = "-".join(
                    filter(
                        None, [resource_name(first) if target.suffix else "", "scale", first.version if index else ""]
                    )
                )
                is_own = cel.relation(cel.tree_of("request.requestResource.version"), "in", cel.constant(versions))
                rule = resource_rule(first.group, versions, [f"{first.plural}/scale"], ["UPDATE"])
                yield from self._policies(
                    suffix, [rule], view_with, kept, is_own_version=is_own if len(resources) < len(scalable) else TRUE
                )

    def _if_blind(self, check: Check, view: ScaleView) -> Check | None:
        if not (self._selector or view.is_blind_to(check)):
            return check
        # One team's Exception must not let everyone past the rule.
        can_skip = self._selector or view.is_blind_to(replace(check, waivers=()))
        if can_skip and self._rule_set.blind_scale == "skip":
            return None
        if self._rule_set.blind_scale is None:
            unseen = (
                "the labels that match.selector tests" if self._selector else "the other fields that this rule reads"
            )
            way_out = "or to skip to let /scale past the rule"
            if not can_skip:
                name = next(each.name for each in check.waivers if view.is_blind_to(replace(check, waivers=[each])))
                unseen, way_out = f"all that the exception {name} asks for", "or limit that by namespaces and names"
            message = f"/scale shows only replicas and a name, not {unseen}, so there the rule is held to every object"
            hint = f"set match.blindScale to enforce to accept that, {way_out}"
            self._context.warn("blind-scale", message, check.origin, hint)
        return replace(
            check, demand=check.demand + _BLIND_SCALE, message=check.message and check.message + _BLIND_SCALE
        )

    def _on_binding(self) -> Iterator[Object]:
        target = self._target
        if target.is_pod and any(
            "binding" in writers(each, ("metadata", "labels")) for each in target.kinds[0].resources
        ):
            checks = [each for check in self._checks for each in on_binding(check, target.object, self._selector)]
            rule = resource_rule("", "v1", ["bindings", "pods/binding"], ["CREATE"])
            suffix = "-".join(filter(None, [target.suffix, "binding"]))
            yield from self._policies(
                suffix, [rule], lambda it: View(target, ["CREATE"], it, self._context.values), checks
            )

    def _policies(
        self,
        suffix: str,
        rules: Sequence[Object],
        view_with: Callable[[Expressions], View],
        checks: Sequence[Check],
        object_selector: LabelSelector | None = None,
        is_own_version: Node = TRUE,
    ) -> Iterator[Object]:
        """One for each enforcement among the checks."""
        target = self._target
        for enforcement in sorted({tuple(check.enforcement) for check in checks}):
            policy = PolicyBuilder(
                self._context,
                "-".join(filter(None, [suffix, *enforcement])),
                rules,
                in_every_namespace=not target.resources[0].namespaced,
                object_selector=object_selector,
                excluded=left_to_other_policies(self._rule_set) if target.is_every_kind else (),
                enforcement=enforcement,
            )
            if is_own_version is not TRUE:
                policy.condition("own-version", is_own_version)
            if self._rule_set.callers:
                policy.condition("callers", is_one_of(self._rule_set.callers))
            view = view_with(policy.expressions)
            # The server's own test of the selector is enough unless there are two objects, of which one may match.
            selector = self._selector if object_selector and "UPDATE" in view.operations else []
            own = [check for check in checks if tuple(check.enforcement) == enforcement]
            self._fill(policy, view, own, selector)
            if any(name.endswith("/status") for rule in rules for name in rule["resources"]):
                policy.skip_if(view.leaves_alone(own, selector))
            yield from policy.manifests()

    def _fill(self, policy: PolicyBuilder, view: View, checks: Sequence[Check], selector: Sequence[Condition]) -> None:
        waived = Waived(view, [waiver for check in checks for waiver in check.waivers])
        policy.exceptions = waived.variables
        for check in checks:
            if isinstance(check, Requirement):
                validation = Faults(check, view, waived, selector, self._is_lenient(check, view)).validation()
            elif isinstance(check, Guard) and check.watches and view.has_old is not FALSE:
                validation = Changes(check, view, waived).validation()
            else:
                continue
            test = validation.test
            if check.by:
                # An authorizer check costs a third of an expression's limit.
                test = cel.any_of(
                    test, policy.expressions.define(check.by.title, is_one_of(check.by), keep=bool(check.by.can))
                )
            if simplified(test) is not TRUE or "DELETE" not in view.operations:
                reason = check.reason if isinstance(check, Requirement) else "Forbidden"
                policy.add(
                    check.name,
                    check.message or check.demand,
                    validation._replace(test=test),
                    reason,
                    check.origin,
                    check.help,
                )

    def _is_lenient(self, check: Requirement, view: View) -> Node:
        """Whether it is a write on which the cluster depends, and that cannot mend the fault."""
        if check.on_update != "always" or isinstance(view, ScaleView):
            return FALSE
        target = self._target
        holders = [
            "metadata",
            *(["spec"] if (target.resources[0].kind, target.resources[0].group) == ("Namespace", "") else []),
        ]
        finalizers = [follow(target.object, holder, "finalizers") for holder in holders]
        tests = [
            snippet(
                "changes.cel.j2",
                "removes_finalizer",
                new=view.new.place(each).as_list,
                old=view.old.place(each).as_list,
            )
            for each in finalizers
        ]
        about_content = [field for field in check.subjects if field.names[:1] != ("metadata",)]
        mending = sorted(
            {
                name
                for names in target.writers_of(about_content).values()
                for name, is_object in names.items()
                if is_object
            }
        )
        is_other = cel.quoted("!(request.?subResource.orValue('') in names)", names=cel.constant(["", *mending]))
        return view.expressions.define("may keep old faults", cel.any_of(is_other, *tests))
