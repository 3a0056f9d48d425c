"""Timestamps and durations as Go reads and writes them, and time zones."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from vapc.cel.display import quote
from vapc.cel.errors import EvalError
from vapc.cel.values import FIRST_SECOND, INT_MAX, INT_MIN, LAST_SECOND, SECOND, Duration, Timestamp

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The calendar repeats after 400 years, which lets datetime stand in for the years that it does not have.
_CYCLE_YEARS, _CYCLE_SECONDS = 400, 146_097 * 86_400
_UNITS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "\u03bcs": 10**3, "ms": 10**6}
_UNITS |= {"s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND}
_DURATION_PART = re.compile(r"(?=\.?[0-9])0*([0-9]{0,19})(?:\.([0-9]*))?([^0-9.]+)")
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(?:Z|([-+])([01]\d|2[0-4]):([0-5]\d|60))", re.ASCII
)


class WallClock(NamedTuple):
    """`moment` has the right date and time, but another year."""

    year: int
    moment: datetime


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


def format_duration(duration: Duration) -> str:
    return f"{Decimal(repr(in_units(duration, SECOND))):f}".removesuffix(".0") + "s"


def in_units(duration: Duration, unit: int) -> float:
    whole, rest = divmod(abs(duration.nanoseconds), unit)
    amount = whole + rest / unit
    return -amount if duration.nanoseconds < 0 else amount


def parse_timestamp(text: str) -> Timestamp | None:
    """Raises EvalError for one that is well formed but out of range."""
    if not (found := _TIMESTAMP.fullmatch(text)):
        return None
    year, month, day, hour, minute, second = map(int, found.groups()[:6])
    cycles = year // _CYCLE_YEARS - 5
    try:
        moment = datetime(year - cycles * _CYCLE_YEARS, month, day, hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None
    offset = int(f"{found[8]}1") * (int(found[9]) * 3600 + int(found[10]) * 60) if found[8] else 0
    seconds = (moment - _EPOCH) // timedelta(seconds=1) + cycles * _CYCLE_SECONDS - offset
    return Timestamp.checked(seconds * SECOND + int((found[7] or "")[:9].ljust(9, "0")), offset)


def go_duration(duration: Duration) -> str:
    """As Go prints it: `1h0m30s`, `1.5ms`."""
    sign, amount = "-" if duration.nanoseconds < 0 else "", abs(duration.nanoseconds)
    if 0 < amount < SECOND:
        name = "ns" if amount < 10**3 else "\u00b5s" if amount < 10**6 else "ms"
        return f"{sign}{amount // _UNITS[name]}{_decimals(amount, _UNITS[name])}{name}"
    minutes, seconds = divmod(amount // SECOND, 60)
    larger = f"{minutes // 60}h{minutes % 60}m" if minutes >= 60 else f"{minutes}m" if minutes else ""
    return f"{sign}{larger}{seconds}{_decimals(amount, SECOND)}s"


def format_timestamp(timestamp: Timestamp) -> str:
    return _date_and_time(timestamp, "T") + (_zone(timestamp.offset, ":") if timestamp.offset else "Z")


def go_time(timestamp: Timestamp) -> str:
    zone = _zone(timestamp.offset, "")
    return f"{_date_and_time(timestamp, ' ')} {zone} {zone if timestamp.offset else 'UTC'}"


def _date_and_time(timestamp: Timestamp, separator: str) -> str:
    year, moment = wall_clock(timestamp, timestamp.offset)
    return f"{year:04}-{moment:%m-%d}{separator}{moment:%H:%M:%S}{_decimals(timestamp.nanoseconds, SECOND)}"


def _zone(offset: int, separator: str) -> str:
    hours, minutes = divmod(abs(offset) // 60, 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}{separator}{minutes:02}"


def _decimals(nanoseconds: int, unit: int) -> str:
    return f".{str(unit + nanoseconds % unit)[1:]}".rstrip("0").rstrip(".")


def wall_clock(timestamp: Timestamp, offset: int) -> WallClock:
    cycles, seconds = divmod(timestamp.nanoseconds // SECOND + offset, _CYCLE_SECONDS)
    moment = _EPOCH + timedelta(seconds=seconds, microseconds=timestamp.nanoseconds % SECOND // 1000)
    return WallClock(moment.year + cycles * _CYCLE_YEARS, moment)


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
    offset = (_EPOCH + timedelta(seconds=seconds)).astimezone(rules).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]+", text):
        raise EvalError(f"strconv.Atoi: parsing {quote(text)}: invalid syntax")
    if not INT_MIN <= (number := Decimal(text)) <= INT_MAX:
        raise EvalError(f"strconv.Atoi: parsing {quote(text)}: value out of range")
    return int(number)
