"""Which bindings and parameters of a policy apply to a request. Mutating and validating policies match alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from vapc.admission.attributes import Attributes
from vapc.admission.enforcement import Findings
from vapc.admission.matching import Matcher, Miss
from vapc.admission.parameters import ConfigurationError, Parameters
from vapc.admission.policies import Binding, Policy
from vapc.admission.targets import RequestTarget
from vapc.cel.errors import UnsupportedError
from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.catalog import Resource
from vapc.source import Object

Runner = TypeVar("Runner")
"""What runs the policy under one binding."""

Invocation = tuple[Runner, Resource, Object | None]
"""With the version of the resource that the policy sees, and its parameter."""

_NO_PARAMETER = (None,)


class Hook(Generic[Runner]):
    """A policy and its bindings, ready for requests to one target."""

    __slots__ = ("_bindings", "_fixed", "_matcher", "_parameters", "is_possible", "policy")

    def __init__(
        self,
        policy: Policy,
        parameters: Parameters | None,
        bindings: Iterable[tuple[Binding, Runner]],
        target: RequestTarget,
    ) -> None:
        self.policy, self._parameters = policy, parameters
        self._matcher = Matcher(policy.match, target)
        self._bindings = [(binding, Matcher(binding.match, target), runner) for binding, runner in bindings]
        self.is_possible = self._matcher.is_possible
        """Whether some request to the target can match."""
        self._fixed: list[Invocation[Runner]] = []
        resource = self._matcher.always
        if resource and not (parameters or target.is_exempt) and all(each.always for _, each, _ in self._bindings):
            self._fixed = [(runner, resource, None) for _, _, runner in self._bindings]

    def invocations(self, request: Attributes, findings: Findings) -> Iterable[Invocation[Runner]]:
        return self._fixed or self._match(request, findings)

    def _match(self, request: Attributes, findings: Findings) -> Iterator[Invocation[Runner]]:
        policy, parameters = self.policy, self._parameters
        resource = self._matcher.always or self._matcher.match(request)
        if resource is None or not self._bindings or request.target.is_exempt:
            if findings.trace:
                findings.mismatch(policy.name, "", *self._why_not(request, resource))
            return
        if parameters and parameters.error:
            self._misconfigured(None, parameters.error, findings)
            return
        for binding, matcher, runner in self._bindings:
            if matcher.always or matcher.match(request):
                for params in self._select(parameters, binding, request, findings) if parameters else _NO_PARAMETER:
                    yield runner, resource, params
            elif findings.trace:
                findings.mismatch(policy.name, binding.name, *matcher.explain(request))

    def _why_not(self, request: Attributes, resource: Resource | None) -> Miss:
        if request.target.is_exempt:
            return Miss("resourceRules", f"the server applies no policy to {request.target.resource.plural}")
        return Miss("bindings", "no binding names the policy") if resource else self._matcher.explain(request)

    def _select(
        self, parameters: Parameters, binding: Binding, request: Attributes, findings: Findings
    ) -> Sequence[Object | None]:
        if binding.param_ref is None:
            return _NO_PARAMETER
        try:
            selected = parameters.select(binding.param_ref, request.namespace)
        except ConfigurationError as error:
            self._misconfigured(binding, str(error), findings)
            return ()
        if not selected:
            detail = "no parameter is found, and parameterNotFoundAction is Allow"
            findings.mismatch(self.policy.name, binding.name, "paramRef", detail)
        return selected

    def _misconfigured(self, binding: Binding | None, error: str, findings: Findings) -> None:
        policy = self.policy
        rule, binding_name = policy.rule("paramKind", ("spec", "paramKind")), binding.name if binding else ""
        if binding:
            rule = rule._replace(name="paramRef", document=binding.document, path=("spec", "paramRef"))
        if policy.fails_closed:
            findings.matched[policy.name] = None
            message = f"failed to configure {'binding' if binding else 'policy'}: {error}"
            findings.deny(rule, binding_name, message, "Forbidden" if policy.is_mutating else "Invalid")
        else:
            findings.mismatch(policy.name, binding_name, rule.name, f"{error}, and failurePolicy is Ignore")


def cannot_run(policy: Policy, error: Exception) -> InputError:
    """For an UnsupportedError or a RecursionError: vapc's own limits, which say nothing of the server's decision."""
    code, reason = "too-deep", "its variables nest too deeply"
    if isinstance(error, UnsupportedError):
        code, reason = error.code, str(error)
    position = policy.document.position(("metadata", "name"))
    return InputError(Diagnostic(code, f'policy "{policy.name}" cannot be evaluated: {reason}', position))
