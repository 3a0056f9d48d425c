"""The values of the variables for `vapc eval`."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.admission import Cluster, Request
from vapc.admission.activation import Activation
from vapc.admission.attributes import Attributes
from vapc.admission.targets import find_target
from vapc.cel.values import Value
from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.releases import Release
from vapc.report.diagnostics import print_diagnostics
from vapc.source import Document, read_documents, read_objects


def read_value(path: str) -> Document:
    documents = list(read_documents(path))
    if len(documents) != 1:
        position = documents[1].position() if documents else Position("<stdin>" if path == "-" else path)
        raise InputError(Diagnostic("not-one-document", f"expected one document, found {len(documents)}", position))
    print_diagnostics(documents[0].warnings)
    return documents[0]


def read_activation(
    request: Request, params: Document | None, cluster_paths: Sequence[str], release: Release, as_written: bool
) -> dict[str, Value]:
    obj, old = request.object, request.old_object
    activation = {"object": obj and obj.value, "oldObject": old and old.value}
    parameter = params and params.value
    bodies = [body for body in (obj, old) if body]
    is_request = bool(bodies) and all(map(_is_object, bodies))
    if not as_written and (is_request or _is_object(params)):
        cluster = Cluster(release, read_objects(cluster_paths))
        _, warnings = cluster.mistakes_in(cluster.documents)
        print_diagnostics([*cluster.diagnostics, *warnings])
        try:
            if is_request:
                activation = _as_admitted(request, cluster)
            if params and _is_object(params):
                parameter = cluster.preparer.stored(params, request.namespace)
        except InputError as error:
            hint = "--as-written takes the file as plain data"
            raise InputError(*(each._replace(hint=each.hint or hint) for each in error.diagnostics)) from None
    activation["params"] = parameter
    return activation


def _is_object(document: Document | None) -> bool:
    return document is not None and isinstance(document.value, dict) and {"apiVersion", "kind"} <= document.value.keys()


def _as_admitted(request: Request, cluster: Cluster) -> Activation:
    target = find_target(request, cluster.catalog, [])
    attributes = Attributes(request, target, cluster)
    attributes.run_plugins()
    attributes.apply_strategy()
    print_diagnostics(attributes.diagnostics)
    return Activation(attributes, target.resource)
