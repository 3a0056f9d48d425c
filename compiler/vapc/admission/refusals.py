"""What the API server refuses in a policy or a binding whose fields have the right types."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from vapc.admission.policies import PATCH_FIELDS, Binding, Policy, PolicyExpression
from vapc.admission.request import OPERATIONS
from vapc.admission.resource_rules import MatchResources, ResourceRule
from vapc.admission.texts import byte_length, trim
from vapc.cel import names
from vapc.cel.errors import CompileError
from vapc.cel.parser import parse
from vapc.cel.syntax import Identifier
from vapc.diagnostics import Diagnostic, did_you_mean
from vapc.kube.catalog import split_api_version
from vapc.kube.selectors import selector_problems
from vapc.releases import Release
from vapc.source import Document, FieldPath, Object

MAX_MATCH_CONDITIONS = 64
MAX_AUDIT_ANNOTATIONS = 20
MAX_VALUE_EXPRESSION_BYTES = 5 * 1024
MAX_ANNOTATION_BYTES = 256 * 1024

_RENAME = "lower-case letters and digits are always safe"


class _Findings:
    """Collects the refusals of one document."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.found: list[Diagnostic] = []

    def add(self, code: str, path: FieldPath, message: str, hint: str) -> None:
        self.found.append(Diagnostic(code, message, self.document.position(path), hint))

    def require(self, path: FieldPath, value: object, hint: str | None = None) -> bool:
        if not value:
            self.add("missing-field", path, f"{_written(path)} is required", hint or "give it a value")
        return bool(value)

    def one_of(self, path: FieldPath, value: str | None, choices: Sequence[str]) -> None:
        if value is not None and value not in choices:
            message = f'{_written(path)} is "{value}", and must be one of {", ".join(choices)}'
            self.add("invalid-value", path, message, did_you_mean(value, choices) or f"write {choices[0]}, for one")

    def syntax(self, path: FieldPath, value: str, problems: Sequence[str]) -> None:
        if problems:
            self.add("invalid-name", path, f'{_written(path)} cannot be "{value}": {problems[0]}', _RENAME)

    def distinct(self, path: FieldPath, values: Sequence[str], *field: str) -> None:
        for index, value in enumerate(values):
            if value in values[:index]:
                self.add("duplicate-item", (*path, index, *field), f'{_written(path)} has "{value}" twice', "keep one")

    def at_most(self, path: FieldPath, items: Sequence[object], limit: int) -> None:
        if len(items) > limit:
            self.add(
                "over-limit",
                (*path, limit),
                f"{_written(path)} has {len(items)} items, and may have {limit}",
                "join some, or split the policy",
            )


def policy_refusals(policy: Policy) -> list[Diagnostic]:
    findings, spec = _Findings(policy.document), policy.spec
    _check_metadata(findings, policy.metadata)
    findings.one_of(("spec", "failurePolicy"), spec.get("failurePolicy"), ("Fail", "Ignore"))
    if policy.param_kind is not None:
        _check_param_kind(findings, policy.param_kind)
    findings.require(("spec", "matchConstraints", "resourceRules"), policy.match.rules)
    _check_match(findings, ("spec", "matchConstraints"), spec.get("matchConstraints") or {}, policy.match)
    if policy.is_mutating:
        _check_mutations(findings, policy)
    else:
        findings.require(("spec", "validations"), policy.validations or policy.annotations, "or give auditAnnotations")
    _check_conditions(findings, policy)
    _check_variables(findings, policy)
    _check_validations(findings, policy)
    _check_annotations(findings, policy)
    for expression in policy.expressions():
        if findings.require(expression.rule.path, trim(expression.rule.expression)):
            findings.found += _cel_refusals(expression)
    return findings.found


def binding_refusals(binding: Binding) -> list[Diagnostic]:
    findings = _Findings(binding.document)
    _check_metadata(findings, binding.metadata)
    if findings.require(path := ("spec", "policyName"), binding.policy_name):
        findings.syntax(path, binding.policy_name, names.dns1123_subdomain_problems(binding.policy_name))
    if binding.param_ref:
        _check_param_ref(findings, binding.spec["paramRef"])
    _check_match(findings, ("spec", "matchResources"), binding.spec.get("matchResources") or {}, binding.match)
    if binding.is_mutating:
        _check_no_deletion(findings, binding.match)
        return findings.found
    findings.require(path := ("spec", "validationActions"), binding.actions, "write validationActions: [Deny]")
    findings.distinct(path, binding.actions)
    for index, action in enumerate(binding.actions):
        findings.one_of((*path, index), action, ("Deny", "Warn", "Audit"))
    if {"Deny", "Warn"} <= set(binding.actions):
        findings.add("invalid-value", path, "a binding cannot both Deny and Warn", "keep one of the two")
    return findings.found


