"""Selectors, names and operations that do not pick out the requests that they seem to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vapc.admission.policies import Binding, Policy
from vapc.admission.resource_rules import MatchResources
from vapc.cel.syntax import Select, walk
from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.kube.selectors import Requirement
from vapc.lint.analysis import Analysis
from vapc.lint.requests import MatchedRequest, connections, known_requests, matched_requests
from vapc.presence.suggestions import listed
from vapc.source import Document, FieldPath

_ONE_OF = "all parts of a selector must hold: for alternatives, list the values under one In"
_CONNECT_SUBRESOURCES = {"exec", "attach", "portforward"}
_CONNECT_WORDS = {"CONNECT", "PodExecOptions", "PodAttachOptions", "PodPortForwardOptions"}


class _Match(NamedTuple):
    """A policy's matchConstraints or a binding's matchResources, with the requests that it has a say in."""

    match: MatchResources
    document: Document
    path: FieldPath
    requests: Sequence[MatchedRequest]

    def finding(self, code: str, field: str, message: str, hint: str) -> Diagnostic:
        return Diagnostic(code, message, self.document.position((*self.path, field), key=True), hint, "warning")


def _with_selectors(analysis: Analysis) -> Iterator[_Match]:
    """What the compiler wrote is left out."""
    policy = analysis.policy
    if analysis.spec:
        return
    yield _Match(policy.match, policy.document, ("spec", "matchConstraints"), _deciding(analysis))
    for binding in analysis.bindings:
        if binding.match.namespace_selector.requirements or binding.match.object_selector.requirements:
            bound = matched_requests(policy, [binding], analysis.catalog, analysis.words)
            names = {(str(each), each.operation) for each in bound}
            requests = [each for each in _deciding(analysis) if (str(each), each.operation) in names]
            yield _Match(binding.match, binding.document, ("spec", "matchResources"), requests)


def _deciding(analysis: Analysis) -> list[MatchedRequest]:
    """Without those that the CEL itself lets through."""
    return [trace.request for trace in analysis.traces if trace.may_object]


explain(
    "never-matched",
    "A rule, selector, condition or binding that a request can never match",
    reason="The server accepts it, and the policy is not asked about what it seems to cover.",
    advice="Name the operations and subresources that such requests have. Exec is CONNECT of `pods/exec`.",
)


def unreachable_connections(analysis: Analysis) -> Iterator[Diagnostic]:
    """`*` is every resource but no subresource, and only subresources take CONNECT."""
    rules, catalog = analysis.policy.match.rules, analysis.catalog
    if any(each.operation == "CONNECT" for rule in rules for each in known_requests(rule, catalog)):
        return
    nodes = (node for expression in analysis.expressions.values() for node in walk(expression.root))
    reads_subresource = any(isinstance(each, Select) and each.field == "subResource" for each in nodes)
    is_tested = analysis.words & _CONNECT_WORDS or (reads_subresource and analysis.words & _CONNECT_SUBRESOURCES)
    for rule in rules:
        is_meant = "CONNECT" in rule.operations or ("*" in rule.operations and is_tested)
        # A rule that can match nothing at all has an error of its own.
        is_reported = "*" not in rule.groups and not any(known_requests(rule, catalog))
        if is_meant and not is_reported and (names := connections(rule, catalog)):
            message = f'CONNECT is never matched: it goes to subresources, and "{rule.resources[0]}" takes in none'
            yield analysis.finding("never-matched", (*rule.path, "resources", 0), message, f"name {listed(names)}")


def blind_object_selectors(analysis: Analysis) -> Iterator[Diagnostic]:
    """The selector sees the body of the request, which for some subresources is not the object."""
    for each in _with_selectors(analysis):
        selector = each.match.object_selector
        missed = [
            request
            for request in each.requests
            if selector.requirements
            and request.has_another_body
            and (request.operation == "CONNECT" or not selector.matches({}))
        ]
        # `pods/*` takes them in only by the way.
        named = [request for request in missed if str(request) in request.rule.resources]
        if missed := missed if len(missed) == len(each.requests) else named:
            message = f"{listed(map(str, missed))} is never selected: the request does not carry the object's labels"
            hint = "select by namespace, or test request.name in a match condition"
            yield each.finding("never-matched", "objectSelector", message, hint)


explain(
    "idle-selector",
    "A namespace selector on cluster-scoped kinds, which it does not limit",
    reason="The server takes every cluster-scoped object but a Namespace to be selected.",
    advice="Use `objectSelector`, or give the rule `scope: Namespaced`.",
)
_IN_A_NAMESPACE = {"field": "metadata.namespace", "required": True}


def idle_namespace_selectors(analysis: Analysis) -> Iterator[Diagnostic]:
    if analysis.spec:
        yield from _idle_namespaces(analysis.spec.document, _deciding(analysis))
    for each in _with_selectors(analysis):
        selector, outside = each.match.namespace_selector, _outside(each.requests)
        is_all_outside = all(map(_is_outside, each.requests))
        # Leaving out kube-system is a habit, and does no harm here.
        if outside and selector.requirements and not selector.matches({}):
            message = f"the selector does not limit {outside}: what is in no namespace is always selected"
            hint = "use objectSelector, or remove it" if is_all_outside else "give the rule scope: Namespaced"
            yield each.finding("idle-selector", "namespaceSelector", message, hint)
        elif outside and selector.requirements and is_all_outside and not analysis.is_generated:
            message = f"the selector leaves out none of {outside}: what is in no namespace is always selected"
            yield each.finding("idle-selector", "namespaceSelector", message, "use objectSelector, or remove it")


def _idle_namespaces(spec: Document, requests: Sequence[MatchedRequest]) -> Iterator[Diagnostic]:
    fields = spec.value["spec"]
    kinds = fields.get("match", {}).get("kinds") or ([fields["kind"]] if "kind" in fields else [])
    namespaces, outside = fields.get("namespaces") or {}, _outside(requests)
    is_all_outside = len(kinds) == 1 and all(map(_is_outside, requests))
    if kinds and outside and (namespaces.get("names") or namespaces.get("selector") or (namespaces and is_all_outside)):
        message = f"namespaces does not limit {outside}: what is in no namespace is always checked"
        hint = (
            "remove it" if is_all_outside else "give the cluster-scoped kinds a spec of their own, with no namespaces"
        )
        if "*" in kinds:
            if all(_IN_A_NAMESPACE in rule.get("when", ()) for rule in fields["rules"]):
                return
            hint = "to leave out Nodes and the like, give each rule when: [{field: metadata.namespace, required: true}]"
        yield Diagnostic("idle-selector", message, spec.position(("spec", "namespaces"), key=True), hint, "warning")


def _is_outside(request: MatchedRequest) -> bool:
    # A Namespace is selected by its own labels.
    return not request.resource.namespaced and (request.resource.group, request.resource.kind) != ("", "Namespace")


def _outside(requests: Sequence[MatchedRequest]) -> str:
    names = [str(each._replace(subresource="")) for each in requests if _is_outside(each)]
    return listed(names) if names else ""


def contradictory_selectors(analysis: Analysis) -> Iterator[Diagnostic]:
    """A request must pass the policy's selectors and its binding's."""
    own = analysis.policy.match
    for each in _with_selectors(analysis):
        requirements = {*own.namespace_selector.requirements, *each.match.namespace_selector.requirements}
        is_inherited = each.match is not own and _impossible_key(set(own.namespace_selector.requirements))
        if not is_inherited and not _outside(each.requests) and (key := _impossible_key(requirements)):
            message = f'no namespace can meet all that the policy and its binding ask of the label "{key}"'
            yield each.finding("never-matched", "namespaceSelector", message, _ONE_OF)
        # An UPDATE may pass the policy's by one object and the binding's by the other.
        if key := _impossible_key(set(each.match.object_selector.requirements)):
            message = f'no object can meet all that is asked of the label "{key}"'
            yield each.finding("never-matched", "objectSelector", message, _ONE_OF)


def _impossible_key(requirements: set[Requirement]) -> str | None:
    for key in sorted({each.key for each in requirements}):
        own = [each for each in requirements if each.key == key]
        # No label can have a space in its value, so that stands for any value that is not named.
        candidates = [{}, *({key: value} for each in own for value in (*each.values, " "))]
        if not any(all(each.matches(labels) for each in own) for labels in candidates):
            return key
    return None


def wildcard_names(analysis: Analysis) -> Iterator[Diagnostic]:
    models: list[Policy | Binding] = [analysis.policy, *analysis.bindings]
    for model in [] if analysis.spec else models:
        for rule in (*model.match.rules, *model.match.exclusions):
            for index, name in enumerate(rule.names):
                if "*" in name:
                    message = f'resourceNames takes no wildcard, so this is only for an object called "{name}"'
                    hint = "test request.name with startsWith() or matches() in a match condition"
                    position = model.document.position((*rule.path, "resourceNames", index))
                    yield Diagnostic("literal-wildcard", message, position, hint, "warning")
