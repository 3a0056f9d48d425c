"""What decoding finds wrong with an object. Paths and positions are worked out only once there is a problem."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from vapc.diagnostics import Diagnostic, InputError, Severity, did_you_mean
from vapc.kube.schema import Schema
from vapc.source import Document, FieldPath

Trail = tuple[Any, ...]
"""A path as nested pairs, `(parent's trail, step)`, which is cheap to extend. The root is `()`."""

_MOST_SHOWN = 60
_EXPECTED = {
    "object": "a mapping",
    "array": "a list",
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "": "a whole number or a string",
}


class Problem(NamedTuple):
    """In `message`, `{field}` stands for the path."""

    trail: Trail
    code: str
    message: str
    hint: str | None = None
    severity: Severity = "error"
    found: str = ""


Decoder = Callable[[Any, Trail, list[Problem]], Any]
"""Gives a new value as the server would hold it. For null or a value that is wrong, it gives the type's zero value."""


def unknown_field(trail: Trail, owner: Schema) -> Problem:
    message = f"{owner.name} has no field {json.dumps(trail[1], ensure_ascii=False)}"
    if owner.type_name and not owner.release.is_known:
        message += f" in Kubernetes {owner.release.known}, so {{field}} is kept as written in case it is new"
    else:
        message += ", so the server drops {field}"
    return Problem(trail, "unknown-field", message, did_you_mean(str(trail[1]), owner.properties), "warning")


def wrong_type(trail: Trail, value: Any, schema: Schema) -> Problem:
    expected = "a quantity" if schema.format == "quantity" else _EXPECTED[schema.type]
    hint = None
    if schema.type == "string" and isinstance(value, bool | int | float):
        hint = "put the value in quotes"
    elif schema.type in ("integer", "number", "boolean") and isinstance(value, str):
        hint = "write it without quotes" if value.lstrip("-").isdigit() or value in ("true", "false") else None
    elif schema.type == "array":
        hint = 'start each item with "- "'
    return wrong_value(trail, value, expected, hint)


def wrong_value(trail: Trail, value: Any, expected: str, hint: str | None = None) -> Problem:
    if isinstance(value, dict | list):
        found = "a mapping" if isinstance(value, dict) else "a list"
    else:
        text = json.dumps(value, default=str, ensure_ascii=False)
        found = text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}..."
    return Problem(trail, "wrong-type", f"{{field}} must be {expected}", hint, found=found)


def diagnose(problems: list[Problem], document: Document) -> list[Diagnostic]:
    """The warnings. If there is an error, raises InputError with all of the errors."""
    errors = [_diagnostic(problem, document) for problem in problems if problem.severity == "error"]
    if errors:
        raise InputError(*errors)
    return [_diagnostic(problem, document) for problem in problems]


def trail_of(*path: str | int) -> Trail:
    return (trail_of(*path[:-1]), path[-1]) if path else ()


def describe_path(path: FieldPath) -> str:
    """`spec.containers[0].image`, or `metadata.labels["example.com/team"]`."""
    steps = (f".{step}" if str(step).isidentifier() else f"[{json.dumps(step, ensure_ascii=False)}]" for step in path)
    return "".join(steps).removeprefix(".") or "the object"


def _diagnostic(problem: Problem, document: Document) -> Diagnostic:
    path: FieldPath = ()
    trail = problem.trail
    while trail:
        trail, path = trail[0], (trail[1], *path)
    message = problem.message.replace("{field}", describe_path(path), 1)
    position = document.position(path, key=problem.code in ("unknown-field", "gated-field"))
    if document.value.get("kind") == "Secret":  # Diagnostics end up in the logs of CI.
        position = position._replace(line_text=None)
    elif problem.found:
        message += f", not {problem.found}"
    return Diagnostic(problem.code, message, position, problem.hint, problem.severity)
