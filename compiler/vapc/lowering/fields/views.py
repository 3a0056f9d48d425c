"""What a policy sees of an object: all of it in a write or a deletion, and little through /scale."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.kube.catalog import Resource
from vapc.lowering.fields.checks import CelRule, Check, holds_replicas
from vapc.lowering.fields.expressions import Expression, Read
from vapc.lowering.fields.guarding import guarded
from vapc.lowering.fields.paths import Field, Key
from vapc.lowering.fields.places import Place
from vapc.lowering.fields.scopes import Scope
from vapc.lowering.fields.targets import Target
from vapc.lowering.templating import cel_literal

_NEW = {"object": "object", "pod": "variables.pod", "containers": "variables.containers"}
_OLD = {"object": "oldObject", "pod": "variables.oldPod", "containers": "variables.oldContainers"}
_SCALED = {"object": "variables.scaled", "oldObject": "variables.oldScaled", "request.kind": "variables.scaledKind"}
_SCALE_METADATA = ("name", "namespace", "uid", "creationTimestamp")


class View:
    """A CREATE or an UPDATE of the object itself. templates/fields/roots.cel.j2 defines the variables named here."""

    is_scale = False

    def __init__(self, target: Target, operations: Sequence[str]) -> None:
        self.target = target
        self.operations = operations
        self.has_old = "false" if "UPDATE" not in operations else "oldObject != null" if len(operations) > 1 else "true"
        self.new, self.old = self._scope(_NEW), self._scope(_OLD)

    def scopes(self, check: Check) -> tuple[Scope, Scope]:
        """The new object and the old, with only the containers that the check is about."""
        if not (self.target.is_pod and check.skips_ephemeral_containers):
            return self.new, self.old
        return _without_ephemeral(self.new), _without_ephemeral(self.old)

    def is_blind_to(self, check: Check) -> bool:
        return False

    def changeable(self, fields: Sequence[Field]) -> Sequence[Field]:
        """What to compare to learn whether any of `fields` has changed."""
        return fields

    def said_of_new(self, rule: CelRule) -> str:
        return rule.expression.renamed(self._names(_NEW))

    def said_of_old(self, rule: CelRule) -> str:
        """An old object that lacks a field which the rule counts on fails the rule, and must not fail the request."""
        return guarded(rule.expression, self._names(_OLD), rule.risks)

    def said_without_old(self, rule: CelRule) -> str:
        return rule.expression.without("oldObject", self._names(_NEW))

    def _names(self, names: dict[str, str]) -> dict[str, str]:
        return {**names, "pod": names["object"]} if self.target.is_pod else names

    def _scope(self, names: dict[str, str]) -> Scope:
        names = self._names(names)
        bound: dict[Key, Place] = {("object",): Place(names["object"], self.target.object.shape)}
        if self.target.pod_paths:
            bound["pod",] = Place(names["pod"], self.target.pod.shape, "'pod'")
            bound["containers",] = Place(names["containers"], self.target.container.root_shape, "'container'")
        return Scope(bound)


def _without_ephemeral(scope: Scope) -> Scope:
    containers = scope.bound["containers",]
    name = "variables.oldLastingContainers" if ".old" in containers.value else "variables.lastingContainers"
    return scope.bind(("containers",), containers._replace(value=name))


class DeleteView(View):
    """The rules read the object that is to be deleted."""

    def __init__(self, target: Target) -> None:
        super().__init__(target, ["DELETE"])
        self.new = self.old

    def said_of_new(self, rule: CelRule) -> str:
        expression = rule.expression
        if not (expression.mentions("oldObject") or expression.compares_with_null("object")):
            return expression.renamed(self._names(_OLD))
        return "true" if expression.needs("object") else expression.renamed({**self._names(_OLD), "object": "object"})


class ScaleView(View):
    """A Scale has the object's replicas and name, and neither its labels nor the rest of its spec."""

    is_scale = True

    def __init__(self, target: Target, resources: Sequence[Resource], replicas: Field, *, is_alone: bool) -> None:
        """Unless it `is_alone`, other versions of the kind keep their replicas elsewhere, and have other policies."""
        self.target, self.resource, self.replicas = target, resources[0], replicas
        self.only_versions = [] if is_alone else [resource.version for resource in resources]
        self.operations = ["UPDATE"]
        self.has_old = "true"
        self.new = self._scale_scope("object", "variables.replicas")
        self.old = self._scale_scope("oldObject", "variables.oldReplicas")

    def _scale_scope(self, scale: str, replicas: str) -> Scope:
        root, metadata = self.target.object, self.target.object.child("metadata")
        fields = {
            cel_literal(self.resource.kind): root.child("kind"),
            replicas: self.replicas,
        }
        bound = {
            field.key: Place(value, field.shape.never_null(), cel_literal(str(field)))
            for value, field in fields.items()
        }
        whole = Scope({root.key: Place(scale, root.shape)})
        return Scope(bound | {field.key: whole.place(field) for field in map(metadata.child, _SCALE_METADATA)})

    def is_blind_to(self, check: Check) -> bool:
        if isinstance(check, CelRule):
            conditions = [field for condition in check.when for field in condition.fields]
            return not all([*map(self._shows, check.expression.reads), *map(self.new.sees, conditions)])
        return not all(map(self.new.sees, check.fields))

    def changeable(self, fields: Sequence[Field]) -> Sequence[Field]:
        return [self.replicas] if any(holds_replicas(field, self.replicas) for field in fields) else []

    def said_of_new(self, rule: CelRule) -> str:
        return self._said(rule.expression, _SCALED)

    def said_of_old(self, rule: CelRule) -> str:
        # That the part which a Scale shows failed before does not prove that the whole rule did.
        is_whole = all(map(self._shows, rule.expression.reads))
        return rule.expression.renamed(_SCALED | {"object": _SCALED["oldObject"]}) if is_whole else "true"

    def _said(self, expression: Expression, names: dict[str, str]) -> str:
        if all(map(self._shows, expression.reads)):
            return expression.renamed(names)
        return expression.narrowed(names, self._shows, self._leads_to_replicas)

    def _shows(self, read: Read) -> bool:
        if read.variable not in ("object", "oldObject"):
            return False
        key = ("object", *read.names)
        return key in self.new.bound or (read.presence_only and self._leads_to_replicas(read))

    def _leads_to_replicas(self, read: Read) -> bool:
        return read.variable in ("object", "oldObject") and self.replicas.names[: len(read.names)] == read.names
