"""One policy, walked once for each kind of request that it can be given."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from vapc.admission import policies
from vapc.cel.syntax import Has, Identifier, Literal, Select, room_to_recurse, walk
from vapc.diagnostics import Diagnostic, Severity
from vapc.kube.catalog import Catalog, Resource
from vapc.lint.patches import Patch
from vapc.lint.requests import MatchedRequest, matched_requests
from vapc.lint.specs import SpecSource
from vapc.presence.knowledge import Facts, Identity, Known, Path, Place, presence
from vapc.presence.observations import (
    Hazard,
    Lookup,
    Observation,
    ParsedExpression,
    Site,
    doubtful,
    taken_for_granted,
    uncured,
    without_hazards,
)
from vapc.presence.scenarios import Scenario, root, scenario_of
from vapc.presence.unknown_fields import find_unknown_fields
from vapc.presence.walker import Outcome, Walker
from vapc.source import FieldPath

_Seen = TypeVar("_Seen", bound=Observation)


class Problem(NamedTuple):
    """A finding at a place in the policy's CEL, which may have been generated."""

    code: str
    site: Site
    message: str
    hint: str | None
    severity: Severity = "warning"


@dataclass(frozen=True)
class Trace:
    """`conditions` and `validations` decide the request. `rest` is what messages and annotations look at."""

    request: MatchedRequest
    scenario: Scenario
    conditions: list[Observation]
    validations: list[Outcome]
    rest: list[Observation]
    message_hazards: Mapping[int, list[Hazard]] = field(default_factory=dict)
    """For each validation that can fail and has a messageExpression, by its index."""
    mutations: Sequence[Outcome] = ()

    @cached_property
    def deciding(self) -> list[Observation]:
        """What is seen in a variable is here once, however many rules read it."""
        outcomes = (*self.validations, *self.mutations)
        return list(dict.fromkeys(self.conditions + [each for outcome in outcomes for each in outcome.observations]))

    @cached_property
    def observations(self) -> list[Observation]:
        return list(dict.fromkeys(self.deciding + self.rest))

    @property
    def may_object(self) -> bool:
        """Whether anything can come of this request."""
        return bool(self.mutations) or any(value.constant is not True for value, _ in self.validations)

    def reads(self) -> set[Path]:
        """The fields of `object` on which the decision rests."""
        places = (each.found for each in self.deciding if isinstance(each, Lookup))
        return {place.path[1:] for place in places if place and place.path[:1] == ("object",)}


