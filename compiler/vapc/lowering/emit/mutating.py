"""One MutatingAdmissionPolicy with its binding. It matches requests as a validating one does."""

from __future__ import annotations

from functools import cached_property

from vapc.cel import builders as cel
from vapc.cel.initializers import JSON_PATCH
from vapc.cel.syntax import Node
from vapc.cel.types import BOOL, ListOf
from vapc.lowering.emit.builder import PolicyBuilder, variable_path
from vapc.lowering.emit.expressions import Result
from vapc.lowering.emit.simplification import simplified
from vapc.lowering.emit.templating import one_line
from vapc.source import FieldPath, Object


class MutatingPolicyBuilder(PolicyBuilder):
    @cached_property
    def _mutations(self) -> list[tuple[str, Result]]:
        return []

    def match_exact_versions(self) -> None:
        """The server refuses a request that it has converted for a policy, since it cannot convert it back."""
        self._match["matchPolicy"] = "Exact"

    def mutate(self, name: str, patches: Node, origin: FieldPath) -> None:
        """Add a mutation, unless it can never have a patch."""
        if simplified(patches) is not cel.NO_ITEMS:
            self._mutations.append((name, Result(patches, ListOf(JSON_PATCH), origin)))

    def manifests(self) -> list[Object]:
        if not self._mutations:
            return []
        api_version = f"admissionregistration.k8s.io/{self._context.release.profile.mutating_policy_version}"
        policy = self._policy()
        self._warn_if_too_large(policy)
        binding = self._manifest("MutatingAdmissionPolicyBinding", {"policyName": self.name}, {})
        return [each | {"apiVersion": api_version} for each in (policy, binding)]

    def _policy(self) -> Object:
        conditions = self._conditions | self._last_conditions
        results = [*(Result(test, BOOL) for test in conditions.values()), *(each for _, each in self._mutations)]
        variables, texts = self.expressions.finish([*results, *map(Result, self.exceptions)])
        mutations, exceptions = texts[len(conditions) : len(results)], texts[len(results) :]
        for index, text in enumerate(mutations):
            if text.copied:
                path = ("spec", "mutations", index, "jsonPatch", "expression")
                self._context.copied.setdefault(self.name, {})[path] = text.copied
        self._context.rule_origins[self.name] = [result.origin for _, result in self._mutations]
        spec = {
            "failurePolicy": "Fail",
            # So that the rules also reach what other policies and webhooks add after them.
            "reinvocationPolicy": "IfNeeded",
            "matchConstraints": self._match,
            "matchConditions": self._named("matchConditions", dict(zip(conditions, texts, strict=False))),
            "variables": self._named("variables", variables),
            "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": text.source}} for text in mutations],
        }
        annotations = {
            "vapc/description": one_line(self._fields.description or ""),
            "vapc/rules": ",".join(name for name, _ in self._mutations),
            "vapc/exceptions": ",".join(map(variable_path, exceptions)),
        }
        return self._manifest("MutatingAdmissionPolicy", spec, annotations)
