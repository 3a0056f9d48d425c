"""Each module finds one family of mistakes in a policy's Analysis."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis, FieldsChecked
from vapc.lint.checks import (
    bypasses,
    constants,
    containers,
    crashes,
    fields,
    idle_rules,
    lockouts,
    messages,
    mutations,
    pairing,
    patterns,
    resources,
    selection,
    side_effects,
    subjects,
    values,
)


def findings_in(analysis: Analysis, reads: FieldsChecked) -> Iterator[Diagnostic]:
    yield from resources.unserved_param_kind(analysis.policy, analysis.catalog)
    yield from pairing.unmatched_bindings(analysis)
    yield from pairing.unusable_params(analysis)
    yield from selection.unreachable_connections(analysis)
    yield from selection.blind_object_selectors(analysis)
    yield from selection.idle_namespace_selectors(analysis)
    yield from selection.contradictory_selectors(analysis)
    yield from selection.wildcard_names(analysis)
    if not analysis.spec or any(analysis.spec.texts("cel")):
        yield from _in_own_cel(analysis)
    yield from subjects.impossible_names(analysis)
    yield from lockouts.vanishing_parameters(analysis)
    yield from lockouts.wildcard_with_custom_parameters(analysis)
    if not analysis.policy.is_mutating:
        yield from _in_validating(analysis, reads)
    elif not analysis.spec:
        yield from mutations.faulty_patches(analysis)
        yield from side_effects.harmful_mutations(analysis)
        yield from side_effects.pinned_versions(analysis)


def _in_own_cel(analysis: Analysis) -> Iterator[Diagnostic]:
    causes = [
        *values.impossible_operands(analysis),
        *fields.unknown_fields(analysis),
        *fields.escaped_keys(analysis),
        *fields.namespace_in_conditions(analysis),
        *patterns.eaten_escapes(analysis),
        *constants.foregone_tests(analysis),
        *constants.constant_comparisons(analysis),
    ]
    # Each of those can make a whole rule constant, and says better why.
    yield from causes or idle_rules.never_failing(analysis)
    yield from fields.failing_reads(analysis)


def _in_validating(analysis: Analysis, reads: FieldsChecked) -> Iterator[Diagnostic]:
    yield from pairing.lost_warnings(analysis)
    yield from messages.code_in_messages(analysis)
    yield from messages.failing_messages(analysis)
    yield from crashes.type_checker_crashes(analysis)
    yield from bypasses.unmatched_subresources(analysis, reads)
    yield from containers.unchecked_containers(analysis, reads)
    yield from bypasses.unconverted_versions(analysis)
    yield from bypasses.named_deletions(analysis)
    yield from lockouts.blocked_deletions(analysis)
