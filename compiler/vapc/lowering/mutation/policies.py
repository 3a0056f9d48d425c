"""From the changes to each target to its MutatingAdmissionPolicies, which say when a request may be changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, TRUE
from vapc.cel.syntax import Node, room_to_recurse
from vapc.kube.immutable_fields import FROZEN_BY_FLAG, is_immutable
from vapc.lowering.build.conditions import all_hold
from vapc.lowering.build.policies import left_to_other_policies, resource_rules
from vapc.lowering.build.scopes import Scope
from vapc.lowering.build.views import OBJECT, OLD_OBJECT, ScaleView, View
from vapc.lowering.build.waivers import Waived
from vapc.lowering.context import Context
from vapc.lowering.emit.builder import resource_rule
from vapc.lowering.emit.mutating import MutatingPolicyBuilder
from vapc.lowering.emit.templating import is_one_of
from vapc.lowering.fields.places import Place
from vapc.lowering.mutation.changes import Change, overlap
from vapc.lowering.mutation.patches import Patches, cel_of, only_if
from vapc.lowering.resolve.targets import RuleSet, Target, resource_name
from vapc.lowering.resolve.waivers import label_conditions
from vapc.source import Object
from vapc.spec import Spec

_REPLICA_SET = ("apps", "ReplicaSet")
_MADE_BY_CONTROLLERS = (_REPLICA_SET, ("batch", "Job"))
_LEFT_TO_DEPLOYMENTS = (("metadata", "labels"), ("spec", "replicas"))


@room_to_recurse()
def mutating_manifests(context: Context[Spec], rule_set: RuleSet) -> list[Object]:
    """Each policy with its binding."""
    if context.errors:
        return []
    found = [each for target in rule_set.checks for each in _Policies(context, rule_set, target).all()]
    if not (found or context.errors):
        context.warn("never-applies", "there is no request that this spec could change", ("metadata", "name"))
    return found


class _Policies:
    def __init__(self, context: Context[Spec], rule_set: RuleSet, target: Target) -> None:
        self._context, self._rule_set, self._target = context, rule_set, target
        self._changes = [each for each in rule_set.checks[target] if isinstance(each, Change)]
        taken = ["CREATE"] if target.is_pod else target.resources[0].operations
        self._operations = [each for each in taken if each in rule_set.operations]

    def all(self) -> Iterator[Object]:
        if self._operations:
            yield from self._on_writes()
        if "UPDATE" in self._operations:
            yield from self._on_scale()

    def _builder(self, suffix: str, rules: Sequence[Object], is_scale: bool = False) -> MutatingPolicyBuilder:
        target, rule_set = self._target, self._rule_set
        policy = MutatingPolicyBuilder(
            self._context,
            suffix,
            rules,
            in_every_namespace=not target.resources[0].namespaced,
            object_selector=None if is_scale else rule_set.selector,
            excluded=left_to_other_policies(rule_set) if target.is_every_kind else (),
        )
        if target.resources[0].schema.type_name:
            policy.match_exact_versions()
        if rule_set.callers:
            policy.condition("callers", is_one_of(rule_set.callers))
        return policy

    def _on_writes(self) -> list[Object]:
        target, operations = self._target, self._operations
        has_subresources = "UPDATE" in operations and not target.is_every_kind
        subresources = target.writers_of([change.field for change in self._changes if has_subresources])
        policy = self._builder(target.suffix, list(resource_rules(target, operations, subresources)))
        view = View(target, operations, policy.expressions, self._context.values)
        if "UPDATE" in operations:
            policy.condition("not-being-deleted", cel_of("is_not_being_deleted"))
        if "UPDATE" in operations and self._rule_set.selector:  # The server's own test passes on the old labels too.
            labels = Scope({target.object.key: Place(OBJECT, target.object.shape)})
            policy.condition(
                "selected", all_hold(label_conditions(self._rule_set.selector, target.object), labels, view, "when")
            )
        is_free = self._may_change_template(view)
        if all(map(self._changes_template, self._changes)) and is_free is not TRUE:
            policy.condition("may-change-template", is_free)
            is_free = TRUE
        is_free = policy.expressions.define("may change template", is_free, keep=True)
        waived = Waived(view, [waiver for change in self._changes for waiver in change.waivers])
        policy.exceptions = waived.variables
        for change in self._changes:
            patches = Patches(change, view, waived, self._is_for_a_deployment(change))
            tests = [is_free if self._changes_template(change) else TRUE]
            if (is_fixed := self._is_fixed(change, view)) is not FALSE:
                # The server would refuse the UPDATE, unless the rule only puts back what the stored object has.
                is_met = cel.relation(cel.call("size", patches.of(view.old)), "==", cel.constant(0))
                tests.append(cel.any_of(cel.negated(is_fixed), is_met))
            policy.mutate(change.name, only_if(cel.all_of(*tests), patches.of(view.new)), change.origin)
        return policy.manifests()

    def _changes_template(self, change: Change) -> bool:
        target, first = self._target, self._target.resources[0]
        template = target.pod_paths.get(first.kind)
        return bool(template) and any(overlap(path, template or ()) for path in target.paths_in(first, change.field))

    def _may_change_template(self, view: View) -> Node:
        """A new template restarts the pods, so an UPDATE gets the changes only if it brings one anyway."""
        target = self._target
        if target.is_pod or not target.pod_paths:
            return TRUE
        new, old = (
            Scope({target.object.key: Place(root, target.object.shape)}).place(target.pod_holder)
            for root in (OBJECT, OLD_OBJECT)
        )
        is_new = cel.any_of(cel.negated(view.has_old), cel.negated(new.same_as(old)))
        return cel.all_of(cel.negated(self._is_owned(*_MADE_BY_CONTROLLERS)), is_new)

    def _is_for_a_deployment(self, change: Change) -> Node:
        """A Deployment finds its ReplicaSets by their labels, and would make new ones for ever. It scales them too."""
        paths = self._target.paths_in(self._target.resources[0], change.field)
        is_its = change.action != "default" and any(path[:2] in _LEFT_TO_DEPLOYMENTS for path in paths)
        return self._is_owned(_REPLICA_SET) if is_its else FALSE

    def _is_owned(self, *wanted: tuple[str, str]) -> Node:
        """Whether the object is of one of these kinds, and has a controller."""
        target = self._target
        matched = {(each.group, each.kind) for each in target.resources}
        kinds = [kind for group, kind in wanted if (group, kind) in matched or target.is_every_kind]
        is_such = cel.relation(cel.tree_of("request.kind.kind"), "in", cel.constant(kinds))
        is_always = matched <= {*wanted} and not target.is_every_kind
        return cel.all_of(TRUE if is_always else is_such, cel_of("has_controller")) if kinds else FALSE

    def _is_fixed(self, change: Change, view: View) -> Node:
        """Whether the request is an UPDATE that may not change the rule's field."""
        paths = [(each, path) for each in self._target.resources for path in self._target.paths_in(each, change.field)]
        if view.has_old is FALSE or any(is_immutable(resource, path) for resource, path in paths):
            return view.has_old
        if any(path[0] in FROZEN_BY_FLAG.get((each.group, each.kind), ()) for each, path in paths):
            return cel.all_of(view.has_old, cel_of("was_immutable"))
        return FALSE

    def _on_scale(self) -> Iterator[Object]:
        target = self._target
        for kind in target.kinds:
            scalable = list({each.version: each for each in kind.resources if "scale" in each.subresources}.values())
            for index, (replicas, resources) in enumerate(target.replica_fields(scalable)):
                first = resources[0]
                suffix = "-".join([resource_name(first), "scale", *[first.version] * bool(index)])
                rule = resource_rule(
                    first.group, [each.version for each in resources], [f"{first.plural}/scale"], ["UPDATE"]
                )
                policy = self._builder(suffix, [rule], is_scale=True)
                policy.match_exact_versions()
                view = ScaleView(target, first, replicas, policy.expressions, self._context.values)
                changes = [each for each in self._changes if each.field.key == replicas.key and each.action == "set"]
                changes = [each for each in changes if self._applies_at_scale(each, view)]
                waived = Waived(view, [waiver for change in changes for waiver in change.waivers])
                policy.exceptions = waived.variables
                for change in changes:
                    policy.mutate(change.name, Patches(change, view, waived).at_scale(view.new), change.origin)
                yield from policy.manifests()

    def _applies_at_scale(self, change: Change, view: ScaleView) -> bool:
        blind_scale, source = self._rule_set.blind_scale, change.reference and change.reference.field
        has_value = source is None or view.new.sees(source)
        if has_value and not (self._rule_set.selector or view.is_blind_to(change)):
            return True
        if blind_scale is None or (blind_scale == "enforce" and not has_value):
            message = "/scale shows only replicas and a name, not all that this rule reads, so it gets past the rule"
            hint = "set match.blindScale to skip to accept that" + ", or to enforce to change every object" * has_value
            self._context.warn("blind-scale", message, change.origin, hint)
        return has_value and blind_scale == "enforce"
