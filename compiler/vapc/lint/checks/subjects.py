"""Names that no user, group, namespace or image has."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.lint.analysis import Analysis
from vapc.presence.knowledge import Known, Path
from vapc.presence.observations import Application, Site
from vapc.source import FieldPath

_USER, _GROUP = ("request", "userInfo", "username"), ("request", "userInfo", "groups")
_COMPARING = ("_==_", "@in", "startsWith", "endsWith", "contains", "sets.contains", "sets.intersects")
_ACCOUNT = re.compile(r"(?:system:)?service[-_]?accounts?(?::(.*))?", re.IGNORECASE)
_STOCK_GROUPS = ("system:masters", "system:nodes", "system:authenticated", "system:unauthenticated")


class _Mistake(NamedTuple):
    code: str
    message: str
    hint: str


explain(
    "unknown-subject",
    "A service account, node or stock group is misspelt, or a user is taken for a group",
    reason="An account is the user `system:serviceaccount:NS:NAME`, in the group `system:serviceaccounts:NS`.",
    advice="Write the name that the hint gives.",
)
explain(
    "literal-wildcard",
    "A `*` in a name, where it is only text",
    reason="Names are compared whole, so this one fits nothing.",
    advice="Name a group, or use `like` in a spec and `startsWith()` or `matches()` in CEL.",
)


def impossible_names(analysis: Analysis) -> Iterator[Diagnostic]:
    """In a spec, Subjects become such comparisons too."""
    for path, text, function in dict.fromkeys(each for seen in analysis.seen(Application) for each in _compared(seen)):
        problem = _wildcard(path, text) or (_misspelt(path, text, function) if path in (_USER, _GROUP) else None)
        if not problem:
            continue
        written: list[Site | FieldPath] = [site for site in map(analysis.as_written, analysis.literals(text)) if site]
        if analysis.spec and path in (_USER, _GROUP):
            field = "users" if path == _USER else "groups"
            written += [each for each in analysis.spec.paths_of_text(text) if each[-2] == field]
        for where in written:
            yield analysis.finding(problem.code, where, problem.message, problem.hint)


def _compared(application: Application) -> Iterator[tuple[Path, str, str]]:
    """A field, and each string that it is compared with."""
    values = [value for _, value in application.operands]
    for field, other in permutations(values) if application.function in _COMPARING and len(values) == 2 else ():
        for path in {place.path for place in field.places}:
            yield from ((path, text, application.function) for text in _strings(other))


def _strings(value: Known) -> list[str]:
    items = value.constant if isinstance(value.constant, list) else [value.constant]
    return [item for item in items if isinstance(item, str)]


def _wildcard(path: Path, text: str) -> _Mistake | None:
    is_image = path[-1:] == ("image",) and any(step.lower().endswith("containers") for step in path)
    is_namespace = path in (("request", "namespace"), ("namespaceObject", "metadata", "name"))
    is_name = path in (_USER, _GROUP) or is_image or is_namespace or path[1:] == ("metadata", "namespace")
    if "*" not in text or not is_name:
        return None
    hint = "in CEL, use startsWith(), endsWith() or matches()"
    if path in (_USER, _GROUP):
        hint = "name each one, or a group that they are in"
        if found := re.fullmatch(r"system:serviceaccounts?((?::[^:*]+)?):\*", text):
            hint = f'name the group "system:serviceaccounts{found[1]}"'
    return _Mistake("literal-wildcard", f'the * in "{text}" is only text here, not a wildcard', hint)


def _misspelt(path: Path, text: str, function: str) -> _Mistake | None:
    if function in ("endsWith", "contains"):
        return None
    if function == "startsWith":
        right, wrong = "system:serviceaccount:", "system:serviceaccounts:"
        right, wrong = (right, wrong) if path == _USER else (wrong, right)
        if not text.startswith(wrong):
            return None
        message = f'no {"user" if path == _USER else "group"} has a name that starts with "{text}"'
        return _Mistake("unknown-subject", message, f'did you mean "{right}{text.removeprefix(wrong)}"?')
    is_user, meant = _stock_name(text)
    if not meant or (meant == text and is_user == (path == _USER)):
        return None
    sought, real = ("user" if each else "group" for each in (path == _USER, is_user))
    hint = f'did you mean "{meant}"?' if sought == real else f'test for the {real} "{meant}"'
    return _Mistake("unknown-subject", f'there is no {sought} "{text}"', hint)


def _stock_name(text: str) -> tuple[bool, str]:
    """Whether a name that Kubernetes gives out is a user's, and how it is spelt. "" for any other."""
    if (account := _ACCOUNT.fullmatch(text)) and ":" in text:
        parts = [part for part in re.split("[:/]", account[1] or "") if part]
        is_user = len(parts) >= 2
        return is_user, ":".join(["system:serviceaccount" if is_user else "system:serviceaccounts", *parts])
    if node := re.fullmatch("system:nodes?:(.+)", text):
        return True, f"system:node:{node[1]}"
    return False, next((group for group in _STOCK_GROUPS if text in (group, group.removesuffix("s"))), "")
