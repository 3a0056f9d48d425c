"""Compiled specs decide as the interpreter in this folder does. A failure prints a suite for `vapc test`."""

import pytest
from hypothesis import event, given
from hypothesis import strategies as st

from tests.language.cases import CLUSTER, Case, compiled, examples, mutabilities, namespace_of, policies, request_for
from tests.language.kinds import CONFIG_MAP
from tests.language.shapes import Path
from tests.language.writes import Write
from vapc.admission import Admission, Cluster
from vapc.lowering.emit.passes import PASSES
from vapc.releases import DEFAULT
from vapc.source import Document


def mistakes(case, write, decision):
    yield from (f"an evaluation error: {each.message}" for each in decision.violations if each.is_error)
    rules = {rule["name"]: rule for rule in case.fields.get("rules", ())}
    for name, allowed in case.expected(write).items():
        found = [each for each in decision.violations if each.rule.name.startswith(name)]
        event("open" if len(allowed) > 1 else "fails" if found else "holds", write.subresource or write.operation)
        if bool(found) not in allowed:
            yield f"rule {name} must hold, but says: {found[0].message}" if found else f"rule {name} must fail"
        rule = rules.get(name, {})
        for violation in found:
            if list(violation.actions) != [rule.get("enforcement", "deny").title()]:
                yield f"rule {name} leads to {violation.actions}"
            if rule.get("help", "") not in violation.message or violation.message.startswith("failed expression"):
                yield f"rule {name} says only: {violation.message}"


def decisions(case, manifests, engine="native"):
    admissions = {}
    for write in case.writes:
        namespace = namespace_of(write) if write.namespace_object else None
        if repr(namespace) not in admissions:
            cluster = Cluster(DEFAULT, [*CLUSTER, *([Document.of(namespace)] if namespace else [])])
            admissions[repr(namespace)] = Admission(manifests, cluster, engine)
        yield admissions[repr(namespace)].decide(request_for(write))


def compare(case, engine):
    for write, decision in zip(case.writes, decisions(case, compiled(case), engine), strict=True):
        if found := list(mistakes(case, write, decision)):
            pytest.fail("\n".join(found) + "\n\n" + case.as_suite(write), pytrace=False)


def compare_passes(case, chosen):
    usual, other = (
        [[(each.rule.name, each.message) for each in decision.violations] for decision in decisions(case, manifests)]
        for manifests in (compiled(case), compiled(case, chosen))
    )
    for write, expected, found in zip(case.writes, usual, other, strict=True):
        if found != expected:
            names = ", ".join(each.__name__ for each in chosen) or "no pass"
            pytest.fail(f"usually {expected}\nbut {found} with {names}\n\n{case.as_suite(write)}", pytrace=False)


@examples(120)
@given(policies())
def test_policy(case):
    compare(case, "native")


@examples(60)
@given(mutabilities())
def test_field_mutability(case):
    compare(case, "native")


@examples(8)
@given(policies(requests=2) | mutabilities(requests=2))
def test_on_cel_python(case):
    compare(case, "cel-python")


@examples(25)
@given(policies() | mutabilities(), st.sampled_from([None, *PASSES]))
def test_no_pass_changes_a_decision(case, left_out):
    """With None, all of them are left out."""
    compare_passes(case, tuple(each for each in PASSES if left_out not in (None, each)))


def test_a_rule_on_the_namespace_of_any_kind_needs_no_pass():
    """The server gives namespaceObject a type, so it cannot be compared with an old self as an object is."""
    operand = {"$field": Path(("namespaceObject", "metadata", "labels", "a"))}
    rule = {"name": "one", "field": Path(("metadata", "labels", "a")), "equals": operand}
    write = Write(CONFIG_MAP, {"metadata": {"name": "web"}}, {"metadata": {"name": "web", "labels": {"a": "a"}}})
    compare_passes(Case("Policy", {"match": {"kinds": ["*"]}, "rules": [rule]}, [write]), ())
