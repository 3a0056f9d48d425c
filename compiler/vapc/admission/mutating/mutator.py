"""Runs one policy's mutations in turn, under one binding and one parameter."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from vapc.admission.activation import Activation
from vapc.admission.conditions import meets_conditions
from vapc.admission.decision import Rule
from vapc.admission.enforcement import Findings
from vapc.admission.evaluation import Evaluator, StageError
from vapc.admission.faults import waivers
from vapc.admission.mutating import footprints
from vapc.admission.mutating.errors import MutationError, RequestError
from vapc.admission.mutating.json_patch import NO_VALUE, Operation, apply_patch
from vapc.admission.mutating.merging import apply_configuration
from vapc.admission.mutating.patched import defaulted
from vapc.admission.mutating.values import Converter
from vapc.admission.policies import Binding, Mutation
from vapc.cel.initializers import Initializer
from vapc.cel.values import Value, type_of
from vapc.kube.problems import Problem
from vapc.kube.schema import Schema
from vapc.source import Object

NotePaths = Callable[[Iterable[footprints.Path]], None]


class Subject:
    """The request's object in one version of its kind, as the policies that match that version change it."""

    __slots__ = (
        "activation",
        "conversion_error",
        "has_merged_a_list",
        "is_only_a_body",
        "is_patched",
        "schema",
        "warnings",
    )

    def __init__(self, activation: Activation, schema: Schema, is_only_a_body: bool, conversion_error: str) -> None:
        self.activation, self.schema = activation, schema
        self.is_only_a_body = is_only_a_body
        """It is no resource's own kind, as a Scale is not. The server has no schema to merge such a body by."""
        self.conversion_error = conversion_error
        """Why the server cannot convert a patched object back to the version that was sent, if it cannot."""
        self.is_patched = False
        """Whether a mutation has run without an error. It need not have changed anything."""
        self.has_merged_a_list = False
        self.warnings: list[Problem] = []


class Mutator:
    """A mutating policy under one of its bindings."""

    __slots__ = ("_evaluator", "binding", "policy")

    def __init__(self, evaluator: Evaluator, binding: Binding) -> None:
        self._evaluator, self.policy, self.binding = evaluator, evaluator.policy, binding

    def applies(self, activation: Activation, findings: Findings) -> bool:
        try:
            return not self.policy.conditions or meets_conditions(
                self._evaluator, self.binding.name, activation, findings
            )
        except StageError as error:
            self._fail(error.rule, str(error), findings)
            return False

    def mutate(self, subject: Subject, findings: Findings, note_writes: NotePaths | None) -> Rule | None:
        """Gives the last mutation that changed the object. After a RequestError, `findings` has the denial."""
        findings.matched[self.policy.name] = None
        activation, changed_by = subject.activation, None
        for mutation in self.policy.mutations if activation["object"] is not None else ():
            rule, before = mutation.expression.rule, activation["object"]
            if self.policy.exceptions and findings.inquiry.waivers:
                findings.waived += tuple(waivers(self._evaluator, activation, mutation))
            try:
                after = self._patched(mutation, subject, note_writes)
            except (MutationError, StageError) as error:
                self._fail(rule, str(error), findings)
                continue
            except RequestError as error:
                findings.refuse(rule, self.binding.name, error.reason, str(error))
                raise
            subject.is_patched = True
            is_changed = after is not before and after != before
            findings.outcome(rule, self.binding.name, "changed" if is_changed else "unchanged")
            if is_changed:
                activation["object"], changed_by = after, rule
                if note_writes:
                    note_writes(footprints.changes(before, after))
        return changed_by

    def _patched(self, mutation: Mutation, subject: Subject, note_writes: NotePaths | None) -> Object:
        activation, is_merged = subject.activation, mutation.patch_type == "ApplyConfiguration"
        obj: Object = activation["object"]
        result = self._evaluator.mutation(mutation.expression, activation)
        if result == [] and not (is_merged or subject.conversion_error):
            return obj
        converter = Converter(mutation.expression.program.checked.root, activation, self.policy.release)
        if is_merged:
            if type(result) is not Initializer:
                raise MutationError(
                    f"unsupported return type from ApplyConfiguration expression: {type_of(result).name}"
                )
            patch = converter.apply_configuration(result)
            if note_writes:
                note_writes(footprints.leaves(patch))
            subject.has_merged_a_list |= subject.schema.keeps_unknown_fields and _holds_a_list(patch)
            if subject.is_only_a_body:
                kind = f"{'' if '/' in obj['apiVersion'] else '/'}{obj['apiVersion']}, Kind={obj['kind']}"
                reason = f"failed to convert patch object to typed object: no corresponding type for {kind}"
                raise MutationError(f"error applying patch: {reason}")
            patched = apply_configuration(obj, patch, subject.schema)
        else:
            operations = _operations(result, converter)
            if note_writes:
                pointers = [each.path for each in operations] + [each.source for each in operations if each.source]
                note_writes(map(footprints.pointed_at, pointers))
            patched = apply_patch(obj, operations, self.policy.release)
        if patched is not obj:
            obj = defaulted(patched, obj, subject.schema, is_merged, subject.warnings)
        if subject.conversion_error:
            raise MutationError(subject.conversion_error)
        return obj

    def _fail(self, rule: Rule, text: str, findings: Findings) -> None:
        findings.matched[self.policy.name] = None
        findings.outcome(rule, self.binding.name, "error", text)
        if self.policy.fails_closed:
            findings.deny(rule, self.binding.name, text)


def _holds_a_list(patch: Value) -> bool:
    """Outside the metadata, whose schema is always known."""
    inner = (value for name, value in patch.items() if name != "metadata") if type(patch) is dict else ()
    return type(patch) is list or any(map(_holds_a_list, inner))


def _operations(result: Value, converter: Converter) -> list[Operation]:
    # The types were checked, but a value can come through `dyn`.
    if type(result) is not list:
        raise MutationError("type mismatch: JSONPatchType.expression should evaluate to array")
    operations = []
    for item in result:
        if type(item) is not Initializer or item.name != "JSONPatch":
            raise MutationError("type mismatch: JSONPatchType.expression should evaluate to array of JSONPatch")
        fields = item.fields
        value = converter.patch_value(fields["value"]) if "value" in fields else NO_VALUE
        operations.append(Operation(fields.get("op", ""), fields.get("path", ""), fields.get("from", ""), value))
    return operations
