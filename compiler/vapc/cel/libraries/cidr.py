"""Ranges of IP addresses, such as `10.0.0.0/8`. The address may have bits set beyond the prefix."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from vapc.cel.display import quote
from vapc.cel.errors import EvalError, no_such_overload
from vapc.cel.libraries.ip import IP, Ip, refuse_mapped, to_ip
from vapc.cel.libraries.parsing import Parsed, succeeds
from vapc.cel.library import Library, traversal_cost
from vapc.cel.types import BOOL, INT, STRING, OpaqueType, TypeOf
from vapc.cel.values import INT_MAX, Value
from vapc.releases.cel import Cel

if TYPE_CHECKING:
    from vapc.cel.libraries.addresses import Address

library = Library("cidr", since=Cel.ADDRESSES)

CIDR = OpaqueType("net.CIDR")
library.constant(CIDR.name, TypeOf(CIDR), CIDR)

_PARSE_ERROR = "network address parse error during conversion from string"


class Cidr(Parsed):
    __slots__ = ("address", "bits")
    cel_type, go_type, wrapped_type = CIDR, "cel.CIDR", "netip.Prefix"

    def __init__(self, address: Address, bits: int) -> None:
        self.address, self.bits = address, bits

    def size(self) -> int:
        return (self.bits + 7) // 8

    def __str__(self) -> str:
        return f"{self.address}/{self.bits}"


@library.function("cidr", [STRING], CIDR, cost=traversal_cost)
def to_cidr(text: str) -> Cidr:
    """The range that a string stands for, or an error."""
    try:
        cidr = _parse(text)
        refuse_mapped(cidr.address, text)
    except ValueError as error:
        raise EvalError(f"{_PARSE_ERROR}: {_PARSE_ERROR}: netip.ParsePrefix({quote(text)}): {error}") from None
    except EvalError as error:
        raise EvalError(f"{_PARSE_ERROR}: {error}") from None
    return cidr


def _parse(text: str) -> Cidr:
    from vapc.cel.libraries.addresses import parse_address

    before, slash, bits = text.rpartition("/")
    if not slash:
        raise ValueError("no '/'")
    address, zone = parse_address(before)
    if zone:
        raise ValueError("IPv6 zones cannot be present in a prefix")
    if not re.fullmatch("0|[1-9][0-9]{0,18}", bits) or int(bits) > INT_MAX:
        raise ValueError(f"bad bits after slash: {quote(bits)}")
    if int(bits) > address.max_prefixlen:
        raise ValueError("prefix length out of range")
    return Cidr(address, int(bits))


@library.function("isCIDR", [STRING], BOOL, cost=traversal_cost)
def is_cidr(text: str) -> bool:
    """Whether `cidr()` takes the string."""
    return succeeds(to_cidr, text)


@library.function("string", [CIDR], STRING)
def to_string(cidr: Cidr) -> str:
    """The canonical text."""
    return str(cidr)


@library.function("ip", [CIDR], IP, member=True)
def address_of(cidr: Cidr) -> Ip:
    """The address as it was written, not masked."""
    return Ip(cidr.address)


@library.function("prefixLength", [CIDR], INT, member=True)
def prefix_length(cidr: Cidr) -> int:
    """The number after the slash."""
    return cidr.bits


@library.function("masked", [CIDR], CIDR, member=True)
def masked(cidr: Cidr) -> Cidr:
    """The same range, with the bits beyond the prefix cleared."""
    spare = cidr.address.max_prefixlen - cidr.bits
    return Cidr(type(cidr.address)(int(cidr.address) >> spare << spare), cidr.bits)


def _ip_cost(cidr: Value, _other: Value) -> int:
    return traversal_cost(cidr, 2)


def _cidr_cost(cidr: Value, _other: Value) -> int:
    return traversal_cost(cidr, 2) + traversal_cost(cidr) + 1


@library.function("containsIP", [CIDR, IP], BOOL, member=True, cost=_ip_cost)
@library.function(
    "containsIP",
    [CIDR, STRING],
    BOOL,
    member=True,
    cost=lambda cidr, text: _ip_cost(cidr, text) + traversal_cost(text),
    dispatched_cost=_ip_cost,
)
def contains_ip(cidr: Cidr, other: Ip | str) -> bool:
    """Whether an address is in the range. No range holds an address of the other family."""
    try:
        address = (to_ip(other) if isinstance(other, str) else other).address
    except EvalError:
        raise no_such_overload() from None  # The server loses the reason.
    return contains_cidr(cidr, Cidr(address, address.max_prefixlen))


@library.function("containsCIDR", [CIDR, CIDR], BOOL, member=True, cost=_cidr_cost)
@library.function(
    "containsCIDR",
    [CIDR, STRING],
    BOOL,
    member=True,
    cost=lambda cidr, text: _cidr_cost(cidr, text) + traversal_cost(text),
    dispatched_cost=_cidr_cost,
)
def contains_cidr(cidr: Cidr, other: Cidr | str) -> bool:
    """Whether all of another range is in this one."""
    inner = to_cidr(other) if isinstance(other, str) else other
    return cidr.bits <= inner.bits and _same_prefix(cidr.address, inner.address, cidr.bits)


def _same_prefix(left: Address, right: Address, bits: int) -> bool:
    return left.version == right.version and (int(left) ^ int(right)) >> (left.max_prefixlen - bits) == 0
