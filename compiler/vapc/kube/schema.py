"""The shape of a kind and of each of its fields, for built-in kinds and custom resources alike."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from vapc.kube.gated_fields import closed_gate
from vapc.kube.guaranteed_fields import is_guaranteed, is_in_every_object
from vapc.kube.snapshots import type_definition
from vapc.releases import Release

OBJECT_META = "meta.v1.ObjectMeta"
_STRING = {"type": "string"}


class Schema:
    """A value at one place in an object. Built-in types can be recursive, so never walk one without a bound.

    `type` is object, array, string, integer, number or boolean. It is "" for a value that can be anything, and for
    an int-or-string. A quantity is a string. An object has `properties` (a struct) or `values` (a map).
    """

    __slots__ = ("_children", "_parent", "_properties", "field", "name", "raw", "release", "type_name")

    def __init__(
        self, raw: Mapping[str, Any], release: Release, name: str = "", parent: Schema | None = None, field: str = ""
    ) -> None:
        self.type_name: str = raw.get("ref", "")
        """The full name of a built-in type, such as `core.v1.SecurityContext`."""
        self.name = self.type_name.rpartition(".")[2] or name
        """What to call it in a message: `SecurityContext`, or `Widget.spec` inside a custom resource."""
        self.raw = {**type_definition(release, self.type_name), **raw} if self.type_name else raw
        self.release = release
        self.field = field
        self._parent = parent
        self._properties: _Properties | None = None
        self._children: dict[str | None, Schema] = {}

    def __repr__(self) -> str:
        return f"Schema({self.name or self.type})"

    @property
    def unversioned_name(self) -> str:
        """`core.SecurityContext`: how the tables in this package name a built-in type in all its versions."""
        return f"{self.type_name.partition('.')[0]}.{self.name}"

    @property
    def type(self) -> str:
        return "" if self.is_int_or_string else str(self.raw.get("type", ""))

    @property
    def format(self) -> str:
        """Such as `int32`, `byte`, `date-time` or `quantity`."""
        return str(self.raw.get("format", ""))

    @property
    def properties(self) -> Mapping[str, Schema]:
        if self._properties is None:
            self._properties = _Properties(self)
        return self._properties

    @property
    def items(self) -> Schema | None:
        """The items of a list."""
        return self._element("items")

    @property
    def values(self) -> Schema | None:
        """The values of a map."""
        return self._element("additionalProperties")

    @property
    def required(self) -> frozenset[str]:
        return frozenset(self.raw.get("required", ()))

    @property
    def list_type(self) -> str:
        """`atomic`, `set` or `map`."""
        return str(self.raw.get("x-kubernetes-list-type", "map" if self.list_keys else "atomic"))

    @property
    def list_keys(self) -> tuple[str, ...]:
        """The fields that identify an item of this list, if any do."""
        return tuple(self.raw.get("x-kubernetes-list-map-keys", ()))

    @property
    def enum(self) -> tuple[Any, ...]:
        return tuple(self.raw.get("enum", ()))

    @property
    def default(self) -> Any:
        """The default that the schema states, or None. Most defaults of built-in kinds are not in their schemas."""
        return self.raw.get("default")

    @property
    def is_quantity(self) -> bool:
        # controller-gen writes a quantity as an int-or-string with a pattern that lists the suffixes.
        return self.format == "quantity" or (self.is_int_or_string and "[KMGTPE]i" in self.raw.get("pattern", ""))

    @property
    def is_int_or_string(self) -> bool:
        """In a custom resource a quantity is one too, since it arrives as written."""
        return bool(self.raw.get("x-kubernetes-int-or-string"))

    @property
    def keeps_unknown_fields(self) -> bool:
        return bool(self.raw.get("x-kubernetes-preserve-unknown-fields"))

    @property
    def drops_zero(self) -> bool:
        """Whether false, 0, "" or an empty list or map in this field reaches a policy as an absent field."""
        return self.raw.get("empty") == "dropped"

    @property
    def always_present(self) -> bool:
        """Whether `has()` is true of this field in every valid object that has its parent. It may still be null."""
        if self._parent is None or not self.field:
            return True
        if "empty" in self.raw:
            return self.raw["empty"] in ("zero", "null") or self._is_guaranteed()
        versions = self._parent._in_every_version()
        return all(_insists_on(raw, self.field) for raw in versions) or self._is_guaranteed()

    @property
    def nullable(self) -> bool:
        """Whether this field can reach a policy as null."""
        if "empty" in self.raw:
            return self.raw["empty"] == "null" and not self._is_guaranteed()
        return bool(self.raw.get("nullable"))

    @property
    def closed_gate(self) -> str | None:
        """The feature gate that makes the server drop this field, if one does."""
        root = holder = self._parent
        if root is None or holder is None or not holder.type_name:
            return None
        while root._parent is not None:
            root = root._parent
        return closed_gate(root.name, f"{holder.unversioned_name}.{self.field}", self.release)

    def _is_guaranteed(self) -> bool:
        path, holder = self.field, self._parent
        while holder is not None and not holder._guarantees(path):
            path, holder = f"{holder.field}.{path}" if holder.field else path, holder._parent
        return holder is not None and not self.closed_gate

    def _guarantees(self, path: str) -> bool:
        namespaced = self.raw.get("namespaced")  # Only the schema of a whole resource says.
        if namespaced is not None and is_in_every_object(path, namespaced):
            return True
        return is_guaranteed(self.type_name, self.unversioned_name, path)

    def _in_every_version(self) -> list[Mapping[str, Any]]:
        """A custom resource may have been written or stored in any of its versions, and then converted as it was."""
        if self._parent is None:
            return list(self.raw.get("versions", [self.raw]))
        parents = self._parent._in_every_version()
        if self.field:
            return [raw.get("properties", {}).get(self.field, {}) for raw in parents]
        elements = (raw.get("items") or raw.get("additionalProperties") for raw in parents)
        return [raw if isinstance(raw, dict) else {} for raw in elements]

    def _declared(self) -> Mapping[str, Any]:
        declared: Mapping[str, Any] = self.raw.get("properties", {})
        if self.type_name or not (self._parent is None or self.raw.get("x-kubernetes-embedded-resource")):
            return declared
        # A custom resource has these three whatever its schema says.
        return {"apiVersion": _STRING, "kind": _STRING, **declared, "metadata": {"ref": OBJECT_META}}

    def _element(self, keyword: str) -> Schema | None:
        raw = self.raw.get(keyword)
        if raw is None or raw is False:
            return None
        if None not in self._children:
            self._children[None] = Schema({} if raw is True else raw, self.release, f"{self.name}[*]", self)
        return self._children[None]


def _insists_on(raw: Mapping[str, Any], field: str) -> bool:
    return field in raw.get("required", ()) or raw.get("properties", {}).get(field, {}).get("default") is not None


class _Properties(Mapping[str, Schema]):
    """The fields of a struct, each loaded when it is first read."""

    __slots__ = ("_declared", "_owner")

    def __init__(self, owner: Schema) -> None:
        self._owner = owner
        self._declared = owner._declared()

    def __getitem__(self, field: str) -> Schema:
        owner = self._owner
        if field not in owner._children:
            owner._children[field] = Schema(self._declared[field], owner.release, f"{owner.name}.{field}", owner, field)
        return owner._children[field]

    def __contains__(self, field: object) -> bool:
        return field in self._declared

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)
