"""One ValidatingAdmissionPolicy with its binding, filled in with trees or by a template.

    policy = PolicyBuilder(context, "claims", [resource_rule("apps", "v1", ["deployments"], ["CREATE"])])
    policy.render("example.cel.j2", limit=5)
    return policy.manifests()

The template sees `policy`, `spec` (the fields under the spec's `spec`) and the values given to `render`:

    {% call policy.variable("replicas") %} object.spec.replicas {% endcall %}
    {% call policy.rule("replica-limit", "Too many replicas.") %} variables.replicas <= {{ limit | cel }} {% endcall %}
    {% call policy.denial() %} 'Found ' + string(variables.replicas) + ' replicas.' {% endcall %}
"""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from vapc.cel import builders as cel
from vapc.cel import syntax
from vapc.cel.syntax import Node
from vapc.cel.types import BOOL, DYN, STRING
from vapc.lowering.context import Context
from vapc.lowering.emit.expressions import Expressions, Result, Text
from vapc.lowering.emit.selectors import match_conditions, namespace_selector, selector_of
from vapc.lowering.emit.simplification import simplified
from vapc.lowering.emit.templating import TEMPLATES, one_line, snippet
from vapc.source import FieldPath, Object
from vapc.spec import Spec
from vapc.spec.common import LabelSelector, actions_of

API_VERSION = "admissionregistration.k8s.io/v1"
_LARGEST_ANNOTATIONS = 256 * 1024

Reason = Literal["Invalid", "Forbidden"]
# Jinja hands over the body of a `{% call %}` block as a function named `caller`.
Body = Callable[[], str] | Node


class Validation(NamedTuple):
    test: Node
    denial: Node | None = None
    """Says what was found."""
    faults: Node | None = None
    """The variable that has a text for each fault."""


