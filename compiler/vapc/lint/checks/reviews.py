"""Exceptions that are due to be looked at again."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.source import Document

_NOTICE_DAYS = 14

explain(
    "review-due",
    f"An Exception's `reviewBy` is at most {_NOTICE_DAYS} days away",
    reason="After that date `vapc lint` fails.",
    advice="Remove the Exception if it is no longer needed, or set a later date.",
)
explain(
    "review-overdue",
    "An Exception's `reviewBy` has passed",
    reason="The cluster does not look at the date, so the rules are still waived.",
    advice="Remove the Exception if it is no longer needed, or set a later date.",
)


def due_reviews(spec: Document, today: date) -> Iterator[Diagnostic]:
    """`spec` has compiled, so its date is valid."""
    fields = spec.value["spec"]
    if spec.value["kind"] != "Exception" or not (written := fields.get("reviewBy")):
        return
    days_left, position = (date.fromisoformat(written) - today).days, spec.position(("spec", "reviewBy"))
    asking = f"ask {fields['owner']} whether" if fields.get("owner") else "check whether"
    hint = f"{asking} it is still needed; then remove it, or set a later date"
    if days_left < 0:
        yield Diagnostic("review-overdue", f"this exception was to be reviewed by {written}", position, hint)
    elif days_left <= _NOTICE_DAYS:
        yield Diagnostic("review-due", f"this exception is to be reviewed by {written}", position, hint, "warning")
