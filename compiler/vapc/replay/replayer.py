"""Puts the log's questions to the policies. Another process reads the log, which is more than half of the work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from vapc.admission import Admission
from vapc.admission.decision import Inquiry
from vapc.admission.targets import body_of
from vapc.checking.results import Result
from vapc.checking.workers import in_background
from vapc.diagnostics import Diagnostic, InputError
from vapc.replay.events import document_at
from vapc.replay.logs import Logged
from vapc.replay.outcomes import Change, Outcome, Question, Undecided, Warned
from vapc.replay.questions import steps_in

_MAX_WARNINGS = 100


def replay(logged: Iterable[Logged], admission: Admission, inquiry: Inquiry) -> Iterator[Outcome]:
    own = (each for each in admission.policies if each.name in admission.policy_names)
    if mutating := [each.name for each in own if each.is_mutating]:
        message = f"objects that the server stored are taken as logged, with no change by {', '.join(mutating)}"
        yield Diagnostic("not-mutated", message, hint="vapc check and vapc diff apply mutations", severity="warning")
    said: set[str] = set()
    for step in in_background(steps_in(logged, admission)):
        if isinstance(step, Change):
            found = _apply(step, admission)
        else:
            found = _answer(step, admission, inquiry) if isinstance(step, Question) else [step]
        for outcome in found:
            if not isinstance(outcome, Warned):
                yield outcome
            elif outcome.warning.message not in said and len(said) < _MAX_WARNINGS:
                said.add(outcome.warning.message)
                yield outcome.warning


def _apply(change: Change, admission: Admission) -> list[Outcome | Warned]:
    try:
        admission.cluster.update(*change)
    except InputError as error:  # A parameter in a version that cannot be converted.
        return list(map(Warned, error.diagnostics))
    return []


def _answer(question: Question, admission: Admission, inquiry: Inquiry) -> list[Outcome | Warned]:
    position = question.position
    new, old = (document_at(position, each) if each else None for each in (question.object, question.old_object))
    request = question.request._replace(object=new, old_object=old)
    try:
        decision = (admission.decide if question.is_body else admission.decide_prepared)(request, inquiry=inquiry)
    except InputError as error:
        return [Undecided.because_of(error, question.resource, position)]
    result = Result.of(body_of(request), decision)._replace(
        api_version=request.resource.rpartition("/")[0],
        kind=question.kind,
        name=request.name or decision.name,
        request=question.details,
    )
    return [*(Warned(each._replace(position=position)) for each in decision.diagnostics), result]
