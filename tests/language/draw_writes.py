"""Draws valid requests for the paths that a spec reads."""

from tests.language.draw_objects import edited, planted, value_of
from tests.language.kinds import EXEC, NAMESPACE, POD
from tests.language.mutability import real_paths
from tests.language.shapes import ALL, stored
from tests.language.writes import Write, at

USERS = ("ann", "bob")
NAMESPACES = ("shop-a", "shop-test", "team")
_EPHEMERAL = ("spec", "ephemeralContainers")


def _read_in(kind, path):
    if path[0] == "deviceRequest":
        requests = (*kind.claim, "devices", "requests", ALL)
        return [(*requests, "exactly", *path[2:]), (*requests, "firstAvailable", ALL, *path[2:])]
    return real_paths(path, kind) if path[0] in ("pod", "container", *kind.shape.fields) else []


def _with(value, path, source):
    """The value with what `source` has at the path. Items are matched by name."""
    if not path:
        return source
    if path[0] == ALL:
        others = {each["name"]: each for each in source}
        return [_with(each, path[1:], others.get(each["name"], each)) for each in value]
    inner = _with((value or {}).get(path[0]), path[1:], (source or {}).get(path[0]))
    rest = {name: each for name, each in (value or {}).items() if name != path[0]}
    return rest if inner is None else rest | {path[0]: inner}


def _mended(obj, kind):
    """A device request asks for one thing, or has alternatives."""
    if not kind.claim:
        return obj
    requests = [
        {"name": each["name"], "firstAvailable": each["firstAvailable"]}
        if each.get("firstAvailable")
        else {"name": each["name"], "exactly": each.get("exactly", {"deviceClassName": "a", "count": 1})}
        for each in at(obj, kind.claim)["devices"]["requests"]
    ]
    claim = {"devices": {"requests": requests}}
    return obj | {"spec": claim if len(kind.claim) == 1 else {"spec": claim}}


def _update(dice, kind, old, paths):
    """The new object, and the subresource that can write what differs in it."""
    new = old
    for _ in range(dice.pick((1, 1, 2, 3))):
        new = _mended(edited(dice, new, kind.shape, dice.pick(paths), paths), kind)
    new = _with(new, ("metadata", "name"), old)
    new = _with(new, ("spec",), old) if kind.claim else new  # The server lets nobody change that.
    for subresource, written in kind.subresources.items():
        through = old
        for path in written:
            through = _with(through, path, new)
        is_the_only_way = written in ([_EPHEMERAL], [("status",)])
        if through != old and dice.chance(80 if is_the_only_way else 50):
            return through, subresource
        new = _with(new, written[0], old) if is_the_only_way else new
    return new, ""


def _operands(part):
    """Each list, map or object that a part of a spec compares with, and the path that it is compared at."""
    if isinstance(part, dict) and "field" in part:
        values = [part.get("equals"), *(each for name in ("oneOf", "noneOf") for each in part.get(name, ()))]
        yield from ((part["field"], each) for each in values if isinstance(each, dict | list) and "$field" not in each)
    for each in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from _operands(each)


def write(dice, kind, fields, read, operations):
    paths = [real for path in read for real in _read_in(kind, path)] or [()]
    namespace_paths = [path[1:] for path in read if path[0] == "namespaceObject"]
    namespace = stored(value_of(dice, NAMESPACE, namespace_paths), NAMESPACE) if namespace_paths else {}
    obj = value_of(dice, kind.shape, paths)
    for path, operand in _operands(fields):
        if dice.chance(40):
            obj = planted(dice, obj, kind.shape, _read_in(kind, path)[0], operand)
    obj = _mended(obj, kind)
    request = Write(kind, None, None, "", dice.pick(USERS), dice.pick(NAMESPACES), namespace)
    match "CREATE" if kind is EXEC else dice.pick(operations):
        case "CREATE":
            return request._replace(new=_with(obj, _EPHEMERAL if kind is POD else ("status",), {}))
        case "DELETE":
            return request._replace(old=obj)
    new, subresource = _update(dice, kind, obj, paths)
    return request._replace(new=new, old=obj, subresource=subresource)
