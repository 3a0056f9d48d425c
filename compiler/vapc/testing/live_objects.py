"""Makes what a real server admitted comparable with the offline object, which has stand-ins for what is random."""

from __future__ import annotations

import re
from itertools import chain, repeat
from typing import Any

from vapc.admission import Decision
from vapc.admission.mutating.errors import NO_REPLY
from vapc.kube.metadata import GENERATED_SUFFIX, NOW
from vapc.source import Object

_ALLOCATED = frozenset({"clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"})
_OF_THE_STORE = ("uid", "creationTimestamp", "resourceVersion", "managedFields")


def without_server_choices(admitted: Object, decision: Decision) -> Object:
    """`admitted` with the offline decision's names, times and addresses wherever a server chooses its own."""
    offline, uid = decision.object or {}, (decision.prepared or {}).get("metadata", {}).get("uid")
    metadata = {name: value for name, value in admitted.get("metadata", {}).items() if name not in _OF_THE_STORE}
    metadata |= {name: value for name, value in offline.get("metadata", {}).items() if name in _OF_THE_STORE}

    def steadied(real: Any, own: Any, name: str) -> Any:
        if name in _ALLOCATED and own and offline["kind"] == "Service":
            return own
        if type(real) is dict:
            return {
                key: steadied(value, own.get(key) if type(own) is dict else None, key) for key, value in real.items()
            }
        if type(real) is list:
            real = [
                item for item in real if not (name == "sources" and _is_openshifts(item) and item not in (own or ()))
            ]
            owns = chain(own if type(own) is list else (), repeat(None))
            return [steadied(item, own_item, name) for item, own_item in zip(real, owns, strict=False)]
        if type(real) is not str or real == own:
            return real
        if own and own in (NOW, uid):
            return own
        if type(own) is str and re.fullmatch(re.escape(own).replace(GENERATED_SUFFIX, "[a-z0-9]{5}"), real):
            return own
        return re.sub("(?<=^kube-api-access-)[a-z0-9]{5}$", GENERATED_SUFFIX, real)

    result: Object = steadied(admitted | {"metadata": metadata}, offline, "")
    return result


def _is_openshifts(source: Any) -> bool:
    """A server that is built from OpenShift's copy of Kubernetes adds this to each token volume."""
    return type(source) is dict and source.get("configMap", {}).get("name") == "openshift-service-ca.crt"


def comparable_text(message: str) -> str:
    """Without what vapc does not reproduce: Go's names for types, and an invalid object's further faults."""
    if message.startswith(NO_REPLY):  # Only vapc can say why.
        return NO_REPLY
    message = re.sub(r"^(\S+ \S+ is invalid: )\[?([^:]*):.*", r"\1\2", message, flags=re.DOTALL)
    # Each build of protobuf picks one of two kinds of space.
    return re.sub(r"(into Go struct field \w+)\S*(\.\w+) of type \S+$", r"\1\2", message.replace("\xa0", " "))
