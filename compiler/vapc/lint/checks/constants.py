"""Tests that come out the same whatever is sent."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from vapc.cel.syntax import Call, Has, Index, Literal, Node, Select, terms, walk
from vapc.cel.values import Optional
from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis, Problem
from vapc.presence.knowledge import Known
from vapc.presence.observations import Application, Read, Site, Test

_ZEROS: dict[str, Any] = {"string": "", "integer": 0, "boolean": False, "array": [], "object": {}}
_SHOWN_ZEROS = {"string": "''", "integer": "0", "boolean": "false", "array": "[]", "object": "{}"}
# A pattern whose every part may be left out, and that is not anchored at both ends.
_OPTIONAL_PARTS = r"(?:(?:\[[^\]]+\]|\\.|[^\\\[\]()|^$*+?{}])[*?])*"
_FITS_ANYTHING = re.compile(rf"\^?{_OPTIONAL_PARTS}|{_OPTIONAL_PARTS}\$")


def foregone_tests(analysis: Analysis) -> Iterator[Diagnostic]:
    """A test that guards a read of the field is harmless, and a common habit. Any other was meant to decide."""
    tests: dict[Site, list[Test]] = defaultdict(list)
    for test in analysis.seen(Test):
        tests[test.site].append(test)
    foregone = {site: each for site, each in tests.items() if all(test.is_foregone for test in each)}
    if analysis.policy.is_mutating:
        foregone = {site: each for site, each in foregone.items() if all(map(_is_defaulted, each))}
    reads = set(analysis.seen(Read)) if foregone else set()
    for site, each in foregone.items():
        if (written := analysis.as_written(site)) and not _guards_a_read(written, each, reads, analysis):
            schema, name = each[0].places[0].schema, each[0].places[0].path[-1]
            is_struct = bool(schema and schema.properties)
            message = f"the server always sets {name}{', if only to {}' * is_struct}, so the test always finds it"
            hint = "test a field under it" if is_struct else "test its value"
            yield analysis.finding("always-set", written, message, hint)


def _is_defaulted(test: Test) -> bool:
    """A mutation tests for a struct before it patches under it, and runs before the metadata is filled in."""
    return all(
        schema and schema.type not in ("object", "array") and "metadata" not in steps for schema, steps in test.places
    )


def _guards_a_read(site: Site, tests: Sequence[Test], reads: set[Read], analysis: Analysis) -> bool:
    tested = {place.steps for test in tests for place in test.places}
    # A variable or a match condition can guard what another expression reads.
    is_shared = not analysis.spec and site.expression.path[1] != "validations"
    for read in reads:
        steps = (read.variable, *read.path)
        longest = len(steps) - (read.use == "presence")
        is_below = any(steps[:length] in tested for length in range(longest + 1))
        if (
            is_below
            and (written := analysis.as_written(read.site))
            and (is_shared or written.expression is site.expression)
        ):
            return True
    return False


explain(
    "optional-compared",
    "An optional is compared with null or a plain value, which it never equals",
    reason="`a.?b` is an optional whether or not `b` is there, so `a.?b != null` is always true.",
    advice="Write `hasValue()`, or unwrap it with `orValue()`.",
)
explain(
    "constant-test",
    "A test with one outcome, such as `a != 'x' || a != 'y'` or `matches('[a-z]*')`",
    reason="The rule decides as if the test were not there.",
    advice="Check the operator, the operands, and the anchors of a pattern.",
)


def constant_comparisons(analysis: Analysis) -> Iterator[Diagnostic]:
    """An operand can differ from one kind to the next, so a comparison counts only if it is constant in them all."""
    problems: dict[Site, set[Problem | None]] = defaultdict(set)
    siblings = _Siblings(analysis)
    for application in analysis.seen(Application):
        found = (_optional(application), _dropped_zero(application, siblings), _trivial(application, siblings))
        problems[application.site].add(next(filter(None, found), None))
    yield from analysis.findings(problem for problem, *others in problems.values() if problem and not others)


class _Siblings:
    """For a comparison, the other operands of the `&&` that holds an `==`, or of the `||` that holds an `!=`."""

    def __init__(self, analysis: Analysis) -> None:
        self._texts: dict[Node, set[str]] = {}
        self.rivals: dict[Node, Site] = {}
        """An earlier comparison of the same thing with another literal."""
        for expression in analysis.expressions.values():
            inner: set[Node] = set()
            for node in walk(expression.root):
                if isinstance(node, Call) and node.function in ("_&&_", "_||_"):
                    if node not in inner:
                        self._add(Site(expression, node), node.function)
                    inner.update(each for each in node.arguments if getattr(each, "function", "") == node.function)

    def _add(self, chain: Site, operator: str) -> None:
        operands = terms(chain.node, operator)
        texts = {_squeezed(chain.at(each)) for each in operands if isinstance(each, Has) or _is_call(each, "!_")}
        first: dict[str, tuple[Node, Any]] = {}
        for each in operands:
            if isinstance(each, Call) and each.function == ("_==_" if operator == "_&&_" else "_!=_"):
                self._texts[each] = texts
                subject, other = each.arguments
                if isinstance(other, Literal) and isinstance(other.value, str):
                    rival, value = first.setdefault(_squeezed(chain.at(subject)), (each, other.value))
                    self.rivals |= {each: chain.at(rival)} if value != other.value else {}

    def has_guard(self, comparison: Site, field: Site) -> bool:
        guard = f"has({_squeezed(field)})"
        return not self._texts.get(comparison.node, set()).isdisjoint(
            [guard] if _is_call(comparison.node, "_==_") else [f"!{guard}", f"!({guard})"]
        )


def _is_call(node: Node, function: str) -> bool:
    return isinstance(node, Call) and node.function == function


def _squeezed(site: Site) -> str:
    return re.sub(r"""('[^']*'|"[^"]*")|\s+""", r"\1", site.text)