class Analysis:
    def __init__(
        self, policy: policies.Policy, bindings: Sequence[policies.Binding], catalog: Catalog, spec: SpecSource | None
    ) -> None:
        """`spec` is what the policy was compiled from, if it was. Findings then point there."""
        self.policy, self.bindings, self.catalog = policy, bindings, catalog
        self.spec = spec
        self.is_generated = "vapc/spec" in (policy.metadata.get("annotations") or {})
        # An expression that does not compile has its own finding.
        self.expressions = {
            each: ParsedExpression(each.rule.path, each.rule.expression, each.program.checked.root)
            for each in policy.expressions()
            if not each.error
        }
        nodes = [node for expression in self.expressions.values() for node in walk(expression.root)]
        words = {node.value for node in nodes if isinstance(node, Literal) and isinstance(node.value, str)}
        self.words = words
        """The strings in its CEL."""
        self._variables_read = {node.field for node in nodes if isinstance(node, Select) and _is_variable(node)}
        param_kind = policy.param_kind or {}
        self.param_resource = catalog.find(param_kind.get("apiVersion", ""), param_kind.get("kind", ""))
        params = self._params()
        requests = matched_requests(policy, bindings, catalog, words)
        scenarios = [
            scenario_of(resource, operation, catalog, subresource=subresource, params=params, is_known=is_known)
            for resource, subresource, operation, _, is_known in requests
        ]
        scenarios = [each.before_validation() if policy.is_mutating else each for each in scenarios]
        self.traces: list[Trace] = []

        def walk_all(overlooked: Collection[Site]) -> Iterable[Observation]:
            self._overlooked = overlooked
            self.traces = list(map(self.trace, requests, scenarios))
            return (each for trace in self.traces for each in trace.observations)

        self.unknown_fields = find_unknown_fields(walk_all, scenarios, catalog)

    def allow_for(self, later: Catalog) -> None:
        """In an upgrade, a field that only a later release has is no mistake behind `has()` or `.?`."""
        if not self.unknown_fields:
            return
        lacking = {each.site.node for each in Analysis(self.policy, self.bindings, later, self.spec).unknown_fields}
        nodes = [node for expression in self.expressions.values() for node in walk(expression.root)]
        tested = {node.field for node in nodes if isinstance(node, Select) and node.optional}
        tested |= {node.select.field for node in nodes if isinstance(node, Has)}
        self.unknown_fields = [
            each
            for each in self.unknown_fields
            if (node := each.site.node) in lacking or not (isinstance(node, Select) and node.field in tested)
        ]

    @room_to_recurse()
    def trace(self, request: MatchedRequest, scenario: Scenario) -> Trace:
        walker = Walker(scenario, self._overlooked, is_mutating=self.policy.is_mutating)

        def outcome_of(expression: policies.PolicyExpression, facts: Facts) -> Outcome:
            parsed = self.expressions.get(expression)
            return walker.walk(parsed, facts) if parsed else Outcome(Known(), [])

        conditions = [outcome_of(expression, frozenset()) for _, expression in self.policy.conditions]
        matched = frozenset().union(*(value.facts_if(True) for value, _ in conditions))
        guards = frozenset().union(*(value.facts_if(True) - taken_for_granted(seen) for value, seen in conditions))
        in_conditions = uncured([each for _, observations in conditions for each in observations], guards)
        if any(value.constant is False for value, _ in conditions):
            return Trace(request, scenario, without_hazards(in_conditions), [], [])
        is_always_matched = all(value.constant is True for value, _ in conditions)

        rest: list[Observation] = []
        for name, expression in self.policy.variables:
            if expression in self.expressions:
                observations = walker.define(name, self.expressions[expression]).observations
                rest += [] if name in self._variables_read else without_hazards(observations)
        # Only the first failure is reported, so each validation guards those after it.
        validations: list[Outcome] = []
        facts = matched
        message_hazards: dict[int, list[Hazard]] = {}
        for index, validation in enumerate(self.policy.validations):
            value, observations = outcome_of(validation.expression, facts)
            if any(earlier.constant is False for earlier, _ in validations):
                observations = without_hazards(observations)
            validations.append(Outcome(value, observations if is_always_matched else doubtful(observations)))
            if validation.message_expression and value.constant is not True:
                # If it fails, the plain message stands in.
                in_message = outcome_of(validation.message_expression, facts | value.facts_if(False)).observations
                message_hazards[index] = [each for each in in_message if isinstance(each, Hazard)]
                rest += without_hazards(in_message)
            facts |= value.facts_if(True)
        for _, expression in self.policy.annotations:
            rest += doubtful(outcome_of(expression, matched).observations)
        in_conditions = in_conditions if len(conditions) < 2 else doubtful(in_conditions)
        mutations = [outcome_of(each.expression, matched) for each in self.policy.mutations]
        mutations = mutations if is_always_matched else [Outcome(value, doubtful(seen)) for value, seen in mutations]
        trace = Trace(request, scenario, in_conditions, validations, rest, message_hazards, mutations)
        return self._after_earlier_mutations(trace) if len(mutations) > 1 else trace

    def _after_earlier_mutations(self, trace: Trace) -> Trace:
        """What one mutation sets, the next may read."""
        written: set[Identity] = set()
        mutations = []
        for (value, observations), patch in zip(trace.mutations, self.patches(trace), strict=True):
            mutations.append(Outcome(value, uncured(observations, frozenset(written))))
            written.update(*(presence(write.place.steps) for write in patch.writes))
        return replace(trace, mutations=mutations)

    def patches(self, trace: Trace) -> list[Patch]:
        """What each mutation does to the object of one request."""
        variables = {name: self.expressions[each] for name, each in self.policy.variables if each in self.expressions}
        schema = next((place.schema for place in trace.scenario.root_places("object")), None)
        return [
            Patch(self.expressions.get(mutation.expression), observations, Place(schema, ("object",)), variables)
            for mutation, (_, observations) in zip(self.policy.mutations, trace.mutations, strict=False)
        ]

    def seen(self, kind: type[_Seen]) -> Iterator[_Seen]:
        """The observations of one kind, in all the requests."""
        return (each for trace in self.traces for each in trace.observations if isinstance(each, kind))

    def literals(self, text: str) -> Iterator[Site]:
        """Each place where the policy's CEL has this string."""
        for expression in self.expressions.values():
            nodes = (node for node in walk(expression.root) if isinstance(node, Literal) and node.value == text)
            yield from (Site(expression, node) for node in nodes)

    def on_whole_objects(self) -> list[Trace]:
        """The requests that are validated, other than those to a subresource."""
        return [trace for trace in self.traces if trace.validations and not trace.request.subresource]

    def as_written(self, site: Site) -> Site | None:
        """The place in the author's own CEL. None for what the compiler wrote, which the author cannot mend."""
        return self.spec.origin(site) if self.spec else site

    def findings(self, problems: Iterable[Problem]) -> Iterator[Diagnostic]:
        """Those that are in the author's own CEL."""
        for code, site, message, hint, severity in problems:
            if written := self.as_written(site):
                yield self.finding(code, written, message, hint, severity)

    def finding(
        self, code: str, where: Site | FieldPath, message: str, hint: str | None, severity: Severity = "warning"
    ) -> Diagnostic:
        """`where` is in what the author wrote: the spec if there is one, or else the policy."""
        document = self.spec.document if self.spec else self.policy.document
        if isinstance(where, Site):
            offset, length = where.span
            return Diagnostic(
                code, message, document.position(where.expression.path, offset=offset, length=length), hint, severity
            )
        return Diagnostic(code, message, document.position(where), hint, severity)

    def _params(self) -> Known:
        if self.bindings and not any(binding.param_ref for binding in self.bindings):
            return Known(None)
        return root("params", self.param_resource.schema if self.param_resource else None)


class FieldsChecked:
    """The fields that any of the policies reads, by resource and subresource: one may close another's gap."""

    def __init__(self, analyses: Iterable[Analysis]) -> None:
        self._paths: dict[tuple[str, str, str], set[Path]] = {}
        for analysis in analyses:
            for trace in analysis.traces:
                resource, subresource = trace.request[:2]
                self._paths.setdefault((resource.group, resource.plural, subresource), set()).update(trace.reads())

    def on(self, resource: Resource, subresource: str = "") -> set[Path]:
        return self._paths.get((resource.group, resource.plural, subresource), set())


def innermost(paths: set[Path]) -> set[Path]:
    """Without those that only lead to another."""
    return paths - {path[:length] for path in paths for length in range(len(path))}


def _is_variable(node: Select) -> bool:
    return isinstance(node.operand, Identifier) and node.operand.name == "variables"
