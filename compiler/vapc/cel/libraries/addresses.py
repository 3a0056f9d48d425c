"""Reads IP addresses as Go's netip does. It has its own words for each fault, and the server passes them on."""

from __future__ import annotations

import re
from ipaddress import IPv4Address, IPv6Address, ip_address

from vapc.cel.display import quote

Address = IPv4Address | IPv6Address


class _FaultError(Exception):
    def __init__(self, fault: str, rest: str = "") -> None:
        super().__init__(f"{fault} (at {quote(rest)})" if rest else fault)


def parse_address(text: str) -> tuple[Address, str]:
    """The address and its zone, which is usually empty. Raises ValueError."""
    separator = re.search("[.:%]", text)
    address, percent, zone = text.partition("%")
    try:
        if not separator or separator[0] == "%":
            raise _FaultError("missing IPv6 address" if separator else "unable to parse IP")
        if separator[0] == ".":
            _check_version_4(text)
        elif percent and not zone:
            raise _FaultError("zone must be a non-empty string")
        else:
            _check_version_6(address)
    except _FaultError as fault:
        raise ValueError(f"ParseAddr({quote(text)}): {fault}") from None
    return ip_address(address), zone


def _check_version_4(text: str) -> None:
    for count, field in enumerate(re.finditer(r"([0-9]*)(.|\Z)", text, re.DOTALL), start=1):
        digits, after = field.groups()
        rest = text[field.end(1) :]
        if len(digits) > 1 and digits[0] == "0":
            raise _FaultError("IPv4 field has octet with leading zero")
        if digits and int(digits[:4]) > 255:
            raise _FaultError("IPv4 field has value >255")
        if not after:
            if count < 4:
                raise _FaultError("IPv4 address too short")
            return
        if after != ".":
            raise _FaultError("unexpected character", rest)
        if not digits or rest == ".":
            raise _FaultError("IPv4 field must have at least one digit", rest)
        if count == 4:
            raise _FaultError("IPv4 address too long")


def _check_version_6(text: str) -> None:
    rest, groups, shortened = text.removeprefix("::"), 0, text.startswith("::")
    while groups < 8 and (rest or not shortened):
        after = rest.lstrip("0123456789abcdefABCDEF")
        if len(rest) - len(after) > 4:
            raise _FaultError("each group must have 4 or less digits", rest)
        if after == rest:
            raise _FaultError("each colon-separated field must have at least one digit", rest)
        if after.startswith("."):
            _check_embedded(rest, groups, shortened)
            after, groups = "", groups + 1
        groups += 1
        rest = _past_colons(after, shortened)
        shortened |= after.startswith("::")
        if not after:
            break
    if rest:
        raise _FaultError("trailing garbage after address", rest)
    if shortened == (groups == 8):
        raise _FaultError(
            "the :: must expand to at least one field of zeros" if shortened else "address string too short"
        )


def _check_embedded(rest: str, groups: int, shortened: bool) -> None:
    if not shortened and groups != 6:
        raise _FaultError("embedded IPv4 address must replace the final 2 fields of the address", rest)
    if groups > 6:
        raise _FaultError("too many hex fields to fit an embedded IPv4 at the end of the address", rest)
    _check_version_4(rest)


def _past_colons(text: str, shortened: bool) -> str:
    if text and text[0] != ":":
        raise _FaultError("unexpected character, want colon", text)
    if text == ":":
        raise _FaultError("colon must be followed by more characters", text)
    if shortened and text.startswith("::"):
        raise _FaultError("multiple :: in address", text[1:])
    return text[2:] if text.startswith("::") else text[1:]
