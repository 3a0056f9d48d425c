"""The parts of a timestamp, in UTC or in a given zone, and the length of a duration."""

from __future__ import annotations

from collections.abc import Callable

from vapc.cel.errors import EvalError
from vapc.cel.library import Library
from vapc.cel.time_text import WallClock, in_units, wall_clock
from vapc.cel.types import DURATION, INT, STRING, TIMESTAMP
from vapc.cel.values import SECOND, Duration, Timestamp
from vapc.releases.cel import Cel

library = Library("calendar")


def _declare_part(name: str, read: Callable[[WallClock], int]) -> None:
    @library.function(name, [TIMESTAMP, STRING], INT, member=True, until=Cel.CHECKED_ZONE_MINUTES)
    @library.function(name, [TIMESTAMP], INT, member=True)
    def part(timestamp: Timestamp, zone: str = "UTC") -> int:
        from vapc.cel.times import zone_offset

        return read(wall_clock(timestamp.nanoseconds, zone_offset(zone, timestamp)))

    @library.function(name, [TIMESTAMP, STRING], INT, member=True, since=Cel.CHECKED_ZONE_MINUTES)
    def part_in_checked_zone(timestamp: Timestamp, zone: str) -> int:
        found = part(timestamp, zone)
        if ":" in zone and not 0 <= int(zone.partition(":")[2]) <= 59:
            raise EvalError(f"timezone offset minutes out of range [0, 59]: {zone}")
        return found


def _declare_length(name: str, unit: int) -> None:
    @library.function(name, [DURATION], INT, member=True)
    def length(duration: Duration) -> int:
        return int(in_units(duration.nanoseconds, unit))


_declare_part("getFullYear", lambda clock: clock.year)
_declare_part("getMonth", lambda clock: clock.moment.month - 1)
_declare_part("getDayOfYear", lambda clock: clock.moment.timetuple().tm_yday - 1)
_declare_part("getDayOfMonth", lambda clock: clock.moment.day - 1)
_declare_part("getDate", lambda clock: clock.moment.day)
_declare_part("getDayOfWeek", lambda clock: clock.moment.isoweekday() % 7)
_declare_part("getHours", lambda clock: clock.moment.hour)
_declare_part("getMinutes", lambda clock: clock.moment.minute)
_declare_part("getSeconds", lambda clock: clock.moment.second)
_declare_part("getMilliseconds", lambda clock: clock.moment.microsecond // 1000)
_declare_length("getHours", 3600 * SECOND)
_declare_length("getMinutes", 60 * SECOND)
_declare_length("getSeconds", SECOND)


@library.function("getMilliseconds", [DURATION], INT, member=True)
def milliseconds(duration: Duration) -> int:
    # Unlike the larger units, this does not pass through a double.
    whole = abs(duration.nanoseconds) // 10**6
    return -whole if duration.nanoseconds < 0 else whole
