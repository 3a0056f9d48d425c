"""Policies and bindings, read from their manifests with their CEL compiled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from vapc.admission.decision import Rule
from vapc.admission.resource_rules import MatchResources
from vapc.cel.engine import Engine, Environment, Program
from vapc.cel.errors import CompileError, UnsupportedError
from vapc.cel.initializers import JSON_PATCH, OBJECT
from vapc.cel.types import BOOL, DYN, NULL, STRING, ListOf, Type
from vapc.kube.environments import environment, variable_type
from vapc.kube.selectors import Selector
from vapc.releases import Release
from vapc.source import Document, FieldPath, Object

GROUP = "admissionregistration.k8s.io"
POLICY, BINDING = "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"
MUTATING_POLICY, MUTATING_BINDING = "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"
PATCH_FIELDS = {"ApplyConfiguration": "applyConfiguration", "JSONPatch": "jsonPatch"}
"""For each patchType, the field of a mutation that holds its expression."""


class PolicyExpression:
    """One piece of CEL in a policy. It has either a `program` or an `error`."""

    __slots__ = ("environment", "error", "program", "rule")

    def __init__(self, rule: Rule, scope: Environment, engine: Engine, *result_types: Type) -> None:
        self.rule = rule
        self.environment = scope
        self.error: CompileError | UnsupportedError | None = None
        try:
            self.program: Program = engine.compile(rule.expression, scope, result_types)
        except (CompileError, UnsupportedError) as error:
            self.error = error


class Validation(NamedTuple):
    expression: PolicyExpression
    message: str
    message_expression: PolicyExpression | None
    reason: str


class Mutation(NamedTuple):
    patch_type: str
    expression: PolicyExpression


class Policy:
    """A validating or a mutating policy. `obj` is its document as the server decodes it, so the types are right."""

    def __init__(self, document: Document, obj: Object, release: Release, engine: Engine) -> None:
        self.document, self.release, self._engine = document, release, engine
        self.metadata: Object = obj["metadata"]
        self.spec: Object = obj.get("spec") or {}
        self.name: str = self.metadata.get("name", "")
        annotations = self.metadata.get("annotations") or {}
        self.spec_name: str = annotations.get("vapc/spec") or self.name
        self.match = MatchResources.parse(self.spec.get("matchConstraints") or {}, ("spec", "matchConstraints"))
        self.fails_closed = self.spec.get("failurePolicy") != "Ignore"
        self.param_kind: Object | None = self.spec.get("paramKind")
        self.is_mutating: bool = obj["kind"] == MUTATING_POLICY
        self.is_reinvoked = self.spec.get("reinvocationPolicy") == "IfNeeded"

        self.conditions = [
            (entry.get("name", ""), self._compile("matchConditions", index, "expression", None, BOOL))
            for index, entry in self.entries("matchConditions")
        ]
        self.variables: list[tuple[str, PolicyExpression]] = []
        declared = self._compile_variables()
        rule_names = annotations.get("vapc/rules", "").split(",")
        self.validations = self._compile_validations(declared, rule_names)
        named = annotations.get("vapc/faults", "").split(",")
        self.fault_variables = (
            dict(zip(self.validations, named, strict=True)) if len(named) == len(self.validations) else {}
        )
        """For a validation, the variable that lists its faults."""
        self.exceptions: list[str] = [*filter(None, annotations.get("vapc/exceptions", "").split(","))]
        """Those that say, for each Exception that is folded into the policy, what it covers of a request."""
        self.mutations = self._compile_mutations(declared, rule_names)
        self.annotations = [
            (entry.get("key", ""), self._compile("auditAnnotations", index, "valueExpression", declared, STRING, NULL))
            for index, entry in self.entries("auditAnnotations")
        ]

    def expressions(self) -> list[PolicyExpression]:
        """All of them. `rule.path[1]` and `rule.path[3]` tell what each is for."""
        messages = [each.message_expression for each in self.validations if each.message_expression]
        return [
            *(expression for _, expression in (*self.conditions, *self.variables)),
            *(each.expression for each in self.validations),
            *(each.expression for each in self.mutations),
            *messages,
            *(expression for _, expression in self.annotations),
        ]

    def entries(self, field: str) -> list[tuple[int, Object]]:
        return list(enumerate(self.spec.get(field) or ()))

    def rule(self, name: str, path: FieldPath, expression: str = "") -> Rule:
        return Rule(self.name, self.spec_name, name, expression, self.document, path)

    def _compile_variables(self) -> dict[str, Type] | None:
        declared: dict[str, Type] = {}
        for index, entry in self.entries("variables"):
            name, expression = entry.get("name", ""), self._compile("variables", index, "expression", declared)
            self.variables.append((name, expression))
            declared[name] = DYN if expression.error else variable_type(expression.program.result_type)
        return declared or None

    def _compile_validations(self, declared: dict[str, Type] | None, names: Sequence[str]) -> list[Validation]:
        entries, validations = self.entries("validations"), []
        for index, entry in entries:
            expression = self._compile("validations", index, "expression", declared, BOOL)
            if len(names) == len(entries) and names[index]:
                expression.rule = expression.rule._replace(name=names[index])
            computed = None
            if entry.get("messageExpression"):
                computed = self._compile("validations", index, "messageExpression", declared, STRING)
            validations.append(
                Validation(expression, entry.get("message", ""), computed, entry.get("reason", "Invalid"))
            )
        return validations

    def _compile_mutations(self, declared: dict[str, Type] | None, names: Sequence[str]) -> list[Mutation]:
        """But for those that lack the field which their patchType needs."""
        entries, mutations = self.entries("mutations"), []
        scope = environment(self.release, params=self.param_kind is not None, variables=declared, patch_types=True)
        for index, entry in entries:
            patch_type = entry.get("patchType", "")
            if (field := PATCH_FIELDS.get(patch_type)) and field in entry:
                name = names[index] if len(names) == len(entries) and names[index] else f"mutations[{index}]"
                path, source = ("spec", "mutations", index, field, "expression"), entry[field].get("expression", "")
                result_type = ListOf(JSON_PATCH) if patch_type == "JSONPatch" else OBJECT
                expression = PolicyExpression(self.rule(name, path, source), scope, self._engine, result_type)
                mutations.append(Mutation(patch_type, expression))
        return mutations

    def _compile(
        self, section: str, index: int, field: str, variables: dict[str, Type] | None, *result_types: Type
    ) -> PolicyExpression:
        source = self.spec[section][index].get(field, "")
        rule = self.rule(f"{section}[{index}]", ("spec", section, index, field), source)
        has_params, has_authorizer = self.param_kind is not None, field != "messageExpression"
        scope = environment(self.release, params=has_params, authorizer=has_authorizer, variables=variables)
        return PolicyExpression(rule, scope, self._engine, *result_types)


class ParamRef(NamedTuple):
    name: str
    namespace: str
    selector: Selector
    is_required: bool


class Binding:
    """That of a mutating policy has no actions."""

    def __init__(self, document: Document, obj: Object) -> None:
        self.document = document
        self.metadata: Object = obj["metadata"]
        self.spec: Object = obj.get("spec") or {}
        self.name: str = self.metadata.get("name", "")
        self.is_mutating: bool = obj["kind"] == MUTATING_BINDING
        self.policy_name: str = self.spec.get("policyName", "")
        self.actions: tuple[str, ...] = tuple(self.spec.get("validationActions") or ())
        self.match = MatchResources.parse(self.spec.get("matchResources") or {}, ("spec", "matchResources"))
        self.param_ref: ParamRef | None = None
        if (reference := self.spec.get("paramRef")) is not None:
            self.param_ref = ParamRef(
                reference.get("name", ""),
                reference.get("namespace", ""),
                Selector.parse(reference.get("selector")),
                is_required=reference.get("parameterNotFoundAction") == "Deny",
            )
