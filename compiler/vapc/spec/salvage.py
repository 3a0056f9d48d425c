"""A valid spec made from one with mistakes, in which lowering can find the others in the same run."""

from __future__ import annotations

from typing import Any

from pydantic import ValidationError

from vapc.source import Document, FieldPath
from vapc.source.traced import TracedDocument
from vapc.spec.common import Header
from vapc.spec.model import faults_by_path, meant_fields

_MOST_ROUNDS = 10
_ANYONE = {"users": ["anyone"]}
# For the required fields on whose value no other mistake depends.
_STAND_INS: dict[FieldPath, Any] = {
    ("apiVersion",): "vapc/v1",
    ("metadata",): {"name": "a"},
    ("metadata", "name"): "a",
    ("spec", "deviceClasses"): ["any"],
    ("spec", "labelEditors"): _ANYONE,
    ("spec", "publishers"): _ANYONE,
    ("spec", "rules"): [{"cel": "true"}],
    ("spec", "template"): {"spec": {}},
}


def salvage(document: Document, kind: type[Header]) -> tuple[Header, Document] | None:
    """The mended spec and its document, if it can be mended.

    A misspelt field is read as the one meant, a faulty part is left out, and a missing one is stood in for.
    """
    for _ in range(_MOST_ROUNDS):
        try:
            return kind.model_validate(document.value), document
        except ValidationError as failure:
            mending = _Mending(document.value, kind, failure)
        if () in mending.dropped:
            break
        document = TracedDocument(mending.apply(document.value), document, mending.origins)
    return None


class _Mending:
    """One round of edits. Each can bring another to light, as when a list has lost its last item."""

    def __init__(self, value: Any, kind: type[Header], failure: ValidationError) -> None:
        faults = faults_by_path(value, failure)
        self.origins: dict[FieldPath, FieldPath] = {}
        self.dropped: set[FieldPath] = set()
        self._renamed = meant_fields(value, kind, faults)
        self._added: list[FieldPath] = []
        for path, errors in faults.items():
            if path in self._renamed or path in self._renamed.values():
                continue
            if errors[0]["type"] != "missing":
                self.dropped.add(_outermost_item(path))
            elif path in _STAND_INS:
                self._added.append(path)
            else:
                self.dropped.add(_outermost_item(path[:-1]))

    def apply(self, value: Any, was_at: FieldPath = (), is_at: FieldPath = ()) -> Any:
        self.origins[is_at] = was_at
        if isinstance(value, list):
            kept = [index for index in range(len(value)) if (*was_at, index) not in self.dropped]
            return [self.apply(value[old], (*was_at, old), (*is_at, new)) for new, old in enumerate(kept)]
        if not isinstance(value, dict):
            return value
        fields = {path[-1]: _STAND_INS[path] for path in self._added if path[:-1] == was_at}
        for name, field in value.items():
            if (path := (*was_at, name)) not in self.dropped:
                meant = self._renamed.get(path, path)[-1]
                fields[meant] = self.apply(field, path, (*is_at, meant))
        return fields


def _outermost_item(path: FieldPath) -> FieldPath:
    """An item makes little sense without one of its fields, so it goes as a whole."""
    return next((path[: depth + 1] for depth, step in enumerate(path) if isinstance(step, int)), path)
