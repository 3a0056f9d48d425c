"""What the API server demands of a claim's `devices` beyond its schema.

A copy that it refuses would be missing from a cluster whose policies, applied in the same run, say that it is there.
"""

from __future__ import annotations

from collections.abc import Iterator

from vapc.cel.names import dns1123_label_problems, dns1123_subdomain_problems
from vapc.diagnostics import did_you_mean
from vapc.lowering.context import Context
from vapc.source import FieldPath, Object
from vapc.spec import Spec
from vapc.spec.model import show


def check_devices(context: Context[Spec], devices: Object, path: FieldPath) -> None:
    """Record the mistakes in `devices`, which is in v1 form and fits its schema."""
    names: list[str] = []
    for request, at in _items(devices, "requests", path):
        _check_name(context, request["name"], "", names, at)
        if bool(request.get("exactly")) == bool(request.get("firstAvailable")):
            context.error("invalid-value", "a request needs one of exactly and firstAvailable", at)
        if request.get("exactly"):
            _check_choice(context, request["exactly"], (*at, "exactly"))
        for alternative, its_path in _items(request, "firstAvailable", at):
            _check_name(context, alternative["name"], f"{request['name']}/", names, its_path)
            _check_choice(context, alternative, its_path)
    for entry, at in (*_items(devices, "constraints", path), *_items(devices, "config", path)):
        for index, name in enumerate(entry.get("requests") or ()):
            if name not in names:
                message = f"no request is named {show(name)}"
                context.error("invalid-value", message, (*at, "requests", index), did_you_mean(name, names))


def _items(holder: Object, field: str, path: FieldPath) -> Iterator[tuple[Object, FieldPath]]:
    return ((item, (*path, field, index)) for index, item in enumerate(holder.get(field) or ()))


def _check_name(context: Context[Spec], name: str, prefix: str, taken: list[str], path: FieldPath) -> None:
    if dns1123_label_problems(name):
        hint = "use up to 63 lower-case letters, digits and '-'"
        context.error("invalid-value", f"{show(name)} is not a valid request name", (*path, "name"), hint)
    elif prefix + name in taken:
        context.error("duplicate-name", f"another request is named {show(name)}", (*path, "name"), "rename one")
    taken.append(prefix + name)


def _check_choice(context: Context[Spec], choice: Object, path: FieldPath) -> None:
    """`choice` is a request's `exactly`, or one of its alternatives."""
    name, mode, count = choice["deviceClassName"], choice.get("allocationMode"), choice.get("count")
    if dns1123_subdomain_problems(name):
        context.error("invalid-value", f"{show(name)} is not a valid class name", (*path, "deviceClassName"))
    if count and mode == "All":
        context.error("invalid-value", "allocationMode: All takes no count", (*path, "count"), "remove one of the two")
    elif count and count < 0:
        context.error("invalid-value", "count must be at least 1", (*path, "count"))
