"""Puts cases to a real server, and finds where it differs from the offline decision."""

from __future__ import annotations

import contextlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from vapc.admission import Decision
from vapc.admission.enforcement import FAILURE_ANNOTATION
from vapc.admission.mutating.footprints import changes
from vapc.live import Answer, ServerPool, ask_server
from vapc.testing.live_objects import comparable_text, without_server_choices
from vapc.testing.running import CaseResult, Runner

_TOKEN_VOLUME_PREFIX = "kube-api-access-"


def check_live(servers: ServerPool, runner: Runner, results: Sequence[CaseResult]) -> list[CaseResult]:
    """The results with the server's answers, and with each difference as a problem."""
    suite, requests = runner.suite, [result.case.request for result in results]
    server = servers.server_for(suite.release, runner.manifests, suite.cluster)
    replies = ask_server(server, runner.manifests, suite.cluster, requests)
    answers = [answer._replace(server_version=server.version) for answer in replies]
    return [
        result._replace(answer=answer, problems=[*result.problems, *differences(result, answer)])
        for result, answer in zip(results, answers, strict=True)
    ]


def differences(result: CaseResult, answer: Answer) -> Iterator[str]:
    """One sentence for each way in which the server departs from the offline decision, in its nearest order."""
    decisions = (result.decision, *result.decision.alternatives)
    yield from min((list(_differences(result, each, answer)) for each in decisions), key=len)


def _differences(result: CaseResult, decision: Decision, answer: Answer) -> Iterator[str]:
    steady, expected = _RandomNames(result).masked, result.case.expectation
    if answer.verdict == "invalid" and any(each.server_text for each in decision.violations):
        answer = answer._replace(verdict="deny")
    if answer.verdict == "invalid":
        yield "the server refuses the request for a reason of its own, so it would never reach the policies"
        return
    if answer.verdict != decision.verdict:
        yield f"the server's verdict is {answer.verdict}, and the offline one {decision.verdict}"
    elif answer.verdict == "deny":
        possible = [(denial.reason, steady(text)) for denial, text in decision.reportable_denials]
        if (answer.reason, steady(answer.message)) not in possible:
            yield "the server's denial differs from the offline one"
    elif answer.object and decision.object and (decision.shows_object or (expected and expected.object)):
        admitted = without_server_choices(answer.object, decision)
        if path := next(changes(decision.object, admitted), None):
            field = ".".join(step or "*" for step in path)
            yield f"the server's object differs from the offline one, first at {field}"
    if sorted(map(steady, answer.warnings)) != sorted(map(steady, decision.warnings)):
        yield "the server's warnings differ from the offline ones"
    if steady(_comparable(answer.audit_annotations, decision)) != steady(
        _comparable(decision.audit_annotations, decision)
    ):
        yield "the server's audit annotations differ from the offline ones"


def _comparable(annotations: Mapping[str, str], decision: Decision) -> str:
    """Only the first audited failures are recorded, and policies run in any order. So each is as good as another."""
    annotations = dict(annotations)
    audited = [
        (each.rule.policy, each.binding, each.message) for each in decision.violations if "Audit" in each.actions
    ]
    if len({(policy, binding) for policy, binding, _ in audited}) > 1:
        with contextlib.suppress(KeyError, ValueError):
            failures = json.loads(annotations[FAILURE_ANNOTATION])
            if Counter((each["policy"], each["binding"], each["message"]) for each in failures) <= Counter(audited):
                annotations[FAILURE_ANNOTATION] = f"{len(failures)} of the failures"
    return json.dumps(annotations, sort_keys=True)


class _RandomNames:
    """The server ends a generated name, and that of a pod's token volume, with five random characters."""

    def __init__(self, result: CaseResult) -> None:
        body = result.case.request.object
        metadata = (body.value.get("metadata") or {}) if body else {}
        prefixes = [_TOKEN_VOLUME_PREFIX]
        if metadata.get("generateName") and not metadata.get("name"):
            prefixes.append(metadata["generateName"][:58])
        self._pattern = re.compile(f"({'|'.join(map(re.escape, prefixes))})[a-z0-9]{{5}}")

    def masked(self, text: str) -> str:
        return self._pattern.sub(r"\1", comparable_text(text))
