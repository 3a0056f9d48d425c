"""The one list of libraries, and what each release has of them. The checker and both engines read it."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from functools import cache

from vapc.cel.library import Library, Overload
from vapc.cel.types import Type
from vapc.cel.values import Value
from vapc.releases import Release

# Modules of vapc.cel.libraries, each with a `library`. Overloads are tried in this order.
# All are imported by the first expression, so each imports what is slow to load only when it needs it.
LIBRARIES = (
    "operators",
    "standard",
    "conversions",
    "calendar",
    "optionals",
    "url",
    "regex",
    "lists",
    "list_extension",
    "authorizer",
    "quantity",
    "strings",
    "sets",
    "ip",
    "cidr",
    "format",
    "semver",
)

# Without strict costs the server charges 1 for a function, unless CEL itself puts a price on it.
_ALWAYS_PRICED = {"bytes", "contains", "endsWith", "format", "matches", "sets", "startsWith", "string", "strings"}


@cache
def libraries() -> tuple[Library, ...]:
    return tuple(map(_load, LIBRARIES))


def _load(name: str) -> Library:
    library: Library = importlib.import_module(f"vapc.cel.libraries.{name}").library
    return library


@cache
def functions(release: Release, patch_types: bool = False) -> Mapping[str, Sequence[Overload]]:
    """The overloads that a new policy may use, by function name."""
    by_name: dict[str, list[Overload]] = {}
    for library in (*libraries(), _load("patches")) if patch_types else libraries():
        for overload in library.overloads:
            if overload.is_in(release):
                by_name.setdefault(overload.name, []).append(_priced_for(release, overload))
    return by_name


def _priced_for(release: Release, overload: Overload) -> Overload:
    family = overload.name.partition(".")[0]
    if release.has("StrictCostEnforcementForVAP") or not family.isidentifier() or family in _ALWAYS_PRICED:
        return overload
    return overload._replace(cost=1, dispatched_cost=1, result_cost=None)


@cache
def constants(release: Release) -> Mapping[str, tuple[Type, Value]]:
    available = (library for library in libraries() if library.since in (None, *release.profile.cel))
    return {name: constant for library in available for name, constant in library.constants.items()}
