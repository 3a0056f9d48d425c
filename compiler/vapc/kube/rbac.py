"""Role-based access control: may this user do that?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from vapc.kube.selectors import Selector, labels_of

if TYPE_CHECKING:
    from vapc.cel.libraries.authorizer import Attributes
    from vapc.source import Object

GROUP = "rbac.authorization.k8s.io"
KINDS = ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")


class _Key(NamedTuple):
    kind: str
    namespace: str
    name: str


class Rbac:
    """Roles and their bindings. Of two objects with one name, the later wins."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self._objects: dict[_Key, Object] = {}
        self._bindings: dict[str, dict[_Key, Object]] = {}
        for obj in objects:
            self.update(obj)

    def update(self, obj: Object, exists: bool = True) -> None:
        key = _key(obj)
        bindings = [self._bindings.setdefault(key.namespace, {})] if key.kind.endswith("Binding") else []
        for table in (self._objects, *bindings):
            if exists:
                table[key] = obj
            else:
                table.pop(key, None)

    def authorize(self, attributes: Attributes) -> tuple[bool, str]:
        """Whether it is allowed, and the reason in the server's words."""
        if "system:masters" in attributes.groups:
            return True, ""
        missing = []
        for binding, subject in self._bindings_of(attributes):
            role = _role_of(binding)
            if role not in self._objects:
                missing.append(f'{role.kind.lower()}.{GROUP} "{role.name}" not found')
            elif any(_allows(rule, attributes) for rule in self._rules(role, set())):
                return True, f'RBAC: allowed by {_describe(_key(binding))} of {role.kind} "{role.name}" to {subject}'
        return False, f"RBAC: {aggregate_errors(missing)}" if missing else ""

    def _bindings_of(self, attributes: Attributes) -> Iterator[tuple[Object, str]]:
        for namespace in dict.fromkeys(("", attributes.namespace)):
            for binding in self._bindings.get(namespace, {}).values():
                subjects = (_subject_key(subject, namespace) for subject in binding.get("subjects") or ())
                if subject := next((subject for subject in subjects if _is_user(subject, attributes)), None):
                    yield binding, _describe(subject)

    def _rules(self, key: _Key, seen: set[_Key]) -> Iterator[Object]:
        seen.add(key)
        role = self._objects[key]
        if "aggregationRule" not in role:
            yield from role.get("rules") or ()
            return
        selectors = [Selector.parse(each) for each in role["aggregationRule"].get("clusterRoleSelectors") or ()]
        for other, part in self._objects.items():
            is_selected = other.kind == "ClusterRole" and any(each.matches(labels_of(part)) for each in selectors)
            if is_selected and other not in seen:
                yield from self._rules(other, seen)


def aggregate_errors(messages: Sequence[str]) -> str:
    """Several errors as one text, the way that the server joins them."""
    distinct = list(dict.fromkeys(messages))
    return distinct[0] if len(distinct) == 1 else f"[{', '.join(distinct)}]"


def _key(obj: Object) -> _Key:
    return _Key(obj["kind"], obj["metadata"].get("namespace", ""), obj["metadata"].get("name", ""))


def _role_of(binding: Object) -> _Key:
    reference = binding["roleRef"]
    return _Key(reference["kind"], _key(binding).namespace if reference["kind"] == "Role" else "", reference["name"])


def _subject_key(subject: Object, binding_namespace: str) -> _Key:
    namespace = subject.get("namespace") or binding_namespace if subject["kind"] == "ServiceAccount" else ""
    return _Key(subject["kind"], namespace, subject["name"])


def _describe(key: _Key) -> str:
    return f'{key.kind} "{key.name}/{key.namespace}"' if key.namespace else f'{key.kind} "{key.name}"'


def _is_user(subject: _Key, attributes: Attributes) -> bool:
    if subject.kind == "ServiceAccount":
        return attributes.username == f"system:serviceaccount:{subject.namespace}:{subject.name}"
    if subject.kind == "Group":
        return subject.name in attributes.groups
    return subject.kind == "User" and subject.name == attributes.username


def _allows(rule: Object, attributes: Attributes) -> bool:
    def lists(field: str, *values: str) -> bool:
        return any(entry == "*" or entry in values for entry in rule.get(field) or ())

    if not lists("verbs", attributes.verb):
        return False
    if (path := attributes.path) is not None:
        urls = rule.get("nonResourceURLs") or ()
        return any(path.startswith(url.rstrip("*")) if url.endswith("*") else path == url for url in urls)
    resource, subresource = attributes.resource, attributes.subresource
    names = rule.get("resourceNames")
    return (
        lists("apiGroups", attributes.group)
        and lists("resources", *([f"{resource}/{subresource}", f"*/{subresource}"] if subresource else [resource]))
        and (not names or attributes.name in names)
    )
