"""Turns failed rules into what a client and the audit log get: a denial, warnings and annotations."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from vapc.admission.attributes import Attributes
from vapc.admission.decision import NO_INQUIRY, Decision, Inquiry, Mismatch, Outcome, Result, Rule, Trace, Violation

FAILURE_ANNOTATION = "validation.policy.admission.k8s.io/validation_failure"
MAX_ANNOTATION_BYTES = 10 * 1024
MAX_WARNINGS_LENGTH = 4 * 1024
SHORTENED_WARNING_LENGTH = 256


class Findings:
    """What the policies have found in one request so far."""

    __slots__ = ("_annotations", "_audited", "_warnings", "inquiry", "matched", "trace", "violations", "waived")

    def __init__(self, explain: bool, inquiry: Inquiry = NO_INQUIRY) -> None:
        self.inquiry = inquiry
        self.waived: tuple[str, ...] = ()
        self.trace = Trace([], []) if explain else None
        self.matched: dict[str, None] = {}
        self.violations: list[Violation] = []
        self._warnings: list[str] = []
        self._audited: list[tuple[Violation, int]] = []
        self._annotations: dict[str, list[str]] = {}

    def outcome(self, rule: Rule, binding: str, result: Result, error: str = "") -> None:
        if self.trace:
            self.trace.outcomes.append(Outcome(rule, binding, result, error))

    def mismatch(self, policy: str, binding: str, test: str, detail: str) -> None:
        if self.trace:
            self.trace.mismatches.append(Mismatch(policy, binding, test, detail))

    def fail(self, violation: Violation, index: int) -> None:
        """Apply the binding's actions to the validation at `index`."""
        self.violations.append(violation)
        if "Warn" in violation.actions:
            self._warnings.append(f"Validation failed for {violation.origin}: {violation.message}")
        if "Audit" in violation.actions:
            self._audited.append((violation, index))

    def deny(self, rule: Rule, binding: str, message: str, reason: str = "Invalid") -> None:
        """An error that denies the request whatever the binding's actions."""
        self.violations.append(Violation(rule, binding, ("Deny",), message, reason, is_error=True))

    def refuse(self, rule: Rule, binding: str, reason: str, text: str) -> None:
        """The server itself refuses what a mutation has made of the object."""
        self.outcome(rule, binding, "error", text)
        self.violations.append(Violation(rule, binding, ("Deny",), text, reason, is_error=True, server_text=text))

    def annotate(self, key: str, value: str) -> None:
        value = value.encode(errors="replace")[:MAX_ANNOTATION_BYTES].decode(errors="replace")
        if value and value not in self._annotations.setdefault(key, []):
            self._annotations[key].append(value)

    def decision(self, request: Attributes, shows_object: bool = False) -> Decision:
        resource = request.target.qualified_name
        reason = message = ""
        for violation in self.violations:
            if "Deny" in violation.actions:
                reason, message = violation.reason, violation.denial(resource, request.name)
                break
        annotations = {key: ", ".join(values) for key, values in self._annotations.items()}
        if self._audited:
            most = request.target.resource.release.profile.audited_failures
            annotations = {FAILURE_ANNOTATION: _audit_records(self._audited[:most])} | annotations
        return Decision(
            "deny" if reason else "allow",
            reason,
            message,
            _as_sent(self._warnings) if self._warnings else (),
            annotations,
            self.violations,
            list(self.matched),
            resource,
            request.namespace if request.target.resource.namespaced else "",
            request.name,
            request.diagnostics,
            self.trace,
            None if reason else request.object,
            request.cluster.preparer.read_back,
            shows_object,
            waived=self.waived,
        )


def _audit_records(failures: Sequence[tuple[Violation, int]]) -> str:
    records = [
        {
            "message": violation.message,
            "policy": violation.rule.policy,
            "binding": violation.binding,
            "expressionIndex": index,
            "validationActions": violation.actions,
        }
        for violation, index in failures
    ]
    text = json.dumps(records, ensure_ascii=False, separators=(",", ":"))
    return re.sub("[<>&\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _as_sent(warnings: Sequence[str]) -> list[str]:
    """Warnings travel in HTTP headers. One with a line break is lost, and too many are cut short, then dropped."""
    distinct = list(dict.fromkeys(warnings))
    length = 0
    for count, warning in enumerate(distinct, start=1):
        length += len(warning) if _fits_a_header(warning) else 0
        if length > MAX_WARNINGS_LENGTH:
            return _shortened(distinct, count)
    return list(filter(_fits_a_header, distinct))


def _shortened(warnings: Sequence[str], always_sent: int) -> list[str]:
    sent: list[str] = []
    for index, warning in enumerate(warnings):
        if index >= always_sent and sum(map(len, sent)) >= MAX_WARNINGS_LENGTH:
            break
        if _fits_a_header(short := warning[:SHORTENED_WARNING_LENGTH]):
            sent.append(short)
    return sent


def _fits_a_header(text: str) -> bool:
    return re.search(r"[\x00-\x1f\x7f-\x9f]", text) is None
