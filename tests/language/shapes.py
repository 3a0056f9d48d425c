"""Types of fields and paths to them, apart from vapc's own so that a mistake there is not repeated here."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction

ALL = "[*]"
KEYS = "keys()"
# Each of these stands for a list, and is written without its [*].
LOOPING_ROOTS = ("container", "deviceRequest")

_SUFFIXES = {"": 1, "m": Fraction(1, 1000), "k": 1000, "Ki": 1024}


def is_loop(segment):
    """Whether it is [*], a glob of keys, or the keys themselves."""
    return segment in (ALL, KEYS) or segment.endswith("/*")


class Path(tuple):
    """A path in a spec, as its segments."""

    def __str__(self):
        if self[-1] == KEYS:
            return f"keys({Path(self[:-1])})"
        rest = self[2:] if self[0] in LOOPING_ROOTS else self[1:]
        return self[0] + "".join(ALL if name == ALL else _spelt(name) for name in rest)

    def __repr__(self):
        return str(self)


def _spelt(name):
    return f".{name}" if name.isalpha() else f'["{name}"]'


def loops_of(path):
    return [tuple(path[: index + 1]) for index, segment in enumerate(path) if is_loop(segment)]


def paths_in(part):
    """Every path in a part of a spec."""
    if isinstance(part, Path):
        return [part]
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return [path for each in inner for path in paths_in(each)]


def as_written(part):
    """A part of a spec with its paths as text."""
    if isinstance(part, dict):
        return {key: as_written(each) for key, each in part.items()}
    if isinstance(part, list):
        return [as_written(each) for each in part]
    return str(part) if isinstance(part, Path) else part


@dataclass(frozen=True)
class Shape:
    type: str
    """struct, map, list, any, or the name of a scalar."""
    samples: tuple = ()
    """A scalar's values, or a map's keys."""
    fields: dict = field(default_factory=dict)
    item: "Shape | None" = None
    keys: tuple = ()
    is_set: bool = False
    required: bool = False
    """Always written; a list then has an item."""
    nullable: bool = False
    drops_zero: bool = False
    default: object = None
    is_built_in: bool = False

    def but(self, **changes):
        return replace(self, **changes)

    def child(self, segment):
        if segment == KEYS:
            return Shape("string", self.samples)
        return self if self.type == "any" else self.item or self.fields[segment]

    def at(self, path):
        return self.child(path[0]).at(path[1:]) if path else self

    @property
    def is_scalar(self):
        return self.type not in ("struct", "map", "list", "any")


def string(*samples, **traits):
    return Shape("string", samples, **traits)


def struct(fields, **traits):
    return Shape("struct", fields=fields, **traits)


def map_of(item, *keys, **traits):
    return Shape("map", keys, item=item, **traits)


def list_of(item, *keys, **traits):
    return Shape("list", item=item, keys=keys, **traits)


def amount(value):
    """What a number or quantity comes to. None for anything else."""
    found = re.fullmatch(r"(-?[0-9]+(?:\.[0-9]+)?)(|m|k|Ki)", str(value))
    return found and Fraction(found[1]) * _SUFFIXES[found[2]]


def stored(value, shape):
    """As the server would store it: with defaults, without the zeros that it drops, and one spelling of a quantity."""
    if value is None:
        return None
    if shape.type == "struct":
        fields = {
            name: stored(value.get(name, inner.default), inner)
            for name, inner in shape.fields.items()
            if name in value or inner.default is not None
        }
        return {name: each for name, each in fields.items() if each or not shape.fields[name].drops_zero}
    if shape.type == "map":
        return {key: stored(each, shape.item) for key, each in value.items()}
    if shape.type == "list":
        return [stored(each, shape.item) for each in value]
    if shape.type == "quantity" and shape.is_built_in and not str(value).endswith("i"):
        return f"{amount(value) * 1000}m"
    return value


def open_api(shape):
    """The shape as a CustomResourceDefinition states it."""
    int_or_string = {"x-kubernetes-int-or-string": True}
    match shape.type:
        case "struct":
            schema = {"type": "object", "properties": {name: open_api(each) for name, each in shape.fields.items()}}
            required = [name for name, each in shape.fields.items() if each.required]
            schema |= {"required": required} if required else {}
        case "map":
            schema = {"type": "object", "additionalProperties": open_api(shape.item)}
        case "list":
            list_type = "map" if shape.keys else "set" if shape.is_set else "atomic"
            schema = {"type": "array", "items": open_api(shape.item), "x-kubernetes-list-type": list_type}
            schema |= {"x-kubernetes-list-map-keys": list(shape.keys)} if shape.keys else {}
        case "any":
            schema = {"x-kubernetes-preserve-unknown-fields": True}
        case "quantity":
            schema = int_or_string | {"pattern": "^[0-9.]+(([KMGTPE]i)|[numkMGTPE])?$"}
        case "int-or-string":
            schema = int_or_string
        case scalar:
            schema = {"type": scalar}
    default = {} if shape.default is None else {"default": shape.default}
    return schema | default | ({"nullable": True} if shape.nullable else {})
