"""The second pass over the input: a decision for each object."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar

from vapc.admission import Admission, Request
from vapc.admission.decision import NO_INQUIRY, Inquiry, Rule, Violation
from vapc.checking.callers import rules_that_read_the_user
from vapc.checking.intake import Intake
from vapc.checking.places import line_of_fault, with_contents
from vapc.checking.results import Finding, Result
from vapc.checking.workers import map_in_order
from vapc.diagnostics import Diagnostic, InputError
from vapc.source import Document, dump_yaml
from vapc.source.objects import Piece, Skipped, objects_in
from vapc.source.parse import TEMPLATE_HINT, is_vapc_document

# Fewer batches than this are decided sooner than a worker repays its start.
_BATCHES_PER_WORKER = 2
# A duplicate key is here for the value, or the whole object, that kubectl would drop.
_ERRORS_IF_STRICT = ("unknown-field", "duplicate-key", "missing-name", "unrendered-template")
_OWNED_KINDS = ("Pod", "ReplicaSet", "Job")

T = TypeVar("T")


class Manner(NamedTuple):
    """How a check treats its objects."""

    is_strict: bool = False
    """What kubectl would refuse is an error."""
    assumes_user: bool = False
    """A violation that depends on who asks gets `assumedUser`."""
    locates: bool = False
    """A violation gets the `line` of its fault and its `rulePosition`, which takes a second reading."""
    objects: Literal["none", "json", "yaml"] = "none"
    """How a result shows the admitted object: in its decision if a mutating policy is loaded, or as its manifest."""
    inquiry: Inquiry = NO_INQUIRY


def decide_all(
    intake: Intake, judge: Callable[[Document], list[T]], jobs: int
) -> Generator[list[T | Diagnostic | Skipped]]:
    """For each batch in turn, what `judge` finds in its objects, with what could not be read."""

    def decide_batch(index: int) -> list[T | Diagnostic | Skipped]:
        # Reading a whole batch and then deciding it suits the processor's caches better than taking turns.
        everything = [found for piece in intake[index] for found in _read(piece)]
        findings: list[T | Diagnostic | Skipped] = []
        for found in everything:
            findings += judge(found) if isinstance(found, Document) else [found]
        return findings

    if not len(intake):
        return
    # Schemas and programs load on first use. After one batch, the workers inherit most of those that they need.
    yield decide_batch(0)
    rest = range(1, len(intake))
    yield from map_in_order(decide_batch, rest, max(min(jobs, len(rest) // _BATCHES_PER_WORKER), 1))


def _read(piece: Piece | Diagnostic) -> Iterator[Document | Diagnostic | Skipped]:
    if isinstance(piece, Diagnostic):
        yield piece
        return
    for found in objects_in(piece):
        if isinstance(found, Document) and is_vapc_document(found.value):
            yield _not_a_manifest(found, piece.is_named)
        else:
            yield found


def _not_a_manifest(document: Document, is_named: bool) -> Diagnostic | Skipped:
    if not is_named:
        return Skipped(document.file, document.line)
    message = f"this is a vapc {document.value['kind']}, not a Kubernetes object"
    return Diagnostic("not-an-object", message, document.position(("kind",)), "policies go after -p")


class Judge:
    """Decides one object at a time."""

    def __init__(self, admission: Admission, request: Request, manner: Manner) -> None:
        self._admission, self._request, self._manner = admission, request, manner
        self._personal = rules_that_read_the_user(admission) if manner.assumes_user else set()
        self._position_of = cache(Rule.position)

    def findings(self, document: Document) -> list[Finding]:
        """Diagnostics, and last the result, unless one of them is an error."""
        try:
            decision = self._admission.decide(self._request._replace(object=document), inquiry=self._manner.inquiry)
        except InputError as error:
            return [*document.warnings, *error.diagnostics]
        said = [*document.warnings, *decision.diagnostics, *_name_warnings(document, decision.name)]
        if self._manner.is_strict and any(each.code in _ERRORS_IF_STRICT for each in said):
            return [each._replace(severity="error") if each.code in _ERRORS_IF_STRICT else each for each in said]
        result = Result.of(document, decision, with_object=self._manner.objects == "json")
        for violation, entry in zip(decision.violations, result.violations, strict=True):
            self._add_details(entry, violation, document)
        if self._manner.objects == "yaml" and decision.prepared:
            result = result._replace(manifest=dump_yaml(decision.object))
        if result.kind in _OWNED_KINDS and (owner := _controller_of(document)):
            result = result._replace(owner=owner)
        return [*said, result]

    def _add_details(self, entry: dict[str, Any], violation: Violation, document: Document) -> None:
        rule, catalog = violation.rule, self._admission.cluster.catalog
        if violation.faults:
            entry["faults"] = [with_contents(each, document, catalog) for each in violation.faults]
        if (rule.policy, rule.name) in self._personal:
            entry["assumedUser"] = True
        if self._manner.locates:
            line = line_of_fault(document, violation.message, catalog)
            entry |= {"line": line, "rulePosition": self._position_of(rule)}


def _controller_of(document: Document) -> tuple[str, str] | None:
    """Of an object that has been decoded, so its metadata has the right types, or nulls."""
    owners = list(filter(None, (document.value.get("metadata") or {}).get("ownerReferences") or ()))
    owner = next((each for each in owners if each.get("controller")), owners[0] if owners else None)
    return (owner.get("kind"), owner.get("name")) if owner else None


def _name_warnings(document: Document, name: str) -> Iterator[Diagnostic]:
    """Signs that the policies were shown something that no cluster would take."""
    if "{{" in name:
        position = document.position(("metadata", "name"))
        yield Diagnostic("unrendered-template", "the name holds a template", position, TEMPLATE_HINT, "warning")
    elif not (name or (document.value.get("metadata") or {}).get("generateName")):
        message = "the object has neither metadata.name nor metadata.generateName"
        yield Diagnostic("missing-name", message, document.position(("metadata",), key=True), severity="warning")
