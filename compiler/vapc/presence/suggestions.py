"""What was meant by a field that is not there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from vapc.diagnostics import nearest
from vapc.kube.catalog import Catalog
from vapc.kube.schema import Schema
from vapc.kube.workloads import WORKLOADS
from vapc.presence.knowledge import DROPPED_FIELDS, Path, Place
from vapc.presence.observations import Lookup
from vapc.presence.scenarios import Scenario
from vapc.releases import SUPPORTED

_MAX_STEPS_DOWN = 5
_MAX_STEPS_ACROSS = 3
_OWN_METADATA = ("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences")


def field_hint(lookups: Sequence[Lookup], scenarios: Sequence[Scenario], catalog: Catalog) -> str:
    """The likeliest of: a slip of the pen, a field at another depth, and one of another release, version or kind."""
    field, holder = lookups[0].field, lookups[0].holder.schema
    assert holder is not None
    if reason := DROPPED_FIELDS.get((holder.type_name, field)):
        return reason
    if holder.items:
        return "look at its items with all() or exists()"
    names = [name for each in lookups if each.holder.schema for name in each.holder.schema.properties]
    if slip := slip_for(field, names):
        return f'did you mean "{slip}"?'
    if hint := next(_elsewhere(lookups[0], scenarios, catalog), None):
        return hint
    longer = (name for name in names if name.lower().startswith(field.lower()))
    if near := nearest(field, names, cutoff=0.7) or next(longer, None):
        return f'did you mean "{near}"?'
    if way := _way_down(holder, _MAX_STEPS_DOWN, lambda schema: slip_for(field, schema.properties)):
        return f'did you mean "{way}"?'
    return f"it has {listed(names, limit=12)}" if names else f'remove ".{field}"'


def lacks(lookups: Sequence[Lookup]) -> str:
    names = list(dict.fromkeys(_describe(each.holder.schema) for each in lookups if each.holder.schema))
    return f'{listed(names)} {"has" if len(names) == 1 else "have"} no field "{lookups[0].field}"'


def _describe(schema: Schema) -> str:
    what = {"object": "", "array": "the list ", "": ""}.get(schema.type, f"the {schema.type} ")
    return what + schema.name


def slip_for(word: str, names: Iterable[str]) -> str | None:
    """The name from which `word` differs by little more than its case or a letter or two."""
    alike = [name for name in names if abs(len(name) - len(word)) <= 2]
    anagrams = (name for name in alike if sorted(name) == sorted(word))
    return nearest(word, alike, cutoff=0.85) or next(anagrams, None)


def listed(names: Iterable[str], limit: int = 4) -> str:
    *others, last = dict.fromkeys(names)
    if len(others) >= limit:
        return f"{', '.join(others[:limit])} and {len(others) + 1 - limit} more"
    return f"{', '.join(others)} and {last}" if others else last


def _elsewhere(lookup: Lookup, scenarios: Sequence[Scenario], catalog: Catalog) -> Iterator[str]:
    holder, path = lookup.holder.schema, lookup.holder.path
    for scenario in scenarios:
        for root in scenario.root_places(path[0]):
            found = follow(root, path[1:])
            if holder and found and found.schema and found.schema.name == holder.name:
                yield from _in_later_releases(scenario, path, lookup.field)
                yield from _moved(root, path, lookup.field)
                yield from _in_relatives(scenario, path, lookup.field, catalog)


def follow(start: Place, names: Path) -> Place | None:
    place: Place | None = start
    for name in names:
        place = place and place.field(name)
        while place and place.schema and place.schema.items:
            place = place.item()
    return place


def _has(schema: Schema, path: Path, field: str) -> bool:
    found = follow(Place(schema, path[:1]), (*path[1:], field))
    return bool(found and found.schema) and path[0] in ("object", "oldObject")


def _in_later_releases(scenario: Scenario, path: Path, field: str) -> Iterator[str]:
    resource = scenario.resource
    for release in SUPPORTED:
        later = release > resource.release and Catalog(release).find(resource.api_version, resource.kind)
        if later and _has(later.schema, path, field):
            yield f"it comes with Kubernetes {release}"


def _in_relatives(scenario: Scenario, path: Path, field: str, catalog: Catalog) -> Iterator[str]:
    resource = scenario.resource
    for other in catalog.equivalents(resource):
        if _has(other.schema, path, field):
            yield f"it is in {other.api_version}, and the policy sees {resource.api_version}"
    workloads = list(filter(None, (catalog.find(each.api_version, each.kind) for each in WORKLOADS)))
    if resource in workloads and (others := [each.plural for each in workloads if _has(each.schema, path, field)]):
        yield f"it is a field of {listed(others)}: match those, or remove it"


def _moved(root: Place, path: Path, field: str) -> Iterator[str]:
    """The same name at another depth, nearest first. The hint starts where the two paths part, or at the root."""

    def same_name(schema: Schema) -> str | None:
        return field if field in schema.properties else None

    if field in _OWN_METADATA and path[1:] == ("spec",):
        yield f'did you mean "{path[0]}.metadata.{field}"?'
    for steps_up in range(min(len(path), _MAX_STEPS_ACROSS)):
        above = path[: len(path) - steps_up]
        start, depth = follow(root, above[1:]), _MAX_STEPS_ACROSS - steps_up if steps_up else _MAX_STEPS_DOWN
        way = start and start.schema and _way_down(start.schema, depth, same_name)
        if way:
            yield f'did you mean "{_written(root, above)}.{way}"?' if steps_up else f'did you mean "{way}"?'


def _way_down(start: Schema, depth: int, pick: Callable[[Schema], str | None]) -> str | None:
    """The shortest path to a field that `pick` names."""
    level = [("", start)]
    for _ in range(depth + 1):
        if ways := [way + name for way, schema in level if (name := pick(schema))]:
            return min(ways, key=lambda way: way.count("[*]"))
        level = [
            (f"{way}{name}{'[*]' * bool(child.items)}.", child.items or child)
            for way, schema in level
            for name, child in schema.properties.items()
            if name not in ("status", "managedFields", "ownerReferences")
        ]
    return None


def _written(root: Place, path: Path) -> str:
    steps, place = [path[0]], root
    for name in path[1:]:
        place = place.field(name) or place
        is_list = bool(place.schema and place.schema.items)
        steps.append(name + "[*]" * is_list)
        place = place.item() if is_list else place
    return ".".join(steps)
