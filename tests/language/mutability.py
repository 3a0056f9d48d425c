"""What a FieldMutability means: docs/field-mutability.md."""

from tests.language import policy
from tests.language.changes import changes, covers
from tests.language.conditions import CONTAINER, values_at
from tests.language.items import Node
from tests.language.kinds import CONTAINER_LISTS
from tests.language.readings import UnspecifiedError
from tests.language.shapes import ALL
from tests.language.writes import concerns, is_among


def refuses(spec, write, reading):
    if not concerns(spec, write) or write.operation == "DELETE":
        return False
    mutable = spec.get("mutable", [])
    rules = [
        {"field": entry["field"], "optional": "required" not in entry} | demands
        for entry in mutable
        if (demands := {name: entry[name] for name in ("min", "max", "required") if name in entry})
    ]
    if any(policy.refuses({}, rule, write, reading) for rule in rules):
        return True
    new, old = write.roots()
    if old is None:
        reserved = [each["field"] for each in mutable if "onCreate" in each and not is_among(each["by"], write.user)]
        is_given = any(value is not None for path in reserved for value in values_at(path, {(): new}))
        return is_given or not is_among(spec.get("creators"), write.user)
    permissions = _Permissions(spec, write)
    found = changes(
        *(side._replace(shape=write.kind.shape) for side in (new, old)),
        (),
        [*permissions.fields, *permissions.lists],
        reading,
        permissions.lists,
    )
    return not all([permissions.allow(change) for change in found])  # noqa: C419, as a later one may be unspecified


def real_paths(path, kind):
    """Without `pod.` and `container.`."""
    if path[:2] == CONTAINER:
        lists = kind.shape.at((*kind.pod, "spec")).fields
        present = [name for name in CONTAINER_LISTS if name in lists and path[2] in lists[name].item.fields]
        return [(*kind.pod, "spec", name, *path[1:]) for name in present]
    return [(*kind.pod, *path[1:]) if path[0] == "pod" else tuple(path)]


class _Permissions:
    """What this request's user may do at each path that the spec names."""

    def __init__(self, spec, write):
        def permitted(entries):
            return {
                path: is_among(entry.get("by"), write.user)
                for entry in entries
                for path in real_paths(entry["field"], write.kind)
            }

        self.frozen = [real for path in spec.get("frozen", ()) for real in real_paths(path, write.kind)]
        self.lists = permitted(spec.get("items", ()))
        self.fields = dict.fromkeys(self.frozen, False)
        for path, is_permitted in permitted(spec.get("mutable", ())).items():
            is_whole = path[-1] == ALL and self._stands_for_whole(path[:-1], write.kind.shape.at(path[:-1]))
            self.fields[path[:-1] if is_whole else path] = is_permitted

    def _stands_for_whole(self, path, shape):
        """Of a last [*] in a `mutable` path."""
        is_listed = any(len(each) == len(path) and covers(each, path) for each in self.lists)
        is_closed = is_listed or (shape.type == "list" and any(covers(each, path) for each in self.frozen))
        if is_closed and shape.type == "list" and shape.item.is_scalar:
            raise UnspecifiedError("left to the tables: a change that keeps the length")
        return not is_closed and not shape.keys

    def allow(self, change):
        path, item = change
        if item:
            listed = [each for each in self.lists if len(each) == len(path) and covers(each, path)]
            if listed:
                return self._narrowest(listed, self.lists)
            inside = [each[len(path) + 1 :] for each in self.frozen if _enters(each, path)]
            if any(_has(item, rest) for rest in inside):
                return False
        governing = [each for each in self.fields if covers(each, path)]
        return not governing or self._narrowest(governing, self.fields)

    @staticmethod
    def _narrowest(paths, verdicts):
        narrowest = [path for path in paths if not any(other != path and covers(path, other) for other in paths)]
        if len({verdicts[path] for path in narrowest}) > 1:
            raise UnspecifiedError("neither path lies within the other")
        return verdicts[narrowest[0]]


def _enters(pattern, path):
    return pattern[len(path) : len(path) + 1] == (ALL,) and covers(pattern[: len(path)], path)


def _has(node: Node, path):
    if node.value is None or not path:
        return node.value is not None
    inner = node.items(ALL) if path[0] == ALL else [node.field(path[0])]
    return any(_has(each, path[1:]) for each in inner)
