"""The rules of compiled specs in words, for the people who must meet them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from vapc.kube.catalog import Catalog
from vapc.kube.selectors import Selector
from vapc.lowering import CompiledSpec
from vapc.lowering.emit.selectors import NAMESPACE_NAME_LABEL, has_name, selector_of
from vapc.lowering.rules import Check, Comparison, Requirement
from vapc.source import Object
from vapc.spec import Spec
from vapc.spec.cluster_template import ClusterTemplateFields
from vapc.spec.common import LabelSelector, Namespaces, actions_of
from vapc.spec.device_access import Allowance, DeviceAccessFields
from vapc.spec.exception import ExceptionFields, ExceptionSpec
from vapc.spec.field_mutability import FieldMutabilityFields
from vapc.spec.pod_security import PodSecurityFields

_OUTCOMES = {"deny": "refused", "warn": "admitted with a warning", "audit": "noted in the audit log"}
_KIND_NAMES = {
    "AnyPod": "Pods and all workloads",
    "AnyClaim": "ResourceClaims and their templates",
    "*": "every kind but leases, events and reviews",
}
_OPERATION_NAMES = {"CREATE": "creation", "UPDATE": "update", "DELETE": "deletion"}
# Their denials speak of one request, and would mislead as a statement of the rule.
_RULES_IN_WORDS = {
    ("DeviceAccess", "allowed-namespace"): "A namespace may use these devices only as allowed above.",
    ("DeviceAccess", "max-devices"): "A claim or pod may ask for no more devices than are allowed above.",
    ("DeviceAccess", "tolerations"): "A request may tolerate device taints only where that is allowed above.",
    ("ClusterTemplate", "has-copy"): "A pod may name the template only in a namespace that has a copy.",
}
_DEVICE_FACTS = {
    "device_classes": "Device classes",
    "extended_resources": "Extended resources",
    "drivers": "Drivers",
    "claim_names": "Limited claims",
}


class Place(NamedTuple):
    """A namespace. `labels` is None if the cluster does not list it."""

    name: str
    labels: Mapping[str, str] | None

    def may_have(self, selector: Selector) -> bool:
        if self.labels is not None:
            return selector.matches(self.labels)
        by_name = (each for each in selector.requirements if each.key == NAMESPACE_NAME_LABEL)
        return all(each.matches({NAMESPACE_NAME_LABEL: self.name}) for each in by_name)

    def may_be_in(self, namespaces: Namespaces) -> bool:
        return has_name(namespaces, self.name) and self.may_have(_selector(namespaces.selector))


class Entry(NamedTuple):
    """One rule."""

    name: str
    demands: list[str]
    facts: list[tuple[str, str]]
    """Each with a label, such as Help."""


class Section(NamedTuple):
    """One spec."""

    name: str
    description: str
    facts: list[tuple[str, str]]
    entries: list[Entry]


def catalogue(specs: Sequence[CompiledSpec], catalog: Catalog, place: Place | None) -> list[Section]:
    """In order of name. With a place, only what can apply in that namespace."""
    exceptions = {each.name: each.model.spec for each in specs if isinstance(each.model, ExceptionSpec)}
    if place:
        exceptions = {name: each for name, each in exceptions.items() if _fits(place.name, each.namespaces or ())}
    sections = []
    for spec in sorted(specs, key=lambda each: each.name):
        if isinstance(model := spec.model, Spec):
            policies = [each for each in spec.manifests if each["kind"].endswith("AdmissionPolicy")]
            here = [each for each in policies if not place or _applies(each, model, catalog, place)]
            entries = _of_checks(spec, here, exceptions, place) if spec.rule_set else _of_policies(here, model)
            if entries:
                facts = list(_facts(spec, model, here, place))
                sections.append(Section(spec.name, model.spec.description or "", facts, entries))
    return sections


def _applies(policy: Object, model: Spec, catalog: Catalog, place: Place) -> bool:
    match, conditions = policy["spec"]["matchConstraints"], policy["spec"].get("matchConditions", ())
    namespaces = model.spec.namespaces
    if (
        namespaces
        and any(each["name"] == "in-namespaces" for each in conditions)
        and not has_name(namespaces, place.name)
    ):
        return False
    outside = {(each.group, each.plural) for each in catalog.resources() if not each.namespaced} - {("", "namespaces")}
    return place.may_have(Selector.parse(match.get("namespaceSelector"))) and any(
        (group, name.partition("/")[0]) not in outside
        for rule in match["resourceRules"]
        for group in rule["apiGroups"]
        for name in rule["resources"]
    )


def _rule_names(policy: Object) -> list[str]:
    return str(policy["metadata"]["annotations"].get("vapc/rules", "")).split(",")


def _of_checks(
    spec: CompiledSpec, policies: Sequence[Object], exceptions: Mapping[str, ExceptionFields], place: Place | None
) -> list[Entry]:
    enforced = {name for policy in policies for name in _rule_names(policy)}
    by_rule: dict[str, list[Check]] = {}
    for checks in spec.rule_set.checks.values() if spec.rule_set else ():
        for check in checks:
            if check.name in enforced or (policies and not place):
                by_rule.setdefault(check.rule or check.name, []).append(check)
    return [
        Entry(name, _unique(map(_demand, checks)), list(_facts_of_rule(checks, exceptions, place)))
        for name, checks in by_rule.items()
    ]


def _demand(check: Check) -> str:
    """A denial is only ever about a field that is there, so its words leave out that an absent one passes."""
    condition = check.condition if isinstance(check, Requirement) else None
    is_optional = isinstance(condition, Comparison) and condition.optional
    return f"If it is set, {check.demand}" if is_optional else check.demand


def _facts_of_rule(
    checks: Sequence[Check], exceptions: Mapping[str, ExceptionFields], place: Place | None
) -> Iterator[tuple[str, str]]:
    yield from (("In full", text) for text in _unique(text for each in checks for text in _cut_operands(each)))
    yield from (("Message", text) for text in _unique(each.message for each in checks))
    yield from (("If broken", text) for text in _unique(_outcome(each.enforcement) for each in checks))
    if any(isinstance(each, Requirement) and each.on_update == "always" for each in checks):
        yield "Updates", "an old fault counts too"
    yield from (("Help", text) for text in _unique(each.help for each in checks))
    for name in _unique(waiver.name for each in checks for waiver in each.waivers):
        if name in exceptions:
            yield "Exception", f"{name}, {_describe_exception(exceptions[name], place)}"


def _cut_operands(check: Check) -> Iterator[str]:
    """A demand has to fit in a denial, so it cuts a long list short."""
    conditions = [*([check.condition] if isinstance(check, Requirement) else []), *check.when, *check.unless]
    for leaf in (leaf for condition in conditions for leaf in condition.leaves) if "..." in check.demand else ():
        if isinstance(leaf, Comparison) and "..." in leaf.demand() and not leaf.hides_value:
            for name, operand in (leaf.written or leaf.operands).items():
                yield f"{leaf.field} {name} {json.dumps(operand, ensure_ascii=False, default=str)}"


def _of_policies(policies: Sequence[Object], model: Spec) -> list[Entry]:
    """The kinds that come from templates say each rule in its validations' messages."""
    messages: dict[str, list[str]] = {}
    advice = " ".join((model.spec.help or "").split())
    for policy in policies:
        for name, validation in zip(_rule_names(policy), policy["spec"].get("validations", ()), strict=False):
            message = _RULES_IN_WORDS.get((model.kind, name), validation["message"])
            messages.setdefault(name, []).append(message.removesuffix(advice).strip())
    return [Entry(name, _unique(texts), []) for name, texts in messages.items()]


