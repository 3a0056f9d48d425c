"""Messages that do not reach the user as they were meant to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vapc.cel.errors import CompileError
from vapc.cel.parser import parse
from vapc.cel.syntax import Call, Has, Identifier, Literal, Node, Select, qualified_name, room_to_recurse, terms, walk
from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis, Trace
from vapc.presence.observations import Hazard, Site
from vapc.presence.suggestions import listed

_VARIABLE = r"(?:object|oldObject|request|params|variables|namespaceObject|pod|containers?)"
_PLACEHOLDER = re.compile(rf"(?:\$?\{{\{{?|\$\()\s*\.?{_VARIABLE}\.[^{{}}()]*[}})]")
_FALLS_BACK = "so users get the plain message instead"


explain(
    "cel-in-message",
    "CEL or a template in `message`, which is shown as written",
    reason="Users see the source text in place of the value.",
    advice="Use `messageExpression`.",
)


def code_in_messages(analysis: Analysis) -> Iterator[Diagnostic]:
    if analysis.spec:
        # The compiler itself warns of {{ }}.
        messages = [(path, text) for path, text in analysis.spec.texts("message") if _is_code(text)]
        hint = "write plain text: the denial says by itself what it found"
    else:
        plain = [each for each in analysis.policy.validations if not each.message_expression]
        coded = [each for each in plain if _is_code(each.message) or _PLACEHOLDER.search(each.message)]
        messages = [((*each.expression.rule.path[:-1], "message"), each.message) for each in coded]
        hint = "use messageExpression, as in: \"'bad name: ' + object.metadata.name\""
    for path, _ in messages:
        yield analysis.finding("cel-in-message", path, "message is shown as written, and this is not evaluated", hint)


def _is_code(text: str) -> bool:
    """YAML may have taken the outer quotes."""
    if not re.search(rf"\b{_VARIABLE}\.", text):
        return False
    for source in (text, f"'{text}'", f'"{text}"'):
        try:
            root = parse(source)
        except CompileError:
            continue
        if isinstance(root, Select) or (isinstance(root, Call) and root.function in ("_+_", "format", "string")):
            return any(isinstance(node, Identifier) and re.fullmatch(_VARIABLE, node.name) for node in walk(root))
    return False


explain(
    "failing-message",
    "A `messageExpression` that the server can never use",
    reason="It falls back without a word to `message`, or to the text of the failed expression.",
    advice="Read only what is there when the rule fails, on one line, and without `authorizer`.",
)


def failing_messages(analysis: Analysis) -> Iterator[Diagnostic]:
    for index, validation in enumerate(() if analysis.spec else analysis.policy.validations):
        if not validation.message_expression or not (parsed := analysis.expressions.get(validation.message_expression)):
            continue
        whole = Site(parsed, parsed.root)
        for site, problem, hint in (*_unusable(analysis, whole), *_doomed(analysis, index)):
            yield analysis.finding("failing-message", site, f"{problem}, {_FALLS_BACK}", hint)


def _unusable(analysis: Analysis, whole: Site) -> Iterator[tuple[Site, str, str]]:
    with room_to_recurse():
        parts = terms(whole.node, "_+_")
    for index, part in enumerate(parts):
        if isinstance(part, Literal) and isinstance(text := part.value, str):
            # The result is trimmed.
            text = text.lstrip() if index == 0 else text
            if "\n" in (text.rstrip() if index == len(parts) - 1 else text):
                yield whole.at(part), "the server drops a message that has a line break", "keep it to one line"
    if isinstance(whole.node, Literal) and not str(whole.node.value).strip():
        yield whole, "the server drops a blank message", "remove messageExpression"
    asking = _variables_that_ask(analysis)
    for part in parts:
        if qualified_name(part) in asking or (isinstance(part, Call) and _always_reads(part, asking)):
            yield whole.at(part), "a message cannot use authorizer, even through a variable", "leave this part out"


def _variables_that_ask(analysis: Analysis) -> set[str]:
    asking = {"authorizer"}
    for name, expression in analysis.policy.variables:
        if (parsed := analysis.expressions.get(expression)) and _always_reads(parsed.root, asking):
            asking.add(f"variables.{name}")
    return asking


@room_to_recurse()
def _always_reads(node: Node, names: set[str]) -> bool:
    if qualified_name(node) in names:
        return True
    if isinstance(node, Call) and node.function in ("_&&_", "_||_"):
        return False
    is_eager = isinstance(node, Call) and node.function not in ("_?_:_", "or", "orValue")
    return any(_always_reads(child, names) for child in node.children()[: None if is_eager else 1])


def _doomed(analysis: Analysis, index: int) -> Iterator[tuple[Site, str, str]]:
    """For some resource it fails under every operation. Under only one, the rule itself may never fail."""
    by_resource: dict[str, list[Hazard | None]] = {}
    for trace in analysis.traces:
        if index in trace.message_hazards:
            hazards = (each for each in trace.message_hazards[index] if _is_sure(each, analysis, trace, index))
            by_resource.setdefault(str(trace.request), []).append(next(hazards, None))
    doomed = {name: hazards[0] for name, hazards in by_resource.items() if all(hazards)}
    if hazard := next(iter(doomed.values()), None):
        site = hazard.site.holder if hazard.cause == "null-object" else hazard.site
        state = {"null-object": "null", "no-such-field": "absent"}.get(hazard.cause, "absent whenever the rule fails")
        hint = "leave it out, or read it with .? and orValue()"
        yield site, f"{site.text} is {state} for {listed(doomed)}", hint


def _is_sure(hazard: Hazard, analysis: Analysis, trace: Trace, index: int) -> bool:
    if not hazard.is_certain:
        return False
    if hazard.cause in ("no-such-field", "null-object"):
        return True
    # A rule that only asks for a field fails just where the field is absent.
    parsed = analysis.expressions.get(analysis.policy.validations[index].expression)
    root, required = parsed and parsed.root, trace.validations[index].value.facts_if(True)
    is_test = isinstance(root, Has) or (isinstance(root, Call) and root.function == "hasValue")
    return is_test and hazard.unless == max(required, key=len, default=None)