def _check_metadata(findings: _Findings, metadata: Object) -> None:
    if findings.require(("metadata", "name"), name := metadata.get("name", "")):
        findings.syntax(("metadata", "name"), name, names.dns1123_subdomain_problems(name))
    if prefix := metadata.get("generateName"):
        problems = names.dns1123_subdomain_problems(re.sub("-$", "a", prefix))
        findings.syntax(("metadata", "generateName"), prefix, problems)
    for index, finalizer in enumerate(metadata.get("finalizers") or ()):
        findings.syntax(("metadata", "finalizers", index), finalizer, names.qualified_name_problems(finalizer))
    for (_, *label), message in selector_problems({"matchLabels": metadata.get("labels")}):
        findings.add("invalid-name", ("metadata", "labels", *label), message, _RENAME)
    annotations = metadata.get("annotations") or {}
    for key in annotations:
        for problem in names.qualified_name_problems(key.lower())[:1]:
            findings.add(
                "invalid-name", ("metadata", "annotations", key), f'"{key}" cannot be a key: {problem}', _RENAME
            )
    if sum(byte_length(key + value) for key, value in annotations.items()) > MAX_ANNOTATION_BYTES:
        findings.add(
            "over-limit",
            ("metadata", "annotations"),
            f"annotations may hold {MAX_ANNOTATION_BYTES} bytes",
            "shorten them",
        )


def _check_param_kind(findings: _Findings, param_kind: Object) -> None:
    if findings.require(path := ("spec", "paramKind", "apiVersion"), api_version := param_kind.get("apiVersion", "")):
        group, version = split_api_version(api_version)
        problems = names.dns1123_subdomain_problems(group) if group else []
        findings.syntax(path, api_version, problems + names.dns1035_label_problems(version))
    if findings.require(path := ("spec", "paramKind", "kind"), kind := param_kind.get("kind", "")):
        findings.syntax(path, kind, names.dns1035_label_problems(kind.lower()))


def _check_param_ref(findings: _Findings, reference: Object) -> None:
    path, name, selector = ("spec", "paramRef"), reference.get("name", ""), reference.get("selector")
    if name and selector is not None:
        findings.add("invalid-value", (*path, "selector"), "a paramRef has a name or a selector, not both", "keep one")
    findings.require((*path, "name"), name or selector is not None, "or give a selector; {} selects all")
    findings.syntax((*path, "name"), name, _path_segment_problems(name))
    _check_selector(findings, (*path, "selector"), selector)
    action = reference.get("parameterNotFoundAction")
    if findings.require((*path, "parameterNotFoundAction"), action, "add parameterNotFoundAction: Deny, or Allow"):
        findings.one_of((*path, "parameterNotFoundAction"), action, ("Allow", "Deny"))


def _check_selector(findings: _Findings, path: FieldPath, selector: Object | None) -> None:
    for inner, message in selector_problems(selector or {}):
        findings.add("invalid-selector", (*path, *inner), message, "write it as in `matchLabels: {env: prod}`")


def _check_match(findings: _Findings, path: FieldPath, written: Object, match: MatchResources) -> None:
    findings.one_of((*path, "matchPolicy"), written.get("matchPolicy"), ("Equivalent", "Exact"))
    for field in ("namespaceSelector", "objectSelector"):
        _check_selector(findings, (*path, field), written.get(field))
    for rule in (*match.rules, *match.exclusions):
        _check_rule(findings, rule)


def _check_rule(findings: _Findings, rule: ResourceRule) -> None:
    path = rule.path
    for field, values in (("apiGroups", rule.groups), ("apiVersions", rule.versions), ("operations", rule.operations)):
        findings.require((*path, field), values, 'the core group is [""]' if field == "apiGroups" else None)
        if "*" in values and len(values) > 1:
            findings.add(
                "invalid-value", (*path, field), f'"*" must be alone in {field}', 'keep only "*", or only the names'
            )
    for index, version in enumerate(rule.versions):
        findings.require((*path, "apiVersions", index), version)
    for index, operation in enumerate(rule.operations):
        findings.one_of((*path, "operations", index), operation, (*OPERATIONS, "*"))
    findings.one_of((*path, "scope"), rule.scope, ("Cluster", "Namespaced", "*"))
    findings.require((*path, "resources"), rule.resources)
    for index, resource in enumerate(rule.resources):
        findings.require((*path, "resources", index), resource)
    for index, wildcard in _overlaps(rule.resources):
        message = f'"{wildcard}" already covers "{rule.resources[index]}"'
        findings.add("invalid-value", (*path, "resources", index), message, "keep one of the two")
    findings.distinct((*path, "resourceNames"), rule.names)
    for index, name in enumerate(rule.names):
        findings.syntax((*path, "resourceNames", index), name, _path_segment_problems(name))


