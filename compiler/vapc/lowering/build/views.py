"""What a policy sees of an object: all of it in a write or a deletion, and little through /scale."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from vapc.cel import builders as cel
from vapc.cel.builders import FALSE, NULL, TRUE
from vapc.cel.syntax import Node
from vapc.cel.types import DYN
from vapc.kube.catalog import Resource
from vapc.lowering.build.scopes import Scope
from vapc.lowering.build.user_cel import Said
from vapc.lowering.emit.expressions import Expressions
from vapc.lowering.fields.paths import Field, Key, follow
from vapc.lowering.fields.places import Place
from vapc.lowering.resolve.targets import Target
from vapc.lowering.resolve.user_cel import type_of_value
from vapc.lowering.rules import Check, Condition, Requirement, UserCel
from vapc.presence import Read, allows_for_null, compares_with_null

Role = Literal["rule", "alternative", "when", "excuse"]
"""What a condition is there for. In each role, what a request does not show counts against it."""

OBJECT, OLD_OBJECT = cel.name("object"), cel.name("oldObject")
_SCALE_METADATA = ("name", "generateName", "namespace", "uid", "creationTimestamp")


def unseen(role: Role) -> Node:
    return TRUE if role == "when" else FALSE


class View:
    """A CREATE or an UPDATE of the object itself, or a CONNECT. `values` are the project's."""

    def __init__(
        self, target: Target, operations: Sequence[str], expressions: Expressions, values: Mapping[str, Any]
    ) -> None:
        self.target, self.operations, self.expressions = target, operations, expressions
        self.has_old = (
            FALSE
            if "UPDATE" not in operations
            else cel.relation(OLD_OBJECT, "!=", NULL)
            if len(operations) > 1
            else TRUE
        )
        self._values = values
        self.new, self.old = self._scope(OBJECT, is_old=False), self._scope(OLD_OBJECT, is_old=True)

    def scopes(self, check: Check) -> tuple[Scope, Scope]:
        """The new object and the old, with only the containers that the check is about."""
        if not (self.target.is_pod and check.skips_ephemeral_containers):
            return self.new, self.old
        return self._without_ephemeral(self.new), self._without_ephemeral(self.old)

    def leaves_alone(self, checks: Sequence[Check], selector: Sequence[Condition]) -> Node:
        """A short test that, if it holds, shows that the request changes nothing the checks read, and so meets them."""
        target, conditions = self.target, [*selector, *(each for check in checks for each in check.all_conditions)]
        if any(isinstance(each, Requirement) and each.on_update == "always" for each in checks) or any(
            isinstance(leaf, UserCel) for each in conditions for leaf in each.leaves
        ):
            return FALSE
        fields = [field for each in checks for field in each.fields] + [f for each in selector for f in each.fields]
        holders = {field.loops[0].parent if field.loops else field for field in fields}
        paths = (path for each in holders for resource in target.resources for path in target.paths_in(resource, each))
        names = sorted({path[: 2 if path[:1] == ("metadata",) else 1] for path in paths})
        parts = [follow(target.object, *each) for each in names]
        if not all(part.names[:1] not in ((), ("status",)) and self.new.sees(part) for part in parts):
            return FALSE
        return cel.all_of(self.has_old, *(self.new.place(each).same_as(self.old.place(each)) for each in parts))

    def changeable(self, rule: UserCel) -> Sequence[Field]:
        """What to compare to learn whether anything that the rule reads has changed."""
        return rule.fields

    def said(self, rule: UserCel, scope: Scope, role: Role) -> Node:
        """Whether a user's CEL holds. An old object that lacks a field which it counts on does not meet it."""
        said = Said(rule, self._names(rule, scope), is_traced=not scope.is_old)
        if scope.is_old:
            return cel.constant(role == "excuse") if rule.compares_objects else said.guarded()
        if rule.compares_objects and not allows_for_null(rule.expression.root, "oldObject"):
            return cel.choice(self.has_old, said.whole(), said.without("oldObject", cel.constant(role != "excuse")))
        return said.whole()

    def _names(self, rule: UserCel, scope: Scope) -> dict[str, Node]:
        names = {
            name: _as_constant(self._values[name.removeprefix("values.")])
            for name in rule.mentions.values()
            if name.startswith("values.")
        }
        for name, key in (("object", ("object",)), ("pod", ("pod",)), ("container", ("container", None))):
            names |= {name: scope.bound[key].value} if key in scope.bound else {}
        whole = self.old if scope.is_old else self.new
        return names | ({"containers": whole.bound["container",].value} if ("container",) in whole.bound else {})

    def _request_scope(self, *, is_old: bool) -> Scope:
        target, namespace = self.target, cel.name("namespaceObject")
        has_namespace = (
            cel.relation(namespace, "!=", NULL)
            if target.is_every_kind
            else cel.constant(target.resources[0].namespaced)
        )
        bound: dict[Key, Place] = {
            ("namespaceObject",): Place(
                namespace, target.namespace.shape, cel.constant("namespaceObject"), guard=has_namespace
            ),
            ("request",): Place(cel.name("request"), target.request.shape),
        }
        return Scope(bound, is_old, define=self.expressions.define)

    def _scope(self, root: Node, *, is_old: bool) -> Scope:
        target = self.target
        scope = self._request_scope(is_old=is_old).bind(("object",), Place(root, target.object.shape))
        if target.claim_path:
            scope = scope.bind(
                ("deviceRequest",), scope.place(target.device_requests)._replace(label=cel.constant("deviceRequest"))
            )
        if not target.pod_paths:
            return scope
        pod = (
            scope.place(target.pod_holder)
            if len(target.pod_paths) == 1
            else Place(self._pod_in(root), target.pod.shape)
        )
        scope = scope.bind(("pod",), pod._replace(shape=target.pod.shape, label=cel.constant("pod")))
        return self._with_containers(scope, "containers", target.container_lists)

    def _pod_in(self, root: Node) -> Node:
        """The commonest path comes last."""
        kinds: dict[tuple[str, ...], list[str]] = {}
        for kind, path in self.target.pod_paths.items():
            kinds.setdefault(path, []).append(kind)
        found = None
        for path in sorted(kinds, key=lambda path: (-len(kinds[path]), -len(path))):
            pod = cel.quoted(".".join(["root", *path]), root=root)
            is_of_kind = cel.relation(cel.tree_of("request.kind.kind"), "in", cel.constant(kinds[path]))
            found = pod if found is None else cel.choice(is_of_kind, pod, found)
        assert found is not None
        return self.expressions.define("pod" if root is OBJECT else "old pod", found, keep=True)

    def _with_containers(self, scope: Scope, words: str, lists: Sequence[Field]) -> Scope:
        is_of_old = scope.bound["object",].value is OLD_OBJECT
        items = cel.joined(*(scope.place(each).as_list for each in lists))
        variable = self.expressions.define(f"old {words}" if is_of_old else words, items, keep=True)
        return scope.bind(("container",), Place(variable, self.target.container.root_shape, cel.constant("container")))

    def _without_ephemeral(self, scope: Scope) -> Scope:
        return self._with_containers(scope, "non ephemeral containers", self.target.container_lists[:-1])