def _facts(
    spec: CompiledSpec, model: Spec, policies: Sequence[Object], place: Place | None
) -> Iterator[tuple[str, str]]:
    fields, rules = model.spec, spec.rule_set
    if rules:
        match = getattr(fields, "match", None)
        kinds = match.kinds if match else [getattr(fields, "kind", "AnyPod")]
        moments = [_OPERATION_NAMES[each] for each in rules.operations if each in _OPERATION_NAMES]
        is_written = any(not target.connect for target in rules.checks)
        yield (
            "For",
            ", ".join(_KIND_NAMES.get(each, each) for each in kinds) + f", on {' and '.join(moments)}" * is_written,
        )
        if rules.selector:
            yield "Only with the labels", str(_selector(rules.selector))
        if rules.callers:
            yield "Only requests from", rules.callers.describe(in_full=True)
    else:
        names = (
            name
            for each in policies
            for rule in each["spec"]["matchConstraints"]["resourceRules"]
            for name in rule["resources"]
        )
        yield "For", ", ".join(_unique(name.partition("/")[0] for name in names))
    yield from (
        (label, ", ".join(values)) for field, label in _DEVICE_FACTS.items() if (values := getattr(fields, field, None))
    )
    if isinstance(fields, PodSecurityFields):
        yield "Pod Security Standard", f"{fields.level}, version {fields.version}"
    if isinstance(fields, FieldMutabilityFields) and fields.frozen:
        yield from (("Anyone may add and remove items of", each.field) for each in fields.items if not each.by)
        yield from (("Anyone may change", each.field) for each in fields.mutable if not each.by)
    if isinstance(fields, ClusterTemplateFields):
        copies = [each["metadata"] for each in spec.manifests if "namespace" in each["metadata"]]
        homes = ", ".join(each["namespace"] for each in copies if not place or each["namespace"] == place.name)
        yield (
            "Template",
            f"the ResourceClaimTemplate {copies[0]['name']}, in {homes}" if homes else "not published here",
        )
    elif fields.namespaces and (where := _describe_namespaces(fields.namespaces, place)):
        yield "Namespaces", where
    if isinstance(fields, DeviceAccessFields):
        allowed = [
            _describe_allowance(each, place) for each in fields.allow if not place or place.may_be_in(each.namespaces)
        ]
        yield from (("Allowed", each) for each in allowed or ["not in this namespace" if place else "nowhere"])
    if fields.exempt:
        yield "Exempt", fields.exempt.describe(in_full=True)
    if any(each["kind"] == "ValidatingAdmissionPolicy" for each in policies):
        yield "If broken", _outcome(actions_of(fields.enforcement))
    else:
        yield "Effect", "the cluster makes these changes, in order, before it validates the object"
    if fields.help:
        yield "Help", fields.help


