"""Checks a string against one of the formats that Kubernetes itself uses."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from vapc.cel import names
from vapc.cel.errors import no_such_overload
from vapc.cel.libraries.go_strings import from_bytes, to_bytes
from vapc.cel.libraries.regex import matching_cost
from vapc.cel.libraries.url import request_uri_problems
from vapc.cel.library import Library
from vapc.cel.types import STRING, ListOf, ObjectType, OptionalOf
from vapc.cel.values import NONE, Opaque, Optional, Value
from vapc.releases.cel import Cel

library = Library("format", since=Cel.NAMED_FORMATS)

FORMAT = ObjectType("kubernetes.NamedFormat")

Check = Callable[[str], list[str]]

_UUID = "[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}"
_BASE64 = "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{4})"
_TIME = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](.[0-9]+)?(z|[+-][0-9]{2}:[0-9]{2})"


class Format(Opaque):
    """`pattern_size` is the size of regular expression that the server prices the check as."""

    __slots__ = ("check", "name", "pattern_size")
    cel_type, go_type = FORMAT, "cel.Format"

    def __init__(self, name: str, check: Check, pattern_size: int) -> None:
        self.name, self.check, self.pattern_size = name, check, pattern_size

    def equals(self, other: Value) -> bool:
        if type(other) is not Format:
            raise no_such_overload()
        return self is other

    def __str__(self) -> str:
        return self.name


def _as_prefix(check: Check) -> Check:
    """For `generateName`, which may end in a dash. The server then overlooks the byte before the dash as well."""
    return lambda text: check(from_bytes(to_bytes(text)[:-2]) + "a" if len(text) > 1 and text[-1] == "-" else text)


def _unless(is_valid: Callable[[str], object], complaint: str) -> Check:
    return lambda text: [] if is_valid(text) else [complaint]


def _is_date(text: str) -> bool:
    from calendar import monthrange

    found = re.fullmatch("([0-9]{4})-(0[1-9]|1[0-2])-([0-9]{2})", text)
    return found is not None and 1 <= int(found[3]) <= monthrange(2000 + int(found[1]) % 400, int(found[2]))[1]


def _is_date_and_time(text: str) -> bool:
    # The server ignores whatever follows a second T.
    date, time, *_ = [*text.lower().split("t"), ""]
    return _is_date(date) and re.fullmatch(_TIME, time) is not None


_FORMATS = {
    each.name: each
    for each in (
        Format("dns1123Label", names.dns1123_label_problems, 30),
        Format("dns1123Subdomain", names.dns1123_subdomain_problems, 60),
        Format("dns1035Label", names.dns1035_label_problems, 30),
        Format("dns1123LabelPrefix", _as_prefix(names.dns1123_label_problems), 30),
        Format("dns1123SubdomainPrefix", _as_prefix(names.dns1123_subdomain_problems), 60),
        Format("dns1035LabelPrefix", _as_prefix(names.dns1035_label_problems), 30),
        Format("qualifiedName", names.qualified_name_problems, 60),
        Format("labelValue", names.label_value_problems, 40),
        Format("uri", request_uri_problems, 1103),
        Format("uuid", _unless(lambda text: re.fullmatch(_UUID, text), "does not match the UUID format"), 70),
        Format("byte", _unless(lambda text: re.fullmatch(_BASE64, text), "invalid base64"), 84),
        Format("date", _unless(_is_date, "invalid date"), 71),
        Format("datetime", _unless(_is_date_and_time, "invalid datetime"), 71),
    )
}


def _declare(named_format: Format) -> None:
    @library.function(f"format.{named_format.name}", [], FORMAT)
    def constant() -> Format:
        """The format of that name. A prefix is what `generateName` may be, and `byte` is base64."""
        return named_format


for _format in _FORMATS.values():
    _declare(_format)


@library.function("format.named", [STRING], OptionalOf(FORMAT))
def named(name: str) -> Optional:
    """The format with this name, if there is one."""
    return Optional(_FORMATS[name]) if name in _FORMATS else NONE


def _validation_cost(named_format: Value, text: Value) -> int:
    return matching_cost(text, named_format.pattern_size) if type(named_format) is Format else 1


_validating = partial(
    library.function, "validate", [FORMAT, STRING], OptionalOf(ListOf(STRING)), member=True, cost=_validation_cost
)


@_validating(until=Cel.LABELS_IN_BYTES)
def validate(named_format: Format, text: str) -> Optional:
    """What is wrong with the string. It has no value if the string is valid."""
    problems = named_format.check(text)
    return Optional(problems) if problems else NONE


@_validating(since=Cel.LABELS_IN_BYTES)
def validate_in_new_words(named_format: Format, text: str) -> Optional:
    """The same, in other words for `qualifiedName` and `labelValue`."""
    found = validate(named_format, text)
    if found is NONE or named_format.name not in ("qualifiedName", "labelValue"):
        return found
    return Optional([_reworded(problem) for problem in found.value])


def _reworded(problem: str) -> str:
    return re.sub(r"(?<=\d) characters$", " bytes", problem).replace("a qualified name must", "a valid label key must")
