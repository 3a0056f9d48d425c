"""A request, and what a rule sees of its objects."""

from typing import NamedTuple

from tests.language.items import Node
from tests.language.kinds import CONTAINER_LISTS, POD, Kind, root_shape
from tests.language.operators import is_like
from tests.language.shapes import stored


class Write(NamedTuple):
    """Its objects are as a user wrote them, and whole even at /scale."""

    kind: Kind
    new: dict | None
    old: dict | None = None
    subresource: str = ""
    user: str = "ann"
    namespace: str = "default"
    namespace_object: dict = {}  # noqa: RUF012

    @property
    def operation(self):
        return "DELETE" if self.new is None else "CREATE" if self.old is None else "UPDATE"

    def roots(self):
        """The new object and the old, None for one that the request lacks."""
        new, old = (side and self._seen(side) for side in (self.new, self.old))
        shape = root_shape(self.kind)
        return (None if new is None else Node(new, shape, before=old)), old and Node(old, shape, before=old)

    def _seen(self, obj):
        obj = stored(obj, self.kind.shape)
        roots = {"namespaceObject": self.namespace_object}
        if self.kind.pod is not None:
            roots["pod"] = pod = at(obj, self.kind.pod)
            roots["container"] = [each for name in CONTAINER_LISTS for each in pod["spec"].get(name, ())]
            for container in roots["container"] if self.kind is POD else ():
                resources = container.setdefault("resources", {})
                if "limits" in resources:
                    resources["requests"] = resources["limits"] | resources.get("requests", {})
        if self.kind.claim:
            roots["deviceRequest"] = [
                each | {"name": (request["name"], each.get("name"))}
                for request in at(obj, self.kind.claim)["devices"]["requests"]
                for each in request.get("firstAvailable") or [request["exactly"]]
            ]
        return obj | roots


def at(value, names):
    for name in names:
        value = (value or {}).get(name)
    return value


def is_selected(selector, labels):
    labels = labels or {}
    tests = {
        "In": lambda each: labels.get(each["key"]) in each["values"],
        "NotIn": lambda each: labels.get(each["key"]) not in each["values"],
        "Exists": lambda each: each["key"] in labels,
        "DoesNotExist": lambda each: each["key"] not in labels,
    }
    has_labels = selector.get("matchLabels", {}).items() <= labels.items()
    return has_labels and all(tests[each["operator"]](each) for each in selector.get("matchExpressions", ()))


def is_among(subjects, user):
    """No subjects at all is anyone."""
    return subjects is None or user in subjects["users"]


def concerns(spec, write):
    """By the fields that every kind of spec has."""
    namespaces = spec.get("namespaces", {})
    return (
        is_like(write.namespace, namespaces.get("names", ["*"]))
        and not is_like(write.namespace, namespaces.get("exclude", ()))
        and is_selected(namespaces.get("selector", {}), at(write.namespace_object, ("metadata", "labels")))
        and not ("exempt" in spec and is_among(spec["exempt"], write.user))
    )
