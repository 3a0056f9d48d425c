"""Decides a suite's cases offline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from vapc.admission import Admission, Cluster, Decision, Mismatch
from vapc.admission.never_applied import require_effect
from vapc.admission.policies import Policy
from vapc.diagnostics import Diagnostic, InputError, did_you_mean
from vapc.live import Answer
from vapc.loading import load_manifests
from vapc.testing.admitted import absent_by_mistake
from vapc.testing.expectations import unmet_expectations
from vapc.testing.model import Expectation
from vapc.testing.suites import Case, Suite


class CaseResult(NamedTuple):
    case: Case
    decision: Decision
    problems: Sequence[str]
    """Why the case fails, a sentence each."""
    answer: Answer | None = None
    """The real server's, in a live run."""
    near_misses: Sequence[Mismatch] = ()
    """Why policies were not applied, but for those that are about other resources."""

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
        if self.passed and expected and decision.verdict == "allow" and not (expected.warnings or expected.message):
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
        self.manifests, compiled = load_manifests(suite.policies, suite.release, suite.cluster, suite.project)
        self.admission = Admission(self.manifests, Cluster(suite.release, suite.cluster), engine_name)
        if not self.admission.policy_names:
            hint = "list a spec, or a plain admission policy and its binding"
            position = suite.document.position(("policies",), key=True)
            raise InputError(*compiled, Diagnostic("no-policies", "the suite has no policy to test", position, hint))
        idle = require_effect(self.admission)
        self._spec_of = {policy.name: policy.spec_name for policy in self.admission.policies}
        errors, of_cluster = self.admission.cluster.mistakes_in(self.admission.cluster.documents)
        if errors:
            raise InputError(*errors)
        self.diagnostics = [*suite.diagnostics, *compiled, *self.admission.diagnostics, *idle, *of_cluster]
        """Notes and warnings about the suite, its policies and its cluster."""

    def run(self, case: Case) -> CaseResult:
        """Raises InputError if the case cannot be decided, as when a value in its object has the wrong type."""
        try:
            decision = self.admission.decide(case.request, explain=True)
        except InputError as error:
            placed = (each._replace(position=each.position or case.position) for each in error.diagnostics)
            raise InputError(*placed) from None
        expected = case.expectation
        problems = list(unmet_expectations(expected, decision, self._spec_of)) if expected else []
        for other in decision.alternatives:
            if expected and not problems:
                unmet = unmet_expectations(expected, other, self._spec_of)
                problems = [f"if the mutating policies run in another order, {problem}" for problem in unmet]
        if expected and problems:
            problems += self._unknown_names(expected)
        if expected and expected.object and (obj := decision.prepared):
            schema = self.admission.cluster.catalog.body_schema(obj["apiVersion"], obj["kind"])
            mistakes = absent_by_mistake(expected.object, schema)
            warnings = [Diagnostic("unknown-field", text, case.position, hint, "warning") for text, hint in mistakes]
            decision = decision._replace(diagnostics=[*decision.diagnostics, *warnings])
        return CaseResult(case, decision, problems, near_misses=self._near_misses(decision, expected))

    def _unknown_names(self, expected: Expectation) -> Iterator[str]:
        policies = {*self._spec_of, *self._spec_of.values()}
        rules = {f"{rule.spec}/{rule.name}" for rule in self.admission.rules}
        for noun, names, known in (
            ("spec or policy", [*filter(None, [expected.policy]), *(expected.ran or ())], policies),
            ("rule", expected.rules or (), rules),
        ):
            for name in (name for name in names if name not in known):
                hint = did_you_mean(name, sorted(known))
                yield f'no {noun} of this suite is named "{name}"{f"; {hint}" if hint else ""}'

    def _near_misses(self, decision: Decision, expected: Expectation | None) -> list[Mismatch]:
        assert decision.trace
        near = _policies_about(decision.resource.partition(".")[0], tuple(self.admission.policies))
        # Of a spec that the case counts on and that has no policy about this resource, any policy is worth showing.
        specs = set(self._spec_of.values())
        wanted = specs if len(specs) == 1 else expected.names if expected else set()
        absent = wanted - near - {self._spec_of[name] for name in near}
        return [
            each
            for each in decision.trace.mismatches
            if each.policy in near or absent & {each.policy, self._spec_of.get(each.policy)}
        ]


@lru_cache(maxsize=256)
def _policies_about(plural: str, policies: tuple[Policy, ...]) -> frozenset[str]:
    return frozenset(
        policy.name
        for policy in policies
        if any(entry.partition("/")[0] in ("*", plural) for rule in policy.match.rules for entry in rule.resources)
    )
