"""One ValidatingAdmissionPolicy with its binding, filled in by a template.

    policy = PolicyBuilder(context, "claims", [resource_rule("apps", "v1", ["deployments"], ["CREATE"])])
    policy.render("example.cel.j2", limit=5)
    return policy.manifests()

The template sees `policy`, `spec` (the fields under the spec's `spec`) and the values given to `render`:

    {% call policy.variable("replicas") %} object.spec.replicas {% endcall %}
    {% call policy.rule("replica-limit", "Too many replicas.") %} variables.replicas <= {{ limit | cel }} {% endcall %}
    {% call policy.denial() %} 'Found ' + string(variables.replicas) + ' replicas.' {% endcall %}
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from vapc.lowering.context import Context
from vapc.lowering.templating import TEMPLATES, one_line, tidy
from vapc.source import FieldPath, Object
from vapc.spec import Spec
from vapc.spec.common import LabelSelector, Namespaces

API_VERSION = "admissionregistration.k8s.io/v1"
NAMESPACE_NAME_LABEL = "kubernetes.io/metadata.name"
_LONGEST_EXPRESSION = 100_000
_LARGEST_ANNOTATIONS = 256 * 1024

Reason = Literal["Invalid", "Forbidden"]
# Jinja hands over the body of a `{% call %}` block as a function named `caller`. Python may pass the text.
Body = Callable[[], str] | str


def resource_rule(
    group: str, versions: str | Sequence[str], resources: Iterable[str], operations: Iterable[str]
) -> Object:
    """A rule for these versions. The server converts requests for the others to one of them."""
    return {
        "apiGroups": [group],
        "apiVersions": [versions] if isinstance(versions, str) else list(versions),
        "resources": list(resources),
        "operations": list(operations),
        # The default, spelled out so that a second `kubectl apply` finds nothing to change.
        "scope": "*",
    }


class PolicyBuilder:
    """Collects a policy's expressions. The methods for templates return "", as a `{% call %}` block must."""

    def __init__(
        self,
        context: Context[Spec],
        suffix: str,
        resource_rules: Sequence[Object],
        *,
        in_every_namespace: bool = False,
        skip_exempt: bool = True,
        object_selector: LabelSelector | None = None,
    ) -> None:
        """The policy is named `<spec>-<suffix>`, or as the spec if `suffix` is empty.

        `in_every_namespace` ignores the spec's `namespaces`. A policy on Namespaces needs it, because the server
        tests a Namespace's own labels against the selector. Without `skip_exempt`, the template sees exempt requests.
        """
        self.name = f"{context.name}-{suffix}" if suffix else context.name
        self._context = context
        self._fields = context.model.spec
        self._match = {
            "matchPolicy": "Equivalent",
            "namespaceSelector": {} if in_every_namespace else namespace_selector(self._fields.namespaces),
            "objectSelector": _selector(object_selector),
            "resourceRules": list(resource_rules),
        }
        self._skip_exempt = skip_exempt
        self._param_kind: Object | None = None
        self._param_ref: Object | None = None
        self._conditions: list[Object] = []
        self._variables: list[Object] = []
        self._rule_names: list[str] = []
        self._validations: list[Object] = []
        self._audit_annotations: list[Object] = []

    def render(self, template: str, **values: Any) -> PolicyBuilder:
        """Run a template, which adds to this policy."""
        TEMPLATES.get_template(template).render(policy=self, spec=self._fields, **values)
        return self

    def read_parameters(self, api_version: str, kind: str, reference: Object) -> None:
        """Give the policy `params`: each object of the kind that `reference`, a paramRef, finds."""
        self._param_kind = {"apiVersion": api_version, "kind": kind}
        self._param_ref = reference

    def condition(self, name: str, caller: Body) -> str:
        """Add a match condition. It cannot read variables."""
        self._conditions.append({"name": name, "expression": _expression(caller)})
        return ""

    def variable(self, name: str, caller: Body) -> str:
        """Add a variable. It is left out if nothing reads it."""
        self._variables.append({"name": name, "expression": _expression(caller)})
        return ""

    def rule(self, name: str, message: str, caller: Body, reason: Reason = "Forbidden", origin: FieldPath = ()) -> str:
        """Add a validation. `name`, which has no comma, and `origin` in the spec stand for it in reports."""
        self._context.rule_origins.setdefault(self.name, []).append(origin)
        self._rule_names.append(name)
        self._validations.append({"expression": _expression(caller), "message": one_line(message), "reason": reason})
        return ""

    def denial(self, caller: Body) -> str:
        """Give the last rule a message expression, which says what was found."""
        self._validations[-1]["messageExpression"] = _expression(caller)
        return ""

    def audit(self, key: str, caller: Body) -> str:
        """Add an audit annotation."""
        self._audit_annotations.append({"key": key, "valueExpression": _expression(caller)})
        return ""

    def manifests(self) -> list[Object]:
        """The policy and its binding, or nothing if the policy has nothing to do. Call it once."""
        if not self._validations and not self._audit_annotations:
            return []
        if self._skip_exempt and self._fields.exempt:
            self.render("exempt.cel.j2")
        policy = self._policy()
        self._check_size(policy)
        return [policy, self._binding()]

    def _check_size(self, policy: Object) -> None:
        advice = "shorten its longest list, or split the spec"
        if any(len(text) > _LONGEST_EXPRESSION for part in self._parts() for text in part.values()):
            message = f"an expression of this spec would be over the API server's {_LONGEST_EXPRESSION:,} characters"
            self._context.error("too-large", message, ("metadata", "name"), advice)
        elif len(json.dumps(policy)) > _LARGEST_ANNOTATIONS:
            message = f"{self.name} is too large for the copy that `kubectl apply` keeps in an annotation"
            self._context.warn("too-large", message, ("metadata", "name"), f"apply it with --server-side, or {advice}")

    def _parts(self) -> list[Object]:
        return [*self._conditions, *self._variables_in_use(), *self._validations, *self._audit_annotations]

    def _policy(self) -> Object:
        annotations = {
            "vapc/description": one_line(self._fields.description or ""),
            "vapc/rules": ",".join(self._rule_names),
        }
        spec = {
            "failurePolicy": "Fail",
            "paramKind": self._param_kind,
            "matchConstraints": self._match,
            "matchConditions": self._conditions,
            "variables": self._variables_in_use(),
            "validations": self._validations,
            "auditAnnotations": self._audit_annotations,
        }
        return self._manifest("ValidatingAdmissionPolicy", spec, annotations)

    def _binding(self) -> Object:
        enforcement = self._fields.enforcement
        actions = [enforcement] if isinstance(enforcement, str) else enforcement
        spec = {
            "policyName": self.name,
            "paramRef": self._param_ref,
            "validationActions": [action.capitalize() for action in dict.fromkeys(actions)],
        }
        return self._manifest("ValidatingAdmissionPolicyBinding", spec, {})

    def _manifest(self, kind: str, spec: Object, annotations: dict[str, str]) -> Object:
        metadata = self._context.metadata(self.name, _without_blanks(annotations))
        return {"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": _without_blanks(spec)}

    def _variables_in_use(self) -> list[Object]:
        readers = [*self._validations, *self._audit_annotations]
        for variable in reversed(self._variables):
            mention = re.compile(rf"\bvariables\.{variable['name']}\b")
            if any(mention.search(text) for reader in readers for text in reader.values()):
                readers.append(variable)
        return [variable for variable in self._variables if variable in readers]


def namespace_selector(namespaces: Namespaces | None) -> Object:
    """A spec's `namespaces` as a label selector."""
    if namespaces is None:
        return {}
    selector = _selector(namespaces.selector)
    for operator, names in (("In", namespaces.names), ("NotIn", namespaces.exclude)):
        if names:
            requirement = {"key": NAMESPACE_NAME_LABEL, "operator": operator, "values": list(names)}
            selector.setdefault("matchExpressions", []).append(requirement)
    return selector


def _selector(selector: LabelSelector | None) -> Object:
    return _without_blanks(selector.model_dump(by_alias=True, exclude_unset=True)) if selector else {}


def _without_blanks(mapping: Object) -> Object:
    return {key: value for key, value in mapping.items() if value}


def _expression(body: Body) -> str:
    # Text from Python may be a user's own CEL, in whose strings every space counts.
    return body.strip() if isinstance(body, str) else tidy(body())
