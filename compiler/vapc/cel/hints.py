"""What to suggest for a name that the server does not know."""

from __future__ import annotations

from vapc.cel import registry
from vapc.cel.initializers import declared_type
from vapc.cel.macros import LATER_MACROS
from vapc.cel.syntax import Call, Message, qualified_name
from vapc.diagnostics import did_you_mean
from vapc.releases import NEWEST, Release, first_release, first_with


def for_function(call: Call, release: Release) -> str | None:
    if call.target and (change := LATER_MACROS.get((call.function, len(call.arguments)))):
        what = "sortBy() needs" if call.function == "sortBy" else "macros with two variables need"
        return f"{what} Kubernetes {first_with(change)}; the target is {release}"
    for name in (f"{call.target and qualified_name(call.target)}.{call.function}", call.function):
        if first := first_release(lambda each: name in registry.functions(each)):  # noqa: B023
            return f"{name}() needs Kubernetes {first}; the target is {release}"
    names = [name for name in registry.functions(release) if name[0].isalpha() and "@" not in name]
    return did_you_mean(call.function, names)


def for_namespace(name: str, release: Release) -> str | None:
    """For the `lists` of `lists.range(3)`, which an older release takes for a variable."""

    def has_it(each: Release) -> bool:
        return any(function.startswith(f"{name}.") for function in registry.functions(each))

    if has_it(release) or not has_it(NEWEST):
        return None
    return f"{name}.* needs Kubernetes {first_release(has_it)}; the target is {release}"


def for_message(message: Message) -> str:
    if message.name.lstrip(".").startswith("google.protobuf."):
        return "the server accepts protobuf's well-known messages, but vapc does not; write the plain value"
    if declared_type(message.name):
        return "only a mutation's own expression can hold it; elsewhere write a map, as in {'name': 'x'}"
    return "write a map, as in {'name': 'x'}"
