"""Absolute URLs and absolute paths."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from vapc.cel.errors import EvalError
from vapc.cel.libraries.parsing import Parsed
from vapc.cel.library import Library, traversal_cost
from vapc.cel.types import BOOL, STRING, ListOf, MapOf, ObjectType

if TYPE_CHECKING:
    from vapc.cel.libraries.url_syntax import UrlParts

library = Library("url")

URL = ObjectType("kubernetes.URL")


class Url(Parsed):
    __slots__ = ("parts",)
    cel_type, go_type, wrapped_type = URL, "cel.URL", "*url.URL"

    def __init__(self, parts: UrlParts) -> None:
        self.parts = parts

    def __str__(self) -> str:
        return self.parts.text


def request_uri_problems(text: str) -> list[str]:
    from vapc.cel.libraries.url_syntax import check_request_uri

    try:
        check_request_uri(text)
    except ValueError as error:
        return [str(error)]
    return []


@library.function("url", [STRING], URL, cost=traversal_cost)
def to_url(text: str) -> Url:
    """The URL that a string stands for, or an error. It must have a scheme or begin with `/`."""
    from vapc.cel.libraries.url_syntax import check_request_uri, parse_url

    try:
        check_request_uri(text)
        return Url(parse_url(text))
    except ValueError as error:
        raise EvalError(f"URL parse error during conversion from string: {error}") from None


@library.function("isURL", [STRING], BOOL)
def is_url(text: str) -> bool:
    """Whether the string is an absolute URL or an absolute path."""
    return not request_uri_problems(text)


@library.function("getScheme", [URL], STRING, member=True)
def scheme(url: Url) -> str:
    """The scheme in lower case, or `''`."""
    return url.parts.scheme


@library.function("getHost", [URL], STRING, member=True)
def host(url: Url) -> str:
    """The host with its port, and an IPv6 address in brackets."""
    return url.parts.host


@library.function("getHostname", [URL], STRING, member=True)
def hostname(url: Url) -> str:
    """The host without port or brackets."""
    name = re.sub(r":[0-9]*\Z", "", url.parts.host)
    return name[1:-1] if name.startswith("[") else name


@library.function("getPort", [URL], STRING, member=True)
def port(url: Url) -> str:
    """The port as written, or `''`."""
    found = re.search(r":([0-9]*)\Z", url.parts.host)
    return found[1] if found else ""


@library.function("getEscapedPath", [URL], STRING, member=True)
def escaped_path(url: Url) -> str:
    """The path, percent-encoded."""
    return url.parts.path


@library.function("getQuery", [URL], MapOf(STRING, ListOf(STRING)), member=True)
def query(url: Url) -> dict[str, list[str]]:
    """The decoded values of each query parameter."""
    from vapc.cel.libraries.url_syntax import parse_query

    return parse_query(url.parts.query)
