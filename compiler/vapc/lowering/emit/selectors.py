"""Where a spec applies, and to whom: `namespaces` and `exempt` as selectors and match conditions."""

from __future__ import annotations

from fnmatch import fnmatchcase

from vapc.cel import builders as cel
from vapc.cel.printer import on_one_line
from vapc.cel.syntax import Node
from vapc.kube.selectors import Selector
from vapc.lowering.emit.globs import fits_any
from vapc.lowering.emit.simplification import simplified
from vapc.lowering.emit.templating import TEMPLATES, is_one_of
from vapc.source import Object
from vapc.spec.common import LabelSelector, Namespaces, Subjects

NAMESPACE_NAME_LABEL = "kubernetes.io/metadata.name"


def selector_of(selector: LabelSelector | None) -> Object:
    fields = selector.model_dump(by_alias=True, exclude_unset=True) if selector else {}
    return {key: value for key, value in fields.items() if value}


def namespace_selector(namespaces: Namespaces | None) -> Object:
    """All of `namespaces` that a label selector can say, which is all but its globs."""
    if namespaces is None:
        return {}
    selector = selector_of(namespaces.selector)
    names = [] if _globs(namespaces.names) else namespaces.names
    for operator, values in (("In", names), ("NotIn", [name for name in namespaces.exclude if "*" not in name])):
        if values:
            requirement = {"key": NAMESPACE_NAME_LABEL, "operator": operator, "values": list(values)}
            selector.setdefault("matchExpressions", []).append(requirement)
    return selector


def match_conditions(namespaces: Namespaces | None, exempt: Subjects | None) -> dict[str, Node]:
    conditions = {}
    if namespaces and _globs([*(namespaces.names or ()), *namespaces.exclude]):
        names = namespaces.names if _globs(namespaces.names) else None
        fits = _name_fits(names, _globs(namespaces.exclude))
        conditions["in-namespaces"] = cel.quoted("!has(request.namespace) || fits", fits=fits)
    return conditions | ({"not-exempt": cel.negated(is_one_of(exempt))} if exempt else {})


def has_name(namespaces: Namespaces, name: str) -> bool:
    """Whether `names` and `exclude` let a namespace in."""
    is_named = any(fnmatchcase(name, glob) for glob in namespaces.names or ["*"])
    return is_named and not any(fnmatchcase(name, glob) for glob in namespaces.exclude)


def _in_namespaces(namespaces: Namespaces) -> str:
    """Whether the request's namespace is one of them. Templates call it as the filter `in_namespaces`."""
    tests = [_name_fits(namespaces.names, namespaces.exclude)]
    for key, operator, values in Selector.parse(selector_of(namespaces.selector)).requirements:
        label = cel.quoted("namespaceObject.metadata.?labels[?key]", key=cel.constant(key))
        is_there = cel.method(label, "hasValue")
        test = (
            cel.all_of(is_there, cel.relation(cel.method(label, "value"), "in", cel.constant(list(values))))
            if values
            else is_there
        )
        tests.append(cel.negated(test) if operator in ("NotIn", "DoesNotExist") else test)
    return on_one_line(simplified(cel.all_of(*tests)))


def _name_fits(names: list[str] | None, excluded: list[str]) -> Node:
    name = cel.tree_of("request.namespace")
    return cel.all_of(fits_any(name, names or ["*"]), cel.negated(fits_any(name, excluded)))


def _globs(names: list[str] | None) -> list[str]:
    return [name for name in names or () if "*" in name]


TEMPLATES.filters.update(in_namespaces=_in_namespaces)
