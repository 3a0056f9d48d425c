"""Takes a request through every policy and binding."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from vapc.admission.activation import Activation
from vapc.admission.attributes import Attributes
from vapc.admission.cluster import Cluster
from vapc.admission.decision import Decision
from vapc.admission.enforcement import Findings
from vapc.admission.evaluation import Evaluator, evaluators_of
from vapc.admission.matching import Matcher, Miss, matcher_of
from vapc.admission.options import repeats_a_deletion
from vapc.admission.parameters import ConfigurationError, Parameters
from vapc.admission.policies import Binding, Policy
from vapc.admission.reading import is_policy_or_binding, read_all
from vapc.admission.request import Request
from vapc.admission.targets import RequestTarget, body_of, find_target, kind_of
from vapc.admission.unknown_kinds import names_a_namespace
from vapc.admission.validator import Validator
from vapc.cel.errors import UnsupportedError
from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.catalog import Resource
from vapc.source import Document, Object

_NO_PARAMETER = (None,)


class _Hook(NamedTuple):
    """A policy and its bindings, ready for requests to one target."""

    policy: Policy
    parameters: Parameters | None
    matcher: Matcher
    bindings: Sequence[tuple[Binding, Matcher, Validator]]


class _Route(NamedTuple):
    target: RequestTarget
    hooks: Sequence[_Hook]
    candidates: Sequence[_Hook]
    """The hooks that some request to the target can match."""


class Admission:
    """Decides requests. Raises InputError if the server would refuse one of `policies`.

    Those of `policies` that are neither policies nor bindings, such as parameters, join the cluster.
    """

    def __init__(self, policies: Sequence[Document], cluster: Cluster, engine_name: str = "native") -> None:
        others = [document for document in policies if not is_policy_or_binding(document)]
        self.cluster = Cluster(cluster.release, [*cluster.documents, *others]) if others else cluster
        self.policies, self.bindings, found = read_all(policies, self.cluster.catalog, engine_name)
        if any(each.severity == "error" for each in found):
            # A misspelt field is often why another is missing.
            raise InputError(*(each for each in found if each.severity == "error" or each.code == "unknown-field"))
        self.policy_names = [policy.name for policy in self.policies]
        self.rules = [each.expression.rule for policy in self.policies for each in policy.validations]
        self._evaluators = evaluators_of(tuple(self.policies))
        self._bindings_of: dict[str, list[Binding]] = {}
        for binding in self.bindings:
            self._bindings_of.setdefault(binding.policy_name, []).append(binding)
        self._parameters = {
            policy: Parameters(policy, policy.param_kind, self.cluster) for policy in self.policies if policy.param_kind
        }
        of_parameters = [each for parameters in self._parameters.values() for each in parameters.diagnostics]
        self.diagnostics = list(dict.fromkeys([*found, *of_parameters, *self.cluster.diagnostics]))
        """Warnings about the policies and the cluster, such as a policy that nothing binds."""
        self._routes: dict[Hashable, _Route] = {}

    def decide(self, request: Request, explain: bool = False) -> Decision:
        """Raises InputError for a request that cannot be decided. `explain` adds a trace, and takes longer."""
        route = self._route(request)
        attributes = Attributes(request, route.target, self.cluster)
        attributes.run_plugins()
        attributes.apply_strategy()
        return self._validate(route, attributes, Findings(explain))

    def decide_prepared(self, request: Request, explain: bool = False) -> Decision:
        """As `decide`, for objects that a server has already mutated and prepared, such as those in an audit log."""
        route = self._route(request)
        attributes = Attributes(request, route.target, self.cluster, is_prepared=True)
        return self._validate(route, attributes, Findings(explain))

    def _validate(self, route: _Route, attributes: Attributes, findings: Findings) -> Decision:
        if repeats_a_deletion(attributes):
            for hook in route.candidates:
                detail = "the object is being deleted already, and the server asks no policy a second time"
                findings.mismatch(hook.policy.name, "", "deletionTimestamp", detail)
            return findings.decision(attributes)
        activations: dict[Resource, Activation] = {}
        for hook in route.hooks if findings.trace else route.candidates:
            try:
                _dispatch(hook, attributes, activations, findings)
            except UnsupportedError as error:
                raise _cannot_run(hook.policy, "unsupported-cel", str(error)) from None
            except RecursionError:
                raise _cannot_run(hook.policy, "too-deep", "its variables nest too deeply") from None
        for activation in activations.values():
            activation.release()
        return findings.decision(attributes)

    def _route(self, request: Request) -> _Route:
        operation, obj, old, _, subresource, resource = request[:6]
        kinds = (obj and kind_of(obj), old and kind_of(old))
        key = (operation, kinds, resource, subresource, names_a_namespace(body_of(request)))
        route = self._routes.get(key)
        if route is None:
            matches = [policy.match for policy in self.policies] + [binding.match for binding in self.bindings]
            rules = [rule for match in matches for rule in (*match.rules, *match.exclusions)]
            target = find_target(request, self.cluster.catalog, rules)
            hooks = [self._hook(evaluator, target) for evaluator in self._evaluators]
            candidates = [hook for hook in hooks if hook.matcher.is_possible]
            route = self._routes[key] = _Route(target, hooks, candidates)
        return route

    def _hook(self, evaluator: Evaluator, target: RequestTarget) -> _Hook:
        policy = evaluator.policy
        own = self._bindings_of.get(policy.name, ())
        bindings = [(binding, matcher_of(binding, target), Validator(evaluator, binding)) for binding in own]
        return _Hook(policy, self._parameters.get(policy), matcher_of(policy, target), bindings)


def _dispatch(hook: _Hook, request: Attributes, activations: dict[Resource, Activation], findings: Findings) -> None:
    policy, parameters, matcher, bindings = hook
    resource = matcher.always or matcher.match(request)
    if resource is None or not bindings or request.target.is_exempt:
        if findings.trace:
            findings.mismatch(policy.name, "", *_why_not(hook, request, resource))
        return
    if parameters and parameters.error:
        _misconfigured(policy, None, parameters.error, findings)
        return
    for binding, matcher, validator in bindings:
        if not (matcher.always or matcher.match(request)):
            if findings.trace:
                findings.mismatch(policy.name, binding.name, *matcher.explain(request))
            continue
        for params in _select(parameters, policy, binding, request, findings) if parameters else _NO_PARAMETER:
            activation = activations.get(resource)
            if activation is None:
                activation = activations[resource] = Activation(request, resource)
            activation["params"] = params
            validator.validate(activation, findings)


def _why_not(hook: _Hook, request: Attributes, resource: Resource | None) -> Miss:
    if request.target.is_exempt:
        return Miss("resourceRules", f"the server applies no policy to {request.target.resource.plural}")
    return Miss("bindings", "no binding names the policy") if resource else hook.matcher.explain(request)


def _select(
    parameters: Parameters, policy: Policy, binding: Binding, request: Attributes, findings: Findings
) -> Sequence[Object | None]:
    if binding.param_ref is None:
        return _NO_PARAMETER
    try:
        selected = parameters.select(binding.param_ref, request.namespace)
    except ConfigurationError as error:
        _misconfigured(policy, binding, str(error), findings)
        return ()
    if not selected:
        detail = "no parameter is found, and parameterNotFoundAction is Allow"
        findings.mismatch(policy.name, binding.name, "paramRef", detail)
    return selected


def _misconfigured(policy: Policy, binding: Binding | None, error: str, findings: Findings) -> None:
    rule, binding_name = policy.rule("paramKind", ("spec", "paramKind")), binding.name if binding else ""
    if binding:
        rule = rule._replace(name="paramRef", document=binding.document, path=("spec", "paramRef"))
    if policy.fails_closed:
        findings.matched[policy.name] = None
        findings.deny(rule, binding_name, f"failed to configure {'binding' if binding else 'policy'}: {error}")
    else:
        findings.mismatch(policy.name, binding_name, rule.name, f"{error}, and failurePolicy is Ignore")


def _cannot_run(policy: Policy, code: str, reason: str) -> InputError:
    position = policy.document.position(("metadata", "name"))
    return InputError(Diagnostic(code, f'policy "{policy.name}" cannot be evaluated: {reason}', position))