def _overlaps(resources: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The overlaps that the server notices, which depend on the order, each with the wildcard that covers it."""
    if "*/*" in resources:
        yield from ((index, "*/*") for index in range(len(resources)) if index != resources.index("*/*"))
        return
    for index, entry in enumerate(resources):
        name, slash, subresource = entry.partition("/")
        earlier = [wildcard for wildcard in (f"{name}/*", f"*/{subresource}") if wildcard in resources[:index]]
        if slash and earlier:
            yield index, earlier[0]
    plain = [index for index, entry in enumerate(resources) if entry and "/" not in entry]
    if "*" in resources and resources[plain[-1]] != "*":
        yield plain[-1], "*"


def _check_conditions(findings: _Findings, policy: Policy) -> None:
    path, condition_names = ("spec", "matchConditions"), [name for name, _ in policy.conditions]
    findings.at_most(path, condition_names, MAX_MATCH_CONDITIONS)
    findings.distinct(path, condition_names, "name")
    for index, name in enumerate(condition_names):
        if findings.require((*path, index, "name"), name):
            findings.syntax((*path, index, "name"), name, names.qualified_name_problems(name))


def _check_variables(findings: _Findings, policy: Policy) -> None:
    for index, (name, _) in enumerate(policy.variables):
        path = ("spec", "variables", index, "name")
        if findings.require(path, name) and not _is_identifier(name, policy.release):
            findings.syntax(path, name, ["it must be a CEL identifier that is not a reserved word"])


def _is_identifier(name: str, release: Release) -> bool:
    try:
        return name.isidentifier() and isinstance(parse(name, release), Identifier)
    except CompileError:
        return False


def _check_validations(findings: _Findings, policy: Policy) -> None:
    for index, validation in enumerate(policy.validations):
        path, message = ("spec", "validations", index), trim(validation.message)
        if validation.message and not message:
            findings.add(
                "invalid-value", (*path, "message"), "a message cannot be blank", "write one, or remove the field"
            )
        if "\n" in message or "\r" in message:
            hint = "write it on one line, or fold it with >-"
            findings.add("invalid-value", (*path, "message"), "a message cannot have a line break", hint)
        findings.one_of((*path, "reason"), validation.reason, ("Forbidden", "Invalid", "RequestEntityTooLarge"))


def _check_mutations(findings: _Findings, policy: Policy) -> None:
    _check_no_deletion(findings, policy.match)
    path, reinvocation = ("spec", "reinvocationPolicy"), policy.spec.get("reinvocationPolicy")
    if findings.require(path, reinvocation, "add reinvocationPolicy: Never, or IfNeeded"):
        findings.one_of(path, reinvocation, ("Never", "IfNeeded"))
    findings.require(("spec", "mutations"), policy.entries("mutations"))
    for index, entry in policy.entries("mutations"):
        place, patch_type = ("spec", "mutations", index), entry.get("patchType", "")
        if findings.require((*place, "patchType"), patch_type, "write ApplyConfiguration or JSONPatch"):
            findings.one_of((*place, "patchType"), patch_type, list(PATCH_FIELDS))
        for other_type, field in PATCH_FIELDS.items() if patch_type in PATCH_FIELDS else ():
            if other_type == patch_type:
                findings.require(
                    (*place, field), field in entry, f"give it an expression, as patchType is {patch_type}"
                )
            elif field in entry:
                message = f"a mutation whose patchType is {patch_type} cannot have {field}"
                findings.add("invalid-value", (*place, field), message, f"remove it, or write patchType: {other_type}")


def _check_no_deletion(findings: _Findings, match: MatchResources) -> None:
    for rule in match.rules:
        if "DELETE" in rule.operations:
            path = (*rule.path, "operations", list(rule.operations).index("DELETE"))
            findings.add("invalid-value", path, "a mutating policy cannot match DELETE", "remove it")


def _check_annotations(findings: _Findings, policy: Policy) -> None:
    path, keys = ("spec", "auditAnnotations"), [key for key, _ in policy.annotations]
    findings.at_most(path, keys, MAX_AUDIT_ANNOTATIONS)
    findings.distinct(path, keys, "key")
    for index, (key, expression) in enumerate(policy.annotations):
        findings.syntax((*path, index, "key"), key, names.qualified_name_problems(f"policy/{key}"))
        if byte_length(trim(expression.rule.expression)) > MAX_VALUE_EXPRESSION_BYTES:
            message = f"a valueExpression may be {MAX_VALUE_EXPRESSION_BYTES} bytes long"
            findings.add("over-limit", expression.rule.path, message, "move a part of it to a variable")


def _cel_refusals(expression: PolicyExpression) -> Iterator[Diagnostic]:
    rule, error = expression.rule, expression.error
    if isinstance(error, CompileError):
        for problem in error.problems:
            position = rule.document.position(rule.path, offset=problem.offset, length=problem.length)
            yield Diagnostic("invalid-cel", problem.message, position, _scope_hint(problem.message) or problem.hint)
    elif error:
        yield Diagnostic("unsupported-cel", str(error), rule.position())


def _scope_hint(message: str) -> str | None:
    hints = {
        "params": "params needs spec.paramKind",
        "authorizer": "a messageExpression cannot use the authorizer",
        "variables": "variables needs spec.variables, and is out of reach in matchConditions",
    }
    return next((hint for name, hint in hints.items() if f"undeclared reference to '{name}'" in message), None)


def _path_segment_problems(name: str) -> list[str]:
    is_valid = name not in (".", "..") and "/" not in name and "%" not in name
    return [] if is_valid else ['a name cannot be "." or "..", or contain "/" or "%"']


def _written(path: FieldPath) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
