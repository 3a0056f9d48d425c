"""IPv4 and IPv6 addresses. Leading zeros, zones and IPv4-mapped addresses are refused."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vapc.cel.display import quote
from vapc.cel.errors import EvalError
from vapc.cel.libraries.parsing import Parsed, succeeds
from vapc.cel.library import Library, traversal_cost
from vapc.cel.types import BOOL, INT, STRING, OpaqueType, TypeOf
from vapc.releases.cel import Cel

if TYPE_CHECKING:
    from vapc.cel.libraries.addresses import Address

library = Library("ip", since=Cel.ADDRESSES)

IP = OpaqueType("net.IP")
library.constant(IP.name, TypeOf(IP), IP)


class Ip(Parsed):
    __slots__ = ("address",)
    cel_type, go_type, wrapped_type = IP, "cel.IP", "netip.Addr"

    def __init__(self, address: Address) -> None:
        self.address = address

    def size(self) -> int:
        return self.address.max_prefixlen // 8

    def __str__(self) -> str:
        return str(self.address)


def refuse_mapped(address: Address, text: str) -> None:
    if int(address) >> 32 == 0xFFFF:
        raise EvalError(f"IPv4-mapped IPv6 address {quote(text)} is not allowed")


@library.function("ip", [STRING], IP, cost=traversal_cost)
def to_ip(text: str) -> Ip:
    """The address that a string stands for, or an error."""
    from vapc.cel.libraries.addresses import parse_address

    try:
        address, zone = parse_address(text)
    except ValueError as error:
        raise EvalError(f"IP Address {quote(text)} parse error during conversion from string: {error}") from None
    if zone:
        raise EvalError(f"IP address {quote(text)} with zone value is not allowed")
    refuse_mapped(address, text)
    return Ip(address)


@library.function("isIP", [STRING], BOOL, cost=traversal_cost)
def is_ip(text: str) -> bool:
    """Whether `ip()` takes the string."""
    return succeeds(to_ip, text)


@library.function("ip.isCanonical", [STRING], BOOL, cost=lambda text: traversal_cost(text, 2))
def is_canonical(text: str) -> bool:
    """Whether an address is written as `string()` would write it. What is no address is an error."""
    return str(to_ip(text)) == text


@library.function("string", [IP], STRING)
def to_string(ip: Ip) -> str:
    """The canonical text: lower case, with the longest run of zeros shortened."""
    return str(ip)


@library.function("family", [IP], INT, member=True)
def family(ip: Ip) -> int:
    """4 or 6."""
    return ip.address.version


@library.function("isUnspecified", [IP], BOOL, member=True)
def is_unspecified(ip: Ip) -> bool:
    """Whether it is `0.0.0.0` or `::`."""
    return ip.address.is_unspecified


@library.function("isLoopback", [IP], BOOL, member=True)
def is_loopback(ip: Ip) -> bool:
    """Whether it is in `127.0.0.0/8`, or is `::1`."""
    return ip.address.is_loopback


@library.function("isLinkLocalUnicast", [IP], BOOL, member=True)
def is_link_local_unicast(ip: Ip) -> bool:
    """Whether it is in `169.254.0.0/16` or `fe80::/10`."""
    return ip.address.is_link_local


@library.function("isLinkLocalMulticast", [IP], BOOL, member=True)
def is_link_local_multicast(ip: Ip) -> bool:
    """Whether it is in `224.0.0.0/24`, or is an IPv6 multicast address of link scope."""
    octets = ip.address.packed
    return octets[:3] == b"\xe0\0\0" if family(ip) == 4 else octets[0] == 0xFF and octets[1] & 0xF == 2


@library.function("isGlobalUnicast", [IP], BOOL, member=True)
def is_global_unicast(ip: Ip) -> bool:
    """Whether it is not unspecified, loopback, link-local, multicast or broadcast. Private addresses count."""
    address = ip.address
    special = address.is_unspecified or address.is_loopback or address.is_link_local or address.is_multicast
    return not special and address.packed != b"\xff" * 4
