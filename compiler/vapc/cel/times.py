"""Timestamps and durations as Go reads them, and time zones."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from vapc.cel.display import quote
from vapc.cel.errors import EvalError
from vapc.cel.time_text import CYCLE_SECONDS, CYCLE_YEARS, EPOCH, SECOND
from vapc.cel.values import FIRST_SECOND, INT_MAX, INT_MIN, LAST_SECOND, Duration, Timestamp

_UNITS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "\u03bcs": 10**3, "ms": 10**6}
_UNITS |= {"s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND}
_DURATION_PART = re.compile(r"(?=\.?[0-9])0*([0-9]{0,19})(?:\.([0-9]*))?([^0-9.]+)")
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(?:Z|([-+])([01]\d|2[0-4]):([0-5]\d|60))", re.ASCII
)


def parse_duration(text: str) -> Duration | None:
    sign = -1 if text.startswith("-") else 1
    position, total = int(text.startswith(("-", "+"))), 0
    if text[position:] == "0":
        return Duration(0)
    while (part := _DURATION_PART.match(text, position)) and (unit := _UNITS.get(part[3])):
        total += int(part[1] or 0) * unit + _fraction(part[2] or "", unit)
        position = part.end()
        if position == len(text):
            return Duration(sign * total) if INT_MIN <= sign * total <= INT_MAX else None
    return None


def _fraction(digits: str, unit: int) -> int:
    """Go keeps the digits that fit into 63 bits, and then rounds as a double does."""
    kept, scale = 0, 1.0
    for digit in digits:
        if kept * 10 + int(digit) > INT_MAX + 1:
            break
        kept, scale = kept * 10 + int(digit), scale * 10
    return int(kept * (unit / scale))


def parse_timestamp(text: str) -> Timestamp | None:
    """Raises EvalError for one that is well formed but out of range."""
    if not (found := _TIMESTAMP.fullmatch(text)):
        return None
    year, month, day, hour, minute, second = map(int, found.groups()[:6])
    cycles = year // CYCLE_YEARS - 5
    try:
        moment = datetime(year - cycles * CYCLE_YEARS, month, day, hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None
    offset = int(f"{found[8]}1") * (int(found[9]) * 3600 + int(found[10]) * 60) if found[8] else 0
    seconds = (moment - EPOCH) // timedelta(seconds=1) + cycles * CYCLE_SECONDS - offset
    return Timestamp.checked(seconds * SECOND + int((found[7] or "")[:9].ljust(9, "0")), offset)


def zone_offset(zone: str, timestamp: Timestamp) -> int:
    """Seconds east of UTC, for a zone such as `-08:00` or `Europe/Paris`."""
    hours, colon, minutes = zone.partition(":")
    if colon:
        return 60 * (_whole_number(hours) * 60 + _whole_number(minutes) * (-1 if zone[0] == "-" else 1))
    if zone in ("", "UTC", "Local"):
        return 0
    if ".." in zone or zone[0] in "/\\":
        raise EvalError("time: invalid location name")
    from zoneinfo import ZoneInfo

    try:
        rules = ZoneInfo(re.sub(r"(?<![^/])\.?/", "", zone))  # The server opens it as a path, so `./UTC` is `UTC`.
    except (LookupError, ValueError, OSError, ImportError, TypeError):
        raise EvalError(f"unknown time zone {zone}") from None
    # A day short of datetime's first and last, so that the local time exists too.
    seconds = min(max(timestamp.nanoseconds // SECOND, FIRST_SECOND + 86_400), LAST_SECOND - 86_400)
    offset = (EPOCH + timedelta(seconds=seconds)).astimezone(rules).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]+", text):
        raise EvalError(f"strconv.Atoi: parsing {quote(text)}: invalid syntax")
    if not INT_MIN <= (number := Decimal(text)) <= INT_MAX:
        raise EvalError(f"strconv.Atoi: parsing {quote(text)}: value out of range")
    return int(number)
