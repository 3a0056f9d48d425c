"""Policy: each rule, read against each kind that the spec matches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from vapc.kube.workloads import WORKLOADS
from vapc.lowering.context import Context
from vapc.lowering.fields.emit import Matching, manifests
from vapc.lowering.fields.kinds import ANY_POD, choose_versions
from vapc.lowering.fields.reading import read_kind, slug
from vapc.lowering.fields.rules import RuleReader
from vapc.lowering.fields.targets import Target, resource_name
from vapc.source import Object
from vapc.spec.policy import Condition, Policy, Rule

_LONGEST_DEFAULT_NAME = 60


def lower(context: Context[Policy]) -> list[Object]:
    spec = context.model.spec
    targets = list(_targets(context))
    readers = [
        RuleReader(context, rule, name, ("spec", "rules", index), targets)
        for index, (rule, name) in enumerate(zip(spec.rules, _rule_names(context), strict=True))
    ]
    checks = [(target, [check for reader in readers for check in reader.checks_for(target)]) for target in targets]
    return manifests(context, checks, Matching(spec.match.operations, spec.match.selector, spec.match.blind_scale))


def _targets(context: Context[Policy]) -> Iterator[Target]:
    spec, catalog = context.model.spec, context.catalog
    paths = None if any(rule.cel for rule in spec.rules) else list(_paths(spec.rules))
    done = set()
    if ANY_POD in spec.match.kinds:
        done = {(workload.group, workload.kind) for workload in WORKLOADS}
        pod, *others = (choose_versions(catalog.versions(each.group, each.kind), catalog, None) for each in WORKLOADS)
        yield Target("pods", [pod], catalog)
        yield Target("workloads", others, catalog)
    for index, name in enumerate(spec.match.kinds):
        named = read_kind(context, name, ("spec", "match", "kinds", index)) if name != ANY_POD else []
        if named and (named[0].group, named[0].kind) not in done:
            done.add((named[0].group, named[0].kind))
            yield Target(resource_name(named[0]), [choose_versions(named, catalog, paths)], catalog)


def _paths(conditions: Sequence[Condition]) -> Iterator[str]:
    for condition in conditions:
        yield from [condition.field] if condition.field else _paths(condition.any_of or ())
        yield from _paths(condition.when if isinstance(condition, Rule) else ())


def _rule_names(context: Context[Policy]) -> list[str]:
    """The names given, and for the other rules the shortest that tells them apart."""
    rules = context.model.spec.rules
    given = [rule.name for rule in rules]
    for index, name in enumerate(given):
        if name and name in given[:index]:
            at = ("spec", "rules", index, "name")
            context.error("duplicate-name", f'another rule is named "{name}"', at, "rename one of the two")
    names = [rule.name or _default_name(rule) for rule in rules]
    uses = Counter(names)
    taken = set(given)
    for index, rule in enumerate(rules):
        if not rule.name:
            base = "-".join([names[index], *rule.operators]) if uses[names[index]] > 1 else names[index]
            candidates = [base, *(f"{base}-{number}" for number in range(2, len(rules) + 2))]
            names[index] = next(name for name in candidates if name not in taken)
            taken.add(names[index])
    return names


def _default_name(rule: Rule) -> str:
    words = f"cel {rule.cel}" if rule.cel else rule.field or f"anyOf {next(_paths([rule]))}"
    return slug(words)[:_LONGEST_DEFAULT_NAME].rstrip("-") or "rule"
