"""Decides a suite's cases offline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from vapc.admission import Admission, Cluster, Decision
from vapc.diagnostics import Diagnostic, InputError, did_you_mean
from vapc.live import Answer
from vapc.loading import load_manifests
from vapc.testing.expectations import unmet_expectations
from vapc.testing.suites import Case, Suite


class CaseResult(NamedTuple):
    case: Case
    decision: Decision
    problems: Sequence[str]
    """Why the case fails, a sentence each."""
    answer: Answer | None = None
    """The real server's, in a live run."""

    @property
    def passed(self) -> bool | None:
        """None for a case that expects nothing, unless a live server disagrees with its decision."""
        if self.problems:
            return False
        return True if self.case.expectation else None

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Notes and warnings: about the objects, and about a rule that broke without failing the case."""
        decision, expected = self.decision, self.case.expectation
        assert decision.trace
        found = list(decision.diagnostics)
        if self.passed and expected and expected.verdict == "allow" and not expected.warnings:
            for outcome in decision.trace.outcomes:
                if outcome.result == "error":
                    rule, error = outcome.rule, outcome.error
                    message = f"the request is allowed, but {rule.name} of {rule.spec} was not evaluated: {error}"
                    found.append(Diagnostic("evaluation-error", message, self.case.position, severity="warning"))
        return found


class Runner:
    """A suite with its policies compiled. Raises InputError if they cannot be used."""

    def __init__(self, suite: Suite, engine_name: str = "native") -> None:
        self.suite = suite
        self.manifests, compiled = load_manifests(suite.policies, suite.release, suite.cluster)
        self.admission = Admission(self.manifests, Cluster(suite.release, suite.cluster), engine_name)
        if not self.admission.policy_names:
            hint = "list a spec, or a ValidatingAdmissionPolicy and its binding"
            position = suite.document.position(("policies",), key=True)
            raise InputError(Diagnostic("no-policies", "the suite has no policy to test", position, hint))
        errors, of_cluster = self.admission.cluster.mistakes_in(self.admission.cluster.documents)
        if errors:
            raise InputError(*errors)
        self.diagnostics = [*suite.diagnostics, *compiled, *self.admission.diagnostics, *of_cluster]
        """Notes and warnings about the suite, its policies and its cluster."""

    def run(self, case: Case) -> CaseResult:
        """Raises InputError if the case cannot be decided, as when a value in its object has the wrong type."""
        try:
            decision = self.admission.decide(case.request, explain=True)
        except InputError as error:
            placed = (each._replace(position=each.position or case.position) for each in error.diagnostics)
            raise InputError(*placed) from None
        if not (expected := case.expectation):
            return CaseResult(case, decision, [])
        problems = list(unmet_expectations(expected, decision))
        if problems and expected.policy:
            problems += self._unknown_policy(expected.policy)
        return CaseResult(case, decision, problems)

    def _unknown_policy(self, name: str) -> list[str]:
        names = {*self.admission.policy_names, *(rule.spec for rule in self.admission.rules)}
        problem = f'no spec or policy of this suite is named "{name}"'
        return [] if name in names else ["; ".join(filter(None, [problem, did_you_mean(name, sorted(names))]))]
