"""Policy: each rule, read against each kind that the spec matches."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vapc.kube.workloads import POD_PATHS
from vapc.lowering.context import Context
from vapc.lowering.resolve.kinds import (
    ANY_CLAIM,
    ANY_POD,
    CLAIM_SPECS,
    CONNECTIONS,
    EVERY_KIND,
    choose_versions,
    every_kind,
    options_of,
)
from vapc.lowering.resolve.reading import ConditionReader, can_be_watched, plain_path, read_kind, slug
from vapc.lowering.resolve.targets import NotInTemplateError, RuleSet, Target, resource_name
from vapc.lowering.resolve.traps import traps, unpaired_loops
from vapc.lowering.resolve.waivers import Waivers
from vapc.lowering.resolve.watches import Narrower, appearances_of, changes_under, items_of, whole
from vapc.lowering.rules import Check, Comparison, Condition, Group, Guard, Requirement
from vapc.releases import first_release
from vapc.source import FieldPath
from vapc.spec import Spec
from vapc.spec import policy as written
from vapc.spec.common import actions_of

_LONGEST_DEFAULT_NAME = 60
# Among every kind, these need a policy of their own: for a selector, for /binding, and to keep values out of messages.
_APART = ("Namespace", "Pod", "Secret")


def resolve_policy(context: Context[written.Policy]) -> RuleSet:
    spec = context.model.spec
    return resolve_rules(context, spec.match, spec.rules, rule_names(context, spec.rules))


def resolve_rules(
    context: Context[Spec],
    match: written.Match,
    rules: Sequence[written.Rule],
    names: Sequence[str],
    origin: FieldPath | None = None,
) -> RuleSet:
    """Rules may share a name. `origin` is the part of the spec that they stand for, if they are not its own `rules`."""
    conditions = list(_conditions_in(rules))
    paths = (
        None if any(each.cel for each in conditions) else [plain_path(each.field) for each in conditions if each.field]
    )
    targets = read_targets(context, match.kinds, paths)
    checks: dict[Target, list[Check]] = {target: [] for target in targets}
    for index, (rule, name) in enumerate(zip(rules, names, strict=True)):
        at = origin or ("spec", "rules", index)
        if rule.immutable and "UPDATE" not in match.operations:
            context.error(
                "never-applies", "immutable is about UPDATE, which match.operations leaves out", (*at, "immutable")
            )
        title = name if rule.name or origin else " ".join(name.split("-")[-3:]) if rule.field else f"rule {index + 1}"
        mistakes = len(context.errors)
        for target in targets:
            if targets[0].is_every_kind and len(context.errors) > mistakes:
                break
            try:
                checks[target] += _checks(
                    context, ConditionReader(context, target, targets, match.operations), target, rule, name, title, at
                )
            except NotInTemplateError:
                if not any(each.is_pod for each in targets):
                    message = "this rule reads what only a Pod has, not a pod template"
                    context.error("never-applies", message, at, "add Pod to match.kinds")
    if match.selector and any(target.connect for target in targets):
        message = "a request to connect to a pod shows no labels, so no selector matches it"
        context.error("never-applies", message, ("spec", "match", "selector"), "tell pods apart by their namespaces")
    for target, its_checks in checks.items():
        for check in () if origin else its_checks:
            for trap in traps(check, its_checks, target, match):
                context.warn(trap.code, str(trap), (*check.origin, *trap.path), trap.hint)
    return RuleSet(
        with_waivers(context, checks, names), match.operations, match.selector, match.blind_scale, match.callers
    )


def with_waivers(
    context: Context[Spec], checks: dict[Target, list[Check]], names: Sequence[str]
) -> dict[Target, list[Check]]:
    if context.errors or not context.exceptions:
        return checks
    about_containers = {check.rule for its_checks in checks.values() for check in its_checks if check.container_loop}
    waivers = Waivers(context, list(checks), {name: name in about_containers for name in names})
    return {
        target: [
            replace(each, waivers=waivers.of(each.rule, target, is_about_containers=bool(each.container_loop)))
            for each in its_checks
        ]
        for target, its_checks in checks.items()
    }


def read_targets(context: Context[Spec], kinds: Sequence[str], paths: Sequence[str] | None) -> list[Target]:
    """The targets of `match.kinds`. `paths` are those that the rules read, or None if CEL may read any."""
    catalogs = context.catalogs
    targets: dict[tuple[str, str], Target] = {}
    if EVERY_KIND in kinds:
        message = '"*" leaves out leases, events and reviews, without which a cluster stops'
        context.note(
            "left-out-kinds", message, ("spec", "match", "kinds", kinds.index(EVERY_KIND)), "name a kind to include it"
        )
        if any(each.model.spec.selector or each.model.spec.needs_pod for each in context.exceptions):
            # Only a policy of their own can read the pod of each.
            kinds = [*kinds, ANY_POD]
        targets["*", "*"] = Target("all", [every_kind(context.catalog)], catalogs)
    if ANY_POD in kinds:
        built_in = [f"{group or 'core'}/{kind}" for group, kind in POD_PATHS]
        pod, *others = (choose_versions(name, catalogs, None) for name in built_in)
        workloads = Target("workloads", others, catalogs)
        targets |= dict.fromkeys(POD_PATHS, workloads) | {("", "Pod"): Target("pods", [pod], catalogs)}
    for index, written_name in enumerate(kinds):
        at = ("spec", "match", "kinds", index)
        if connect := CONNECTIONS.get(written_name):
            targets["", written_name] = Target(
                f"pods-{connect}", [options_of(connect, context.catalog)], catalogs, connect
            )
        for name in _kinds_meant(written_name, context):
            if versions := read_kind(context, name, at, None if written_name == ANY_CLAIM else paths):
                first = versions.resources[0]
                targets.setdefault((first.group, first.kind), Target(resource_name(first), [versions], catalogs))
    if context.model.spec.namespaces and ("", "Namespace") in targets and EVERY_KIND not in kinds:
        message = "namespaces does not limit the kind Namespace, so the rules are for every Namespace"
        hint = "give that kind a spec without namespaces, and use when or unless on metadata.name"
        context.warn("no-effect", message, ("spec", "namespaces"), hint)
    return list(dict.fromkeys(targets.values()))


def _kinds_meant(name: str, context: Context[Spec]) -> Sequence[str]:
    if name == ANY_POD:
        return [
            f"{each.group}/{each.kind}"
            for each in context.catalog.workloads
            if (each.group, each.kind) not in POD_PATHS
        ]
    if name == ANY_CLAIM:
        first = first_release(lambda release: release.profile.devices) or context.release
        is_served = context.require_release(first, ANY_CLAIM, ("spec", "match", "kinds"))
        return ["/".join(kind) for kind in CLAIM_SPECS if is_served]
    return _APART if name == EVERY_KIND else () if name in CONNECTIONS else [name]


def _checks(
    context: Context[Spec],
    reader: ConditionReader,
    target: Target,
    rule: written.Rule,
    name: str,
    title: str,
    at: FieldPath,
) -> list[Check]:
    when, unless = reader.conditions(rule.when, (*at, "when")), reader.conditions(rule.unless, (*at, "unless"))
    own = actions_of(rule.enforcement or [])
    checks = []
    for bare in _bare_checks(context, reader, rule, name, title, at):
        check = replace(
            with_conditions(context, target, bare, when, unless),
            rule=name,
            message=(rule.message or "").strip() or None,
            help=rule.help,
            enforcement=own if set(own) != set(actions_of(context.model.spec.enforcement)) else (),
        )
        checks.append(check)
    if re.search(r"\{\{.*\}\}", rule.message or ""):
        hint = "leave message out for one that says what was found, and put your advice in help"
        context.warn("literal-template", "{{ }} is no template here, only text", (*at, "message"), hint)
    return checks


def with_conditions(
    context: Context[Spec], target: Target, bare: Check, when: Sequence[Condition], unless: Sequence[Condition]
) -> Check:
    check = replace(bare, when=when, unless=unless)
    _check_pairing(context, check, when, unless, bare.origin)
    phrases = [
        f" {word} {' and '.join(each.statement(check.loops) for each in part)}"
        for word, part in (("when", when), ("unless", unless))
        if part
    ]
    return replace(check, demand=bare.demand + ",".join(phrases), when=[*_pod_is_there(check, target), *when])


def _bare_checks(
    context: Context[Spec], reader: ConditionReader, rule: written.Rule, name: str, title: str, at: FieldPath
) -> Iterator[Check]:
    has_values = not rule.field or rule.operators.keys() - {"immutable"}
    if has_values and (condition := reader.condition(rule, at)):
        # Each part of an allOf has its own places at which to fail.
        for part in condition.parts if isinstance(condition, Group) and not condition.is_any else [condition]:
            yield Requirement(
                name=name,
                title=title,
                origin=at,
                demand=part.demand(),
                condition=part,
                on_update=rule.on_update or "new faults",
            )
    field = reader.field(rule.field, (*at, "field")) if rule.immutable and rule.field else None
    if field and can_be_watched(context, field, (*at, "field")):
        demand, nothing = f"{field} is immutable", Narrower()
        if field.key_shape:
            watches = [items_of(field.parent, nothing, holding=field.loops[-1])]
        else:
            field = field if rule.optional or rule.when or rule.unless else whole(field)
            watches = [*(() if rule.optional else appearances_of(field, nothing)), *changes_under(field, nothing)]
        name = f"{name}-immutable" if has_values else name
        yield Guard(
            name=name, title=title, origin=at, demand=demand, field=field, watches=watches, optional=rule.optional
        )


def _pod_is_there(check: Check, target: Target) -> list[Condition]:
    """A custom workload may leave its template out, and then has no pod to be asked about."""
    reads_pod = any(field.root in ("pod", "container") for field in check.fields)
    return [Comparison(target.pod_holder, {"required": True})] if reads_pod and target.pod.shape.custom else []


def _check_pairing(
    context: Context[Spec], check: Check, when: Sequence[Condition], unless: Sequence[Condition], at: FieldPath
) -> None:
    for index, condition in enumerate(when):
        for path, hint in [each for each in unpaired_loops(condition, check) if each[0].own_steps][:1]:
            message = f"the rule applies only if every one of {path} meets this, which an empty list does too"
            context.warn("unpaired-items", message, (*at, "when", index), hint)
    for index, condition in enumerate(unless):
        for path, hint in [*unpaired_loops(condition, check)][:1]:
            message = f"the rule is not about {path}, so this must say how many of them excuse it"
            context.error("unpaired-items", message, (*at, "unless", index), hint)


def _conditions_in(conditions: Sequence[written.Condition]) -> Iterator[written.Condition]:
    for condition in conditions:
        yield condition
        yield from _conditions_in(condition.any_of or condition.all_of or ())
        yield from _conditions_in([*condition.when, *condition.unless] if isinstance(condition, written.Rule) else ())
        others = [each.field for each in condition.operators.values() if isinstance(each, written.FieldOperand)]
        yield from (written.Condition.model_construct(field=path) for path in others)


def rule_names(context: Context[Spec], rules: Sequence[written.Rule]) -> list[str]:
    """The names given, and for the other rules the shortest that tells them apart."""
    taken: set[str] = set()
    for index, name in enumerate(rule.name for rule in rules):
        if name in taken:
            at = ("spec", "rules", index, "name")
            context.error("duplicate-name", f'another rule is named "{name}"', at, "rename one of the two")
        taken |= {name} if name else set()
    names = [rule.name or _default_name(rule) for rule in rules]
    uses, numbers = Counter(names), Counter[str]()
    for index, rule in enumerate(rules):
        if not rule.name:
            names[index] = base = "-".join([names[index], *rule.operators]) if uses[names[index]] > 1 else names[index]
            while names[index] in taken:
                numbers[base] += 1
                names[index] = f"{base}-{numbers[base] + 1}"
            taken.add(names[index])
    return names


def _default_name(rule: written.Rule) -> str:
    first = next(each for each in _conditions_in([rule]) if each.field or each.cel)
    words = f"{'anyOf' if rule.any_of else 'allOf' if rule.all_of else ''} {first.field or f'cel {first.cel}'}"
    return slug(words)[:_LONGEST_DEFAULT_NAME].rstrip("-") or "rule"
