"""The values of CEL's variables. All but the objects are built when an expression first reads them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from vapc.admission.attributes import Attributes
from vapc.admission.options import options_of
from vapc.admission.typed_equality import TypedValues
from vapc.cel.engine import Meter, Program
from vapc.cel.errors import EvalError
from vapc.cel.libraries import authorizer
from vapc.cel.values import LazyMap, Value
from vapc.kube.catalog import Resource, split_api_version
from vapc.source import Object

Stage = Literal["conditions", "validations", "messages", "annotations", "mutations"]

BINDING_BUDGET = 10_000_000

_HIDDEN_METADATA = {
    **dict.fromkeys(("validations", "messages"), ("managedFields", "ownerReferences", "selfLink")),
    "mutations": ("managedFields",),
}


class Activation(dict[str, Value]):
    """What one stage of a policy sees of a request that it matched as `resource`."""

    __slots__ = ("_attributes", "_others", "_pools", "_resource", "_stage", "_typed", "meter")

    def __init__(self, attributes: Attributes, resource: Resource, stage: Stage = "validations") -> None:
        self._attributes, self._resource, self._stage = attributes, resource, stage
        self._others: dict[Stage, Activation] = {}
        self["object"], self["oldObject"] = attributes.objects_as(resource)
        self._pools: dict[int, Variables] = {}
        self._typed: TypedValues | None = None
        self.meter = Meter()
        """What the policies that share this activation have spent together."""

    def share_variables(self, pool: Mapping[str, Program]) -> None:
        """Give `variables` the values that earlier policies of the same pool have computed."""
        variables = self._pools.get(id(pool))
        if variables is None:
            variables = self._pools[id(pool)] = Variables(pool, self, self.meter)
        self["variables"] = variables

    def release(self) -> None:
        """An activation and its variables refer to each other, which would keep the objects until a collection."""
        for other in self._others.values():
            other.clear()
        self._pools.clear()
        self.clear()

    def at(self, stage: Stage) -> Activation:
        """The same request and parameter, as another stage sees them."""
        other = self._others.get(stage)
        if other is None:
            other = self._others[stage] = Activation(self._attributes, self._resource, stage)
        other["params"], other["object"] = self["params"], self["object"]
        return other

    def equal_after_all(self, left: Value, right: Value) -> bool:
        """What the native engine asks, from Kubernetes 1.37, of two values that differ as plain ones."""
        if self._stage == "mutations":
            return False
        catalog = self._attributes.cluster.catalog
        self._typed = self._typed or TypedValues()
        self._typed.add(self.get("request"), None)
        self._typed.add(self.get("namespaceObject"), catalog.body_schema("v1", "Namespace"))
        for obj in filter(None, map(self.get, ("object", "oldObject", "params"))):
            schema = catalog.body_schema(obj.get("apiVersion", ""), obj.get("kind", ""))
            if schema and schema.type_name:
                self._typed.add(obj, schema)
        return self._typed.equal_after_all(left, right)

    def __missing__(self, name: str) -> Value:
        if name == "request":
            self[name] = self._request()
        elif name == "namespaceObject":
            self[name] = self._namespace()
        elif name in authorizer.AUTHORIZER_TYPES and self._stage in ("conditions", "validations", "mutations"):
            self.update(_authorizer_variables(self._attributes))
        else:
            raise EvalError(f"no such attribute(s): {name}")
        return self[name]

    def _request(self) -> Object:
        attributes, target = self._attributes, self._attributes.target
        user, dry_run = attributes.user, attributes.request.dry_run
        extra = {key: list(values) for key, values in user.extra.items()}
        return {
            "uid": "",
            "kind": _kind(*target.body_kind(self._resource)),
            # Match conditions get the converted objects and kind, but the resource that was asked for.
            "resource": _resource(target.resource if self._stage == "conditions" else self._resource),
            "requestKind": _kind(*target.body_kind(target.resource)),
            "requestResource": _resource(target.resource),
            **_present(subResource=target.subresource, requestSubResource=target.subresource),
            **_present(name=attributes.name, namespace=attributes.namespace),
            "operation": target.operation,
            "userInfo": _present(username=user.username, uid=user.uid, groups=list(user.groups), extra=extra),
            "object": None,
            "oldObject": None,
            "dryRun": dry_run,
            "options": options_of(attributes),
        }

    def _namespace(self) -> Object | None:
        attributes = self._attributes
        if self._stage == "conditions" or not attributes.target.resource.namespaced:
            return None
        stored = attributes.cluster.namespace(attributes.namespace)
        hidden = _HIDDEN_METADATA.get(self._stage, ())
        metadata = {key: value for key, value in stored["metadata"].items() if key not in hidden}
        return {"metadata": metadata, "spec": stored["spec"], "status": stored["status"]}


class Variables(LazyMap):
    """A policy's `variables`. Each is evaluated when first read, once, and the meter pays for it."""

    __slots__ = ("_activation", "_errors", "_meter", "_programs")

    def __init__(self, programs: Mapping[str, Program], activation: Activation, meter: Meter) -> None:
        self._programs, self._activation, self._meter = programs, activation, meter
        self._errors: dict[str, str] = {}

    def __missing__(self, name: str) -> Value:
        if self._meter.spent > BINDING_BUDGET:
            raise EvalError("out of budget")  # The result will be discarded, so the rest need not run.
        if name not in self._errors:
            try:
                value = self[name] = self._programs[name].evaluate(self._activation, self._meter)
            except EvalError as error:
                self._errors[name] = f'composited variable "{name}" fails to evaluate: {error}'
            else:
                return value
        raise EvalError(self._errors[name])

    def __contains__(self, name: object) -> bool:
        return name in self._programs

    def __iter__(self) -> Iterator[str]:
        return iter(self._programs)

    def __len__(self) -> int:
        return len(self._programs)


def _authorizer_variables(attributes: Attributes) -> dict[str, Value]:
    target, user = attributes.target, attributes.user
    request = authorizer.Attributes(
        username=user.username,
        groups=tuple(user.groups),
        group=target.resource.group,
        resource=target.resource.plural,
        subresource=target.subresource,
        namespace=attributes.namespace,
        name=attributes.name,
    )
    return authorizer.authorizer_variables(request, attributes.cluster.rbac.authorize)


def _present(**fields: Any) -> Object:
    return {name: value for name, value in fields.items() if value}


def _kind(api_version: str, kind: str) -> Object:
    group, version = split_api_version(api_version)
    return {"group": group, "version": version, "kind": kind}


def _resource(resource: Resource) -> Object:
    return {"group": resource.group, "version": resource.version, "resource": resource.plural}
