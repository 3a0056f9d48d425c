"""Regular expressions that a CEL string changes before they are read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vapc.cel.syntax import Call, Literal, walk
from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis, Problem
from vapc.presence.observations import Site

# Any other escape means the same to both, or is a syntax error in CEL.
_MEANINGS = {r"\b": "a backspace, not a word's edge", r"\?": "a bare ?, which makes what comes before it optional"}

explain(
    "pattern-escape",
    "A pattern has `\\b` or `\\?` in a CEL string that is not raw",
    reason="CEL reads the escape first, so the pattern finds other text than was meant, or none.",
    advice="Double the backslash, or write a raw string, as in `r'\\bword\\b'`.",
)


def eaten_escapes(analysis: Analysis) -> Iterator[Diagnostic]:
    return analysis.findings(
        Problem("pattern-escape", pattern, f"CEL reads {escape} as {meaning}", "double the backslash")
        for pattern in _patterns(analysis)
        for escape, meaning in _MEANINGS.items()
        if pattern.text[0] not in "rR" and escape in re.findall(r"\\.", pattern.text)
    )


def _patterns(analysis: Analysis) -> Iterator[Site]:
    for expression in analysis.expressions.values():
        for call in walk(expression.root):
            if isinstance(call, Call) and call.function in ("matches", "find", "findAll"):
                for argument in call.arguments[:1] if call.target else call.arguments[1:]:
                    yield from (Site(expression, each) for each in walk(argument) if isinstance(each, Literal))
