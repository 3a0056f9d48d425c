"""Takes a request through every policy and binding."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from vapc.admission.activation import Activation
from vapc.admission.attributes import Attributes
from vapc.admission.cluster import Cluster
from vapc.admission.decision import NO_INQUIRY, Decision, Inquiry
from vapc.admission.enforcement import Findings
from vapc.admission.evaluation import Evaluator, evaluators_of
from vapc.admission.hooks import Hook, Runner, cannot_run
from vapc.admission.options import repeats_a_deletion
from vapc.admission.parameters import Parameters
from vapc.admission.policies import Binding, Policy
from vapc.admission.reading import is_policy_or_binding, read_all, with_mutating_policies_of
from vapc.admission.request import Request
from vapc.admission.targets import RequestTarget, body_of, find_target, kind_of
from vapc.admission.unknown_kinds import names_a_namespace
from vapc.admission.validator import Validator
from vapc.cel.errors import UnsupportedError
from vapc.diagnostics import InputError
from vapc.kube.catalog import Resource
from vapc.source import Document

if TYPE_CHECKING:  # Loaded only with a mutating policy, so that other runs start no slower.
    from vapc.admission.mutating.mutator import Mutator


class _Route(NamedTuple):
    """The candidates are the hooks that some request to the target can match. Only a trace looks at the others."""

    target: RequestTarget
    hooks: Sequence[Hook[Validator]]
    candidates: Sequence[Hook[Validator]]
    mutating_hooks: Sequence[Hook[Mutator]]
    mutating_candidates: Sequence[Hook[Mutator]]


class Admission:
    """Decides requests. Raises InputError if the server would refuse one of `policies`.

    Those of `policies` that are neither policies nor bindings, such as parameters, join the cluster.
    The cluster's own mutating policies are applied too.
    """

    def __init__(self, policies: Sequence[Document], cluster: Cluster, engine_name: str = "native") -> None:
        others = [document for document in policies if not is_policy_or_binding(document)]
        self.cluster = Cluster(cluster.release, [*cluster.documents, *others]) if others else cluster
        in_force = with_mutating_policies_of(cluster.documents, policies, cluster.release)
        self.policies, self.bindings, found = read_all(in_force, self.cluster.catalog, engine_name)
        if any(each.severity == "error" for each in found):
            # A misspelt field is often why another is missing.
            raise InputError(*(each for each in found if each.severity == "error" or each.code == "unknown-field"))
        of_cluster = set(in_force[len(policies) :])
        own = [policy for policy in self.policies if policy.document not in of_cluster]
        self.policy_names = [policy.name for policy in own]
        self.rules = [each.expression.rule for policy in own for each in policy.validations or policy.mutations]
        self.mutates = any(policy.is_mutating for policy in self.policies)
        self._evaluators = evaluators_of(tuple(self.policies))
        self._bindings_of: dict[tuple[bool, str], list[Binding]] = {}
        for binding in self.bindings:
            self._bindings_of.setdefault((binding.is_mutating, binding.policy_name), []).append(binding)
        self._parameters = {
            policy: Parameters(policy, policy.param_kind, self.cluster) for policy in self.policies if policy.param_kind
        }
        of_parameters = [each for parameters in self._parameters.values() for each in parameters.diagnostics]
        self.diagnostics = list(dict.fromkeys([*found, *of_parameters, *self.cluster.diagnostics]))
        """Warnings about the policies and the cluster, such as a policy that nothing binds."""
        self._routes: dict[Hashable, _Route] = {}
        # Without parameters, a route to a built-in resource has nothing of the cluster in it.
        self._shared_routes = {} if self._parameters else _routes_of(tuple(self.policies), tuple(self.bindings))

    def decide(self, request: Request, explain: bool = False, inquiry: Inquiry = NO_INQUIRY) -> Decision:
        """Raises InputError for a request that cannot be decided. `explain` adds a trace, and takes longer."""
        route = self._route(request)
        attributes = Attributes(request, route.target, self.cluster)
        attributes.run_plugins()
        if mutating := route.mutating_hooks if explain else route.mutating_candidates:
            from vapc.admission.mutating.order import distinct_runs, with_alternatives

            runs = distinct_runs(mutating, attributes, Findings(explain, inquiry))
            decisions = [self._after_mutation(route, run.attributes, run.findings) for run in runs]
            return with_alternatives(runs, decisions) if runs[1:] else decisions[0]
        attributes.apply_strategy()
        return self._validate(route, attributes, Findings(explain, inquiry))

    def decide_prepared(self, request: Request, explain: bool = False, inquiry: Inquiry = NO_INQUIRY) -> Decision:
        """As `decide`, for objects that a server has already mutated and prepared, such as those in an audit log."""
        route = self._route(request)
        attributes = Attributes(request, route.target, self.cluster, is_prepared=True)
        return self._validate(route, attributes, Findings(explain, inquiry))

    def _after_mutation(self, route: _Route, attributes: Attributes, findings: Findings) -> Decision:
        if findings.violations:
            return findings.decision(attributes)
        attributes.apply_strategy()
        return self._validate(route, attributes, findings)

    def _validate(self, route: _Route, attributes: Attributes, findings: Findings) -> Decision:
        if repeats_a_deletion(attributes):
            for hook in route.candidates:
                detail = "the object is being deleted already, and the server asks no policy a second time"
                findings.mismatch(hook.policy.name, "", "deletionTimestamp", detail)
            return findings.decision(attributes)
        activations: dict[Resource, Activation] = {}
        for hook in route.hooks if findings.trace else route.candidates:
            try:
                for validator, resource, params in hook.invocations(attributes, findings):
                    activation = activations.get(resource)
                    if activation is None:
                        activation = activations[resource] = Activation(attributes, resource)
                    activation["params"] = params
                    validator.validate(activation, findings)
            except (UnsupportedError, RecursionError) as error:
                raise cannot_run(hook.policy, error) from None
        for activation in activations.values():
            activation.release()
        return findings.decision(attributes, self.mutates)

    def _route(self, request: Request) -> _Route:
        operation, obj, old, _, subresource, resource = request[:6]
        kinds = (obj and kind_of(obj), old and kind_of(old))
        key = (operation, kinds, resource, subresource, names_a_namespace(body_of(request)))
        route = self._routes.get(key) or self._shared_routes.get(key)
        if route is None:
            matches = [policy.match for policy in self.policies] + [binding.match for binding in self.bindings]
            rules = [rule for match in matches for rule in (*match.rules, *match.exclusions)]
            target = find_target(request, self.cluster.catalog, rules)
            hooks, mutating = self._hooks(target, Validator, mutating=False), []
            if self.mutates and target.operation != "DELETE":
                from vapc.admission.mutating.mutator import Mutator

                mutating = self._hooks(target, Mutator, mutating=True)
            route = self._routes[key] = _Route(target, hooks, _possible(hooks), mutating, _possible(mutating))
            if not (target.resource.crd or target.guess or resource):
                self._shared_routes[key] = route
        return route

    def _hooks(
        self, target: RequestTarget, runner: Callable[[Evaluator, Binding], Runner], mutating: bool
    ) -> list[Hook[Runner]]:
        hooks = []
        for evaluator in self._evaluators:
            if (policy := evaluator.policy).is_mutating == mutating:
                own = self._bindings_of.get((mutating, policy.name), ())
                bindings = [(binding, runner(evaluator, binding)) for binding in own]
                hooks.append(Hook(policy, self._parameters.get(policy), bindings, target))
        return hooks


@lru_cache(maxsize=16)
def _routes_of(policies: tuple[Policy, ...], bindings: tuple[Binding, ...]) -> dict[Hashable, _Route]:
    """Those that the suites of a project can share, since they have the same policies."""
    return {}


def _possible(hooks: Sequence[Hook[Runner]]) -> list[Hook[Runner]]:
    return [hook for hook in hooks if hook.is_possible]
