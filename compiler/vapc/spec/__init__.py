"""What users write: one pydantic model for each kind of spec."""

from __future__ import annotations

from vapc.diagnostics import Diagnostic, InputError, did_you_mean
from vapc.source import Document
from vapc.spec.admin_access import AdminAccess
from vapc.spec.cluster_template import ClusterTemplate
from vapc.spec.common import Header, Spec
from vapc.spec.device_access import DeviceAccess
from vapc.spec.device_sharing import DeviceSharing
from vapc.spec.exception import ExceptionSpec
from vapc.spec.field_mutability import FieldMutability
from vapc.spec.model import Model, SpecError, show, validate
from vapc.spec.mutation import Mutation
from vapc.spec.pod_security import PodSecurity
from vapc.spec.policy import Policy

__all__ = ["KINDS", "Header", "Model", "Spec", "SpecError", "kind_of", "read_spec", "validate"]

KINDS: dict[str, type[Header]] = {
    "AdminAccess": AdminAccess,
    "DeviceAccess": DeviceAccess,
    "DeviceSharing": DeviceSharing,
    "FieldMutability": FieldMutability,
    "ClusterTemplate": ClusterTemplate,
    "Policy": Policy,
    "PodSecurity": PodSecurity,
    "Mutation": Mutation,
    "Exception": ExceptionSpec,
}


def kind_of(document: Document) -> type[Header] | None:
    return KINDS.get(str(document.value.get("kind")))


def read_spec(document: Document) -> Header:
    """The model of a spec of any kind. Raises InputError with every mistake in it."""
    if model := kind_of(document):
        return validate(document, model)
    kind = document.value.get("kind")
    message = "a spec needs a kind" if kind is None else f"{show(kind)} is not a kind of spec"
    hint = did_you_mean(str(kind), KINDS) or f"the kinds are {', '.join(KINDS)}"
    raise InputError(Diagnostic("unknown-kind", message, document.position(("kind",)), hint))
