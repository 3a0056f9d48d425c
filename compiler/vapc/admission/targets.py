"""Works out which resource a request is for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

from vapc.admission.request import Request
from vapc.admission.resource_rules import ResourceRule
from vapc.admission.unknown_kinds import guess_resource
from vapc.diagnostics import Diagnostic, InputError, did_you_mean
from vapc.kube.catalog import Catalog, Resource, split_api_version
from vapc.source import Document

# A policy on these could lock everyone out, so the server never consults one.
_EXEMPT = {
    "admissionregistration.k8s.io": (
        "validatingadmissionpolicies",
        "validatingadmissionpolicybindings",
        "mutatingadmissionpolicies",
        "mutatingadmissionpolicybindings",
    ),
    "authentication.k8s.io": ("selfsubjectreviews", "tokenreviews"),
    "authorization.k8s.io": (
        "localsubjectaccessreviews",
        "selfsubjectaccessreviews",
        "selfsubjectrulesreviews",
        "subjectaccessreviews",
    ),
}
_BODIES = {"CREATE": (True, False), "UPDATE": (True, True), "DELETE": (False, True), "CONNECT": (True, False)}


class RequestTarget:
    """An operation on a resource. Requests with one target meet the same resource rules."""

    def __init__(
        self,
        operation: str,
        resource: Resource,
        subresource: str,
        equivalents: Sequence[Resource],
        guess: Diagnostic | None = None,
    ) -> None:
        self.operation, self.resource, self.subresource = operation, resource, subresource
        self.equivalents = equivalents
        self.guess = guess
        """For a kind that the catalog lacks: what was assumed about it."""
        self.qualified_name = f"{resource.plural}.{resource.group}".rstrip(".")
        self.is_exempt = is_exempt(resource)
        self.is_namespace = (resource.group, resource.plural) == ("", "namespaces")

    def body_kind(self, resource: Resource) -> tuple[str, str]:
        """The apiVersion and kind of the objects that a policy sees when it matches as `resource`."""
        subresource = resource.subresources.get(self.subresource)
        return (subresource.api_version, subresource.kind) if subresource else (resource.api_version, resource.kind)


def is_exempt(resource: Resource) -> bool:
    return resource.plural in _EXEMPT.get(resource.group, ())


def body_of(request: Request) -> Document:
    body = request.object or request.old_object
    if body is None:
        raise InputError(Diagnostic("invalid-request", "a request needs an object or an oldObject"))
    return body


def kind_of(document: Document) -> tuple[str, str]:
    value = document.value if isinstance(document.value, dict) else {}
    api_version, kind = value.get("apiVersion"), value.get("kind")
    if not (api_version and kind and isinstance(api_version, str) and isinstance(kind, str)):
        _refuse(document, "an object needs an apiVersion and a kind")
    return api_version, kind


def find_target(request: Request, catalog: Catalog, rules: Sequence[ResourceRule]) -> RequestTarget:
    """Raises InputError for a request that no server would take. `rules` help to name a kind that has no CRD."""
    body = body_of(request)
    found = _named_resource(request, catalog) if request.resource else _implied_resource(request, catalog)
    if found is None:
        _require_bodies(request, request.operation)
        if problem := unserved(body, catalog):
            raise InputError(problem)
        resource, equivalents, note = guess_resource(request, body, catalog, rules)
        return RequestTarget(request.operation, resource, request.subresource, equivalents, note)
    resource, subresource = found
    operation = _operation(request, resource, subresource)
    _require_bodies(request, operation)
    target = RequestTarget(operation, resource, subresource, _equivalents(resource, subresource, catalog))
    expected = target.body_kind(resource)
    # The object that is scaled can stand for its Scale, and an old object can be in another version.
    own = (resource.api_version, resource.kind)
    if kind_of(body) not in (expected, own if subresource == "scale" else expected):
        _refuse(body, f"the body of a request to {_path(resource, subresource)} is {' '.join(expected)}")
    if request.old_object and kind_of(request.old_object)[1] not in (expected[1], resource.kind):
        _refuse(request.old_object, f"oldObject must be a {expected[1]}, as the object is")
    return target


def _equivalents(resource: Resource, subresource: str, catalog: Catalog) -> list[Resource]:
    """A version that a stock server leaves off matches nothing, but clusters with devices keep those of their group."""
    are_all_on = resource.group == "resource.k8s.io" or resource.crd or not resource.served_by_default
    return [
        other
        for other in catalog.equivalents(resource)
        if (are_all_on or other.served_by_default) and (not subresource or subresource in other.subresources)
    ]


def _named_resource(request: Request, catalog: Catalog) -> tuple[Resource, str] | None:
    api_version, _, plural = request.resource.rpartition("/")
    resource = catalog.find_resource(*split_api_version(api_version), plural)
    body = body_of(request)
    if resource is None:
        known = {f"{each.api_version}/{each.plural}": each.group for each in catalog.resources()}
        if "." in api_version and split_api_version(api_version)[0] not in known.values():
            return None
        hint = did_you_mean(request.resource, known) or "write it as apps/v1/deployments or v1/pods"
        _refuse(body, f'Kubernetes {catalog.release} has no resource "{request.resource}"', hint)
    if request.subresource or kind_of(body) == (resource.api_version, resource.kind):
        return resource, request.subresource
    return resource, next(iter(_subresources_taking(resource, body)), "")


def _implied_resource(request: Request, catalog: Catalog) -> tuple[Resource, str] | None:
    body = body_of(request)
    resource = catalog.find(*kind_of(body))
    if resource and (not request.subresource or request.subresource in resource.subresources):
        return resource, request.subresource
    parent = catalog.find(*kind_of(request.old_object)) if request.old_object else None
    owners = [
        (owner, name)
        for owner in ([parent] if parent else catalog.resources())
        for name in _subresources_taking(owner, body)
        if request.subresource in ("", name)
    ]
    if len(owners) > 1:
        example = f"{owners[-1][0].api_version}/{owners[-1][0].plural}"
        _refuse(body, f"several resources take a {kind_of(body)[1]}", f"name one, as in `resource: {example}`")
    return owners[0] if owners else (resource, request.subresource) if resource else None


def _subresources_taking(resource: Resource, body: Document) -> list[str]:
    return [name for name, each in resource.subresources.items() if (each.api_version, each.kind) == kind_of(body)]


def _operation(request: Request, resource: Resource, subresource: str) -> str:
    body = body_of(request)
    if subresource and subresource not in resource.subresources:
        listed = f"it has {', '.join(resource.subresources)}" if resource.subresources else None
        hint = did_you_mean(subresource, resource.subresources) or listed
        _refuse(body, f'{_path(resource, "")} has no subresource "{subresource}"', hint)
    allowed = resource.subresources[subresource].operations if subresource else resource.operations
    # An object alone stands for CREATE, and the options of a CONNECT are an object alone.
    if request.operation == "CREATE" and allowed == ("CONNECT",):
        return "CONNECT"
    if request.operation not in allowed:
        hint = f"it sees {', '.join(allowed)}" if allowed else None
        _refuse(body, f"admission sees no {request.operation} of {_path(resource, subresource)}", hint)
    return request.operation


def _require_bodies(request: Request, operation: str) -> None:
    needs_object, needs_old = _BODIES[operation]
    if (needs_object, needs_old) != (request.object is not None, request.old_object is not None):
        wanted = f"{'an' if needs_object else 'no'} object and {'an' if needs_old else 'no'} oldObject"
        _refuse(body_of(request), f"{operation} takes {wanted}")


def unserved(document: Document, catalog: Catalog) -> Diagnostic | None:
    """Why no server has objects of this kind, unless one does, or could with a CRD that is not at hand."""
    api_version, kind = kind_of(document)
    group, _ = split_api_version(api_version)
    if catalog.find(api_version, kind):
        return None
    resources = catalog.resources()
    is_custom = "." in group and not any(each.group == group and not each.crd for each in resources)
    if is_custom and not catalog.versions(group, kind):
        return None
    served = catalog.versions(group, kind) or [each for each in resources if each.kind == kind]
    hint = f"write {served[0].api_version}" if served else did_you_mean(kind, (each.kind for each in resources))
    server = f"the CRD of {kind}" if served and served[0].crd else f"Kubernetes {catalog.release}"
    position = document.position(("apiVersion" if served else "kind",))
    return Diagnostic("unserved-kind", f"{server} does not serve {api_version} {kind}", position, hint)


def _path(resource: Resource, subresource: str) -> str:
    return "/".join(filter(None, (resource.api_version, resource.plural, subresource)))


def _refuse(document: Document, message: str, hint: str | None = None) -> NoReturn:
    raise InputError(Diagnostic("invalid-request", message, document.position(), hint))