def _sides(application: Application) -> Iterator[tuple[Site, Known, Known]]:
    """Each operand of an equality, with the other."""
    if application.function == "_==_":
        (left_node, left), (right_node, right) = application.operands
        yield application.site.at(left_node), left, right
        yield application.site.at(right_node), right, left


def _outcome(application: Application) -> str:
    """Of an equality that cannot hold."""
    return "always true" if _is_call(application.site.node, "_!=_") else "never true"


def _optional(application: Application) -> Problem | None:
    for site, value, other in _sides(application):
        is_plain = other.is_constant and not isinstance(other.constant, Optional)
        is_field = isinstance(site.node, Select | Index) and any(place.steps for place in other.places)
        if value.is_optional and not other.is_optional and (is_plain or is_field):
            what = "null" if other.constant is None else "a plain value"
            message = f"{site.text} is an optional, which never equals {what}, so this is {_outcome(application)}"
            negation = "" if _is_call(application.site.node, "_!=_") else "!"
            hint = f"{negation}{site.text}.hasValue()" if other.constant is None else f"{site.text}.orValue(...)"
            return Problem("optional-compared", application.site, message, f"write {hint}")
    return None


def _dropped_zero(application: Application, siblings: _Siblings) -> Problem | None:
    for site, value, other in _sides(application):
        schemas = [place.schema for place in value.places if place.steps and place.steps[0] != "params"]
        if not (schemas and other.is_constant and all(schema and schema.drops_zero for schema in schemas)):
            continue
        kind = schemas[0].type if schemas[0] else ""
        compared = other.constant.value if isinstance(other.constant, Optional) else other.constant
        if kind not in _ZEROS or not _is_same(compared, _ZEROS[kind]):
            continue
        has_other_default = bool(value.fallback) and not _is_same(value.fallback and value.fallback.constant, compared)
        if has_other_default or siblings.has_guard(application.site, site):
            name = next(place.path[-1] for place in value.places if place.steps)
            message = f"the server drops {name} when it is {_SHOWN_ZEROS[kind]}, so this is {_outcome(application)}"
            return Problem(
                "never-holds",
                application.site,
                message,
                f"count an absent field as that: .?{name}.orValue({_SHOWN_ZEROS[kind]})",
            )
    return None


def _is_same(left: Any, right: Any) -> bool:
    return type(left) is type(right) and bool(left == right)


def _trivial(application: Application, siblings: _Siblings) -> Problem | None:
    site, function, nodes = application.site, application.function, [node for node, _ in application.operands]
    if rival := siblings.rivals.get(site.node):
        if _is_call(site.node, "_!=_"):
            return Problem(
                "constant-test", application.site, f"this or {rival.text} is always true", "join them with &&"
            )
        return Problem(
            "constant-test", application.site, f"this and {rival.text} are never both true", "join them with ||"
        )
    match function, nodes:
        case "_==_" | "_<_" | "_<=_" | "_>_" | "_>=_", [Select() as left, Select() as right]:
            if _squeezed(site.at(left)) == _squeezed(site.at(right)):
                return Problem(
                    "constant-test",
                    application.site,
                    "this compares a value with itself",
                    "did you mean oldObject on one side?",
                )
        case ("_>=_" | "_<_", [Call(function="size"), Literal(value=0)]) | (
            "_<=_" | "_>_",
            [Literal(value=0), Call(function="size")],
        ):
            return Problem(
                "constant-test", application.site, "a size is never below 0", "write > 0 for some, or == 0 for none"
            )
        case "startsWith" | "endsWith" | "contains", [_, Literal(value="")]:
            return Problem(
                "constant-test",
                application.site,
                f"{function}('') is true of every string",
                "give it the text to look for",
            )
        case "matches", [_, Literal(value=str(pattern))] if _FITS_ANYTHING.fullmatch(pattern):
            message = "matches() looks for the pattern anywhere, and finds this one in every string"
            return Problem("constant-test", application.site, message, "put ^ before it and $ after it")
    return None
