"""Mutation: each rule, read against each kind that the spec matches."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from vapc.lowering.context import Context
from vapc.lowering.fields.paths import Field
from vapc.lowering.fields.shapes import shape_of
from vapc.lowering.mutation import operands
from vapc.lowering.mutation.absence import as_mutation_sees
from vapc.lowering.mutation.changes import Change
from vapc.lowering.mutation.repetition import check_repetition
from vapc.lowering.mutation.traps import check_defaults, warn_of_traps
from vapc.lowering.resolve.kinds import Versions
from vapc.lowering.resolve.policy import read_targets, rule_names, with_conditions, with_waivers
from vapc.lowering.resolve.reading import ConditionReader, reporting
from vapc.lowering.resolve.targets import NotInTemplateError, RuleSet, Target, resource_name
from vapc.lowering.rules import Check, Reference
from vapc.releases import first_release
from vapc.source import FieldPath
from vapc.spec import SpecError
from vapc.spec import policy as written
from vapc.spec.mutation import Mutation, MutationRule

_CHANGEABLE_METADATA = ("labels", "annotations", "finalizers", "ownerReferences")
_DEMANDS = {
    "default": "{} is {} where it is not set",
    "set": "{} is set to {}",
    "add": "{} gains {}",
    "replacePrefix": "{} gets a new start: {}",
    "remove": "{} is removed",
}


def resolve_mutation(context: Context[Mutation]) -> RuleSet:
    spec = context.model.spec
    match, changes = spec.match, dict[Target, list[Check]]()
    if _is_served(context):
        plain = [written.Rule.model_construct(field=rule.field, name=rule.name) for rule in spec.rules]
        names = rule_names(context, plain)
        first = [each for target in _read_targets(context) for each in _by_template(target)]
        changes = {target: _changes(context, target, first, names) for target in first}
        check_defaults(context, changes)
        for target in () if context.errors else first:
            changes |= _in_other_versions(context, target, names)
        changes = {
            target: [*map(as_mutation_sees, its)] for target, its in with_waivers(context, changes, names).items()
        }
    for target, its_changes in () if context.errors else changes.items():
        check_repetition(context, target, [each for each in its_changes if isinstance(each, Change)])
    return RuleSet(changes, match.operations, match.selector, match.blind_scale, match.callers)


def _is_served(context: Context[Mutation]) -> bool:
    release, at = context.release, ("kind",)
    first = first_release(lambda each: each.profile.mutating_policy_version in ("v1beta1", "v1"))
    if first and not context.require_release(first, "a Mutation", at):
        return False
    if dict(release.feature_gates).get("MutatingAdmissionPolicy") is False:
        message = "the feature gate MutatingAdmissionPolicy is off, so the cluster would not apply this"
        context.error("not-served", message, at, "turn the gate on, or remove the spec")
    elif (version := release.profile.mutating_policy_version) != "v1" and not release.has("MutatingAdmissionPolicy"):
        message = f"Kubernetes {release} applies a Mutation only where the cluster enables MutatingAdmissionPolicy"
        flags = f"--feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/{version}"
        context.warn("not-served", message, at, f"give kube-apiserver {flags}=true, and tell vapc of the gate")
    return True


def _read_targets(context: Context[Mutation]) -> Iterator[Target]:
    spec, at = context.model.spec, ("spec", "match", "kinds")
    targets = read_targets(context, spec.match.kinds, [rule.field for rule in spec.rules])
    for target in targets:
        if target.connect:
            hint = "a Policy can refuse it"
            context.error("never-applies", f"a request to {target.connect} has no object to change", at, hint)
        elif targets == [target] and target.is_pod and "CREATE" not in spec.match.operations:
            context.error("never-applies", "a Pod is changed only at creation", at, "add CREATE to match.operations")
        else:
            yield target


def _by_template(target: Target) -> list[Target]:
    """A patch needs one path to the template. A Job is apart too, since an UPDATE cannot change most of its own."""
    groups: dict[object, list[Versions]] = {}
    for kind, resource in zip(target.kinds, target.resources, strict=True):
        groups.setdefault((target.pod_paths.get(resource.kind), resource.kind == "Job"), []).append(kind)
    if len(groups) == 1:
        return [target]
    return [
        Target(target.suffix if kinds[1:] else resource_name(kinds[0].resources[0]), kinds, target.catalogs)
        for kinds in groups.values()
    ]


def _in_other_versions(context: Context[Mutation], target: Target, names: Sequence[str]) -> dict[Target, list[Check]]:
    """The server cannot convert a patched built-in object back, so each version needs patches of its own."""
    first, found = target.resources[0], {}
    others: dict[str, list[Any]] = {}
    for catalog in context.catalogs if first.schema.type_name and len(target.kinds) == 1 else ():
        for resource in catalog.versions(first.group, first.kind):
            is_in_use = resource.served_by_default or resource.api_version in catalog.release.profile.extra_versions
            if is_in_use and resource.version not in {each.version for each in target.kinds[0].resources}:
                others.setdefault(resource.version, []).append(resource)
    for version, resources in others.items():
        kind = Versions(resources, shape_of(*(resource.schema for resource in resources)))
        other, changes = Target(f"{target.suffix}-{version}", [kind], target.catalogs), []
        for index, name in enumerate(names):
            trial = copy.copy(context)
            trial.errors, trial.warnings = [], []
            read = _read(trial, other, [other], index, name)
            changes += [] if trial.errors else read
            if trial.errors:
                message = f"this rule does not fit {resources[0].api_version}, so a request in that version escapes it"
                hint = "hold objects to the result with a Policy, which covers every version"
                context.warn("unmatched-version", message, ("spec", "rules", index), hint)
        found[other] = changes
    return found


def _changes(
    context: Context[Mutation], target: Target, targets: Sequence[Target], names: Sequence[str]
) -> list[Check]:
    return [each for index, name in enumerate(names) for each in _read(context, target, targets, index, name)]


def _read(context: Context[Mutation], target: Target, targets: Sequence[Target], index: int, name: str) -> list[Check]:
    spec = context.model.spec
    rule, at = spec.rules[index], ("spec", "rules", index)
    reader = ConditionReader(context, target, targets, ["CREATE"] if target.is_pod else spec.match.operations)
    try:
        when, unless = reader.conditions(rule.when, (*at, "when")), reader.conditions(rule.unless, (*at, "unless"))
        bare = list(_bare_changes(context, reader, target, rule, name, at))
    except NotInTemplateError:
        if not any(each.is_pod for each in targets):
            message = "this rule reads what only a Pod has, not a pod template"
            context.error("never-applies", message, at, "add Pod to match.kinds")
        return []
    for change in bare:
        warn_of_traps(context, target, replace(change, when=when, unless=unless))
    return [with_conditions(context, target, change, when, unless) for change in bare]


def _bare_changes(
    context: Context[Mutation], reader: ConditionReader, target: Target, rule: MutationRule, name: str, at: FieldPath
) -> Iterator[Change]:
    [(action, given)] = rule.actions.items()
    field = reader.field(rule.field, (*at, "field"))
    if field is None:
        return
    if obstacle := _obstacle(target, field, action):
        context.error("never-applies", obstacle[0], (*at, "field"), obstacle[1])
        return
    title = name if rule.name else " ".join(name.split("-")[-3:])
    change = Change(name=name, rule=name, title=title, origin=at, demand="", field=field, action=action)
    # Each of several items is a change of its own.
    is_several = action == "add" and isinstance(given, list) and field.child(None).shape.form != "list"
    for place, operand in [((index,), each) for index, each in enumerate(given)] if is_several else [((), given)]:
        with reporting(context, (*at, action, *place)):
            if read := _with_operand(context, reader, target, change, operand):
                yield replace(read, demand=_DEMANDS[action].format(field, read.reference or _in_words(action, operand)))


def _in_words(action: str, operand: Any) -> str:
    show = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    return (
        ", ".join(f"{show(new)} for {show(old)}" for old, new in operand.items())
        if action == "replacePrefix"
        else show(operand)
    )


def _obstacle(target: Target, field: Field, action: str) -> tuple[str, str | None] | None:
    """Why the field cannot be changed in this way, with a hint."""
    if field.root == "namespaceObject":
        return "a request cannot change its own namespace's fields", "write a rule for the kind Namespace"
    if field.key_shape:
        return "a key cannot be changed", "set a new entry from the old one with $field, and then remove the old one"
    path = target.paths_in(target.resources[0], field)[0]
    if path in (("apiVersion",), ("kind",), ("metadata",)) or (
        path[0] == "metadata" and path[1] not in _CHANGEABLE_METADATA
    ):
        return f"{field} is not for a mutation to change", None
    if action == "add" and field.shape.form not in ("list", "any"):
        hint = f'write {field}["the key"] with default or set' if field.shape.form == "map" else "use default or set"
        return f"{field} is {field.shape.noun}, and add is for a list", hint
    if field.is_each and (action == "default" or (field.root == "deviceRequest" and not field.own_steps)):
        return f"{action} needs one field of {field}", "go on to a field, or for a new item use add"
    if field.is_each and action == "remove" and field.parent.shape.form == "any":
        return f"the schema does not say whether {field.parent} is a list or a map", f"remove {field.parent} as a whole"
    return None


def _with_operand(
    context: Context[Mutation], reader: ConditionReader, target: Target, change: Change, given: Any
) -> Change | None:
    field, action = change.field, change.action
    if action == "remove":
        return change
    if action == "replacePrefix":
        return replace(change, operand=operands.replacements(field, given))
    if isinstance(given, written.FieldOperand):
        if action == "add":
            raise SpecError("add takes a value, not another field", hint="use set or default")
        source = reader.field(given.field, (*change.origin, action, "$field"))
        if source is None:
            return None
        operands.check_source(field, source)
        default = None if given.default is None else operands.literal(target, field, given.default)[0]
        return replace(change, operand=Reference(source, default))
    value, stored = (operands.item if action == "add" else operands.literal)(target, field, given)
    if stored is not None:
        return replace(change, operand=value, stored=stored)
    if gate := next(filter(None, (each.shape.schema.closed_gate for each in field.prefixes)), None):
        message = f"the server drops {field}: the feature gate {gate} is off in Kubernetes {context.release}"
        raise SpecError(message, hint=f"if the cluster has it on, pass --feature-gates {gate}=true", code="gated-field")
    if action == "set":  # The server drops this value.
        return replace(change, action="remove")
    message = f"the server drops {json.dumps(given)} from {field}, so this changes nothing"
    context.warn("no-effect", message, (*change.origin, action), "remove the rule, or to override a value use set")
    return None
