"""The fields that an expression looks for, and that none of the kinds which reach that place has."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from vapc.kube.catalog import Catalog
from vapc.presence.observations import Lookup, Observation, Site
from vapc.presence.scenarios import Scenario
from vapc.presence.suggestions import field_hint, follow, lacks

# Each pass can uncover more, but an expression that is nothing but mistakes must not cost a pass for each.
_MAX_PASSES = 12


class UnknownField(NamedTuple):
    site: Site
    message: str
    hint: str
    is_in_another_kind: bool
    """One of the other kinds has it, but a branch on the kind keeps that one away from here."""


def find_unknown_fields(
    walk_all: Callable[[Collection[Site]], Iterable[Observation]], scenarios: Sequence[Scenario], catalog: Catalog
) -> list[UnknownField]:
    """`has(a.misspelt) && ...` is always false, which hides the rest: so `walk_all` is asked again, overlooking it."""
    unknown: dict[Site, list[Lookup]] = {}
    for _ in range(_MAX_PASSES):
        if not (found := _never_found(walk_all(frozenset(unknown)))):
            break
        unknown |= found
    return [
        UnknownField(site, lacks(lookups), field_hint(lookups, scenarios, catalog), _is_in_any(lookups[0], scenarios))
        for site, lookups in unknown.items()
    ]


def _never_found(observations: Iterable[Observation]) -> dict[Site, list[Lookup]]:
    by_site: dict[Site, list[Lookup]] = {}
    for each in observations:
        if isinstance(each, Lookup):
            by_site.setdefault(each.site, []).append(each)
    return {site: lookups for site, lookups in by_site.items() if not any(each.found for each in lookups)}


def _is_in_any(lookup: Lookup, scenarios: Sequence[Scenario]) -> bool:
    variable, *path = lookup.holder.path
    if lookup.holder.schema and lookup.holder.schema.items:
        return False
    roots = (root for scenario in scenarios for root in scenario.root_places(variable))
    holders = (follow(root, tuple(path)) for root in roots)
    return any(holder and holder.field(lookup.field) for holder in holders)
