"""The failures that a cluster's own Audit bindings have logged."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from vapc.admission.enforcement import FAILURE_ANNOTATION
from vapc.checking.results import Result
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Catalog
from vapc.replay.events import Entry
from vapc.replay.logs import Logged
from vapc.replay.ordering import one_for_each_request
from vapc.replay.outcomes import Outcome


class _Failure(BaseModel):
    policy: str
    message: str = ""
    index: int = Field(0, alias="expressionIndex")
    actions: list[str] = Field(["Audit"], alias="validationActions", min_length=1)


_FAILURES = TypeAdapter(list[_Failure])


def flagged(logged: Iterable[Logged], catalog: Catalog) -> Iterator[Outcome]:
    """A result for each request that has the annotation. The log does not say which others a policy passed."""
    for entry in one_for_each_request(logged):
        if not isinstance(entry, Entry):
            yield entry
        elif text := (entry.event.annotations or {}).get(FAILURE_ANNOTATION):
            try:
                yield _result(entry, _FAILURES.validate_json(text), text, catalog)
            except ValidationError:
                yield Diagnostic("invalid-event", f"{FAILURE_ANNOTATION} is not a list of failures", entry.position)


def _result(entry: Entry, failures: list[_Failure], annotation: str, catalog: Catalog) -> Result:
    violations = [
        {
            "policy": each.policy,
            "spec": each.policy,
            "rule": f"validations[{each.index}]",
            "actions": each.actions,
            "message": each.message,
        }
        for each in failures
    ]
    verdict = "deny" if any("Deny" in each.actions for each in failures) else "allow"
    decision = {"verdict": verdict, "warnings": [], "auditAnnotations": {FAILURE_ANNOTATION: annotation}}
    resource = catalog.find_resource(entry.ref.api_group, entry.ref.api_version, entry.ref.resource)
    kind, (namespace, name) = resource.kind if resource else entry.kind, entry.key[2:]
    place = entry.file, entry.line
    return Result(
        *place, entry.api_version, kind, namespace, name, decision, violations, True, request=entry.describe()
    )
