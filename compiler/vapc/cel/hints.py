"""What to suggest for a name that the server does not know."""

from __future__ import annotations

from vapc.cel import registry
from vapc.cel.initializers import declared_type
from vapc.cel.macros import TWO_VARIABLES, TWO_VARIABLES_SINCE
from vapc.cel.syntax import Call, Message, qualified_name
from vapc.diagnostics import did_you_mean
from vapc.releases import LATEST, Release


def for_function(call: Call, release: Release) -> str | None:
    if call.target and (call.function, len(call.arguments)) in TWO_VARIABLES:
        return f"macros with two variables need Kubernetes {TWO_VARIABLES_SINCE}; the target is {release}"
    known = registry.functions(LATEST)
    qualified = f"{call.target and qualified_name(call.target)}.{call.function}"
    if newer := known.get(qualified) or known.get(call.function):
        return f"{newer[0].name}() needs Kubernetes {min(each.since for each in newer)}; the target is {release}"
    names = [name for name in registry.functions(release) if name[0].isalpha() and "@" not in name]
    return did_you_mean(call.function, names)


def for_message(message: Message) -> str:
    if message.name.lstrip(".").startswith("google.protobuf."):
        return "the server accepts protobuf's well-known messages, but vapc does not; write the plain value"
    if declared_type(message.name):
        return "only a mutation's own expression can hold it; elsewhere write a map, as in {'name': 'x'}"
    return "write a map, as in {'name': 'x'}"