def _as_constant(value: Any) -> Node:
    """Of the type that the user's CEL was checked with."""
    return (
        cel.call("dyn", cel.constant(value))
        if type_of_value(value) is DYN or (isinstance(value, int | float) and value < 0)
        else cel.constant(value)
    )


class DeleteView(View):
    """The rules read the object that is to be deleted."""

    def __init__(self, target: Target, expressions: Expressions, values: Mapping[str, Any]) -> None:
        super().__init__(target, ["DELETE"], expressions, values)
        self.new = self.old._replace(is_old=False)

    def said(self, rule: UserCel, scope: Scope, role: Role) -> Node:
        root, names = rule.expression.root, self._names(rule, scope)
        if not (rule.compares_objects or compares_with_null(root, "object")):
            return Said(rule, names).whole()
        said = Said(rule, names | {"object": OBJECT})
        return (
            said.whole() if allows_for_null(root, "object") else said.without("object", cel.constant(role != "excuse"))
        )


class ScaleView(View):
    """A Scale has the object's replicas and name, and neither its labels nor the rest of its spec."""

    def __init__(
        self, target: Target, resource: Resource, replicas: Field, expressions: Expressions, values: Mapping[str, Any]
    ) -> None:
        self.resource, self.replicas = resource, replicas
        self._scaled: dict[bool, Node] = {}
        super().__init__(target, ["UPDATE"], expressions, values)

    def _scope(self, root: Node, *, is_old: bool) -> Scope:
        define, old, of_object = self.expressions.define, "old " * is_old, self.target.object
        # A Scale leaves out `replicas: 0`.
        replicas = define(f"{old}replicas", cel.quoted("scale.spec.?replicas.orValue(0)", scale=root), keep=True)
        whole = Scope({of_object.key: Place(root, of_object.shape)})
        scope = self._request_scope(is_old=is_old)
        for field in (follow(of_object, "metadata", name) for name in _SCALE_METADATA):
            scope = scope.bind(field.key, whole.place(field))
        for field, value in ((of_object.child("kind"), cel.constant(self.resource.kind)), (self.replicas, replicas)):
            scope = scope.bind(
                field.key, Place(value, field.shape.with_null(is_possible=False), cel.constant(str(field)))
            )
        # For the sake of `cel` rules. It is `dyn` as the object is, since a map cannot be compared with null.
        for name in reversed(self.replicas.names[1:]):
            replicas = cel.map_of([(cel.constant(name), replicas)])
        fields = {
            "apiVersion": cel.constant(self.resource.api_version),
            "kind": cel.constant(self.resource.kind),
            "metadata": cel.select(root, "metadata"),
            self.replicas.names[0]: replicas,
        }
        scaled = cel.map_of((cel.constant(name), cel.call("dyn", value)) for name, value in fields.items())
        self._scaled[is_old] = define(f"{old}scaled", cel.call("dyn", scaled), keep=True)
        return scope

    def scopes(self, check: Check) -> tuple[Scope, Scope]:
        return self.new, self.old

    def is_blind_to(self, check: Check) -> bool:
        leaves = [leaf for condition in check.all_conditions for leaf in condition.leaves]
        return not all(
            all(map(self._shows, leaf.usage.reads))
            if isinstance(leaf, UserCel)
            else all(map(self.new.sees, leaf.fields))
            for leaf in leaves
        )

    def changeable(self, rule: UserCel) -> Sequence[Field]:
        return [self.replicas] if any(field.holds(self.replicas) for field in rule.fields) else []

    def said(self, rule: UserCel, scope: Scope, role: Role) -> Node:
        kind = {"group": self.resource.group, "version": self.resource.version, "kind": self.resource.kind}
        names = {"object": self._scaled[scope.is_old], "oldObject": self._scaled[True]}
        names["request.kind"] = self.expressions.define("scaled kind", cel.call("dyn", cel.constant(kind)), keep=True)
        said = Said(rule, self._names(rule, scope) | names, is_traced=False)
        is_shown = all(map(self._shows, rule.usage.reads)) and not rule.loops
        if not scope.is_old:
            return (
                said.whole()
                if is_shown
                else said.narrowed(self._shows, self._leads_to_replicas)
                if role == "rule" and not rule.loops
                else unseen(role)
            )
        if rule.compares_objects:
            return cel.constant(role == "excuse")
        # That the part which a Scale shows failed before does not prove that the whole rule did.
        return said.guarded() if is_shown else cel.constant(role != "excuse")

    def _shows(self, read: Read) -> bool:
        if read.variable not in ("object", "oldObject"):
            return read.variable not in ("pod", "containers", "container")
        is_there = ("object", *read.path) in self.new.bound or read.path == ("apiVersion",)
        return is_there or (read.use == "presence" and self._leads_to_replicas(read))

    def _leads_to_replicas(self, read: Read) -> bool:
        return read.variable in ("object", "oldObject") and self.replicas.names[: len(read.path)] == read.path
