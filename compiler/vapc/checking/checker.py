"""The second pass over the input: a decision for each object."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import Any

from vapc.admission import Admission, Request
from vapc.admission.decision import Violation
from vapc.checking.intake import Intake
from vapc.checking.results import Finding, Result
from vapc.checking.workers import map_in_order
from vapc.diagnostics import Diagnostic, InputError
from vapc.source import Document
from vapc.source.objects import Piece, Skipped, objects_in
from vapc.source.parse import TEMPLATE_HINT, is_vapc_document

# Fewer batches than this are decided sooner than a worker repays its start.
_BATCHES_PER_WORKER = 2


def decide_all(intake: Intake, admission: Admission, request: Request, jobs: int) -> Generator[list[Finding]]:
    """The findings of each batch in turn, with each object put in place of `request`'s."""

    def decide_batch(index: int) -> list[Finding]:
        # Reading a whole batch and then deciding it suits the processor's caches better than taking turns.
        everything = [found for piece in intake[index] for found in _read(piece)]
        findings: list[Finding] = []
        for found in everything:
            findings += _decide(found, admission, request) if isinstance(found, Document) else [found]
        return findings

    if not len(intake):
        return
    # Schemas and programs load on first use. After one batch, the workers inherit most of those that they need.
    yield decide_batch(0)
    rest = range(1, len(intake))
    yield from map_in_order(decide_batch, rest, max(min(jobs, len(rest) // _BATCHES_PER_WORKER), 1))


def _read(piece: Piece | Diagnostic) -> Iterator[Document | Finding]:
    if isinstance(piece, Diagnostic):
        yield piece
        return
    for found in objects_in(piece):
        if isinstance(found, Document) and is_vapc_document(found.value):
            yield _not_a_manifest(found, piece.is_named)
        else:
            yield found


def _not_a_manifest(document: Document, is_named: bool) -> Finding:
    if not is_named:
        return Skipped(document.file, document.line)
    message = f"this is a vapc {document.value['kind']}, not a Kubernetes object"
    return Diagnostic("not-an-object", message, document.position(("kind",)), "policies go after -p")


def _decide(document: Document, admission: Admission, request: Request) -> list[Finding]:
    try:
        decision = admission.decide(request._replace(object=document))
    except InputError as error:
        return [*document.warnings, *error.diagnostics]
    result = Result(
        document.file,
        document.line,
        document.value["apiVersion"],
        document.value["kind"],
        decision.namespace,
        decision.name,
        decision.to_json(),
        list(map(_violation_json, decision.violations)),
        bool(decision.matched),
    )
    return [*document.warnings, *decision.diagnostics, *_name_warnings(document, decision.name), result]


def _violation_json(violation: Violation) -> dict[str, Any]:
    description = violation.rule.description
    return {**violation.to_json(), "description": description} if description else violation.to_json()


def _name_warnings(document: Document, name: str) -> Iterator[Diagnostic]:
    """Signs that the policies were shown something that no cluster would take."""
    if "{{" in name:
        position = document.position(("metadata", "name"))
        yield Diagnostic("unrendered-template", "the name holds a template", position, TEMPLATE_HINT, "warning")
    elif not name:
        message = "the object has neither metadata.name nor metadata.generateName"
        yield Diagnostic("missing-name", message, document.position(("metadata",), key=True), severity="warning")
