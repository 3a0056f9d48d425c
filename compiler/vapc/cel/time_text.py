"""Timestamps and durations as text, from their nanoseconds: as CEL's `string()` and as Go's `%v` write them."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

SECOND = 10**9
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The calendar repeats after 400 years, which lets datetime stand in for the years that it does not have.
CYCLE_YEARS, CYCLE_SECONDS = 400, 146_097 * 86_400


class WallClock(NamedTuple):
    """`moment` has the right date and time, but another year."""

    year: int
    moment: datetime


def wall_clock(nanoseconds: int, offset: int) -> WallClock:
    cycles, seconds = divmod(nanoseconds // SECOND + offset, CYCLE_SECONDS)
    moment = EPOCH + timedelta(seconds=seconds, microseconds=nanoseconds % SECOND // 1000)
    return WallClock(moment.year + cycles * CYCLE_YEARS, moment)


def in_units(nanoseconds: int, unit: int) -> float:
    whole, rest = divmod(abs(nanoseconds), unit)
    amount = whole + rest / unit
    return -amount if nanoseconds < 0 else amount


def format_duration(nanoseconds: int) -> str:
    from decimal import Decimal  # Slow to load.

    return f"{Decimal(repr(in_units(nanoseconds, SECOND))):f}".removesuffix(".0") + "s"


def go_duration(nanoseconds: int) -> str:
    """As Go prints it: `1h0m30s`, `1.5ms`."""
    sign, amount = "-" if nanoseconds < 0 else "", abs(nanoseconds)
    if 0 < amount < SECOND:
        name, unit = ("ns", 1) if amount < 10**3 else ("\u00b5s", 10**3) if amount < 10**6 else ("ms", 10**6)
        return f"{sign}{amount // unit}{_decimals(amount, unit)}{name}"
    minutes, seconds = divmod(amount // SECOND, 60)
    larger = f"{minutes // 60}h{minutes % 60}m" if minutes >= 60 else f"{minutes}m" if minutes else ""
    return f"{sign}{larger}{seconds}{_decimals(amount, SECOND)}s"


def format_timestamp(nanoseconds: int, offset: int) -> str:
    return _date_and_time(nanoseconds, offset, "T") + (_zone(offset, ":") if offset else "Z")


def go_time(nanoseconds: int, offset: int) -> str:
    zone = _zone(offset, "")
    return f"{_date_and_time(nanoseconds, offset, ' ')} {zone} {zone if offset else 'UTC'}"


def _date_and_time(nanoseconds: int, offset: int, separator: str) -> str:
    year, moment = wall_clock(nanoseconds, offset)
    return f"{year:04}-{moment:%m-%d}{separator}{moment:%H:%M:%S}{_decimals(nanoseconds, SECOND)}"


def _zone(offset: int, separator: str) -> str:
    hours, minutes = divmod(abs(offset) // 60, 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}{separator}{minutes:02}"


def _decimals(nanoseconds: int, unit: int) -> str:
    return f".{str(unit + nanoseconds % unit)[1:]}".rstrip("0").rstrip(".")