def _outcome(actions: Sequence[str]) -> str:
    return (
        " and ".join(_OUTCOMES[each] for each in actions)
        if list(actions) != ["audit"]
        else f"admitted, and {_OUTCOMES['audit']}"
    )


def _describe_namespaces(namespaces: Namespaces, place: Place | None) -> str:
    """For one namespace, only what is not known of it."""
    labels = str(_selector(namespaces.selector))
    if place:
        return f"only if {place.name} has the labels {labels}" if labels and place.labels is None else ""
    parts = [", ".join(namespaces.names or ["all"]), labels and f"with the labels {labels}"]
    return " ".join(filter(None, parts)) + f", except {', '.join(namespaces.exclude)}" * bool(namespaces.exclude)


def _describe_allowance(allowance: Allowance, place: Place | None) -> str:
    limit = f"at most {allowance.max_devices}" if allowance.max_devices else "any number of"
    terms = (
        f"{limit} devices in one claim or pod, {'and may' if allowance.tolerations else 'and may not'} tolerate taints"
    )
    where = _describe_namespaces(allowance.namespaces, place)
    return f"{terms} (namespaces: {where})" if where else terms


def _describe_exception(exception: ExceptionFields, place: Place | None) -> str:
    limits = {
        "namespaces": ", ".join(() if place else exception.namespaces or ()),
        "names": ", ".join(exception.names or ()),
        "service accounts": ", ".join(exception.service_account_names or ()),
        "labels": str(_selector(exception.selector)),
        "containers": ", ".join(exception.containers or ()),
        "images": ", ".join(exception.images or ()),
    }
    scope = "; ".join(f"{name} {values}" for name, values in limits.items() if values)
    upkeep = [
        exception.owner and f"Owner: {exception.owner}.",
        exception.review_by and f"Review by {exception.review_by}.",
    ]
    reason = exception.reason.strip()
    reason += "" if reason.endswith((".", "!", "?")) else "."
    return " ".join([f"for {scope or 'everything' + ' here' * bool(place)}.", reason, *filter(None, upkeep)])


def _selector(selector: LabelSelector | None) -> Selector:
    return Selector.parse(selector_of(selector))


def _fits(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


def _unique(texts: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
