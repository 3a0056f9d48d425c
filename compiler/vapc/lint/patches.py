"""What a mutation writes, found by laying its initializers and patch paths over the object's schema."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from vapc.admission.mutating.json_patch import steps_of
from vapc.cel.syntax import (
    Call,
    Identifier,
    ListLiteral,
    Literal,
    Macro,
    MapLiteral,
    Message,
    Node,
    Select,
    room_to_recurse,
)
from vapc.presence.knowledge import SOME_STEP, SOME_TEXT, UNKNOWN, Known, Place, Steps
from vapc.presence.observations import Construction, Lookup, Observation, ParsedExpression, Site

_INDEX = re.compile(rf"[-+]?[0-9]+|-|{SOME_STEP}")
# Each variable can use the one before it twice.
_MAX_VISITS = 20_000


class Pointer(NamedTuple):
    """A `path` or `from`. `places` are the object and each step from it, as far as those are known."""

    site: Site
    text: str
    places: Sequence[Place]
    is_whole: bool


class Operation(NamedTuple):
    site: Site
    op: str
    path: Pointer | None
    source: Pointer | None
    present: frozenset[Steps]


class Write(NamedTuple):
    """The expression at `site` gives the value of `place`."""

    site: Site
    place: Place
    value: Known = UNKNOWN
    operation: Operation | None = None
    type_name: str = ""
    """What an initializer must be called here, or "" if the server does not mind."""
    depth: int = 0
    """How many lists and maps it is inside, within the nearest initializer."""
    is_in_initializer: bool = False


class Patch:
    """Only the branches that the walk took count."""

    def __init__(
        self,
        expression: ParsedExpression | None,
        observations: Sequence[Observation],
        root: Place,
        variables: Mapping[str, ParsedExpression],
    ) -> None:
        self.writes: list[Write] = []
        self.operations: list[Operation] = []
        self.lookups: list[Lookup] = []
        """Each name in an initializer or a path."""
        self._root, self._variables = root, variables
        self._visits = 0
        self._built: dict[Node, list[Construction]] = {}
        for each in observations:
            if isinstance(each, Construction):
                self._built.setdefault(each.site.node, []).append(each)
        if expression:
            with room_to_recurse():
                self._read(Site(expression, expression.root))

    def _read(self, whole: Site) -> None:
        if whole.expression.path[-2] == "applyConfiguration":
            self._write(Write(whole, self._root, type_name="Object"))
            return
        for node in _operations(whole.node):
            for each in self._built.get(node, ()):
                self._operate(each, dict(zip(node.fields, node.children(), strict=True)))

    def _operate(self, built: Construction, fields: Mapping[str, Node]) -> None:
        path, source = (
            self._pointer(built.site.at(fields[name]), built.values[fields[name]]) if name in fields else None
            for name in ("path", "from")
        )
        op = built.values[fields["op"]].constant if "op" in fields else None
        site = built.site.at(fields["op"]) if "op" in fields else built.site
        operation = Operation(site, op if isinstance(op, str) else "", path, source, built.present)
        self.operations.append(operation)
        if path and path.is_whole and "value" in fields and operation.op != "test":
            node = fields["value"]
            self._write(Write(built.site.at(node), path.places[-1], built.values[node], operation))

    def _pointer(self, site: Site, value: Known) -> Pointer | None:
        text = value.constant if isinstance(value.constant, str) else value.outline
        if not text or text[0] in (SOME_STEP, SOME_TEXT):
            return None
        places, steps = [self._root], steps_of(text)
        if not text.startswith("/"):
            return Pointer(site, text, places, False)
        for index, step in enumerate(steps):
            holder = places[-1]
            is_list = holder.schema.type == "array" if holder.schema else bool(_INDEX.fullmatch(step))
            if SOME_TEXT in step or (SOME_STEP in step and holder.schema and holder.schema.properties):
                # A last step that is put together is most likely one key.
                is_key = index == len(steps) - 1 and holder.schema and (is_list or holder.schema.values)
                return Pointer(site, text, [*places, holder.item()] if is_key else places, bool(is_key))
            if (is_list and _INDEX.fullmatch(step)) or SOME_STEP in step:
                places.append(holder.item())
            elif found := self._look_up(site, holder, step):
                places.append(found)
            else:
                return Pointer(site, text, places, False)
        return Pointer(site, text, places, True)

    def _look_up(self, site: Site, holder: Place, field: str) -> Place | None:
        # A mutation may write what no request has, such as a Secret's stringData.
        declared = holder.schema and holder.schema.properties.get(field)
        found = Place(declared, (*holder.steps, field)) if declared else holder.field(field)
        self.lookups.append(Lookup(site, holder, field, found))
        return found

    def _write(self, write: Write) -> None:
        site, node = write.site, write.site.node
        self._visits += 1
        if self._visits > _MAX_VISITS or (isinstance(node, Message | MapLiteral) and node not in self._built):
            return
        if choices := self._choices(site):
            for choice in choices:
                self._write(write._replace(site=choice, value=UNKNOWN))
            return
        self.writes.append(write)
        for built in self._built.get(node, ())[:1]:
            self._write_fields(write, built)
        inside = write._replace(place=write.place.item(), value=UNKNOWN, depth=write.depth + 1)
        for item in _items(node):
            self._write(inside._replace(site=site.at(item)))

    def _write_fields(self, write: Write, built: Construction) -> None:
        node = built.site.node
        assert isinstance(node, Message | MapLiteral)
        for entry in node.entries:
            assert entry.key is not None
            inner = write._replace(site=write.site.at(entry.value), value=built.values[entry.value])
            name = _key(built, entry.key)
            if isinstance(node, Message):
                type_name = f"{write.type_name or node.name.lstrip('.')}.{name}"
                inner = inner._replace(type_name=type_name, depth=0, is_in_initializer=True)
            else:
                inner = inner._replace(depth=write.depth + 1)
            place = self._look_up(write.site.at(entry.key), write.place, name) if name else write.place.item()
            if place:
                self._write(inner._replace(place=place))

    def _choices(self, site: Site) -> list[Site]:
        """What the node only hands on."""
        match site.node:
            case Call(function="_?_:_", arguments=[_, *branches]) | Call(function="dyn" | "of", arguments=[*branches]):
                return [site.at(each) for each in branches]
            case Macro(name="optMap" | "optFlatMap", body=body):
                return [site.at(body)]
            case Select(operand=Identifier(name="variables"), field=name) if name in self._variables:
                variable = self._variables[name]
                # A variable can name only those before it.
                is_earlier = site.expression.path[1] != "variables" or variable.path < site.expression.path
                return [Site(variable, variable.root)] if is_earlier else []
        return []


def _operations(node: Node) -> Iterator[Message]:
    """One that is built in a condition is only counted or compared, and never applied."""
    if isinstance(node, Message) and node.name.lstrip(".") == "JSONPatch":
        yield node
        return
    is_choice = isinstance(node, Call) and node.function == "_?_:_"
    for child in node.children()[is_choice:]:
        yield from _operations(child)


def _items(node: Node) -> Iterator[Node]:
    """The expressions that give the items of a list."""
    match node:
        case ListLiteral():
            yield from node.children()
        case Macro(name="map" | "transformList" | "transformMap"):
            yield node.body
        case Call(function="_+_" | "_?_:_"):
            yield from (item for operand in node.arguments[-2:] for item in _items(operand))


def _key(built: Construction, key: Node) -> str:
    """Empty if it is computed."""
    name = key.value if isinstance(key, Literal) else built.values[key].constant
    return name if isinstance(name, str) else ""


def spelt(steps: Steps) -> str:
    return "".join("[*]" if step is None else f".{step}" for step in steps[1:]).lstrip(".") or "the object"
