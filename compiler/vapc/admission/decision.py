"""What admission decides about a request, and on demand why."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from vapc.diagnostics import Diagnostic, Position
from vapc.kube.metadata import without_stand_ins
from vapc.source import Document, FieldPath, Object

Result = Literal["held", "failed", "changed", "unchanged", "error"]
"""A validation holds or fails, and a mutation changes the object or leaves it unchanged."""


class Rule(NamedTuple):
    """A validation or a mutation, or another part of a policy that can fail a request, such as a match condition."""

    policy: str
    spec: str
    """The spec that the policy was compiled from; for a plain policy, its own name."""
    name: str
    """The name that the spec gave the rule, or else its place: `validations[0]`, `matchConditions[1]`, `paramRef`."""
    expression: str
    document: Document
    path: FieldPath

    @property
    def description(self) -> str:
        """That of the spec, if the policy was compiled from one that has a description."""
        annotations = self.document.value["metadata"].get("annotations") or {}
        return str(annotations.get("vapc/description") or "")

    @property
    def is_mutating(self) -> bool:
        return str(self.document.value["kind"]).startswith("Mutating")

    def position(self) -> Position:
        return self.document.position(self.path)


class Violation(NamedTuple):
    """A rule that a request failed, under one binding and one parameter."""

    rule: Rule
    binding: str
    """Empty where the policy itself is misconfigured."""
    actions: Sequence[str]
    message: str
    reason: str = "Invalid"
    is_error: bool = False
    """The rule was not false: it could not be evaluated, and the policy fails closed."""
    values: Sequence[tuple[str, str]] = ()
    """With `explain`: each sub-expression that made the rule fail, and its value written as CEL."""
    server_text: str = ""
    """The whole denial, where the server refuses a mutated object in words of its own."""
    faults: Sequence[str] = ()
    """On inquiry: each place where the rule fails, with the value there. Empty if the policy does not tell them."""

    @property
    def origin(self) -> str:
        """The policy and the binding, as the server names them."""
        binding = f" with binding '{self.binding}'" if self.binding else ""
        if self.rule.is_mutating:
            return f"policy '{self.rule.policy}'{binding}" if binding else f'policy "{self.rule.policy}"'
        return f"ValidatingAdmissionPolicy '{self.rule.policy}'{binding}"

    def denial(self, resource: str, name: str) -> str:
        """The server's text for a request that this denies."""
        if self.rule.is_mutating:
            return self.server_text or f"{self.origin} denied request: {self.message}"
        quoted = json.dumps(name or "Unknown", ensure_ascii=False)
        return f"{resource} {quoted} is forbidden: {self.origin} denied request: {self.message}"

    def to_json(self) -> dict[str, Any]:
        return {
            "policy": self.rule.policy,
            "spec": self.rule.spec,
            "rule": self.rule.name,
            "actions": list(self.actions),
            "message": self.message,
        }


class Outcome(NamedTuple):
    """How one evaluation of a rule ended. An error is here even if failurePolicy: Ignore let it pass."""

    rule: Rule
    binding: str
    result: Result
    error: str = ""


class Mismatch(NamedTuple):
    """Why a policy, or one of its bindings, was not applied to a request."""

    policy: str
    binding: str
    """Empty where the policy's own constraints did not match."""
    test: str
    """The field that decided, such as `resourceRules`, `namespaceSelector` or `matchConditions`."""
    detail: str


class Inquiry(NamedTuple):
    """What to find out beyond the server's answer."""

    faults: bool = False
    waivers: bool = False


NO_INQUIRY = Inquiry()


class Trace(NamedTuple):
    outcomes: list[Outcome]
    mismatches: list[Mismatch]


class Decision(NamedTuple):
    verdict: Literal["allow", "deny"]
    reason: str
    message: str
    """The server's full text. It and `reason` are empty unless the request is denied."""
    warnings: Sequence[str]
    audit_annotations: Mapping[str, str]
    violations: Sequence[Violation]
    """Every failed rule, whatever its actions, in the order of the policies."""
    matched: Sequence[str]
    """The policies that were applied: they and a binding matched, and no match condition was false."""
    resource: str
    """With its group, as in `deployments.apps`."""
    namespace: str
    """Empty for a cluster-scoped object."""
    name: str
    diagnostics: Sequence[Diagnostic]
    """Notes and warnings about the request's objects."""
    trace: Trace | None
    prepared: Object | None = None
    """The object as the validating policies saw it, if it is admitted."""
    read_back: Callable[[Object], Object] = dict
    shows_object: bool = False
    """Whether a mutating policy is loaded, so that the object is part of the decision."""
    alternatives: Sequence[Decision] = ()
    """What the server decides if it runs the mutating policies in another order, where that differs."""
    waived: Sequence[str] = ()
    """On inquiry: the exceptions that covered a fault."""

    @property
    def object(self) -> Object | None:
        """The object as admitted. None if the request is denied, or has none."""
        return self.prepared and without_stand_ins(self.read_back(self.prepared))

    @property
    def denials(self) -> list[Violation]:
        """`message` tells of the first."""
        return [violation for violation in self.violations if "Deny" in violation.actions]

    @property
    def reportable_denials(self) -> list[tuple[Violation, str]]:
        """Each denial that a server might report, with its text: it takes policies and bindings in no fixed order."""
        first: dict[str, Violation] = {}
        for violation in self.denials:
            first.setdefault(violation.origin, violation)
        return [(violation, violation.denial(self.resource, self.name)) for violation in first.values()]

    def to_json(self, with_object: bool = True) -> dict[str, Any]:
        denial = {"reason": self.reason, "message": self.message} if self.verdict == "deny" else {}
        return {
            "verdict": self.verdict,
            **denial,
            "warnings": list(self.warnings),
            "auditAnnotations": dict(self.audit_annotations),
            **({"object": self.object} if with_object and self.shows_object and self.prepared else {}),
        }
