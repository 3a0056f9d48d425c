"""Reads URLs as Go's net/url does, which is stricter than urllib and has its own words for each fault."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

from vapc.cel.display import quote
from vapc.cel.libraries.addresses import parse_address
from vapc.cel.libraries.go_strings import from_bytes, to_bytes

_SHAPE = re.compile(r"(?:([A-Za-z][-+.A-Za-z0-9]*):)?([^?]*)(\?.*)?", re.DOTALL)
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_HOST_CHARACTERS = r"""-A-Za-z0-9._~!$&'()*+,;=:\[\]<>\""""
_HOST_TOKEN = re.compile(rf"%(?:[0-9A-Fa-f]{{2}})?|[^{_HOST_CHARACTERS}\x80-\U0010ffff]")
_USER_CHARACTERS = r"-A-Za-z0-9._~!$&'()*+,;=:%@"


class UrlParts(NamedTuple):
    """`path` is escaped and `query` is as written. Two URLs are equal if their `text` is."""

    scheme: str
    host: str
    path: str
    query: str
    text: str


def check_request_uri(text: str) -> None:
    """Raises ValueError unless `text` is an absolute URL or an absolute path. A `#` has no meaning here."""
    _parse(text, in_request=True)


def parse_url(text: str) -> UrlParts:
    """The parts of a text that has passed `check_request_uri`. Raises ValueError."""
    before, _, fragment = text.partition("#")
    parts = _parse(before, in_request=False)
    try:
        return parts._replace(text=f"{parts.text}#{_escaped(fragment, '?!()*')}") if fragment else parts
    except ValueError as error:
        raise ValueError(f"parse {quote(text)}: {error}") from None


def parse_query(query: str) -> dict[str, list[str]]:
    """The values of each key. Pairs with a semicolon or a bad escape are dropped."""
    values: dict[str, list[str]] = {}
    for pair in query.replace("+", " ").split("&"):
        if pair and ";" not in pair and not _BAD_ESCAPE.search(pair):
            key, _, value = pair.partition("=")
            values.setdefault(_unescaped(key), []).append(_unescaped(value))
    return values


def _parse(text: str, in_request: bool) -> UrlParts:
    try:
        if re.search(r"[\x00-\x1f\x7f]", text):
            raise ValueError("net/url: invalid control character in URL")
        if not text or text[0] == ":":
            raise ValueError("missing protocol scheme" if text else "empty url")
        return UrlParts("", "", "*", "", "*") if text == "*" else _split(text, in_request)
    except ValueError as error:
        raise ValueError(f"parse {quote(text)}: {error}") from None


def _split(text: str, in_request: bool) -> UrlParts:
    shape = _SHAPE.match(text)
    assert shape, "every part is optional"
    scheme, rest, query = shape.groups("")
    scheme = scheme.lower()
    start = f"{scheme}:" if scheme else ""
    if not rest.startswith("/"):
        if not scheme:
            raise ValueError("invalid URI for request")
        return UrlParts(scheme, "", "", query[1:], start + rest + query)
    host = ""
    if rest.startswith("//") and (scheme or not (in_request or rest.startswith("///"))):
        authority, slash, path = rest[2:].partition("/")
        user, at, written_host = authority.rpartition("@")
        host, rest = _host(written_host), slash + path
        authority = _user(user) + at + quote_from_bytes(to_bytes(host), "!$&'()*+,;=:[]<>\"")
        start += f"//{authority}" if authority or (scheme and rest) else ""
    path = _escaped(rest)
    return UrlParts(scheme, host, path, query[1:], start + path + query)


def _user(text: str) -> str:
    if re.search(f"[^{_USER_CHARACTERS}]", text):
        raise ValueError("net/url: invalid userinfo")
    return ":".join(quote_from_bytes(to_bytes(_unescaped(part)), "$&+,;=") for part in text.split(":", 1))


def _host(text: str) -> str:
    if "[" not in text:
        _check_port(text[text.rfind(":") :] if ":" in text else "")
        return _unescaped_host(text)
    inside, bracket, port = text.rpartition("]")
    if not bracket:
        raise ValueError("missing ']' in host")
    _check_port(port)
    written, percent, zone = inside.rpartition("[")[2].partition("%25")
    name = _unescaped_host(written) + _unescaped_host(percent + zone, in_zone=True)
    try:
        address, _ = parse_address(name)
    except ValueError as error:
        raise ValueError(f"invalid host: {error}") from None
    if address.version == 4:
        raise ValueError("invalid IP-literal")
    return f"[{name}]{port}"


def _check_port(text: str) -> None:
    if not re.fullmatch("(:[0-9]*)?", text):
        raise ValueError(f"invalid port {quote(text)} after host")


def _unescaped_host(text: str, in_zone: bool = False) -> str:
    """In a name only bytes beyond ASCII may be escaped, and in a zone only a space or what needs no escape."""
    may_be_escaped = f"[{_HOST_CHARACTERS}% ]" if in_zone else r"[%\x80-\xff]"
    for token in _HOST_TOKEN.finditer(text):
        if token[0][0] != "%":
            raise ValueError(f"invalid character {quote(token[0])} in host name")
        if token[0] == "%" or not re.match(may_be_escaped, chr(int(token[0][1:], 16))):
            raise _bad_escape(text[token.start() :])
    return _unescaped(text)


def _unescaped(text: str) -> str:
    if bad := _BAD_ESCAPE.search(text):
        raise _bad_escape(text[bad.start() :])
    return from_bytes(unquote_to_bytes(to_bytes(text)))


def _bad_escape(rest: str) -> ValueError:
    return ValueError(f"invalid URL escape {quote(from_bytes(to_bytes(rest)[:3]))}")


def _escaped(text: str, also_safe: str = "") -> str:
    """A path or fragment as written if all of it is allowed there, and otherwise escaped afresh."""
    plain = _unescaped(text)
    if re.search(rf"[^{_USER_CHARACTERS}/\[\]?]", text):
        return quote_from_bytes(to_bytes(plain), "$&+,/:;=@" + also_safe)
    return text