class _Rule(NamedTuple):
    name: str
    message: str
    validation: Validation
    reason: Reason
    origin: FieldPath
    help: str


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
        excluded: Sequence[Object] = (),
        enforcement: Sequence[str] = (),
    ) -> None:
        """The policy is named `<spec>-<suffix>`, or as the spec if `suffix` is empty.

        `in_every_namespace` ignores the spec's `namespaces`. A policy on Namespaces needs it, because the server
        tests a Namespace's own labels against the selector. Without `skip_exempt`, the template sees exempt requests.
        """
        self.name = f"{context.name}-{suffix}" if suffix else context.name
        self.expressions = Expressions(context)
        self.exceptions: Sequence[Node] = ()
        """The variables that say, by name, what each Exception covers."""
        self._context, self._fields = context, context.model.spec
        namespaces = None if in_every_namespace else self._fields.namespaces
        self._match = {
            "matchPolicy": "Equivalent",
            "namespaceSelector": namespace_selector(namespaces),
            "objectSelector": selector_of(object_selector),
            "resourceRules": list(resource_rules),
            **({"excludeResourceRules": list(excluded)} if excluded else {}),
        }
        self._actions = enforcement or actions_of(self._fields.enforcement)
        self._param_kind: Object | None = None
        self._param_ref: Object | None = None
        self._conditions: dict[str, Node] = {}
        self._last_conditions = match_conditions(namespaces, self._fields.exempt if skip_exempt else None)
        self._rules: list[_Rule] = []
        self._audit_annotations: dict[str, Node] = {}
        self._comments: dict[str, str] = {}

    def render(self, template: str, **values: Any) -> PolicyBuilder:
        """Run a template, which adds to this policy."""
        TEMPLATES.get_template(template).render(policy=self, spec=self._fields, **values)
        return self

    def read_parameters(self, api_version: str, kind: str, reference: Object) -> None:
        """Give the policy `params`: each object of the kind that `reference`, a paramRef, finds."""
        self._param_kind, self._param_ref = {"apiVersion": api_version, "kind": kind}, reference
        self.expressions.has_params = True

    def condition(self, name: str, caller: Body) -> str:
        """Add a match condition. It cannot read variables."""
        self._conditions[name] = self._tree(caller, f"matchConditions {name}")
        return ""

    def skip_if(self, is_sure_to_pass: Node) -> None:
        """The server converts the objects once for match conditions, and three times more if those hold."""
        if is_sure_to_pass is not cel.FALSE:
            reasons = map(cel.negated, cel.operands(is_sure_to_pass, cel.AND))
            self._last_conditions["vapc/changed"] = cel.any_of(*reasons)

    def variable(self, name: str, caller: Body) -> str:
        """Add a variable. It is left out if nothing reads it."""
        self.expressions.declare(name, self._tree(caller, f"variables {name}"))
        return ""

    def rule(self, name: str, message: str, caller: Body, reason: Reason = "Forbidden", origin: FieldPath = ()) -> str:
        self.add(name, message, Validation(self._tree(caller, f"validations {name}")), reason, origin)
        return ""

    def denial(self, caller: Body) -> str:
        """Give the last rule a message expression, which says what was found."""
        last = self._rules[-1]
        self._rules[-1] = last._replace(validation=last.validation._replace(denial=self._tree(caller)))
        return ""

    def audit(self, key: str, caller: Body) -> str:
        """Add an audit annotation."""
        self._audit_annotations[key] = self._tree(caller)
        return ""

    def add(
        self,
        name: str,
        message: str,
        validation: Validation,
        reason: Reason,
        origin: FieldPath,
        help: str | None = None,
    ) -> None:
        """Add a validation. `name`, which has no comma, and `origin` in the spec stand for it in reports."""
        advice = one_line(" ".join(filter(None, [help, self._fields.help])))
        self._rules.append(_Rule(name, one_line(message), validation, reason, origin, advice))

    def _tree(self, body: Body, key: str = "") -> Node:
        """Comment lines at the start of a template's block are kept for the reader of the manifest."""
        if isinstance(body, Node):
            return body
        source = body().strip()
        comments = itertools.takewhile(lambda line: line.startswith("//"), map(str.strip, source.splitlines()))
        self._comments[key] = "".join(f"{line}\n" for line in comments)
        return cel.tree_of(source)

    def manifests(self) -> list[Object]:
        """The policy and its binding, or nothing if the policy has nothing to do. Call it once."""
        if not self._rules and not self._audit_annotations:
            return []
        policy = self._policy()
        self._warn_if_too_large(policy)
        binding = {
            "policyName": self.name,
            "paramRef": self._param_ref,
            "validationActions": [each.capitalize() for each in self._actions],
        }
        return [policy, self._manifest("ValidatingAdmissionPolicyBinding", binding, {})]

    def _warn_if_too_large(self, policy: Object) -> None:
        if len(json.dumps(policy)) > _LARGEST_ANNOTATIONS:
            message = f"{self.name} is too large for the copy that `kubectl apply` keeps in an annotation"
            hint = "apply it with --server-side, or shorten its longest list, or split the spec"
            self._context.warn("too-large", message, ("metadata", "name"), hint)

    def _policy(self) -> Object:
        conditions, rules = self._conditions | self._last_conditions, [*map(_with_final_texts, self._rules)]
        results = {
            **{("condition", name): Result(test, BOOL) for name, test in conditions.items()},
            **{("audit", key): Result(value, DYN) for key, value in self._audit_annotations.items()},
            **{("exceptions", str(index)): Result(each) for index, each in enumerate(self.exceptions)},
        }
        for index, rule in enumerate(rules):
            test, denial, faults = rule.validation
            results["test", str(index)] = Result(test, BOOL, rule.origin)
            results |= (
                {("denial", str(index)): Result(denial, STRING, rule.origin, has_authorizer=False)} if denial else {}
            )
            results |= {("faults", str(index)): Result(faults)} if faults else {}
        variables, finished = self.expressions.finish(list(results.values()))
        texts = dict(zip(results, finished, strict=True))
        # The denial of a rule that always holds is folded to the empty string.
        denials = {key: text.source for (part, key), text in texts.items() if part == "denial" and text.source != "''"}
        validations = [
            {
                "expression": self._placed("validations", index, rule.name, texts["test", str(index)]),
                "message": rule.message,
                "reason": rule.reason,
            }
            | ({"messageExpression": denials[str(index)]} if str(index) in denials else {})
            for index, rule in enumerate(rules)
        ]
        self._context.rule_origins[self.name] = [rule.origin for rule in rules]
        lists = [variable_path(texts.get(("faults", str(index)))) for index in range(len(rules))]
        annotations = {
            "vapc/description": one_line(self._fields.description or ""),
            "vapc/rules": ",".join(rule.name for rule in rules),
            "vapc/faults": ",".join(lists) if any(lists) else "",
            "vapc/exceptions": ",".join(
                variable_path(text) for (part, _), text in texts.items() if part == "exceptions"
            ),
        }
        spec = {
            "failurePolicy": "Fail",
            "paramKind": self._param_kind,
            "matchConstraints": self._match,
            "matchConditions": self._named("matchConditions", {name: texts["condition", name] for name in conditions}),
            "variables": self._named("variables", variables),
            "validations": validations,
            "auditAnnotations": [
                {"key": key, "valueExpression": texts["audit", key].source} for key in self._audit_annotations
            ],
        }
        return self._manifest("ValidatingAdmissionPolicy", spec, annotations)

    def _named(self, part: str, texts: dict[str, Text]) -> list[Object]:
        return [
            {"name": name, "expression": self._placed(part, index, name, text)}
            for index, (name, text) in enumerate(texts.items())
        ]

    def _placed(self, part: str, index: int, name: str, text: Text) -> str:
        if text.copied:
            self._context.copied.setdefault(self.name, {})["spec", part, index, "expression"] = text.copied
        return self._comments.get(f"{part} {name}", "") + text.source

    def _manifest(self, kind: str, spec: Object, annotations: dict[str, str]) -> Object:
        metadata = self._context.metadata(self.name, {key: value for key, value in annotations.items() if value})
        return {
            "apiVersion": API_VERSION,
            "kind": kind,
            "metadata": metadata,
            "spec": {key: value for key, value in spec.items() if value},
        }


def _with_final_texts(rule: _Rule) -> _Rule:
    """The server evaluates each message expression for every request, so one that is a constant becomes the message."""
    message, denial = rule.message, rule.validation.denial and simplified(rule.validation.denial)
    if isinstance(denial, syntax.Literal):
        message, denial = str(denial.value), None
    if rule.help:
        ending = f"{'' if message.endswith(('.', '!', '?')) else '.'} {rule.help}"
        message, denial = message + ending, denial and cel.joined(denial, ending)
    if denial and rule.validation.faults:
        denial = snippet("items.cel.j2", "unless_empty", faults=rule.validation.faults, message=denial)
    return rule._replace(message=message, validation=rule.validation._replace(denial=denial))


def variable_path(text: Text | None) -> str:
    return text.source.partition("variables.")[2] if text else ""
