"""Finds in a manifest the field that a compiled rule's message starts with, such as `container[web].image`."""

from __future__ import annotations

import json
import re
from typing import Any

from vapc.admission.culprits import digest
from vapc.kube.catalog import Catalog, split_api_version
from vapc.kube.workloads import CONTAINER_LISTS
from vapc.source import Document, FieldPath

_STEP = r'(?:^|\.)([\w-]+)|\[("(?:[^"\\]|\\.)*")\]|\[([^\]"]*)\]'
_PLACE = re.compile(rf"(?:{_STEP})+(?= )")
_SET_PLACE = re.compile(r"(?:^|, )(?P<place>[^ ]+) is set")


def line_of_fault(document: Document, message: str, catalog: Catalog) -> int:
    """The line of that field, or of what is nearest to an absent one. If the message names none, the object's."""
    place = _PLACE.match(message)
    if not place or not re.search(r"[.\[]", place[0]):
        return document.line
    path = _path_to(document.value, place[0], catalog)
    return document.position(path, key=True).line if path else document.line


def with_contents(fault: str, document: Document, catalog: Catalog) -> str:
    """A fault says of a list or an object only that it is set. Its digest tells one hostPath from another."""
    places = _SET_PLACE.finditer(fault) if " is set" in fault and document.value["kind"] != "Secret" else ()
    values = (_at(document.value, _path_to(document.value, each["place"], catalog) or ("",)) for each in places)
    return " ".join([fault, *(digest(each) for each in values if isinstance(each, dict | list))])


def _path_to(obj: Any, place: str, catalog: Catalog) -> FieldPath:
    pod, steps = catalog.pod_path(split_api_version(obj["apiVersion"])[0], obj["kind"]), re.findall(_STEP, place)
    path: FieldPath = ()
    if pod is not None and steps[0][0] == "pod":
        path, steps = pod, steps[1:]
    elif pod is not None and steps[0][0] == "container" and len(steps) > 1:
        lists = ((*pod, "spec", name) for name in CONTAINER_LISTS)
        found = (each for each in lists if _index_of(steps[1][2], _at(obj, each)) is not None)
        path, steps = next(found, (*pod, "spec")), steps[1:]
    for name, quoted, item in steps:
        value = _at(obj, path)
        step = _index_of(item, value) if isinstance(value, list) else name or item or _unquoted(quoted)
        if step is None or _at(value, (step,)) is None:
            break
        path += (step,)
    return path


def _unquoted(text: str) -> str | None:
    try:
        return str(json.loads(text))
    except ValueError:
        return None


def _at(value: Any, path: FieldPath) -> Any:
    for step in path:
        is_item = isinstance(value, list) and isinstance(step, int)
        value = value[step] if is_item else value.get(step) if isinstance(value, dict) else None
    return value


def _index_of(label: str, items: Any) -> int | None:
    """An item's label is its name, its index, or its keys with slashes between them. Some may be defaults."""
    if not isinstance(items, list):
        return None
    names = [item.get("name") if isinstance(item, dict) else item for item in items]
    if label in names:
        return names.index(label)
    if label.isdecimal() and int(label) < len(items):
        return int(label)
    wanted = {label, *label.split("/")}
    shared = [len(wanted & {*map(str, item.values() if isinstance(item, dict) else [item])}) for item in items]
    return shared.index(max(shared)) if any(shared) else None
